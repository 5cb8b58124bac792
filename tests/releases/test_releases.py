import hashlib
import io
import zipfile

import pandas as pd
import pytest

from annotation import speech
from annotation.coding import editing
from annotation.demo.synthetic.script import make_take
from annotation.demo.synthetic.writing import write_clip
from annotation.domain.errors import UserError
from annotation.domain.labels import Labels
from annotation.domain.speech import Segment, Speech
from annotation.jobs import jobs, runner
from annotation.models import Release
from annotation.recordings import ingest
from annotation.releases import comparing, making, using
from annotation.studies import studies
from tests import factories


@pytest.fixture
def coded(study, clips):
    """s1 consents to sharing, and s2 does not."""
    study.subjects.filter(code="s1").update(allows_sharing=True)
    speech.store_speech(clips[0], Speech((), (Segment("@", 0.4, 0.5),)), speech.Source.SYNTHETIC)
    factories.submitted(
        clips[0], "ana", [("25", 10, 14), ("25", 15, 19, "present", "B"), ("26", 0, 4, "unscorable")]
    )
    factories.submitted(clips[0], "bo", [("25", 10, 19)], kind="second")
    factories.submitted(clips[2], "ana", [("25", 0, 50)])
    factories.submitted(clips[2], "bo", [("25", 51, 99)], kind="second")


def release_of(study, name, **options):
    release = making.start(None, study, name, **options)
    runner.run_now(release.job)
    return Release.objects.get(pk=release.pk)


def files_in(release):
    with zipfile.ZipFile(using.download(None, release)[0]) as archive:
        return {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}


def test_a_release_loads_with_pandas_and_holds_only_subjects_who_share(study, coded):
    release = release_of(study, "1.0")
    files = files_in(release)
    frames = pd.read_parquet(io.BytesIO(files["frames.parquet"]))
    assert (len(frames), frames.AU25.sum(), frames.AU26.count()) == (100, 10, 95)
    assert frames.loc[15, ["AU25_provenance", "AU25_intensity", "AU26_state"]].tolist() == [
        "drawn",
        "B",
        "absent",
    ]
    assert pd.read_csv(io.BytesIO(files["frames.csv"])).AU25.tolist() == frames.AU25.tolist()
    assert files["phonemes.csv"] == b"subject,clip,tier,label,start,end\ns1,c1,phone,'@,0.4,0.5\n"
    assert [subject.code for subject in release.left_out.all()] == ["s2"]
    assert not any(b"s2" in data for name, data in files.items() if name.endswith((".csv", ".md")))


def test_the_card_and_checksums_describe_the_files(study, coded):
    files = files_in(release_of(study, "1.0"))
    card = files["README.md"].decode()
    assert "| 25 | lips part | 1 | 1 | 10 | 90 | 0 | 0 |" in card
    assert "| 25 | 1.000 | 1.000 | 1.000 |" in card
    assert "Articulatory" in card
    listed = files.pop("SHA256SUMS").decode().splitlines()
    assert listed == [f"{hashlib.sha256(data).hexdigest()}  {name}" for name, data in sorted(files.items())]


def test_a_release_stays_as_it_was_and_the_next_says_what_changed(study, clips, coded):
    first = release_of(study, "1")
    before = first.path.read_bytes()
    editing.store_imported(None, [(clips[0].codings.get(coder="ana"), Labels(100, (), frozenset(study.aus)))])
    study.subjects.update(allows_sharing=True)
    second = release_of(study, "2")
    assert using.download(None, first)[0].read_bytes() == before
    assert first.clips.get(clip=clips[0]).labels().events("25") == [(10, 19)]
    changes = comparing.changes_in(None, second)
    assert (changes.added, changes.changed) == (["s2/c1"], ["s1/c1"])
    assert changes.aus["25"] == {"gained": 0, "lost": 10, "other": 0}
    assert dict(second.clips.values_list("subject", "fold")) == {"s1": 1, "s2": 2}


@pytest.mark.services
def test_a_renamed_clip_is_the_same_clip(study, clips, coded):
    release_of(study, "1")
    studies.change_clip(None, clips[0], name="renamed")
    assert comparing.changes_in(None, release_of(study, "2")) == comparing.Changes("1", unchanged=1)


def test_a_name_is_used_once_unless_its_release_was_cancelled(study, coded):
    jobs.cancel(making.start(None, study, "1").job)
    release_of(study, "1")
    with pytest.raises(UserError, match="already a release"):
        making.start(None, study, "1")


def test_sharing_is_off_until_given_and_can_be_taken_back(study, coded):
    release = release_of(study, "1")
    study.subjects.update(allows_sharing=False)
    with pytest.raises(UserError, match="no longer consent to sharing: s1"):
        using.download(None, release)
    with pytest.raises(UserError, match="No subject with final labels has consented"):
        making.start(None, study, "2")


def test_the_bin_does_not_hide_a_subject_who_no_longer_shares(study, lead, clips, coded):
    release, client = release_of(study, "1"), factories.client_of(lead)
    studies.save_subject(None, clips[0].subject, allows_sharing=False)
    assert client.delete("/api/studies/speech/subjects/s1/").status_code == 204
    for prefix in ("", "/api"):
        assert client.get(f"{prefix}{release.get_absolute_url()}file/").status_code == 403
    page = client.get(release.get_absolute_url()).text
    assert "no longer consent to sharing: s1" in page
    assert "Download" not in page
    assert using.usable_releases(study) == []


@pytest.mark.services
@pytest.mark.parametrize("prefix", ["", "/api"], ids=["page", "API"])
def test_a_release_holds_only_the_attributes_that_were_ticked(study, lead, coded, prefix):
    study.subjects.update(attributes={"age": 31, "diagnosis": "aphasia"})
    client, address = factories.client_of(lead), f"{prefix}/studies/speech/releases/"
    as_json = ["application/json"] if prefix else []
    for body in (
        {"name": "bare"},
        {"name": "aged", "attributes": ["age"]},
        {"name": "x", "attributes": ["?"]},
    ):
        client.post(address, body, *as_json)
    runner.drain()
    files = {release.name: files_in(release) for release in Release.objects.all()}
    assert {name: held["subjects.csv"].decode("utf-8-sig").split() for name, held in files.items()} == {
        "bare": ["subject,fold", "s1,1"],
        "aged": ["subject,fold,age", "s1,1,31"],
    }
    assert not any(b"aphasia" in data for held in files.values() for data in held.values())


def test_a_subject_keeps_their_fold_when_renamed_and_after_missing_a_release(study, clips, coded):
    release_of(study, "1")
    study.subjects.update(allows_sharing=True)
    release_of(study, "2")
    study.subjects.filter(code="s2").update(allows_sharing=False)
    release_of(study, "3")
    studies.save_subject(None, study.subjects.get(code="s1"), code="z")
    studies.save_subject(None, study.subjects.get(code="s2"), code="s1", allows_sharing=True)
    assert dict(release_of(study, "4").clips.values_list("subject", "fold")) == {"z": 1, "s1": 2}


@pytest.mark.services
def test_asking_twice_for_one_release_makes_it_once_and_reports_no_failure(study, lead, coded):
    client = factories.client_of(lead)
    assert [client.post("/studies/speech/releases/", {"name": "1"}).status_code for _ in "12"] == [302, 302]
    assert study.jobs.filter(kind="release").count() == 1
    with pytest.raises(UserError, match="already a release"):
        making.start(None, study, "1", with_clips=True)


def test_retiring_keeps_the_file_and_erasing_deletes_it(study, coded):
    using.retire(None, release := release_of(study, "1"), "Withdrawn")
    with pytest.raises(UserError, match="retired"):
        using.download(None, release)
    assert release.path.exists()
    using.retire(None, release, "Withdrawn", erase=True)
    assert not release.path.exists()
    assert not release.clips.exists()


def test_a_release_can_hold_the_videos_and_a_crop_of_each_frame(study, tmp_path):
    write_clip(video := tmp_path / "a.mp4", make_take(0, 0))
    clip, _ = ingest.add_clip(studies.subject_called(study, "s1"), "a", video)
    study.subjects.update(allows_sharing=True)
    factories.submitted(clip, "ana", [])
    files = files_in(release_of(study, "1", with_clips=True, with_faces=True))
    assert files["clips/s1/a.mp4"] == video.read_bytes()
    crops = [name for name in files if name.startswith("faces/")]
    assert crops == [f"faces/s1/a/{number:06}.jpg" for number in range(clip.frame_count)]


def test_the_dataset_export_holds_everyone_and_says_it_is_not_for_sharing(run, coded, tmp_path):
    run("export speech out --format dataset")
    frames = pd.read_parquet(tmp_path / "out/frames.parquet")
    assert frames.groupby("subject", observed=True).fold.unique().map(list).to_dict() == {
        "s1": [1],
        "s2": [2],
    }
    assert "consented to sharing: s2" in (tmp_path / "out/README.md").read_text()
