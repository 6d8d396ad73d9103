"""Write the reproducers and their bug reports into `--out`, beside whatever the user keeps there."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from mscompat.base.errors import UsageError
from mscompat.base.files import RETIRED_SUFFIX, write_atomically
from mscompat.base.redaction import Redactor
from mscompat.features.output import RESULT_NAMES
from mscompat.features.reduce.bug_report import bug_report
from mscompat.features.reduce.result import Reduction


class ReproducerFolder:
    """A file counts as ours only while it is just as a run of `reduce` left it."""

    def __init__(self, folder: Path, in_use: Iterable[str], redactor: Redactor) -> None:
        """`in_use` are the files that are to be run, which stay even if we wrote them."""
        self._folder, self._redactor = Path(os.path.abspath(folder)), redactor
        # Results of an earlier command have been renamed by now.
        for path in (folder / name for name in RESULT_NAMES):
            if os.path.lexists(path):
                raise UsageError(
                    f"--out would overwrite {path}, which is not mscompat's; choose another folder"
                )
        self._digests: dict[str, str] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            earlier = json.loads((folder / f"{RESULT_NAMES[0]}{RETIRED_SUFFIX}").read_bytes())["written"]
            names = set(os.listdir(folder)) - {os.path.basename(each) for each in in_use}
            self._digests = {name: digest for name, digest in dict(earlier).items() if name in names}

    def save(self, result: Reduction, is_last: bool = False) -> None:
        """Write what the result has so far, and give it the paths. The last call removes stale files."""
        names = (
            (f"reproducer{number}.py", f"bug-report{number}.md")
            for number in (f"_{each}" if each > 1 else "" for each in count(1))
        )
        free = (pair for pair in names if all(map(self._is_free, pair)))
        result.written = {}
        for reproducer, (script, report) in zip(result.reproducers, free, strict=False):
            reproducer.path, reproducer.bug_report = str(self._folder / script), str(self._folder / report)
            told = self._redactor.without_secrets(bug_report(reproducer, result.targets))
            for name, text in ((script, reproducer.script), (report, told)):
                write_atomically(self._folder / name, text.encode())
                result.written[name] = self._digests[name] = hashlib.sha256(text.encode()).hexdigest()
        for first in result.reproducers[:1]:
            result.reproducer = first.path
            result.first_release, result.reverted_in = first.first_release, first.reverted_in
        for name in filter(self._is_free, self._digests.keys() - result.written.keys()) if is_last else ():
            (self._folder / name).unlink(missing_ok=True)

    def _is_free(self, name: str) -> bool:
        path = self._folder / name
        if path.is_symlink() or not path.is_file():
            return not os.path.lexists(path)
        return name in self._digests and hashlib.sha256(path.read_bytes()).hexdigest() == self._digests[name]
