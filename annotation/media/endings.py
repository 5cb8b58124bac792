"""How a file ends. FFmpeg reads a file that breaks off without a word, so its structure is walked here.

A file that was finished and is now too short is a bad copy, and a whole one exists. A file that its
recorder never finished is all that there is.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from annotation.domain.errors import UserError

CUT_SHORT = "The file is cut short: its end is missing. Copy it again from where it was recorded."
NO_INDEX = (
    "The file is cut short: it lacks the index that a recorder writes last, and no frame can be found "
    "without that. Copy it again, or if the recorder crashed, have it repaired with a tool such as untrunc."
)
_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"uuid", b"sidx", b"meta")
_TRANSPORT_PACKETS = {188: 0, 192: 4}  # their length, and the place of their sync byte


def is_unfinished(path: Path) -> bool:
    """Whether the recorder was stopped while writing. A bad copy of a finished file is refused."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(1024)
        if head[:4] == b"RIFF":
            return _riff_is_unfinished(file, size)
        if head[:4] == b"\x1a\x45\xdf\xa3":
            return _matroska_is_unfinished(file, size, is_webm=b"webm" in head[:64])
        if head[4:8] in _BOXES:
            return _mp4_is_unfinished(file, size)
    return any(
        head[sync::length][:4] == b"GGGG" and size % length for length, sync in _TRANSPORT_PACKETS.items()
    )


def lacks_index(path: Path) -> bool:
    with path.open("rb") as file:
        names = {name for name, _ in _boxes(file)}
    return b"mdat" in names and b"moov" not in names


def before_broken_fragment(path: Path) -> int:
    """Where an MP4's last whole fragment ends, if it breaks off in the next one's header; else 0."""
    with path.open("rb") as file:
        boxes = list(_boxes(file))
    return boxes[-2][1] if len(boxes) > 1 and boxes[-1][0] == b"moof" else 0


def _check_end(end: int, size: int) -> None:
    if end > size:
        raise UserError(CUT_SHORT)


def _mp4_is_unfinished(file: BinaryIO, size: int) -> bool:
    """Only a file that is written in fragments can be read after a crash."""
    boxes = list(_boxes(file))
    if not boxes or lacks_index(Path(file.name)):
        return False
    last, end = boxes[-1]
    if any(name == b"moof" for name, _ in boxes):
        return end > size or last == b"moof"
    _check_end(end, size)
    return False


def _boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Names and ends. Phones append data of their own after the last box, so unknown names end the walk."""
    size, end = file.seek(0, 2), file.seek(0)
    while (head := file.read(16).ljust(16, b"\0"))[4:8] in _BOXES:
        length, name, long_length = struct.unpack(">I4sQ", head)
        length = long_length if length == 1 else length
        end = end + length if length >= 8 else size
        yield name, end
        file.seek(min(end, size))


def _riff_is_unfinished(file: BinaryIO, size: int) -> bool:
    """AVI, in one part or several. A part's length is filled in when it is closed."""
    end = file.seek(0)
    while (head := file.read(8)).startswith(b"RIFF"):
        if head[4:] in (b"\xff" * 4, bytes(4)):
            return True
        end += 8 + int.from_bytes(head[4:], "little")
        _check_end(end, size)
        file.seek(end)
    return False


def _matroska_is_unfinished(file: BinaryIO, size: int, is_webm: bool) -> bool:
    """Browsers never fill in a WebM's length, so there only a broken last element tells of a crash."""
    at, is_open = 0, False
    while at < size:
        file.seek(at)
        head = file.read(12).ljust(12, b"\0")
        name_width = min(4, 9 - head[0].bit_length())
        width = min(8, 9 - head[name_width].bit_length())
        all_ones = (1 << 7 * width) - 1
        length = int.from_bytes(head[name_width : name_width + width]) & all_ones
        is_header, is_open = at == 0, is_open or length == all_ones
        at += name_width + width + (0 if length == all_ones else length)
        if not is_open and not is_header:
            _check_end(at, size)
            return False
        if is_open and not (is_webm and head[0]):
            return True
    return at > size
