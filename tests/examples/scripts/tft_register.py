from mindspore.train import TFTRegister

print("imported")
