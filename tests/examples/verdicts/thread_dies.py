import threading
from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
t = threading.Thread(target=lambda: 1 / (not NEW))
t.start()
t.join()
print("done")
