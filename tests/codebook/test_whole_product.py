"""Three codes that FACS does not have go wherever an AU goes."""

import csv
import io
import json
import zipfile

import pandas as pd
import pytest
from django.core.management import call_command

from annotation.codebook import codebook, table
from annotation.domain import facs
from annotation.jobs import runner
from annotation.models import Coding, Study
from annotation.releases import making
from models_app.ml.storage import load_model
from tests.factories import bare_clip, client_of, member

CODEBOOK = """code,name,group,region,definition
EAD101,ears forward,Ears,lower face,The ears | turn
AU18i,true pucker,Mouth,lower face,
gaze_away,looks away,Gaze,eyes,
"""
# The drawn faces show these AUs, so there is something to learn.
RENAMED = {"25": "EAD101", "18": "AU18i", "24": "gaze_away", "26": "26"}
CODES = ["EAD101", "AU18i", "gaze_away", "26"]


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def final_labels(study):
    codings = Coding.objects.filter(clip__study__name=study).curated()
    return {str(coding.clip): coding.labels() for coding in codings}


@pytest.fixture
def labels(sample_files, tmp_path):
    """Two coders, of whom the second starts each event a frame late. The third subject is not coded."""
    lines = ["subject,clip,coder,au,onset,offset,intensity,side"]
    for row in rows_of(sample_files / "labels.csv"):
        if row["au"] in RENAMED and row["subject"] != "s3":
            clip, code, last = f"{row['subject']},{row['clip']}", RENAMED[row["au"]], int(row["offset"])
            lines.append(f"{clip},ana,{code},{row['onset']},{last},B,L")
            lines.append(f"{clip},ben,{code.lower()},{min(int(row['onset']) + 1, last)},{last},B,L")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    (tmp_path / "codebook.csv").write_text(CODEBOOK)
    return tmp_path / "labels.csv"


def test_own_codes_are_imported_compared_searched_learned_coded_exported_and_released(
    db, sample_files, labels, tmp_path
):
    run("import", "own", sample_files / "clips", labels, tmp_path / "codebook.csv")
    study = Study.objects.get()
    assert sorted(study.aus) == sorted(CODES)
    client, given = client_of(lead := member(study, "lea", "lead")), rows_of(labels)
    anas = {code: [row for row in given if (row["coder"], row["au"]) == ("ana", code)] for code in CODES}
    frames = {code: sum(int(row["offset"]) - int(row["onset"]) + 1 for row in anas[code]) for code in CODES}

    agreement = json.loads(run("reliability", "own", "--json"))["aus"]
    assert {code: row["both"] + row["first_only"] for code, row in agreement.items()} == frames
    assert all(0.5 < row["mcc"] < 1 and not row["second_only"] for row in agreement.values())

    found = client.get("/api/studies/own/dataset/frames/", {"q": "ead101"}).json()
    assert found["count"] == len(anas["EAD101"])
    run("export", "own", tmp_path / "results.csv", "--format", "results", "--combine", "EAD101+AU18i")
    results = pd.read_csv(tmp_path / "results.csv").groupby("code")["seconds"].sum()
    assert results["gaze_away"] == pytest.approx(frames["gaze_away"] / 25)
    assert results["EAD101+AU18i"] == pytest.approx(frames["AU18i"] / 25)

    scores = json.loads(run("evaluate", "own", "--json"))["methods"]["fusion"]["aus"]
    # These faces show gaze_away in the lips, where the codebook tells the model not to look.
    assert scores["EAD101"]["f1"] > 0.8 > 0.5 > scores["gaze_away"]["f1"]
    run("train", "own")
    model, _ = load_model(study.trainedmodels.get().path)
    assert {au: facs.region_of(au) for au in model.aus}["gaze_away"] == "Eyes"
    run("prefill", "own")
    clip = study.clips.filter(subject__code="s3").first()
    opened = client.post(f"/api/clips/{clip.pk}/editor/").json()
    assert "EAD101" in {interval["au"] for interval in opened["coding"]["intervals"]}

    for page in ("reliability/", "dataset/", "results/", f"models/{study.trainedmodels.get().pk}/"):
        shown = client.get(f"/studies/own/{page}", follow=True).text
        assert "gaze_away" in shown, page
        assert "AUgaze" not in shown, page

    run("import", "copy", tmp_path / "codebook.csv")
    for one in study.clips.all():
        bare_clip(Study.objects.get(name="copy"), one.subject.code, one.name, one.frame_count)
    run("export", "own", tmp_path / "out.csv", "--format", "intervals")
    run("import", "copy", tmp_path / "out.csv")
    assert final_labels("copy") == final_labels("own")

    codebook.change_code(None, study, "AU18i", {"retired": True})
    study.subjects.update(allows_sharing=True)
    release = making.start(lead, study, name="1.0")
    runner.drain()
    release.refresh_from_db()
    assert release.clips.first().labels() in final_labels("own").values()
    with zipfile.ZipFile(release.path) as archive:
        files = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    assert r"| EAD101 | ears forward | Ears | duration | The ears \| turn |" in files["README.md"].decode()
    assert files["codebook.csv"].decode() == table.as_csv(study)
    assert pd.read_parquet(io.BytesIO(files["frames.parquet"]))["AU18i"].sum() == frames["AU18i"]
