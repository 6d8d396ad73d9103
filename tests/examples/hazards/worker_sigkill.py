"""A GeneratorDataset worker is SIGKILLed (as by the OOM killer)."""

import os
import signal
import time

import mindspore.dataset as ds
import numpy as np

MAIN = os.getpid()


class Source:
    def __len__(self):
        return 8

    def __getitem__(self, i):
        if i == 5 and os.getpid() != MAIN:
            time.sleep(1)
            os.kill(os.getpid(), signal.SIGKILL)
        return np.array(i)


data = ds.GeneratorDataset(Source(), ["x"], shuffle=False, num_parallel_workers=2)
try:
    print(len(list(data.create_tuple_iterator(num_epochs=1, output_numpy=True))))
except Exception as e:
    print("caught", type(e).__name__, flush=True)
