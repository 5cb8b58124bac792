import numpy as np
import pytest

from annotation.media.points import BLOCK, SHAPE, Points, open_track, rounded, write_track


@pytest.mark.parametrize("seed", range(6))
def test_points_are_read_back_as_an_array_would_give_them(tmp_path, seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(1, 3 * BLOCK))
    points = rounded(random.normal(0, 10 ** (seed % 4 + 1), (count, *SHAPE)).astype(np.float32))
    tracked = random.random(count) < random.choice([0.002, 0.5, 1])
    points[~tracked | (random.random(count) < 0.2)] = np.nan
    write_track(tmp_path / "track.npz", tracked, "-a", points.__getitem__)
    np.save(tmp_path / "points.npy", points)

    first, frames = int(random.integers(count)), random.integers(count, size=9)
    for name in ("track.npz", "points.npy"):
        track = open_track(tmp_path / name)
        for index in (slice(None), slice(5, 5), frames, first, -1, (first, 0, 0), np.s_[first:, 3, :2]):
            np.testing.assert_array_equal(Points(track)[index], points[index], strict=True)
        np.testing.assert_array_equal(Points(track, slice(first, count))[::3], points[first::3])
