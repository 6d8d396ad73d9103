"""Programs from users' reports: `scan` finds their change, `compare` names it, and its shim takes it back."""

import os
from pathlib import Path
from textwrap import dedent

import pytest

from harness import EXAMPLES, NEW, OLD

CHANGES = {
    "origins/half_times_scalar_tensor": "product-ignores-scalar-tensor-type",
    "origins/clamp_integers_float_bound": "clamp-takes-type-of-bounds",
    "origins/compare_with_out_of_range_int": "comparison-keeps-python-number",
    "origins/floor_div_integer_scalar": "floor-division-refuses-wider-operand",
    "origins/all_labels_ignored_gradient": "masked-gradient-is-zero",
    "origins/graph_residual_in_place": "compiled-assignment-edits-in-place",
    "reported/generator_primitive_arguments": "generator-primitive-takes-state",
    "reported/parameter_data_freeze": "parameter-data-is-a-tensor",
    "reported/tensor_with_pending_initializer": "uninitialized-tensor-raises",
    "reported/reused_dict_row_batch_shape": "batch-of-one-leaves-dict-alone",
    "faults/momentum_reassigned": "replaced-setting-reads-freed-memory",
}
IN_VALUES_ALONE = {"masked-gradient-is-zero"}
WITH_NO_SHIM = {"batch-of-one-leaves-dict-alone", "replaced-setting-reads-freed-memory"}


def compared(project, name, *options):
    script = project.write("program.py", (EXAMPLES / f"{name}.py").read_text())
    (case,) = project.run("compare", OLD, NEW, *options, "--", script.name).json["cases"]
    return case["verdicts"][0], case["changes"]


def test_scan_finds_each_change_that_the_source_shows(project):
    paths = [EXAMPLES / f"{name}.py" for name in CHANGES]
    findings = project.run("scan", *paths, "--from", OLD, "--to", NEW).json["findings"]
    found = {(each["file"].rpartition("/")[2], each["change"]) for each in findings}
    wanted = zip((path.name for path in paths), CHANGES.values(), strict=True)
    assert found == {each for each in wanted if each[1] not in IN_VALUES_ALONE}


@pytest.mark.matrix
@pytest.mark.parametrize(("name", "change"), CHANGES.items())
def test_compare_names_the_change(project, name, change):
    verdict, changes = compared(project, name)
    assert (verdict != "same", changes) == (True, [change])


@pytest.mark.matrix
@pytest.mark.parametrize(("name", "change"), CHANGES.items())
def test_under_shims_the_change_is_still_named(project, name, change):
    verdict, changes = compared(project, name, "--shims")
    assert (verdict == "same", changes) == (change not in WITH_NO_SHIM, [change])


@pytest.mark.matrix
def test_scan_explains_what_no_shim_reaches(project):
    program = """
        import mindspore as ms

        @ms.jit
        def scaled(x):
            return x.astype(ms.float16) * ms.Tensor(1024.0, ms.float32)

        print(scaled(ms.Tensor([100.0, 2.0])))
        """
    project.write("program.py", program)
    (case,) = project.run("compare", OLD, NEW, "--", "program.py").json["cases"]
    assert (case["changes"], case["details"][0]["grounds"]) == (
        ["product-ignores-scalar-tensor-type"],
        "scan",
    )


NARROW_DENSE = """
    import mindspore as ms
    import numpy as np
    from mindspore import nn

    ms.set_context(mode=ms.GRAPH_MODE)
    random = np.random.default_rng(0)

    def drawn(*shape, size=1):
        return ms.Tensor(size * random.normal(size=shape), ms.float32)

    hidden, head = nn.Dense(8, 8, drawn(8, 8), drawn(8)), nn.Dense(8, 5, drawn(5, 8), drawn(5, size={bias}))
    net = nn.SequentialCell(hidden, nn.ReLU(), head)
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.001))
    for _ in range(3):
        print(step(drawn(32, 8), drawn(32, 5)))
    """


@pytest.mark.matrix
@pytest.mark.skipif(
    "avx512f" not in Path("/proc/cpuinfo").read_text() or len(os.sched_getaffinity(0)) < 2,
    reason="the fault needs AVX-512 and two cores",
)
@pytest.mark.parametrize("bias", [1, 0.1, 0.03])
def test_a_fault_of_one_instruction_set_is_not_taken_for_rounding(project, bias):
    pinning = "import os; os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])\n"
    project.write("program.py", pinning + dedent(NARROW_DENSE.format(bias=bias)))
    command = ("compare", "2.0.0", NEW, "--no-origins", "--", "program.py")
    (case,) = project.run(*command).json["cases"]
    assert (case["verdicts"], case["changes"]) == (["changed"], ["compiled-dense-bias-reaches-every-row"])
    project.env["DNNL_MAX_CPU_ISA"] = "AVX2"
    assert project.run(*command).code == 0
