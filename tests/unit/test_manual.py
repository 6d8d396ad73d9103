"""The manual's links lead somewhere, and its commands parse. `real/test_manual_commands.py` runs them."""

import re
import shlex

import pytest
import typer

from harness import CHECKOUT
from manual import PAGES, commands
from mscompat.cli.commands import app

COMMANDS = typer.main.get_command(app).commands


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def calls(page):
    typed = (re.search(r"(?:^|[ /])mscompat ([a-z][^;&|]*)", each) for each in commands(page))
    return [shlex.split(found[1]) for found in typed if found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_and_commands_hold(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        assert not anchor or anchor in anchors(linked), f"{path}#{anchor}"
    for name, *arguments in calls(page):
        COMMANDS[name].make_context(name, arguments)


def test_the_readme_shows_every_command_and_leads_to_every_page():
    readme = CHECKOUT / "README.md"
    assert {call[0] for call in calls(readme)} == set(COMMANDS)
    assert [
        page.name for page in CHECKOUT.glob("docs/*.md") if f"(docs/{page.name}" not in readme.read_text()
    ] == []
