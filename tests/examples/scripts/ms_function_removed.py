from mindspore import ms_class, ms_function

print("imported")
