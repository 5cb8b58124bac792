"""A plan in words and numbers, for the command's report, the preview page and the API."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from annotation.domain import facs
from annotation.domain.labels import PRESENT, Interval
from annotation.formats.account import (
    KINDS,
    MAX_LISTED,
    READ,
    REMEMBERED,
    SKIP,
    UNREADABLE,
    Account,
    shortened,
)
from annotation.imports.files import Read
from annotation.imports.planning import ACTIONS, Plan, Step
from annotation.media.crops import WHOLE_FRAME, read_poses
from annotation.models import Clip

SHOWN = 12
_SHOWN_INTERVALS = 400
_HOW_READ = ("format", "unit", "first_frame", "threshold")


def summarise(plan: Plan) -> dict[str, Any]:
    notes = dict.fromkeys(note for read in plan.reads for note in read.found.notes)
    return {
        "account": account_of(plan.source.account, plan.steps),
        "files": _files(plan.reads),
        "codings": _tally(step.action for step in plan.steps),
        "subjects": _tally(step.action for step in plan.subjects),
        "clips": len({step.incoming.clip.pk for step in plan.steps}),
        "intervals": sum(len(step.incoming.labels.intervals) for step in plan.steps),
        "samples": [_sample(step) for step in plan.steps[:SHOWN]],
        "subject_samples": [
            {"code": subject.code, "action": action, "attributes": list(attributes.items())}
            for subject, action, attributes in plan.subjects[:SHOWN]
        ],
        "clashes": plan.clashes[:SHOWN],
        "notes": [*list(notes)[:SHOWN], *plan.notes],
    }


def account_of(account: Account, steps: Iterable[Step] = ()) -> dict[str, Any]:
    """Open questions come first. A file's line says whose labels it gives."""
    codings = defaultdict(list)
    for new in (step.incoming for step in steps):
        codings[new.file].append(f"{new.clip} by {new.coder}")
    order = list(KINDS)
    lines = sorted(account.lines.values(), key=lambda line: (bool(line.reading), order.index(line.kind)))
    return {
        "lines": [
            {name: value for name, value in line._asdict().items() if name != "layout"}
            | ({"example": _some(codings[line.name], 3)} if line.kind == "file" else {})
            for line in lines
        ],
        "bad_rows": account.bad_rows,
        "refusals": list(dict.fromkeys(account.refusals)),
    }


def _some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def account_in_words(account: dict[str, Any]) -> list[str]:
    groups = defaultdict(list)
    for line in account["lines"]:
        kind, name, reading = line["kind"], line["name"], line["reading"]
        remembered = " (remembered)" * (line["by"] == REMEMBERED)
        if reading == SKIP:
            groups[f"{kind.capitalize()}s not read"].append(f"“{name}”{remembered}")
        elif kind == "setting" and reading:
            groups["Settings"].append(f"{name}={reading}{remembered}")
        elif kind == "file" and reading:
            groups["Codings read"] += [f"{line['example']} from {name}"] * bool(line["example"])
        elif reading not in ("", UNREADABLE):
            said = f"“{name}”" if reading in (name, READ) else f"“{name}” as {reading}"
            groups[f"{kind.capitalize()}s read"].append(said + remembered)
    most = {"Codings read": SHOWN}
    return [
        f"{title}: {_some(names, most.get(title, MAX_LISTED))}." for title, names in groups.items() if names
    ]


def _tally(actions: Iterable[str]) -> dict[str, int]:
    counts = Counter(actions)
    return {action: counts[action] for action in ACTIONS if counts[action]}


def _files(reads: Iterable[Read]) -> list[dict[str, Any]]:
    """Files that were read in the same way are listed as one: the first, and how many `more`."""
    alike = defaultdict(list)
    for read in reads:
        alike[tuple(getattr(read.found, name) for name in _HOW_READ)].append(read)
    return [
        {
            "name": str(same[0].file.name),
            "more": len({read.file for read in same}) - 1,
            "aus": facs.in_order(au for read in same for au in read.found.aus),
            **dict(zip(_HOW_READ, how, strict=True)),
        }
        for how, same in alike.items()
    ]


def _sample(step: Step) -> dict[str, Any]:
    new = step.incoming
    intervals = sorted(new.labels.intervals, key=lambda interval: interval.onset)[:_SHOWN_INTERVALS]
    shown = [i for i in intervals if i.state == PRESENT and i.onset > 0]
    return {
        "clip_id": new.clip.pk,
        "clip": str(new.clip),
        "coder": new.coder,
        "kind": step.coding.kind or "suggestion",
        "origin": new.origin,
        "action": step.action,
        "aus": new.labels.aus,
        "frames": new.clip.frame_count if len(intervals) < _SHOWN_INTERVALS else intervals[-1].offset + 1,
        "intervals": [
            {"au": i.au, "onset": i.onset, "offset": i.offset, "state": i.state} for i in intervals
        ],
        "first_event": _pictured(new.clip, shown[0]) if shown else None,
    }


def _pictured(clip: Clip, event: Interval) -> dict[str, Any]:
    """The frames around an onset, in which a wrong frame base can be seen."""
    view = facs.view_of(event.au)
    return {
        "au": event.au,
        "onset": event.onset,
        "frames": list(range(event.onset - 1, min(event.onset + 2, clip.frame_count))),
        "view": WHOLE_FRAME if read_poses(clip.folder) is None else view,
    }


def in_words(summary: dict[str, Any]) -> list[str]:
    lines = []
    for file in summary["files"]:
        counted = f", frames counted from {file['first_frame']}" if file["first_frame"] is not None else ""
        timed = f", times in {file['unit']}" if file["unit"] not in ("", "frames") else ""
        more = f" and {file['more']:,} more" if file["more"] else ""
        cut = f", present from {file['threshold']:g}" if file["threshold"] is not None else ""
        lines.append(f"{file['name']}{more}: {file['format']}{counted}{timed}{cut}.")
    left_out = shortened([f"Left out: {row}" for row in summary["account"]["bad_rows"]])
    return [*lines, *account_in_words(summary["account"]), *left_out, *outcome(summary), *summary["notes"]]


def outcome(summary: dict[str, Any]) -> list[str]:
    lines = []
    for name in ("codings", "subjects"):
        if counts := [f"{summary[name][action]:,} {action}" for action in ACTIONS if action in summary[name]]:
            lines.append(f"{name.capitalize()}: {', '.join(counts)}.")
    return lines
