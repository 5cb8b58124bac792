import pytest

from annotation import speech
from annotation.demo.synthetic.writing import write_clip
from annotation.recordings import ingest
from annotation.studies import studies
from tests.speech.examples import TAKE


@pytest.fixture(scope="session")
def take_file(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("take") / "take.mp4", TAKE)


@pytest.fixture
def clip(study, take_file):
    """It has sound, and no transcript yet."""
    return ingest.add_clip(studies.subject_called(study, "s1"), "c1", take_file)[0]


@pytest.fixture
def spoken_clip(clip):
    """Its phones are as if the aligner had found them."""
    speech.store_speech(clip, TAKE.speech, speech.Source.ALIGNED)
    return clip
