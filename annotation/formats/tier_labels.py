"""From tiers in time to labels."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, groupby

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.facs import Score
from annotation.domain.labels import PRESENT, Interval, Labels
from annotation.domain.speech import Segment
from annotation.domain.tiers import ROUNDING
from annotation.formats import cells, drafts
from annotation.formats.account import SKIP
from annotation.formats.checking import checked_labels
from annotation.formats.codes import INTENSITY, PHASE, SIDE, words_in
from annotation.formats.drafts import Draft, ParsedFile, Whose, Zero
from annotation.formats.frames import are_intensities
from annotation.formats.people import Who
from annotation.formats.source import Source
from annotation.formats.tier_roles import DETAILS, SCORES, LabelTier, ReadTier, read_roles
from annotation.formats.written_labels import scores_in

_ABOUT = re.compile(r"protocol: (articulatory|standard); origin: (human|model|suggestion); coder: (.+)")
_APEX = re.compile(r"(?i)(.*) apex ([0-9]{1,9})")
_SHARED_OUT = (
    "Its coders scored different AUs, and the final labels are only the first coder's. "
    'To make one coding of them, give them one name (--name "NAME=@CODER").'
)
_GRADES = ("2", "3", "4", "5")


@dataclass
class _Mark:
    tier: str
    segment: Segment
    interval: Interval
    details: list[tuple[str, Segment]] = field(default_factory=list)
    """Intensities, sides and phases for parts of it."""


def _place(tier: str, segment: Segment) -> tuple[float, str]:
    if math.isnan(segment.start):
        return 0, f"tier {cells.quoted(tier)}, label {cells.quoted(segment.label)}"
    return segment.start, f"tier {cells.quoted(tier)} at {segment.start:g} s"


def _refuse(source: Source, tier: str, segment: Segment, problem: object) -> None:
    position, words = _place(tier, segment)
    source.bad_row(position, f"In {words}: {problem}")


def understand(
    format: str,
    tiers: Sequence[LabelTier],
    source: Source,
    zero: Zero | None = None,
    hints: Sequence[str] = (),
) -> ParsedFile:
    about = {
        tier.name.partition("@")[2]: match
        for tier in tiers
        if tier.name.partition("@")[0] == "about" and tier.segments
        if (match := _ABOUT.fullmatch(tier.segments[0].label))
    }
    source = source.with_headings((tier.name for tier in tiers), is_export=bool(about))
    tiers = [tier for tier in tiers if not (about and tier.name.partition("@")[0] == "about")]
    read = read_roles(tiers, source)
    is_graded = _has_grades(read, source)
    by_whom: dict[Who, list[ReadTier]] = {}
    for tier in read:
        by_whom.setdefault(tier.who or Who(), []).append(tier)
    found = ParsedFile(format, is_export=bool(about))
    has_one_coder = len({who.coder for who in by_whom}) == 1
    for who, theirs in by_whom.items():
        marks = [mark for tier in theirs for mark in _marks(tier, is_graded, source)]
        aus = frozenset(s.au for tier in theirs for s in tier.scores) | {mark.interval.au for mark in marks}
        stated = about.get(theirs[0].suffix)
        whose = Whose.chosen(source.choices, *(stated.group(3, 2) if stated else (who.coder,)))
        whose = who._replace(coder="" if has_one_coder else who.coder).of(whose)
        if aus:
            make = partial(_labels, marks, aus, whose.provenance, source)
            found.drafts.append(Draft(whose, make, None, tuple(hints), zero))
        if found.aus and aus and not found.aus & aus and not has_one_coder and not about:
            found.notes = [_SHARED_OUT]
        found.aus |= aus
        found.protocol = stated[1] if stated else found.protocol
    return found


def _has_grades(tiers: list[ReadTier], source: Source) -> bool:
    """On the tier of AU4, a 4 repeats the code unless other numbers show that it is an intensity."""
    numbers = {
        label
        for tier in tiers
        if not tier.holds
        for segment in tier.tier.segments
        if (label := segment.label.strip()) in ("1", *_GRADES) and label != tier.scores[0].au
    }
    has_own = any(
        s.label.strip() == t.scores[0].au in _GRADES for t in tiers if not t.holds for s in t.tier.segments
    )
    if source.is_export or not (numbers or has_own):
        return False
    ones_beside_own = has_own and any(
        {"1", t.scores[0].au} <= {s.label.strip() for s in t.tier.segments}
        for t in tiers
        if not t.holds and t.scores[0].au in _GRADES
    )
    return are_intensities(source, bool(numbers - {"1"}) or ones_beside_own)


def _marks(tier: ReadTier, is_graded: bool, source: Source) -> list[_Mark]:
    name, marks = tier.tier.name, []
    segments = (tier.holds == SCORES and tier.tier.undivided) or tier.tier.segments
    last: dict[Score, _Mark] = {}
    for segment in sorted(segments, key=lambda segment: segment.start):
        with_apex = _APEX.fullmatch(segment.label.strip())
        text, apex = (with_apex[1], int(with_apex[2])) if with_apex else (segment.label.strip(), None)
        try:
            if math.isnan(segment.start + segment.end):
                raise UserError("it has no time.")
            state, scores, phase = _meaning(tier, text, is_graded or tier.holds == INTENSITY, source)
        except UserError as error:
            _refuse(source, name, segment, error)
            continue
        for score in scores:
            mark = last.get(score)
            if mark and phase in ("apex", "offset") and segment.start - mark.segment.end <= ROUNDING:
                mark.segment = mark.segment._replace(end=segment.end)
            else:
                mark = _Mark(
                    name, segment, Interval(score.au, 0, 0, state, score.intensity, score.side, apex)
                )
                marks.append(mark)
            if phase:
                mark.details.append((PHASE, segment._replace(label=phase)))
                last[score] = mark
    for detail in tier.details:
        _add_details(
            marks, detail, is_only=not detail.tier.parent and not detail.heading.score, source=source
        )
    return marks


def _meaning(tier: ReadTier, text: str, is_graded: bool, source: Source) -> tuple[str, Sequence[Score], str]:
    """A label's state, scores and phase. On an AU's own tier, an empty one means present."""
    if tier.holds == SCORES:
        return PRESENT, scores_in(source, text or "0") or (), ""
    own, word = tier.scores, text.lower()
    if not own[0].au.isdigit() and text == own[0].au:  # a study's code may be any word, such as "no"
        return PRESENT, own, ""
    if word == "0" or (state := cells.STATE_WORDS.get(word, PRESENT)) == cells.ABSENT:
        return PRESENT, (), ""
    names = (tier.heading.rest, tier.tier.name, tier.tier.name.partition("@")[0])
    is_named = source.codes.is_name_of(text, own[0].au) or word in map(str.lower, names)
    if is_named or word in ("", *cells.STATE_WORDS) or (word in ("1", own[0].au) and not is_graded):
        return state, own, ""
    said: dict[str, str] = {}
    for part in text.split() if "." in text else words_in(text):
        kinds = (SIDE,) if tier.holds == SIDE else DETAILS
        kind = next((kind for kind in kinds if cells.fits(DETAILS[kind], [part])), "")
        said[kind if kind not in said else ""] = DETAILS[kind](part) if kind else part
    if said and "" not in said:
        scores = [Score(s.au, said.get(SIDE, s.side), said.get(INTENSITY, s.intensity)) for s in own]
        return PRESENT, scores, said.get(PHASE, "")
    scores = list(scores_in(source, text) or ())
    if strangers := {score.au for score in scores} - {score.au for score in own}:
        raise UserError(
            f"{cells.quoted(text)} is {facs.listed(strangers)}, on the tier of {facs.label(own[0].au)}."
        )
    return PRESENT, [score._replace(side=score.side or own[0].side) for score in scores], ""


def _add_details(marks: list[_Mark], detail: ReadTier, is_only: bool, source: Source) -> None:
    """`B+C` under `6+12` grades each AU in turn. `is_only` is for a tier that details several others."""
    score = detail.heading.score
    marks = [mark for mark in marks if not score or mark.interval.au == score.au]
    starts = [mark.segment.start for mark in marks]
    reach = list(accumulate((mark.segment.end for mark in marks), max))
    for segment in detail.tier.segments:
        if cells.is_missing(text := segment.label.strip()) or (text == "0" and detail.holds == INTENSITY):
            continue
        near = marks[bisect_right(reach, segment.start) : bisect_left(starts, segment.end)]
        under = [mark for mark in near if mark.segment.end > segment.start]
        try:
            values = [DETAILS[detail.holds](part.strip()) for part in text.split("+")]
            if not under and not is_only:
                raise UserError(f"it gives the {detail.holds} where no AU is marked.")
            if len(values) not in (1, len(under)) and under:
                raise UserError(f"it gives {len(values)} values for {len(under)} AUs.")
        except UserError as error:
            if source.given("label", text)[0] == SKIP:
                source.decide("label", text, SKIP, (SKIP,))
            else:
                _refuse(source, detail.tier.name, segment, error)
            continue
        for n, mark in enumerate(under):
            mark.details.append((detail.holds, segment._replace(label=values[n % len(values)])))


def _labels(
    marks: list[_Mark], aus: frozenset[str], provenance: str, source: Source, clock: FrameClock
) -> Labels:
    placed: list[tuple[_Mark, Interval]] = []
    for mark in marks:
        try:
            onset, offset = drafts.frames_between(clock, mark.segment.start, mark.segment.end)
        except UserError as error:
            _refuse(source, mark.tier, mark.segment, error)
            continue
        whole = mark.interval._replace(onset=onset, offset=offset, provenance=provenance)
        placed += [(mark, part) for part in (_parts(whole, mark, clock) if mark.details else [whole])]
    intervals = [interval for _, interval in placed]
    return checked_labels(
        clock.frame_count, intervals, aus, lambda n: _place(placed[n][0].tier, placed[n][0].segment), source
    )


def _parts(whole: Interval, mark: _Mark, clock: FrameClock) -> Iterator[Interval]:
    """One interval for each intensity and side. The apex is the first frame of that phase."""
    length = whole.offset - whole.onset + 1
    values = {INTENSITY: [whole.intensity] * length, SIDE: [whole.side] * length}
    apex = whole.apex
    for kind, (label, start, end) in mark.details:
        covers = start <= mark.segment.start and mark.segment.end <= end
        span = (whole.onset, whole.offset) if covers else clock.span_of(start, end)
        first, last = span or (int(clock.frame_at(start)),) * 2
        first, last = max(first, whole.onset), min(last, whole.offset)
        if kind == PHASE and label == "apex" and apex is None:
            apex = min(first, whole.offset)
        elif kind != PHASE and span and whole.state == PRESENT:
            values[kind][first - whole.onset : last + 1 - whole.onset] = [label] * (last + 1 - first)
    onset = whole.onset
    for (intensity, side), frames in groupby(zip(*values.values(), strict=True)):
        after = onset + len(list(frames))
        yield whole._replace(intensity=intensity, side=side, apex=apex).cut(onset, after - 1)
        onset = after
