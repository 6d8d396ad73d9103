import random
import time

t = time.time()
time.sleep(random.random() / 20)
d = time.time() - t
print(f"耗时: {d:.4f}秒")
print("loss", 0.5)
