"""What `scan` makes of code on the way from 2.0.0 to 2.10.0: names, values, calls and guards."""

import pytest

from scan_marks import expected, found, scan, written

PROGRAMS = {
    "aliases": """
        import mindspore.ops.operations as P
        from mindspore import ms_function as compiled  # -> breaks
        operators = ops
        P.ResizeBilinear((2, 2))  # -> breaks
        operators.ResizeBilinear  # -> breaks
        getattr(ops, "ResizeBilinear")  # -> breaks
        getattr(ops, "ResizeBilinear", None)
        compiled(print)
        ops.concatcat  # -> already-broken
        import importlib
        importlib.import_module("mindspore.dataset.vision.py_transforms")  # -> breaks
        from mindspore.parallel._transformer.layers import _Linear  # -> breaks
        text = f"{ops.ResizeBilinear} ops.ResizeBilinear"  # -> breaks
    """,
    "shadowing": """
        def parameter(ops): return ops.ResizeBilinear
        def local():
            import torch.nn as nn
            return nn.ResizeBilinear, [ops.ResizeBilinear for ops in nn.all], lambda ms: ms.ms_function
        class Holder:
            ops = None
            def method(self): return ops.ResizeBilinear  # -> breaks
        def late(): return later.ResizeBilinear  # -> breaks
        import mindspore.ops as later
    """,
    "stars.py": """
        from mindspore.ops import *
        from package.everything import *
        ResizeBilinear((2, 2))  # -> breaks
        layers.ResizeBilinear  # -> breaks
        concat([], axis=0), print(len([]))
    """,
    "package/__init__.py": "from .everything import layers as renamed\nfrom . import making",
    "package/everything.py": "from mindspore import nn as layers\nimport package",
    "package/making.py": """
        import mindspore.dataset
        def load(): return mindspore.dataset.Cifar10Dataset("x").shuffle(2)
        def prepare(rows): return rows.map(abs, name, name, None, 2)  # -> breaks
        def unrelated(rows): return rows.map(abs, name, name, None, 2)
    """,
    "package/inner/user.py": """
        from .. import renamed, making
        import package.everything
        renamed.ResizeBilinear  # -> breaks
        package.everything.layers.ResizeBilinear  # -> breaks
        making.prepare(making.load())
        making.load().batch(2).map(abs, name, name, None, 2)  # -> breaks
    """,
    "datasets": """
        first, second = ds.Cifar10Dataset("x").split([0.5, 0.5])
        (first + second).repeat(2).map(abs, name, name, None, 2)  # -> breaks
        first.map(abs, "x", "x", None), first.map(abs, "x", "x", 4)
        first.map(abs, column_order=["x"])  # -> already-broken
        options = {"column_order": None}
        first.map(abs, **options)  # -> breaks
        (second.shuffle(2)
            .map(abs, name, name, None, 2)  # -> breaks
            .batch(2))
        class Loader:
            def rows(self): return self.data.map(abs, name, name, None, 2)  # -> breaks
            def set_up(self): self.data = first
        def annotated(data: "str", rows: ds.Dataset | None): rows.map(abs, name, name, None, 2)  # -> breaks
    """,
    "shapes": """
        def by_keyword(data): return data.map(operations=abs, column_order=None)  # -> breaks
        def by_position(data): return data.map(abs, ["x"], ["y"], None, 2)  # -> breaks
        def by_an_earlier_call(data):
            data.get_dataset_size()
            return data.map(abs, name, name, None, 2)  # -> breaks
        def model(runner, data):
            runner.train(1, data, dataset_sink_mode=False)
            runner.predict([data])  # -> breaks
        def weights(layer): layer.weight.data.set_data(0)  # -> breaks
        def not_ours(frame, trainer):
            frame.map(abs, input_columns="x").map(abs, name, name, None, 2)
            trainer.train(1, frame), trainer.predict([frame])
    """,
    "lookalikes": """
        class Table:
            def map(self, operations, column_order): ...
            def predict(self, rows): ...
        Table().map(operations=abs, column_order=None), Table().predict([1])
        def given_a_table(table): table.map(operations=abs, column_order=None)
        given_a_table(Table())
        def given_either(table): table.map(operations=abs, column_order=None)  # -> undecided
        def given_a_dataset(data): data.map(abs, column_order=None, max_rowsize=1)  # -> breaks
    """,
    "signatures": """
        def call(x, **more):
            ops.logsumexp(x, axis=1)  # -> breaks
            ops.logsumexp(x, 1), ops.concat(*x), ops.concat(**more), ms.set_context(mode=0), Tensor(x)
            ops.split(x, output_num=2)  # -> already-broken
            ms.jit(x, hash_args=1)  # -> undecided
            nn.ReLU()(x=x)  # -> breaks
            import functools
            functools.partial(ops.logsumexp, axis=1), functools.partial(ops.logsumexp)  # -> breaks
    """,
    "subclasses": """
        class Bare(nn.Cell):
            def construct(self, x): return self.cast(x, ms.float16)  # -> breaks
        class Equipped(nn.Cell):
            def construct(self, x): return self.cast(x, ms.float16), self.anything
            def __init__(self):
                nn.Cell.__init__(self)
                self.cast = ops.Cast()
        class Base(nn.Cell):
            def construct(self, x): return self.cast(x, ms.float16)
        class Heir(Base):
            def __init__(self): self.cast = ops.Cast()
        class Runner(train.Model):
            def __init__(self, network): super().__init__(network, amp_level="O0")
        Runner(Bare()).predict((1, 2))  # -> breaks
        class Watcher(train.OnRequestExit):
            def __init__(self):
                super().__init__(True, True, "net", ".", 15)  # -> breaks changes changes
    """,
    "attributes_made_at_run_time": """
        Parameter(Tensor([1.0])).swapaxes(0, 0), ops.Concat(1).axis, ops.ReduceSum().keep_dims
        ms.common.api._pynative_executor.set_grad_flag(True)
        marked = Tensor([1.0])
        marked.label = 1
        marked.label
        Tensor([1.0]).ndimensions()  # -> already-broken
        def shape_of(start): return start.shape if isinstance(start, Tensor) else ()
        shape_of(ms.common.initializer.Normal())
    """,
    "fallbacks": """
        try:
            from mindspore import jit
        except ImportError:
            from mindspore import ms_function as jit  # -> guarded
        try:
            resize = ops.ResizeBilinear  # -> guarded
        except AttributeError:
            resize = nn.ResizeBilinear  # -> breaks
        try:
            ops.ResizeBilinear  # -> breaks
        except ImportError:
            pass
        try:
            from mindspore import ms_class  # -> breaks
        except ImportError as error:
            raise RuntimeError("too new") from error
        try:
            ops.ResizeBilinear  # -> breaks
        except Exception as error:
            print(error)
        try:
            import yaml
        except ImportError:
            ops.ResizeBilinear  # -> breaks
        import contextlib
        with contextlib.suppress(AttributeError):
            ops.ResizeBilinear  # -> guarded
        ops.ResizeBilinear  # -> breaks
        def old_way(): return ops.ResizeBilinear  # -> guarded
        try:
            old_way()
        except AttributeError:
            pass
    """,
    "optional_imports": """
        try:
            from mindspore import ms_function  # -> guarded
            IS_OLD = True
        except ImportError:
            IS_OLD = False
        if IS_OLD:
            nn.ResizeBilinear  # -> guarded
        else:
            ops.ResizeBilinear  # -> breaks
        ms_function(print)  # -> breaks
        try:
            from mindspore import mint
        except ImportError:
            mint = None
        if mint is None:
            ops.ResizeBilinear  # -> guarded
        if mint.any(Tensor([0])):
            ops.ResizeBilinear  # -> breaks
        def has_mint():
            try:
                import mindspore.mint
                return True
            except ImportError:
                return False
        has_mint() or ops.ResizeBilinear  # -> guarded
    """,
    "version_tests": """
        import inspect, re, sys
        from importlib import metadata
        from packaging import version
        NUMBERS = tuple(int(each) for each in ms.__version__.split(".")[:2])
        major, minor = map(int, re.findall(r"\\d+", metadata.version("mindspore"))[:2])
        if version.parse(ms.__version__) < version.parse("2.3"):
            ops.ResizeBilinear  # -> guarded
        elif NUMBERS >= (2, 9):
            ops.ResizeBilinear  # -> breaks
        else:
            ops.ResizeBilinear  # -> guarded
        ops.ResizeBilinear if minor < 3 and sys.argv else None  # -> guarded
        ops.ResizeBilinear if minor < 3 or sys.argv else None  # -> breaks
        ops.ResizeBilinear if minor > 3 else None  # -> breaks
        ops.concatcat if minor > 3 else None  # -> breaks
        ops.ResizeBilinear if np.__version__ < "2" else None  # -> breaks
        ops.ResizeBilinear if f"{major}.{minor}" == "2.0" else None  # -> guarded
        ms.jit if hasattr(ms, "jit") else ms.ms_function  # -> guarded
        getattr(ms, "jit", None) or ms.ms_function  # -> guarded
        ms.ms_class if "ms_class" in dir(ms) else None  # -> guarded
        if ms.__version__ < "2.3":  # -> changes
            ops.ResizeBilinear  # -> breaks
        if sys.modules["x"].is_old(ms.__version__):
            ops.ResizeBilinear  # -> guarded undecided
        is_old = lambda: minor < 3
        ops.ResizeBilinear if is_old() else None  # -> guarded undecided
        def early_return(data):
            if "column_order" not in inspect.signature(data.map).parameters:
                return data.map(operations=abs)
            return data.map(operations=abs, column_order=None)  # -> guarded
        def refusal():
            if minor > 3:
                raise RuntimeError("too new")
            return ops.ResizeBilinear  # -> breaks
        def keywords(data):
            more = {}
            if minor < 3:
                more["column_order"] = None
            return data.map(operations=abs, **more)
    """,
    "package/versions.py": """
        import mindspore
        def is_at_least(current, wanted):
            for have, want in zip(current.split("."), wanted.split(".")):
                if not have.isdigit():
                    continue
                if int(have) != int(want):
                    return int(have) > int(want)
            return True
        def is_recent(wanted="2.3.0"):
            from mindspore import __version__
            return is_at_least(__version__, wanted)
        def never_ends(text):
            return never_ends(text + text)
    """,
    "package/legacy.py": "from mindspore import ms_function  # -> guarded",
    "helpers": """
        from package.versions import is_at_least, is_recent, never_ends
        None if is_at_least(ms.__version__, "2.2.0") else ops.ResizeBilinear  # -> guarded
        None if is_recent() else ops.ResizeBilinear  # -> guarded
        None if is_recent("2.11.0") else ops.ResizeBilinear  # -> breaks
        None if never_ends(ms.__version__) else ops.ResizeBilinear  # -> guarded undecided
        def has(module, name): return hasattr(module, name)
        ops.ResizeBilinear if has(ops, "ResizeBilinear") else None  # -> guarded
        def told(is_new): return None if is_new else ops.ResizeBilinear  # -> guarded
        def told_at_times(is_new): return None if is_new else ops.ResizeBilinear  # -> breaks
        told(is_recent()), told_at_times(is_recent()), told_at_times(False)
        def only_on_old(): return ops.ResizeBilinear  # -> guarded
        def on_both(): return ops.ResizeBilinear  # -> breaks
        if not is_recent():
            import package.legacy
            only_on_old(), on_both()
        on_both()
        class Net(nn.Cell):
            def __init__(self): self.is_recent = is_recent()
            def construct(self, x): return x if self.is_recent else self._old(x)
            def _old(self, x): return ops.ResizeBilinear((1, 1))(x)  # -> guarded
    """,
    "asking_instances": """
        def write(writer):
            if hasattr(writer, "open_and_set_header"):
                writer.open_and_set_header()  # -> guarded
        class Net(nn.Cell):
            def construct(self, x):
                if not hasattr(x, "asnumpy"):
                    ops.ResizeBilinear  # -> breaks
                return self.cast(x, ms.float16) if hasattr(self, "cast") else x  # -> guarded
        def step(context):
            given = context.original_args()
            return given.is_arf if "is_arf" in given else given.get("is_arf")
        def predict(load):
            rows = []
            for rows in load(): pass
            batch = []
            if load: batch = load()
            train.Model(Net()).predict(rows, batch)
    """,
    "supplied": """
        if not hasattr(ms.Parameter, "set_param_fl"):
            ms.Parameter.set_param_fl = print
        Parameter(0).set_param_fl()  # -> guarded
    """,
    "never_run.py": """
        from __future__ import annotations
        from typing import TYPE_CHECKING
        from mindspore import ops
        if TYPE_CHECKING:
            from mindspore import ms_function
        def typed(resize: ops.ResizeBilinear) -> ops.ResizeBilinear: ...
        raise SystemExit("a scan must not run this")
    """,
    "silenced": """
        ops.ResizeBilinear  # mscompat: ignore
        ops.ResizeBilinear  # noqa  #MSCompat:Ignore[Resize-Bilinear-Removed, other]
        ops.ResizeBilinear, ms.ms_class  # mscompat: ignore[ops.ResizeBilinear]  # -> breaks
        ops.ResizeBilinear, "# mscompat: ignore"  # -> breaks
        ops.logsumexp(  # mscompat: ignore
            0, axis=1)
    """,
}


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    project = written(tmp_path_factory.mktemp("findings"), PROGRAMS)
    return project, scan(project, "2.0.0", "2.10.0")


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_marked_lines_are_found_and_no_others(scanned, name):
    project, result = scanned
    assert found(result, name) == expected(project, name)


def test_each_finding_says_where_since_when_and_what_to_do(scanned):
    _, result = scanned
    assert (result.code, result.json["format"], result.json["silenced"], result.json["unread"]) == (
        1,
        1,
        4,
        [],
    )
    first = {each["name"]: each for each in reversed(result.json["findings"])}
    releases = {
        name: first[f"mindspore.{name}"]["first_bad"]
        for name in ("ms_function", "ops.logsumexp", "dataset.Dataset.map")
    }
    assert releases == {"ms_function": "2.6.0", "ops.logsumexp": "2.6.0", "dataset.Dataset.map": "2.7.1"}
    assert "`dim`" in first["mindspore.ops.logsumexp"]["remedy"]
    assert all(each["remedy"] and each["message"] for each in result.json["findings"])
    assert "aliases.py:3: breaks: mindspore.ms_function" in result.out
