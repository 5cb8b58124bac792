import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache
from playwright.sync_api import expect

from tests.browsing import log_in, spoil_first
from tests.coding.editor.browser import open_editor, press, wait_saved
from tests.factories import PASSWORD
from tests.study_files import write_study

pytestmark = pytest.mark.browser
EDITS = "**/edits/"


def wait_state(page, state):
    expect(page.locator("#saving")).to_have_attribute("data-state", state, timeout=30_000)


def test_undo_and_redo_survive_a_reload(desk, clip):
    page = desk.open(clip)
    press(page, "1", "1", "2", "2", "3", "3", "Control+z")
    wait_saved(page)
    page.reload()
    page.wait_for_selector("body[data-ready]")

    press(page, "Control+z", "Control+z")
    assert desk.stored() == []
    press(page, *["Control+Shift+z"] * 3)
    assert desk.stored() == [("18", 0, 0), ("20", 0, 0), ("22", 0, 0)]


def test_an_edit_whose_answer_was_lost_is_saved_once(desk, clip):
    lost = spoil_first(desk.page, EDITS, delivered=True)
    press(desk.open(clip), "1", "1", "2", "2")
    assert desk.stored() == [("18", 0, 0), ("20", 0, 0)]
    assert lost
    assert clip.codings.get().revision == 2


def test_edits_of_a_tab_closed_while_offline_are_saved_by_the_next(desk, clip):
    tab = desk.page.context.new_page()
    tab.route(EDITS, lambda route: route.abort())  # before it loads, as in spoil_first
    press(desk.open(clip, page=tab), "1", "1", "2", "ArrowRight")
    wait_state(tab, "offline")
    assert "1 edit kept here" in tab.inner_text("#saving")
    tab.close()

    desk.open(clip)
    assert desk.stored() == [("18", 0, 0), ("20", 0, 1)]


def test_edits_wait_for_a_new_login(desk, clip):
    page = desk.open(clip)
    Session.objects.all().delete()
    cache.clear()
    press(page, "1", "1")
    wait_state(page, "signed out")
    log_in(page.context.new_page(), desk.url, "coder")
    assert desk.stored() == [("18", 0, 0)]


@pytest.mark.parametrize(("choice", "kept"), [("Keep both", [("20", 0, 0)]), ("Drop my edits", [])])
def test_two_tabs_never_overwrite_each_other_silently(desk, clip, choice, kept):
    page, other = desk.open(clip), desk.open(clip, page=desk.page.context.new_page())
    press(other, "1", "1")
    wait_saved(other)
    press(page, "2", "2")
    page.wait_for_selector("dialog:has-text('changed elsewhere')")
    press(page, "Enter")
    assert clip.codings.get().labels().aus == ["18"]

    page.click(f"text={choice}")
    page.wait_for_selector("dialog", state="detached")
    assert desk.stored() == [("18", 0, 0), *kept]


def test_a_coding_changed_in_another_tab_is_shown_before_it_can_be_submitted(desk, clip):
    page, other = desk.open(clip), desk.open(clip, page=desk.page.context.new_page())
    press(other, "1", "1")
    wait_saved(other)
    press(page, "Control+Enter")
    page.click("dialog .primary")
    page.wait_for_selector("dialog .problem:has-text('changed elsewhere')")
    page.wait_for_selector("#score:text-is('18')")
    assert clip.codings.get().status == "in progress"


def test_the_history_restores_a_revision_as_a_new_edit(desk, clip):
    page = desk.open(clip)
    press(page, "1", "1", "2", "2", "h")
    assert page.inner_text("tbody tr").split("\t")[2:4] == ["coder", "Added AU 20 on frame 0"]
    page.click("[aria-label='Restore revision 1']")
    assert desk.stored() == [("18", 0, 0)]
    press(page, "Control+z")
    assert desk.stored() == [("18", 0, 0), ("20", 0, 0)]


def test_edits_survive_a_restart_of_the_server(page, installation, tmp_path):
    write_study(tmp_path, subjects=1, clips=1)
    installation.run("adduser", "ana", "--password-stdin", stdin=PASSWORD)
    installation.run("import", "speech", tmp_path / "clips")
    with installation.serving("--no-workers"):
        log_in(page, installation.url, "ana")
        open_editor(page, f"{installation.url}/studies/speech/clips/s1/take1/")
        press(page, "Control+a")
    press(page, "7")
    wait_state(page, "offline")
    with installation.serving("--no-workers"):
        wait_saved(page)
        coding = page.request.get(installation.url + page.evaluate("editor.coding.url")).json()
    assert ("27", 0) in [(i["au"], i["onset"]) for i in coding["intervals"]]
