"""The published schemas, and the samples that earlier commits wrote."""

import json

from jsonschema import Draft202012Validator

from harness import CHECKOUT

SCHEMAS, SAMPLES = CHECKOUT / "schemas", CHECKOUT / "tests" / "samples"


def faults(schema, document):
    validator = Draft202012Validator(json.loads((SCHEMAS / f"{schema}.json").read_text()))
    return [f"{error.json_path}: {error.message:.200}" for error in validator.iter_errors(document)]
