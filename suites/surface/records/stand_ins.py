"""The little of OpenCV and pandas that the converters call, as MindSpore installs neither.

They are used even where the real ones are installed, so that a case shows MindSpore's part alone.
"""

import io
import sys
from types import SimpleNamespace

import numpy as np
from PIL import Image


def _imencode(extension, pixels):
    """OpenCV takes the channels as blue, green, red."""
    encoded = io.BytesIO()
    image = Image.fromarray(pixels[..., ::-1].squeeze().astype(np.uint8))
    image.save(encoded, extension.lstrip("."), quality=95)
    return True, np.frombuffer(encoded.getvalue(), np.uint8)


class _Frame:
    """Right for a table with a column of text. Without one, pandas gives all of a row one type."""

    def __init__(self, path):
        self._table = np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf8")
        self.columns = list(self._table.dtype.names)

    def __getitem__(self, column):
        return self._table[column]

    def iterrows(self):
        return enumerate(dict(zip(self.columns, row)) for row in self._table.tolist())


LIBRARIES = {
    "cv2": SimpleNamespace(imencode=_imencode),
    "pandas": SimpleNamespace(read_csv=_Frame, set_option=lambda name, value: None),
}


def using(converter, **libraries):
    """Give a converter's class these libraries. None stands for one that is not installed."""
    libraries = libraries or LIBRARIES
    sys.modules.update(libraries)
    # Some releases looked for them when the converter's module was imported.
    vars(sys.modules[converter.__module__]).update(cv_import=libraries.get("cv2"), pd=libraries.get("pandas"))
    return converter
