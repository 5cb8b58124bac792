"""The default without labels behind the real tracker, on real people."""

import pytest

from models_app.ml.methods.priors.model import Priors
from models_app.ml.methods.priors.rest import find_rest
from models_app.ml.methods.priors.table import TABLE
from models_app.ml.speech_activity.lane import lips_are_still
from tests.ml.rules.posing import events
from tests.ml.rules.test_real_faces import tracked


@pytest.fixture
def person(shared, tmp_path):
    return lambda subject, take=1: tracked(tmp_path, shared / f"data/expressions/{subject}/take{take}.mp4")


def test_a_frown_that_never_lets_up_is_4_and_neither_rest_nor_shut_eyes(person):
    clip = person("e02", 2)
    assert events(clip, Priors, ["4", "43"]) == {"4": [(0, clip.clock.frame_count - 1)]}
    assert "brows" in find_rest(clip, TABLE.norms).never_relaxed
    assert not lips_are_still(clip).any()


def test_a_silent_grin_with_darting_eyes_is_not_speech(person):
    clip = person("e14")
    found = events(clip, Priors, ["1", "4", "12", "20", "61", "62"])
    assert found.keys() == {"12", "61", "62"}
    assert found["61"][0] < found["62"][0]
    assert lips_are_still(clip).all()


def test_staring_eyes_are_5_and_do_not_look_down(person):
    assert events(person("e16"), Priors, ["5", "64"]).keys() == {"5"}
