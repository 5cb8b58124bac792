import os
import subprocess
import sys
import uuid

import pytest

from annotation.media.files import partial_path
from annotation.recordings import leftovers

WRITER = """
import sys
from pathlib import Path
from annotation.media import files, leftovers
home = Path(sys.argv[1])
leftovers.sign_in(home / "locks")
for name in sys.argv[2:]:
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    files.partial_path(home / name).touch()
print("writing", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def home(db, settings, tmp_path):
    settings.HOME = tmp_path
    (tmp_path / "locks").mkdir()
    return tmp_path


def writer(home, *names):
    command = [sys.executable, "-c", WRITER, home, *names]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline()
    return process


def partials(home):
    return sorted(path.name.rpartition("-")[2] for path in home.rglob(".partial-*"))


def test_a_killed_process_s_files_go_at_once_and_a_live_one_s_stay_however_old(home):
    partial_path(home / "ours").touch()
    with writer(home, "cache/a/live"), writer(home, "cache/a/killed") as killed:
        for path in home.rglob(".partial-*"):
            os.utime(path, (0, 0))
        leftovers.sweep()
        assert partials(home) == ["killed", "live", "ours"]
        killed.kill()
        killed.wait()
        leftovers.sweep_if_needed()
        assert partials(home) == ["live", "ours"]


def test_a_recording_that_never_got_its_row_goes_but_not_one_that_only_lost_it(home, clip):
    unsaved, forgotten = (home / "clips" / uuid.uuid4().hex for _ in range(2))
    forgotten.mkdir(parents=True)
    with writer(home, unsaved / "unsaved", clip.folder.root / "unsaved") as killed:
        killed.kill()
    leftovers.sweep_if_needed()
    assert sorted((home / "clips").iterdir()) == sorted([forgotten, clip.folder.root])
    assert not partials(home)
