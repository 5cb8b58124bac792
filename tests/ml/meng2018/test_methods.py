import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.metrics import f1_score

from annotation.demo.synthetic.script import make_take
from annotation.domain import facs
from annotation.domain.labels import NOT_CODED, Interval, Labels
from annotation.domain.speech import Segment, Speech
from annotation.media import stored
from annotation.media.folder import ClipFolder
from models_app.ml.base import ClipData, Example, Link, Training
from models_app.ml.caching import SharedParts
from models_app.ml.features import faces
from models_app.ml.methods.meng2018 import features, frame_networks
from models_app.ml.methods.meng2018.networks import group_aus
from models_app.ml.methods.meng2018.table import EXPERT
from models_app.ml.methods.methods import METHODS
from tests.media.tracks import store_points

AUS = ("18", "24", "25")
# Synthetic lips move a frame ahead of the sound, which a dynamic network can follow only by expert links.
ROWS = {**METHODS, "dbn-a-e": replace(METHODS["dbn-a"], temporal=EXPERT)}
FROM_PHONEMES = ["dbn-a-e", "ctbn", "ctbn-f"]


@pytest.fixture(scope="module")
def fitted(examples, tmp_path_factory):
    training = Training(shared=SharedParts(tmp_path_factory.mktemp("parts")))

    @cache
    def fit(name):
        model = ROWS[name].build(AUS)
        model.fit(examples, training)
        return model

    return fit


@cache
def spoken(subject, sentence, rate=25):
    """Phonemes and labels with no recording behind them."""
    take = make_take(subject, sentence, rate)
    return Example(ClipData(f"s{subject}", f"{sentence}", None, take.clock, take.speech), take.labels)


def f1(model, example):
    return f1_score(
        example.targets(model.aus), model.predict_proba(example.recording) >= 0.5, average="macro"
    )


def copied(recording, root, faceless=slice(0)):
    folder = ClipFolder(root / "clip", root / "cache")
    shutil.copytree(recording.folder.root, folder.root, ignore=shutil.ignore_patterns("features"))
    points = np.array(stored.read_points(folder))
    points[faceless] = np.nan
    store_points(folder, points)
    return replace(recording, folder=folder)


@pytest.mark.parametrize("name", FROM_PHONEMES)
@pytest.mark.parametrize("rates", [(25,), (25, 30, 59.94)])
def test_a_network_trained_at_other_rates_serves_59_94_frames_a_second(name, rates):
    model = ROWS[name].build(facs.SPEECH_AUS)
    model.fit([spoken(n // 8, n, rates[n % len(rates)]) for n in range(24)], Training())
    assert f1(model, spoken(9, "she saw bob move my cheap blue beef", 59.94)) > 0.7


@pytest.mark.parametrize("name", FROM_PHONEMES)
def test_more_aus_than_one_network_holds_are_all_learned(name):
    def doubled(example):
        twins = dict(zip(facs.SPEECH_AUS, ("1", "2", "4", "5", "6", "7", "9"), strict=True))
        added = tuple(interval._replace(au=twins[interval.au]) for interval in example.labels.intervals)
        labels = replace(example.labels, intervals=example.labels.intervals + added)
        return Example(example.recording, replace(labels, coded=labels.aus))

    examples = [doubled(spoken(n // 8, n)) for n in range(24)]
    model = ROWS[name].build(facs.in_order(au for example in examples for au in example.labels.aus))
    model.fit(examples, Training())
    assert len(model.aus) == 14
    assert f1(model, doubled(spoken(9, "she saw bob move my cheap blue beef"))) > 0.7


def test_aus_are_grouped_by_region_when_many_and_apart_when_scored_apart():
    scored = np.ones((10, 9), bool)
    assert group_aus(["1", "12", "25"], scored[:, :3]).tolist() == [0, 0, 0]
    assert group_aus(["1", "9", "10", "12", "14", "15", "17", "18", "20"], scored).tolist() == [
        0,
        *[1] * 7,
        2,
    ]
    scored[:8, 1] = scored[:, 2] = False
    assert group_aus(["12", "25", "26", "27"], scored[:, :4]).tolist() == [0, 1, -1, 0]


def test_a_verdict_table_comes_from_subjects_that_the_classifier_did_not_see(examples):
    rng = np.random.default_rng(0)

    def guessed(example):
        frames = np.flatnonzero(rng.random(example.labels.frame_count) < 0.5).tolist()
        labels = Labels(example.labels.frame_count, tuple(Interval("25", n, n) for n in frames), {"25"})
        return Example(example.recording, labels)

    guesses = [guessed(example) for example in examples]
    model = METHODS["dbn-lbp-v"].build(["25"])
    model.fit(guesses, Training())
    assert f1(model.classifier, guesses[0]) > 0.9
    assert model.seen[0, 1, 1] == pytest.approx(model.seen[0, 0, 1], abs=0.2)


def test_fusion_without_a_face_follows_the_phonemes(fitted, examples, tmp_path):
    blind = copied(examples[0].recording, tmp_path, faceless=slice(None))
    heard = fitted("dbn-a").predict_proba(blind)
    assert fitted("dbn-lbp-av").predict_proba(blind) == pytest.approx(heard, abs=1e-5)
    assert f1(fitted("dbn-lbp-av-e"), Example(blind, examples[0].labels)) > 0.8


def test_fusion_without_phonemes_follows_the_face(fitted, examples):
    deaf = Example(replace(examples[0].recording, speech=None), examples[0].labels)
    assert f1(fitted("dbn-lbp-av-e"), deaf) > 0.8
    assert np.isnan(fitted("ctbn").predict_proba(deaf.recording)).all()


def test_a_stretch_without_a_face_is_unknown_but_a_network_in_time_bridges_its_ends(
    fitted, examples, tmp_path
):
    recording = copied(examples[0].recording, tmp_path, faceless=slice(20, 60))

    def unknown(name):
        """Of every AU. Boosting may find all that it needs for one of them in the face."""
        return np.flatnonzero(np.isnan(fitted(name).predict_proba(recording)).all(axis=1)).tolist()

    assert unknown("ada-lbp") == list(range(20, 60))
    assert unknown("dbn-lbp-v") == list(range(26, 54))
    assert unknown("ada-lbp-av") == unknown("bn-lbp-av") == []


@pytest.mark.parametrize("name", FROM_PHONEMES)
def test_a_moment_of_noise_within_a_vowel_is_not_taken_for_silence(name):
    model = ROWS[name].build(AUS)
    model.fit([spoken(n // 8, n) for n in range(24)], Training())
    example = spoken(9, "saw")
    *before, (vowel, start, end) = example.recording.speech.phones

    def lips_apart(middle):
        phones = (
            Segment(vowel, start, end),
            Segment(middle, end, end + 0.1),
            Segment(vowel, end + 0.1, end + 0.2),
        )
        recording = replace(example.recording, speech=Speech(phones=(*before, *phones)))
        return model.predict_proba(recording)[recording.clock.frame_at(end + 0.03), AUS.index("25")]

    assert lips_apart("spn") > max(0.5, lips_apart("sil") + 0.2)


def test_a_frame_that_lasts_several_steps_counts_as_one_verdict(fitted, examples):
    recording = examples[0].recording
    verdicts = np.ones((recording.clock.frame_count, len(AUS)), int)
    times = frame_networks.step_times(recording.clock, 75)
    evidence = fitted("dbn-lbp-v")._evidence(recording, verdicts, times)
    assert (evidence.aus != 1).any(axis=(1, 2)).tolist() == [True, False, False] * len(verdicts)


@pytest.mark.parametrize("name", ["dbn-a-e", "ctbn-f", "ada-mfcc"])
def test_frames_not_coded_are_not_learned_as_absent(examples, name):
    def mostly_masked(example):
        mask = Interval("25", example.labels.frame_count // 3, example.labels.frame_count - 1, NOT_CODED)
        return Example(example.recording, example.labels.overlaid([mask]))

    model = ROWS[name].build(AUS)
    model.fit([mostly_masked(example) for example in examples], Training())
    present = examples[0].labels.frames("25") == 1
    assert model.predict_proba(examples[0].recording)[present, AUS.index("25")].mean() > 0.6


def test_each_network_is_drawn_with_its_own_kinds_of_node_and_link(fitted):
    static, learned, expert = (fitted(name).graph() for name in ("bn-lbp-av", "dbn-lbp-av", "dbn-lbp-av-e"))
    assert not any(link.across_time for link in static.links)
    assert set(static.links) < set(learned.links)
    assert Link("AU25", "AU25", across_time=True) in learned.links
    assert set(expert.links) - set(learned.links) == {Link(f"AU{au}", "Phoneme", True, True) for au in AUS}
    assert list(expert.nodes.values()).count("measurement") == 4
    assert set(fitted("dbn-lbp-v").graph().nodes.values()) == {"au", "measurement"}
    assert fitted("ctbn").graph().nodes == {
        "Phoneme": "phoneme",
        "AU18 + AU24 + AU25": "au",
        "Phoneme measured": "measurement",
    }
    assert {Link("AU24", "Phoneme"), Link("Phoneme", "AU24")} < set(fitted("ctbn-f").graph().links)


@pytest.mark.parametrize(
    ("name", "array", "spoil"),
    [
        ("ada-lbp", "features", lambda array: array + 2891),
        ("dbn-a", "rate", lambda array: array * 1e9),
        ("dbn-a", "group0.next.1", lambda array: array * np.nan),
        ("dbn-a", "group0.next.1", lambda array: array.repeat(40, axis=0)),
        ("ctbn", "group0.aus", lambda array: array * 1e9),
        ("ctbn", "groups", lambda array: array + 1),
    ],
)
def test_arrays_that_do_not_fit_the_method_are_refused(fitted, name, array, spoil):
    arrays = fitted(name).to_arrays()
    with pytest.raises(ValueError, match=r"fit|faster|empty"):
        ROWS[name].build(AUS).load_arrays({**arrays, array: spoil(arrays[array])})


def test_aligned_faces_keep_the_eyes_in_place_while_the_head_sways(examples):
    for example in examples:
        band = features.mapped(example.recording, "face").reshape(-1, *faces.LARGE)[:, 31:40]
        columns = band.astype(float).mean(axis=1)
        pupils = 18 + columns[:, 18:32].argmin(axis=1), 64 + columns[:, 64:78].argmin(axis=1)
        assert np.ptp(pupils, axis=1).max() <= 3
        assert np.mean(pupils, axis=1) == pytest.approx([24, 72], abs=2.5)


def test_features_are_computed_once_and_occluded_ones_kept_apart(examples, tmp_path):
    recording = copied(examples[0].recording, tmp_path)
    clean, occluded = (
        np.array(features.mapped(replace(recording, occluded=o), "lbp")) for o in (False, True)
    )
    recording.folder.original.unlink()
    assert (features.mapped(recording, "lbp") == clean).all()
    changed = (clean != occluded).reshape(-1, 7, 7 * 59).any(axis=2)
    assert changed[:, 3:].any(axis=1).all()
    assert not changed[:, :3].any()


def test_a_large_study_trains_on_a_sample_whose_rows_keep_their_labels(examples, monkeypatch):
    every = features.training_frames(examples, ["mfcc"], AUS, seed=0)
    monkeypatch.setattr(features, "MAX_TRAINING_FRAMES", 50)
    sample = features.training_frames(examples, ["mfcc"], AUS, seed=0)
    rows, all_rows = ({*map(tuple, np.hstack([*frames.parts, frames.targets]))} for frames in (sample, every))
    assert len(sample.targets) == 50
    assert rows < all_rows
