import pytest

from annotation.media.preparing import finish_clip
from annotation.recordings import ingest
from tests.coding.editor.conftest import desk, warm_context
from tests.factories import clip_with
from tests.media.scenes import scene


@pytest.fixture(scope="session")
def two_people(tmp_path_factory):
    """The one on the left is larger, and so is tracked first."""
    folder = scene(
        tmp_path_factory.mktemp("pair"), (0, 300, lambda n: 10), (1, 220, lambda n: 400), frames=12
    )
    finish_clip(folder)
    return folder


@pytest.fixture
def clip(study, two_people):
    clip = clip_with(study, two_people, "talk", "mother")
    ingest.prepare(clip)
    return clip
