import logging
import struct

import cv2
import numpy as np
import pytest
from django.core.management import CommandError, call_command
from rest_framework.authtoken.models import Token

from annotation.demo.synthetic.script import make_take
from annotation.demo.synthetic.writing import write_clip
from annotation.jobs import runner
from annotation.recordings import ingest
from annotation.studies import studies
from tests.factories import client_of, member
from tests.numbered import KINDS, read_number, write_numbered

EVERYTHING = [
    "media/",
    "clock/",
    "stills/?first=0",
    "frames/0.jpg",
    "frames/0.png",
    "thumbnail/",
    "proxy/",
    "poses/",
    "points/?first=0",
    "waveform/?start=0&end=1&columns=9",
    "spectrogram/?start=0&end=1&columns=9",
    "sound/?start=0&end=1",
]


def added(study, video):
    return ingest.add_clip(studies.subject_called(study, "s1"), "c1", video)[0]


@pytest.fixture
def talking(study, tmp_path):
    clip = added(study, write_clip(tmp_path / "in.mp4", make_take(0, "me")))
    runner.drain(kind="prepare_clip")
    return clip


def picture_in(content):
    return cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB)


def jpegs_in(content):
    while content:
        (length,) = struct.unpack_from("<I", content)
        yield content[4 : 4 + length]
        content = content[4 + length :]


def test_media_reaches_members_only_and_is_logged(talking, coder, client, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("facslab.media_access"), "propagate", True)
    outsider = client_of(member(studies.create_study(None, "other"), "outsider"))
    token = {"Authorization": f"Token {Token.objects.create(user=coder).key}"}
    for url in (f"/api/clips/{talking.pk}/{tail}" for tail in EVERYTHING):
        answers = client.get(url), outsider.get(url), client.head(url, headers=token)
        assert [answer.status_code for answer in answers] == [401, 404, 200], url
    assert f"{coder.username} 127.0.0.1 clip {talking.pk} stills" in caplog.messages


@pytest.mark.parametrize("kind", KINDS)
def test_stills_single_frames_and_the_command_give_the_frame_asked_for(study, coder, tmp_path, kind):
    api = f"/api/clips/{added(study, write_numbered(tmp_path / 'in.mp4', kind, size=(160, 90))).pk}"
    get = client_of(coder).get
    stills = jpegs_in(get(f"{api}/stills/?first=84&count=10").content)
    assert [read_number(picture_in(jpeg)) for jpeg in stills] == list(range(84, 90))
    assert read_number(picture_in(get(f"{api}/frames/41.jpg?width=80").content)) == 41
    assert read_number(picture_in(get(f"{api}/frames/0.png").content)) == 0
    call_command("frame", study.name, "s1/c1", 59, tmp_path / "out.png")
    assert read_number(picture_in((tmp_path / "out.png").read_bytes())) == 59
    with pytest.raises(CommandError, match="no frame 90"):
        call_command("frame", study.name, "s1/c1", 90, tmp_path / "none.png")


def test_the_proxy_is_served_in_the_ranges_asked_for(talking, coder):
    whole = client_of(coder).get(f"/api/clips/{talking.pk}/proxy/").getvalue()

    def ask(wanted):
        return client_of(coder).get(f"/api/clips/{talking.pk}/proxy/", headers={"Range": f"bytes={wanted}"})

    middle = ask("100-199")
    assert (middle.status_code, middle.content) == (206, whole[100:200])
    assert middle["Content-Range"] == f"bytes 100-199/{len(whole)}"
    assert (ask("500-").content, ask("-20").content) == (whole[500:], whole[-20:])
    assert ask(f"{len(whole)}-").status_code == 416


def test_nonsense_in_a_query_is_refused(talking, coder):
    for tail in (
        "stills/?first=9999",
        "stills/?first=0&count=65",
        "frames/0.jpg?view=ear",
        "sound/?start=0&end=61",
        "waveform/?start=nan&end=1&columns=5",
        "spectrogram/?start=2&end=1&columns=5",
    ):
        assert client_of(coder).get(f"/api/clips/{talking.pk}/{tail}").status_code == 400, tail


def test_a_box_has_the_face_tracked_again_and_an_empty_one_is_refused_at_once(talking, coder):
    client, api = client_of(coder), f"/api/clips/{talking.pk}"
    before = client.get(f"{api}/media/").json()
    box = {"frame": 5, "x": 150, "y": 60, "width": 180, "height": 230}
    empty = client.put(f"{api}/face-box/", box | {"x": 0, "width": 60, "height": 60}, "application/json")
    assert "No face was found in the box" in empty.json()["detail"]
    assert client.put(f"{api}/face-box/", box, "application/json").json()["tracked"] is False
    runner.drain(kind="track_face")
    after = client.get(f"{api}/media/").json()
    assert (after["tracked"], after["face_box"]) == (True, box)
    assert after["version"] != before["version"]
    assert picture_in(client.get(f"{api}/frames/3.jpg?view=mouth&width=80").content).shape == (60, 80, 3)


def test_coders_choose_the_neutral_frame_and_viewers_do_not(talking, coder):
    url, viewer = f"/api/clips/{talking.pk}/neutral/", member(talking.study, "viewer", "viewer")
    assert client_of(viewer).put(url, {"frame": 2}, "application/json").status_code == 403
    assert client_of(coder).put(url, {"frame": 999}, "application/json").status_code == 400
    chosen = client_of(coder).put(url, {"frame": 2}, "application/json").json()
    assert chosen["neutral"] == {"clip": talking.pk, "frame": 2}
    assert client_of(coder).delete(url).json()["neutral"] is None
