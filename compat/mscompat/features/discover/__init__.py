"""`discover`: generate calls of every operator, and group those that two targets answer differently."""
