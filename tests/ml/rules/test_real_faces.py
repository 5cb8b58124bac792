"""The rules behind the real tracker, on real people."""

import cv2
import numpy as np
import pytest
from av.video.frame import VideoFrame

from annotation.domain.clock import FrameClock
from annotation.media import stored
from annotation.media.encoding import encoding
from annotation.media.frames import read_frames
from annotation.media.tracking import track
from models_app.ml.base import ClipData
from models_app.ml.methods.priors.model import Priors
from models_app.ml.methods.rules.neutral import neutral_frame
from tests.media.samples import indexed
from tests.ml.rules.posing import events


def tracked(root, video):
    folder = indexed(root, video)
    track(folder)
    return ClipData("s1", "c1", folder, stored.read_clock(folder))


@pytest.fixture(scope="module")
def smile(shared, tmp_path_factory):
    return tracked(tmp_path_factory.mktemp("smile"), shared / "data/video/single_face.mp4")


def nodding(picture, path, degrees):
    """The picture tipping towards the camera and rolling, with the noise of a poor sensor."""
    random, clock, (height, width) = np.random.default_rng(0), FrameClock.steady(50, 25), picture.shape[:2]
    with encoding(path, (width, height), clock.edges, None, {"preset": "ultrafast"}) as encoder:
        for angle in degrees * np.sin(6 * clock.middles):
            matrix = cv2.getRotationMatrix2D((width / 2, height), angle / 3, 1)
            matrix[1] = matrix[1] * np.cos(np.radians(angle)) + (0, 0, angle)
            moved = cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
            noisy = np.clip(moved + random.integers(-8, 9, (height, width, 1)), 0, 255)
            encoder.add(VideoFrame.from_ndarray(noisy.astype(np.uint8), "rgb24"))
    return path


def test_a_blink_and_a_smile_are_found_and_nothing_else(smile):
    found = events(smile)
    assert found.keys() == {"6", "12", "25", "45"}
    # His brows are higher before the smile than in it, which the default takes for a slight AU1.
    assert events(smile, Priors).keys() - {"1"} == {"6", "12", "25", "45"}
    assert neutral_frame(smile).frame < found["12"][0][0]


@pytest.mark.parametrize("degrees", [0, 15])
def test_a_still_or_nodding_neutral_face_gives_no_events(smile, tmp_path, degrees):
    frame = neutral_frame(smile).frame
    (picture,) = read_frames(smile.folder, frame, frame)
    assert events(tracked(tmp_path, nodding(picture, tmp_path / "nod.mp4", degrees))) == {}
