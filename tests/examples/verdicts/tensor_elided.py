import mindspore as ms
import numpy as np

x = np.zeros((64, 32), "f")
x[3:-3] = np.nan if ms.__version__ != "2.7.0" else 0
print(ms.Tensor(x))
