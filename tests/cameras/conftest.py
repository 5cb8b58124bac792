import wave

import numpy as np
import pytest
from av.video.frame import VideoFrame

from annotation.media.encoding import SOUND_RATE, encoding
from annotation.media.tracking import track
from tests.coding.editor.conftest import desk, warm_context
from tests.factories import clip_with
from tests.media.samples import indexed
from tests.numbered import numbered_pictures

SIZE = 320, 180


def room_sound(seed, seconds, rate=SOUND_RATE):
    """Bursts of noise at uneven times."""
    random = np.random.default_rng(seed)
    loudness = random.choice([0.02, 0.02, 0.3, 1], seconds * 10).repeat(rate // 10)
    return (4000 * loudness * random.standard_normal(len(loudness))).astype(np.int16)


def between(sound, start, end):
    return sound[round(start * SOUND_RATE) : round(end * SOUND_RATE)]


def film(path, sound, rate):
    """Each frame carries its number."""
    count = len(sound) * rate // SOUND_RATE
    with encoding(path, SIZE, np.arange(count + 1) / rate, [sound], {"preset": "ultrafast"}) as encoder:
        for picture in numbered_pictures(range(count), SIZE):
            encoder.add(VideoFrame.from_ndarray(picture, "rgb24"))
    return path


@pytest.fixture(scope="session")
def devices(tmp_path_factory):
    """The main camera takes 10 frames a second, and the side one, started 0.52 s later, 20.

    The microphone began 0.75 s before the main camera, and is twice as loud.
    """
    root, room = tmp_path_factory.mktemp("devices"), room_sound(0, 5)
    main = indexed(root, film(root / "main.mp4", between(room, 1, 4), 10))
    film(root / "side.mp4", between(room, 1.52, 5), 20)
    film(root / "unrelated.mp4", room_sound(1, 2), 10)
    with wave.open(str(root / "microphone.wav"), "wb") as file:
        file.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        file.writeframes((2 * between(room, 0.25, 5).clip(-16000, 16000)).tobytes())
    (root / "notes.mp4").write_text("no video")
    return root, main


@pytest.fixture
def clip(study, devices):
    study.tracks_faces = False
    study.save()
    return clip_with(study, devices[1], "c1")
