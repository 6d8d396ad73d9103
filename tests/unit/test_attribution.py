"""A difference is explained only on evidence: a witness's goldens, or the releases' API snapshots."""

import pytest

from mscompat.base.settings import Settings
from mscompat.cases.discovery import choose_sources, look_up
from mscompat.cases.model import Case
from mscompat.cases.observer import Observer
from mscompat.goldens.lookup import bundled_observation
from mscompat.judge.judging import Judge
from mscompat.records.observation import Raised, Returned
from mscompat.records.results import TargetInfo

WITNESS, CHANGE = "dataset/iterators.py::string_column_type", "string-columns-as-arrays"


class Fixed(Observer):
    def __init__(self, release, device, mode, observation):
        self.info = TargetInfo(release, "measured", release, device=device, mode=mode)
        self.observation = observation

    def observe(self, case, conditions):
        return self.observation


@pytest.mark.parametrize("is_as_recorded", [True, False])
@pytest.mark.parametrize(
    ("release", "device", "mode"),
    [
        ("2.10.0", "CPU", "pynative"),
        ("2.10.0", "Ascend", "pynative"),
        ("2.10.0", "CPU", "graph"),
        ("2.9.1", "CPU", "pynative"),
    ],
)
def test_a_witness_with_no_golden_of_its_own_needs_one_of_the_cpu(release, device, mode, is_as_recorded):
    case = look_up(choose_sources([], [], Settings()), {WITNESS})[WITNESS]
    old, new = (
        bundled_observation(TargetInfo(each, "recorded", each, device="CPU", mode="pynative"), case)
        for each in ("2.7.0", "2.10.0")
    )
    later = Fixed(release, device, mode, new if is_as_recorded else Returned("something else"))
    (detail,) = Judge([Fixed("2.7.0", device, mode, old), later], Settings()).compare(case).details
    expected = ([CHANGE], "witness") if is_as_recorded else ([], "unexplained")
    assert (detail.changes, detail.grounds) == expected


def explained(error, failing="2.10.0", working="2.7.0"):
    kind, _, cause = error.partition(": ")
    sides = (
        Fixed(working, "CPU", "pynative", Returned(1)),
        Fixed(failing, "CPU", "pynative", Raised(kind, cause)),
    )
    (detail,) = Judge(sides, Settings()).compare(Case("a.py::b", "function")).details
    return detail


@pytest.mark.slow
@pytest.mark.parametrize(
    ("error", "words"),
    [
        (
            "AttributeError: module 'mindspore' has no attribute 'parse_print'",
            "`mindspore.parse_print` is in 2.7.0",
        ),
        ("ImportError: cannot import name 'parse_print' from 'mindspore.train' (x.py)", "train.parse_print`"),
        ("ModuleNotFoundError: No module named 'mindspore.parallel.mpi'", "and not in 2.10.0"),
        (
            "AttributeError: 'Tensor' object has no attribute 'is_persistent_data'",
            "Tensor.is_persistent_data`",
        ),
        ("TypeError: Tensor.to() got an unexpected keyword argument 'nothing'", None),
        ("AttributeError: module 'mindspore' has no attribute 'never_there'", None),
        ("AttributeError: module 'mindspore' has no attribute 'Tensor'", None),
        ("AttributeError: 'Mine' object has no attribute 'is_persistent_data'", None),
        ("TypeError: Dense.__init__() missing 1 required positional argument: 'out_channels'", None),
    ],
)
def test_an_uncatalogued_name_is_explained_only_if_it_went(error, words):
    detail = explained(error)
    assert (detail.grounds, detail.changes) == ("api" if words else "unexplained", [])
    assert (words or "") in detail.api_change


@pytest.mark.slow
def test_a_renamed_parameter_is_explained_by_the_two_signatures():
    error = "TypeError: kron() got an unexpected keyword argument 'x'"
    detail = explained(error, failing="2.7.0", working="2.0.0")
    assert (detail.grounds, "takes (x, y) in 2.0.0" in detail.api_change) == ("api", True)
    assert explained(error, failing="2.0.0", working="2.7.0").grounds == "unexplained"


@pytest.mark.slow
def test_a_name_that_a_scan_rule_knows_gives_its_change():
    detail = explained("AttributeError: module 'mindspore.nn' has no attribute 'CellDict'", "2.0.0", "2.7.0")
    assert (detail.grounds, detail.changes, detail.api_change) == ("api", ["cell-dict"], "")
