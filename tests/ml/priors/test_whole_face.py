"""The default without labels, on faces posed by moving points."""

from dataclasses import replace

import numpy as np
import pytest

from models_app.ml.base import NeutralFrame
from models_app.ml.features import gaze
from models_app.ml.features.geometry import MIRROR
from models_app.ml.features.measures import COLUMN, MEASURES, from_points
from models_app.ml.methods.priors.change import face_change
from models_app.ml.methods.priors.model import Priors
from models_app.ml.methods.priors.rest import find_rest
from models_app.ml.methods.priors.table import TABLE
from models_app.ml.metrics import HeldOut
from tests.ml.rules.posing import events, turned

AUS = [*(au for au in TABLE.rows if au not in ("61", "62", "63", "64")), "45", "73"]
BROW, UPPER_LID = (55, 107, 65, 66, 105, 52, 53, 63), (158, 159, 160)


def moved(mesh, points, down, outwards=0, sides="RL"):
    mesh = mesh.copy()
    for side, indices, way in (("R", list(points), -1), ("L", [MIRROR[point] for point in points], 1)):
        mesh[indices, :2] += np.multiply((way * outwards, down), side in sides)
    return mesh


def found(clip):
    return events(clip, Priors, AUS)


def known(clip):
    """With the first frame chosen as neutral."""
    return replace(clip, neutral=NeutralFrame(clip.folder, 0))


def suggested(clip, au):
    return HeldOut.by(Priors(None, AUS), clip).labels.lane(au)


def lids_at(poser, share):
    opening = from_points(poser.rest[None], (1, 1))[0, COLUMN["eye opening"], 0]
    return moved(poser.rest, UPPER_LID, (1 - share) * opening)


def test_the_table_uses_only_measures_that_exist():
    assert {name for row in TABLE.rows.values() for name in row.measures} <= {*MEASURES, *gaze.NAMES}


def test_a_face_at_rest_gives_nothing(poser):
    assert found(poser.recording([poser.rest] * 75)) == {}


def test_brows_that_rise_further_get_a_higher_intensity(poser):
    slight, strong = (suggested(known(poser.showing(moved(poser.rest, BROW, -up))), "1") for up in (5, 11))
    assert np.allclose([slight[0].onset, slight[0].offset], [50, 74], atol=2)
    assert "B" <= slight[0].intensity < strong[0].intensity
    assert slight[0].side == ""


@pytest.mark.parametrize("side", "RL")
def test_one_raised_brow_gets_the_subjects_side(poser, side):
    (event,) = suggested(known(poser.showing(moved(poser.rest, BROW, -7, sides=side))), "2")
    assert event.side == side


def test_a_smile_with_closed_lips_is_12_and_not_20(poser):
    assert found(poser.showing(moved(poser.rest, [61], -5, outwards=6))).keys() == {"12"}


def test_low_brows_on_smooth_skin_are_not_a_frown_from_end_to_end(poser):
    low = moved(poser.rest, BROW, 7)
    assert not {"4", "7"} & found(poser.recording([low] * 75)).keys()
    assert "4" in found(poser.showing(low))


def test_minutes_of_video_and_a_coders_choice_count_for_more_than_seconds(poser):
    upturned = moved(poser.rest, [61], -5, outwards=6)
    brief, long = (poser.recording([upturned] * 5 * seconds, rate=5) for seconds in (3, 180))
    assert "12" in found(brief)
    assert found(long) == found(known(brief)) == {}
    assert [find_rest(clip, TABLE.norms).never_relaxed for clip in (brief, long)] == [["mouth"], []]


def test_each_region_finds_its_rest_where_it_is_relaxed(poser):
    smiling, raised = moved(poser.rest, [61], -6, outwards=6), moved(poser.rest, BROW, -8)
    regions = find_rest(poser.recording([smiling] * 40 + [raised] * 40), TABLE.norms).regions
    assert regions["brows"].frame.frame < 40 <= regions["mouth"].frame.frame


@pytest.mark.parametrize(
    ("share", "seconds", "wanted"),
    [(0.05, 1, {"43"}), (0.05, 0.2, {"45"}), (0.4, 0.12, {"45"}), (0.45, 1, set())],
)
def test_shut_eyes_and_blinks_are_told_from_lowered_lids(poser, share, seconds, wanted):
    assert found(poser.showing(lids_at(poser, share), seconds)).keys() & {"43", "45"} == wanted


@pytest.mark.parametrize(
    ("au", "pose"),
    {
        "51": {"yaw": -28}, "52": {"yaw": 28}, "53": {"pitch": -28},
        "54": {"pitch": 22}, "55": {"roll": 20}, "56": {"roll": -20},
    }.items(),
)  # fmt: skip
def test_a_head_position_gets_its_code_and_no_other(poser, au, pose):
    assert found(poser.showing(turned(poser.rest, **pose))).keys() == {au}


def test_a_lost_face_and_parts_beyond_the_pictures_edge_get_visibility_codes(poser):
    assert found(poser.showing(poser.rest * np.nan)) == {"73": [(50, 74)]}
    smiling = moved(poser.rest, [61], -6, outwards=6)
    assert found(poser.showing(smiling + np.array([0, 205 - smiling[[0, 61], 1].min(), 0]))).keys() == {"72"}


def test_a_wide_open_mouth_is_26_in_a_study_that_does_not_code_27(poser):
    clip = poser.showing(poser.posed(**dict.fromkeys("LOM", (0, 26))))
    assert events(clip, Priors, ["26"]).keys() == {"26"}
    assert events(clip, Priors, ["26", "27"]).keys() == {"27"}


def test_the_face_changes_where_a_smile_begins_and_ends_and_not_in_a_blink(poser):
    smile = face_change(poser.showing(moved(poser.rest, [61], -5, outwards=6)))
    assert smile[[50, 75]].min() > 1 > smile[[20, 62, 95]].max()
    assert face_change(poser.showing(lids_at(poser, 0.05), 0.2)).max() < 1


def test_every_code_has_a_reason_with_lines_on_the_face(poser):
    clip = poser.showing(poser.rest * np.nan)
    for au in set(AUS) - {"73"}:
        seen, lost = Priors(None, AUS).explain(clip, au, slice(None), range(49, 51))
        assert seen.measured and all(np.isfinite(each.lines).all() for each in seen.measured)
        assert (lost.probability, lost.measured) == (None, [])
