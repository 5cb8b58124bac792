import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache

from annotation import speech
from annotation.domain.speech import Speech
from annotation.domain.tiers import SpeechChange
from annotation.jobs import runner
from annotation.speech import store
from tests.browsing import log_in
from tests.coding.editor.browser import drag, lane_point, open_editor, press, shown_frame, until, wait_saved
from tests.speech.examples import TAKE

pytestmark = pytest.mark.browser


@pytest.fixture
def editor(live_server, page, lead, spoken_clip):
    log_in(page, live_server.url, "lead")
    open_editor(page, live_server.url + spoken_clip.get_absolute_url())
    return page


def point(page, lane, seconds):
    return lane_point(page, lane, seconds * TAKE.clock.rate)


def saved(page, clip, revision):
    until(page, f"() => editor.speech.revision === {revision}")
    return speech.speech_of(clip)


def test_boundaries_and_labels_are_corrected_undone_and_restored(editor, spoken_clip):
    drag(editor, point(editor, "@words", 0.76), point(editor, "@words", 0.8))
    moved = saved(editor, spoken_clip, 2)
    assert moved.words[0].end == moved.phones[2].end == moved.phones[3].start == pytest.approx(0.8, abs=0.005)

    editor.mouse.click(*point(editor, "@phones", 0.55))
    press(editor, "Alt+ArrowLeft")
    assert (saved(editor, spoken_clip, 3).phones[1].start, shown_frame(editor)) == (0.45, 13)
    editor.keyboard.press("Enter")
    editor.get_by_role("textbox", name="Label").fill("AO")
    editor.keyboard.press("Enter")
    assert saved(editor, spoken_clip, 4).phones[1].label == "AO"
    press(editor, "s")
    assert [phone.label for phone in saved(editor, spoken_clip, 5).phones[1:3]] == ["AO", "AO"]
    press(editor, "Control+z", "Control+z", "Control+z")
    assert saved(editor, spoken_clip, 8) == moved

    editor.keyboard.press("h")
    editor.get_by_role("button", name="Restore version 1").click()
    assert saved(editor, spoken_clip, 9) == TAKE.speech


def test_words_share_the_outbox_and_the_undo_history_of_labels(editor, spoken_clip):
    tab = editor.context.new_page()
    tab.route("**/speech/edits/", lambda route: route.abort())
    open_editor(tab, editor.url)
    press(tab, "q", "q")
    tab.mouse.click(*point(tab, "@words", 2.1))
    press(tab, "Delete")
    tab.get_by_text("No connection: 1 edit kept here").wait_for()
    tab.close()

    def standing():
        wait_saved(editor)
        return len(speech.speech_of(spoken_clip).words), len(spoken_clip.codings.get().labels().intervals)

    def reload():
        editor.reload()
        editor.wait_for_selector("body[data-ready]")

    reload()
    assert standing() == (3, 1)
    press(editor, "Control+z")
    assert standing() == (4, 1)
    reload()
    press(editor, "Control+z")
    assert standing() == (4, 0)
    press(editor, "Control+y", "Control+y")
    assert standing() == (3, 1)


def test_a_correction_over_one_from_elsewhere_is_not_dropped(editor, lead, spoken_clip):
    editor.mouse.click(*point(editor, "@words", 2.1))
    store.edit(lead, spoken_clip, 1, SpeechChange(Speech(TAKE.speech.words[:1]), Speech()))
    press(editor, "Delete")
    editor.get_by_role("button", name="Keep both").click()
    assert saved(editor, spoken_clip, 3).words == TAKE.speech.words[1:3]


def test_a_correction_waits_for_a_new_login(editor, live_server, spoken_clip):
    editor.mouse.click(*point(editor, "@words", 2.1))
    press(editor)
    Session.objects.all().delete()
    cache.clear()
    press(editor, "Delete")
    editor.get_by_text("Logged out: 1 edit kept here.").wait_for()
    log_in(editor.context.new_page(), live_server.url, "lead")
    assert len(saved(editor, spoken_clip, 2).words) == 3


def test_aligning_over_edits_asks_first_and_a_selection_becomes_a_clip(editor, spoken_clip):
    editor.mouse.click(*point(editor, "@words", 2.1))
    press(editor, "Delete")
    assert len(saved(editor, spoken_clip, 2).words) == 3
    editor.keyboard.press("Shift+T")
    editor.get_by_label("What is said").fill(TAKE.transcript)
    with editor.expect_response("**/align/"):
        editor.get_by_role("button", name="Replace and align").click()
    runner.drain(kind="align")
    assert saved(editor, spoken_clip, 3).words[-1].label == "sheep"

    drag(editor, point(editor, "@words", 1.26), point(editor, "@words", 1.82))
    press(editor)
    editor.keyboard.press("Shift+C")
    assert editor.get_by_role("textbox", name="Name").input_value() == "c1-31"
    editor.get_by_role("textbox", name="Name").fill("two")
    with editor.expect_response("**/cuts/"):
        editor.keyboard.press("Enter")
    runner.drain(kind="cut")
    editor.wait_for_url(f"**/trials/{spoken_clip.pk}/")
    assert spoken_clip.study.clips.get(name="two").source_name == "c1, frames 31-45"
