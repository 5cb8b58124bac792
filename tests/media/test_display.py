import json
from fractions import Fraction

import av
import numpy as np
import pytest

from annotation.media import stored
from annotation.media.frames import read_frame, read_frames
from tests.media.containers import set_display_matrix, write_frames
from tests.media.samples import indexed
from tests.media.test_frames import proxy_of


def played(folder):
    with av.open(str(proxy_of(folder))) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def corners(picture):
    return np.round(picture[np.ix_([4, -5], [4, -5])][..., 0] / 80).tolist()


def with_matrix(tmp_path, matrix):
    picture = np.kron([[0, 80], [160, 240]], np.ones((16, 32))).astype(np.uint8)
    video = write_frames(tmp_path / "in.mp4", [av.VideoFrame.from_ndarray(picture, "gray")])
    set_display_matrix(video, *matrix)
    return indexed(tmp_path, video)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, 1), [[1, 0], [3, 2]]),
        ((1, 0, 0, -1), [[2, 3], [0, 1]]),
        ((0, 1, 1, 0), [[0, 2], [1, 3]]),
        ((0, -1, -1, 0), [[3, 1], [2, 0]]),
        ((0, 1, -1, 0), [[2, 0], [3, 1]]),
    ],
)
def test_a_mirrored_picture_is_shown_as_its_matrix_says_when_paused_and_played(tmp_path, matrix, shown):
    folder = with_matrix(tmp_path, matrix)
    assert corners(read_frame(folder, 0)) == corners(played(folder)[0]) == shown


def test_a_recording_stored_by_the_first_version_keeps_the_picture_that_was_coded(tmp_path):
    folder = with_matrix(tmp_path, (-1, 0, 0, 1))
    old = {
        "width": 64,
        "height": 32,
        "quarter_turns": 2,
        "frame_count": 1,
        "has_sound": False,
        "proxy_lead": 0,
    }
    (folder.root / stored.FACTS).write_text(json.dumps(old))
    assert corners(read_frame(folder, 0)) == [[3, 2], [1, 0]]


@pytest.mark.parametrize("first", [0, 1])
def test_an_interlaced_frame_shows_its_first_field_without_combs_and_keeps_its_number(tmp_path, first):
    frames = []
    for number in range(4):
        picture = np.zeros((64, 128), np.uint8)
        picture[first::2, 32 * number :][:, :16] = picture[1 - first :: 2, 32 * number + 16 :][:, :16] = 255
        frames.append(av.VideoFrame.from_ndarray(picture, "gray").reformat(format="yuv420p"))
    graph = av.filter.Graph()
    source = graph.add_buffer(width=128, height=64, format="yuv420p", time_base=Fraction(1, 25))
    graph.link_nodes(
        source, graph.add("setfield", ("tff", "bff")[first]), graph.add("buffersink")
    ).configure()
    flagged = [graph.vpush(frame) or graph.vpull() for frame in frames]
    options = {"flags": "+ildct+ilme", "crf": "5"}
    folder = indexed(tmp_path, write_frames(tmp_path / "in.mkv", flagged, options=options))
    for pictures in (list(read_frames(folder)), played(folder)):
        assert len(pictures) == 4
        for number, picture in enumerate(pictures):
            assert ((picture[..., 1] > 128) == (np.arange(128) // 16 == 2 * number)).all()


def hdr_signal(light, transfer):
    """From light as a share of white at 203 nits, by the encoding formulas of BT.2100."""
    if transfer == 16:
        power = (light * 203 / 10000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    shown = light * 203 / 1000
    scene = shown * (shown @ [0.2627, 0.678, 0.0593]) ** (-0.2 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


@pytest.mark.parametrize("transfer", [16, 18])
def test_skin_in_hdr_has_the_colour_that_it_has_in_ordinary_video(tmp_path, transfer):
    skin = np.array([190, 140, 115])
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
    red, _, blue = signal = hdr_signal(to_bt2020 @ (skin / 255) ** 2.4, transfer)
    luma = signal @ [0.2627, 0.678, 0.0593]
    frame = av.VideoFrame(32, 32, "yuv420p10le")
    levels = 64 + 876 * luma, 512 + 896 * (blue - luma) / 1.8814, 512 + 896 * (red - luma) / 1.4746
    for plane, level in zip(frame.planes, levels, strict=True):
        np.frombuffer(plane, "<u2")[:] = round(level)
    tags = {"pix_fmt": "yuv420p10le", "color_trc": transfer, "colorspace": 9, "color_primaries": 9}
    folder = indexed(tmp_path, write_frames(tmp_path / "in.mp4", [frame], options={"crf": "1"}, **tags))
    assert read_frame(folder, 0)[16, 16] == pytest.approx(skin, abs=8)
    assert played(folder)[0][16, 16] == pytest.approx(skin, abs=12)
