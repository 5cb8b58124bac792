import io

import cv2
import numpy as np
import pytest
from django.core.management import call_command
from django.test import Client

from annotation.backups import backups
from annotation.cameras import attachments
from annotation.cameras.offsets import find_offset
from annotation.consent import erasure
from annotation.domain.progress import quiet
from annotation.jobs import runner
from annotation.media import stored
from annotation.models import Job
from tests.coding.editor.browser import NUMBER_ROW, go_to, press, until
from tests.factories import client_of, excerpt_of
from tests.numbered import read_number


@pytest.fixture
def attach(clip, lead, devices):
    def send(name, kind="camera", **more):
        with (devices[0] / name).open("rb") as file:
            body = {"attachment": kind, "file": file, **more}
            answer = client_of(lead).post(f"/api/clips/{clip.pk}/attachments/file/", body)
        runner.drain(kind="attach")
        return Job.objects.get(pk=answer.json()["id"])

    return send


def nudge(user, clip, kind, offset):
    body = {"attachment": kind, "offset": offset}
    return client_of(user).put(f"/api/clips/{clip.pk}/attachments/", body, "application/json")


def beside(user, clip, frame):
    """The number in the second camera's picture."""
    content = client_of(user).get(f"/api/clips/{clip.pk}/camera/stills/?first={frame}").content
    return read_number(cv2.imdecode(np.frombuffer(content[4:], np.uint8), cv2.IMREAD_COLOR))


def test_a_camera_at_another_rate_is_matched_by_its_sound_in_a_trial_too(attach, clip, coder):
    assert attach("side.mp4").result["offset"] == pytest.approx(0.52, abs=0.001)
    assert client_of(coder).get(f"/api/clips/{clip.pk}/camera/").json() == {"running": [5, 29]}
    assert [beside(coder, clip, frame) for frame in (5, 6, 29)] == [0, 2, 48]
    trial = excerpt_of(clip, 10, 12)
    assert beside(coder, trial, 0) == 10
    assert client_of(coder).get(f"/api/clips/{trial.pk}/camera/stills/?first=3").status_code in (400, 404)


def test_only_a_lead_nudges_and_only_within_the_recording(attach, clip, lead, coder):
    attach("side.mp4")
    assert nudge(coder, clip, "camera", 0).status_code == 403
    assert client_of(coder).get(f"/api/clips/{clip.pk}/attachments/").status_code == 403
    assert Client().get(f"/api/clips/{clip.pk}/camera/stills/?first=6").status_code in (302, 401, 403)
    assert "wholly outside" in nudge(lead, clip, "camera", 3.5).text
    assert nudge(lead, clip, "camera", 0.42).json()["found_offset"] == pytest.approx(0.52, abs=0.001)
    assert beside(coder, clip, 6) == 4


def test_a_coder_is_told_neither_the_cameras_name_nor_its_offset(attach, clip, coder):
    attach("side.mp4")
    client, api = client_of(coder), f"/api/clips/{clip.pk}/"
    opening = client.post(f"{api}editor/")
    assert opening.json()["extensions"]["camera"] == {"may_nudge": False}
    assert "side.mp4" not in opening.text + client.get(f"{api}camera/").text
    assert client.get(f"/studies/speech/cameras/{clip.pk}/").status_code == 403


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("unrelated.mp4", "camera", "no clear sound in common"),
        ("notes.mp4", "camera", "video"),
        ("notes.mp4", "sound", "sound"),
    ],
)
def test_a_file_that_does_not_fit_leaves_what_was_attached(attach, clip, name, kind, cause):
    attach("side.mp4")
    failed = attach(name, kind)
    assert failed.state == "failed"
    assert cause in failed.message
    assert [one.name for one in attachments.read_all(clip.folder)] == ["side.mp4"]
    assert len(list(clip.folder.root.glob("attached-*"))) == 1


def test_a_given_offset_stands_in_for_the_sound_and_the_old_camera_goes(attach, clip, coder):
    attach("side.mp4")
    attach("unrelated.mp4", offset=1)
    assert beside(coder, clip, 12) == 2
    assert len(list(clip.folder.root.glob("attached-*"))) == 1


def test_a_sound_file_is_heard_in_step_follows_a_nudge_and_can_be_removed(clip, lead, devices):
    def heard():
        return np.array(stored.read_sound(clip.folder))

    own, said = heard(), io.StringIO()
    call_command("attach", "speech", "s1", "c1", "sound", devices[0] / "microphone.wav", stdout=said)
    assert "offset of -0.750 s" in said.getvalue()
    assert find_offset(own, heard()) == pytest.approx(0, abs=0.001)
    assert heard().std() == pytest.approx(2 * own.std(), rel=0.2)
    nudge(lead, clip, "sound", 0.25)
    runner.drain(kind="move_sound")
    assert find_offset(own, heard()) == pytest.approx(-1, abs=0.001)
    assert client_of(lead).delete(f"/api/clips/{clip.pk}/attachments/?attachment=sound").status_code == 204
    assert np.array_equal(heard(), own)
    assert not list(clip.folder.root.glob("attached-*"))


def test_the_second_camera_is_backed_up_and_erased_with_the_recording(attach, clip, lead):
    attach("side.mp4")
    beside(lead, clip, 6)
    kept = {file.as_posix().split(clip.recording_id.hex)[-1] for file in backups._lasting_files()}
    assert {"/camera.json", f"/attached-{attachments.read(clip.folder, 'camera').key}/original"} <= kept
    erasure.erase(clip, quiet)
    assert not clip.folder.root.exists()
    assert not clip.folder.cache.exists()


def test_the_second_camera_steps_with_the_first_in_the_editor(desk, clip, lead, devices):
    def shown(frame):
        until(page, f"() => document.querySelector('#camera canvas').dataset.frame === '{frame}'")
        row = NUMBER_ROW.replace('getElementById("picture")', 'querySelector("#camera canvas")').replace(
            "canvas.height / 20", "(canvas.height - 0.9 * canvas.width * 9 / 16) / 2"
        )
        return read_number(np.array(page.evaluate(row)[1]).reshape(1, -1, 4))

    desk.user = lead
    desk.log_in()
    page = desk.page
    page.goto(f"{desk.url}/studies/speech/cameras/{clip.pk}/")
    page.get_by_label("File:").or_(page.get_by_label("File", exact=True)).set_input_files(
        devices[0] / "side.mp4"
    )
    page.get_by_role("button", name="Attach").click()
    page.get_by_text("Waiting its turn").wait_for()
    runner.drain(kind="attach")
    page.get_by_text("The sound says 0.520.").wait_for()
    desk.open(clip)
    page.get_by_text("The second camera was not running.").wait_for()
    go_to(page, 10)
    assert shown(10) == 10
    press(page, "ArrowRight")
    assert shown(11) == 12
    with page.expect_response("**/camera/stills/*"):
        page.get_by_role("button", name="Nudge on").click()
    page.get_by_text("Offset 0.420 s").wait_for()
    go_to(page, 20)
    assert shown(20) == 32
    page.evaluate("() => editor.player.play(1)")
    assert shown(29) == 50
