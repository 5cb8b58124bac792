import socket
import wave

import pytest

from annotation.domain.errors import UserError
from annotation.media import stored
from annotation.media.container import open_video
from annotation.media.frames import read_frames
from tests.media.containers import FRAMES, write_video
from tests.media.samples import indexed
from tests.numbered import read_number
from tests.uploads.sending import Sender


@pytest.mark.parametrize("content", [b"", b"subject,clip\ns1,a\n", bytes(range(256)) * 50])
def test_a_file_that_is_not_video_is_refused(tmp_path, content):
    (tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(UserError, match="not a video"):
        indexed(tmp_path, tmp_path / "clip.mp4")


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "clip.mp4"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(bytes(32000))
    with pytest.raises(UserError, match="not a video"):
        indexed(tmp_path, tmp_path / "clip.mp4")


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile h264.m2ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.4,\nh264.m2ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_cannot_read_the_video_beside_it(tmp_path, script):
    write_video(tmp_path / "h264.m2ts")
    for name in ("list.mp4", "list.m3u8"):
        (tmp_path / name).write_text(script)
        with pytest.raises(UserError, match="not a video"):
            open_video(tmp_path / name)


@pytest.mark.parametrize(
    "script",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.4,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{}'\n",
    ],
)
def test_an_uploaded_playlist_reaches_neither_a_file_nor_a_server(study, lead, tmp_path, script):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for named in (write_video(tmp_path / "h264.m2ts"), address):
            assert "not a video" in Sender(lead, "c1.mp4", script.format(named).encode()).all()["message"]
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not study.clips.exists()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("h264.mp4", None),
        ("h264.mp4", {"movflags": "faststart"}),
        ("mpeg4.avi", None),
        ("h264.mkv", None),
        ("vp8.webm", None),
    ],
)
def test_a_bad_copy_of_a_finished_file_is_refused(tmp_path, name, options):
    video = write_video(tmp_path / name, options=options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 65 // 100])
    with pytest.raises(UserError, match="cut short"):
        indexed(tmp_path, video)


@pytest.mark.parametrize(("name", "options"), [("vp8.webm", {"live": "1"}), ("h264.mp4", None)])
def test_a_browser_recording_or_a_phone_s_trailer_is_not_taken_for_damage(tmp_path, name, options):
    video = write_video(tmp_path / name, options=options)
    if name.endswith("mp4"):
        video.write_bytes(video.read_bytes() + b"\x7f\0\0\0maker's notes, after the last box")
    facts = stored.read_facts(indexed(tmp_path, video))
    assert (facts.frame_count, facts.unfinished) == (FRAMES, False)


FRAGMENTS = {"movflags": "frag_keyframe+empty_moov"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("h264.mp4", FRAGMENTS),
        ("h264.mkv", {"live": "1"}),
        ("vp8.webm", {"live": "1"}),
        ("h264.m2ts", None),
        ("mpeg2.mpg", None),
        ("h264.flv", None),
    ],
)
def test_what_a_crashed_recorder_wrote_is_kept_up_to_the_first_lost_frame(tmp_path, name, options):
    content = write_video(tmp_path / name, options=options).read_bytes()
    for percent in (38, 47, 65):
        (tmp_path / "crashed").write_bytes(content[: len(content) * percent // 100])
        folder = indexed(tmp_path / str(percent), tmp_path / "crashed")
        numbers = [read_number(picture) for picture in read_frames(folder)]
        assert numbers == list(range(len(numbers)))
        assert FRAMES * (percent - 30) / 100 < len(numbers) < FRAMES
        assert stored.read_facts(folder).unfinished


def test_a_crash_inside_a_fragment_s_header_keeps_the_fragments_before_it(tmp_path):
    content = write_video(tmp_path / "h264.mp4", options=FRAGMENTS).read_bytes()
    for length in range(10, 200, 45):
        (tmp_path / "crashed").write_bytes(content[: content.rindex(b"moof") + length])
        folder = indexed(tmp_path / str(length), tmp_path / "crashed")
        assert [read_number(picture) for picture in read_frames(folder)][:44] == list(range(44))


def test_an_mp4_without_its_index_is_refused_for_that(tmp_path):
    video = write_video(tmp_path / "h264.mp4")
    video.write_bytes(video.read_bytes().partition(b"moov")[0][:-4])
    with pytest.raises(UserError, match="lacks the index"):
        indexed(tmp_path, video)
