"""Words are recognised only in a study of speech, or when someone asks."""

import pytest
from django.core.management import call_command

from annotation import speech
from annotation.jobs import runner
from annotation.media.alignment import sphinx
from annotation.models import Study
from annotation.speech import aligning, overview
from annotation.studies import studies
from tests import factories
from tests.speech.examples import TAKE

PAGE = "/studies/speech/phonemes/"


@pytest.fixture
def study(db):
    return studies.create_study(None, "speech", kind="pain")


@pytest.fixture
def listened_to(monkeypatch):
    stretches = []
    monkeypatch.setattr(sphinx, "recognise", lambda samples: stretches.append(samples) or TAKE.transcript)
    return stretches


def state(clip):
    speech.align_later(clip.study)
    runner.drain(kind="align")
    speech.align_missing([clip])
    return overview.standing(clip)["state"]


@pytest.mark.parametrize(
    ("fields", "recognises"),
    [
        ({}, True),
        ({"kind": "speech", "aus": ["4", "12", "25"]}, True),
        ({"kind": "own", "aus": ["12", "18", "25"]}, True),
        ({"kind": "emotion", "recognition": "always"}, True),
        ({"kind": "emotion"}, False),
        ({"kind": "pain"}, False),
        ({"protocol": "standard"}, False),
        ({"aus": ["1", "4", "12", "25", "26"]}, False),
        ({"recognition": "never"}, False),
        ({"language": "other", "recognition": "always"}, False),
    ],
)
def test_only_a_study_of_speech_recognises_words_unasked(db, fields, recognises):
    assert studies.create_study(None, "new", **fields).recognises_words == recognises


@pytest.mark.services
def test_a_pain_study_aligns_a_transcript_and_otherwise_leaves_the_sound_alone(lead, clip, listened_to):
    assert (state(clip), list(overview.problems(clip.study))) == ("no transcript", [])
    assert "notice warn" not in factories.client_of(lead).get(f"{PAGE}s1/c1/").text
    for transcript, expected in (("", "no transcript"), (TAKE.transcript, "aligned"), ("", "aligned")):
        aligning.set_transcript(lead, clip, transcript)
        assert state(clip) == expected
    assert not listened_to


@pytest.mark.services
@pytest.mark.parametrize("by", ["page", "API", "command", "setting"])
def test_a_lead_can_ask_for_the_words(lead, clip, listened_to, by):
    client = factories.client_of(lead)
    assert "Recognise the words of 1 clip<" in client.get(PAGE).text
    if by == "page":
        client.post(PAGE, {"recognise": "on"})
    elif by == "API":
        client.post("/api/studies/speech/align/", {}, "application/json")
    elif by == "command":
        call_command("align", "speech", "--no-recognise")
        assert not listened_to
        call_command("align", "speech")
    else:
        Study.objects.update(recognition="always")
        clip.study.refresh_from_db()
    assert (state(clip), len(listened_to)) == ("a guess", 1)
