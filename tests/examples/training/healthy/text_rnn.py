"""An embedding and an RNN over batches of varying length, with a string column beside the tokens."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

rng = np.random.RandomState(6)
WORDS = ["<pad>", "good", "fine", "très", "bad", "dull", "film", "plot"]
sentences = [rng.randint(1, len(WORDS), 2 + index // 8) for index in range(32)]


def reviews():
    for tokens in sentences:
        text = " ".join(WORDS[token] for token in tokens)
        yield np.array(text), tokens.astype(np.int32), np.array(tokens.mean() < 4, np.int32)


class Sentiment(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(len(WORDS), 6)
        self.rnn = nn.RNN(6, 8, nonlinearity="relu", batch_first=True)
        self.out = nn.Dense(8, 2)

    def construct(self, tokens):
        states, _ = self.rnn(self.embedding(tokens))
        return self.out(states[:, -1])


net = Sentiment()
for _, weight in sorted(net.parameters_and_names()):
    weight.set_data(ms.Tensor(rng.normal(0, 0.3, weight.shape), ms.float32))
optimizer = nn.Adagrad(net.trainable_params(), learning_rate=0.2)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.CrossEntropyLoss()), None, optimizer.parameters)
data = ds.GeneratorDataset(reviews, ["text", "tokens", "label"], shuffle=False).batch(8)
for epoch in range(2):
    for batch in data.create_dict_iterator(num_epochs=1, output_numpy=True):
        loss, grads = grad_fn(ms.Tensor(batch["tokens"]), ms.Tensor(batch["label"]))
        optimizer(grads)
        print(epoch, len(batch["text"][0]), loss)
