"""The rules of a word or phone tier, and the edits that can be made to one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from annotation.domain.errors import Conflict, UserError
from annotation.domain.speech import Segment, Speech

TIERS = ("words", "phones")
# Files round their times, at the coarsest to 10 ms.
ROUNDING = 0.0101


def in_time_order(segments: Iterable[Segment], tier: str, slack: float = ROUNDING) -> tuple[Segment, ...]:
    """Sort the segments and trim overlaps of up to `slack` seconds. Those of no length are left out."""
    ordered: list[Segment] = []
    for segment in sorted(segments, key=lambda segment: segment[1:]):
        if not (math.isfinite(segment.end - segment.start) and segment.start <= segment.end):
            raise UserError(f"In “{tier[:40]}”, {_named(segment)} does not end after it starts.")
        if segment.start == segment.end:
            continue
        if ordered and segment.start < (before := ordered[-1]).end:
            if before.end - segment.start > slack or before.start == segment.start:
                raise UserError(f"In “{tier[:40]}”, {_named(segment)} overlaps {_named(before)}.")
            ordered[-1] = before._replace(end=segment.start)
        ordered.append(segment)
    return tuple(ordered)


def _named(segment: Segment) -> str:
    return f"“{segment.label[:40]}” at {segment.start:g}-{segment.end:g} s"


def segments_from(rows: Iterable[Sequence[Any]]) -> tuple[Segment, ...]:
    return tuple(map(Segment._make, rows))


def speech_from(stored: Mapping[str, Any]) -> Speech:
    return Speech(*(segments_from(stored.get(tier, ())) for tier in TIERS))


def tiers_json(speech: Speech) -> dict[str, Any]:
    return {tier: [list(segment) for segment in getattr(speech, tier)] for tier in TIERS}


class SpeechChange(NamedTuple):
    """An edit: take some segments away, then add others."""

    remove: Speech
    add: Speech

    @classmethod
    def between(cls, old: Speech, new: Speech) -> "SpeechChange":
        return cls(_without(old, new), _without(new, old))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "SpeechChange":
        return cls(*(speech_from(stored[side]) for side in cls._fields))

    def to_json(self) -> dict[str, Any]:
        return {side: tiers_json(speech) for side, speech in self._asdict().items()}

    def summary(self) -> str:
        """The change in a few words, by its phones where it has any."""
        tier = "phones" if self.remove.phones or self.add.phones else "words"
        old, new = getattr(self.remove, tier), getattr(self.add, tier)
        was, now = (" ".join(segment.label for segment in side[:4]) for side in (old, new))
        at = f"at {min(segment.start for segment in (*old, *new)):.2f} s"
        if not old or not new:
            return f"{'Removed' if old else 'Added'} “{was or now}” {at}"
        return f"Moved “{now}” {at}" if was == now else f"Changed “{was}” to “{now}” {at}"

    def inverse(self) -> "SpeechChange":
        return SpeechChange(self.add, self.remove)

    def applied_to(self, speech: Speech) -> Speech:
        if _without(self.remove, speech) != Speech():
            raise Conflict("The words or phones have changed since they were loaded.")
        kept = _without(speech, self.remove)
        return Speech(*(in_time_order(getattr(kept, t) + getattr(self.add, t), t, slack=0) for t in TIERS))


def _without(speech: Speech, other: Speech) -> Speech:
    words, phones = set(other.words), set(other.phones)
    return Speech(
        tuple(word for word in speech.words if word not in words),
        tuple(phone for phone in speech.phones if phone not in phones),
    )
