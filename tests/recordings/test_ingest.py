import hashlib

import pytest

from annotation.domain.errors import Conflict, UserError
from annotation.jobs import runner
from annotation.media import stored
from annotation.models import Job
from annotation.recordings import ingest, preparing
from annotation.studies import studies
from tests.factories import client_of
from tests.numbered import write_numbered


@pytest.fixture
def subject(study):
    return studies.subject_called(study, "s1")


@pytest.fixture
def video(tmp_path):
    return write_numbered(tmp_path / "in.mp4", frames=6)


def test_a_clip_can_be_coded_at_once_and_preparing_it_makes_no_copy_for_playback(subject, video):
    content = video.read_bytes()
    clip, is_new = ingest.add_clip(subject, "c1", video)
    assert (is_new, clip.frame_count, clip.recording.width, clip.recording.has_sound) == (True, 6, 320, False)
    runner.drain()
    assert not [*clip.folder.root.rglob("*.mp4"), *clip.folder.cache.rglob("*.mp4")]
    clip.refresh_from_db()
    assert preparing.is_prepared(clip)
    assert clip.appearance.problem == preparing.NO_FACE
    assert video.read_bytes() == clip.folder.original.read_bytes() == content
    assert clip.recording.sha256 == hashlib.sha256(content).hexdigest()


def test_a_study_without_faces_tracks_nothing_until_tracking_is_turned_on(study, lead, subject, video):
    studies.change_study(lead, study, tracks_faces=False)
    clip, _ = ingest.add_clip(subject, "c1", video)
    for tracks, problem in ((False, ""), (True, preparing.NO_FACE)):
        studies.change_study(lead, study, tracks_faces=tracks)
        runner.drain(kind="prepare_clip")
        clip = study.clips.get()
        assert (preparing.is_prepared(clip), stored.is_tracked(clip.folder)) == (True, tracks)
        assert clip.appearance.problem == problem


def test_the_same_video_again_changes_nothing_and_another_never_replaces_it(subject, video, tmp_path):
    clip, _ = ingest.add_clip(subject, "c1", video)
    assert ingest.add_clip(subject, "c1", video) == (clip, False)
    with pytest.raises(Conflict, match="s1/c1 with a different video"):
        ingest.add_clip(subject, "c1", write_numbered(tmp_path / "other.mp4", frames=7))
    assert Job.objects.count() == 1


def test_a_refused_file_leaves_nothing_behind(subject, video, settings, tmp_path):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    video.write_bytes(video.read_bytes()[:-100])
    with pytest.raises(UserError, match="cut short"):
        ingest.add_clip(subject, "c1", video)
    assert not subject.clips.exists()
    assert [path.name for path in settings.HOME.rglob("*")] == ["uploads"]


def test_without_weights_the_clip_says_why_and_can_be_tried_again(
    subject, video, coder, tmp_path, monkeypatch
):
    clip, _ = ingest.add_clip(subject, "c1", video)
    client, url = client_of(coder), f"/api/clips/{clip.pk}/media/"
    with monkeypatch.context() as offline:
        offline.setenv("FACSLAB_WEIGHTS", str(tmp_path))
        offline.setenv("PIP_NO_INDEX", "1")
        runner.drain(kind="prepare_clip")
    media = client.get(url).json()
    assert (media["proxy"], media["tracked"]) == (True, False)
    assert "weights could not be downloaded" in media["problem"]
    client.post(url)
    runner.drain(kind="prepare_clip")
    assert client.get(url).json()["tracked"]
