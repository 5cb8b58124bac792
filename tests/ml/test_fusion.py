from dataclasses import replace

import numpy as np
import pytest

from annotation.demo.synthetic.face import draw_frames
from annotation.demo.synthetic.script import make_take
from annotation.domain.clock import FrameClock
from annotation.domain.labels import NOT_CODED, Interval, Labels
from models_app.ml.base import ClipData, Example, NeutralFrame, Training
from models_app.ml.features.appearance import looks
from models_app.ml.features.regions import MOUTH, resting
from models_app.ml.methods.fusion import sample
from models_app.ml.methods.fusion.decoding import events, without_clashes
from models_app.ml.methods.fusion.model import MAX_FRAMES, Fusion
from models_app.ml.methods.methods import FUSION
from models_app.ml.methods.priors.evidence import Table
from models_app.ml.methods.priors.table import TABLE
from models_app.ml.metrics import HeldOut
from tests.ml.conftest import example_of
from tests.ml.labelling import f1, labels_from, shuffled


def fitted(examples, aus=("24", "25")):
    """With an empty table, so that all that it suggests was learned."""
    model = Fusion(None, aus, Table(TABLE.norms, {}))
    model.fit(examples, Training())
    return model


def suggestions(model, recording):
    return HeldOut.by(model, recording).labels


@pytest.fixture(scope="module")
def model(examples):
    return fitted(examples[:4])


def test_it_finds_the_events_of_a_new_subject_at_either_frame_rate(model, examples, fast):
    for example in (examples[4], fast):
        labels = suggestions(model, example.recording)
        assert f1(labels, example.labels, "25") > 0.9
        assert len(labels.events("25")) <= len(example.labels.events("25"))


@pytest.mark.parametrize("lacking", ["sound", "face"])
def test_without_one_channel_it_equals_a_model_that_never_had_it(model, examples, without, lacking):
    other = fitted([replace(e, recording=without(e.recording, lacking)) for e in examples[:4]])
    recording = without(examples[4].recording, lacking)
    np.testing.assert_allclose(model.predict_proba(recording), other.predict_proba(recording), atol=1e-4)
    assert f1(suggestions(model, recording), examples[4].labels, "25") > 0.8


def test_a_stored_model_for_other_features_is_refused(model):
    arrays = model.to_arrays()
    with pytest.raises(ValueError, match="do not fit"):
        FUSION.build(model.aus).load_arrays(arrays | {"encoder.mouth.0": arrays["encoder.mouth.0"][1:]})


def test_with_no_evidence_the_aus_stay_not_coded(model, examples, without):
    assert not suggestions(model, without(examples[4].recording, "sound", "face")).coded


def test_an_occluded_mouth_is_not_looked_at(model, examples, without):
    recording = examples[4].recording
    hidden, absent = replace(recording, occluded=True), without(recording, "face")
    np.testing.assert_array_equal(model.predict_proba(hidden), model.predict_proba(absent))


def test_frames_that_were_not_coded_are_not_learned_as_absent(examples):
    def partly(example):
        first, last = example.labels.events("25")[0]
        return replace(example, labels=example.labels.overlaid([Interval("25", first, last, NOT_CODED)]))

    uncoded = [replace(e, labels=Labels(e.labels.frame_count)) for e in examples[1:4:2]]
    model = fitted([partly(examples[0]), examples[2], *uncoded])
    assert f1(suggestions(model, examples[0].recording), examples[0].labels, "25") > 0.9


def test_a_subjects_own_labels_move_the_suggestions_their_way(model, examples):
    def never_pressed(example):
        return replace(example, labels=labels_from({"24": np.zeros(example.labels.frame_count, bool)}))

    recording, pressed = examples[5].recording, examples[5].labels.frames("24") > 0
    before = model.predict_proba(recording)
    after = model.adapted([never_pressed(examples[4])]).predict_proba(recording)
    assert after[pressed, 0].mean() < before[pressed, 0].mean() - 0.1
    np.testing.assert_array_equal(after[:, 1], before[:, 1])
    np.testing.assert_array_equal(model.predict_proba(recording), before)


def test_intensity_is_suggested_only_where_the_labels_have_it(examples):
    def graded(example):
        wide = example.labels.frames("26") + example.labels.frames("27") > 0
        lanes = labels_from({"25": (example.labels.frames("25") > 0) & ~wide}), labels_from({"25": wide})
        parts = [
            i._replace(intensity=grade)
            for lane, grade in zip(lanes, "AE", strict=True)
            for i in lane.intervals
        ]
        return replace(example, labels=example.labels.overlaid(parts))

    model = fitted([graded(example) for example in examples[:4]])
    two, my_map = (suggestions(model, example.recording) for example in examples[4:])
    assert two.lane("25")[-1].intensity < my_map.lane("25")[-1].intensity
    assert {interval.intensity for interval in two.lane("24")} == {""}


def test_raised_brows_are_learned_from_the_picture_alone(tmp_path, monkeypatch, without):
    def raised(take):
        return (np.arange(take.clock.frame_count) + 5 * take.subject) % 16 < 6

    def drawn(take):
        for picture, up in zip(draw_frames(take), raised(take), strict=True):
            picture[104:132, 172:308] = picture[104 + 6 * up : 132 + 6 * up, 172:308]
            yield picture

    monkeypatch.setattr("annotation.demo.synthetic.writing.draw_frames", drawn)
    lanes = [labels_from({"2": raised(make_take(subject, "two"))}) for subject in range(3)]
    *train, test = (replace(example_of(tmp_path, s, "c", "two"), labels=lanes[s]) for s in range(3))
    model = fitted(train, ["2"])
    assert f1(suggestions(model, test.recording), test.labels, "2") > 0.8
    assert np.isnan(model.predict_proba(without(test.recording, "face"))).all()


def test_it_can_tell_which_aus_it_cannot_learn(examples):
    marks = fitted([replace(e, labels=shuffled(e.labels, ["24"])) for e in examples]).marks()
    assert marks["25"].saved > 0.8 > 0.3 > marks["24"].saved


def test_a_coders_neutral_frame_decides_what_rest_is(examples):
    recording, open_frame = examples[0].recording, int(np.argmax(examples[0].labels.frames("27") > 0))
    chosen = replace(recording, neutral=NeutralFrame(recording.folder, open_frame + 1))
    assert resting(chosen, MOUTH)[0] > resting(recording, MOUTH)[0] + 1


def test_appearance_is_the_same_in_a_mirror_and_in_dimmer_light():
    pictures = np.random.default_rng(0).integers(50, 125, (2, 32, 48, 3), np.uint8) * 2
    for changed, tolerance in ((pictures[:, :, ::-1], 1e-4), (pictures // 2, 0.02)):
        np.testing.assert_allclose(np.hstack(looks(changed)), np.hstack(looks(pictures)), atol=tolerance)


def test_decoding_closes_weak_gaps_and_drops_weak_events_but_never_bridges_missing_frames():
    odds = np.array([-3, 0.2, -3, 3, -0.2, 3, np.nan, 3, -0.1])
    assert events(odds, FrameClock.steady(9, 25), 0.02).tolist() == [0, 0, 0, 1, 1, 1, 0, 1, 0]


def test_of_two_aus_that_cannot_occur_together_the_more_probable_stays():
    odds = np.array([[2, 1, 1], [1, 1, 3], [1, 1, -1]])
    assert without_clashes(["24", "18", "25"], odds > 0, odds).tolist() == [[1, 1, 0], [0, 1, 1], [1, 1, 0]]


def test_a_large_study_is_sampled_without_losing_its_rarest_au():
    count = 10 * MAX_FRAMES
    labels = Labels(count, (Interval("27", 123_456, 123_460),), frozenset(["27"]))
    drawn = sample.draw_sample(
        [Example(ClipData("s", "c", None, FrameClock.steady(count, 25)), labels)], ["27"], 0, MAX_FRAMES
    )
    assert len(drawn.targets) == pytest.approx(MAX_FRAMES, rel=0.01)
    assert drawn.targets.sum() == 5
