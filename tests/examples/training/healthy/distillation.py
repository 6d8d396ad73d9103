"""A student learns from a fixed teacher through its own loss cell, in graph mode, with a scoring callback."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
rng = np.random.RandomState(29)
signals = rng.randn(48, 6).astype(np.float32)
teacher = nn.Dense(6, 3, ms.Tensor(rng.randn(3, 6), ms.float32), has_bias=False)
student = nn.Dense(6, 3, "zeros", "zeros")


class Distil(nn.Cell):
    def __init__(self):
        super().__init__()
        self.teacher, self.student = teacher, student
        self.distance = nn.MSELoss()

    def construct(self, signal):
        return self.distance(self.student(signal), ops.stop_gradient(self.teacher(signal)))


class Agreement(ms.train.Callback):
    def on_train_epoch_end(self, run_context):
        state = run_context.original_args()
        taught, learnt = (net(ms.Tensor(signals)).asnumpy().argmax(1) for net in (teacher, student))
        print(state.cur_epoch_num, state.net_outputs, np.mean(taught == learnt))


data = ds.NumpySlicesDataset({"signal": signals}, shuffle=False).batch(12).repeat(2)
network = Distil()
optimizer = nn.ASGD(student.trainable_params(), learning_rate=0.1)
ms.train.Model(network, optimizer=optimizer).train(3, data, callbacks=[Agreement()], dataset_sink_mode=False)
