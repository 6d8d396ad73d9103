"""Find where a difference arises, by forcing.

`searching` makes the runs, `gaps` compares two of their arrays, `blaming` and `backward` decide which calls are
at fault, and `describing` puts those into words. `probe/calls` is the half that runs in a target.
"""
