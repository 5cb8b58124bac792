"""What a cell may say: frames, times, scores and states, as people and other programs write them."""

import re
from collections.abc import Callable, Mapping

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.labels import NOT_CODED, PRESENT, PROVENANCES, STATES, UNSCORABLE

ABSENT = "absent"
HUMAN, MODEL, SUGGESTION = ORIGINS = ("human", "model", "suggestion")

# Three zeros are left out, since 1.000 is a thousand in much of the world.
_WHOLE = re.compile(r"(-?[0-9]{1,9})(?:[.,](?!000$)0+)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,12}(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
_CLOCK = re.compile(r"(?:([0-9]{1,3}):)?([0-9]{1,3}):([0-5][0-9](?:[.,][0-9]+)?)")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")


def quoted(text: str) -> str:
    return f"“{text[:40]}”"


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def _whole(text: str) -> int | None:
    if match := _WHOLE.fullmatch(text):
        return int(match[1])
    # R writes 100000 as 1e+05.
    if "e" in text.lower() and _NUMBER.fullmatch(text) and abs(value := number(text)) < 1e9:
        return int(value) if value.is_integer() else None
    return None


def is_whole(text: str) -> bool:
    return _whole(text.strip()) is not None


def is_time(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text) or _CLOCK.fullmatch(text))


def frame(text: str) -> int:
    if (whole := _whole(text)) is not None:
        return whole
    advice = " If the table holds times, choose their unit (--unit)." if is_time(text) else ""
    raise UserError(f"{quoted(text)} is not a frame number.{advice}" if text else "the frame is missing.")


def number(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        raise UserError(f"{quoted(text)} is not a number." if text else "the number is missing.")
    return float(text.replace(",", "."))


def seconds(text: str) -> float:
    """`83.5`, `83,5`, `1:23.5` or `00:01:23.500`."""
    if match := _CLOCK.fullmatch(text):
        return int(match[1] or 0) * 3600 + int(match[2]) * 60 + number(match[3])
    return number(text)


def milliseconds(text: str) -> float:
    return seconds(text) if ":" in text else number(text) / 1000


def position(unit: str, first_frame: int) -> Callable[[str], float]:
    """A parser that gives seconds, or frames counted from 0."""
    if unit == "frames":
        return lambda text: frame(text) - first_frame
    return seconds if unit == "seconds" else milliseconds


def scores(text: str) -> tuple[facs.Score, ...]:
    """`1C+2C+L12B`. A neutral face, 0, has no scores."""
    if text.upper().replace(" ", "") in ("0", "AU0", "NEUTRAL"):
        return ()
    if not text:
        raise UserError("the AU is missing.")
    return tuple(facs.parse_score(part) for part in text.split("+"))


def code_in(heading: str) -> facs.Score | None:
    """The AU that a column or tier is named for: `AU12`, `L12`, `AU12 left`, `AU 12 lip corner puller`."""
    named = re.fullmatch(r"(?i)(AU[ _]?M?[0-9]+)[ :_(-]+([a-z -]+)\)?", heading.strip())
    try:
        score = facs.parse_score(named[1] if named else heading)
    except UserError:
        return None
    rest = named[2].lower().strip() if named else ""
    if rest in ("l", "r", "left", "right"):
        return score._replace(side=rest[0].upper())
    return score if rest in ("", facs.CODES[score.au].name, *"abcde") else None


def _one_of(what: str, words: Mapping[str, str], shown: tuple[str, ...]) -> Callable[[str], str]:
    """A parser for a few fixed words, in any case. It gives an empty text for an empty cell."""
    known = {word.lower(): word for word in shown} | dict(words)

    def parse(text: str) -> str:
        word = re.sub(r"[\s_-]+", " ", text.lower())
        if word not in known and not is_missing(text):
            raise UserError(f"{quoted(text)} is not {what}. Use {', '.join(shown)}.")
        return known.get(word, "")

    return parse


STATE_WORDS = {state: state for state in (*STATES, ABSENT)} | {
    "unscoreable": UNSCORABLE,
    "uncoded": NOT_CODED,
    "notcoded": NOT_CODED,
    **dict.fromkeys(("yes", "true", "x"), PRESENT),
    **dict.fromkeys(("no", "false"), ABSENT),
}
_LEVELS = {f"{n}{end}": letter for n, letter in enumerate(facs.INTENSITIES, 1) for end in ("", ".0")}

state = _one_of("a state", STATE_WORDS, (*STATES, ABSENT))
intensity = _one_of("an intensity", _LEVELS, facs.INTENSITIES)
side = _one_of("a side", {"left": "L", "right": "R", "both": "", "bilateral": ""}, facs.SIDES)
origin = _one_of("an origin", {}, ORIGINS)
provenance = _one_of("a provenance", {}, PROVENANCES)
protocol = _one_of("a protocol", {}, ("articulatory", "standard"))
