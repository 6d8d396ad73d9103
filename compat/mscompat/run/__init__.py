"""A run from start to end: plan it, have pytest execute it, and gather the results."""
