import random
import time

t = time.time()
time.sleep(random.random() / 20)
d = time.time() - t
print(f"Training time: {d:.4f}")
print("loss", 0.5)
