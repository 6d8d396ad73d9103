"""The registry of features, and the rules of the layout that import-linter cannot hold."""

import ast
import re
import sys
from collections import defaultdict

import msgspec
import pytest
import typer

from harness import CHECKOUT
from mscompat.base.errors import EXIT_MEANINGS, OWN_FAULT, unless_own_fault
from mscompat.features import registry

PACKAGE = CHECKOUT / "compat" / "mscompat"
# Runs mscompat, and then writes the names of all imported modules to stderr.
LISTING_IMPORTS = [
    sys.executable,
    "-c",
    "import atexit, sys, mscompat.cli\n"
    "atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    "mscompat.cli.main()",
]


def test_no_class_name_is_used_twice():
    """The reference has MindSpore's own names, so it is left out."""
    places = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        if not path.is_relative_to(PACKAGE / "reference"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ClassDef):
                    places[node.name.lstrip("_")].append(f"{path.relative_to(PACKAGE)}:{node.lineno}")
    assert "Section" in places
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


@pytest.mark.parametrize("feature", registry.FEATURES, ids=lambda feature: feature.app)
def test_a_row_names_what_its_feature_has(feature):
    defined = typer.main.get_group(registry.load(feature.app)).commands
    assert set(defined) == {command.name for command in feature.commands}
    assert {command.group for command in feature.commands} <= set(registry.GROUPS)
    for each in feature.formats:
        record = registry.load(each.record)
        # `is_instance` compares names, so the row must give the module that defines the type.
        assert record.__module__.endswith(each.record.partition(":")[0])
        if row := each.in_report:
            assert all(
                callable(registry.load(name))
                for name in (row.text, row.section, row.panel, row.merge)
                if name
            )


def test_every_feature_has_a_row():
    present = {
        path.stem for path in (PACKAGE / "features").glob("[!_]*") if path.suffix or any(path.glob("*.py"))
    }
    registered = {re.split("[.:]", feature.app)[1] for feature in registry.FEATURES}
    assert present - registered == {"options", "output", "registry", "stamping"}
    assert len(registry.COMMANDS) == sum(len(feature.commands) for feature in registry.FEATURES)


def test_the_marks_of_a_result_fit_no_other():
    keys = {
        each.name: {field.encode_name for field in msgspec.structs.fields(registry.load(each.record))}
        for each in registry.JSON_FORMATS
    }
    for each in registry.JSON_FORMATS:
        if each.in_report:
            assert [name for name in keys if each.in_report.marks <= keys[name]] == [each.name]


def test_help_lists_every_command_and_exit_code_once_and_imports_no_feature(project):
    result = project.run("--help", program=LISTING_IMPORTS)
    listed = re.findall(r"^  (\w+)  +\S", result.out, re.MULTILINE)
    assert listed[0] == "compare"
    assert sorted(listed) == sorted([*registry.COMMANDS, *map(str, EXIT_MEANINGS)])
    imported = set(result.err.split())
    assert {name for name in imported if name.startswith("mscompat.features.")} == {
        "mscompat.features.output",
        "mscompat.features.registry",
        "mscompat.features.stamping",
    }
    assert not imported & {"numpy", "pytest"}


@pytest.mark.parametrize(("arguments", "code"), [("verify data --out out", 3), ("compare --help", 0)])
def test_a_quick_command_imports_neither_numpy_nor_pytest(project, arguments, code):
    project.write("data", "")
    result = project.run(*arguments.split(), program=LISTING_IMPORTS)
    imported = set(result.err.split())
    assert (result.code, "typer" in imported, imported & {"numpy", "pytest"}) == (code, True, set())


def test_a_mistyped_command_gets_a_hint(project):
    result = project.run("compar")
    assert (result.code, "'compare'" in result.err) == (2, True)


def test_only_a_fault_of_our_own_changes_the_exit_code():
    assert unless_own_fault(3, ["no golden", f"on 2.7.0: {OWN_FAULT}: TypeError()"]) == 70
    assert unless_own_fault(3, ["no golden"]) == 3
