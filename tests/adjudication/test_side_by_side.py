"""The editor's side-by-side view, in a real browser."""

import pytest

from annotation.coder_training import trainees
from annotation.demo.synthetic.script import make_take
from annotation.models import Coding
from tests.browsing import log_in
from tests.coding.editor.browser import open_editor, press, shown_frame, until, wait_saved
from tests.factories import clip_with, submitted
from tests.media import samples

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return samples.prepared(tmp_path_factory.mktemp("compared"), make_take(0, 0), tracked=False)


@pytest.fixture
def first(live_server, study, folder):
    clip = clip_with(study, folder, "c1")
    coding = submitted(clip, "ana", [("25", 10, 20), ("24", 30, 34)])
    submitted(clip, "ben", [("25", 13, 20), ("18", 40, 44)], "second")
    return coding


def shown(page, selector, text):
    page.locator(selector, has_text=text).wait_for()


def test_a_figure_opens_its_frames_and_keys_settle_them(live_server, page, lead, first):
    log_in(page, live_server.url, "lead")
    page.goto(f"{live_server.url}/studies/speech/reliability/")
    page.click("a[href$='cell=first_only&au=24']")
    page.wait_for_selector("body[data-ready]")
    assert (shown_frame(page), page.inner_text("#disagreement .badge")) == (30, "missed")
    assert page.inner_text("[data-lane=compared-24] .lane-name").split() == ["ana", "ben"]

    page.click("text=Adjudicate this clip")
    page.wait_for_url(lambda url: "first=" not in url and "coding=" in url)
    page.wait_for_selector("body[data-ready]")
    assert (shown_frame(page), page.inner_text("#disagreement .badge")) == (10, "boundary")
    press(page, "j", "z", "k", "z", "k", "Shift+K")
    page.keyboard.type("Lips push forward\n")
    shown(page, ".side-by-side", "Lips push forward")
    shown(page, "#still-open", "All settled")
    wait_saved(page)
    until(page, "() => !document.querySelector('dialog')")
    press(page, "Control+Shift+Enter")
    shown(page, "#saving", "Submitted")

    consensus = Coding.objects.curated().get()
    assert [i[:3] for i in consensus.labels().intervals] == [("18", 40, 44), ("25", 10, 20)]
    assert consensus.decisions.get(au="18").reason == "Lips push forward"
    assert first.labels().events("24") == [(30, 34)]


def test_after_a_reload_the_keys_settle_the_disagreement_on_screen(live_server, page, study, lead, folder):
    clip = clip_with(study, folder, "c1")
    submitted(clip, "ana", [("25", 10, 20), ("18", 30, 34), ("24", 30, 36)])
    submitted(clip, "ben", [], "second")
    log_in(page, live_server.url, "lead")
    open_editor(page, f"{live_server.url}/studies/speech/adjudication/{clip.pk}/")
    press(page, "z", "z")
    page.wait_for_url(lambda url: "frame=30" in url)
    page.reload()
    shown(page, "#disagreement", "3 of 3")
    press(page, "j")
    shown(page, "#still-open", "2 still open")
    wait_saved(page)
    consensus = clip.codings.get(kind="consensus")
    assert [i[:3] for i in consensus.labels().intervals] == [("24", 30, 36)]
    press(page, "Control+Shift+Enter")
    page.get_by_text("2 disagreements are still open").wait_for()
    assert Coding.objects.curated().get().coder == "ana"


def test_a_trainee_submits_and_then_sees_the_score_and_each_miss(
    live_server, page, study, lead, coder, first
):
    trainees.set_gold(lead, first, True)
    trainees.give_practice(lead, study, "coder")
    log_in(page, live_server.url, "coder")
    open_editor(page, live_server.url + first.clip.get_absolute_url() + "#frame=10")
    assert not page.locator(".side-by-side").count()
    press(page, "i", *["ArrowRight"] * 10, "i", "Control+Enter")
    page.get_by_role("radiogroup", name="Unseen frames").get_by_label("Absent").check()
    page.click("dialog button:text-is('Submit')")
    shown(page, ".side-by-side", "Score 0.8")
    shown(page, "#disagreement", "gold: 24 · coder: absent")
    until(page, "() => editor.frame === 30")
