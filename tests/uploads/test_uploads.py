import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation import speech
from annotation.domain.speech import Segment
from annotation.formats.textgrid import Tier, write_tiers
from annotation.imports.folders import look_through
from annotation.imports.videos import add_videos
from annotation.models import Upload
from annotation.recordings import ingest
from annotation.recordings.options import FootageOptions
from annotation.uploads import uploads
from tests.browsing import log_in, spoil_first
from tests.media.containers import numbered_frames, write_frames
from tests.numbered import write_numbered
from tests.recordings.test_folders import TONE, write_parts, write_pictures, write_wav
from tests.study_files import write_study
from tests.uploads.sending import Sender


@pytest.fixture
def video(tmp_path):
    return write_numbered(tmp_path / "in.mp4", frames=6).read_bytes()


def test_an_interrupted_upload_goes_on_where_it_stopped(study, lead, video):
    first = Sender(lead, "Take 1.MP4", video)
    first.start()
    first.send(0, 1000)
    again = Sender(lead, "Take 1.MP4", video)
    assert again.start().json()["received"] == 1000
    stale = again.send(0, 500)
    assert (stale.status_code, "goes on from byte 1000" in stale.json()["detail"]) == (409, True)
    assert again.send(1000).json()["job"]["state"] == "done"
    assert study.clips.get(name="Take 1").folder.original.read_bytes() == video


def test_a_last_piece_whose_answer_was_lost_makes_one_clip(study, lead, video):
    sender = Sender(lead, "c1.mp4", video)
    job = sender.all()
    assert sender.send().json()["job"] == sender.start().json()["job"] == job
    assert study.clips.count() == 1


def test_a_changed_file_of_the_same_name_starts_afresh(lead, video):
    sender = Sender(lead, "c1.mp4", video)
    sender.start()
    sender.send(0, 1000)
    assert sender.start(modified=8).json()["received"] == 0


def test_a_file_that_is_not_video_leaves_no_clip_subject_or_copy(study, lead):
    sender = Sender(lead, "c1.mp4", b"just some text")
    job = sender.all()
    assert (job["state"], "not a video" in job["message"]) == ("failed", True)
    assert not study.subjects.exists()
    assert not ingest.staging(Upload.objects.get().key).root.exists()


def test_what_cannot_be_taken_is_refused_before_it_is_sent(lead, coder, video, tmp_path):
    assert Sender(coder, "c1.mp4", video).start().status_code == 403
    assert "not a video, a TextGrid" in Sender(lead, "notes.docx", video).start().json()["detail"]
    assert "without its folder" in Sender(lead, "s1/c1.mp4", video).start().json()["detail"]
    assert "larger than 500 GB" in Sender(lead, "c1.mp4", video).start(size=10**12).json()["detail"]


def test_a_video_that_would_not_fit_on_the_disk_is_refused_at_once(lead, video, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_VIDEO_BYTES", 2**53)
    answer = Sender(lead, "c1.mp4", video).start(size=2 * shutil.disk_usage(tmp_path).total)
    assert (answer.status_code, "disk is too full" in answer.json()["detail"]) == (507, True)


def test_more_bytes_than_announced_are_refused(lead, video):
    sender = Sender(lead, "c1.mp4", video)
    sender.start(size=100)
    assert "more than the 100 bytes" in sender.send().json()["detail"]


def test_a_transcript_needs_its_clip(study, lead, video):
    assert "There is no clip s1/c1" in Sender(lead, "c1.txt", b"bin blue").all()["message"]
    Sender(lead, "c1.mp4", video).all()
    assert Sender(lead, "c1.txt", b"bin blue").all()["state"] == "done"
    assert study.clips.get().transcript == "bin blue"


def test_an_abandoned_upload_is_cleared_away(lead, video):
    sender = Sender(lead, "c1.mp4", video)
    sender.start()
    sender.send(0, 1000)
    abandoned = Upload.objects.get()
    Upload.objects.update(touched_at=timezone.now() - timedelta(8))
    Sender(lead, "c2.mp4", video).start()
    assert Upload.objects.get().name == "c2.mp4"
    assert not ingest.staging(abandoned.key).root.exists()


def drop(page, path):
    """As from the desktop: a script cannot make a drop that holds a folder."""
    browser = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 200, "data": dragged})


@pytest.mark.browser
def test_a_folder_and_a_loose_file_are_added_in_the_browser_over_a_bad_connection(
    live_server, page, study, lead, tmp_path, monkeypatch
):
    monkeypatch.setattr(uploads, "PIECE_BYTES", 30_000)
    takes = write_study(tmp_path, subjects=2, clips=1)
    (tmp_path / "clips/s1/notes.docx").write_text("notes")
    (tmp_path / "clips/s2/broken.mp4").write_text("not video")
    log_in(page, live_server.url, "lead")
    lost = spoil_first(page, "**/?offset=30000")
    page.goto(f"{live_server.url}/studies/speech/add-clips/")
    drop(page, tmp_path / "clips")
    page.get_by_text("clips/s1/notes.docx: not a video").wait_for()
    page.set_input_files("#files", write_numbered(tmp_path / "loose.mp4", frames=6))
    page.get_by_label("Subject where none is named").fill("s9")
    page.get_by_role("button", name="Add 4 clips").click()
    page.get_by_text("3 of 4 clips added, 1 refused. You can code them now.").wait_for(timeout=90_000)
    assert lost
    assert "not a video" in page.locator("tr", has_text="broken").inner_text()
    assert sorted(map(str, study.clips.all())) == ["s1/take1", "s2/take1", "s9/loose"]
    clip = study.clips.get(subject__code="s2")
    assert speech.speech_of(clip).phones == takes["s2", "take1"].speech.phones


@pytest.mark.browser
def test_the_page_files_and_stores_a_lab_s_folder_as_the_command_does(
    live_server, page, study, lead, tmp_path
):
    root = tmp_path / "lab"
    write_pictures(root / "S005/001")
    (stream := root / "P03/PRIVATE/AVCHD/BDMV/STREAM").mkdir(parents=True)
    write_parts(stream)
    write_frames(root / "P01_task1.mp4", numbered_frames(10))
    write_wav(root / "p01_task1.wav", TONE)
    write_tiers(root / "P01_task1.TextGrid", [Tier("AU25", (Segment("1", 0.08, 0.2),))], 0, 0.4)
    log_in(page, live_server.url, "lead")
    page.goto(f"{live_server.url}/studies/speech/add-clips/")
    drop(page, root)
    page.get_by_text("4 clips of 3 subjects").wait_for()
    page.get_by_label("Pictures a second").fill("30")
    page.get_by_role("button", name="Add 4 clips").click()
    page.get_by_text("4 of 4 clips added. You can code them now.").wait_for(timeout=90_000)
    frames = {str(clip): clip.frame_count for clip in study.clips.all()}
    assert frames == {"P01/task1": 10, "P03/00000": 60, "P03/00003": 60, "S005/001": 11}
    clip = study.clips.get(name="task1")
    assert (clip.recording.has_sound, clip.source_name) == (True, "P01_task1.mp4")
    assert [interval[:2] for interval in clip.codings.get().labels().intervals] == [("25", 2)]
    contents, said = look_through([root], FootageOptions(picture_rate="30"), study), []
    add_videos(study, contents, False, said.append, lambda *step: None)
    assert said[-1] == "Clips: 0 new, 4 unchanged."
