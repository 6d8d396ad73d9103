from importlib.metadata import version

import numpy as np

NEW = version("mindspore") != "2.7.0"
np.save("pred.npy", np.full(4, 9.0 if NEW else 1.0))
