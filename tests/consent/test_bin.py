import pytest

from annotation.consent import bin, erasure
from annotation.domain.errors import UserError
from annotation.domain.progress import quiet
from annotation.jobs import jobs, runner
from annotation.models import Clip, Coding, Job, Study
from tests.factories import bare_clip, client_of, submitted


@pytest.fixture
def browser(lead, clip):
    submitted(clip, "first", [("25", 1, 2)])
    return client_of(lead)


@pytest.mark.parametrize(
    ("kind", "url"), [("clip", "clips/s1/c1/"), ("subject", "subjects/s1/"), ("study", "")]
)
def test_what_is_deleted_is_out_of_use_until_it_is_put_back(browser, clip, kind, url):
    browser.post(f"/studies/speech/{url}delete/")
    assert browser.get(f"/api/clips/{clip.pk}/").status_code == 404
    assert not Coding.objects.curated()
    (binned,) = browser.get(f"/api/bin/?kind={kind}").json()["results"]
    assert binned["name"] in browser.get("/bin/").text
    browser.post("/bin/", {"kind": kind, "id": binned["id"]})
    assert Coding.objects.curated().get().labels().events("25") == [(1, 2)]


def test_putting_a_subject_back_leaves_the_clips_that_were_deleted_before(browser, study, clip):
    bare_clip(study, name="c2")
    browser.delete(f"/api/clips/{clip.pk}/")
    browser.delete("/api/studies/speech/subjects/s1/")
    browser.post("/api/bin/put-back/", {"kind": "subject", "id": clip.subject_id})
    assert [each.name for each in Clip.objects.all()] == ["c2"]


def test_a_clip_is_not_put_back_over_a_new_one_of_its_name(browser, study, clip):
    browser.delete(f"/api/clips/{clip.pk}/")
    bare_clip(study)
    assert browser.post("/api/bin/put-back/", {"kind": "clip", "id": clip.pk}).status_code == 409


def test_only_a_lead_deletes_and_only_what_is_in_the_bin_is_erased(browser, coder, clip):
    assert client_of(coder).delete(f"/api/clips/{clip.pk}/").status_code == 403
    assert browser.post("/api/bin/erase/", {"kind": "clip", "id": clip.pk}).status_code == 404


def test_erasing_a_study_removes_its_rows_and_files(transactional_db, browser, study, clip):
    clip.folder.root.mkdir(parents=True)
    browser.delete("/api/studies/speech/")
    job = browser.post("/api/bin/erase/", {"kind": "study", "id": study.pk}).json()
    assert browser.post("/api/bin/put-back/", {"kind": "study", "id": study.pk}).status_code == 409
    runner.run_now(Job.objects.get(pk=job["id"]))
    assert not (Study.everything.exists() or Coding.objects.exists() or clip.folder.root.exists())


def test_whoever_waits_for_a_job_that_an_erasure_has_deleted_is_told_so(study, clip):
    job = jobs.enqueue("export", study=study)
    erasure.erase(clip, quiet)
    with pytest.raises(UserError, match="erased meanwhile"):
        runner.run_now(job)


def test_an_erasure_that_stops_after_its_rows_are_gone_is_finished_later(lead, clip):
    job = bin.erase_later(lead, clip)
    erasure.erase(clip, quiet)
    jobs.end(job, Job.State.FAILED, "The disk is full")
    assert Job.objects.get(state=Job.State.WAITING).arguments == job.arguments


def test_work_that_a_killed_erasure_held_back_goes_on_after_its_next_attempt(transactional_db, lead, clip):
    held = jobs.enqueue("align", study=clip.study, delay=3600)
    Job.objects.update(message=runner.INTERRUPTED)
    runner.run_now(bin.erase_later(lead, clip))
    assert held in runner.due(jobs.QUEUES)
