"""Find cases and scripts by reading their source. Nothing here executes them."""
