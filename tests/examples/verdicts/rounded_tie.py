"""One unit in the last place of a float32 moves a printed digit."""

import mindspore as ms

loss = ms.Tensor(0.12344999 if ms.__version__ == "2.7.0" else 0.12345001, ms.float32)
print(f"loss {float(loss):.4f}")
