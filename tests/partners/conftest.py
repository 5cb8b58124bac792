import pytest

from annotation.media.tracking import track
from annotation.recordings import ingest, preparing
from tests.coding.editor.conftest import desk, warm_context
from tests.factories import clip_with
from tests.media.scenes import scene


@pytest.fixture(scope="session")
def two_people(tmp_path_factory):
    """The one on the left is larger, and so is tracked first."""
    folder = scene(
        tmp_path_factory.mktemp("pair"), (0, 300, lambda n: 10), (1, 220, lambda n: 400), frames=12
    )
    track(folder)
    return folder


@pytest.fixture
def clip(study, two_people):
    clip = clip_with(study, two_people, "talk", "mother")
    preparing.prepare(clip)
    return clip
