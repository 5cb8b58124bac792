"""What changed between two releases."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef

from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import NotFound
from annotation.domain.labels import FRAME_VALUES, PRESENT, Labels
from annotation.models import Release, ReleasedClip
from annotation.releases.using import pass_gate

_ON = FRAME_VALUES[PRESENT]


@dataclass
class Changes:
    """Clips by name. `aus` counts frames, over the clips that both releases hold."""

    earlier: str
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unchanged: int = 0
    aus: dict[str, dict[str, int]] = field(default_factory=dict)

    @property
    def by_kind(self) -> list[tuple[str, list[str]]]:
        return [("Added", self.added), ("Removed", self.removed), ("Changed", self.changed)]


def release_before(release: Release) -> Release | None:
    made = release.study.releases.filter(pk__lt=release.pk, erased=False).exclude(sha256="")
    return made.first()


def changes_in(user: Actor, release: Release) -> Changes:
    earlier = release_before(release)
    if earlier is None or release.erased or not release.sha256:
        raise NotFound("There are no two finished releases to compare here.")
    for compared in (earlier, release):
        pass_gate(user, compared)
    return _compare(earlier, release)


def _compare(earlier: Release, later: Release) -> Changes:
    same = {name: OuterRef(name) for name in ("clip", "frame_count", "coded_aus", "rows")}
    unchanged = set(later.clips.filter(Exists(earlier.clips.filter(**same))).values_list("clip", flat=True))
    changes = Changes(earlier.name, unchanged=len(unchanged))
    before = {_identity(row): row for row in _other_than(earlier, unchanged)}
    frames: Counter[tuple[str, str]] = Counter()
    for row in _other_than(later, unchanged):
        old = before.pop(_identity(row), None) or before.pop(str(row), None)
        if old is None or old.frame_count != row.frame_count:
            changes.added.append(str(row))
            changes.removed += [str(old)] if old else []
        elif (bytes(old.rows), old.coded_aus) == (bytes(row.rows), row.coded_aus):
            changes.unchanged += 1
        else:
            changes.changed.append(str(row))
            frames += _differences(old.labels(), row.labels())
    changes.removed += map(str, before.values())
    for au in facs.in_order(au for au, _ in frames):
        changes.aus[au] = {kind: frames[au, kind] for kind in ("gained", "lost", "other")}
    return changes


def _other_than(release: Release, clip_ids: set[int]) -> list[ReleasedClip]:
    """Most clips are as they were, and their labels need not be loaded."""
    rows = release.clips.order_by("pk").values_list("pk", "clip")
    others = [pk for pk, clip_id in rows if clip_id not in clip_ids]
    return [row for _, row in sorted(release.clips.in_bulk(others).items())]


def _identity(row: ReleasedClip) -> int | str:
    """A clip stays the same clip when it is renamed. One that has been deleted has only its name."""
    return row.clip_id or str(row)


def _differences(old: Labels, new: Labels) -> Counter[tuple[str, str]]:
    """Frames that became present, ceased to be, or changed in state or intensity otherwise."""
    counts: Counter[tuple[str, str]] = Counter()
    for au in {*old.aus, *new.aus}:
        was, now = old.frames(au), new.frames(au)
        differs = (was != now) | (old.intensities(au) != new.intensities(au))
        counts[au, "gained"] = int(((was != _ON) & (now == _ON)).sum())
        counts[au, "lost"] = int(((was == _ON) & (now != _ON)).sum())
        counts[au, "other"] = int((differs & ((was == _ON) == (now == _ON))).sum())
    return counts
