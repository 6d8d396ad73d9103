"""`--base REV`: the user's project as of a git revision, laid out in a folder of ours.

git is only asked to read the repository. The index that it fills is a file of our own.
"""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from mscompat.base.errors import SetupError, UsageError

_SUBMODULE = "160000"  # its mode in git's index


class Revision(Struct, frozen=True):
    name: str  # as it was typed
    commit: str
    repository: str  # the top of the user's checkout
    tree: str = ""  # where it is laid out

    def __str__(self) -> str:
        short = self.commit[:7]
        return short if self.commit.startswith(self.name) else f"{self.name} ({short})"

    def of(self, path: Path) -> Path:
        """Where a path of the checkout lies in this revision. Any other path is left as it is."""
        for each in (path, path.resolve()):
            if each.is_relative_to(self.repository):
                return self.tree / each.relative_to(self.repository)
        return path

    def tracks(self, path: Path) -> bool:
        """As `has`, but it need not be laid out."""
        name = os.path.relpath(path.resolve(), self.repository)
        return not name.startswith(os.pardir) and bool(
            _git(Path(self.repository), "ls-tree", self.commit, "--", name)
        )

    def has(self, path: Path) -> bool:
        """Whether git tracks it in this revision."""
        own = self.of(path)
        return own.exists() and own.resolve().is_relative_to(self.tree)


def resolve(name: str) -> Revision:
    """The revision of the repository that holds the working directory."""
    try:
        repository = _git(Path.cwd(), "rev-parse", "--show-toplevel").removesuffix("\n")
    except SetupError as error:
        raise UsageError(f"--base needs a git repository here: {error}") from None
    name = name.strip()
    if name.startswith("-"):
        raise UsageError(f"--base takes a git revision, such as main or HEAD~1, not {name!r}")
    try:
        commit = _git(Path(repository), "rev-parse", "--verify", f"{name}^{{commit}}")
    except SetupError:
        raise UsageError(
            f"--base: {repository} has no revision {name!r}. If this is a shallow clone, fetch it first"
        ) from None
    return Revision(name, commit.strip(), repository)


def lay_out(revision: Revision, folder: Path) -> Revision:
    """Its files, with links to what git does not track, such as data."""
    # Under the checkout's own name, which a program may print or import.
    tree = folder / (Path(revision.repository).name or "project")
    tree.mkdir(parents=True)
    try:
        _check_out(Path(revision.repository), revision.commit, tree, folder / ".index")
    except SetupError as error:
        raise SetupError(f"cannot read the project as of {revision}: {error}") from None
    return replace(revision, tree=str(tree))


def folders_imported_from(revision: Revision, import_path: Sequence[Path]) -> list[Path]:
    """The checkout's folders that an environment imports from, as after `pip install -e`.

    Unless the revision's own come before them, the base would run the working tree's code.
    """
    found = metadata.distributions(path=list(map(str, import_path)))
    origins = (json.loads(each.read_text("direct_url.json") or "{}") for each in found)
    urls = (each["url"] for each in origins if each.get("dir_info", {}).get("editable"))
    editable = (Path(unquote(urlsplit(url).path)) for url in urls)
    return [each for each in dict.fromkeys([*import_path, *editable]) if revision.has(each)]


def _check_out(repository: Path, commit: str, tree: Path, index: Path) -> None:
    _git(repository, "read-tree", commit, index=index)
    _git(repository, "checkout-index", "--all", f"--prefix={tree}{os.sep}", index=index)
    entries = _git(repository, "ls-files", "--stage", "-z", index=index).split("\0")
    index.unlink()
    for entry in (each for each in entries if each.startswith(_SUBMODULE)):
        facts, _, name = entry.partition("\t")
        if (repository / name / ".git").exists():  # or else it is empty in the checkout too
            _check_out(repository / name, facts.split()[1], tree / name, index)
    untracked = _git(repository, "ls-files", "--others", "--directory", "-z").split("\0")
    for name in filter(None, untracked):
        for source, place in _lacking(repository / name, tree / name):
            # A folder on the way may be a file in this revision, or a link that leads out of it.
            nearest = next(each for each in place.parents if os.path.lexists(each))
            if nearest.is_dir() and nearest.resolve().is_relative_to(tree):
                place.parent.mkdir(parents=True, exist_ok=True)
                place.symlink_to(source)


def _lacking(source: Path, place: Path) -> Iterator[tuple[Path, Path]]:
    """Of something untracked, the parts that the revision lacks, and that would hide none of its modules."""
    if source.name == "__pycache__" or place.with_name(f"{place.name}.py").exists():
        return
    if not os.path.lexists(place):
        yield source, place
    elif place.is_dir() and source.is_dir() and not place.is_symlink():
        for each in source.iterdir():
            yield from _lacking(each, place / each.name)


def _git(folder: Path, *words: str, index: Path | None = None) -> str:
    # A git hook that runs us has variables that would lead git to the user's own index.
    variables = {name: value for name, value in os.environ.items() if name != "GIT_INDEX_FILE"}
    variables |= {"GIT_INDEX_FILE": str(index)} if index else {}
    settings = ("core.splitIndex=false", "core.sparseCheckout=false", f"core.hooksPath={os.devnull}")
    command = ["git", *(word for each in settings for word in ("-c", each)), *words]
    try:
        done = subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, stdin=subprocess.DEVNULL
        )
    except FileNotFoundError:
        raise SetupError("git is not installed") from None
    if done.returncode:
        raise SetupError(" ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: "))
    return os.fsdecode(done.stdout)
