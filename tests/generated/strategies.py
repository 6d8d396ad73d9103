"""Hypothesis strategies for the source of MindSpore programs: the body of a function that returns a result.

The programs are text because the targets have no hypothesis, and so that a shrunk one can be read and run.
They call helpers of `parts.py`. Numbers stay below 100: for wider ranges hypothesis also draws constants
from the imported source, so an unrelated edit would change the programs.
"""

import textwrap

from hypothesis import strategies as st


def one(*options):
    """One of the values, or a draw from one of the strategies. Repeat an option to make it likelier."""
    return st.sampled_from(options).flatmap(_as_strategy)


def code(template, *gaps):
    """The template, with each `?` filled from the next strategy or value."""
    assert template.count("?") == len(gaps), template
    pattern = textwrap.dedent(template).strip("\n").replace("%", "%%").replace("?", "%s")
    return st.tuples(*map(_as_strategy, gaps)).map(pattern.__mod__)


def several(piece, least, most, separator="\n"):
    # Left to itself, `st.lists` favours short lists.
    sizes = st.integers(least, most)
    return sizes.flatmap(lambda size: st.lists(piece, min_size=size, max_size=size)).map(
        lambda pieces: separator.join(map(str, pieces))
    )


def _as_strategy(option):
    return option if isinstance(option, st.SearchStrategy) else st.just(option)


def _indented(text):
    return textwrap.indent(text, "    ")


FLAG, SMALL = st.booleans(), st.integers(0, 15)


def shards(most):
    counts = st.integers(1, most)
    return counts.flatmap(lambda count: code("num_shards=?, shard_id=?", count, st.integers(0, count - 1)))


# Pipelines
#
# Every source has an integer column "x" that identifies its rows, and may have a ragged column "v" and a
# string column "s". `n` is the number of rows. No function draws random numbers in a thread, as real
# MindSpore then disagrees with itself.

NUMBERS = st.builds(lambda a, size: f"list(range({a}, {a + size}))", st.integers(0, 79), st.integers(2, 14))
TABLE = code(
    """
    names = ?
    rows = table(?, names)
    n = len(rows)
    """,
    one(["x"], ["x", "v"], ["s", "x"], ["x", "v", "s"]),
    NUMBERS,
)
LIMIT = one(None, None, code("1 + ? % (n + 2)", SMALL))
INDICES = code("[i % n for i in [?]][:n]", several(SMALL, 1, 14, ", "))
WEIGHTS = code("([?] * n)[:n]", several(one(0.5, 1, 3, code("? / 100", st.integers(1, 99))), 1, 14, ", "))
SAMPLER = one(
    SMALL.flatmap(
        lambda a: code("ds.SequentialSampler(? % n, ?)", a, one(None, code("1 + ? % (n - ? % n)", SMALL, a)))
    ),
    code("ds.RandomSampler(?, ?)", FLAG, LIMIT),
    code("ds.?(?, ?)", one("SubsetSampler", "SubsetRandomSampler"), INDICES, LIMIT),
    code("ds.WeightedRandomSampler(?, ?, ?)", WEIGHTS, LIMIT, FLAG),
    code(
        "ds.DistributedSampler(?, shuffle=?, num_samples=?, offset=?)",
        *(shards(4), FLAG, LIMIT, one(-1, -1, 0, 1)),
    ),
)
DISTINCT = code("list(dict.fromkeys(?))", INDICES)
OWN_SAMPLER = one("Rotating(n)", "OwnGenerator(n, n)", DISTINCT, code("SizedIterable(?)", DISTINCT))
FLAGS = code("shuffle=?, num_samples=?", one(None, True, False), one(None, None, 3, 20))
SAMPLING = one(
    *[FLAGS] * 2,
    code("?, ?", FLAGS, shards(4)),
    *[code("sampler=?", SAMPLER)] * 2,
    code("sampler=?", OWN_SAMPLER),
)
SLICES = code('ds.NumpySlicesDataset({"x": ?}, shuffle=?)', NUMBERS, FLAG)
PLAIN = one(
    SLICES,
    SLICES,
    code("?.map(lambda x: x + 1)", SLICES),
    code('ds.GeneratorDataset(lambda: iter(?), ["x"])', NUMBERS),
)
RANDOM_ACCESS = code(
    "?\ndata = ds.GeneratorDataset(rows, names, ??)\n?",
    TABLE,
    SAMPLING,
    one(*[""] * 9, code(", num_parallel_workers=2, python_multiprocessing=?", FLAG)),
    one("", "", code("if n := data.get_dataset_size():\n    data.add_sampler(?)", SAMPLER)),
)
# No num_samples: with it, real 2.10.0 disagrees with itself, as some runs of several epochs hang.
FILE_OPTIONS = code(
    "shuffle=?, num_parallel_workers=?", one(False, True, "ds.Shuffle.FILES", "ds.Shuffle.GLOBAL"), one(1, 2)
)
SHARDED_OR_NOT = one(FILE_OPTIONS, code("?, ?", FILE_OPTIONS, shards(4)))


@st.composite
def tfrecord(draw):
    count = draw(st.integers(1, 5))  # each shard needs a file
    files = code("files(tfrecord_of, ?)", several(NUMBERS, count, count, ", "))
    options = one(FILE_OPTIONS, code("?, ?", FILE_OPTIONS, shards(min(count, 4))))
    template = one(
        "data = ds.TFRecordDataset(?, ?, shard_equal_rows=?).map(lambda x: x[0])",
        "data = ds.TFRecordDataset(?, schema_of_x(), ?, shard_equal_rows=?)",
    )
    return draw(code(draw(template), files, options, FLAG))


SOURCE = one(
    code("?\ndata = ds.NumpySlicesDataset(dict(zip(names, map(list, zip(*rows)))), ?)", TABLE, SAMPLING),
    RANDOM_ACCESS,
    RANDOM_ACCESS,
    code(
        "?\ndata = ds.GeneratorDataset(?, names, num_samples=?)",
        TABLE,
        one("lambda: iter(rows)", "Iterable(rows)", "SizedIterable(rows)", "(row for row in rows)"),
        one(None, None, 4),
    ),
    code(
        """
        data = ds.TextFileDataset(files(text_of, ?), ?)
        data = data.map(lambda text: (text, np.array(int(text))), "text", ["s", "x"])
        """,
        several(NUMBERS, 1, 4, ", "),
        SHARDED_OR_NOT,
    ),
    code(
        'data = ds.CSVDataset(files(csv_of, ?), ",", [0, ""], ?).map(ds.transforms.TypeCast(ms.int64), "x")',
        several(NUMBERS, 1, 3, ", "),
        SHARDED_OR_NOT,
    ),
    tfrecord(),
    code(
        """
        data = ?.concat([?ds.PaddedDataset([{"x": np.array(-1)}] * ?)])
        data.use_sampler(?)
        """,
        PLAIN,
        one("", code("?, ", PLAIN)),
        st.integers(1, 3),
        one(code("ds.DistributedSampler(?, shuffle=False)", shards(4)), "ds.RandomSampler()"),
    ),
    code(
        """
        numbers = ?
        batches = [list(dict.fromkeys(i % len(numbers) for i in batch)) for batch in [?]]
        data = ds.GeneratorDataset(numbers, ["x"], batch_sampler=batches, collate_fn=?)
        data = data.map(lambda batch: batch.sum(), "x")
        """,
        NUMBERS,
        several(code("[?]", several(SMALL, 1, 2, ", ")), 5, 5, ", "),
        one(None, "lambda items: np.array(items) * 2"),
    ),
)
ANY_STEPS = (
    code("data.shuffle(?)", one(2, 3, 7, 100)),
    code("data.repeat(?)", st.integers(1, 3)),
    code("data.take(?)", one(-1, 1, 4, 9)),
    code("data.apply(lambda same: same.skip(?))", st.integers(0, 3)),
)
ROW_STEPS = (
    code('data.filter(lambda x: x % ?, ["x"])', st.integers(2, 5)),
    one(
        *['data.map(lambda x: (x / 4, x), ["x"], [f"m{next(serial)}", "x"])'] * 5,
        *['data.map([lambda x: x * 3, lambda x: x - 1], "x")'] * 4,
        'data.map(lambda x: x + np.random.randint(50), "x", python_multiprocessing=True, '
        "num_parallel_workers=2)",
    ),
    code('ds.zip((data, ?.rename("x", f"z{next(serial)}")))', PLAIN),
    one(code('data.project("x") + ?', PLAIN), code('? + data.project("x")', PLAIN)),
    one(
        code("split(data, [0.7, 0.3], ?, ?)", FLAG, st.integers(0, 1)),
        code("split(data, [1, data.get_dataset_size() - 3, 2], ?, ?)", FLAG, st.integers(0, 2)),
    ),
    code("project(data, [?], ?)", several(FLAG, 3, 3, ", "), st.integers(0, 3)),
    'data.project("x").take(3).flat_map(lambda x: ds.NumpySlicesDataset({"x": [int(x), int(x) + 1]}))',
)
# The sizes repeat after two epochs, which every program reads. An endless iterator reads ahead, so an error
# that only a later epoch raises, as when no full batch is left, would reach the program by chance.
BATCH_SIZE = one(1, 2, 3, 5, "lambda info: info.get_batch_num() + info.get_epoch_num() % 2 + 1")
BATCHING = one(
    *[code("rectangular(data).batch(?, ?)", BATCH_SIZE, FLAG)] * 2,
    code(
        'rectangular(data).batch(?, per_batch_map=lambda xs, info: (?,), input_columns=["x"])',
        BATCH_SIZE,
        one("[x + 100 * info.get_batch_num() for x in xs]", "np.cumsum(xs) + info.get_epoch_num()"),
    ),
    code(
        "ragged(data).padded_batch(?, ?, pad_info=?)",
        *(BATCH_SIZE, FLAG, one({}, {"v": ([3], -1)}, {"v": (None, 2.5)})),
    ),
    # Without a function, the first column gives the length.
    code(
        'ragged(data).project(["v", "x"])'
        '.bucket_batch_by_length(["v"], [2, 4, 6], [?], ?, {"v": ([None], 9)}, ?, ?)',
        *(several(st.integers(1, 3), 4, 4, ", "), one(None, "lambda v: len(v)"), FLAG, FLAG),
    ),
)
READING = st.integers(2, 3).flatmap(
    lambda epochs: code(
        "read(data.create_?_iterator(num_epochs=?, output_numpy=?), ?)",
        *(one("tuple", "dict"), one(epochs, -1), one(*[True] * 4, False), epochs),
    )
)


def steps(choices, most):
    return several(code("if has_a_few_rows(data, sizes):\n    data = ?", one(*choices)), 0, most)


BATCHED = code("if data.get_dataset_size():\n    data = ?\n?", BATCHING, steps(ANY_STEPS, 2))
PIPELINES = code(
    """
    ds.config.set_seed(? * 100 + ?)
    sizes = []
    try:
    ?
    except RuntimeError:  # such as a shuffle of no rows, where a filter lets none through in some epoch
        return sizes, "RuntimeError"
    """,
    st.integers(0, 49),
    st.integers(0, 99),
    code(
        "?\n?\n?\nreturn sizes, describe(data), ?, ?",
        *(SOURCE, steps(ANY_STEPS + ROW_STEPS, 4), one("", "", *[BATCHED] * 3), READING, READING),
    ).map(_indented),
)

# Arithmetic on mixed dtypes, in each place where a pipeline or its reader runs the user's code
#
# The columns are "a" and "b". The numbers lie at the edges of the small types, where the rules of promotion
# show. An error of NumPy's is no test of MindSpore, so no expression subtracts booleans.

NUMBER_TYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
NUMBER_TYPES += ["float16", "float32", "float64"]
NUMBER_TYPE = one(*NUMBER_TYPES, "int32", "uint8", "float32")
ANY_TYPE = one(*[NUMBER_TYPE] * 7, "bool_")
CONSTANT = one(
    one(2, 3, -1, 127, 255, 256, 300, -200, 70_000, 2**31, 2**40),
    one(0.1, 0.5, 2.0, 255.0, -1.5, 1e-9, 1e6, 1e39),
    code("np.?(?)", NUMBER_TYPE, one(1, 3, 100)),
    code("np.array(?, np.?)", one(1, 3, 100), NUMBER_TYPE),
)


def expression(*names):
    """It uses the first of the names, and so varies from row to row."""
    first, other = names[0], one(*names, CONSTANT, CONSTANT)
    operator = one("+", "*", "/", "//", "%")
    term = one(
        code("(? ? ?)", first, operator, other),
        code("(? ? ?)", other, operator, first),
        code("(? - ?)", first, CONSTANT),
        code("(? ** ?)", first, one(2, 0.5, "np.uint8(3)")),
        code("(? ? ?)", first, one("<", ">=", "=="), other),
        code("np.?(?, ?)", one("maximum", "minimum", "add", "hypot"), first, other),
        code("np.where(? > 2, ?, ?)", first, first, other),
        code("np.clip(?, ?, ?)", first, one(0, -1, 0.5), one(100, 300, 1e6)),
        code("np.?(?)", one("sum", "mean", "max", "sqrt", "abs"), first),
        code("np.asarray(?).?", first, one("tolist()", code("astype(np.?)", ANY_TYPE))),
    )
    as_array = code("np.asarray(?)", term)
    return one(term, code("(? ? ?)", as_array, operator, other), code("(? - ?)", as_array, CONSTANT))


OF_A, OF_BOTH = expression("a"), one(expression("a", "b"), expression("b", "a"))
MIXED_ROWS = code(
    "rows = list(zip(column(np.?, ?, ?), column(np.?, ?, ?)))",
    *[ANY_TYPE, one("'0-d'", "'0-d'", "'scalar'", "'python'", "'vector'"), SMALL] * 2,
)
IN_WORKERS = one(*[""] * 12, code(", num_parallel_workers=2, python_multiprocessing=?", FLAG))
MIXED_SOURCE = one(
    'ds.GeneratorDataset(rows, ["a", "b"], shuffle=False)',
    'ds.NumpySlicesDataset(tuple(map(np.array, zip(*rows))), ["a", "b"])',
    code('ds.GeneratorDataset(lambda: ((?, b) for a, b in rows), ["a", "b"])', OF_BOTH),
    code(
        'ds.GeneratorDataset(Computed(rows, lambda i, a, b: (?, ?)), ["a", "b"], ??)',
        *(OF_BOTH, expression("i", "b")),
        one(
            *("shuffle=False", "shuffle=True", "num_shards=2, shard_id=1", "sampler=[3, 0, 2]"),
            *("sampler=Rotating(len(rows))", "sampler=ds.SubsetSampler([1, 4])"),
        ),
        IN_WORKERS,
    ),
)
MIXED_STEP = one(
    code('data.map(lambda a: ?, "a"?)', OF_A, IN_WORKERS),
    code('data.map([lambda a: ?, lambda a: ?], "?")', OF_A, OF_A, one("a", "b")),
    code('data.map(ds.transforms.Compose([lambda a: ?, lambda a: ?]), "a")', OF_A, OF_A),
    code('data.map(lambda a, b: (?, ?), ["a", "b"])', OF_BOTH, OF_BOTH),
    code('data.map([ds.transforms.TypeCast(ms.?), lambda a: ?], "a")', NUMBER_TYPE, OF_A),
    code("data.filter(lambda a, b: digest(?) % 4)", OF_BOTH),
)
MIXED_BATCHING = one(
    "data",
    "data",
    "data.batch(2)",
    code(
        "data.batch(2, per_batch_map=lambda xs, ys, info: ([? for a, b in zip(xs, ys)], ys)?)",
        *(OF_BOTH, IN_WORKERS),
    ),
    code(
        "data.batch(3, per_batch_map=lambda xs, info: ((lambda a, n: np.asarray(?))"
        '(np.stack(xs), info.get_batch_num()),), input_columns=["a"])',
        expression("a", "n"),
    ),
    code(
        'data.map(lambda a: np.ravel(a), "a").padded_batch(2, pad_info={"a": ([4], ?)})',
        one(0, 1, 100, 2.5, -1, 300),
    ),
    code('data.bucket_batch_by_length(["a"], [1], [2, 1], lambda a: digest(?) % 2)', OF_A),
)
ARITHMETIC = code(
    """
    ds.config.set_seed(?)
    ?
    data = ?
    ?
    data = ?
    try:
        rows = list(data.create_tuple_iterator(num_epochs=1, output_numpy=?))
    except RuntimeError:  # such as a batch of rows whose values led to different types
        return [], "RuntimeError"
    return rows, [? for a, b in as_arrays(rows)] or "no rows"
    """,
    *(SMALL, MIXED_ROWS, MIXED_SOURCE, several(code("data = ?", MIXED_STEP), 1, 2), MIXED_BATCHING),
    *(one(True, True, False), OF_A),
)

# MindRecord files, written in one way and read in several. `n` is the number of rows.

SCALAR_TYPES = ("int32", "int64", "float32", "float64", "string")
FIELD = one(
    st.fixed_dictionaries({"type": one(*SCALAR_TYPES)}),
    {"type": "bytes"},
    st.fixed_dictionaries(
        {"type": one(*SCALAR_TYPES[:4]), "shape": one([-1], [3], [2, -1], [-1, 3], [2, 2])}
    ),
)
WRITES = several(st.integers(1, 7), 1, 3, ", ")
RECORD_COUNT = code("1 + ? % (n + 2)", st.integers(0, 99))
RECORD_LIMIT = one(None, RECORD_COUNT)
RECORD_SAMPLER = one(
    code("ds.SequentialSampler(? % n, ?)", st.integers(0, 99), RECORD_LIMIT),
    code("ds.RandomSampler(?, ?)", one(False, False, True), RECORD_LIMIT),
    code(
        "ds.?([i % (n + 3) for i in [?]][:n], ?)",
        *(
            one("SubsetSampler", "SubsetRandomSampler"),
            several(st.integers(0, 99), 1, 20, ", "),
            RECORD_LIMIT,
        ),
    ),
    code("ds.DistributedSampler(?, shuffle=?, num_samples=?)", shards(4), FLAG, RECORD_LIMIT),
    st.integers(1, 4).flatmap(
        lambda count: code("ds.DistributedSampler(?, ?, offset=?)", count, *[st.integers(0, count - 1)] * 2)
    ),
)


def record_file(name, shard_count):
    return code(f"records.write({name!r}, ?, [?], [?])", shard_count, WRITES, one("", "", "", WRITES))


def some_of(names):
    return st.lists(st.sampled_from(sorted(names)), min_size=1, unique=True)


@st.composite
def mind_dataset(draw, schema):
    columns = draw(one(None, ["row"], some_of(schema)))
    if draw(one(False, False, True)):
        return f"ds.MindDataset(names, {columns}, sampler={draw(RECORD_SAMPLER)})"
    by_file = ("ds.Shuffle.FILES", "ds.Shuffle.INFILE")
    shuffle = draw(one(None, True, False, False, "ds.Shuffle.GLOBAL", *by_file))
    options = [f"shuffle={shuffle}"]
    if count := draw(one(0, 0, 0, 1, 2, 3, 4, 5)):
        options.append(f"num_shards={count}, shard_id={draw(st.integers(0, count - 1))}")
        if columns and draw(FLAG):
            padding = f"-n % {count} + {draw(one(0, count))}"
            options.append(f"padded_sample=records.sample({columns}), num_padded={padding}")
    if shuffle not in by_file and draw(one(False, False, False, True)):
        options.append(f"num_samples={draw(RECORD_COUNT)}")
    data = f"ds.MindDataset(names, {columns}, {', '.join(options)})"
    if len(options) == 1 and not shuffle and draw(one(False, True, True)):
        first = f"(1 + {draw(st.integers(0, 99))} % (n - 1))"
        part = draw(code("?.split([?, n - ?], ?)[?]", data, first, first, FLAG, st.integers(0, 1)))
        return f"({part} if n > 1 else {data})"
    return data


@st.composite
def record_programs(draw):
    schema = {"row": {"type": "int64"}, "label": {"type": "int32"}}
    schema |= draw(st.dictionaries(st.sampled_from("aBcmz_"), FIELD, max_size=4))
    scalars = [name for name, field in schema.items() if field["type"] in SCALAR_TYPES and len(field) == 1]
    index = one(None, st.sampled_from(scalars).map(lambda name: sorted({"label", name}, reverse=True)))
    parts = some_of("abcd").flatmap(
        lambda letters: st.tuples(*(record_file(f"part{letter}", 1) for letter in letters)).map(", ".join)
    )
    reading = code("through_a_dataset(??)", mind_dataset(schema), one("", "", ".repeat(2)", ".take(3)"))
    return draw(
        code(
            """
            ds.config.set_seed(?)
            records = Records(?, index=?, page_size=?, seed=?)
            names = ?
            n = records.total
            return {"datasets": [?], "reader": through_a_reader(names, ?), "page": through_a_page(names, ?)}
            """,
            one(0, 1, code("? * 21_474_836", st.integers(1, 99)), 2**31 - 2, 2**32 - 1),
            *(schema, index, one(1 << 15, 1 << 18), st.integers(0, 99)),
            one(record_file("whole", one(1, 1, 2, 3)), code("[?]", parts)),
            *(several(reading, 3, 3, ", "), one(None, some_of(schema)), st.integers(1, 9)),
        )
    )


# Training
#
# Two correct implementations round differently, so the runs avoid what amplifies rounding:
# - Adam and its kin divide a gradient by its own size. One that should be zero, as for a bias before
#   BatchNorm, becomes a full step in a random direction. So such biases are left out, and `eps` is large.
# - A normalisation divides by a spread. So it sees at least six values, and never those of a dead ReLU.
# - Rates are small and runs short, so that no run diverges.

MOST_STEPS = 10
ACTIVATION = code(
    "nn.?()",
    one("ReLU", "Tanh", "Sigmoid", "LeakyReLU", "GELU", "ELU", "SiLU", "ReLU6", "HSwish", "Softsign"),
)
# The options of a convolution, and the side of what it makes of a 6 x 6 image.
CONVOLUTIONS = {
    'pad_mode="same"': 6,
    'pad_mode="valid"': 4,
    'pad_mode="same", stride=2': 3,
    'pad_mode="pad", padding=1, dilation=2': 4,
}


@st.composite
def images(draw):
    channels, options, is_normalised = draw(st.tuples(st.integers(1, 2), one(*CONVOLUTIONS), FLAG))
    layers = [f"nn.Conv2d({channels}, 2, 3, has_bias={not is_normalised}, {options})"]
    if is_normalised:
        layers.append("nn.BatchNorm2d(2)")
    layers.append(draw(code("nn.?Pool2d(2, 2), ?, nn.Flatten()", one("Max", "Avg"), ACTIVATION)))
    layers.append(f"nn.Dense({2 * (CONVOLUTIONS[options] // 2) ** 2}, width)")
    return f"numbers.randn(rows, {channels}, 6, 6).astype(np.float32), [{', '.join(layers)}]"


VECTORS = st.integers(2, 6).map(
    lambda n: f"numbers.randn(rows, {n}).astype(np.float32), [nn.Dense({n}, width)]"
)
INPUTS = one(
    *[VECTORS] * 3, images(), "numbers.randint(0, 7, (rows, 3)).astype(np.int32), [Pooled(7, width)]"
)
BLOCKS = (
    *[code("?, nn.Dense(width, width, has_bias=?)", ACTIVATION, one(*[True] * 4, False))] * 2,
    *("Residual(width)", "Gated(width)", "Branches(width)"),
)
NORMALISING_BLOCKS = (
    code(
        "nn.Dense(width, width, has_bias=False), nn.BatchNorm1d(width, eps=1e-2, momentum=?), ?",
        *(one(0.9, 0.5), ACTIVATION),
    ),
    code("nn.LayerNorm([width], epsilon=1e-2), ?", ACTIVATION),
)
FIRST_BLOCK = one(*BLOCKS, *NORMALISING_BLOCKS * 2)
REGRESSION = code(
    'numbers.uniform(-1, 1, (rows, outputs)).astype(np.float32), ?, {"mae", "mse", "loss"}',
    one(
        *("nn.MSELoss()", "nn.MSELoss()", "nn.L1Loss()", "nn.RMSELoss()", "nn.HuberLoss(delta=0.5)"),
        *("CubicLoss()", 'nn.SmoothL1Loss(reduction="mean")'),
    ),
)
CLASSES = code(
    'numbers.randint(0, outputs, rows).astype(np.int32), ?, {"accuracy", "loss"}',
    one(
        "nn.CrossEntropyLoss()",
        "nn.CrossEntropyLoss(ms.Tensor(numbers.uniform(0.5, 1.5, outputs).astype(np.float32)))",
        "nn.CrossEntropyLoss(label_smoothing=0.1)",
        'nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")',
    ),
)
YES_OR_NO = 'numbers.randint(0, 2, (rows, outputs)).astype(np.float32), nn.BCEWithLogitsLoss(), {"loss"}'
SCHEDULE = one(
    f"[top / (1 + step) for step in range({MOST_STEPS})]",
    code("nn.ExponentialDecayLR(top, 0.5, 3, is_stair=?)", FLAG),
    "nn.CosineDecayLR(top / 10, top, 4)",
    "nn.PolynomialDecayLR(top, top / 10, 5, 2.0)",
    "nn.WarmUpLR(top, 3)",
)
OPTIMIZER = one(
    ("SGD", ""),
    ("SGD", "momentum=0.5, dampening=0.1"),
    ("SGD", "momentum=0.8, nesterov=True"),
    ("Momentum", "momentum=0.9"),
    ("Momentum", "momentum=0.5, use_nesterov=True"),
    ("Adam", "eps=1e-3"),
    ("Adam", "eps=1e-3, beta1=0.5, use_amsgrad=True"),
    ("AdamWeightDecay", "eps=1e-3, beta2=0.9"),
    ("AdaMax", "eps=1e-2"),
    ("RMSProp", "momentum=0.5"),
    ("Adagrad", "accum=0.5"),
)
GROUPS = '[{"params": weights[:1], "lr": top / 2, "weight_decay": 0.05}, {"params": weights[1:]}]'
BY_MODEL = code(
    """
    model = ms.train.Model(net, loss, optimizer, metrics)
    model.?, callbacks=[losses], dataset_sink_mode=False)
    """,
    one("train(epochs, data", "train(epochs, data", "fit(epochs, data, held_out"),
)
BY_HAND = code(
    """
    model = ms.train.Model(net, loss, metrics=metrics)
    losses.values = train_by_hand(net, ?, data, epochs)
    """,
    one(
        "nn.TrainOneStepCell(nn.WithLossCell(net, loss), optimizer)",
        code("gradient_step(net, loss, optimizer, clip=?)", one(None, None, 0.3)),
    ),
)


@st.composite
def training_programs(draw):
    seed, epochs, batch = draw(st.tuples(st.integers(0, 99), st.integers(1, 3), st.integers(8, 12)))
    rows = batch * draw(st.integers(1, MOST_STEPS // epochs)) - draw(one(0, 0, 2))
    blocks = draw(one("", code("?, ", FIRST_BLOCK), code("?, ?, ", FIRST_BLOCK, one(*BLOCKS))))
    optimizer, options = draw(OPTIMIZER)
    return draw(
        code(
            f"""
            ms.set_seed({seed})
            ms.set_context(mode=ms.?_MODE)
            numbers, epochs, rows, width, outputs = np.random.RandomState({seed}), {epochs}, {rows}, ?, ?
            inputs, layers = ?
            net = nn.SequentialCell([*layers, {blocks}nn.Dense(width, outputs)])
            net[-1].bias.requires_grad = ?
            labels, loss, metrics = ?
            weights, top = net.trainable_params(), ?
            optimizer = nn.{optimizer}(?, learning_rate=?, weight_decay=?, {options})
            data = ds.NumpySlicesDataset((inputs, labels), ["x", "y"], shuffle=?).batch({batch})
            held_out = ds.NumpySlicesDataset((inputs[::-1], labels), ["x", "y"], shuffle=False).batch({batch})
            losses = Losses()
            ?
            return {{
                "losses": losses.values,
                "parameters": {{each.name: each.asnumpy().copy() for each in net.get_parameters()}},
                "steps": optimizer.global_step.asnumpy(),
                "metrics": model.eval(held_out, dataset_sink_mode=False),
                "prediction": model.predict(ms.Tensor(inputs[:2])),
            }}
            """,
            *(one(*["PYNATIVE"] * 6, "GRAPH"), st.integers(6, 8), st.integers(2, 4)),
            *(INPUTS, one(*[True] * 9, False), one(REGRESSION, REGRESSION, CLASSES, CLASSES, YES_OR_NO)),
            0.005 if "eps" in options else one(0.01, 0.03),
            *(one(*["weights"] * 4, GROUPS), one(*["top"] * 3, SCHEDULE, SCHEDULE), one(0.0, 0.0, 0.1)),
            *(one(False, False, True), one(*[BY_MODEL] * 3, BY_HAND)),
        )
    )


PROGRAMS = {
    "pipelines": PIPELINES,
    "arithmetic": ARITHMETIC,
    "records": record_programs(),
    "training": training_programs(),
}


def case_file(program):
    """A file of one case, `generated`. It needs `parts.py` beside it."""
    head = "from parts import *\n\nfrom mscompat import case\n\n\n@case\ndef generated():\n"
    return head + _indented(program) + "\n"
