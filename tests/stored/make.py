"""Store a small data folder, its backup and what they hold: python -m tests.stored.make VERSION"""

import hashlib
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from annotation.demo.synthetic.script import make_take
from tests.processes import PASSWORD, Installation, wait_until
from tests.remote import Remote, SteadyCoder
from tests.study_files import write_takes

KEPT = ("facslab.sqlite3", "clips", "models", "releases")


# So that a trial, and labels of a study's own code, are stored too.
TABLES = {
    "codebook.csv": "code,name,group\ngaze_away,looks away,Gaze\n",
    "trials.csv": "subject,recording,trial,start_s,end_s,condition\ns2,take1,late,0.4,1.0,pain\n",
    "gaze.csv": "subject,clip,coder,au,onset,offset\ns2,late,second,gaze_away,2,5\n",
}


def contents(remote):
    """What a user can see of the study, in terms that no later version may change."""

    def rows(path, *fields):
        return [[row[field] for field in fields] for row in remote.get(path)["results"]]

    def digest(path):
        return hashlib.sha256(remote.get(path)).hexdigest()

    found = {"clips": rows("studies/talk/clips/", "id", "subject", "name", "frame_count", "transcript")}
    for clip, *_ in found["clips"]:
        found[f"phones {clip}"] = remote.get(f"clips/{clip}/speech/")["phones"]
        for (pk,) in rows(f"clips/{clip}/codings/", "id"):
            coding = remote.get(f"codings/{pk}/")
            marks = [[i["au"], i["onset"], i["offset"], i["provenance"]] for i in coding["intervals"]]
            log = rows(f"codings/{pk}/edits/", "revision", "kind", "request_id")
            found[f"coding {pk}"] = [coding["coder"], coding["status"], marks, log]
    for pk, name in rows("studies/talk/releases/", "id", "name"):
        found[f"release {name}"] = digest(f"studies/talk/releases/{pk}/file/")
    found["models"] = rows("studies/talk/models/", "id", "method")
    return found


def _fill(installation, scratch):
    write_takes(
        scratch, {(f"s{n + 1}", "take1"): make_take(n, word) for n, word in enumerate(("bob", "two"))}
    )
    installation.run("import", "talk", scratch / "clips", scratch / "labels.csv")
    installation.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
    installation.run("train", "talk")
    for name, table in TABLES.items():
        (scratch / name).write_text(table)
        installation.run("import", "talk", scratch / name)
    with installation.serving():
        remote = Remote(installation, "lead")
        coder = SteadyCoder(remote, remote.get("studies/talk/clips/")["results"][0]["id"])
        coder.edit()
        coder.edit()
        remote.post(f"codings/{coder.coding['id']}/submit/", revision=coder.revision)
        for subject in ("s1", "s2"):
            remote.send("PATCH", f"studies/talk/subjects/{subject}/", b'{"allows_sharing": true}')
        release = remote.post("studies/talk/releases/", name="v1")["id"]
        wait_until(lambda: remote.get(f"studies/talk/releases/{release}/")["state"] == "ready")
        held = contents(remote)
        remote.post("token/revoke/")
    return held


def main(version):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        installation = Installation(scratch / "home")
        (scratch / "contents.json").write_text(json.dumps(_fill(installation, scratch), indent=1))
        installation.run("backup", scratch / "backup.zip")
        for features in installation.home.glob("clips/*/features"):
            shutil.rmtree(features)
        with tarfile.open(Path(__file__).with_name(f"{version}.tar.xz"), "x:xz") as archive:
            for path in ("contents.json", "backup.zip", *(f"home/{kept}" for kept in KEPT)):
                archive.add(
                    scratch / path, path, filter=lambda file: file.replace(uname="", gname="", deep=False)
                )


if __name__ == "__main__":
    main(sys.argv[1])
