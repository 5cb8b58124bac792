import json
import os
import shutil
import zipfile
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotation.backups import upkeep
from annotation.consent import erasure
from annotation.domain.progress import quiet
from annotation.jobs import runner
from annotation.media import links
from annotation.media.frames import FrameReader, read_frame
from annotation.media.links import State, VideoLost
from annotation.models import Job
from annotation.recordings import ingest, linked, preparing
from annotation.recordings.footage import Footage
from annotation.recordings.options import FootageOptions
from annotation.studies import studies
from tests.factories import client_of, member, submitted
from tests.numbered import write_numbered

API = "/api/studies/speech/linked-videos/"


def run(*arguments):
    call_command(*arguments, stdout=(said := StringIO()), stderr=StringIO())
    return said.getvalue()


def link(study, video, name="c1"):
    footage = Footage([video], options=FootageOptions(link=True))
    return ingest.add_footage(studies.subject_called(study, "s1"), name, footage)


def spoil(video):
    """The hardest change to notice: the size and the time of writing stay as they were."""
    before, content = video.stat(), bytearray(video.read_bytes())
    content[len(content) // 2] ^= 1
    video.write_bytes(content)
    os.utime(video, ns=(before.st_atime_ns, before.st_mtime_ns + (os.name == "nt") * 10**9))


def states(study):
    return [video.state for video in linked.videos_of(study)]


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("numbered") / "in.mp4", frames=6)


@pytest.fixture
def drive(tmp_path):
    (tmp_path / "drive/s1").mkdir(parents=True)
    return tmp_path / "drive"


@pytest.fixture
def video(drive, numbered):
    return shutil.copyfile(numbered, drive / "s1/c1.mp4")


@pytest.fixture
def clip(study, video):
    return link(study, video).clip


@pytest.fixture
def first_account(lead):
    lead.is_staff = True
    lead.save()
    return client_of(lead)


def test_a_linked_video_is_read_where_it_is_and_never_touched(study, drive, video):
    stamp = links.stamp_of(video)
    said = run("import", "speech", drive, "--link")
    assert "Linked videos: 1. They stay where they are" in said
    folder = study.clips.get().folder
    assert folder.original == video
    assert not folder.own_copy.exists()
    assert read_frame(folder, 5).shape == (180, 320, 3)
    assert "It stays linked, and was not copied." in run("import", "speech", drive)
    assert (links.stamp_of(video), [*video.parent.iterdir()]) == (stamp, [video])


def test_a_changed_file_shows_no_frame_even_where_it_is_already_open(study, clip, video, numbered):
    with FrameReader(clip.folder) as reader:
        first = reader.picture(0)
        spoil(video)
        with pytest.raises(VideoLost, match="has changed"):
            reader.picture(1)
        assert states(study) == [State.CHANGED]
        shutil.copyfile(numbered, video)
        assert (reader.picture(0) == first).all()
    assert states(study) == [State.IN_PLACE]


def test_a_file_is_read_through_once_after_it_was_touched_and_not_otherwise(clip, video, monkeypatch):
    read, digest = [], links.sha256_of
    monkeypatch.setattr(links, "sha256_of", lambda path: read.append(path) or digest(path))
    assert [linked.is_there(clip.recording), len(read)] == [True, 0]
    os.utime(video, (1, 1))
    assert [linked.is_there(clip.recording), linked.is_there(clip.recording), len(read)] == [True, True, 1]
    spoil(video)
    assert [linked.is_there(clip.recording), linked.is_there(clip.recording), len(read)] == [False, False, 2]


def test_without_the_drive_labels_still_work_and_the_rest_goes_on_when_it_is_back(
    study, clip, coder, drive, tmp_path
):
    submitted(clip, "ana", [("25", 1, 2)])
    drive.rename(tmp_path / "unplugged")
    answer = client_of(coder).get(f"/api/clips/{clip.pk}/frames/1.png")
    assert (answer.status_code, answer.json()) == (404, {"detail": links.REASONS[State.MISSING]})
    run("export", "speech", tmp_path / "labels.csv", "--format", "intervals")
    assert "s1,c1,ana,25,1,2" in (tmp_path / "labels.csv").read_text()
    with pytest.raises(CommandError, match="drive is unplugged"):
        run("train", "speech")
    runner.drain(kind="prepare_clip")
    upkeep.look_around()
    job = Job.objects.get(kind="prepare_clip")
    assert (job.state, job.message) == ("failed", links.REASONS[State.MISSING])
    (tmp_path / "unplugged").rename(drive)
    upkeep.look_around()
    runner.drain(kind="prepare_clip")
    assert Job.objects.get(kind="prepare_clip").state == "done"
    assert study.clips.get().appearance.problem == preparing.NO_FACE


def test_a_moved_and_renamed_video_is_found_by_its_content(study, clip, video, tmp_path):
    Job.objects.all().delete()
    (tmp_path / "new/deep").mkdir(parents=True)
    spoil(shutil.copyfile(video, tmp_path / "new/c1.mp4"))
    moved = video.rename(tmp_path / "other name.dat")
    with pytest.raises(CommandError, match=r"s1/c1  missing: .*c1\.mp4"):
        run("relink", "speech", tmp_path / "new")
    moved = moved.rename(tmp_path / "new/deep" / moved.name)
    assert "Found again: 1. Missing or changed: 0." in run("relink", "speech", tmp_path / "new")
    assert clip.folder.original == moved


def test_adding_a_lost_video_again_finds_it_or_makes_a_copy(study, clip, video, tmp_path):
    moved = video.rename(tmp_path / "moved.mp4")
    assert link(study, moved).notes == ["It is linked to this file now."]
    assert clip.folder.original == moved
    ingest.add_clip(clip.subject, "c1", moved.rename(video))
    video.unlink()
    assert read_frame(clip.folder, 0).any()
    assert not linked.videos_of(study)


def test_parts_pictures_and_files_in_the_data_folder_are_copied_all_the_same(settings, tmp_path):
    def why(*files):
        return Footage(files, options=FootageOptions(link=True)).why_copied

    assert why(tmp_path / "a.mp4") == ""
    assert "parts" in why(tmp_path / "1.mts", tmp_path / "2.mts")
    assert "pictures" in why(*(tmp_path / f"{number}.png" for number in range(3)))
    assert "data folder" in why(settings.HOME / "clips/a/original")


def test_the_first_account_links_a_folder_and_finds_it_again_from_the_pages(
    study, first_account, drive, video
):
    page, asked = "/studies/speech/link-videos/", {"folder": f'"{drive}"'}
    assert b"s1/c1  from drive/s1/c1.mp4" in first_account.post(page, asked).content
    assert not study.clips.exists()
    first_account.post(page, asked | {"confirmed": "on"})
    runner.drain(kind="link_videos")
    moved = drive.rename(drive.with_name("moved"))
    assert b"1 linked video is missing" in first_account.get("/studies/speech/linked-videos/lost/").content
    first_account.post("/studies/speech/linked-videos/", {"folder": moved})
    runner.drain(kind="find_videos")
    (listed,) = first_account.get(API).json()["results"]
    assert (listed["path"], listed["state"]) == (str(moved / "s1/c1.mp4"), "in place")


def test_nobody_else_can_name_a_folder_or_learn_whether_it_exists(study, first_account, drive, settings):
    def answers(client, **where):
        asked = (
            client.post(API + action, json.dumps({"folder": str(folder)}), "application/json", **where)
            for action in ("", "preview/", "find/")
            for folder in (drive, drive / "nothing")
        )
        return {(answer.status_code, answer.content) for answer in asked}

    other_lead = client_of(member(study, "other", "lead"))
    ((status, _),) = refused = answers(other_lead)
    assert status == 403
    assert answers(first_account, REMOTE_ADDR="192.0.2.7") == refused
    settings.PUBLIC_URL = "http://facs.example"
    assert answers(first_account) == refused
    assert other_lead.post(API + "find/").status_code == 202


@pytest.mark.parametrize("role", ["coder", "viewer"])
def test_only_leads_see_the_paths(study, clip, role):
    client = client_of(member(study, role, role))
    for address in (API, "/studies/speech/linked-videos/", "/studies/speech/linked-videos/lost/"):
        assert client.get(address).status_code == 403


def test_erasure_leaves_the_file_and_says_that_the_lab_must_delete_it(study, clip, lead, video, numbered):
    client, page = client_of(lead), "/studies/speech/subjects/s1/withdraw/"
    assert str(video) in client.get(page).content.decode()
    assert str(video) in client.post(page, {"code": "s1"}).content.decode()
    erasure.erase(clip.subject, quiet)
    assert not clip.folder.root.exists()
    assert video.read_bytes() == numbered.read_bytes()


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_the_link_and_says_that_it_lacks_the_video(clip, tmp_path):
    assert "does not hold linked videos, of which there is 1" in run("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        names = {name.rpartition("/")[2] for name in backup.namelist() if clip.recording_id.hex in name}
    assert links.FILE in names
    assert "original" not in names
