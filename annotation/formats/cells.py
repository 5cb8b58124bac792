"""What a cell may say: frames, times, scores and states, as people and other programs write them."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.labels import NOT_CODED, PRESENT, PROVENANCES, STATES, UNSCORABLE

ABSENT = "absent"
HUMAN, MODEL, SUGGESTION = ORIGINS = ("human", "model", "suggestion")

# Three zeros are left out, since 1.000 is a thousand in much of the world.
_WHOLE = re.compile(r"(-?[0-9]{1,9})(?:[.,](?!000$)0+)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,12}(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
_CLOCK = re.compile(r"(?:([0-9]{1,3}):)?([0-9]{1,3}):([0-5][0-9](?:[.,][0-9]+|:[0-9]{3})?)")
_TIMECODE = re.compile(r"([0-9]{1,2}):([0-5][0-9]):([0-5][0-9])([:;])([0-9]{2})")
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-", "–", "/", "\\", "."}
_MISSING |= {"nan", "-nan", "nan(ind)", "-nan(ind)", "-1.#ind", "1.#qnan"}  # as C libraries print it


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
    """`83.5`, `83,5`, `1:23.5`, `00:01:23.500` or Datavyu's `00:01:23:500`."""
    if match := _CLOCK.fullmatch(text):
        return int(match[1] or 0) * 3600 + int(match[2]) * 60 + number(match[3].replace(":", "."))
    if not _NUMBER.fullmatch(text):
        raise UserError(f"{quoted(text)} is not a time." if text else "the time is missing.")
    return number(text)


def milliseconds(text: str) -> float:
    return seconds(text) if ":" in text else number(text) / 1000


class Timecode(NamedTuple):
    """`hh:mm:ss:ff`. Which frame it is depends on the rate."""

    seconds: int
    frames: int
    drops_frames: bool


Position = int | float | Timecode
"""A frame counted from 0, a time in seconds, or a timecode."""


def is_timecode(text: str) -> bool:
    return bool(_TIMECODE.fullmatch(text))


def position(unit: str, first_frame: int) -> Callable[[str], Position]:
    def parse(text: str) -> Position:
        if code := _TIMECODE.fullmatch(text):
            whole = int(code[1]) * 3600 + int(code[2]) * 60 + int(code[3])
            return Timecode(whole, int(code[5]), code[4] == ";")
        return frame(text) - first_frame if unit == "frames" else time_in(unit, text)

    return parse


def time_in(unit: str, text: str) -> float:
    return milliseconds(text) if unit == "milliseconds" else seconds(text)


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
    **dict.fromkeys(("yes", "y", "true", "x", "on", "active"), PRESENT),
    **dict.fromkeys(("no", "n", "false", "off", "not active", "notactive", "neutral"), ABSENT),
}
_LEVELS = {f"{n}{end}": letter for n, letter in enumerate(facs.INTENSITIES, 1) for end in ("", ".0", ",0")}
_LEVELS |= {"trace": "A", "slight": "B", "marked": "C", "pronounced": "C", "severe": "D", "extreme": "D"}
_LEVELS |= {"maximum": "E"}
_FLAGS = {f"{n}{end}": word for n, word in enumerate((ABSENT, PRESENT)) for end in ("", ".0", ",0")}
_SIDES = {"left": "L", "right": "R", "unilateral": "U", "asymmetric": "A", "top": "T", "bottom": "B"}
_SIDES |= dict.fromkeys(("both", "bilateral", "symmetric", "symmetrical"), "")
START, STOP, POINT = "start", "stop", "point"
_EDGES = dict.fromkeys(("state start", "begin", "onset", "on"), START) | {"state": ""}
_EDGES |= dict.fromkeys(("state stop", "end", "offset", "off"), STOP) | {"state point": POINT}

state = _one_of("a state", STATE_WORDS | _FLAGS, (*STATES, ABSENT))
intensity = _one_of("an intensity", _LEVELS, facs.INTENSITIES)
side = _one_of("a side", _SIDES, facs.SIDES)
edge = _one_of("a start or a stop", _EDGES, (START, STOP, POINT))
phase = _one_of("a phase", {"peak": "apex", "hold": "apex"}, ("onset", "apex", "offset"))
origin = _one_of("an origin", {}, ORIGINS)
provenance = _one_of("a provenance", {}, PROVENANCES)
protocol = _one_of("a protocol", {}, ("articulatory", "standard"))


def is_zero(text: str) -> bool:
    return _whole(text) == 0


def grade(text: str) -> str:
    """An intensity, on a scale that has a 0 for absent."""
    return "" if is_zero(text) else intensity(text)


def mostly_fits(parse: Callable[[str], object], texts: Iterable[str]) -> bool:
    fitting = [fits(parse, [text]) for text in texts if not is_missing(text)]
    return sum(fitting) * 2 > len(fitting)


def fits(parse: Callable[[str], object], texts: Iterable[str]) -> bool:
    """Whether there is anything to parse, and all of it can be."""
    try:
        return bool([parse(text) for text in texts if not is_missing(text)])
    except UserError:
        return False
