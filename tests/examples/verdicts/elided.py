from importlib.metadata import version

import numpy as np

NEW = version("mindspore") != "2.7.0"
x = np.zeros(2000, np.float32)
x[3:-3] = 99 * NEW
print(x)
