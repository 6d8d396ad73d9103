"""What MindSpore's calls return, and which calls show that an unknown object is MindSpore's."""

from functools import cache
from typing import NamedTuple

from mscompat.features.scan.flow.values import (
    GUESS,
    Api,
    Arguments,
    Call,
    Const,
    Doubt,
    Instance,
    Items,
    Value,
    contents,
    is_instance,
    is_none,
    string_in,
)
from mscompat.features.scan.symbols import Symbol

DATASET, MODEL, CELL = "mindspore.dataset.Dataset", "mindspore.train.Model", "mindspore.nn.Cell"
TENSOR, PARAMETER = "mindspore.Tensor", "mindspore.Parameter"
_OPTIMIZER = "mindspore.nn.Optimizer"
_WRITER, _PAGE = "mindspore.mindrecord.FileWriter", "mindspore.mindrecord.MindPage"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class _ResultShape(NamedTuple):
    owner: str
    keywords: frozenset[str] = frozenset()  # one of these is needed, if the name alone is not telling


_SINKING = _words("dataset_sink_mode sink_size valid_dataset_sink_mode")
_WORKERS = _words("num_parallel_workers python_multiprocessing max_rowsize output_columns")
# `input_columns` is also Hugging Face's, and `drop_remainder` TensorFlow's.
_SHAPES = {
    "map": _ResultShape(DATASET, _WORKERS | {"operations", "column_order"}),
    "batch": _ResultShape(DATASET, _WORKERS | {"per_batch_map"}),
    **dict.fromkeys(("train", "fit", "eval", "build"), _ResultShape(MODEL, _SINKING)),
    **dict.fromkeys(
        ("create_dict_iterator", "create_tuple_iterator", "get_dataset_size"), _ResultShape(DATASET)
    ),
    **dict.fromkeys(("get_col_names", "bucket_batch_by_length", "set_init_step"), _ResultShape(DATASET)),
    **dict.fromkeys(("infer_train_layout", "infer_predict_layout"), _ResultShape(MODEL)),
    **dict.fromkeys(("trainable_params", "untrainable_params", "cells_and_names"), _ResultShape(CELL)),
    **dict.fromkeys(("set_param_ps", "set_param_fl"), _ResultShape(PARAMETER)),
    **dict.fromkeys(("write_raw_data", "open_and_set_header"), _ResultShape(_WRITER)),
    **dict.fromkeys(("get_category_fields", "set_category_field"), _ResultShape(_PAGE)),
    **dict.fromkeys(("read_at_page_by_id", "read_at_page_by_name"), _ResultShape(_PAGE)),
    "original_args": _ResultShape("mindspore.train.RunContext"),
}
# What is chained to a name can be telling too, as in `weight.data.set_data`.
_CHAINS = {
    **{("data", name): PARAMETER for name in ("set_data", "assign_value", "requires_grad")},
    ("item", "asnumpy"): TENSOR,
}
# So can an attribute that is set to a tensor.
_SETTINGS = {"momentum": "mindspore.nn.SGD", "learning_rate": "mindspore.nn.SGD"}
JIT_NAMES = ("jit", "ms_function")
TELLING_METHODS = frozenset(_SHAPES)
CHAINED_NAMES = frozenset(last for _, last in _CHAINS)

_GIVE_DATASETS = _words(
    "map batch padded_batch bucket_batch_by_length shuffle repeat skip take filter project rename concat zip "
    "flat_map apply sync_wait deserialize"
)
_GIVE_THEIR_RECEIVER = _words(
    "set_train set_grad to_float add_flags add_flags_recursive add_prim_attr device"
)
_GIVE_PARAMETERS = _words("trainable_params untrainable_params get_parameters")
_GIVE_NO_TENSOR = _words("asnumpy numpy tolist item shape size rank dtype dim numel stride is_tensor")
_WEIGHTS = _words("weight bias gamma beta embedding_table moving_mean moving_variance")


class Results:
    """The snapshots have no return types, so these are guessed from names."""

    def __init__(self, root: Symbol) -> None:
        self._root = root
        self.dataset, self.parameter = root.at(DATASET), root.at(PARAMETER)
        self.jit = root.child("jit")
        self.tensor = Instance(root.at(TENSOR), doubt=GUESS)
        self._kind_of_result = cache(_kind_of_result)

    def by_shape(self, method: str, given: Arguments, line: int) -> Instance | None:
        """The receiver of a call, if only MindSpore has calls like it."""
        shape = _SHAPES.get(method)
        if shape is None:
            return None
        keywords = given.keywords
        if shape.keywords and shape.keywords.isdisjoint(keywords) and not _is_positional_map(method, given):
            return None
        return Instance(self._root.at(shape.owner), doubt=Doubt(method, frozenset(keywords), line))

    def by_chain(self, name: str, following: str) -> Instance | None:
        owner = _CHAINS.get((name, following))
        return Instance(self._root.at(owner), doubt=Doubt(following)) if owner else None

    def by_setting(self, name: str, value: Value) -> Instance | None:
        if name not in _SETTINGS or not is_instance(value, TENSOR):
            return None
        owner = self._root.at(_SETTINGS[name])
        return Instance(owner, Call(owner, Arguments(has_star=True), doubt=GUESS), GUESS)

    def owner_of(self, method: str) -> Symbol | None:
        return self._root.at(_SHAPES[method].owner) if method in _SHAPES else None

    def of_call(self, use: Call) -> Value:
        symbol = use.symbol
        match self._kind_of_result(symbol):
            case "instance":
                return Instance(symbol, use, use.doubt, is_exact=True)
            case "tensor":
                return Instance(self.tensor.symbol, use, use.doubt or GUESS)
            case "dataset":
                return Instance(self.dataset, use, use.doubt)
            case "datasets":
                return Items("tuple", [Instance(self.dataset, use, use.doubt)], is_open=True)
            case "parameters":
                return Items("list", [Instance(self.parameter, use, use.doubt)], is_open=True)
            case "receiver":
                return use.receiver
        return Instance(None, use, use.doubt)

    def of_attribute(self, use: Call) -> Instance:
        """Of a property, or of what a constructor sets."""
        name = use.symbol.name
        is_parameter = name in _WEIGHTS or (name in _SETTINGS and is_instance(use.receiver, _OPTIMIZER))
        return Instance(self.parameter if is_parameter else None, use, use.doubt)


def is_jit(value: Value) -> bool:
    """Whether it is the decorator, with or without arguments."""
    named = value.made_by if type(value) is Instance else value
    return (type(named) is Api or type(named) is Call) and named.symbol.name in JIT_NAMES


def turns_graph_mode_on(use: Call) -> bool:
    """For a call of `set_context`. A mode that cannot be read from the code may be graph mode."""
    if "mode" not in use.arguments.keywords:
        return False
    mode = use.arguments.keywords["mode"]
    return mode.value == 0 if type(mode) is Const else type(mode) is not Api or "GRAPH" in mode.symbol.name


def _is_positional_map(method: str, given: Arguments) -> bool:
    """As in `map(function, "image", "image", None, 4)`."""
    if method != "map" or len(given.positional) != 5 or not is_none(given.positional[3]):
        return False
    return any(string_in(each) is not None for each in contents(given.positional[1]))


def _kind_of_result(symbol: Symbol) -> str:
    name, holder = symbol.name, symbol.parent
    if symbol.kind == "class":
        return "instance"
    if holder is None or (symbol.found is None and symbol.rule is None):
        return ""
    if holder.is_a(DATASET) or holder.is_a("mindspore.dataset"):
        return "dataset" if name in _GIVE_DATASETS else "datasets" if name == "split" else ""
    if symbol.step == "instance" and name in _GIVE_THEIR_RECEIVER:
        return "receiver"
    if name in _GIVE_PARAMETERS:
        return "parameters"
    is_operator = holder.is_a(TENSOR) or holder.path.startswith(("mindspore.ops", "mindspore.mint"))
    is_tensor = name in ("construct", "initializer", "tensor") or (
        is_operator and name not in _GIVE_NO_TENSOR
    )
    return "tensor" if is_tensor else ""
