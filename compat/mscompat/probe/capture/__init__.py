"""The capture: what a program computes, says and fails at, seen from inside each of its Python processes."""
