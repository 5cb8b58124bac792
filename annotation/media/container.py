"""Opening a user's file as video, and refusing it when it is something else or incomplete."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from annotation.domain.errors import UserError

# Playlists and concat scripts are demuxers too, and would read whatever file or address they name.
_ONLY_THIS_FILE = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf", "protocol_whitelist": "file"}
MAX_SIDE = 8192
CUT_SHORT = "The file is cut short: its end is missing. Copy it again from where it was recorded."


def open_video(path: Path) -> InputContainer:
    try:
        return av.open(str(path), container_options=dict(_ONLY_THIS_FILE), metadata_errors="replace")
    except av.FFmpegError as error:
        raise UserError(
            "The file is not a video that can be read, or it is cut short. "
            "MP4, MOV, MPG, AVI, MKV, WebM, MTS and WMV files can be read."
        ) from error


def picture_stream(container: InputContainer) -> VideoStream:
    cover_art = av.stream.Disposition.attached_pic
    stream = next((s for s in container.streams.video if not s.disposition & cover_art), None)
    if stream is None:
        raise UserError("The file holds no video.")
    if stream.codec_context is None:
        raise UserError("The file's video is in a codec that cannot be read. Save it as H.264.")
    if max(stream.width, stream.height) > MAX_SIDE:
        raise UserError(f"The picture is larger than {MAX_SIDE} pixels a side.")
    return stream


def check_whole(path: Path) -> None:
    """Refuse a file that is shorter than it says it is. FFmpeg reads these to their end without a word."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if any(end > size for end in _declared_ends(file)):
            raise UserError(CUT_SHORT)


def _declared_ends(file: BinaryIO) -> Iterator[int]:
    head = file.read(8)
    if head[:4] == b"RIFF":
        yield from _riff_ends(file)
    elif head[:4] == b"\x1a\x45\xdf\xa3":
        yield from _matroska_ends(file)
    elif head[4:] in _BOXES:
        yield from _box_ends(file)


_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"uuid", b"sidx", b"meta")


def _box_ends(file: BinaryIO) -> Iterator[int]:
    """MP4 and MOV. Phones append data of their own after the last box, so unknown names end the walk."""
    end = file.seek(0)
    while (head := file.read(16).ljust(16, b"\0"))[4:8] in _BOXES:
        length, _, long_length = struct.unpack(">I4sQ", head)
        length = long_length if length == 1 else length
        if length < 8:  # runs to the end of the file
            return
        end += length
        yield end
        file.seek(end)


def _riff_ends(file: BinaryIO) -> Iterator[int]:
    """AVI, in one part or several. A file written to a pipe leaves its length all ones."""
    end = file.seek(0)
    while (head := file.read(8)).startswith(b"RIFF") and head[4:] != b"\xff" * 4:
        end += 8 + int.from_bytes(head[4:], "little")
        yield end
        file.seek(end)


def _matroska_ends(file: BinaryIO) -> Iterator[int]:
    """The header, then the segment. Browsers' recordings leave the segment's length all ones."""
    end = 0
    for _ in range(2):
        file.seek(end + 4)
        head = file.read(8).ljust(8, b"\0")
        width = min(8, 9 - head[0].bit_length())
        all_ones = (1 << 7 * width) - 1
        length = int.from_bytes(head[:width]) & all_ones
        if length == all_ones:
            return
        end += 4 + width + length
        yield end
