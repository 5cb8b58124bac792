"""AU labels as tiers in time, as TextGrids and ELAN files hold them.

A tier is named for its AU, or holds whole scores such as `6C+12D`. Where a file has several coders, their
tiers end in `@coder`. The tier `about` says who coded, with what origin and under which protocol.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import DRAWN, PRESENT, STATES, SUGGESTED, Interval, Labels
from annotation.domain.speech import Segment
from annotation.formats import cells, drafts
from annotation.formats.coded import Exported
from annotation.formats.drafts import Choices, Draft, ParsedFile, Whose
from annotation.formats.textgrid import Tier

_ABOUT = re.compile(r"protocol: (articulatory|standard); origin: (human|model|suggestion); coder: (.+)")
_HOLDS_SCORES = re.compile(r"(?i)facs|(?<![a-z])aus?(?![a-z])|action.?unit|(upper|lower).?face")
_APEX = re.compile(r"(?i)(.*) apex ([0-9]{1,9})")

Zero = Callable[[FrameClock], float]
"""Where a file's time 0 lies on the clip's clock."""


class _Mark(NamedTuple):
    tier: str
    segment: Segment
    interval: Interval

    @property
    def place(self) -> str:
        return _place(self.tier, self.segment)


def _place(tier: str, segment: Segment) -> str:
    return f"tier {cells.quoted(tier)} at {segment.start:g} s"


def understand(format: str, tiers: Iterable[Tier], choices: Choices, zero: Zero) -> ParsedFile:
    found = ParsedFile(format)
    marks: dict[str, list[_Mark]] = {}
    named: dict[str, set[str]] = defaultdict(set)
    about: dict[str, tuple[str, ...]] = {}
    others = []
    for tier in tiers:
        name, _, coder = tier.name.partition("@")
        code = cells.code_in(name)
        if _HOLDS_SCORES.search(name) or _all_say_au(tier) or (code and _fits(tier, code)):
            marks.setdefault(coder, []).extend(_marks(tier, code))
            named[coder] |= {code.au} if code else set()
        elif name == "about" and tier.segments and (match := _ABOUT.fullmatch(tier.segments[0].label)):
            found.protocol, about[coder] = match[1], (match[3], match[2])
        elif tier.name not in ("words", "phones"):
            others.append(cells.quoted(tier.name))
    for coder, theirs in marks.items():
        aus = frozenset(named[coder] | {mark.interval.au for mark in theirs})
        whose = Whose.chosen(choices, *about.get(coder, (coder,)))
        whose = whose._replace(coder=coder) if len(marks) > 1 else whose
        found.drafts.append(Draft(whose, partial(_labels, theirs, aus, whose.origin, zero)))
        found.aus |= aus
    if others:
        found.notes.append(f"Tiers without AUs: {', '.join(others[:12])}.")
    return found


def _all_say_au(tier: Tier) -> bool:
    return bool(tier.segments) and all(re.match(r"(?i)AU ?[0-9]", s.label) for s in tier.segments)


def _fits(tier: Tier, code: facs.Score) -> bool:
    """A tier called `2` or `L1` may as well be a speaker's or a language's. Its labels tell."""
    for segment in tier.segments[:20]:
        with suppress(UserError):
            _marks(Tier(tier.name, (segment,)), code)
            return True
    return not tier.segments


def _marks(tier: Tier, code: facs.Score | None) -> list[_Mark]:
    marks = []
    for segment in tier.segments:
        with_apex = _APEX.fullmatch(segment.label.strip())
        text, apex = (with_apex[1], int(with_apex[2])) if with_apex else (segment.label.strip(), None)
        try:
            state, scores = _said_of(code, text) if code else (PRESENT, cells.scores(text or "0"))
        except UserError as error:
            raise UserError(f"In {_place(tier.name, segment)}: {error}") from error
        for au, side, intensity in scores:
            marks.append(_Mark(tier.name, segment, Interval(au, 0, 0, state, intensity, side, apex)))
    return marks


def _said_of(code: facs.Score, text: str) -> tuple[str, tuple[facs.Score, ...]]:
    """What a label means in an AU's own tier. ELAN's annotations may be empty, and then mean present."""
    if text == "0" or (state := cells.STATE_WORDS.get(text.lower(), PRESENT)) == cells.ABSENT:
        return PRESENT, ()
    if text.lower() in ("", "1", facs.CODES[code.au].name, *cells.STATE_WORDS):
        return state, (code,)
    if text != code.au and text.upper() in (*facs.INTENSITIES, *"2345"):
        return PRESENT, (code._replace(intensity=cells.intensity(text)),)
    if text.upper() in ("L", "R"):
        return PRESENT, (code._replace(side=text.upper()),)
    score = facs.parse_score(text)
    if score.au != code.au:
        raise UserError(f"{cells.quoted(text)} is not a score for AU{code.au}.")
    return PRESENT, (score._replace(side=score.side or code.side),)


def _labels(marks: list[_Mark], aus: frozenset[str], origin: str, zero: Zero, clock: FrameClock) -> Labels:
    provenance = SUGGESTED if origin == cells.SUGGESTION else DRAWN
    shift = zero(clock)
    intervals = []
    for mark in marks:
        try:
            onset, offset = drafts.frames_between(clock, mark.segment.start + shift, mark.segment.end + shift)
        except UserError as error:
            raise UserError(f"In {mark.place}: {error}") from error
        intervals.append(mark.interval._replace(onset=onset, offset=offset, provenance=provenance))
    return drafts.checked_labels(clock.frame_count, intervals, aus, lambda n: marks[n].place)


def tiers_of(codings: Sequence[Exported], aus: Sequence[str], protocol: str, clock: FrameClock) -> list[Tier]:
    """The tiers for one clip's codings."""
    tiers = []
    for coding in codings:
        suffix = f"@{coding.coder}" if len(codings) > 1 else ""
        for au, lane in coding.lanes(aus).items():
            segments = (
                Segment(_label(au, state, intensity, side, apex), *clock.seconds_of(onset, offset))
                for _, state, intensity, side, _, onset, offset, apex in lane.tolist()
            )
            tiers.append(Tier(f"AU{au}{suffix}", tuple(segments)))
        about = f"protocol: {protocol}; origin: {coding.origin}; coder: {coding.coder}"
        tiers.append(Tier(f"about{suffix}", (Segment(about, *clock.seconds_of(0, clock.frame_count - 1)),)))
    return tiers


def _label(au: str, state: int, intensity: int, side: int, apex: int) -> str:
    if STATES[state] != PRESENT:
        return STATES[state]
    score = f"{packing.SIDE_NAMES[side]}{au}{packing.INTENSITY_NAMES[intensity]}"
    return score if apex < 0 else f"{score} apex {apex}"
