"""What every page does when a job ends, and when a button is pressed twice."""

import pytest

from annotation.jobs import jobs
from annotation.models import Job, Release
from annotation.releases import making
from tests.browsing import log_in
from tests.factories import client_of, submitted
from tests.lab import timed_clip

RELEASES = "/studies/speech/releases/"


@pytest.fixture
def releases(live_server, page, study, lead):
    submitted(timed_clip(study), "ana", [("25", 0, 9)])
    study.subjects.update(allows_sharing=True)
    log_in(page, live_server.url, "lead")
    return live_server.url + RELEASES


def finish(release):
    Release.objects.filter(pk=release.pk).update(state="ready")
    jobs.end(release.job, Job.State.DONE)


def test_a_job_that_ends_updates_the_page_and_keeps_what_was_typed(page, study, lead, releases):
    first = making.start(lead, study, "first")
    page.goto(releases)
    page.check("[name=with_clips]")
    page.fill("[name=name]", "FIRST")
    page.locator("[name=notes]").press_sequentially("half a sen")
    finish(first)
    page.wait_for_selector(".badge:text('ready')")
    page.keyboard.type("tence")
    assert (page.input_value("[name=notes]"), page.is_checked("[name=with_clips]")) == (
        "half a sentence",
        True,
    )

    making.start(lead, study, "second")
    page.click("text=Make the release")
    page.wait_for_selector("text=There is already a release")
    page.click("button:text('Cancel')")
    page.wait_for_selector("th:text('second')", state="detached")
    assert (page.input_value("[name=name]"), page.input_value("[name=notes]")) == ("FIRST", "half a sentence")


@pytest.mark.parametrize("remove", [Job.delete, jobs.cancel], ids=["taken over", "cancelled elsewhere"])
def test_a_page_stops_waiting_for_a_job_that_will_never_run(page, study, lead, releases, remove):
    job = making.start(lead, study, "first").job
    page.goto(releases)
    page.wait_for_selector("text=Waiting its turn")
    with page.expect_navigation():
        remove(job)
    assert not page.locator(".job").count()


def test_a_form_is_sent_once_however_it_is_pressed_twice(page, releases):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.goto(releases)
    page.fill("[name=name]", "1")
    refused = page.evaluate(
        """() => {
          const refused = [];
          window.addEventListener("submit", (event) => refused.push(event.defaultPrevented));
          for (const _ of "12") document.querySelector("main form").requestSubmit();
          return refused;
        }"""
    )
    page.wait_for_selector("th:text('1')")
    page.fill("[name=name]", "2")
    page.dispatch_event("text=Make the release", "click", {"detail": 2})
    page.fill("[name=name]", "3")
    page.dblclick("text=Make the release")
    page.wait_for_selector("th:text('3')")
    assert (refused, len(posts)) == ([False, True], 2)
    assert [release.name for release in Release.objects.all()] == ["3", "1"]


@pytest.mark.parametrize("prefix", ["", "/api"], ids=["page", "API"])
def test_cancel_stops_the_jobs_of_one_run_and_no_others(study, lead, prefix):
    for run in range(2):
        with jobs.one_run():
            asked = [jobs.enqueue("align", study=study, user=lead, hand=2 * run + n) for n in range(2)]
    jobs.enqueue("backup", user=lead)
    client_of(lead).post(f"{prefix}/jobs/{asked[0].pk}/cancel/")
    assert list(Job.objects.filter(state="cancelled").order_by("pk")) == asked
