import io

import pytest
from django.core.management import call_command

from annotation.domain.clock import FrameClock
from annotation.media import stored
from tests import factories


@pytest.fixture
def clips(study):
    """s1/c1, s1/c2 and s2/c1: 100 frames at 29.97 a second, with a clock and no video."""
    made = [factories.bare_clip(study, *key) for key in (("s1", "c1"), ("s1", "c2"), ("s2", "c1"))]
    for clip in made:
        stored.save_array(clip.folder.root / stored.CLOCK, FrameClock.steady(100, 30000 / 1001).edges)
    return made


@pytest.fixture
def run(db, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, *with_spaces):
        call_command(*line.split(), *with_spaces, stdout=(out := io.StringIO()))
        return out.getvalue()

    return run
