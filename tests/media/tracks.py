"""Face tracks for tests that have points and no video."""

import secrets

import numpy as np

from annotation.media import stored
from annotation.media.points import write_track


def store_points(folder, points):
    tracked = np.ones(len(points), bool)
    write_track(folder.track / stored.TRACK, tracked, f"-{secrets.token_hex(4)}", points.__getitem__)
