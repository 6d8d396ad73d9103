"""Find where a difference arises, by forcing.

`searching` makes the runs, and `gaps` compares two of their arrays. `forward` and `backward` blame calls,
`blaming` keeps those that are origins, and `describing` words them. `probe/calls` runs in the targets.
"""
