"""What `api` says."""

from collections.abc import Iterator

from rich.text import Text

from mscompat.api.records import ApiRecording
from mscompat.report.hosts import some
from mscompat.report.summary import target_lines
from mscompat.report.text import count, line


def recording_lines(recording: ApiRecording) -> Iterator[Text]:
    for target in recording.targets:
        yield from target_lines(target)
    for stored in recording.snapshots:
        yield line(f"{stored.path} holds {count(stored.objects, 'object')}")
        if stored.failed_modules:
            yield line((f"  could not be imported: {some(stored.failed_modules)}", "dim"))
