"""A BORIS project, laid out as the table that BORIS would export, with a row for each start and stop."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotation.domain.errors import UserError
from annotation.formats.text import check_size, read_text

MAX_BYTES = 50_000_000
_HEADER = [
    "Observation id",
    "Media file",
    "Time offset (s)",
    "Subject",
    "Behavior",
    "Modifiers",
    "Time",
    "Status",
]


def rows_of(path: Path) -> list[list[str]]:
    check_size(path, MAX_BYTES)
    try:
        project = json.loads(read_text(path))
        points = {b["code"] for b in project["behaviors_conf"].values() if "point" in b["type"].lower()}
        observations = project["observations"]
        variables = sorted(
            {name for o in observations.values() for name in o.get("independent_variables", {})}
        )
        rows = (
            [
                *row,
                *(observation.get("independent_variables", {}).get(variable, "") for variable in variables),
            ]
            for name, observation in observations.items()
            for row in _events(name, observation, points)
        )
        return [_HEADER + variables, *([str(cell) for cell in row] for row in rows)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UserError("The file is not a BORIS project that can be read.") from error


def _events(name: str, observation: dict[str, Any], points: set[str]) -> Iterator[list[Any]]:
    """A project does not say which event is a start: those of one behaviour take turns."""
    videos = (observation.get("file") or {}).get("1") or [""]
    lengths = [float(observation["media_info"]["length"][video]) for video in videos[:-1]]
    running: set[tuple[str, str, str]] = set()
    for time, subject, behavior, modifiers, *_ in sorted(observation["events"], key=lambda event: event[0]):
        key = subject, behavior, modifiers
        status = "point" if behavior in points else "stop" if key in running else "start"
        running ^= {key}
        # The videos of one player follow each other on one clock.
        part = 0
        while part < len(lengths) and (time > lengths[part] or (time == lengths[part] and status != "stop")):
            time, part = time - lengths[part], part + 1
        title = f"{name}, video {part + 1}" if lengths else name
        yield [title, videos[part], observation.get("time offset", 0), *key, f"{time:.6f}", status]
