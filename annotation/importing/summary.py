"""A plan in words and numbers, for the command's report, the preview page and the API."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from annotation.domain import facs
from annotation.domain.labels import PRESENT, Interval
from annotation.importing.files import Read
from annotation.importing.planning import ACTIONS, Plan, Step
from annotation.media.views import WHOLE_FRAME, read_poses
from annotation.models import Clip

SHOWN = 12
_SHOWN_INTERVALS = 400


def summarise(plan: Plan) -> dict[str, Any]:
    return {
        "file_count": len(plan.reads),
        "files": [_file(read) for read in plan.reads[:SHOWN]],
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
        "notes": list(dict.fromkeys([*(n for _, found in plan.reads for n in found.notes), *plan.notes]))[
            :SHOWN
        ],
    }


def _tally(actions: Iterable[str]) -> dict[str, int]:
    counts = Counter(actions)
    return {action: counts[action] for action in ACTIONS if counts[action]}


def _file(read: Read) -> dict[str, Any]:
    found = read.found
    return {
        "name": str(read.file.name),
        "format": found.format,
        "aus": facs.in_order(found.aus),
        "unit": found.unit,
        "first_frame": found.first_frame,
        "threshold": found.threshold,
    }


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
    view = "mouth" if facs.CODES[event.au].region == "Lower face" else "face"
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
        lines.append(f"{file['name']}: {file['format']}{counted}{timed}.")
    if more := summary["file_count"] - len(summary["files"]):
        lines.append(f"And {more:,} more files.")
    return [*lines, *outcome(summary), *summary["notes"]]


def outcome(summary: dict[str, Any]) -> list[str]:
    lines = []
    for name in ("codings", "subjects"):
        if counts := [f"{summary[name][action]:,} {action}" for action in ACTIONS if action in summary[name]]:
            lines.append(f"{name.capitalize()}: {', '.join(counts)}.")
    return lines
