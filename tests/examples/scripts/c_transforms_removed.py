"""The legacy c_transforms module."""

import mindspore.dataset.vision.c_transforms as C
import numpy as np

print(C.Resize((2, 2))(np.zeros((4, 4, 3), np.uint8)).shape)
