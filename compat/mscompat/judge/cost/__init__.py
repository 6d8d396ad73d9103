"""Whether a program has become slower or needs more memory, and in which layers."""
