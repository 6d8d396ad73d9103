import unittest
from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"


class T(unittest.TestCase):
    def test(self):
        self.assertFalse(NEW)


unittest.main(exit=False)
