"""Choosing which of a recording's tracks and channels is its sound."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream

from annotation.domain.errors import UserError
from annotation.media.files import sha256_of
from annotation.media.sound import by_channel, decoded, open_sound, tracks_of
from annotation.media.stored import SOUND_FILE, Sound

_SIDES = {"left": "1", "right": "2"}
_WINDOWS, _WINDOW_SECONDS = 20, 3
_SILENT = 1e-4  # 80 dB below full scale
_FAINT = 1 / 30  # of the loudest track: an input with nothing plugged in


class _Levels(NamedTuple):
    """Root mean squares, with full scale as 1."""

    channels: np.ndarray
    together: float

    @property
    def loudest(self) -> float:
        return float(self.channels.max())


def choose_sound(
    video: Path, beside: Path | None, track: str = "", channel: str = ""
) -> tuple[Sound | None, list[str]]:
    """The sound, if there is any, and what the user should know. Loudness decides what they left open."""
    tracks, notes, digest = _levels_in(video), [], ""
    if beside and (track == SOUND_FILE or (not track and all(levels.loudest < _SILENT for levels in tracks))):
        tracks, digest = _levels_in(beside), sha256_of(beside)
        if not tracks:
            raise UserError("The sound file beside it holds no sound.")
        notes.append("Its sound is the file beside it, taken to start with the video.")
    elif beside:
        notes.append(
            "The sound file beside it is not used, as the video has sound. To use it, choose the sound "
            f"track “{SOUND_FILE}”."
        )
    if not tracks:
        return None, notes
    number = _numbered(track, len(tracks), "sound track") if track.isdigit() else _by_ear(tracks, notes)
    levels, channel, chosen = tracks[number], _SIDES.get(channel, channel), None
    if channel.isdigit() and len(levels.channels) > 1:
        chosen = _numbered(channel, len(levels.channels), "sound channel")
    elif not channel and levels.together < levels.loudest / 2 and levels.loudest > _SILENT:
        chosen = int(np.argmax(levels.channels > 0.9 * levels.loudest))
        notes.append(
            f"Its sound channels cancel each other when mixed, so channel {chosen + 1} is used alone."
        )
    return Sound(number, chosen, digest), notes


def _numbered(text: str, count: int, what: str) -> int:
    if int(text) > count:
        raise UserError(f"There is no {what} {text}: the recording has {count}.")
    return int(text) - 1


def _by_ear(tracks: list[_Levels], notes: list[str]) -> int:
    floor = _FAINT * max(levels.loudest for levels in tracks)
    heard = [number for number, levels in enumerate(tracks) if levels.loudest >= floor]
    if heard[0] or (floor and len(heard) > 1):
        which = "first" if len(heard) > 1 else "only one"
        notes.append(
            f"Of its {len(tracks)} sound tracks, track {heard[0] + 1} is used: the {which} with sound."
        )
    return heard[0]


def _levels_in(path: Path) -> list[_Levels]:
    with open_sound(path) as container:
        count = len(tracks_of(container))
    levels = [_levels(path, track) for track in range(count)]
    return [found or _Levels(np.zeros(1), 0) for found in levels] if any(levels) else []


def _levels(path: Path, track: int) -> _Levels | None:
    """A long recording is heard in windows spread over its length."""
    with open_sound(path) as container:
        stream, length = tracks_of(container)[track], container.duration or 0
        if length <= _WINDOWS * _WINDOW_SECONDS * av.time_base:
            powers = _powers(stream, _WINDOWS * _WINDOW_SECONDS)
        else:
            powers = _powers(stream, _WINDOW_SECONDS)
            for window in range(1, _WINDOWS):
                with suppress(av.FFmpegError):  # not every file can be sought in
                    container.seek((container.start_time or 0) + length * window // _WINDOWS)
                    stream.codec_context.flush_buffers()
                    powers += _powers(stream, _WINDOW_SECONDS)
    if not powers:
        return None
    levels = np.sqrt(np.mean([power for power in powers if len(power) == len(powers[0])], axis=0))
    return _Levels(levels[:-1], float(levels[-1]))


def _powers(stream: AudioStream, seconds: float) -> list[np.ndarray]:
    """For each frame, the variance of each channel and then of their sum."""
    powers = []
    for frame in decoded(stream):
        samples = by_channel(frame)
        scaled = samples / (1 if samples.dtype.kind == "f" else 2.0 ** (8 * samples.itemsize - 1))
        powers.append(np.nan_to_num(np.vstack([scaled, scaled.sum(0)]).var(1)))
        seconds -= frame.samples / frame.sample_rate
        if seconds <= 0:
            break
    return powers
