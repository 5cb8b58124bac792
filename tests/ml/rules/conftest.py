import shutil
from itertools import count

import numpy as np
import pytest

from annotation import speech
from annotation.demo.synthetic.script import make_take
from annotation.media import stored
from annotation.models import Clip
from annotation.studies import studies
from tests.factories import clip_with
from tests.media.samples import prepared
from tests.ml.rules.posing import Poser

SENTENCES = ("bob sees two", "move my map")


@pytest.fixture(scope="session")
def takes(tmp_path_factory):
    """Two tracked clips of each of two drawn subjects, as pairs of script and folder."""
    scripts = [make_take(subject, sentence) for subject in range(2) for sentence in SENTENCES]
    return [(take, prepared(tmp_path_factory.mktemp("take"), take)) for take in scripts]


@pytest.fixture
def poser(takes, tmp_path):
    return Poser(np.array(stored.read_points(takes[0][1])[2]), tmp_path)


@pytest.fixture
def add_take(study, takes):
    """`add_take(n)` makes a clip of the study, as it is once ingest has tracked it."""
    numbers = count()

    def add(number, silent=False):
        take, folder = takes[number]
        clip = clip_with(study, folder, f"c{next(numbers)}", f"s{take.subject}", has_sound=not silent)
        if silent:
            (clip.folder.root / stored.SOUND).unlink()
        else:
            speech.store_speech(clip, take.speech, speech.Source.SYNTHETIC)
        return clip

    return add
