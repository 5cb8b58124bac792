"""HTK master label files, as p2fa leaves them."""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from annotation.domain.errors import UserError
from annotation.domain.speech import Segment, Speech
from annotation.domain.tiers import in_time_order
from annotation.formats.text import read_text

SAMPLE_RATES = (8000, 11025, 16000)
"""The rates for which p2fa has models. The file does not say which one was used."""

_TICKS_A_SECOND = 10_000_000
_HALF_WINDOW = 0.0125

_Line = tuple[int, list[str]]


def read_mlf(path: Path, sample_rate: int) -> dict[str, Speech]:
    """The speech of each recording in the file, with the times that p2fa would put in its TextGrid."""
    if sample_rate not in SAMPLE_RATES:
        raise UserError(f"p2fa aligns at 8000, 11025 or 16000 Hz, not at {sample_rate}.")
    # HTK's 10 ms step is 110.25 samples at 11,025 Hz, and it takes 110.
    scale = 11000 / 11025 if sample_rate == 11025 else 1.0
    return {name: _speech(lines, scale) for name, lines in _recordings(read_text(path))}


def _recordings(text: str) -> Iterator[tuple[str, list[_Line]]]:
    lines = ((number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip())
    if next(lines, (0, ""))[1] != "#!MLF!#":
        raise UserError("This is not an HTK label file: it does not start with #!MLF!#.")
    for _, heading in lines:
        body: list[_Line] = []
        for number, line in lines:
            if line == ".":
                break
            body.append((number, line.split()))
        else:
            raise UserError("The label file is cut short: its last line is not a full stop.")
        yield PureWindowsPath(heading.strip('"')).stem, body


def _speech(lines: list[_Line], scale: float) -> Speech:
    """A line is `start end phone score`, and the first phone of a word has the word after that."""
    words: list[Segment] = []
    phones: list[Segment] = []
    for number, fields in lines:
        try:
            start, end = ((int(ticks) / _TICKS_A_SECOND + _HALF_WINDOW) * scale for ticks in fields[:2])
            phones.append(Segment(fields[2], start, end))
        except (ValueError, IndexError, OverflowError) as error:
            raise UserError(f"Line {number} should hold a start, an end and a phone.") from error
        if len(fields) > 4:
            words.append(Segment(fields[4], start, end))
        elif words:
            words[-1] = words[-1]._replace(end=end)
    return Speech(in_time_order(words, "words"), in_time_order(phones, "phones"))
