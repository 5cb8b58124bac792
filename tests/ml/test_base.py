"""What holds for every method in the table."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from annotation.domain.labels import SUGGESTED, UNSCORABLE, Interval, Labels
from models_app.ml.base import Example, Training
from models_app.ml.caching import SharedParts
from models_app.ml.cross_validation import plan_trials
from models_app.ml.methods.method import PUBLISHED
from models_app.ml.methods.methods import METHODS
from models_app.ml.metrics import HeldOut
from models_app.ml.storage import load_model, save_model
from tests.ml.labelling import shuffled
from tests.ml.meng2018.brief import brief_training

AUS = ("24", "25")


@pytest.fixture(scope="module", params=METHODS.values(), ids=list(METHODS))
def method(request):
    if not request.param.installed:
        pytest.skip(f"needs the optional {request.param.missing[0]}")
    with brief_training(cnn=request.param.needs_torch):
        yield request.param


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("parts")


@pytest.fixture(scope="module")
def few(examples):
    """One clip of each subject."""
    return examples[::2]


@pytest.fixture(scope="module")
def model(method, few, scratch):
    model = method.build(AUS)
    model.fit(few[:2], Training(shared=SharedParts(scratch)))
    return model


@pytest.fixture(scope="module")
def lacking(few, without):
    return [without(few[2].recording, *what) for what in (["sound"], ["face"], ["sound", "face"])]


def check_output(model, recording):
    probabilities, labels = HeldOut.by(model, recording)
    assert probabilities.shape == (recording.clock.frame_count, len(model.aus))
    assert not (probabilities < 0).any() and not (probabilities > 1).any()
    assert labels.frame_count == recording.clock.frame_count
    assert all(i.provenance == SUGGESTED and i.au in labels.coded for i in labels.intervals)
    return probabilities


def test_lips_that_part_are_more_probable_than_closed_ones_at_any_frame_rate(model, few, fast):
    for example in (few[2], fast):
        parted, truth = check_output(model, example.recording)[:, 1], example.labels.frames("25")
        assert np.nanmean(parted[truth == 1]) > np.nanmean(parted[truth == 0])


def test_a_clip_without_sound_or_a_face_is_no_error(model, lacking):
    for recording in lacking:
        check_output(model, recording)


def test_a_stored_model_gives_the_same_output(method, model, few, tmp_path):
    save_model(tmp_path / "model.zip", model, {"method": method.name})
    loaded, manifest = load_model(tmp_path / "model.zip")
    before, after = (HeldOut.by(one, few[2].recording) for one in (model, loaded))
    np.testing.assert_allclose(after.probabilities, before.probabilities, atol=1e-6)
    assert (after.labels, loaded.graph(), manifest["aus"]) == (before.labels, model.graph(), list(AUS))


def test_shuffling_the_test_subjects_labels_changes_nothing_in_their_fold(method, model, few, scratch):
    changed = [*few[:2], Example(few[2].recording, shuffled(few[2].labels))]
    trials = plan_trials([method], changed, AUS, (), False, 0, scratch)
    trials[0].outcome()  # It learns from the shuffled labels, and leaves its parts to be shared.
    (held_out,) = trials[2].outcome().values()
    expected = HeldOut.by(model, few[2].recording)
    np.testing.assert_allclose(held_out.probabilities, expected.probabilities, atol=1e-6)
    assert held_out.labels == expected.labels


def test_one_clip_with_an_au_unseen_and_one_unscored_can_be_learned_from(method, few, scratch):
    count = few[0].labels.frame_count
    labels = Labels(count, (Interval("24", 0, 9, UNSCORABLE),), frozenset(["24"]))
    model = method.build(AUS)
    model.fit([replace(few[0], labels=labels)], Training(shared=SharedParts(scratch)))
    probabilities = check_output(model, few[0].recording)
    # The default model starts from what needs no labels, and so little does not move it.
    if method.group == PUBLISHED:
        assert not (probabilities > 0.5).any()


def test_listing_the_methods_loads_no_heavy_library():
    script = "import sys, models_app.ml.methods.methods; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "scipy", "cv2", "av", "pgmpy", "torch", "django"} & set(loaded.split())
