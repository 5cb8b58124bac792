"""Opening a user's file as video, and refusing it when it is something else."""

from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from annotation.domain.errors import UserError
from annotation.media.endings import NO_INDEX, before_broken_fragment, lacks_index

# Playlists and scripts are demuxers too, and would read whatever file, device or address they name.
_NAMING_OTHERS = {
    *("avisynth", "concat", "dash", "hls", "image2", "imf", "lavfi", "mlv", "rtp", "rtsp", "sap", "sdp"),
    *("vapoursynth", "vobsub", "webm_dash_manifest"),
}
_DRAWING_TEXT = {"adf", "bin", "idf", "tty", "xbin"}
_ALLOWED = sorted(av.formats_available - _NAMING_OTHERS - _DRAWING_TEXT)
_ONLY_THIS_FILE = {"format_whitelist": ",".join(_ALLOWED), "protocol_whitelist": "file,subfile"}
MAX_SIDE = 8192


def open_media(path: Path, what: str) -> InputContainer:
    try:
        return _open(f"file:{path}")
    except av.FFmpegError as error:
        if path.is_file() and (end := before_broken_fragment(path)):
            with suppress(av.FFmpegError):
                return _open(f"subfile,,start,0,end,{end},,:file:{path}")
        unreadable = f"The file is not {what} that can be read, or it is cut short."
        raise UserError(NO_INDEX if path.is_file() and lacks_index(path) else unreadable) from error


def _open(address: str) -> InputContainer:
    return av.open(address, container_options=dict(_ONLY_THIS_FILE), metadata_errors="replace")


def open_video(path: Path) -> InputContainer:
    return open_media(path, "a video")


def frames_and_pixels(path: Path) -> tuple[float, int]:
    """As the header states them, which is only good for an estimate."""
    with open_video(path) as container:
        stream = picture_stream(container)
        seconds = (container.duration or 0) / av.time_base
        rate, pixels = float(stream.average_rate or 25), stream.width * stream.height
    return seconds * rate, pixels


def picture_stream(container: InputContainer) -> VideoStream:
    cover_art = av.stream.Disposition.attached_pic
    stream = next((s for s in container.streams.video if not s.disposition & cover_art), None)
    if stream is None:
        raise UserError("The file is not a video: it holds no pictures.")
    if stream.codec_context is None:
        raise UserError("The file's video is in a codec that cannot be read. Save it as H.264.")
    if max(stream.width, stream.height) > MAX_SIDE:
        raise UserError(f"The picture is larger than {MAX_SIDE} pixels a side.")
    return stream
