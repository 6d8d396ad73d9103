"""Parts of scan rules that several changes share."""

from __future__ import annotations

import ast

from ..rules import Edit, Editor, Rule, Use, Value

IN_MEMORY = ("GeneratorDataset", "NumpySlicesDataset")
THEN_RESHAPED = ".reshape .view .flatten .transpose .astype .squeeze .swapaxes .ravel .expand_dims .permute"


def new_callback_key(key: str) -> Rule:
    """For a key that callbacks gain. Code that sets the key, or asks whether it is there, is prepared."""
    return Rule(
        lambda use: f"?{key}" not in use.followed_by,
        at="train.RunContext.original_args",
        then=f".{key}",
        error="KeyError",
        needs_change=True,
    )


def uses_default_init(use: Use) -> bool:
    has_bias = use.constant("has_bias", default=use.name == "Dense") is not False
    return use.omits("weight_init") or (has_bias and use.omits("bias_init"))


def is_uninitialized(use: Use) -> bool:
    """Whether the call gives a tensor that has no values yet. `initializer` hands a Tensor back as it is."""
    init = use.argument("init")
    is_recipe = init.kind == "constant" or init.is_instance("common.initializer.Initializer")
    if use.name == "Tensor":
        is_recipe = use.passes("init")
    return is_recipe and ".init_data" not in use.followed_by


def add_init_data(editor: Editor) -> list[Edit] | None:
    """`initializer(...).reshape` becomes `initializer(...).init_data().reshape`."""
    if isinstance(editor.node, ast.Attribute):
        return [editor.insert_after(editor.node.value, ".init_data()")]
    return None


def is_integer(value: Value) -> bool:
    """Whether it is an int, or a tensor that is seen to hold integers."""
    maker = value.made_by()
    return makes_integers(maker) if maker else type(value.constant) is int


def makes_integers(use: Use) -> bool:
    if dtypes := use.names("dtype"):
        return all("int" in each for each in dtypes)
    if dtype := use.argument("input_data").dtype:
        return "int" in dtype
    containers = ("list", "tuple", "dict", "generator", "array")
    leaves = [each for each in use.within("input_data") if each.kind not in containers]
    return use.name == "Tensor" and all(type(each.constant) is int for each in leaves)


INTEGER_DIVISION = Rule(
    makes_integers, at="Tensor Tensor.astype", then="/", where=lambda place: is_integer(place.positional[0])
)


def parameter_groups(optimizer: Use) -> list[dict[str, Value]]:
    return [each.entries() for each in optimizer.within("params") if "params" in each.entries()]


def has_random_transform(use: Use) -> bool:
    return bool(use.made("operations", "dataset.vision.Random*"))


def is_generator(value: Value) -> bool:
    return any(each.kind == "generator" for each in value.options())


def source_values(use: Use) -> list[Value]:
    """All that the in-memory source of a pipeline is seen to hold, return or yield."""
    head = use.head or use
    if head.name not in IN_MEMORY:
        return []
    sources = head.argument("source" if "source" in head.given else "data").options()
    methods = (each.method(name) for each in sources for name in ("__getitem__", "__iter__"))
    results = [each.returned() for each in (*sources, *methods) if each and each.kind == "function"]
    return [part for each in (*sources, *results) for part in each.contents(depth=5)]


def may_batch_one_dict(batch: Use) -> bool:
    may_be_one = batch.constant("drop_remainder", False) is not True or batch.constant("batch_size") == 1
    is_generated = "source" in (batch.head or batch).given
    return may_be_one and is_generated and any(each.kind == "dict" for each in source_values(batch))


def gives_tensors(iterator: Use) -> bool:
    return iterator.constant("output_numpy", False) is False


def may_share_source(iterator: Use) -> bool:
    return iterator.omits("do_copy") and (iterator.head is None or iterator.head.name in IN_MEMORY)
