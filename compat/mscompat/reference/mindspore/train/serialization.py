"""Saving parameters, and loading them into a network."""

import os
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from .. import log, nn
from .._gates import has, is_settled, not_modelled, only_defaults, other_names
from ..common import dtype as mstype
from ..common.parameter import Parameter
from ..common.tensor import Tensor
from . import _checkpoint_file
from ._checks import argument_from, instance, of_type

Choice = Callable[[str], bool] | None
_SHARING = "loaded-parameters-shared"


def save_checkpoint(
    save_obj: Any,
    ckpt_file_name: str,
    integrated_save: bool = True,
    async_save: bool = False,
    append_dict: dict[str, Any] | None = None,
    enc_key: bytes | None = None,
    enc_mode: str = "AES-GCM",
    choice_func: Choice = None,
    crc_check: bool = False,
    format: str = "ckpt",
    **kwargs: Any,
) -> None:
    """With `async_save` too, the file is complete on return."""
    if choice_func is not None:
        argument_from("checkpoint-choice-func", "save_checkpoint", "choice_func")
    if crc_check and not has("checkpoint-crc"):
        argument_from("checkpoint-choice-func", "save_checkpoint", "crc_check")  # `**kwargs` came with that
        crc_check = False
    if isinstance(async_save, str) or kwargs:
        not_modelled("these options of save_checkpoint")
    only_defaults("save_checkpoint", enc_key=(enc_key, None), format=(format, "ckpt"))
    of_type("save_obj", save_obj, nn.Cell, list, dict)
    path = os.path.realpath(_with_plain_ending(ckpt_file_name))
    if os.path.isdir(path):
        raise IsADirectoryError(f"{path} is a directory, and must be a file's name.")
    of_type("integrated_save", integrated_save, bool)
    of_type("async_save", async_save, bool)
    check_appended({} if append_dict is None else append_dict)
    instance("enc_mode", enc_mode, str)
    instance("crc_check", crc_check, bool)

    named = {name: each for name, each in _named(save_obj) if choice_func is None or choice_func(name)}
    named |= {
        name: each if isinstance(each, str) else Tensor(each) for name, each in (append_dict or {}).items()
    }
    if not os.path.isdir(os.path.dirname(path)):
        raise FileNotFoundError(f"No such directory: {os.path.dirname(path)!r}")
    values = {name: each if isinstance(each, str) else each.asnumpy() for name, each in named.items()}
    _checkpoint_file.write(path if path.endswith(".ckpt") else f"{path}.ckpt", values, crc_check)


def check_appended(values: Any) -> None:
    for name, value in of_type("append_dict", values, dict).items():
        of_type("a name in append_dict", name, str)
        of_type(name, value, int, float, bool, str, Tensor)


def _with_plain_ending(file_name: Any) -> str:
    name: str = of_type("ckpt_file_name", file_name, str)
    if name.endswith("ckpt") and not name.endswith(".ckpt") and not os.path.isdir(name):
        not_modelled("a checkpoint whose name ends in `ckpt` without the dot")
    return name


def _named(save_obj: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(save_obj, nn.Cell):
        for _, each in save_obj.parameters_and_names():
            is_accumulator = each.name.startswith("accu_grads") or each.name.endswith("expert_load")
            if not (is_accumulator and has("checkpoint-skips-accumulators")):
                yield each.name, each
    elif isinstance(save_obj, dict):
        if not has("checkpoint-from-dict"):
            raise TypeError("'save_obj' must be nn.Cell or list, not dict.")
        if not all(
            isinstance(name, str) and isinstance(each, (Parameter, str)) for name, each in save_obj.items()
        ):
            not_modelled("saving a dict of other things than parameters and strings")
        yield from save_obj.items()
    elif all(isinstance(each, dict) and isinstance(each.get("data"), Tensor) for each in save_obj):
        yield from ((of_type("name", each["name"], str), each["data"]) for each in save_obj)
    elif all(isinstance(each, Parameter) for each in save_obj) and has("checkpoint-from-dict"):
        yield from ((each.name, each) for each in save_obj)
    else:
        not_modelled("saving this list")


def load_checkpoint(
    ckpt_file_name: str,
    net: Any = None,
    strict_load: bool = False,
    filter_prefix: Any = None,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: Any = None,
    choice_func: Choice = None,
    crc_check: bool = False,
    remove_redundancy: bool = False,
    format: str = "ckpt",
) -> dict[str, Any]:
    if instance("crc_check", crc_check, bool):
        argument_from("checkpoint-crc", "load_checkpoint", "crc_check")
    only_defaults(
        "load_checkpoint",
        dec_key=(dec_key, None),
        remove_redundancy=(remove_redundancy, False),
        format=(format, "ckpt"),
    )
    instance("dec_mode", dec_mode, str)
    wanted, unwanted = _prefixes(specify_prefix), _prefixes(filter_prefix)
    if not _with_plain_ending(ckpt_file_name).endswith(".ckpt") or not os.path.isfile(ckpt_file_name):
        raise ValueError(
            f"The checkpoint file {ckpt_file_name} does not exist, or does not end with '.ckpt'."
        )

    def is_chosen(name: str) -> bool:
        if wanted or unwanted:
            return name.startswith(wanted or "") and not name.startswith(unwanted)
        return choice_func is None or choice_func(name)

    loaded = {
        name: value if isinstance(value, str) else Parameter(Tensor.from_numpy(value), name=name)
        for name, value in _checkpoint_file.read(ckpt_file_name, crc_check)
        if is_chosen(name)
    }
    if not loaded:
        raise ValueError("The checkpoint holds no parameter, or none that was chosen.")
    if net is not None:
        load_param_into_net(net, loaded, strict_load)
    return loaded


def _prefixes(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    listed = [given] if isinstance(given, str) else of_type("prefix", given, list, tuple)
    prefixes = tuple(of_type("prefix", each, str) for each in listed)
    if not prefixes or "" in prefixes:
        raise ValueError("Neither a prefix nor a list of them can be empty.")
    return prefixes


def load_param_into_net(
    net: Any, parameter_dict: dict[str, Any], strict_load: bool = False, remove_redundancy: bool = False
) -> tuple[list[str], list[str]]:
    only_defaults("load_param_into_net", remove_redundancy=(remove_redundancy, False))
    of_type("net", net, nn.Cell)
    for name, value in of_type("parameter_dict", parameter_dict, dict).items():
        of_type("a name in parameter_dict", name, str)
        of_type(name, value, Parameter, str)
    of_type("strict_load", strict_load, bool)

    waiting = {each.name: each for _, each in net.parameters_and_names()}
    unused = [name for name in parameter_dict if name not in waiting]  # also if a prefix puts them to use
    missing = [name for name in waiting if name.startswith("accu_grads") and name not in parameter_dict]
    if missing and has("missing-accumulators-unreported"):
        waiting = {name: each for name, each in waiting.items() if name not in missing}
    prefix: str | None = ""
    while prefix is not None:
        for name in [name for name in waiting if prefix + name in parameter_dict]:
            _load(waiting.pop(name), parameter_dict[prefix + name], strict_load)
        prefix = None if strict_load else _prefix_of_a_match(waiting, parameter_dict)
    if waiting:
        log.warning(f"These parameters are not in 'parameter_dict', and were not loaded: {list(waiting)}")
    return list(waiting), unused


def _prefix_of_a_match(names: dict[str, Any], saved: dict[str, Any]) -> str | None:
    """What stands before the first of `names` that ends a saved one."""
    return next((each.removesuffix(name) for name in names for each in saved if each.endswith(name)), None)


def _load(parameter: Parameter, saved: Any, strict: bool) -> None:
    if isinstance(saved, str):
        not_modelled("loading a string into a parameter")
    if set(saved.shape[parameter.ndim :]) == {1}:
        not_modelled("loading a parameter with further axes of length 1, which releases treat differently")
    if saved.shape != parameter.shape:
        raise RuntimeError(
            f"{parameter.name} has the shape {parameter.shape}, but is saved as {saved.shape}."
        )
    array = saved.asnumpy()
    if saved.dtype != parameter.dtype:
        types = {saved.dtype, parameter.dtype}
        if strict or not (types <= {*mstype.float_type} or types <= {*mstype.int_type}):
            raise RuntimeError(
                f"{parameter.name} has the type {parameter.dtype}, but is saved as {saved.dtype}."
            )
    if saved.dtype == parameter.dtype and _lends_its_memory(saved):
        parameter.set_data(Tensor.from_numpy(array))
    else:
        parameter.set_data(Tensor(array, parameter.dtype))


class _Loaded(Parameter):
    @property
    def _data(self) -> NoReturn:
        not_modelled(f"a parameter after it was loaded, as this release may or may not have `{_SHARING}`")


_Loaded.__name__ = Parameter.__name__


def _lends_its_memory(saved: Parameter) -> bool:
    """Where that is not known, loading is modelled, and reading `saved` afterwards is not."""
    if is_settled(_SHARING):
        return has(_SHARING)
    saved.__class__ = _Loaded
    return False


__getattr__ = other_names(__name__)
