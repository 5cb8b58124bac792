"""Numbered videos in other containers and codecs, with a click in the sound at a known frame."""

import math
import struct
from fractions import Fraction

import av
import numpy as np

from tests.numbered import numbered_pictures

RATE, FRAMES, CLICK_FRAME = 25, 60, 30
_SAMPLES = 48000
FORMATS = {
    "h264.mp4": ("libx264", "aac"),
    "hevc.mov": ("libx265", "pcm_s16le"),
    "mpeg2.mpg": ("mpeg2video", "mp2"),
    "mpeg4.avi": ("mpeg4", "pcm_s16le"),
    "h264.avi": ("libx264", "pcm_s16le"),
    "mjpeg.avi": ("mjpeg", "pcm_s16le"),
    "h264.mkv": ("libx264", "flac"),
    "vp8.webm": ("libvpx", "libopus"),
    "h264.m2ts": ("libx264", "mp2"),
    "h264.flv": ("libx264", "aac"),
    "mpeg2.mxf": ("mpeg2video", "pcm_s16le"),
    "wmv2.wmv": ("wmv2", "pcm_s16le"),
}
_OPTIONS = {
    "libx264": {"preset": "superfast", "bf": "2", "x264-params": "open-gop=1"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "mpeg2video": {"bf": "2"},
    "mpeg4": {"bf": "2"},
    "libvpx": {"deadline": "realtime"},
}


def write_video(path, *, sound_delay=0.0, sound_gap=False, turn=0, pixel_shape=1, options=None):
    """The codecs follow from the name. The click sounds as CLICK_FRAME appears."""
    picture_codec, sound_codec = FORMATS[path.name]
    with av.open(str(path), "w", container_options=options) as container:
        video = container.add_stream(picture_codec, RATE, {"g": "12", **_OPTIONS.get(picture_codec, {})})
        video.width, video.height = (96, 160) if turn % 180 else (160, 96)
        video.pix_fmt = "yuvj420p" if picture_codec == "mjpeg" else "yuv420p"
        video.codec_context.sample_aspect_ratio = Fraction(pixel_shape)
        audio = container.add_stream(sound_codec, _SAMPLES, layout="mono")
        for number, picture in enumerate(numbered_pictures(range(FRAMES), (160, 96))):
            frame = av.VideoFrame.from_ndarray(np.rot90(picture, -turn // 90).copy(), "rgb24")
            frame.pts = number + max(0, round(-sound_delay * RATE))
            container.mux(video.encode(frame))
            slot = number + max(0, round(sound_delay * RATE))
            if not (sound_gap and 10 <= number < 20):
                container.mux(audio.encode(_sound(slot, click=slot == CLICK_FRAME + frame.pts - number)))
        container.mux([*video.encode(None), *audio.encode(None)])
    if turn:
        cos, sin = round(math.cos(math.radians(turn))), round(math.sin(math.radians(turn)))
        set_display_matrix(path, cos, -sin, sin, cos)
    return path


def write_frames(path, frames, codec="libx264", options=None, tracks=(), **settings):
    """`tracks` are arrays of channels x samples at 16 kHz, and `settings` are the encoder's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", "matroska" if path.suffix == ".odd" else None) as container:
        video = container.add_stream(codec, RATE, options, width=frames[0].width, height=frames[0].height)
        for name, value in settings.items():
            setattr(video.codec_context, name, value)
        layouts = [{1: "mono", 2: "stereo", 8: "7.1"}[len(track)] for track in tracks]
        sounds = [container.add_stream("pcm_s16le", 16000, layout=layout) for layout in layouts]
        for number, frame in enumerate(frames):
            frame.pts = number
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        for stream, track, layout in zip(sounds, tracks, layouts, strict=True):
            sound = av.AudioFrame.from_ndarray(np.int16(track).T.reshape(1, -1).copy(), "s16", layout)
            sound.sample_rate, sound.pts = 16000, 0
            container.mux([*stream.encode(sound), *stream.encode(None)])
    return path


def numbered_frames(count, first=0):
    pictures = numbered_pictures(range(first, first + count), (80, 48))
    return [av.VideoFrame.from_ndarray(picture, "rgb24") for picture in pictures]


def set_display_matrix(path, a, b, c, d):
    """In the header of an MP4's first track, as a phone does."""
    content = bytearray(path.read_bytes())
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, *(n << 16 for n in (a, b, 0, c, d)))
    path.write_bytes(content)


def _sound(slot, click):
    samples = np.zeros((1, _SAMPLES // RATE), np.int16)
    samples[0, :96] = 25000 * click
    frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
    frame.sample_rate, frame.time_base, frame.pts = _SAMPLES, Fraction(1, _SAMPLES), slot * samples.size
    return frame


def click_time(samples, rate):
    return np.argmax(samples > 12000) / rate
