import os

print("pid", os.getpid())
print("loss", 0.5)
