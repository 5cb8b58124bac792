"""What each released version stored must open, whole, in this one."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.processes import Installation
from tests.remote import Remote
from tests.stored.make import contents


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
def test_a_backup_is_restored(stored, installation):
    installation.run("restore", stored / "backup.zip")
    check_whole(installation, stored)
