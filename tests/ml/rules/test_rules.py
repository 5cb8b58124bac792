from dataclasses import replace

import numpy as np
import pytest

from models_app.ml.base import NeutralFrame
from models_app.ml.features import geometry
from models_app.ml.methods.rules import paper
from models_app.ml.methods.rules.explanations import NAMES
from models_app.ml.methods.rules.language import Test as Comparison
from models_app.ml.methods.rules.model import Rules
from models_app.ml.methods.rules.neutral import neutral_frame
from tests.ml.rules.posing import events, turned

PAPER = "1 2 4 5 6 7 8 12 13 15 18 20 23 24 25 26 27 28 35 38 39 41".split(" ")  # noqa: SIM905


def both(right, left, x, y):
    """The same move on each side; x is outwards."""
    return {right: (-x, y), left: (x, y)}


def jaw(drop):
    return dict.fromkeys("LOM", (0, drop))


# The AUs that each pose must give, and no others.
POSES = {
    "1": both("D", "D1", 0, -5),
    "2": both("E", "E1", 0, -6),
    "4": both("D", "D1", -2.5, 0),
    "5": both("F", "F1", 0, -4),
    "7": both("G", "G1", 0, -2.2),
    "8": {"K": (0, 4), "N": (0, 4), "L": (0, 4), "O": (0, 4), "M": (0, 8)},
    "6 12": both("I", "J", 9, -9),
    "6 13": both("I", "J", 0, -9),
    "15": both("I", "J", 0, 8),
    "18": both("I", "J", -5, 0),
    "20": both("I", "J", 5, 0),
    "23 24": {"K": (0, 2.5), "L": (0, -2.5)},
    "25": {"L": (0, 5), "O": (0, 5)},
    "25 26": jaw(9),
    "25 27": jaw(25),
    "28": {"K": (0, 7), "L": (0, -8)},
    "35": both("I", "J", -13, 0),
    "38": both("H", "H1", 3, 0),
    "39": both("H", "H1", -3, 0),
    "41": both("F", "F1", 0, 3.2),
}


def test_the_table_has_the_papers_22_rules_over_its_22_points():
    assert list(paper.RULES) == [*PAPER, "43", "45"]
    assert {au for aus in POSES for au in aus.split()} == set(PAPER)
    used = {end for rule in paper.RULES.values() for d in rule.distances for end in geometry.DISTANCES[d]}
    assert len(used) == 22


def test_every_distance_that_a_rule_tests_has_a_name_for_coders():
    rules = paper.RULES.values()
    assert {test.distances for rule in rules for way in rule.alternatives for test in way} <= NAMES.keys()


def test_a_mistyped_rule_is_refused():
    with pytest.raises(ValueError, match="IJ wider"):
        Comparison.parse("IJ wider")


@pytest.mark.parametrize("aus", POSES)
def test_a_pose_gives_its_aus_and_no_others_even_on_a_turned_head(poser, aus):
    found = events(poser.showing(turned(poser.posed(**POSES[aus]), 5, -6, 15)))
    # The paper's lips towards each other have the jaw parted.
    assert set(found) - {"26" if aus == "8" else ""} == set(aus.split())
    assert np.allclose(found[aus.split()[-1]], [(50, 74)], atol=1)


@pytest.mark.parametrize("rate", [25, 60])
def test_a_short_closure_is_a_blink_and_a_long_one_is_eye_closure(poser, rate):
    shut = poser.posed(**both("F", "F1", 0, 0.9 * poser.length("FG")))
    assert set(events(poser.showing(shut, 0.16, rate))) == {"45"}
    assert set(events(poser.showing(shut, 1, rate))) == {"43"}


@pytest.mark.parametrize("noise", [0, 0.3, 1])
@pytest.mark.parametrize("swing", [0, 25])
def test_head_movement_and_tracker_noise_give_no_events(poser, swing, noise):
    random = np.random.default_rng(0)
    meshes = [
        turned(poser.rest, *swing * np.sin([5 * t, 2 * t, t])) * (1 + swing / 60 * np.sin(t))
        + random.normal(0, noise, poser.rest.shape)
        for t in np.arange(150) / 25
    ]
    assert events(poser.recording(meshes)) == {}


def test_certainty_falls_when_the_head_turns_away_or_fixed_points_stray(poser):
    open_mouth = poser.posed(**jaw(9))
    assert "25" in events(poser.showing(turned(open_mouth, yaw=15)))
    assert events(poser.showing(turned(open_mouth, yaw=60))) == {}
    assert "25" not in events(poser.showing(poser.posed(**jaw(9), I=(14, 0), J=(14, 0))))


def test_frames_without_a_face_get_no_probability(poser):
    chances = Rules(None, ["25"]).predict_proba(poser.showing(poser.rest * np.nan))[:, 0]
    assert np.flatnonzero(np.isnan(chances)).tolist() == list(range(50, 75))


def test_the_neutral_frame_is_found_when_a_clip_starts_with_parted_then_pressed_lips(poser):
    parted, pressed = poser.posed(**jaw(9)), poser.posed(**POSES["23 24"])
    recording = poser.recording([parted] * 40 + [pressed] * 15 + [poser.rest] * 20)
    assert neutral_frame(recording).frame >= 55
    assert events(recording)["25"][0][0] == 0


def test_the_neutral_frame_may_lie_in_another_clip_of_the_subject(poser):
    resting, smiling = poser.recording([poser.rest] * 20), poser.posed(**POSES["6 12"], **jaw(6))
    recording = poser.recording([smiling] * 50)
    recording = replace(recording, subject_folders=(recording.folder, resting.folder))
    assert neutral_frame(recording).folder == resting.folder
    assert events(recording)["12"] == [(0, 49)]


def test_a_coders_neutral_frame_is_used_unless_it_shows_no_face(poser):
    raised = poser.posed(**POSES["1"])
    recording = poser.recording([raised] * 60 + [poser.rest] * 15 + [raised * np.nan])
    assert "1" not in events(recording)
    assert events(replace(recording, neutral=NeutralFrame(recording.folder, 70)))["1"] == [(0, 59)]
    assert neutral_frame(replace(recording, neutral=NeutralFrame(recording.folder, 75))).frame < 60
