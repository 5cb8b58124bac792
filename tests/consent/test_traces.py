"""Whatever holds a person is listed, blocked and erased, also in the bin and in another's video."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.core.management import call_command
from django.db import connection

from annotation.consent import bin, withdrawal
from annotation.core import hooks
from annotation.domain.errors import UserError
from annotation.jobs import jobs, runner
from annotation.models import Clip, Job, Recording, Release, Subject
from annotation.recordings import ingest
from annotation.releases import making, using
from annotation.studies import studies
from tests.factories import client_of, excerpt_of, submitted
from tests.lab import timed_clip
from tests.numbered import write_numbered
from tests.processes import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pair(study, tmp_path):
    """A mother and her infant, in one video."""
    video = write_numbered(tmp_path / "in.mp4", frames=8, size=(160, 90))
    clips = [
        ingest.add_clip(studies.subject_called(study, code), "play", video)[0]
        for code in ("mother", "infant")
    ]
    for clip in clips:
        submitted(clip, "ana", [("25", 1, 2)])
        studies.save_subject(None, clip.subject, allows_sharing=True)
    return clips


def released(study, name, **contents):
    making.start(None, study, name, **contents)
    runner.drain(kind="release")
    return study.releases.filter(name=name).first()


def erased(user, thing):
    bin.erase_later(user, thing)
    runner.drain(kind="erase")
    assert set(Job.objects.filter(kind="erase").values_list("state", flat=True)) == {"done"}


@pytest.mark.parametrize("leaver", [0, 1])
def test_a_withdrawal_erases_a_shared_video_and_keeps_the_others_labels(study, lead, pair, leaver, tmp_path):
    gone, stays = pair[leaver], pair[1 - leaver]
    assert gone.folder.original == stays.folder.original
    runner.drain(kind="prepare_clip")
    client, page = client_of(lead), f"/studies/speech/subjects/{gone.subject}/withdraw/"
    assert f"also shows {stays.subject}" in client.get(page).text
    client.post(page, {"code": gone.subject.code})
    runner.drain()

    left = {
        file.name
        for clip in pair
        for folder in (clip.folder.root, clip.folder.track)
        for file in folder.glob("*")
    }
    assert left == {"clock.npy"}
    assert "who has withdrawn" in client.get(f"/api/clips/{stays.pk}/frames/1.jpg").json()["detail"]
    call_command("export", "speech", tmp_path / "out.csv", "--format", "frames")
    assert (tmp_path / "out.csv").read_text().count(f"{stays.subject},play,ana") == 8
    assert released(study, "after", with_clips=True).state == "ready"
    assert not Job.objects.filter(state="failed").exists()


def test_erasing_a_misfiled_subject_leaves_the_video_to_the_right_one(lead, pair):
    erased(lead, pair[0].subject)
    assert client_of(lead).get(f"/api/clips/{pair[1].pk}/frames/1.jpg").status_code == 200
    part = excerpt_of(pair[1], 2, 5)
    erased(lead, pair[1])
    assert client_of(lead).get(f"/api/clips/{part.pk}/frames/1.jpg").status_code == 200
    erased(lead, part)
    assert not (part.folder.root.exists() or part.folder.cache.exists() or Recording.objects.exists())


def test_a_video_is_released_only_while_everyone_in_it_consents(study, lead, pair):
    part = excerpt_of(pair[0], 2, 5)
    submitted(part, "ana", [])
    bin.put(lead, pair[1].subject)
    release = released(study, "one", with_clips=True)
    using.download(lead, release)
    studies.save_subject(lead, Subject.everything.get(code="infant"), allows_sharing=False)
    with pytest.raises(UserError, match="no longer consent to sharing: infant"):
        using.download(lead, release)
    assert released(study, "two", with_clips=True) is None
    assert "also show" in Job.objects.get(state="failed").message
    assert released(study, "labels only").state == "ready"


def test_an_erased_clip_leaves_releases_and_exports_after_the_page_has_said_so(study, lead, pair, settings):
    release, client = released(study, "one"), client_of(lead)
    export = client.post("/api/studies/speech/exports/", {"format": "intervals"}).json()["id"]
    bin.put(lead, pair[0])
    page = client.get("/bin/", {"erase": "on", "kind": "clip", "id": pair[0].pk}).text
    assert all(words in page for words in (">one<", "backup that was made in the browser", "infant/play"))
    erased(lead, pair[0])
    assert not (release.path.exists() or (settings.HOME / "exports" / f"export-{export}").exists())
    assert Release.objects.get().state == "retired"


def test_a_withdrawal_reaches_a_namesake_in_the_bin_and_the_code_cannot_come_back(study, lead):
    bin.put(lead, timed_clip(study, "P07").subject)
    withdrawal.withdraw(lead, timed_clip(study, "P07").subject)
    runner.drain(kind="erase")
    assert not (Subject.everything.exists() or Clip.everything.exists())
    client, upload = client_of(lead), {"subject": "p07", "name": "a.mp4", "size": 9}
    for answer in (
        client.post("/api/studies/speech/uploads/", upload),
        client.post("/api/studies/speech/subjects/", {"code": "P07"}),
    ):
        assert "withdrew from this study" in answer.json()["detail"]


def test_a_stale_form_does_not_turn_sharing_back_on(study, lead):
    subject = studies.save_subject(lead, Subject(study=study), code="s1", allows_sharing=True)
    assert (
        'name="initial-allows_sharing" value="True"' in client_of(lead).get(subject.get_absolute_url()).text
    )
    studies.save_subject(lead, subject, allows_sharing=False)
    shown = {f"{side}{name}": "True" for name in studies.CONSENTS for side in ("", "initial-")}
    client_of(lead).post(subject.get_absolute_url(), {"code": "s1", "attributes": "age: 30", **shown})
    assert Subject.objects.values_list("attributes", "allows_sharing").get() == ({"age": "30"}, False)


def test_a_coder_can_neither_read_nor_search_attributes(study, lead, coder):
    studies.save_subject(lead, Subject(study=study), code="s1", attributes={"diagnosis": "fibromyalgia"})
    for user, may in ((lead, True), (coder, False)):
        client = client_of(user)
        for address in (
            "/studies/speech/subjects/",
            "/api/studies/speech/subjects/",
            "/api/studies/speech/subjects/s1/",
        ):
            assert ("fibromyalgia" in client.get(address).text) == may
        assert client.get("/api/studies/speech/subjects/?q=fibro").json()["count"] == may


@pytest.mark.services
@pytest.mark.parametrize("queue", jobs.QUEUES)
def test_erasure_waits_for_a_job_that_is_still_writing(study, lead, monkeypatch, queue):
    def compute_features(job, progress):
        if job.attempt == 1:
            waited_for.wait(30)
            (clip.folder.features / "late").mkdir(parents=True)

    def drain(**which):
        runner.drain(**which)
        connection.close()

    clip, waited_for = timed_clip(study), Event()
    monkeypatch.setitem(hooks.get("task"), "slow", jobs.Task("slow", "Computing features", queue))
    monkeypatch.setitem(hooks.get("run_job"), "slow", compute_features)
    jobs.enqueue("slow", study=study)
    with ThreadPoolExecutor() as pool:
        pool.submit(drain, kind="slow")
        wait_until(Job.objects.filter(state="running").exists)
        withdrawal.withdraw(lead, clip.subject)
        pool.submit(drain, kind="erase")
        wait_until(Job.objects.filter(message__contains="Computing features").exists)
        waited_for.set()
    assert Job.objects.get(kind="erase").state == "done"
    assert not clip.folder.root.exists()
