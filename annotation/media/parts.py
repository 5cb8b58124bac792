"""Knowing the parts of one recording. Camcorders and DVDs cut an MPEG stream at any byte, and go on in the
next file, so only the parts put end to end hold every frame."""

import re
from pathlib import Path

EDGE_BYTES = 2**20  # more than any one frame
_TICKS, _WRAP = 90_000, 2**33
_MAX_SECONDS_BETWEEN = 0.75  # the standard asks for a time at least every 0.7 s
# The header of a packet of video, with the time of showing and perhaps that of decoding.
_TIMES = re.compile(
    rb"\0\0\x01\xe0..[\x80-\xbf](?:[\x80-\xbf].([\x20-\x2f]....)|[\xc0-\xff].[\x30-\x3f]....([\x10-\x1f]....))"
    rb"|\0\0\x01\xe0..\xff*(?:[\x40-\x7f].)?(?:([\x20-\x2f]....)|[\x30-\x3f]....([\x10-\x1f]....))",
    re.DOTALL,
)


def continues(tail: bytes, head: bytes) -> bool:
    """Whether the clock at the start of one file goes on from the end of another. A new take resets it."""
    before, after = _decoding_times(tail), _decoding_times(head)
    return bool(before and after) and 0 < (after[0] - before[-1]) % _WRAP < _MAX_SECONDS_BETWEEN * _TICKS


def file_continues(first: Path, second: Path) -> bool:
    with first.open("rb") as before, second.open("rb") as after:
        before.seek(max(0, first.stat().st_size - EDGE_BYTES))
        return continues(before.read(), after.read(EDGE_BYTES))


def _decoding_times(content: bytes) -> list[int]:
    fields = (int.from_bytes(b"".join(groups)) for groups in _TIMES.findall(content))
    return [(bits >> 33 & 7) << 30 | (bits >> 17 & 0x7FFF) << 15 | bits >> 1 & 0x7FFF for bits in fields]
