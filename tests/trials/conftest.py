import numpy as np
import pytest

from annotation.media import stored
from tests.coding.editor.conftest import desk, talking, warm_context
from tests.factories import bare_clip


def recording(study, subject="P01", name="sitting", frames=1500, rate=25):
    """A recording with a clock and no pictures."""
    whole = bare_clip(study, subject, name, frames, media={"duration": frames / rate})
    whole.folder.root.mkdir(parents=True)
    stored.save_array(whole.folder.root / stored.CLOCK, np.arange(frames + 1) / rate)
    return whole


def ranges(study):
    return {str(clip): (clip.first_frame, clip.last_frame) for clip in study.clips.all()}


@pytest.fixture
def sitting(study):
    return recording(study)
