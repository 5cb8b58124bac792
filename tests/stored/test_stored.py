"""What each released version stored must open, whole, in this one."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.processes import Installation
from tests.remote import Remote
from tests.stored.make import contents

FIRST_RELEASE = Path(__file__).with_name("0.1.0.tar.xz")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    return tmp_path / "stored"


def check_whole(installation, stored):
    with installation.serving("--no-workers"):
        remote = Remote(installation, "lead")
        assert contents(remote) == json.loads((stored / "contents.json").read_text())
        assert remote.get("clips/1/frames/3.png").startswith(b"\x89PNG")
        assert b"moov" in remote.get("clips/1/proxy/")


def test_a_data_folder_opens_and_its_model_still_suggests(stored, sample_files):
    installation = Installation(stored / "home")
    check_whole(installation, stored)
    new = stored / "new" / "s3"
    new.mkdir(parents=True)
    (new / "take1.mp4").write_bytes((sample_files / "clips/s3/take1.mp4").read_bytes())
    installation.run("import", "talk", new.parent)
    assert "with fusion-1" in installation.run("prefill", "talk").stdout


@pytest.mark.services
@pytest.mark.slow
def test_a_backup_is_restored(stored, installation):
    installation.run("restore", stored / "backup.zip")
    check_whole(installation, stored)


@pytest.mark.parametrize("stored", [FIRST_RELEASE], indirect=True, ids=[FIRST_RELEASE.name])
@pytest.mark.slow
def test_a_video_that_was_stored_for_two_subjects_becomes_one_recording(stored):
    installation, twin = Installation(stored / "home"), "f" * 32
    with closing(sqlite3.connect(installation.home / "facslab.sqlite3")) as database, database:
        (key,) = database.execute("SELECT key FROM annotation_clip WHERE id = 1").fetchone()
        database.executescript(
            "CREATE TEMP TABLE twin AS SELECT * FROM annotation_clip WHERE id = 1;"
            f"UPDATE twin SET id = 3, subject_id = 2, name = 'same', key = '{twin}';"
            "INSERT INTO annotation_clip SELECT * FROM twin;"
        )
    shutil.copytree(installation.home / "clips" / key, installation.home / "clips" / twin)
    installation.run("align", "talk")
    installation.run("shell", "-c", "from annotation.backups import upkeep; upkeep.tidy()")
    assert len(list(installation.home.glob("clips/*/original"))) == 2
    assert not list(installation.home.glob("clips/*/proxy*"))
    with installation.serving("--no-workers"):
        remote = Remote(installation, "lead")
        for part in ("frames/3.png", "points/?first=3", "clock/"):
            assert remote.get(f"clips/3/{part}") == remote.get(f"clips/1/{part}")
        assert ["s2/same"] in [row["names"] for row in remote.get("studies/talk/subjects/s1/withdrawal/")]
