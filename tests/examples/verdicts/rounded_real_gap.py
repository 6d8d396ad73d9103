"""The printed digits agree and the values do not."""

import mindspore as ms

accuracy = ms.Tensor(0.926 if ms.__version__ == "2.7.0" else 0.934, ms.float32)
print(f"accuracy {accuracy.item():.2f}")
