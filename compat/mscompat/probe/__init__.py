"""Code that runs under a target's interpreter: Python 3.9+, the standard library and NumPy only."""
