import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation import speech
from annotation.core import hooks
from annotation.domain.clock import FrameClock
from annotation.domain.cuts import Cut, cuts_around, speech_between, typed_cuts
from annotation.domain.errors import UserError
from annotation.domain.phones import frame_phones
from annotation.domain.progress import quiet
from annotation.domain.speech import Speech
from annotation.jobs import runner
from annotation.media import stored
from annotation.media.frames import read_frames
from annotation.recordings import faces, ingest
from annotation.speech import cutting
from annotation.studies import studies
from tests.factories import client_of
from tests.media.scenes import NOSE, scene
from tests.numbered import read_number, write_numbered
from tests.speech.examples import TAKE, tiers

PAGE = "/studies/speech/phonemes/s1/c1/cut/"


def rows(*cuts):
    fields = ("name", "first", "last", "keep")
    sent = {
        f"form-{n}-{f}": value for n, cut in enumerate(cuts) for f, value in zip(fields, cut, strict=True)
    }
    return sent | {"form-TOTAL_FORMS": len(cuts), "form-INITIAL_FORMS": 0}


@given(tiers(), st.sampled_from([0, 0.013, 0.3]))
def test_each_cut_holds_the_whole_of_its_word(words, margin):
    clock = FrameClock(np.cumsum([-0.6, *[1 / 60, 1 / 60, 4 / 60] * 80]))
    for word, cut in zip(words, cuts_around(words, clock, margin), strict=True):
        start, end = clock.seconds_of(cut.first, cut.last)
        assert start - 1e-5 <= word.start < word.end <= end + 1e-5
        assert word.label in [kept.label for kept in speech_between(Speech(words), start, end).words]


def test_cuts_are_typed_in_any_usual_way():
    typed = "120-185 beige\r\n\r\n200\t260\n 300 – 310, two words"
    assert typed_cuts(typed, "take") == [("beige", 120, 185), ("take-2", 200, 260), ("two words", 300, 310)]
    with pytest.raises(UserError, match="Line 2 should hold"):
        typed_cuts("1-2\nbeige", "take")


def test_a_take_is_cut_at_its_pauses_with_every_frame_keeping_its_phone(spoken_clip, lead):
    studies.change_clip(None, spoken_clip, tags=["clean"])
    client, url = client_of(lead), f"/api/clips/{spoken_clip.pk}/cuts/"
    assert len(client.get(f"{url}?at=words").json()["cuts"]) == 4
    plan = client.get(f"{url}?pause=0.15").json()
    assert [cut["name"] for cut in plan["cuts"]] == ["c1-1-bob-sees", "c1-2-two", "c1-3-sheep"]
    assert client.post(url, plan, "application/json").status_code == 202
    runner.drain(kind="cut")
    whole = frame_phones(TAKE.speech, stored.read_clock(spoken_clip.folder))
    for cut, said in zip(plan["cuts"], ("bob sees", "two", "sheep"), strict=True):
        piece = spoken_clip.subject.clips.get(name=cut["name"])
        phones = frame_phones(speech.speech_of(piece), stored.read_clock(piece.folder))
        assert phones.tolist() == whole[cut["first"] : cut["last"] + 1].tolist()
        assert (piece.transcript, piece.tags.get().name) == (said, "clean")


def test_a_silent_recording_is_cut_by_hand_on_the_page(study, lead, tmp_path):
    video = write_numbered(tmp_path / "in.mp4", "variable-rate", 30, (160, 90))
    ingest.add_clip(studies.subject_called(study, "s1"), "c1", video)
    client = client_of(lead)
    assert "has no words yet" in client.get(PAGE).text
    assert 'value="middle"' in client.get(PAGE, {"at": "hand", "typed": "11-14 middle"}).text
    watching = client.post(PAGE, rows(("unticked", 0, 5, ""), ("middle", 11, 14, "on"))).url
    assert "Made 1 clip." in client.get(watching).text
    assert [read_number(p) for p in read_frames(study.clips.get(name="middle").folder)] == [11, 12, 13, 14]


@pytest.mark.parametrize(
    ("name", "last", "cause"),
    [("c1", 5, "two clips called “c1”"), ("a", 66, "frames 0-65"), ("a/b", 5, "slash")],
)
def test_a_faulty_cut_is_refused_before_any_is_made(clip, lead, name, last, cause):
    answer = (
        client_of(lead)
        .post(PAGE, rows(("fine", 0, 5, "on"), ("later", 7, 8, ""), (name, 0, last, "on")))
        .text
    )
    assert all(text in answer for text in (cause, 'value="fine"', 'value="later"', '0-keep" checked'))
    assert '1-keep" checked' not in answer
    assert not clip.jobs.filter(kind="cut").exists()


def test_a_cut_that_is_run_again_makes_each_clip_once(spoken_clip):
    job = cutting.cut_later(None, spoken_clip, [Cut("a", 0, 3), Cut("b", 9, 12)])
    assert hooks.get("run_job")["cut"](job, quiet) == job.result
    assert sorted(clip.name for clip in spoken_clip.study.clips.all()) == ["a", "b"]


def test_a_recording_that_has_been_cut_can_be_cut_again(spoken_clip, lead):
    cutting.cut_later(lead, spoken_clip, [Cut("a", 0, 3)])
    assert client_of(lead).post(PAGE, rows(("b", 9, 12, "on"))).status_code == 302
    assert sorted(clip.name for clip in spoken_clip.study.clips.all()) == ["a", "b"]


def test_a_piece_keeps_to_the_chosen_person(study, tmp_path):
    video = scene(tmp_path, (0, 300, lambda n: 10), (1, 176, lambda n: 400), frames=6).original
    whole, _ = ingest.add_clip(studies.subject_called(study, "s1"), "c1", video)
    faces.choose_face(None, whole, {"frame": 0, "x": 400, "y": 20, "width": 128, "height": 150})
    runner.drain(kind="track_face")
    cutting.cut_later(None, whole, [Cut("a", 2, 4)])
    piece = study.clips.get()
    assert stored.read_points(piece.folder)[:, NOSE, 0] == pytest.approx(464, abs=8)
