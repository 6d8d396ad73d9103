import mindspore

print("MindSpore", mindspore.__version__)
print("loss", 0.5)
