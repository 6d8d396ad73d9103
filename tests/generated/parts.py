"""What generated programs call besides MindSpore. It runs in the targets, beside each program."""

import itertools
import random
import struct
import zlib
from pathlib import Path

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops
from mindspore.mindrecord import FileReader, FileWriter, MindPage

serial = itertools.count()  # for the names of files and columns

# Pipelines


def table(numbers, names):
    cells = [{"x": x, "v": np.arange(x % 4 + 1, dtype=np.float32) + x, "s": "é" * (x % 3)} for x in numbers]
    return [tuple(row[name] for name in names) for row in cells]


def has_a_few_rows(data, sizes):
    sizes.append(data.get_dataset_size())
    return 0 < sizes[-1] < 100


def describe(data):
    return data.get_dataset_size(), data.get_col_names(), data.get_batch_size(), data.get_repeat_count()


def read(iterator, epochs):
    return [list(iterator) for _ in range(epochs)]


def split(data, sizes, randomize, part):
    if data.get_dataset_size() < 4 or data.is_sharded():
        return data
    return data.split(sizes, randomize)[part]


def project(data, keep, turn):
    """Keep "x" and each other column whose flag is set, in a rotated order."""
    others = [name for name in data.get_col_names() if name != "x"]
    names = ["x", *itertools.compress(others, itertools.cycle(keep))]
    turn %= len(names)
    return data.project(names[turn:] + names[:turn])


def rectangular(data):
    return data.project([name for name in data.get_col_names() if name != "v"])


def ragged(data):
    if "v" in data.get_col_names():
        return data
    return data.map(lambda x: (x, np.arange(x % 4 + 1)), "x", ["x", "v"])


class Rotating(ds.Sampler):
    def __init__(self, count):
        super().__init__()
        self.count, self.passes = count, 0

    def __iter__(self):
        self.passes += 1
        return iter(np.roll(np.arange(self.count), self.passes).tolist())


class OwnGenerator:
    def __init__(self, count, seed):
        self.count, self.generator = count, np.random.RandomState(seed)

    def __iter__(self):
        yield from self.generator.permutation(self.count).tolist()


class Iterable:
    def __init__(self, rows):
        self.rows = rows

    def __iter__(self):
        return iter(self.rows)


class SizedIterable(Iterable):
    def __len__(self):
        return len(self.rows)


def files(content, *numbers_of_each):
    paths = [f"part{next(serial)}" for _ in numbers_of_each]
    for path, numbers in zip(paths, numbers_of_each):
        Path(path).write_bytes(content(numbers))
    return paths


def text_of(numbers):
    return "\n".join(map(str, numbers)).encode()


def csv_of(numbers):
    return "".join(["x,s\n", *(f'{x},"a,""{x}"\r\n' for x in numbers)]).encode()


def schema_of_x():
    schema = ds.Schema()
    schema.add_column("x", "int64", [])
    return schema


def tfrecord_of(numbers):
    """Examples with one feature, "x", of one number below 128."""

    def nested(body, *fields):
        for field in fields:
            body = bytes([field << 3 | 2, len(body)]) + body
        return body

    def checked(data):
        crc = 0xFFFFFFFF
        for bit in (byte >> shift & 1 for byte in data for shift in range(8)):
            crc = crc >> 1 ^ 0x82F63B78 * ((crc ^ bit) & 1)
        crc ^= 0xFFFFFFFF
        return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)

    examples = [nested(nested(b"x", 1) + nested(bytes([number]), 1, 3, 2), 1, 1) for number in numbers]
    return b"".join(checked(struct.pack("<Q", len(example))) + checked(example) for example in examples)


# Arithmetic


def column(dtype, form, start):
    """Five cells of one type and form. Values wrap round where the type is too small."""
    values = np.roll([0, 1, 2, 3, 5, 100, 127, 200, 255, 7, 1000, 40_000, -1, -100, 9, 4], start)[:7]
    values = (values / 3 if np.dtype(dtype).kind == "f" else values).astype(dtype)
    if form == "vector":
        return [values[at : at + 3] for at in range(5)]
    convert = {"0-d": np.array, "scalar": dtype, "python": dtype.item}[form]
    return [convert(value) for value in values[:5]]


class Computed:
    def __init__(self, rows, function):
        self.rows, self.function = rows, function

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        return self.function(index, *self.rows[index])


def digest(value):
    """A number that depends on the type as well as on the value."""
    return zlib.crc32(np.asarray(value).tobytes())


def as_arrays(rows):
    return [[cell.asnumpy() if isinstance(cell, ms.Tensor) else cell for cell in row] for row in rows]


# MindRecord


def random_value(rng, field):
    kind = field["type"]
    if "shape" in field:
        shape = [rng.choice([1, 2, 7, 300]) if size < 0 else size for size in field["shape"]]
        values = [random_value(rng, {"type": kind}) for _ in range(int(np.prod(shape)))]
        return np.array(values, kind).reshape(shape)
    if kind == "string":
        return "".join(rng.choices("ab é中'", k=rng.choice([0, 1, 5, 3000])))
    if kind == "bytes":
        return rng.randbytes(rng.choice([1, 4, 5000])) + bytes(rng.randint(0, 1))
    if kind.startswith("float"):
        return rng.choice([rng.uniform(-1, 1), rng.uniform(-1e9, 1e9), float(rng.randint(-3, 3))])
    bits = rng.choice([7, 15, 31, int(kind[3:]) - 1])
    return rng.choice([rng.randrange(-(2**bits), 2**bits), -(2**bits), 2**bits - 1])


class Records:
    """Writes files whose rows are numbered, and otherwise filled from a seed."""

    def __init__(self, schema, index, page_size, seed):
        self.schema, self.index, self.page_size = schema, index, page_size
        self.rng, self.total = random.Random(seed), 0

    def sample(self, columns):
        return {name: random_value(self.rng, self.schema[name]) for name in columns}

    def write(self, name, shards, writes, appends):
        """Return the name to read. `writes` and `appends` give the rows for each shard in each call."""
        writer = FileWriter(name, shards)
        writer.set_header_size(1 << 15)
        writer.set_page_size(self.page_size)
        writer.add_schema(self.schema, "rows")
        if self.index:
            writer.add_index(self.index)
        self._fill(writer, shards, writes)
        first = f"{name}0" if shards > 1 else name
        if appends:
            self._fill(FileWriter.open_for_append(first), shards, appends)
        return first

    def _fill(self, writer, shards, counts):
        for count in counts:
            # Always a multiple of the shards: MindSpore gives a remainder to shards that no seed fixes.
            numbers = range(self.total, self.total + shards * count)
            labels = self.rng.choices([0, 1, 2, 10], k=len(numbers))
            rows = [{**self.sample(self.schema), "row": n, "label": k} for n, k in zip(numbers, labels)]
            writer.write_raw_data(rows)
            self.total += len(rows)
        writer.commit()


def through_a_dataset(data):
    epochs = read(data.create_dict_iterator(num_epochs=3, output_numpy=True), 3)
    later = [[next(iter(row.values())) for row in rows] for rows in epochs[1:]]
    return data.get_col_names(), data.get_dataset_size(), epochs[0], later


def through_a_reader(names, columns):
    reader = FileReader(names, columns=columns)
    result = reader.len(), reader.schema(), [list(row.items()) for row in reader.get_next()]
    reader.close()
    return result


def through_a_page(names, size):
    page = MindPage(names)
    page.category_field = "label"
    rows = page.read_at_page_by_id(0, 0, size)
    return page.candidate_fields, page.read_category_info(), [list(row.items()) for row in rows]


# Training


class Residual(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.inner = nn.Dense(width, width, activation="tanh")
        self.scale = ms.Parameter(ms.Tensor(np.full(width, 0.5, np.float32)))

    def construct(self, x):
        return x + self.scale * self.inner(x)


class Gated(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.both, self.width = nn.Dense(width, 2 * width), width

    def construct(self, x):
        both = self.both(x)
        return both[:, : self.width] * ops.sigmoid(both[:, self.width :]) + x / 2


class Branches(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.branches = nn.CellList([nn.Dense(width, width) for _ in range(2)])
        self.mix = ms.Parameter(ms.common.initializer.initializer("xavier_uniform", (2 * width, width)))
        self.join, self.product = ops.Concat(1), ops.MatMul()

    def construct(self, x):
        joined = self.join((ops.relu(self.branches[0](x)), ops.softmax(self.branches[1](x))))
        return self.product(joined, self.mix) + x.mean(1, True)


class Pooled(nn.Cell):
    def __init__(self, words, width):
        super().__init__()
        self.words = nn.Embedding(words, width, embedding_table="xavier_uniform")

    def construct(self, ids):
        return self.words(ids).sum(1)


class CubicLoss(nn.LossBase):
    def construct(self, logits, labels):
        return self.get_loss(ops.abs(logits - labels) ** 3, 0.25)


class Losses(ms.train.Callback):
    def __init__(self):
        super().__init__()
        self.values = []

    def on_train_step_end(self, run_context):
        self.values.append(float(run_context.original_args().net_outputs.asnumpy()))


def gradient_step(net, loss, optimizer, clip):
    def forward(x, y):
        return loss(net(x), y)

    gradient_of = ms.value_and_grad(forward, None, optimizer.parameters)

    def step(x, y):
        value, gradients = gradient_of(x, y)
        optimizer(ops.clip_by_global_norm(gradients, clip) if clip else gradients)
        return value

    return step


def train_by_hand(net, step, data, epochs):
    net.set_train()
    batches = data.create_tuple_iterator(num_epochs=epochs)
    return [float(step(x, y).asnumpy()) for _ in range(epochs) for x, y in batches]
