import traceback

try:
    import mindspore.dataset.vision.c_transforms
except Exception:
    traceback.print_exc()
print("finished")
