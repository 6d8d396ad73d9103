"""Which hosts take part in a run, and which devices their workers get."""

import sys

import msgspec
import pytest

from mscompat.base.errors import UsageError
from mscompat.base.settings import Settings
from mscompat.records.results import HostInfo, TargetInfo
from mscompat.run.execution import LocalWorkers
from mscompat.run.hosts.connection import parse_addresses
from mscompat.run.hosts.pool import admit
from mscompat.targets.machine import HostDevices, WorkerSlot, assign_slots, device_ids_for
from mscompat.targets.spec import TargetSpecs, parse_target


def device_ids(offers):
    return [slot and slot.device_ids for slot in assign_slots(offers)]


def test_each_worker_gets_a_device_of_its_own_and_the_rest_none():
    one, other = HostDevices("a", "m1", {"new": ["2", "5"]}), HostDevices("b", "m2", {"new": ["2"]})
    assert device_ids([one, other] * 3) == [{"new": "2"}, {"new": "2"}, {"new": "5"}, None, None, None]
    both = HostDevices("a", "m", {"old": ["0", "1", "2"], "new": ["0", "1"]})
    assert device_ids([both] * 3) == [{"old": "0", "new": "0"}, {"old": "1", "new": "1"}, None]


def test_workers_on_the_cpu_are_not_capped_and_share_their_own_machines_cores():
    slots = assign_slots([HostDevices(name, name, {}) for name in "abaa"])
    assert [(slot.index, slot.neighbours) for slot in slots] == [(0, 3), (0, 1), (1, 3), (2, 3)]


def test_two_names_of_one_machine_share_its_devices():
    assert device_ids([HostDevices(name, "m", {"new": ["0", "1"]}) for name in "abb"]) == [
        {"new": "0"},
        {"new": "1"},
        None,
    ]


def test_a_device_whose_devices_were_not_found_takes_one_worker():
    assert device_ids([HostDevices("a", "m", {"new": []})] * 2) == [{}, None]


def test_only_real_working_accelerators_count_and_a_target_may_choose_its_own():
    targets = [
        (TargetInfo("model", "modelled", device="Ascend"), {}),
        (TargetInfo("failed", "measured", device="GPU", error="failed"), {}),
        (TargetInfo("cpu", "measured", device="CPU"), {}),
        (TargetInfo("pinned", "measured", device="GPU"), {"CUDA_VISIBLE_DEVICES": "3"}),
        (TargetInfo("gpu", "measured", device="GPU"), {"CUDA_VISIBLE_DEVICES": "0,1"}),
    ]
    assert device_ids_for(targets) == {"pinned": ["3"], "gpu": ["0", "1"]}


def test_a_replacement_takes_the_device_of_the_worker_that_died():
    class Node:
        def __init__(self):
            self.workerinput = {}
            workers.pytest_configure_node(self)
            self.device_id = msgspec.json.decode(
                self.workerinput["mscompat_slot"], type=WorkerSlot
            ).device_ids["new"]

    workers = LocalWorkers(None, assign_slots([HostDevices("a", "m", {"new": ["0", "1", "2"]})] * 3))
    nodes = [Node() for _ in range(3)]
    workers.pytest_testnodedown(nodes[1], "killed")
    assert [node.device_id for node in (*nodes, Node())] == ["0", "1", "2", "1"]


def host(name, devices=(), **target):
    info = TargetInfo("2.10.0", "measured", **{"release": "2.10.0", "device": "GPU"} | target)
    return HostInfo(name, devices={device: ["0"] for device in devices}, targets=[info])


def test_only_hosts_with_the_device_and_the_same_target_take_part():
    settings = Settings(device="GPU")
    hosts = [
        host("without", error="no GPU"),
        host("good", ["GPU"]),
        host("faulty", ["GPU"], error="no GPU"),
        host("older", ["GPU"], release="2.9.0"),
        host("fallen", error="it fell back", fell_back=True),
        host("other numpy", ["GPU"], dependencies={"numpy": "1.24"}),
    ]
    assert admit(hosts, TargetSpecs([parse_target("2.10.0", settings)], settings)) == hosts[1].targets
    assert [(bool(each.idle), each.exit_code) for each in hosts] == [
        (True, 0),
        (False, 0),
        (False, 3),
        (False, 3),
        (False, 1),
        (False, 0),
    ]
    recording = TargetSpecs([parse_target("2.10.0", settings)], settings, is_recording=True)
    admit([hosts[1], hosts[5]], recording)
    assert "other packages than on good" in hosts[5].error


def test_hosts_are_named_and_counted():
    words = ["3*ssh=-p 22 -i 'my key' me@box", "ssh=box", "ssh=box", "popen//id=here//env:EMPTY="]
    addresses = parse_addresses(words, 2, 256)
    assert [(each.name, each.workers) for each in addresses] == [("box", 3), ("box#2", 4), ("here", 2)]
    assert "my key" in addresses[0].command and addresses[2].variables == {"EMPTY": ""}


@pytest.mark.parametrize(
    "spec",
    [
        *("", "box", "ssh", "ssh=", "ssh=a b", "ssh=-p", "ssh=a//", "ssh=a//ssh=b", "ssh=a//popen", "ssh='a"),
        *("0*popen", "999*popen", "socket=a:1", "ssh=a//pyhton=b", "popen//nice=x", "popen//env:A"),
    ],
)
def test_wrong_specs_are_refused(spec):
    with pytest.raises(UsageError, match="--tx"):
        parse_addresses([spec], 1, 256)


def test_plain_pytest_refuses_other_machines(project):
    project.cases("@case\ndef one(): return 1")
    options = ["--mscompat=reference@2.10.0", "--tx", "ssh=-F /dev/null -p 1 127.0.0.1", "-d", "cases"]
    result = project.run(*options, program=[sys.executable, "-m", "pytest"])
    assert (result.code, "`mscompat check` take that --tx" in result.err) == (4, True)
