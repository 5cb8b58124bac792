"""What is counted, as people type it: `12`, `6+12`, `12 without 6`, `4 at C or more`, `PSPI`."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.results.timeline import ABSENT, UNSCORED, Steps, is_present, merged

PSPI = "PSPI"
PSPI_CODES = ("4", "6", "7", "9", "10", "43")
MAX_LENGTH, MAX_COMBINATIONS = 300, 50
EXAMPLES = "“6+12”, “12 without 6”, “6 or 7”, “4 at C or more” or “PSPI”"
_TOP = len(facs.INTENSITIES)

_AND = r"\s*[+&,;]\s*|\s+(?:and|with)\s+|(?<=[0-9])\s+(?=(?:AU ?)?[0-9])"
_WITHOUT = r"\s+(?:(?:and|but)\s+)?(?:without|not)\s+"
_OR = r"\s+or\s+(?!more\b|higher\b)"
_GRADES = {
    r"(.+?)(?:\s*(?:>=|≥)\s*|\s+at\s+least\s+)([A-E1-5])": True,
    r"(.+?)(?:\s+at\s+|\s*)([A-E])\s+or\s+(?:more|higher)": True,
    r"(.+?)\s+at\s+([A-E])": False,
}


class Term(NamedTuple):
    """A code at an intensity from `lowest` to `highest`, or at any where `lowest` is 0."""

    code: str
    lowest: int = 0
    highest: int = _TOP

    def __str__(self) -> str:
        if not self.lowest:
            return facs.label(self.code)
        more = " or more" if self.highest > self.lowest else ""
        return f"{facs.label(self.code)} at {facs.INTENSITIES[self.lowest - 1]}{more}"

    def levels(self, levels: np.ndarray) -> np.ndarray:
        """Whether an event without a grade is strong enough is not known, so it cannot be scored."""
        if not self.lowest:
            return levels
        within = np.where((levels >= self.lowest) & (levels <= self.highest), levels, ABSENT)
        return np.where(levels >= ABSENT, within, UNSCORED)


Either = tuple[Term, ...]


@dataclass(frozen=True)
class Combination:
    """The frames that have a term of each of `needed`, and none of `without`. `name` stands in tables."""

    name: str
    needed: tuple[Either, ...]
    without: Either = ()
    is_pspi: bool = False
    is_named: bool = False

    @classmethod
    def of(cls, code: str) -> "Combination":
        return cls(code, ((Term(code),),))

    def __str__(self) -> str:
        """It reads back as the same frames."""
        if self.is_pspi:
            return PSPI
        wrap = "({})" if len(self.needed) > 1 else "{}"
        needed = " + ".join((wrap if either[1:] else "{}").format(_either(either)) for either in self.needed)
        return f"{needed} without {_either(self.without)}" if self.without else needed

    @property
    def title(self) -> str:
        return self.name if self.is_named else str(self)

    @property
    def terms(self) -> list[Term]:
        return [term for either in (*self.needed, self.without) for term in either]

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(term.code for term in self.terms))

    def steps(self, steps_of: Callable[[str], Steps]) -> Steps:
        """A frame is scored when all the codes that are named are scored in it."""
        lanes = {code: steps_of(code) for code in self.codes}
        if self.terms == [Term(self.codes[0])]:
            return lanes[self.codes[0]]
        starts = merged([lane.starts for lane in lanes.values()])
        levels = {term: term.levels(lanes[term.code].at(starts)) for term in self.terms}
        unscored = np.any([own == UNSCORED for own in levels.values()], axis=0)
        return Steps(starts, np.where(unscored, UNSCORED, self._levels(levels)))

    def _levels(self, levels: Mapping[Term, np.ndarray]) -> np.ndarray:
        """The strongest of alternatives, and the weakest of what must come together."""
        if self.is_pspi:
            return _pspi(*(levels[Term(code)] for code in PSPI_CODES))
        needed = np.array([np.max([levels[term] for term in either], axis=0) for either in self.needed])
        found = is_present(needed).all(axis=0)
        for term in self.without:
            found &= ~is_present(levels[term])
        return np.where(found, needed.min(axis=0), ABSENT)


def _pspi(*levels: np.ndarray) -> np.ndarray:
    """Prkachin and Solomon (2008): AU4 + max(AU6, AU7) + max(AU9, AU10) + AU43, with AU43 as 0 or 1."""
    au4, au6, au7, au9, au10, au43 = levels
    return au4 + np.maximum(au6, au7) + np.maximum(au9, au10) + is_present(au43)


def _either(terms: Iterable[Term]) -> str:
    return " or ".join(map(str, terms))


def parse_combination(text: str, codes: Collection[str]) -> Combination:
    """`codes` are the study's. `smile = 6+12` gives it a name; otherwise its name is what was typed."""
    if len(text) > MAX_LENGTH:
        raise UserError(f"A combination has at most {MAX_LENGTH} characters.")
    text = " ".join(text.split())
    named = re.fullmatch(r"([^=]*[^=<> ]) ?= ?(.*)", text)
    name, rule = named.groups() if named else (text, text)
    if named and _means_something(name, codes):
        raise UserError(f"“{name}” already means something else. Choose another name.")
    if rule.upper() == PSPI and rule not in codes:
        if missing := [facs.label(code) for code in PSPI_CODES if code not in codes]:
            raise UserError(f"PSPI needs {', '.join(missing)}, which this study does not code.")
        return Combination(
            name if named else PSPI, (tuple(map(Term, PSPI_CODES)),), is_pspi=True, is_named=bool(named)
        )
    wanted, *unwanted = _split(_WITHOUT, rule)
    parts = _split(_AND, wanted)
    unclear = parts[1:] and any(_split(_OR, part)[1:] and not _is_bracketed(part) for part in parts)
    if unclear or any(_split(r"[+&]|\s(?:and|with)\s", part)[1:] for part in unwanted):
        raise UserError(f"“{rule}” can be read in two ways. Write it like “4 + (6 or 7) without 12 or 25”.")
    needed = tuple(dict.fromkeys(_terms(part, codes) for part in parts))
    without = tuple(term for part in unwanted for piece in part.split(",") for term in _terms(piece, codes))
    return Combination(name, needed, without, is_named=bool(named))


def parse_combinations(texts: Sequence[str], codes: Sequence[str]) -> list[Combination]:
    """Each of the study's codes, then these."""
    if len(texts) > MAX_COMBINATIONS:
        raise UserError(f"There can be at most {MAX_COMBINATIONS} combinations.")
    found = {code: Combination.of(code) for code in codes}
    for text in texts:
        new = parse_combination(text, codes)
        if found.setdefault(new.name, new) != new:
            raise UserError(f"“{new.name}” is already the name of a code or combination. Choose another.")
    return list(found.values())


def _means_something(name: str, codes: Collection[str]) -> bool:
    try:
        return bool(parse_combination(name, codes))
    except UserError:
        return False


def _split(joint: str, text: str) -> list[str]:
    return [part.strip() for part in re.split(joint, text, flags=re.IGNORECASE)]


def _is_bracketed(text: str) -> bool:
    return text.startswith("(") and text.endswith(")")


def _terms(text: str, codes: Collection[str]) -> Either:
    text = text.strip()
    return tuple(_term(part, codes) for part in _split(_OR, text[1:-1] if _is_bracketed(text) else text))


def _term(text: str, codes: Collection[str]) -> Term:
    for pattern, or_more in _GRADES.items():
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            grade = int(match[2]) if match[2].isdigit() else _grade(match[2])
            return Term(_score(match[1], codes).au, grade, _TOP if or_more else grade)
    score = _score(text, codes)
    return Term(score.au, *[_grade(score.intensity)] * 2) if score.intensity else Term(score.au)


def _grade(letter: str) -> int:
    return facs.INTENSITIES.index(letter.upper()) + 1


def _score(text: str, codes: Collection[str]) -> facs.Score:
    try:
        score = facs.parse_score(text, codes)
    except UserError as error:
        raise UserError(f"{error if text else 'A code is missing.'} Write it like {EXAMPLES}.") from None
    if score.au not in codes:
        raise UserError(f"This study does not code {facs.label(score.au)}.")
    if score.side:
        raise UserError(f"Both sides are counted together, so write “{text}” without its side.")
    return score
