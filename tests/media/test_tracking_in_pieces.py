from dataclasses import replace

import numpy as np
import pytest

from annotation.domain.excerpts import Excerpt
from annotation.media import stored
from annotation.media.decoding import Decoder
from annotation.media.files import remove
from annotation.media.frame_features import is_measured, read_rows
from annotation.media.tracking import track
from annotation.media.tracking.searching import FaceBox
from models_app.ml.features.gaze import GAZE
from models_app.ml.features.measures import NAMED_MEASURES
from models_app.ml.features.regions import EYES, MOUTH
from tests.media.scenes import NOSE, scene

FEATURES = NAMED_MEASURES, GAZE, MOUTH.feature, EYES.feature


class Killed(Exception):
    pass


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr("annotation.media.frame_features.BLOCK", 10)


@pytest.fixture
def decoded(monkeypatch):
    """The numbers of the frames that are asked of any decoder."""
    numbers, frame = [], Decoder.frame
    monkeypatch.setattr(Decoder, "frame", lambda self, n: numbers.append(n) or frame(self, n))
    return numbers


@pytest.fixture
def two(tmp_path):
    """A large face on the left, and a smaller one that moves on the right."""
    return scene(tmp_path, (0, 300, lambda n: 10), (1, 176, lambda n: 300 + 2 * n), frames=60)


def trial(folder, first, last):
    return replace(folder, excerpt=Excerpt.of(stored.read_clock(folder), first, last))


def killed_at(share):
    def progress(done, step):
        if done >= share:
            raise Killed

    return progress


def test_features_from_the_trackers_decoding_are_those_of_a_second_one(two, decoded):
    track(two, features=FEATURES)
    at_once = [np.array(read_rows(two, feature)) for feature in FEATURES]
    assert decoded == list(range(60))
    remove(two.features)
    for feature, rows in zip(FEATURES, at_once, strict=True):
        np.testing.assert_allclose(read_rows(two, feature), rows, atol=0.05, rtol=0.02)
        assert not np.isnan(rows).any()


@pytest.mark.parametrize("share", [0.3, 0.9])
def test_after_a_kill_the_chosen_person_is_followed_from_the_last_piece(two, decoded, share):
    box = FaceBox(25, 350, 20, 128, 150)
    with pytest.raises(Killed):
        track(two, killed_at(share), box, features=[NAMED_MEASURES])
    assert not stored.is_tracked(two)
    # As a process leaves it that dies while writing.
    with next(two.track.glob(f"{stored.PIECES}/*/points")).open("ab") as file:
        file.write(b"half a row")
    decoded.clear()
    track(two, box=box, features=[NAMED_MEASURES])
    assert len(decoded) <= 60 * (1 - share) + 12
    assert stored.read_points(two)[:, NOSE, 0] == pytest.approx(364 + 2 * np.arange(60), abs=8)
    assert is_measured(two, NAMED_MEASURES)
    assert not (two.track / stored.PIECES).exists()


def test_pieces_of_one_person_are_not_used_for_another(two):
    with pytest.raises(Killed):
        track(two, killed_at(0.5))
    track(two, box=FaceBox(0, 300, 20, 128, 150))
    assert (stored.read_points(two)[:, NOSE, 0] > 300).all()


def test_only_trials_are_tracked_and_later_ones_join_them(two, decoded):
    first, second, box = trial(two, 12, 15), trial(two, 50, 59), FaceBox(0, 300, 20, 128, 150)
    track(two, box=box, clips=lambda: [first.frames], features=[NAMED_MEASURES])
    assert [stored.is_tracked(folder) for folder in (first, second, two)] == [True, False, False]
    assert max(decoded) < 25
    before = stored.read_points(first)[:], np.array(read_rows(first, NAMED_MEASURES))

    decoded.clear()
    track(two, box=box, again=False, clips=lambda: [first.frames, second.frames], features=[NAMED_MEASURES])
    assert stored.read_points(second)[:, NOSE, 0] == pytest.approx(464 + 2 * np.arange(10), abs=8)
    np.testing.assert_array_equal(stored.read_points(first)[:], before[0])
    np.testing.assert_array_equal(read_rows(first, NAMED_MEASURES), before[1])
    at_once = np.array(read_rows(second, NAMED_MEASURES))
    assert len(decoded) < 22
    remove(two.features)
    np.testing.assert_allclose(read_rows(second, NAMED_MEASURES), at_once, atol=1e-3)


def test_trials_that_arrive_during_tracking_cut_it_short(two, decoded):
    track(two, clips=lambda: [slice(0, 5) if decoded else slice(None)])
    assert max(decoded) < 30
    assert stored.is_tracked(trial(two, 0, 4))


def test_someone_who_takes_the_subjects_seat_between_trials_is_not_followed(tmp_path):
    subject, other = (2, 220, lambda n: 20 if n < 25 else None), (3, 220, lambda n: 20 if n >= 25 else None)
    folder = scene(tmp_path, subject, other, frames=60)
    track(folder, box=FaceBox(3, 20, 20, 160, 200), clips=lambda: [slice(0, 5), slice(50, 60)])
    assert np.isnan(stored.read_points(trial(folder, 50, 59))[:]).all()
