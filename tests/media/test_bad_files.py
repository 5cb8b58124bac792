import socket
import wave

import pytest

from annotation.domain.errors import UserError
from annotation.media import stored
from annotation.media.container import open_video
from tests.media.containers import FRAMES, write_video
from tests.media.samples import indexed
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
        ("h264.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("mpeg4.avi", None),
        ("h264.mkv", None),
        ("vp8.webm", None),
        ("mpeg2.mpg", None),
    ],
)
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, options):
    video = write_video(tmp_path / name, options=options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 65 // 100])
    with pytest.raises(UserError, match="cut short"):
        indexed(tmp_path, video)


@pytest.mark.parametrize(("name", "options"), [("vp8.webm", {"live": "1"}), ("h264.mp4", None)])
def test_a_browser_recording_or_a_phone_s_trailer_is_not_taken_for_damage(tmp_path, name, options):
    video = write_video(tmp_path / name, options=options)
    if name.endswith("mp4"):
        video.write_bytes(video.read_bytes() + b"\x7f\0\0\0maker's notes, after the last box")
    assert stored.read_facts(indexed(tmp_path, video)).frame_count == FRAMES
