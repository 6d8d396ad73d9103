"""Gather what a host needs of the controller's files, and restate a run in the host's paths."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from mscompat.base.files import BUNDLED_SUITES
from mscompat.cases.model import Case
from mscompat.goldens import lookup as goldens
from mscompat.run.hosts.messages import HostPaths, RemoteSpec, SetUpRequest, Upload, mirrored
from mscompat.run.plan import Plan
from mscompat.targets.install.provision import Recipe
from mscompat.targets.spec import Spec, TargetSpecs

# A line of a requirements file, as (all before a possible path, the option among that, the path).
_LINE = re.compile(
    r"^(\ufeff?[ \t]*(?:(-[rcef]|--(?:requirement|constraint|editable|find-links))[ =]*)?"
    r"(?:\w[\w.\[\],-]* *@ *)?[\"']?)"
    r"([^\s#;\[\"'-][^\s#;\[\"']*(?:[ \t]+(?!--)[^\s#;\[\"'\\]+)*)",
    re.MULTILINE,
)
_INCLUDES = ("-r", "-c", "--requirement", "--constraint")


class Installables:
    """The wheels, local packages and requirement files of a run.

    Each wheel and package has an upload of its own, so that a change to one sends that one alone.
    """

    def __init__(self, specs: TargetSpecs) -> None:
        self._specs, settings = specs, specs.settings
        self.uploads: dict[str, Upload] = {}  # by digest
        self._digests: dict[Path, str] = {}
        self._of_requirements = ""
        installed = [spec for spec in specs.specs if spec.is_installed_by_us]
        for spec in installed:
            Recipe(spec, settings)  # refuses bad requirements here, as wrong usage
            for path in {spec.path, *map(_local_path, (*spec.pins, *settings.extra_packages))}:
                if path and path.exists() and path not in self._digests:
                    upload = Upload()
                    upload.add(path)
                    self._digests[path] = self._keep(upload)
        if files := [name for spec in installed for name in (*settings.requirements, *spec.requirements)]:
            upload, seen = Upload(), set[Path]()
            upload.add_empty_folder(Path.cwd())
            for name in files:
                _add_requirements(upload, Path(os.path.abspath(name)), seen)
            self._of_requirements = self._keep(upload)

    def request(self, paths: HostPaths) -> SetUpRequest:
        """The targets and settings, with each local path replaced by that of its upload on the host."""

        def moved(word: str) -> str:
            path = _local_path(word)
            if path not in self._digests:
                return word
            return mirrored(path, os.path.join(paths.received, self._digests[path]))

        specs, folder = self._specs, os.curdir
        settings = replace(specs.settings, extra_packages=list(map(moved, specs.settings.extra_packages)))
        home = os.path.join(paths.received, self._of_requirements)
        if self._of_requirements:
            settings.requirements = [mirrored(name, home) for name in settings.requirements]
            folder = mirrored(os.curdir, home)
        targets = [
            RemoteSpec(
                s.name,
                moved(self._word(s)),
                list(map(moved, s.pins)),
                [mirrored(name, home) for name in s.requirements],
                list(s.source),
                s.env,
                s.device,
                s.mode,
            )
            for s in specs.specs
        ]
        uploads = [os.path.join(paths.received, digest) for digest in self.uploads]
        return SetUpRequest(targets, settings, specs.shims, specs.is_recording, uploads, folder)

    def _word(self, spec: Spec) -> str:
        named = self._specs.settings.targets.get(spec.name)
        word = named.target if named else spec.name
        return str(spec.path) if spec.path and spec.is_real and word.lower() != "current" else word

    def _keep(self, upload: Upload) -> str:
        digest = upload.digest()
        self.uploads[digest] = upload
        return digest


def upload_of_cases(cases: Sequence[Case], links: Sequence[str]) -> Upload:
    """The folders of the user's cases and scripts. A host has the bundled ones already."""
    upload = Upload()
    own = [case for case in cases if Path(case.root) != BUNDLED_SUITES]
    for root in dict.fromkeys(case.root for case in own):
        upload.add(Path(root), links)
    for path in dict.fromkeys(case.path for case in own):  # one may lie in a folder that is left out
        upload.add(Path(path))
    return upload


def relocated(plan: Plan, paths: HostPaths, cases_folder: str) -> Plan:
    """The plan with the paths that its cases have on a host."""

    def moved(case: Case) -> Case:
        if case.kind == "absent":
            return case
        if Path(case.root) == BUNDLED_SUITES:
            path = os.path.join(paths.suites, os.path.relpath(case.path, case.root))
            return replace(case, root=paths.suites, path=path)
        return replace(case, root=mirrored(case.root, cases_folder), path=mirrored(case.path, cases_folder))

    settings = replace(plan.settings, link=[mirrored(path, cases_folder) for path in plan.settings.link])
    return replace(plan, cases=list(map(moved, plan.cases)), settings=settings)


def chosen_goldens(plan: Plan) -> list[dict[str, bytes]]:
    """For each recorded target, the files of a golden folder that holds only the plan's cases."""
    recorded = (info for info in plan.targets if info.evidence == "recorded" and not info.error)
    return [goldens.files_for(info, plan.cases) for info in recorded]


def _local_path(word: str, folder: Path = Path()) -> Path | None:
    """The file or folder that a requirement names, if it names one."""
    word = word.strip()
    if url := re.fullmatch(r"(?:[\w.-]+ *@ *)?file://(/\S*)", word):
        word = unquote(url[1])
    elif "://" in word or not (word.startswith((".", "/", "~")) or word.endswith(".whl")):
        return None
    return Path(os.path.abspath(folder / os.path.expanduser(word)))


def _add_requirements(upload: Upload, file: Path, seen: set[Path]) -> None:
    """Add the file with all that it names. Its paths become relative, so they hold in any folder."""

    def follow(line: re.Match[str]) -> str:
        lead, option, word = line.groups()
        folder = file.parent if option in _INCLUDES else Path.cwd()  # as uv takes them
        is_bare_path = (option or os.sep in word) and "://" not in word and not word.startswith("~")
        path = _local_path(os.path.join(os.curdir, word) if is_bare_path else word, folder)
        if not (path and os.path.exists(path)):
            return line[0]
        if option in _INCLUDES:
            _add_requirements(upload, path, seen)
        else:
            upload.add(path)
        return lead + os.path.join(os.curdir, os.path.relpath(path, folder))

    if file not in seen:
        seen.add(file)
        text = _LINE.sub(follow, file.read_bytes().decode(errors="surrogateescape"))
        upload.add_edited(file, text.encode(errors="surrogateescape"))
