"""Editing a yielded Tensor must not edit the user's source array (do_copy default)."""

import mindspore.dataset as ds
import numpy as np

src = [(np.zeros(2, np.float32),)]
data = ds.GeneratorDataset(src, ["x"], shuffle=False)
for epoch in range(3):
    for (x,) in data.create_tuple_iterator(num_epochs=1):
        x[0] = x[0] + 1
        print("epoch", epoch, x.asnumpy().tolist())
print("source", src[0][0].tolist())
