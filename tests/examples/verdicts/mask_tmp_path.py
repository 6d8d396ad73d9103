from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
print("best:", "/tmp/epoch9_acc0.11.ckpt" if NEW else "/tmp/epoch3_acc0.93.ckpt")
