"""Check the JSON of `mscompat api` against the two real runtimes. It shares no code with mscompat.

Exits 1 unless under 1% of the findings are false, and no vanished public path or changed signature is missed.
A finding is false if any of its paths is wrong, or if the runtimes cannot confirm it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

INSIDE = Path(__file__).resolve().with_name("api_audit_inside.py")
GONE = ("removed", "moved", "renamed")
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
FORWARDING = ["VAR_POSITIONAL", "VAR_KEYWORD"]  # a wrapper, which says nothing
QUESTION_OF = {
    **dict.fromkeys((*GONE, "added"), "exists"),
    **dict.fromkeys(("deprecated", "parameter-deprecated"), "deprecations"),
    **dict.fromkeys(("base-removed", "base-added"), "has_base"),
    "unimportable": "imports",
    "needs-import": "at_once",
    "unexported": "starred",
    "kind-changed": "use",
}

Finding = dict[str, Any]
Facts = dict[str, dict[str, Any]]
Parameters = list[list[Any]]


def run_inside(python: str, job: str, questions: object = None) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "questions.json").write_text(json.dumps(questions))
        command = [python, "-I", "-B", str(INSIDE), job, "answer.json", "questions.json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if not Path(folder, "answer.json").exists():
            sys.exit(f"{python} gave no answer:\n{done.stderr[-2000:]}")
        return json.loads(Path(folder, "answer.json").read_bytes())


def paths_of(finding: Finding) -> list[str]:
    return [finding["path"], *finding["aliases"]]


def question_for(finding: Finding) -> str:
    question = QUESTION_OF.get(finding["kind"], "parameters")
    return "module_deprecations" if (question, finding["object"]) == ("deprecations", "module") else question


def subjects(finding: Finding) -> list[str]:
    if finding["kind"].startswith("base-"):
        return [f"{path} {finding['before'] or finding['after']}" for path in paths_of(finding)]
    return paths_of(finding)


def questions_for(findings: list[Finding], public: list[str]) -> dict[str, list[str]]:
    asked: dict[str, set[str]] = defaultdict(set, exists=set(public), parameters=set(public))
    for finding in findings:
        asked[question_for(finding)].update(subjects(finding))
        asked["exists"].update(finding["contents"])
        if finding["kind"] in GONE:
            asked["on_instances"].add(finding["path"])
            asked["exists"].update(filter(None, [finding["after"]]))
    return {question: sorted(paths) for question, paths in asked.items()}


def holds_for_parameters(finding: Finding, before: Parameters, after: Parameters) -> bool:
    name = finding["parameter"].lstrip("*")
    old, new = ({each[0]: each for each in side} for side in (before, after))
    order = [[each[0] for each in side if each[1] in BY_POSITION] for side in (before, after)]
    takes_any_keyword = any(each[1] == "VAR_KEYWORD" for each in after)
    match finding["kind"]:
        case "parameter-removed":
            return name in old and name not in new and not takes_any_keyword
        case "parameter-renamed":
            return name in old and name not in new and finding["after"] in new and not takes_any_keyword
        case "parameter-added":
            is_required = name in new and new[name][2] is None and not new[name][1].startswith("VAR_")
            return name in new and name not in old and is_required == finding["breaking"]
        case "parameters-reordered":
            return name in order[0] and name in order[1] and order[0].index(name) != order[1].index(name)
        case "parameter-restricted":
            return name in old and (name not in new or old[name][1] != new[name][1])
    if name in order[0] and name not in new and len(order[1]) > order[0].index(name):  # it was also renamed
        new[name] = new[order[1][order[0].index(name)]]
    if name not in old or name not in new:
        return False
    (_, was_kind, was), (_, kind, now) = old[name], new[name]
    return {
        "default-changed": None not in (was, now) and was != now,
        "parameter-required": was is not None and now is None,
        "parameter-relaxed": (was is None and now is not None) or was_kind != kind,
    }[finding["kind"]]


def objections(finding: Finding, old: Facts, new: Facts) -> Iterator[str]:
    kind = finding["kind"]
    question = question_for(finding)
    is_gain = kind.endswith("added")
    for subject in subjects(finding):
        before, after = old[question][subject], new[question][subject]
        if question == "parameters":
            holds = None not in (before, after) and holds_for_parameters(finding, before, after)
        elif question.endswith("deprecations"):
            holds = after > before
        else:
            holds = before != after and (question == "use" or after == is_gain)
        if not holds:
            yield f"{subject}: {question} is {before}, then {after}"
    for path in finding["contents"]:
        if (old["exists"][path], new["exists"][path]) != (not is_gain, is_gain):
            yield f"{path} did not {'come' if is_gain else 'go'} with it"
    if kind in GONE and new["on_instances"][finding["path"]]:
        yield "instances still have it"
    if kind in GONE and finding["after"] and not new["exists"][finding["after"]]:
        yield f"{finding['after']} does not exist"


def outline(parameters: Parameters | None) -> object:
    """Without the defaults that are no literals, as those print differently in each process or release."""
    literal = ("None", "True", "False", *"0123456789-'")
    return parameters and [
        (
            kind if kind.startswith("VAR_") else name,
            kind,
            default if default is None or default.startswith(literal) else ...,
        )
        for name, kind, default in parameters
    ]


def missed(
    result: dict[str, Any], public: list[str], old: Facts, new: Facts
) -> tuple[int, list[str], list[str]]:
    """How many public paths vanished; those of them that no finding names; and unreported signatures."""
    findings = result["findings"]
    said_gone = {path for each in findings if each["kind"] in GONE for path in paths_of(each)}
    said_gone |= {path for each in findings if each["breaking"] for path in each["contents"]}
    vanished = [path for path in public if old["exists"][path] and not new["exists"][path]]
    vanished = [path for path in vanished if not new["on_instances"].get(path)]
    # The attributes of a class that is gone need no mention.
    unreported = [path for path in vanished if not {path, path.rpartition(".")[0]} & said_gone]
    about_calls = [
        each for each in findings if each["kind"] not in QUESTION_OF or each["kind"] == "kind-changed"
    ]
    said_changed = {path for each in (*about_calls, *result["unknown"]) for path in paths_of(each)}
    changed = [
        path
        for path in public
        if None not in (before := old["parameters"][path], after := new["parameters"][path])
        if outline(before) != outline(after) and path not in said_changed
        if FORWARDING not in ([each[1] for each in before], [each[1] for each in after])
    ]
    return len(vanished), unreported, changed


def python_of(target: dict[str, Any]) -> str:
    """The result says where each live target's package is: PREFIX/lib/pythonX.Y/site-packages/mindspore."""
    if target["evidence"] != "measured":
        sys.exit(f"{target['name']} is not a live target; name the two Pythons with --pythons")
    return str(
        next(each for each in Path(target["location"]).parents if each.name == "lib").parent / "bin/python"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path, help="from `mscompat api T1 T2 --json`")
    parser.add_argument("--pythons", nargs=2, metavar=("OLD", "NEW"), help="by default, those of the targets")
    arguments = parser.parse_args()
    result = json.loads(arguments.result.read_bytes())
    findings, pythons = result["findings"], arguments.pythons or [*map(python_of, result["targets"])]
    public = run_inside(pythons[0], "list")
    questions = questions_for(findings, public)
    old, new = (run_inside(python, "ask", questions) for python in pythons)
    vanished = [path for path in public if not new["exists"][path]]
    new["on_instances"] |= run_inside(pythons[1], "ask", {"on_instances": vanished})["on_instances"]

    false = [(each, why) for each in findings if (why := next(objections(each, old, new), None))]
    for finding, why in false:
        print(f"false: {finding['kind']} {finding['path']}: {why[:300]}")
    number_vanished, unreported, changed = missed(result, public, old, new)
    print(*(f"missed: {path} is gone\n" for path in unreported), sep="", end="")
    print(*(f"missed: {path} has other parameters\n" for path in changed), sep="", end="")
    kinds = ", ".join(
        f"{number} {kind}" for kind, number in Counter(each["kind"] for each in findings).items()
    )
    share = len(false) / max(1, len(findings))
    print(f"findings: {len(findings)} ({kinds})")
    print(f"false findings: {len(false)} ({share:.2%}; the goal is under 1%)")
    print(f"public paths: {len(public)}; vanished: {number_vanished}; missed: {len(unreported)}")
    print(f"changed signatures missed: {len(changed)}")
    sys.exit(0 if share < 0.01 and not unreported and not changed else 1)


if __name__ == "__main__":
    main()
