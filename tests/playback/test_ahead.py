"""What is made before it is needed, and for whom."""

import os
import shutil

import pytest

from annotation.assignment import assignment
from annotation.jobs import runner
from annotation.media import pieces, stills
from annotation.models import Job
from annotation.playback import ahead
from annotation.studies import studies
from tests.cameras.conftest import film, room_sound
from tests.factories import client_of, clip_with, excerpt_of
from tests.media.samples import indexed
from tests.numbered import write_numbered


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    root = tmp_path_factory.mktemp("recording")
    return indexed(root, write_numbered(root / "in.mp4", frames=300, size=(160, 90)))


@pytest.fixture
def clip(study, recording, monkeypatch, settings):
    shutil.rmtree(settings.HOME / "cache", ignore_errors=True)
    monkeypatch.setattr(ahead, "MIN_PIXELS", 1)
    return clip_with(study, recording, "c1")


def made(folder):
    return [number for number in range(pieces.count(folder)) if pieces.path_of(folder, number).exists()]


def open_at(user, clip, frame):
    answer = client_of(user).post(f"/api/clips/{clip.pk}/playback/", {"frame": frame}, "application/json")
    assert answer.status_code == 204


def test_an_open_trial_costs_its_own_frames_and_its_lead_in_and_one_job(clip, coder, monkeypatch):
    monkeypatch.setattr(stills, "_PIXELS_DECODED_FOR_A_JUMP", 0)
    trial = excerpt_of(clip, 250, 290)
    for _ in range(2):
        open_at(coder, trial, 0)
        open_at(coder, trial, 5)
        runner.drain(kind=ahead.KIND)
    kept = {folder.name: len(list(folder.glob("*.mp4"))) for folder in clip.folder.cache.iterdir()}
    assert kept == {"playback-250+41": 2, "playback-70+180": 6}
    assert Job.objects.get(kind=ahead.KIND).state == Job.State.DONE


def test_the_first_clip_of_a_queue_is_made_when_the_coder_looks_at_it(study, lead, coder, clip, recording):
    later = clip_with(study, recording, "c2")
    assignment.share_out(lead, study, [coder.username], 0, 0)
    client_of(coder).get(f"/studies/{study.name}/queue/")
    runner.drain(kind=ahead.KIND)
    assert (made(clip.folder), made(later.folder)) == (list(range(10)), [])


def test_of_a_clip_that_is_too_long_for_the_cache_the_part_at_the_coder_is_made(clip, coder, settings):
    settings.FRAME_CACHE_BYTES = 7 * len(pieces.piece(clip.folder, 5, 10**9))
    open_at(coder, clip, 180)
    runner.drain(kind=ahead.KIND)
    assert made(clip.folder) == [5, 6, 7, 8]


def test_the_work_stops_when_the_clip_is_no_longer_wanted_and_goes_on_from_there(clip, coder):
    def close(done, step):
        if len(made(clip.folder)) == 2:
            os.utime(pieces.folder_for(clip.folder) / "wanted", (0, 0))

    open_at(coder, clip, 0)
    ahead.make(clip, close)
    assert made(clip.folder) == [0, 1, 2]
    first = pieces.path_of(clip.folder, 0).stat().st_ino
    open_at(coder, clip, 0)
    ahead.make(clip)
    assert (len(made(clip.folder)), pieces.path_of(clip.folder, 0).stat().st_ino) == (10, first)


def test_the_pieces_of_the_sound_are_refused_to_a_coder_who_must_not_hear_it(study, lead, coder, tmp_path):
    heard = indexed(tmp_path, film(tmp_path / "in.mp4", room_sound(0, 1), 10))
    url = f"/api/clips/{clip_with(study, heard, 'c1').pk}/playback/sound/?at=0"
    studies.change_study(None, study, hides_speech=True)
    assert [client_of(user).get(url).status_code for user in (lead, coder)] == [200, 403]
