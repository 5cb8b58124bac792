"""Code 50 from the sound and the lips, in a study that has no phonemes."""

import numpy as np
import pytest

from annotation.media import stored
from annotation.models.speech import StoredSpeech
from annotation.studies import studies
from models_app.ml.speech_activity.lane import heard
from models_app.prefill.prefill import prefill_study
from tests.ml.rules.working import agreement, suggested


@pytest.fixture
def study(db):
    return studies.create_study(None, "speech", kind="pain")


@pytest.fixture
def clip(add_take):
    clip = add_take(0)
    StoredSpeech.objects.all().delete()
    return clip


def speaking(clip):
    prefill_study(clip.study)
    assert not StoredSpeech.objects.exists()
    return suggested(clip).frames("50")


def test_a_voice_with_moving_lips_is_speech(clip, takes):
    assert agreement(speaking(clip) > 0, heard(takes[0][0].speech, takes[0][0].clock) > 0) > 0.85


def test_lips_that_move_in_a_quiet_room_are_not_speech_and_nor_is_a_knock(clip):
    room = np.random.default_rng(0).normal(0, 30, len(stored.read_sound(clip.folder)))
    room[16000:16800] *= 100
    room.astype("<i2").tofile(clip.folder.root / stored.SOUND)
    assert (speaking(clip) == 0).all()
