from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from annotation.domain.errors import UserError
from annotation.domain.excerpts import Excerpt
from annotation.media import indexing, stills, stored
from annotation.media.cutting import cut_video
from annotation.media.frames import FrameReader, read_frame, read_frames
from annotation.media.sound import sound_blocks
from annotation.playback.joining import joined
from tests.media.containers import CLICK_FRAME, FORMATS, FRAMES, click_time, write_video
from tests.media.samples import indexed
from tests.numbered import KINDS, frame_ticks, read_number, write_numbered


@pytest.fixture(params=["decoded in full", "from packets"])
def either_index(request, monkeypatch):
    if request.param == "from packets":
        monkeypatch.setattr(indexing, "PIXELS_DECODED_IN_FULL", 0)


def proxy_of(folder):
    return joined(folder, stored.read_facts(folder).has_sound, 10**9)


def assert_every_frame_is_exact(folder, count):
    assert [read_number(picture) for picture in read_frames(folder)] == list(range(count))
    order = np.random.default_rng(0).permutation(count).tolist()
    with FrameReader(folder) as reader:
        assert [read_number(reader.picture(number)) for number in order] == order


def frames_played(path):
    with av.open(str(path)) as container:
        return [(f.time, read_number(f.to_ndarray(format="rgb24"))) for f in container.decode(video=0)]


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)


@pytest.mark.parametrize("kind", KINDS)
def test_frame_n_is_the_nth_frame_at_its_own_time(tmp_path, kind, either_index):
    folder = indexed(tmp_path, write_numbered(tmp_path / "in.mp4", kind, size=(160, 90)))
    assert_every_frame_is_exact(folder, 90)
    ticks = frame_ticks(kind, 90)
    assert stored.read_clock(folder).starts == pytest.approx((ticks - ticks[0]) / 60000)
    assert stored.read_sound(folder) is None


@pytest.mark.parametrize("name", FORMATS)
def test_every_container_gives_exact_frames_with_the_sound_in_step(tmp_path, name, either_index):
    folder = indexed(tmp_path, write_video(tmp_path / name))
    assert_every_frame_is_exact(folder, FRAMES)
    clock = stored.read_clock(folder)
    assert np.diff(clock.edges) == pytest.approx(0.04, abs=0.001)
    if name not in ("mpeg4.avi", "h264.avi"):  # AVI cannot say how far B-frames delay the picture
        heard = click_time(stored.read_sound(folder), stored.SAMPLE_RATE)
        assert heard == pytest.approx(clock.starts[CLICK_FRAME], abs=0.003)


@pytest.mark.parametrize("shape", [{"sound_delay": 0.4}, {"sound_delay": -0.4}, {"sound_gap": True}])
def test_sound_that_starts_early_or_late_or_drops_out_stays_in_step_in_clip_and_proxy(tmp_path, shape):
    folder = indexed(tmp_path, write_video(tmp_path / "h264.m2ts", **shape))
    clock, lead = stored.read_clock(folder), stored.read_facts(folder).proxy_lead
    assert clock.edges[0] == pytest.approx(-shape.get("sound_delay", 0), abs=0.015)
    heard = click_time(stored.read_sound(folder), stored.SAMPLE_RATE)
    assert heard == pytest.approx(clock.starts[CLICK_FRAME], abs=0.025 if "sound_gap" in shape else 0.003)
    proxy = proxy_of(folder)
    times = [time for time, _ in frames_played(proxy)]
    assert times == pytest.approx([0, *clock.starts[1:] + lead], abs=1e-4)
    assert click_time(np.concatenate([*sound_blocks(proxy, 16000)]), 16000) == pytest.approx(
        heard + lead, abs=0.001
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_proxy_and_stills_cut_from_it_show_each_frame_at_its_time(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(stills, "_PIXELS_DECODED_FOR_A_JUMP", 0)
    folder = indexed(tmp_path, write_numbered(tmp_path / "in.mp4", kind, size=(160, 90)))
    times, numbers = zip(*frames_played(proxy_of(folder)), strict=True)
    assert numbers == tuple(range(90))
    assert times == pytest.approx(stored.read_clock(folder).starts, abs=1e-5)
    folder.original.unlink()
    for first in (61, 3, 85, 58):
        shown = [read_number(decoded(jpeg)) for jpeg in stills.stills(folder, first, 7, 10**9)]
        assert shown == list(range(first, min(90, first + 7)))


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_phone_video_is_upright_in_frames_and_proxy(tmp_path, turn):
    folder = indexed(tmp_path, write_video(tmp_path / "h264.mp4", turn=turn))
    assert read_frame(folder, 17).shape == (96, 160, 3)
    assert read_number(read_frame(folder, 17)) == 17
    assert frames_played(proxy_of(folder))[17][1] == 17


@pytest.mark.parametrize(("pixel_shape", "size"), [("3/2", (240, 96)), ("3/4", (160, 128))])
def test_pixels_are_made_square(tmp_path, pixel_shape, size):
    folder = indexed(tmp_path, write_video(tmp_path / "h264.mp4", pixel_shape=pixel_shape))
    assert read_frame(folder, 5).shape[1::-1] == size
    with av.open(str(proxy_of(folder))) as proxy:
        stream = proxy.streams.video[0]
        assert (stream.width, stream.height, stream.sample_aspect_ratio or 1) == (*size, 1)


def test_colours_survive_the_proxy(tmp_path):
    folder = indexed(tmp_path, write_video(tmp_path / "mjpeg.avi"))
    with av.open(str(proxy_of(folder))) as proxy:
        played = next(proxy.decode(video=0)).to_ndarray(format="rgb24")
    assert np.abs(played.astype(int) - read_frame(folder, 0)).mean() < 4


def test_a_frame_outside_the_clip_is_refused(tmp_path):
    folder = indexed(tmp_path, write_numbered(tmp_path / "in.mp4", frames=1))
    with pytest.raises(UserError, match="no frame 1: the frames are 0-0"):
        read_frame(folder, 1)


def test_a_cut_keeps_its_frames_and_their_uneven_times(tmp_path):
    folder = indexed(tmp_path, write_numbered(tmp_path / "in.mp4", "variable-rate", size=(160, 90)))
    excerpt = Excerpt.of(stored.read_clock(folder), 33, 51)
    cut_video(replace(folder, excerpt=excerpt), tmp_path / "cut.mp4")
    cut = indexed(tmp_path / "cut", tmp_path / "cut.mp4")
    assert [read_number(picture) for picture in read_frames(cut)] == list(range(33, 52))
    assert stored.read_clock(cut).edges + excerpt.start == pytest.approx(
        stored.read_clock(folder).edges[33:53], abs=1e-5
    )


def test_a_cut_keeps_its_sound_in_step(tmp_path):
    folder = indexed(tmp_path, write_video(tmp_path / "mpeg2.mpg", sound_delay=0.2))
    cut_video(replace(folder, excerpt=Excerpt.of(stored.read_clock(folder), 21, 40)), tmp_path / "cut.mp4")
    cut = indexed(tmp_path / "cut", tmp_path / "cut.mp4")
    heard = click_time(stored.read_sound(cut), stored.SAMPLE_RATE)
    assert heard == pytest.approx(stored.read_clock(cut).starts[CLICK_FRAME - 21], abs=0.001)


def test_the_cache_stays_within_its_size_and_keeps_what_was_just_used(tmp_path):
    folder = indexed(tmp_path, write_numbered(tmp_path / "in.mp4", frames=120))
    assert sum(map(len, stills.stills(folder, 0, 120, 10**6))) > 1_500_000
    kept = list(folder.cache.rglob("*.jpg"))
    assert 500_000 < sum(path.stat().st_size for path in kept) <= 1_000_000
    assert "119.jpg" in [path.name for path in kept]
