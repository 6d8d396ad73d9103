import sys

print("loss 0.25")
print("a warning", file=sys.stderr)
