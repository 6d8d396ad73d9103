"""A dataset with a transform that `faulty_build.py` spoils, between others and a function of its own."""

import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import vision

rng = np.random.RandomState(3)
photos = [(rng.randint(0, 256, (30 + each, 40, 3)).astype(np.uint8), np.int32(each)) for each in range(6)]
steps = [vision.Resize((24, 24)), lambda image: image[::-1], vision.Normalize([120.0] * 3, [60.0] * 3)]
data = ds.GeneratorDataset(photos, ["photo", "label"], shuffle=False).map(steps, "photo").batch(2)
for photo, _ in data.create_tuple_iterator(num_epochs=1):
    print(float(photo.mean()))
