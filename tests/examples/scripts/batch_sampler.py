"""GeneratorDataset(batch_sampler, collate_fn)."""

import mindspore.dataset as ds
import numpy as np

data = ds.GeneratorDataset(
    list(range(5)), ["x"], batch_sampler=[[0, 1], [2, 3, 4]], collate_fn=lambda rows: np.array([sum(rows)])
)
print([r[0].tolist() for r in data.create_tuple_iterator(num_epochs=1, output_numpy=True)])
