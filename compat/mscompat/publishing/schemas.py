"""JSON schemas of what mscompat writes, made from the records that it writes them from."""

import json
from typing import Any, NamedTuple

import msgspec

from mscompat.api import records as api
from mscompat.coverage.measuring import Coverage
from mscompat.data.filling import Filling
from mscompat.integrity.verification import Verification
from mscompat.nightly.records import Night, Speeds
from mscompat.records import golden
from mscompat.records.listing import Explanation, Listing
from mscompat.records.observation import Observation
from mscompat.records.results import FORMAT, Recording, Run
from mscompat.report.collection import Collection
from mscompat.scan.records import ScanResult
from mscompat.settings import Settings
from mscompat.stored.results import Survey
from mscompat.targets import golden_store
from mscompat.targets.doctor import Diagnosis
from mscompat.trace.results import Trace

MARK = "Written by `mscompat schemas`. Edit the record that it is made from, not this."


class Format(NamedTuple):
    title: str
    record: Any
    number: int | None = FORMAT  # of its `format` key, if it has one


# By the name of the schema, which for a result is that of its command.
FORMATS = {
    "compare": Format("The result of `compare` or `check`, whole or a shard", Run),
    "record": Format("The result of `record`", Recording),
    "doctor": Format("The result of `doctor`", Diagnosis),
    "trace": Format("The result of `trace`", Trace),
    "api": Format("The result of `api`", api.ApiDiff, api.FORMAT),
    "api-record": Format("The result of `api --record`", api.ApiRecording, api.FORMAT),
    "scan": Format("The result of `scan`", ScanResult),
    "files": Format("The result of `files`", Survey),
    "nightly": Format("The result of `nightly`", Night),
    "speed": Format("The result of `speed`", Speeds),
    "report": Format("The result of `report` on several results; on one, it writes that one", Collection),
    "coverage": Format("The result of `coverage`", Coverage),
    "fetch": Format("The result of `fetch`", Filling),
    "verify": Format("The result of `verify`", Verification),
    "changes": Format("The result of `changes`", Listing),
    "explain": Format("The result of `explain`", Explanation),
    "golden-1": Format("The goldens of a release, device and mode, in format 1", golden.GoldenFile, 1),
    "golden-2": Format("The index of a release's goldens, in format 2", golden.Index, golden_store.FORMAT),
    "golden-observations": Format(
        "A file under observations/: by case, then by key", dict[str, dict[str, Observation]], None
    ),
    "api-snapshot": Format("What api.json.xz holds", api.SnapshotFile, api.FORMAT),
    "settings": Format("The table [tool.mscompat]", Settings, None),
}

_A_VALUE = {"$ref": "#/$defs/Value"}
_VALUES = {"type": "array", "items": _A_VALUE}
_TEXT = {"type": "string"}
_SHAPE = {"type": "array", "items": {"type": "integer", "minimum": 0}}
# The records hold a value as `Any`. These are the layouts of `records/values.py`.
_LAYOUTS: list[dict[str, object]] = [
    {"type": _TEXT, "dtype": _TEXT, "shape": _SHAPE, "values": _VALUES},
    {"type": _TEXT, "dtype": _TEXT, "shape": _SHAPE, "npy": _TEXT},
    {"type": _TEXT, "items": {"anyOf": [_VALUES, {"type": "object", "additionalProperties": _A_VALUE}]}},
    {"type": _TEXT, "text": _TEXT},
]
_VALUE = {
    "description": "What a case returned: itself if JSON can hold it, or else an array, container or text.",
    "anyOf": [
        {"type": ["null", "boolean", "number", "string"]},
        _VALUES,
        *(
            {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}
            for keys in _LAYOUTS
        ),
    ],
}


def schema_files() -> dict[str, str]:
    """The text of each schema, by its file name."""
    return {f"{name}.json": json.dumps(_schema(each), indent=1) + "\n" for name, each in FORMATS.items()}


def _schema(described: Format) -> dict[str, Any]:
    schema = msgspec.json.schema(described.record)
    definitions = schema.pop("$defs")
    if "$ref" in schema:
        schema = definitions.pop(schema["$ref"].rpartition("/")[2])
        del schema["title"]
    if described.number:
        schema["properties"]["format"] = {"const": described.number}
        schema["required"] = list(dict.fromkeys(["format", *schema["required"]]))
    if "Returned" in definitions:
        definitions["Returned"]["properties"]["value"], definitions["Value"] = _A_VALUE, _VALUE
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": MARK,
        "title": described.title,
        **schema,
        "$defs": dict(sorted(definitions.items())),
    }
