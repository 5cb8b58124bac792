"""What each tier of a TextGrid or an ELAN file holds, and whose it is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.domain.facs import Score
from annotation.domain.speech import Segment
from annotation.formats import cells, people
from annotation.formats.account import SKIP
from annotation.formats.cells import quoted
from annotation.formats.codes import INTENSITY, PHASE, REMARK, SIDE, Heading, words_in
from annotation.formats.people import CODER, Who
from annotation.formats.source import Source

SCORES = "scores"
DETAILS = {INTENSITY: cells.intensity, SIDE: cells.side, PHASE: cells.phase}
_OF_SCORES = re.compile(r"(?i)facs|(?<![a-z])aus?(?![a-z])|action.?units?|(upper|lower).?face")
_REGIONS = {
    "upper",
    "lower",
    "face",
    "facial",
    "head",
    "eye",
    "eyes",
    "brow",
    "brows",
    "mouth",
    "lips",
    "misc",
    "other",
}
_NO_ANNOTATOR = "(no annotator)"


class LabelTier(NamedTuple):
    name: str
    segments: tuple[Segment, ...]
    participant: str = ""
    annotator: str = ""
    parent: str = ""
    undivided: tuple[Segment, ...] = ()
    """For a subdivision without times: each of its labels over the whole of the parent's annotation."""


@dataclass
class ReadTier:
    tier: LabelTier
    heading: Heading
    suffix: str
    """What follows an @ in its name."""
    holds: str = ""
    """`SCORES`, one of `DETAILS`, or empty for an AU's own tier."""
    scores: tuple[Score, ...] = ()
    who: Who | None = None
    details: list["ReadTier"] = field(default_factory=list)


def read_roles(tiers: Sequence[LabelTier], source: Source) -> list[ReadTier]:
    """The tiers of AUs whose labels are wanted, each with the tiers that detail it."""
    by_name = {tier.name: tier for tier in tiers}
    read: list[ReadTier] = []
    read_by_name: dict[str, ReadTier] = {}
    for tier in sorted(tiers, key=lambda tier: len(_ancestors(tier, by_name))):
        above = _ancestors(tier, by_name)
        parent = read_by_name.get(tier.parent)
        participant = next((t.participant for t in (tier, *above) if t.participant), "")
        annotator = next((t.annotator for t in (tier, *above) if t.annotator), "")
        if found := _decide(tier._replace(participant=participant, annotator=annotator), parent, source):
            read.append(found)
            read_by_name[tier.name] = found
    main = [found for found in read if found.holds not in DETAILS]
    for detail in (found for found in read if found.holds in DETAILS):
        if owners := _owners(detail, main, _ancestors(detail.tier, by_name)):
            for owner in owners:
                owner.details.append(detail)
        elif detail.heading.score:
            # With no other tier for the AU, its intensities, sides or phases show where it is present.
            detail.scores = (detail.heading.score,)
            main.append(detail)
        elif detail.tier.segments:
            problem = f"the tier {quoted(detail.tier.name)} gives the {detail.holds} of no tier of AUs."
            source.account.refusals.append(f"{source.place}: {problem} Say what it is (--tier).")
    _say_whose(main, source)
    return [found for found in main if found.who]


def _ancestors(tier: LabelTier, by_name: dict[str, LabelTier]) -> list[LabelTier]:
    found: list[LabelTier] = []
    while tier.parent in by_name and len(found) < 10:  # in a damaged file, parents go round in a circle
        found.append(tier := by_name[tier.parent])
    return found


def _decide(tier: LabelTier, parent: ReadTier | None, source: Source) -> ReadTier | None:
    name, _, suffix = tier.name.partition("@")
    heading = source.codes.in_heading(name)
    if not heading.score and _OF_SCORES.search(name):
        rest = words_in(_OF_SCORES.sub(" ", heading.rest or name * heading.is_marked))
        heading = heading._replace(rest=" ".join(word for word in rest if word.lower() not in _REGIONS))
    elif not heading.score and all(word.lower() in _REGIONS for word in words_in(heading.rest)):
        heading = heading._replace(rest="")
    labels = list(dict.fromkeys(segment.label.strip() for segment in tier.segments))
    guess = _guess(name, heading, labels, parent, source)
    example = ", ".join(filter(None, labels[:4]))

    def understand(text: str) -> str:
        if found := source.codes.in_heading(text).score:
            return source.codes.heading_of(found)
        return source.codes.written(text)

    question = f"what does the tier {quoted(tier.name)} ({example[:40]}) hold?"
    options = (SCORES, *DETAILS, SKIP)
    reading = source.decide("tier", tier.name, guess, options, question, example, "codes", understand)
    if reading in ("", SKIP):
        return None
    if reading in options:
        return ReadTier(tier, heading, suffix, reading)
    score = source.codes.in_heading(reading).score
    if score and heading.score and reading == guess:
        score = heading.score
    return ReadTier(tier, heading, suffix, "", (score,) if score else source.codes.scores(reading))


def _guess(name: str, heading: Heading, labels: list[str], parent: ReadTier | None, source: Source) -> str:
    codes = source.codes
    if heading.detail == REMARK or name in ("words", "phones", "about"):
        return SKIP
    if heading.detail in DETAILS:
        if heading.score or parent or _OF_SCORES.search(name):
            return heading.detail
        return "" if cells.fits(DETAILS[heading.detail], labels) else SKIP
    kinds = [kind for kind, parse in DETAILS.items() if cells.fits(parse, labels)]
    if parent and kinds and heading.score and _has_au(parent, heading.score.au, source):
        return kinds[0]
    if parent and kinds and not heading.score and _has_au(parent, "", source):
        # Numbers under an event could also be AUs, or say how sure the coder was.
        return "" if any(map(cells.is_whole, labels)) else kinds[0]
    if heading.score:
        # A tier called `2` or `L1` may as well be a speaker's or a language's. Its labels tell.
        fits = not labels or any(_could_mark(label, heading.score, source) for label in labels[:20])
        return codes.heading_of(heading.score) if heading.is_marked or fits else SKIP
    if heading.is_marked:
        combined = codes.written(name)
        return combined or (SCORES if codes.are_scores(labels) else "" if labels else SKIP)
    if _OF_SCORES.search(name):
        # On a tier such as "FACS smile", the numbers 1 to 5 may be intensities.
        is_doubtful = heading.rest and INTENSITY in kinds and not people.is_coder(source, heading.rest)
        return "" if is_doubtful else SCORES
    are_scores = codes.are_scores(labels[:200])
    if are_scores is None and (re.search("(?i)fac|expression|code|score", name) or parent):
        return ""
    return SCORES if are_scores else SKIP


def _has_au(found: ReadTier, au: str, source: Source) -> bool:
    """Any AU, where `au` is empty."""
    written = {source.codes.written(segment.label) for segment in found.tier.segments} - {""}
    scores = found.scores or [score for text in written for score in source.codes.scores(text)]
    return any(au in ("", score.au) for score in scores)


def _could_mark(label: str, score: Score, source: Source) -> bool:
    parsers = (cells.state, *DETAILS.values())
    is_own = label.upper().strip("LRABCDE ").removeprefix("U").lstrip("0") == score.au
    return not label or is_own or any(cells.fits(parse, [label]) for parse in parsers)


def _owners(detail: ReadTier, main: list[ReadTier], above: list[LabelTier]) -> list[ReadTier]:
    """A child tier details its parent. Another details the tiers of its AU, face and coder."""
    score = detail.heading.score
    fitting = [m for m in main if not score or not m.scores or score.au in (s.au for s in m.scores)]
    if parents := [m for tier in above for m in fitting if m.tier.name == tier.name]:
        return parents[:1]
    alike = [m for m in fitting if _signature(m) == _signature(detail) and (m.scores or not score)]
    if score and score.side:
        alike = [m for m in alike if m.scores[0].side == score.side]
    named = [m for m in alike if m.heading.rest == detail.heading.rest]
    return named or ([] if detail.heading.rest and len(alike) > 1 else alike)


def _signature(found: ReadTier) -> tuple[str, str]:
    return found.suffix, found.tier.participant


def _say_whose(tiers: list[ReadTier], source: Source) -> None:
    """ELAN's own fields come first, then what follows an @, then spare words in the name."""
    participants = {found.tier.participant for found in tiers}
    persons, coders, others = [], [], []
    for found in tiers:
        person, coder, suffix = found.tier.participant, found.tier.annotator, found.suffix
        if suffix not in (person, coder):
            is_face = not source.is_export and (suffix in participants or people.is_person(source, suffix))
            is_face |= bool(coder) and not person and not people.is_coder(source, suffix)
            person, coder = (person or suffix, coder) if is_face else (person, coder or suffix)
        said = {word.casefold() for word in words_in(f"{person} {coder}")}
        persons.append(person)
        coders.append(coder)
        others.append(" ".join(word for word in words_in(found.heading.rest) if word.casefold() not in said))
    about = [
        (found.scores, _region(found), *names) for found, *names in zip(tiers, persons, coders, strict=True)
    ]
    telling = people.telling_names(source, zip(about, others, strict=True))
    others = [rest if rest in telling else "" for rest in others]
    faces = people.faces(source, dict.fromkeys(persons))
    kept = [n for n, person in enumerate(persons) if faces[person]]
    by_coder = _coders([(coders[n], (tiers[n].scores, _region(tiers[n]), persons[n])) for n in kept], source)
    by_rest = people.unexplained(source, list(dict.fromkeys(others[n] for n in kept)), "tiers")
    for n in kept:
        parts = [faces[persons[n]], by_coder[coders[n]], by_rest[others[n]]]
        whos = [part for part in reversed(parts) if part]
        if len(whos) == len(parts):
            tiers[n].who = Who(*(next(filter(None, values), "") for values in zip(*whos, strict=True)))


def _region(found: ReadTier) -> frozenset[str]:
    words = re.findall("upper|lower|[a-z]+", found.tier.name.partition("@")[0].lower())
    return frozenset(() if found.scores else _REGIONS.intersection(words) - {"face", "facial"})


def _coders(tiers: list[tuple[str, object]], source: Source) -> dict[str, Who | None]:
    """From each tier's coder and what it is about. People fill in ELAN's annotator for some tiers only."""
    about = defaultdict(set)
    for coder, what in tiers:
        about[coder].add(what)
    named = [coder for coder in about if coder]
    if source.is_export:
        return {coder: Who(coder=coder) for coder in about}
    found = {coder: people.who_is(source, coder, CODER) for coder in named}
    if "" in about and named:
        is_theirs = len(named) == 1 and not about[""] & about[named[0]]
        question = f"some tiers are by {' or '.join(map(quoted, named[:4]))}. Who coded the others?"
        options = [f"@{coder}" for coder in named]
        found[""] = people.who_is(source, _NO_ANNOTATOR, options[0] * is_theirs, question, options)
    return {"": Who()} | found
