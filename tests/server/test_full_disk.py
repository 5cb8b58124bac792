import subprocess
from contextlib import suppress

import pytest

from tests.processes import PASSWORD, Installation
from tests.remote import Remote, SteadyCoder


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    with suppress(FileNotFoundError):
        if not subprocess.run(["mount", "-t", "tmpfs", "-o", "size=60m", "facslab", disk]).returncode:
            yield disk
            subprocess.run(["umount", "--lazy", disk], check=True)
            return
    pytest.skip("needs the right to mount a small disk")


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))


def test_a_full_disk_is_named_and_work_goes_on_once_there_is_room(small_disk, sample_files, tmp_path):
    installation = Installation(small_disk / "home")
    installation.log = tmp_path / "log"
    installation.run("import", "talk", sample_files / "clips")
    installation.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
    with installation.serving("--no-workers"):
        remote = Remote(installation, "lead")
        coder = SteadyCoder(remote, remote.get("studies/talk/clips/")["results"][0]["id"])
        coder.edit()
        fill(small_disk)
        with pytest.raises(AssertionError, match=r"507.*The disk is full"):
            for _ in range(2000):
                coder.edit()
        with pytest.raises(AssertionError, match=r"507.*disk"):
            remote.post("studies/talk/uploads/", subject="s9", name="new.mp4", size=10**6)
        refused = installation.run("import", "talk", sample_files / "labels.csv", check=False)
        assert "The disk is full" in refused.stderr and "Traceback" not in refused.stderr

        (small_disk / "ballast").unlink()
        coder.edit()
        log = remote.get(f"codings/{coder.coding['id']}/edits/?page_size=1000")["results"]
        assert [entry["request_id"] for entry in log if entry["kind"] == "edit"] == coder.acknowledged
        assert remote.get(f"clips/{coder.coding['clip']}/codings/")["results"][-1]["coder"] == "lead"
