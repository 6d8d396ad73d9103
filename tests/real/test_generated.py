"""Programs that hypothesis generates agree between the reference and a real release."""

import shutil
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings

from generated.calls import wrong_answers
from generated.strategies import PROGRAMS, case_file
from harness import CHECKOUT, NEW
from mscompat.base.settings import Settings
from mscompat.cases.discovery import choose_sources, discover
from mscompat.changes import RECORDED
from mscompat.judge.judging import Judge
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs, parse_target
from mscompat.targets.workspace import Workspace

FEW = {"pipelines": 12, "arithmetic": 12, "records": 6, "training": 6}
MANY = {"pipelines": 500, "arithmetic": 1000, "records": 200, "training": 300}
# Hypothesis follows each fresh draw with several small edits of it. To take them all would reach less.
ONE_IN = 4


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    """Runs a program on both targets, which stay up so that a failing one shrinks quickly."""
    folder, defaults = tmp_path_factory.mktemp("generated"), Settings(trials=False)
    shutil.copy(CHECKOUT / "tests/generated/parts.py", folder)
    specs = [parse_target(name, defaults) for name in (NEW, f"reference@{NEW}")]
    with open_targets(TargetSpecs(specs, defaults)) as pool:
        workspace = Workspace(pool.scratch, defaults)
        judge = Judge([pool.connect(each, workspace, captures=True) for each in pool.confirm()], defaults)

        def compare(program):
            (folder / "program.py").write_text(case_file(program))
            (case,) = discover(choose_sources([str(folder / "program.py")], [], defaults))
            result = judge.compare(case)
            workspace.discard()
            return result

        yield compare


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [*FEW.items(), *(pytest.param(*each, marks=pytest.mark.generated) for each in MANY.items())],
)
def test_generated_programs_agree(compare, kind, wanted):
    results, failed, unsteady, draws = {}, [], set(), count(1)

    @settings(max_examples=wanted * (ONE_IN + 1), suppress_health_check=list(HealthCheck))
    @given(PROGRAMS[kind])
    def agrees(program):
        is_due = next(draws) >= ONE_IN * (len(results) + 1) and len(results) < wanted
        is_new = program not in results and program not in unsteady
        if is_new and (is_due or failed):  # while it shrinks, every program is run
            results[program] = compare(program)
            # On a busy machine, real MindSpore now and then hangs in a pipeline that raises. Where it
            # disagrees with itself there is no right answer, so another program takes that one's place.
            real, reference = results[program].outcomes
            if real.disagreeing and not reference.disagreeing:
                unsteady.add(program)
                del results[program]
        if (result := results.get(program)) and result.verdicts != ["same"]:
            failed.append(program)
            pytest.fail(f"{result.verdicts[0]}: {result.details[0]}\n\n{case_file(program)}")

    agrees()
    print(f"{len(results)} programs agree; on {len(unsteady)} more, {NEW} did not repeat itself")
    assert (len(results), len(unsteady) <= max(1, wanted // 100)) == (wanted, True), unsteady
    # A pipeline that both targets refuse, or that gives no rows, agrees too, but shows little.
    summaries = (each.outcomes[0].summary for each in results.values())
    bare = [each for each in summaries if "'RuntimeError')" in each or "'no rows')" in each]
    print(f"{len(bare)} of them raise or give no rows")
    assert len(bare) <= wanted / 4


@pytest.mark.generated
@pytest.mark.parametrize("release", RECORDED)
def test_the_reference_answers_the_calls_of_discover_rightly_or_declines_them(release, tmp_path):
    wrong, counts = wrong_answers(release, tmp_path)
    print(dict(counts))
    assert not wrong, "\n\n".join("\n".join(map(str, each)) for each in wrong[:40])
    assert counts["answered"] > counts["declined"] > 0
