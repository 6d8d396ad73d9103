"""The formats of observations and results. Everything may import these; they import nothing else of ours."""
