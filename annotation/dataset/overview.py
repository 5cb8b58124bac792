"""A study's curated labels in numbers."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from annotation.dataset import index
from annotation.dataset.counting import DURATION_EDGES, EVERY_CLIP, counts_type, matrices_type
from annotation.dataset.scope import Scope
from annotation.domain.phones import PHONES


@dataclass
class Group:
    """A subject, a tag or all clips. Each list has a value for each AU; `present` and `scored` are frames."""

    name: str
    clips: int
    frames: int
    seconds: float
    model_labelled: int
    with_phones: int
    events: list[int]
    present: list[int]
    scored: list[int]
    event_seconds: list[float]


@dataclass
class Overview:
    """Each matrix has a row for each AU. See `counting.matrices_type`."""

    aus: list[str]
    total: Group
    subjects: list[Group]
    tags: list[Group]
    durations: list[list[int]]
    together: list[list[int]]
    beside: list[list[int]]
    present_in_phone: list[list[int]]
    scored_in_phone: list[list[int]]
    duration_edges: tuple[float, ...] = DURATION_EDGES
    phones: tuple[str, ...] = PHONES


def overview(scope: Scope) -> Overview:
    """Call `index.catch_up` first."""
    study, subject, tag = scope
    chosen = tag.pk if tag else EVERY_CLIP
    stored = index.read(study, ["counts", f"matrices {chosen}"], subject)
    held = {pk: entries for pk, entries in stored.items() if f"matrices {chosen}" in entries}
    kind = counts_type(len(study.aus))
    counts = np.frombuffer(b"".join(entries["counts"] for entries in held.values()), kind)
    mine = counts[counts["tag"] == chosen]
    columns = [mine[field.name].tolist() for field in fields(Group)[1:]]
    own = {pk: values for pk, *values in zip(held, *columns, strict=True)}
    tags = {tag.name: tag.pk} if tag else dict(study.tags.values_list("name", "pk"))
    matrices = b"".join(entries[f"matrices {chosen}"] for entries in held.values())
    return Overview(
        study.aus,
        _group("All", mine),
        [Group(code, *own[pk]) for pk, code in study.subjects.values_list("pk", "code") if pk in own],
        [_group(name, tagged) for name, pk in tags.items() if len(tagged := counts[counts["tag"] == pk])],
        **_sums(np.frombuffer(matrices, matrices_type(len(study.aus)))),
    )


def _sums(records: np.ndarray) -> dict[str, Any]:
    return {name: records[name].sum(0).tolist() for name in records.dtype.names or () if name != "tag"}


def _group(name: str, records: np.ndarray) -> Group:
    return Group(name, **_sums(records))
