import mindspore as ms
import numpy as np

x = ms.Tensor(np.ones((1, 1, 2, 2), np.float32))
print(ms.ops.ResizeBilinear((4, 4))(x).shape)
