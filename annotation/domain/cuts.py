"""Where to cut a long recording, and the speech that goes with each piece."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.phones import spoken
from annotation.domain.speech import Segment, Speech

_TYPED = re.compile(r"([0-9]{1,9})[\s,;–-]+([0-9]{1,9})(?:[\s,;]+(.*))?")
# Less than this of a segment inside a piece is rounding, not sound.
_SLIVER = 1e-6


class Cut(NamedTuple):
    """Frames `first` to `last`, both included."""

    name: str
    first: int
    last: int


def phrases(words: Iterable[Segment], pause: float) -> list[Segment]:
    """Runs of words with less than `pause` seconds between them."""
    runs: list[list[Segment]] = []
    for word in spoken(words):
        if runs and word.start - runs[-1][-1].end < pause - _SLIVER:
            runs[-1].append(word)
        else:
            runs.append([word])
    return [Segment(" ".join(word.label for word in run), run[0].start, run[-1].end) for run in runs]


def cuts_around(parts: Sequence[Segment], clock: FrameClock, margin: float) -> list[Cut]:
    """A cut for each part, with up to `margin` seconds on each side but never past half-way to the next."""
    cuts = []
    for number, (label, start, end) in enumerate(parts):
        before = min(margin, (start - parts[number - 1].end) / 2) if number else margin
        after = min(margin, (parts[number + 1].start - end) / 2) if number + 1 < len(parts) else margin
        if end > clock.edges[0] and start < clock.edges[-1]:
            # Whole frames that hold all of the part, even where two parts must then share a frame.
            first = clock.frame_at(min(start, start - before + 0.5 / clock.rate) + _SLIVER)
            last = clock.frame_at(max(end, end + after - 0.5 / clock.rate) - _SLIVER)
            cuts.append(
                Cut(
                    "-".join(re.findall(r"\w+", label.lower().replace("'", ""))[:3])[:30],
                    int(first),
                    int(last),
                )
            )
    return cuts


def numbered(cuts: Sequence[Cut], stem: str) -> list[Cut]:
    """Names that differ and sort in the order of the recording, such as take-007-beige."""
    return [
        cut._replace(name=f"{stem[:80]}-{number:0{len(str(len(cuts)))}}-{cut.name}".rstrip("-"))
        for number, cut in enumerate(cuts, 1)
    ]


def typed_cuts(text: str, stem: str) -> list[Cut]:
    """Read lines such as `120-185 beige`. A cut without a name gets a number."""
    cuts = []
    for number, line in enumerate(text.splitlines(), 1):
        if match := _TYPED.fullmatch(line.strip()):
            cuts.append(Cut(match[3] or "", int(match[1]), int(match[2])))
        elif line.strip():
            raise UserError(f"Line {number} should hold a first and a last frame, as in “120-185 beige”.")
    return [cut if cut.name else named for cut, named in zip(cuts, numbered(cuts, stem), strict=True)]


def speech_between(speech: Speech, start: float, end: float) -> Speech:
    """What lies from `start` to `end`, on a clock that begins at `start`."""
    return Speech(_between(speech.words, start, end), _between(speech.phones, start, end))


def indices_between(tier: Sequence[Segment], start: float, end: float) -> slice:
    first = bisect_right(tier, start + _SLIVER, key=lambda segment: segment.end)
    after = bisect_left(tier, end - _SLIVER, key=lambda segment: segment.start)
    return slice(first, after)


def _between(tier: Sequence[Segment], start: float, end: float) -> tuple[Segment, ...]:
    return tuple(
        Segment(s.label, round(max(s.start, start) - start, 7), round(min(s.end, end) - start, 7))
        for s in tier[indices_between(tier, start, end)]
    )


def said_between(words: Sequence[Segment], start: float, end: float) -> str:
    """The words of which at least half lies from `start` to `end`."""
    first, after = (bisect_left(words, time, key=lambda w: (w.start + w.end) / 2) for time in (start, end))
    return " ".join(word.label for word in spoken(words[first:after]))
