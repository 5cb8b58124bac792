"""Training starts from the default that needs no labels."""

from dataclasses import replace

import numpy as np

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.labels import NOT_CODED, Interval, Labels
from models_app.ml.base import Training
from models_app.ml.marks import Marks, count_marks, telling
from models_app.ml.methods.fusion.blending import DEFAULT_ALONE, Blend, DefaultOdds, choose_blend
from models_app.ml.methods.methods import FUSION
from models_app.ml.methods.priors.model import Priors
from models_app.ml.metrics import HeldOut
from models_app.ml.storage import load_model, save_model
from tests.ml.labelling import f1, labels_from

AUS = ("12", "18", "24", "25")


def trained(examples, aus=AUS):
    model = FUSION.build(aus)
    model.fit(examples, Training())
    return model


def suggested(model, example):
    return HeldOut.by(model, example.recording).labels


def test_labels_that_teach_nothing_leave_the_defaults_suggestions(examples):
    model = trained(
        [replace(e, labels=Labels(e.labels.frame_count, (), frozenset(AUS))) for e in examples[:4]]
    )
    assert suggested(model, examples[4]) == suggested(Priors(None, AUS), examples[4])


def test_one_subject_changes_nothing_for_another(examples):
    assert suggested(trained(examples[:2]), examples[4]) == suggested(Priors(None, AUS), examples[4])


def test_a_lab_that_codes_an_au_its_own_way_is_followed(examples):
    own_way = [replace(e, labels=labels_from({"12": e.labels.frames("25") > 0})) for e in examples]
    assert f1(suggested(trained(own_way[:4], ["12"]), own_way[4]), own_way[4].labels, "12") > 0.8


def test_a_gain_in_one_subject_alone_does_not_move_the_default():
    truth, subjects = np.arange(400) % 2, np.arange(400) // 100
    right = np.where(truth, 2.0, -2.0)
    wrong_in_one, wrong_in_all = np.where(subjects == 0, -right, right), np.full(400, -1.5)
    learned = np.where(subjects == 1, -right, right) * 3
    assert choose_blend(learned, DefaultOdds(wrong_in_one, wrong_in_one), truth, subjects) == DEFAULT_ALONE
    assert choose_blend(right, DefaultOdds(wrong_in_all, wrong_in_all), truth, subjects) == Blend(0.65)


def test_what_was_learned_seldom_wins_by_luck_when_it_is_no_better():
    random, subjects = np.random.default_rng(0), np.arange(240) // 20

    def moves():
        truth = (random.random(240) < 0.3).astype(int)
        default = np.where(truth, 1.5, -1.5) + 1.5 * random.standard_normal(240)
        learned = default + random.standard_normal(240)
        return choose_blend(learned, DefaultOdds(default, default), truth, subjects) != DEFAULT_ALONE

    assert sum(moves() for _ in range(400)) <= 4


def test_labels_on_scattered_frames_are_not_one_frame_events(examples):
    def scattered(example):
        count = example.labels.frame_count
        gaps = [Interval("25", at + 1, min(at + 2, count - 1), NOT_CODED) for at in range(0, count - 1, 3)]
        return replace(example, labels=example.labels.overlaid(gaps))

    assert count_marks(np.array([1, -1, 0, -1, 1]), np.ones(5, bool), FrameClock.steady(5, 25)) == (0, 0)
    model = trained([scattered(example) for example in examples[:4]], ["25"])
    assert not model.marks()["25"].in_vain
    assert f1(suggested(model, examples[4]), examples[4].labels, "25") > 0.9


def test_an_au_that_is_found_but_not_to_the_frame_is_not_withheld():
    marks = dict.fromkeys(["4", "17"], Marks(40, 40))
    assert telling(marks, {"4": 0.8, "17": 0.1}).keys() == {"17"}


def test_a_model_that_was_stored_without_the_default_stays_without_it(examples):
    arrays = trained(examples[:4]).to_arrays()
    model = FUSION.build(AUS)
    model.load_arrays({name: arrays[name] for name in arrays.keys() - {"blends", "f1", "only_subject"}})
    labels = suggested(model, examples[4])
    assert "12" not in labels.coded and {interval.intensity for interval in labels.intervals} == {""}
    assert "blends" not in model.to_arrays()


def test_a_studys_own_code_is_learned_from_its_region_and_stored_with_it(examples, tmp_path):
    code = facs.placed("agape", "Lower face")
    coded = [replace(e, labels=labels_from({code: e.labels.frames("25") > 0})) for e in examples]
    save_model(tmp_path / "model.zip", trained(coded[:4], [code]), {"method": FUSION.name})
    model, _ = load_model(tmp_path / "model.zip")
    assert model.encoder.channels == ["mouth", "phonemes", "sound"]
    assert f1(suggested(model, coded[4]), coded[4].labels, code) > 0.9
