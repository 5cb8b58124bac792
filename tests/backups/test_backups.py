import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest

from tests.processes import PASSWORD, Installation, lab_services, wait_until
from tests.remote import Remote, SteadyCoder

pytestmark = [pytest.mark.slow, pytest.mark.services]


def exported(installation):
    out = installation.home.with_suffix(".csv")
    installation.run("export", "talk", out, "--format", "frames", "--source", "all")
    return out.read_bytes()


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory, sample_files):
    """An installation, the backup taken while someone was coding in it, and their edits before it began."""
    first = Installation(tmp_path_factory.mktemp("backup") / "first", **lab_services())
    first.run("import", "talk", sample_files / "clips", sample_files / "labels.csv")
    first.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
    backup, done = first.home.parent / "backup.zip", threading.Event()
    with first.serving("--no-workers"):
        remote = Remote(first, "lead")
        coder = SteadyCoder(remote, remote.get("studies/talk/clips/")["results"][0]["id"])

        def code():
            while not done.wait(0.02):
                coder.edit()

        coding = threading.Thread(target=code)
        coding.start()
        before = wait_until(lambda: len(coder.acknowledged))
        first.run("backup", backup)
        done.set()
        coding.join()
    assert len(coder.acknowledged) > before
    return first, backup, coder.coding["id"], before


def test_a_backup_taken_during_coding_restores_whole_from_one_database_to_the_other(backed_up, tmp_path):
    first, backup, coding_id, edits_before = backed_up
    on_sqlite, last = Installation(tmp_path / "sqlite"), Installation(tmp_path / "last", **lab_services())
    on_sqlite.run("restore", backup)
    on_sqlite.run("backup", tmp_path / "again.zip")
    last.run("restore", tmp_path / "again.zip")
    assert exported(first) == exported(on_sqlite) == exported(last)
    with last.serving("--no-workers"):
        remote = Remote(last, "lead")
        coding = remote.get(f"codings/{coding_id}/")
        assert coding["revision"] >= edits_before
        assert remote.get(f"codings/{coding_id}/edits/")["count"] == coding["revision"]
        assert remote.get(f"clips/{coding['clip']}/frames/3.png").startswith(b"\x89PNG")
        SteadyCoder(remote, coding["clip"]).edit()


def test_restore_overwrites_only_when_asked(backed_up, installation):
    installation.run("adduser", "mine", "--password-stdin", stdin=PASSWORD)
    assert "nothing was restored" in installation.run("restore", backed_up[1], check=False).stderr
    assert "clips: 6" in installation.run("restore", backed_up[1], "--overwrite").stdout
    (copy,) = (installation.home / "database-copies").glob("*before-restore*")
    assert "clips: 0" in installation.run("restore", copy, "--overwrite").stdout


def test_a_backup_that_is_cut_short_is_refused_and_leaves_nothing(backed_up, installation, tmp_path):
    (tmp_path / "short.zip").write_bytes(backed_up[1].read_bytes()[:-200])
    assert "cut short" in installation.run("restore", tmp_path / "short.zip", check=False).stderr
    assert not (installation.home / "clips").exists()


def test_an_archive_cannot_write_outside_the_data_folder(backed_up, installation, tmp_path):
    (tmp_path / "odd.zip").write_bytes(backed_up[1].read_bytes())
    with zipfile.ZipFile(tmp_path / "odd.zip", "a") as archive:
        archive.writestr("clips/../../../../escaped", "")
        archive.writestr("secret-key", "known")
    installation.run("restore", tmp_path / "odd.zip")
    assert not (tmp_path / "escaped").exists()
    assert (installation.home / "secret-key").read_text() != "known"


def test_the_database_is_copied_before_it_is_migrated(installation):
    installation.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
    installation.run("migrate", "models_app", "zero")
    installation.run("adduser", "later", "--password-stdin", stdin=PASSWORD)
    (copy,) = (installation.home / "database-copies").glob("*before-migration*")
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT username FROM auth_user").fetchall() == [("lead",)]
