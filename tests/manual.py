"""The commands that the README and the manual show."""

import re

from harness import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md")), CHECKOUT / "reports/README.md"]
_BLOCK_OR_SPAN = re.compile(r"^```(\w*)\n(.*?)^```|`((?:mscompat|nox) [^`]+)`", re.DOTALL | re.MULTILINE)
_PLACEHOLDER = re.compile(r"[ @](T\d?|V|ID|RELEASE|TARGET|DIR|FILE|PATH|RUN)\b")


def commands(page):
    """Each line of a shell block, and each command in the text that has no placeholder; in order."""
    found = []
    for language, block, span in _BLOCK_OR_SPAN.findall(page.read_text()):
        if language == "sh":
            found += [line.partition("  #")[0] for line in block.replace("\\\n", "").splitlines()]
        elif span and not _PLACEHOLDER.search(span):
            found.append(span)
    return list(dict.fromkeys(" ".join(each.split()) for each in found if each.strip()))
