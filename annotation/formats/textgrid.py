"""Praat TextGrids, and the word and phone tiers that aligners write in them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from praatio.utilities import textgrid_io

from annotation.domain.errors import UserError
from annotation.domain.phones import spoken
from annotation.domain.speech import Segment, Speech
from annotation.domain.tiers import in_time_order
from annotation.formats.text import MAX_BYTES, check_size, read_text

_HEADER = re.compile(r'\s*File type\s*=\s*"ooTextFile[^"]*"[^"]*"TextGrid"')
# Praat itself reads only quoted texts, flags and free-standing numbers; all else is comment.
_VALUE = re.compile(r'"[^"]*(?:""[^"]*)*"|<exists>|(?<![^\s=])[-+]?\.?\d[^\s"]*|!.*')
_BINARY = b"ooBinaryFile"
MAX_TIERS = 1000
_KINDS = {
    "words": "words?|ort|ort-mau",
    "phones": "phones?|phonemes?|mau|segments?",
}


class Tier(NamedTuple):
    name: str
    segments: tuple[Segment, ...]


def read_tiers(path: Path) -> list[Tier]:
    """The interval tiers in the file's order, without their blank intervals. Names may repeat."""
    return [tier for tier, is_points in all_tiers(path) if not is_points]


def all_tiers(path: Path) -> list[tuple[Tier, bool]]:
    """Each tier, and whether it is one of points. Those come with their name only."""
    check_size(path, MAX_BYTES)
    with path.open("rb") as file:
        text = "" if file.read(len(_BINARY)) == _BINARY else read_text(path)
    header = _HEADER.match(text)
    if not header:
        raise UserError("This is not a TextGrid in text form. In Praat, choose “Save as text file”.")
    values = [value for value in _VALUE.findall(text, header.end()) if value[0] != "!"]
    try:
        return [
            (_tier(parsed), False) if parsed["class"] == "IntervalTier" else (Tier(parsed["name"], ()), True)
            for parsed in _parse(values)
        ]
    except (ValueError, IndexError) as error:
        raise UserError(f"The TextGrid is damaged or cut short ({str(error)[:80]}).") from error


def _parse(values: list[str]) -> list[dict[str, Any]]:
    """Give praatio the short form, since its long form drops minus signs and refuses exponents."""
    if max(int(values[3]), values.count('"IntervalTier"') + values.count('"TextTier"')) > MAX_TIERS:
        raise UserError(f"A TextGrid can have up to {MAX_TIERS:,} tiers.")
    short = "\n".join(['File type = "ooTextFile short"', '"TextGrid"', "", *values, ""])
    tiers = textgrid_io.parseTextgridStr(short, includeEmptyIntervals=True)["tiers"]
    # praatio stops quietly where a file breaks off, so hold it to the counts that the file gives.
    at = 4
    for tier in tiers:
        if len(tier["entries"]) != int(values[at + 4]):
            raise ValueError(f"“{tier['name']}” has {len(tier['entries'])} of its {values[at + 4]} intervals")
        at += 5 + sum(map(len, tier["entries"]))
    if len(tiers) < int(values[3]):
        raise ValueError(f"it has {len(tiers)} of its {values[3]} tiers")
    return tiers


def _tier(parsed: dict[str, Any]) -> Tier:
    segments = (Segment(label, float(start), float(end)) for start, end, label in parsed["entries"] if label)
    return Tier(parsed["name"], in_time_order(segments, parsed["name"]))


def write_tiers(path: Path, tiers: Iterable[Tier], start: float, end: float) -> None:
    """Write Praat's long form in UTF-8. The range grows to hold every segment."""
    tiers = list(tiers)
    start = min([start, *(tier.segments[0].start for tier in tiers if tier.segments)])
    end = max([end, *(tier.segments[-1].end for tier in tiers if tier.segments)])
    span = {"xmin": float(start), "xmax": float(end)}
    grid = [
        {"class": "IntervalTier", "name": name, "entries": list(_entries(segments)), **span}
        for name, segments in tiers
    ]
    text = textgrid_io.getTextgridAsStr({"tiers": grid, **span}, "long_textgrid", includeBlankSpaces=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def _entries(segments: Iterable[Segment]) -> Iterator[tuple[float, float, str]]:
    return ((float(start), float(end), label) for label, start, end in segments)


def speech_tiers(speech: Speech) -> list[Tier]:
    return [Tier("words", speech.words), Tier("phones", speech.phones)]


def speakers(tiers: Iterable[Tier]) -> dict[str, Speech]:
    """The words and phones of each speaker who says anything, going by the tiers' names.

    FAVE and MFA put the speaker first, as in `Ana - phone`. A file of one speaker gives the name "".
    """
    found: dict[str, dict[str, tuple[Segment, ...]]] = {}
    for tier in tiers:
        for kind, names in _KINDS.items():
            if match := re.fullmatch(rf"(?i)(?:(.*?)[ _:-]+)??(?:{names})", tier.name[-200:].strip(' "')):
                found.setdefault(_free_name(found, match[1] or "", kind), {})[kind] = tier.segments
    speeches = {name: Speech(**kinds) for name, kinds in found.items()}
    return {name: s for name, s in speeches.items() if spoken(s.words) or spoken(s.phones)}


def _free_name(found: dict[str, dict[str, Any]], speaker: str, kind: str) -> str:
    """A tier name that comes again belongs to another speaker."""
    name, number = speaker, 1
    while kind in found.get(name, {}):
        number += 1
        name = f"{speaker or 'Speaker'} {number}"
    return name
