"""Trials that come from a rule or from a tier, and the frames that a trial's times stand for."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import Span
from annotation.domain.speech import Segment
from annotation.formats.drafts import SLACK_SECONDS
from annotation.media.stored import read_clock
from annotation.models import Clip
from annotation.trials.planning import Trial, check_count

SECONDS_LIMITS: dict[str, Any] = {"min_value": 0.1, "max_value": 86_400}
SKIP_LIMITS: dict[str, Any] = SECONDS_LIMITS | {"min_value": 0}
_ROUNDING = 1e-6


def frames_of(whole: Clip, clock: FrameClock, start: float, end: float) -> Span:
    """The frames whose middles lie from `start` up to `end`. A trial is never cut short unnoticed."""
    first, last = min(float(clock.edges[0]), 0), float(clock.edges[-1])
    if not start < end:
        raise UserError(f"it ends at {end:g} s, and starts at {start:g} s.")
    if start < first - 0.5 / clock.rate or start >= last or end > last + SLACK_SECONDS:
        raise UserError(
            f"{start:g} to {end:g} s lies outside {whole}, which lasts {last:.1f} s. "
            "Check the unit and the clock offset."
        )
    # Sums of decimals are a little off, which matters where a time is exactly a frame's middle.
    if not (span := clock.span_of(start - _ROUNDING, end - _ROUNDING)):
        raise UserError(f"{start:g} to {end:g} s holds no frame of {whole}.")
    return span


def sampled(wholes: Iterable[Clip], length: float, every: float, skip: float = 0) -> list[Trial]:
    """`length` seconds of every `every`, from `skip` on. One that would be cut short is left out."""
    if not (length <= every and skip >= 0):
        raise UserError("A sample cannot be longer than the time from one to the next.")
    wholes, trials = list(wholes), []
    check_count(sum(math.ceil(whole.duration / every) for whole in wholes))
    for whole in wholes:
        clock = read_clock(whole.folder)
        room = float(clock.edges[-1]) + 0.5 / clock.rate - skip - length
        for start in (round(skip + n * every, 3) for n in range(math.floor(room / every) + 1)):
            if span := clock.span_of(start - _ROUNDING, start + length - _ROUNDING):
                name = f"{whole.name[:100]}-{start:08.3f}".rstrip("0").rstrip(".")
                trials.append(Trial(whole, f"{name}s", *span))
    if not trials:
        raise UserError(f"No recording lasts {skip + length:g} s.")
    return trials


def from_segments(whole: Clip, tier: str, segments: Sequence[Segment], zero: float = 0) -> Iterator[Trial]:
    """A trial for each interval of a tier. Its text is its name, and an attribute named after the tier."""
    check_count(len(segments))
    clock, segments = read_clock(whole.folder), sorted(segments, key=lambda segment: segment.start)
    names = [
        " ".join(segment.label.replace("/", " ").replace("\\", " ").split())[:100] for segment in segments
    ]
    total, seen = Counter(names), Counter[str]()
    for name, (label, start, end) in zip(names, segments, strict=True):
        seen[name] += 1
        numbered = name if name and total[name] == 1 else f"{name or 'trial'}-{seen[name]:02}"
        try:
            yield Trial(
                whole, numbered, *frames_of(whole, clock, zero + start, zero + end), {tier: label.strip()}
            )
        except UserError as error:
            raise UserError(f"“{numbered[:40]}”: {error}") from error
