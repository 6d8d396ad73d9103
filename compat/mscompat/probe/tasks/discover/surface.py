"""List the public operators and layers of the imported MindSpore, with what their docstrings say of them."""

from __future__ import annotations

import ast
import inspect
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import mindspore

from mscompat.probe.calls.spelling import OPERATOR_FORMS, UNKNOWN, Speller
from mscompat.probe.capture.reach import ByIdentity
from mscompat.probe.marker import case
from mscompat.probe.tasks import Orders

# An object that has several names goes by the first.
_MODULES = ("ops", "mint", "mint.nn", "mint.nn.functional", "mint.linalg", "mint.special", "nn")
# Neither these nor their examples are ever run. They are known by the module that defines them.
_LEFT_OUT = {
    r"comm_|communication|parallel|distributed|grad_reducer|reshard|_ps_": "it needs several processes",
    r"custom|op_info_register|_utils\.|vm_impl|kernel_parser|_register_for_op": "it builds kernels",
    r"debug_ops|debug_func|summary": "it prints, or writes files",
    r"composite\.base|grad_func|vmap|cell_wrapper|loss_scale|cell_grad|recompute": "it takes a function",
    r"metrics|\.train\.": "it is a metric",
}
# Members of Tensor that give addresses, move memory, or belong to the framework's own bookkeeping.
_BOOKKEEPING = re.compile(
    r"ptr|storage|dlpack|hook|device|offload|pin_mem|cache|sync|wait|_info|persistent|grad|init|_flag|parent"
    r"|const_arg|cast_dtype|symbolic|^set_|move_to|shared|_cpp$|^(cuda|npu|cpu|backward|is_leaf|output_nr)$"
)
_REFERENCE = re.compile(r":(?:func|class|meth):`~?mindspore\.([\w.]+)")
_PARAGRAPH = re.compile(r"^ *(\w+) ?\(.*\):((?:.*\n(?! *\w+ ?\(.*\):| *[A-Z][\w ]+:\n))*.*)", re.MULTILINE)
_WORD = re.compile(r"""['"](\w[\w-]{0,20})['"]""")
_MAX_CHOICES = 6


@case(each=Orders())  # type: ignore[untyped-decorator]
def run(path: str) -> int:
    """Also a digest of the package's files, by which a later run knows that it has the same build."""
    stamp = 0
    for folder, _, names in sorted(os.walk(os.path.dirname(mindspore.__file__))):
        for name in sorted(each for each in names if not each.endswith(".pyc")):
            status = os.lstat(os.path.join(folder, name))
            stamp = zlib.crc32(ascii((name, status.st_size, status.st_mtime_ns)).encode(), stamp)
    with open(path, "w", encoding="ascii") as file:
        json.dump({"members": _describe_all(), "stamp": stamp}, file)
    return 0


def members() -> Iterator[tuple[str, Any]]:
    """Each public path, from below `mindspore`, with its object."""
    for path in _MODULES:
        for name, member in sorted(vars(sys.modules.get(f"mindspore.{path}", _Nothing)).items()):
            if not name.startswith("_") and callable(member) and _module_of(member).startswith("mindspore."):
                yield f"{path}.{name}", member
    yield "Tensor", mindspore.Tensor
    for name in dir(mindspore.Tensor):
        if name in OPERATOR_FORMS or not name.startswith("_"):
            yield f"Tensor.{name}", getattr(mindspore.Tensor, name)


def _describe_all() -> list[dict[str, Any]]:
    described, speller = [], Speller(ByIdentity())
    first_paths: dict[tuple[int, bool], str] = {}
    for path, member in list(members()):  # a list keeps each alive, and so its id its own
        text, kind = inspect.getdoc(member) or "", _kind_of(path, member)
        is_made = kind in ("class", "layer", "optimizer")
        called = getattr(member, "construct" if kind == "layer" else "__call__") if is_made else member
        platforms = re.search(r"Supported Platforms:\s+(.*)", text)
        described.append(
            {
                "path": path,
                "kind": kind,
                "same_as": first_paths.setdefault((id(member), path.startswith("Tensor.")), path),
                "refers_to": "" if ">>>" in text else next(iter(_REFERENCE.findall(text)), ""),
                "platforms": re.findall(r"``(\w+)``", platforms[1]) if platforms else [],
                "left_out": _why_left_out(path, member),
                "parameters": [
                    *(_parameters(member.__init__, text, speller, True, is_setup=True) if is_made else ()),
                    *_parameters(called, text, speller, is_made),
                ],
            }
        )
    return described


class _Nothing:
    """Stands in for a module that this release lacks."""


def _module_of(member: Any) -> str:
    return str(getattr(member, "__module__", ""))


def _kind_of(path: str, member: Any) -> str:
    if path.startswith("Tensor."):
        return "method" if callable(member) else "property"
    if not isinstance(member, type) or path == "Tensor":
        return "function"
    if issubclass(member, mindspore.nn.Optimizer):
        return "optimizer"
    return "layer" if issubclass(member, mindspore.nn.Cell) else "class"


def _why_left_out(path: str, member: Any) -> str:
    if path.startswith("Tensor"):
        return "it is no computation" if _BOOKKEEPING.search(path.partition(".")[2]) else ""
    for pattern, why in _LEFT_OUT.items():
        if re.search(pattern, _module_of(member)):
            return why
    if isinstance(member, type):
        bases = mindspore.nn.Cell, mindspore.ops.Primitive
        is_operator = issubclass(member, bases) and member not in bases
    else:
        is_operator = not _module_of(member).endswith((".primitive", ".api", "_decorator", ".signature"))
    return "" if is_operator else "it is no computation"


def _parameters(
    function: Any, text: str, speller: Speller, has_self: bool, is_setup: bool = False
) -> Iterator[dict[str, Any]]:
    """Those of a method include the tensor itself."""
    choices = {name: _WORD.findall(paragraph) for name, paragraph in _PARAGRAPH.findall(text)}
    found = list(_of_signature(function, speller))[has_self:]
    if not found and (is_setup or not has_self):
        found = _of_paragraphs(text) if is_setup else _of_heading(text)
    for name, default in found:
        words = list(dict.fromkeys(choices.get(name, ())))[:_MAX_CHOICES]
        yield {"name": name, "default": default, "choices": list(map(repr, words)), "is_setup": is_setup}


def _of_signature(function: Any, speller: Speller) -> Iterator[tuple[str, str | None]]:
    with suppress(TypeError, ValueError):
        for each in inspect.signature(function).parameters.values():
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                yield each.name, None if each.default is each.empty else speller.value(each.default)


def _of_paragraphs(text: str) -> list[tuple[str, str | None]]:
    """A decorator hides the signature of some constructors, as it does for all optimizers."""
    section = re.search(r"^Args:\n((?:(?: .*)?\n)*)", text, re.MULTILINE)
    found = []
    for name, paragraph in _PARAGRAPH.findall(section[1] if section else ""):
        default = re.search(r"Default:?\s+`*([^\s`,]*[^\s`,.])", paragraph)
        found.append((name, default and default[1]))
    return found


def _of_heading(text: str) -> list[tuple[str, str | None]]:
    """Native methods and overloaded functions have their signature on the first line."""
    heading = re.match(r"[\w.]+(\(.*\))( *->.*)?$", text.partition("\n")[0].strip())
    try:
        (definition,) = ast.parse(f"def f{heading[1] if heading else '()'}: pass").body
    except SyntaxError:
        return []
    assert isinstance(definition, ast.FunctionDef)
    given = definition.args
    defaults = [*[None] * (len(given.args) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    return [
        (each.arg, _literal(default) if default else None)
        for each, default in zip(given.args + given.kwonlyargs, defaults)
    ]


def _literal(node: ast.expr) -> str:
    try:
        return repr(ast.literal_eval(node))
    except ValueError:
        return UNKNOWN
