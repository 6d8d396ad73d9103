"""Find what changes in MindSpore between releases.

Targets import this module too, so it must stay light and run on Python 3.9.
"""

from mscompat.probe.marker import case

__all__ = ["case"]
