from dataclasses import replace

import numpy as np

from annotation.domain.speech import Segment, Speech
from annotation.media.folder import ClipFolder
from models_app.ml.base import NeutralFrame
from models_app.ml.methods.priors.model import Priors
from tests.ml.rules.posing import events

SPEECH_AUS = ("18", "20", "22", "24", "25", "26", "27")


def saying(phone, start=2, end=3):
    return Speech(phones=(Segment(phone, start, end),))


def test_the_lips_press_for_b_before_it_is_heard(poser):
    recording = poser.recording([poser.rest] * 100, speech=saying("B", 2, 2.12))
    ((onset, offset),) = events(recording, Priors, SPEECH_AUS)["24"]
    assert 46 <= onset < 50 <= offset <= 53


def test_slight_rounding_counts_during_uw_and_not_in_silence(poser):
    recording = poser.showing(poser.posed(I=(3, 0), J=(-3, 0)))
    recording = replace(recording, neutral=NeutralFrame(recording.folder, 0))
    assert "18" not in events(recording, Priors, SPEECH_AUS)
    assert "18" in events(replace(recording, speech=saying("UW1")), Priors, SPEECH_AUS)


def test_an_open_mouth_outweighs_a_wrong_phone(poser):
    recording = poser.showing(poser.posed(**dict.fromkeys("LOM", (0, 12))), speech=saying("M", 2.3, 2.6))
    assert events(recording, Priors, SPEECH_AUS).keys() == {"25", "26"}


def test_a_voice_suggests_nothing_where_no_face_is_seen(poser):
    gone = poser.rest * np.nan
    for recording in (poser.showing(gone), poser.recording([gone] * 100)):
        assert events(replace(recording, speech=saying("UW", 2.2, 2.8)), Priors, SPEECH_AUS) == {}


def test_phones_serve_alone_when_the_face_could_not_be_tracked(poser, tmp_path):
    recording = poser.recording([poser.rest] * 100, speech=saying("AA"))
    untracked = replace(recording, folder=ClipFolder(tmp_path / "untracked", tmp_path))
    assert np.allclose(events(untracked, Priors, SPEECH_AUS)["25"], [(50, 74)], atol=1)
