"""The steps in which systems differ, through real processes. .ci/windows runs this under Wine."""

from pathlib import Path

import pytest

from annotation.demo.synthetic.script import make_take
from annotation.demo.synthetic.writing import write_clip
from tests.processes import PASSWORD, Installation, wait_until
from tests.remote import Remote


def finished(remote, job):
    ended = wait_until(lambda: (now := remote.get(f"jobs/{job['id']}/"))["finished_at"] and now, 300)
    assert ended["state"] == "done", ended["message"]
    return ended


@pytest.mark.slow
def test_demo_upload_train_view_withdraw_back_up_and_restore(tmp_path):
    installation = Installation(tmp_path / "Zoë's 数据")
    assert "is ready" in installation.run("demo").stdout
    installation.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
    video = write_clip(tmp_path / "new.mp4", make_take(0, "two")).read_bytes()
    with installation.serving() as server:
        remote = Remote(installation, "lead")
        upload = remote.post("studies/sample/uploads/", subject="new", name="take.mp4", size=len(video))
        adding = remote.send("PUT", f"uploads/{upload['id']}/?offset=0", video)["job"]
        clip = finished(remote, adding)["result"]["clip"]
        finished(remote, remote.post("studies/sample/models/"))
        wait_until(lambda: remote.get(f"clips/{clip}/speech/")["source"] == "guessed", 300)

        before = set(installation.home.glob("clips/*"))
        assert remote.get(f"clips/{clip}/frames/3.jpg").startswith(b"\xff\xd8")
        finished(remote, remote.post("studies/sample/subjects/new/withdrawal/"))
        assert len(before - set(installation.home.glob("clips/*"))) == 1
        wait_until(
            lambda: "original" not in str([f.resolve() for f in Path(f"/proc/{server.pid}/fd").glob("*")])
        )
        finished(remote, remote.post("backup/"))
    assert not [line for line in installation.output().splitlines() if "kombu" in line or "Traceback" in line]

    installation.run("export", "sample", tmp_path / "out", "--format", "textgrid")
    installation.run("backup", tmp_path / "backup.zip")
    restored = Installation(tmp_path / "restored")
    assert "clips: 12" in restored.run("restore", tmp_path / "backup.zip").stdout
    restored.run("export", "sample", tmp_path / "again", "--format", "textgrid")
    assert (tmp_path / "again/SHA256SUMS").read_bytes() == (tmp_path / "out/SHA256SUMS").read_bytes()
