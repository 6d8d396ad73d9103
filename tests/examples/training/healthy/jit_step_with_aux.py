"""The tutorial's functional loop: value_and_grad with has_aux under ms.jit, and a test loop."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

ds.config.set_seed(7)
rng = np.random.default_rng(7)


def dense(inputs, outputs):
    weight = rng.normal(0, inputs**-0.5, (outputs, inputs))
    return nn.Dense(inputs, outputs, weight_init=ms.Tensor(weight, ms.float32), bias_init="zeros")


centres = rng.normal(size=(4, 10))
labels = rng.integers(0, 4, 160).astype(np.int32)
points = (centres[labels] + rng.normal(size=(160, 10))).astype(np.float32)
train_set = ds.NumpySlicesDataset((points[:128], labels[:128]), ["point", "label"], shuffle=True).batch(32)
test_set = ds.NumpySlicesDataset((points[128:], labels[128:]), ["point", "label"], shuffle=False).batch(32)
model = nn.SequentialCell(dense(10, 16), nn.ReLU(), dense(16, 4))
loss_fn = nn.CrossEntropyLoss()
optimizer = nn.SGD(model.trainable_params(), 0.1, momentum=0.8, nesterov=True)


def forward_fn(data, label):
    logits = model(data)
    return loss_fn(logits, label), logits


grad_fn = ms.value_and_grad(forward_fn, None, optimizer.parameters, has_aux=True)


@ms.jit
def train_step(data, label):
    (loss, _), grads = grad_fn(data, label)
    return ops.depend(loss, optimizer(grads))


for epoch in range(3):
    model.set_train()
    for data, label in train_set.create_tuple_iterator(num_epochs=1):
        loss = train_step(data, label)
    model.set_train(False)
    correct = sum((model(data).argmax(1) == label).asnumpy().sum() for data, label in test_set)
    print(f"epoch {epoch}: loss {loss.asnumpy():.6f}, accuracy {correct / 32:.3f}")
