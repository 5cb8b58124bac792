import csv

import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache
from playwright.sync_api import expect

from tests import factories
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
    press(page, "q", "q", "w", "w", "r", "r", "Control+z")
    wait_saved(page)
    page.reload()
    page.wait_for_selector("body[data-ready]")

    press(page, "Control+z", "Control+z")
    assert desk.stored() == []
    press(page, *["Control+Shift+z"] * 3)
    assert desk.stored() == [("18", 0, 0), ("20", 0, 0), ("22", 0, 0)]


def test_an_edit_whose_answer_was_lost_is_saved_once(desk, clip):
    lost = spoil_first(desk.page, EDITS, delivered=True)
    press(desk.open(clip), "q", "q", "w", "w")
    assert desk.stored() == [("18", 0, 0), ("20", 0, 0)]
    assert lost
    assert clip.codings.get().revision == 2


def test_edits_of_a_tab_closed_while_offline_are_saved_by_the_next(desk, clip):
    tab = desk.page.context.new_page()
    tab.route(EDITS, lambda route: route.abort())  # before it loads, as in spoil_first
    press(desk.open(clip, page=tab), "q", "q", "w", "ArrowRight", "w")
    wait_state(tab, "offline")
    assert "2 edits kept here" in tab.inner_text("#saving")
    tab.close()

    desk.open(clip)
    assert desk.stored() == [("18", 0, 0), ("20", 0, 1)]


def test_edits_wait_while_their_coder_is_logged_out_or_someone_else_is_logged_in(desk, clip):
    page = desk.open(clip)
    Session.objects.all().delete()
    cache.clear()
    press(page, "q", "q")
    wait_state(page, "signed out")
    coder, desk.user = desk.user, factories.member(clip.study, "bob", "lead")
    desk.log_in()
    wait_state(page, "other user")
    assert page.inner_text("#saving a") == "Log in as coder"
    assert not page.is_visible("dialog")
    desk.user = coder
    desk.log_in()
    assert desk.stored() == [("18", 0, 0)]


def test_edits_to_a_coding_that_was_taken_back_can_be_downloaded_or_sent_later(desk, clip):
    page = desk.open(clip)
    clip.codings.update(user=factories.member(clip.study, "bob", "coder"), coder="bob")
    press(page, "Shift+ArrowRight", "q")
    page.wait_for_selector("dialog:has-text('no longer yours')")
    assert "Keep both" not in page.inner_text("dialog")
    with page.expect_download() as download:
        page.click("dialog .primary")
    (row,) = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert list(row.values())[:7] == ["s1", "c1", "coder", "18", "0", "1", "present"]

    clip.codings.update(user=desk.user, coder="coder")
    page.click("text=Decide")
    page.click("button:text('Try again')")
    assert desk.stored() == [("18", 0, 1)]


@pytest.mark.parametrize(("choice", "kept"), [("Keep both", [("20", 0, 0)]), ("Drop my edits", [])])
def test_two_tabs_never_overwrite_each_other_silently(desk, clip, choice, kept):
    page, other = desk.open(clip), desk.open(clip, page=desk.page.context.new_page())
    press(other, "q", "q")
    wait_saved(other)
    press(page, "w", "w")
    page.wait_for_selector("dialog:has-text('changed elsewhere')")
    press(page, "Enter")
    assert clip.codings.get().labels().aus == ["18"]

    page.click(f"text={choice}")
    page.wait_for_selector("dialog", state="detached")
    assert desk.stored() == [("18", 0, 0), *kept]


def test_a_coding_changed_in_another_tab_is_shown_before_it_can_be_submitted(desk, clip):
    page, other = desk.open(clip), desk.open(clip, page=desk.page.context.new_page())
    press(other, "q", "q")
    wait_saved(other)
    press(page, "Control+Enter")
    page.get_by_role("radiogroup", name="Unseen frames").get_by_label("Absent").check()
    page.click("dialog .primary")
    page.wait_for_selector("dialog .problem:has-text('changed elsewhere')")
    page.wait_for_selector("#score:text-is('18')")
    assert clip.codings.get().status == "in progress"


def test_the_history_restores_a_revision_as_a_new_edit(desk, clip):
    page = desk.open(clip)
    press(page, "q", "q", "w", "w", "h")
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
    press(page, "p")
    wait_state(page, "offline")
    with installation.serving("--no-workers"):
        wait_saved(page)
        coding = page.request.get(installation.url + page.evaluate("editor.coding.url")).json()
    assert ("27", 0) in [(i["au"], i["onset"]) for i in coding["intervals"]]
