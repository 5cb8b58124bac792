import shutil
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from annotation.consent import erasure
from annotation.domain.errors import UserError
from annotation.models import Release, Subject
from annotation.studies import studies
from models_app.models import TrainedModel
from tests.factories import PASSWORD, client_of, submitted
from tests.processes import wait_until
from tests.remote import Remote, SteadyCoder

CODE, CLIP, NOTE = "leaver-7q4", "take-9z2", "a-remark-5k8"


def contents(home):
    """Every file in the data folder, and every file inside its archives."""
    for path in filter(lambda path: path.is_file(), home.rglob("*")):
        yield path, path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield from ((path / name, archive.read(name)) for name in archive.namelist())


def holding(home, *traces):
    return sorted({path for path, data in contents(home) for t in traces if t in data or t in bytes(path)})


def finish(remote, job):
    wait_until(lambda: remote.get(f"jobs/{job['id']}/")["finished_at"], 200)
    assert remote.get(f"jobs/{job['id']}/")["state"] == "done"


@pytest.mark.slow
@pytest.mark.services
def test_after_erasure_nothing_of_the_subject_is_left_in_the_data_folder(
    installation, sample_files, tmp_path
):
    files = shutil.copytree(sample_files, tmp_path / "files")
    leaver = min((files / "clips").iterdir())
    old_code, old_clip = leaver.name, min(leaver.iterdir()).stem
    for file in leaver.glob(f"{old_clip}.*"):
        file.rename(file.with_stem(CLIP))
    video = (leaver.rename(leaver.with_name(CODE)) / f"{CLIP}.mp4").read_bytes()
    table = (files / "labels.csv").read_text().replace(f"{old_code},{old_clip},", f"{old_code},{CLIP},")
    (files / "labels.csv").write_text(table.replace(f"\n{old_code},", f"\n{CODE},"))
    installation.run("import", "talk", files / "clips", files / "labels.csv")
    installation.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
    installation.run("evaluate", "talk")
    installation.run("train", "talk")

    with installation.serving():
        remote = Remote(installation, "lead")
        clip = remote.get(f"studies/talk/clips/?q={CLIP}")["results"][0]["id"]
        coder = SteadyCoder(remote, clip)
        coder.edit()
        coding = f"codings/{coder.coding['id']}"
        remote.post(f"{coding}/edits/", revision=coder.revision, remove=coder.lane, reason=NOTE)
        remote.post(f"{coding}/submit/", revision=coder.revision + 1)
        still = remote.get(f"clips/{clip}/stills/?first=5&count=1")[4:]
        remote.send("PATCH", f"studies/talk/subjects/{CODE}/", b'{"allows_sharing": true}')
        release = remote.post("studies/talk/releases/", name="one", with_clips=True)["id"]
        wait_until(lambda: remote.get(f"studies/talk/releases/{release}/")["state"] == "ready")
        finish(remote, remote.post("studies/talk/exports/", format="intervals"))
        finish(remote, remote.post("backup/"))
        wait_until(lambda: list(installation.home.glob("database-copies/[0-9]*daily*")))

        traces = CODE.encode(), CLIP.encode(), NOTE.encode(), video[-2000:], still
        places = {
            path.relative_to(installation.home).parts[0] for path in holding(installation.home, *traces)
        }
        assert places >= {"clips", "cache", "models", "releases", "exports", "backups", "database-copies"}
        shown = {row["what"]: row["count"] for row in remote.get(f"studies/talk/subjects/{CODE}/withdrawal/")}
        assert (shown["Releases"], shown["Evaluations"]) == (1, 1)
        assert shown["Models"] and shown["Feature files"]

        finish(remote, remote.post(f"studies/talk/subjects/{CODE}/withdrawal/"))
        assert holding(installation.home, *traces) == []
        assert remote.get("studies/talk/clips/")["count"] == 4
        assert remote.get(f"studies/talk/releases/{release}/")["state"] == "retired"


def test_the_log_is_emptied_though_another_checkpoint_is_under_way(transactional_db):
    def connect():
        return closing(sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False))

    def is_busy(database, mode):
        return database.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]

    path = connection.settings_dict["NAME"]
    with connect() as reader, connect() as other, ThreadPoolExecutor() as meanwhile:
        reader.execute("BEGIN").execute("SELECT * FROM auth_user").fetchall()
        studies.create_study(None, "newer than what is being read")
        meanwhile.submit(wait_until, lambda: not is_busy(other, "FULL"))
        wait_until(lambda: is_busy(connection.connection, "PASSIVE"))
        erasure.empty_log(lambda *_: reader.rollback())
        assert Path(f"{path}-wal").stat().st_size == 0


def test_a_retained_subject_keeps_their_labels_but_is_out_of_use(study, lead, clip):
    studies.change_study(lead, study, on_withdrawal="retain")
    submitted(clip, "first", [("25", 1, 2)])
    model = TrainedModel.objects.create(study=study, method="fusion", is_active=True)
    release = study.releases.create(name="one", state="ready")
    for made in (model, release):
        made.subjects.add(clip.subject)
    page = client_of(lead).post("/studies/speech/subjects/s1/withdraw/", {"code": "s1"}, follow=True)

    assert "withdrawn" in page.text
    assert clip.codings.get().labels().events("25") == [(1, 2)]
    assert (TrainedModel.objects.get().is_active, Release.objects.get().state) == (False, "retired")
    assert client_of(lead).post(f"/api/clips/{clip.pk}/blind/").status_code == 403
    with pytest.raises(UserError, match="has withdrawn"):
        studies.save_subject(lead, Subject.objects.get(), allows_sharing=True)


def test_withdrawing_takes_a_lead_who_types_the_code(lead, coder, clip):
    assert (
        "not the subject" in client_of(lead).post("/studies/speech/subjects/s1/withdraw/", {"code": "s"}).text
    )
    assert client_of(coder).post("/api/studies/speech/subjects/s1/withdrawal/").status_code == 403
    assert Subject.objects.get().withdrawn_at is None
