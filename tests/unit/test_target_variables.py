"""The variables under which a target runs, with a stand-in for CANN. None of this has run on Ascend."""

import os

import pytest

from mscompat.base.errors import SetupError
from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings, override
from mscompat.targets.ascend import PACKAGES, Toolkit, entries
from mscompat.targets.install.provision import Recipe
from mscompat.targets.spec import parse_target
from mscompat.targets.variables import variables_of
from stand_in_cann import make_toolkit


def variables(**given):
    return variables_of(parse_target("2.10.0", override(Settings(), **given)))


def activate(monkeypatch, script):
    """As a user's shell does."""
    for name, value in variables(source=str(script)).items():
        monkeypatch.setenv(name, value)


def test_of_the_inherited_pythonpath_only_canns_part_is_kept(project, monkeypatch):
    activate(monkeypatch, make_toolkit(project, "8.5.0"))
    of_cann = entries(os.environ, "PYTHONPATH")
    lone = project.write("lone/hccl/__init__.py", "").parents[1]
    other = project.write("other/te/__init__.py", "").parents[1]
    project.write("other/numpy/__init__.py", "")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [other, project.folder, *of_cann, "", lone])))
    assert entries(variables(), "PYTHONPATH") == [*of_cann, str(lone)]
    assert entries(variables(env={"PYTHONPATH": "/mine"}), "PYTHONPATH") == ["/mine", *of_cann, str(lone)]


def test_a_targets_own_toolkit_takes_the_place_of_the_shells(project, monkeypatch):
    activate(monkeypatch, make_toolkit(project, "8.1.RC1", "7.7.0.1"))
    found = variables(source=[str(make_toolkit(project, "8.5.0"))])
    assert [name for name, value in found.items() if "8.1.RC1" in value] == []
    assert Toolkit.of(found).facts() == {"CANN": "8.5.0", "driver": "25.2.0", "chip": "Ascend 910B3"}


def test_env_is_expanded_after_the_scripts(project, monkeypatch):
    monkeypatch.setenv("PLAIN", "hunter22")
    script = project.write("a b.sh", "export FIRST='one two'")
    env = {"A": "${FIRST}/$PLAIN", "B": "$A $$A $UNSET 5$", "API_TOKEN": "$PLAIN"}
    found = variables(source=str(script), env=env)
    assert (found["A"], found["B"]) == ("one two/hunter22", "one two/hunter22 $A $UNSET 5$")
    assert Redactor(Settings(env=env)).text("it is hunter22") == "it is <secret>"


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (None, "No such file"),
        (b"export A=1\r\n", "Unix line ends"),
        (b"echo no driver >&2; return 4", "status 4: no driver"),
        (b"exit 0", "status 0"),
    ],
)
def test_a_script_that_cannot_be_sourced_says_why(tmp_path, content, why):
    if content:
        (tmp_path / "set_env.sh").write_bytes(content)
    with pytest.raises(SetupError, match=why):
        variables(source=str(tmp_path / "set_env.sh"))


def test_an_environment_for_ascend_gets_what_cann_needs(project):
    def name(**given):
        settings = override(Settings(), **given)
        return Recipe(parse_target("2.10.0", settings), settings).environment.name

    script = make_toolkit(project, "8.5.0")
    assert name() == name(source=str(script), device="CPU") != name(source=str(script))
    toolkit = Toolkit.of(variables(source=str(script)))
    wheel = project.write(toolkit.home / "lib64/te-0.4.0-py3-none-any.whl", "")
    assert toolkit.requirements() == list(PACKAGES)
    assert Toolkit(toolkit.home, {}).requirements() == [*PACKAGES, wheel.as_uri()]
