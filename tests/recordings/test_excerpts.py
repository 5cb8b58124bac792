"""A cut clip is a range of its recording."""

import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation import speech
from annotation.demo.synthetic.writing import write_clip
from annotation.domain.excerpts import Excerpt
from annotation.domain.speech import Speech
from annotation.domain.tiers import SpeechChange, in_time_order
from annotation.jobs import runner
from annotation.media import stored
from annotation.recordings import ingest
from annotation.speech import aligning, store
from annotation.studies import studies
from tests.factories import client_of, excerpt_of
from tests.numbered import read_number, write_numbered
from tests.speech.examples import TAKE, tiers

excerpts = st.builds(Excerpt, st.just(0), st.just(1), st.floats(0, 3), st.floats(0.05, 2))


@pytest.fixture
def spoken(study, tmp_path):
    clip = ingest.add_clip(studies.subject_called(study, "s1"), "c1", write_clip(tmp_path / "a.mp4", TAKE))[0]
    speech.store_speech(clip, TAKE.speech, speech.Source.ALIGNED)
    return clip


def word_of(clip, number):
    word = TAKE.speech.words[number]
    first, last = stored.read_clock(clip.folder).frame_at([word.start - 0.05, word.end + 0.05]).tolist()
    return excerpt_of(clip, first, last, word.label)


def test_a_cut_of_a_cut_shows_its_own_frames_and_stores_no_video(study, lead, tmp_path, settings):
    video = write_numbered(tmp_path / "in.mp4", "variable-rate", 30, (320, 180))
    whole = ingest.add_clip(studies.subject_called(study, "s1"), "c1", video)[0]
    stored_before = set((settings.HOME / "clips").rglob("*"))
    inner = excerpt_of(excerpt_of(whole, 10, 25, "outer"), 2, 4)
    assert set((settings.HOME / "clips").rglob("*")) == stored_before
    client, api = client_of(lead), f"/api/clips/{inner.pk}/"
    assert [client.get(api).json()[name] for name in ("recording", "first_frame")] == ["c1", 12]
    content, numbers = client.get(f"{api}stills/?first=1&count=9").content, []
    while content:
        end = 4 + struct.unpack_from("<I", content)[0]
        numbers.append(read_number(cv2.imdecode(np.frombuffer(content[4:end], np.uint8), 1)))
        content = content[end:]
    assert numbers == [13, 14]
    assert client.get(f"{api}frames/3.png").status_code == 400
    edges = stored.read_clock(whole.folder).edges
    assert np.frombuffer(client.get(f"{api}clock/").content) == pytest.approx(edges[12:16] - edges[12])
    assert client.get(f"{api}media/").json()["proxy_lead"] == 0


@given(tiers(), excerpts)
def test_relabelling_all_that_an_excerpt_shows_moves_no_boundary_of_the_whole(words, excerpt):
    whole = Speech(words)
    shown = excerpt.speech_in(whole)
    renamed = Speech(tuple(word._replace(label="new") for word in shown.words))
    after = excerpt.change_to(whole, SpeechChange(shown, renamed)).applied_to(whole)
    assert [word[1:] for word in after.words] == [word[1:] for word in words]
    assert excerpt.speech_in(after) == renamed


@given(tiers(), tiers(), excerpts)
def test_splicing_replaces_only_the_excerpt(words, own, excerpt):
    after = excerpt.spliced(Speech(words), Speech(own)).words
    assert in_time_order(after, "words", slack=0) == after
    assert {word for word in words if word.end <= excerpt.start or word.start >= excerpt.end} <= set(after)
    expected = [word.label for word in own if word.start < excerpt.duration - 1e-6 and word.end > 1e-6]
    assert [word.label for word in excerpt.speech_in(Speech(after)).words] == expected


def test_two_coders_correct_two_excerpts_and_the_recording_has_both(spoken, lead, coder):
    for user, piece in ((lead, word_of(spoken, 0)), (coder, word_of(spoken, 3))):
        old = next(word for word in speech.speech_of(piece).words if word.label == piece.name)
        change = SpeechChange(Speech((old,)), Speech((old._replace(label=user.username),)))
        store.edit(user, piece, 1, change)
        store.edit(user, piece, 1, change)
        piece.refresh_from_db()
        assert piece.transcript == user.username
    assert [word.label for word in speech.speech_of(spoken).words] == ["lead", "sees", "two", "coder"]
    store.restore(coder, piece, 1)
    assert [word.label for word in speech.speech_of(spoken).words] == ["lead", "sees", "two", "sheep"]


def test_an_excerpt_is_aligned_again_by_itself(spoken, lead):
    piece = word_of(spoken, 3)
    heard, first = stored.read_sound(piece.folder), round(piece.start * stored.SAMPLE_RATE)
    assert (heard == stored.read_sound(spoken.folder)[first : first + round(piece.duration * 16000)]).all()
    aligning.align_again(lead, piece, "ship")
    runner.drain(kind="align")
    words = speech.speech_of(spoken).words
    assert (words[:3], words[3].label) == (TAKE.speech.words[:3], "ship")
    assert piece.start <= words[3].start < words[3].end <= piece.excerpt.end


def test_a_correction_that_is_made_while_the_aligner_waits_is_kept(spoken, lead, coder):
    piece = word_of(spoken, 3)
    job = aligning.align_again(lead, piece, "ship")
    old = speech.speech_of(piece).words[-1]
    store.edit(coder, piece, 1, SpeechChange(Speech((old,)), Speech((old._replace(label="cheap"),))))
    runner.drain(kind="align")
    job.refresh_from_db()
    assert speech.speech_of(spoken).words[3].label == "cheap"
    assert "were changed meanwhile, so they were kept" in job.message


def test_going_back_to_an_alignment_brings_back_its_mismatch(spoken, lead):
    with store.changing(spoken) as state:
        store.replace(
            spoken, state, TAKE.speech, "aligned", None, "Aligned", misfit="Two words were not found."
        )
    speech.store_speech(spoken, Speech(), speech.Source.FILE)
    assert store.restore(lead, spoken, 2).misfit == "Two words were not found."
