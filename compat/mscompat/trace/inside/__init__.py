"""The part of `trace` that runs in the script's own process: Python 3.9, the standard library and NumPy."""
