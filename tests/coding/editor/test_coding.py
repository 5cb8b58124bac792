import numpy as np
import pytest

from annotation.codebook import codebook
from annotation.coding import editing
from annotation.domain.labels import Interval, Labels
from annotation.models import Coding, Submission
from annotation.studies import studies
from models_app.prefill import probabilities
from tests import factories
from tests.coding.editor.browser import drag, go_to, lane_point, press, shown_frame, until, wait_saved
from tests.factories import clip_with

pytestmark = pytest.mark.browser
RIGHT, SELECT_ON = "ArrowRight", "Shift+ArrowRight"


def suggest(clip, *events):
    labels = Labels(clip.frame_count, tuple(Interval(*event) for event in events), frozenset(clip.study.aus))
    editing.store_suggestions([(clip, labels)], "rules")


def type_in(page, key, text):
    press(page, key)
    page.fill("dialog input", text)
    page.keyboard.press("Enter")


def test_events_are_graded_split_nudged_merged_and_deleted_by_keyboard(desk, clip):
    page = desk.open(clip, "#frame=10")
    press(page, "i", *[RIGHT] * 5, "i", "b", "ArrowLeft", "s", "d", "Shift+S", "Alt+Shift+ArrowRight")
    assert desk.stored("intensity", "side") == [("25", 10, 13, "B", ""), ("25", 14, 16, "D", "L")]
    assert page.inner_text("#score") == "L25D"

    press(page, ",", ",", "m")
    assert (shown_frame(page), desk.stored("intensity")) == (13, [("25", 10, 16, "D")])

    press(page, SELECT_ON, "u", "Escape", "Home", ".", "Delete")
    assert desk.stored("state") == [("25", 13, 14, "unscorable"), ("25", 15, 16, "present")]


def test_an_open_event_takes_its_apex_and_intensity_and_only_the_coder_ends_it(desk, clip):
    probabilities.keep(clip, {"25": np.full(clip.frame_count, 0.6)}, [])
    suggest(clip, ("25", 20, 26))
    page = desk.open(clip, "#frame=25")
    page.get_by_text("its onset and offset are proposed").wait_for()
    press(page, "i", "b", RIGHT, RIGHT, "x", "d", "Control+z", "Shift+S", "s")
    assert page.inner_text("#message") == "AU 25 is still open, from frame 25. End it first."
    page.reload()
    page.wait_for_selector("body[data-ready] #saving:has-text('AU 25 still open')")
    go_to(page, 33)
    press(page, "Control+Enter")
    page.wait_for_selector("dialog:has-text('An event has no end')")
    press(page, "Enter")
    assert desk.stored("provenance") == [("25", 20, 26, "suggested")]
    press(page, "i")
    assert desk.stored("intensity", "side", "apex") == [("25", 25, 33, "B", "L", 27)]

    press(page, "q", RIGHT, "Control+Enter")
    page.click("text=End it on frame 34")
    page.get_by_role("radiogroup", name="Unseen frames").get_by_label("Absent").check()
    page.click("dialog:has-text('Submit this coding') .primary")
    page.click("#reopen")
    page.wait_for_selector("#submit")
    press(page, "Control+z")
    assert desk.stored() == [("25", 25, 33)]
    assert clip.codings.get(user=desk.user).coded_aus == clip.study.aus


def test_a_selection_out_of_view_is_dropped_and_keys_after_t_are_text(desk, clip):
    page = desk.open(clip)
    press(page, SELECT_ON, "End", *["+"] * 3, "q", "q")
    last = clip.frame_count - 1
    assert desk.stored() == [("18", last, last)]

    page.evaluate("() => { editor.seeking = new Promise((arrive) => (window.arrive = arrive)); }")
    for key in ["t", *"+25d+26ee", "Backspace", "Enter", "ArrowLeft", "w", "w"]:
        page.keyboard.press(key)
    page.evaluate("() => { editor.seeking = null; arrive(); }")
    assert desk.stored("intensity") == [
        ("18", last, last, ""),
        ("20", last - 1, last - 1, ""),
        ("25", last, last, "D"),
        ("26", last, last, "E"),
    ]


def test_a_frame_that_hangs_neither_freezes_the_keys_nor_misplaces_a_label(desk, clip):
    hanging = []
    desk.page.route(
        "**/stills/*",
        lambda route: route.continue_() if "first=0&" in route.request.url else hanging.append(route),
    )
    page = desk.open(clip)
    for key in ("End", "q", "q"):
        page.keyboard.press(key)
    page.wait_for_selector("#message:has-text('Esc stops waiting')")
    press(page, "Escape")
    assert "The keys that waited for it did nothing." in page.inner_text("#message")
    press(page, "w", "w")
    assert desk.stored() == [("20", 0, 0)]
    for route in hanging:
        route.abort()


def test_nothing_unseen_becomes_a_label_unless_the_coder_says_so(desk, clip):
    studies.change_study(None, clip.study, aus=["1", "2", "12", "25"])
    suggest(clip, ("1", 1, 2), ("1", 40, 41), ("25", 0, 2))
    page = desk.open(clip)
    press(page, "Alt+u", "Shift+G", RIGHT, RIGHT)
    wait_saved(page)
    page.reload()
    page.wait_for_selector("body[data-ready]")
    press(page, "Control+Enter", "Enter")
    page.wait_for_selector("#reopen")

    submitted = Submission.objects.get(coding__user=desk.user).labels()
    unseen = [-1] * (clip.frame_count - 3)
    assert submitted.frames("1").tolist() == [-2, 1, 1, *unseen]
    assert submitted.frames("2").tolist() == [-2, 0, 0, *unseen]
    assert submitted.frames("12").tolist() == submitted.frames("25").tolist() == [-2, -1, -1, *unseen]


def test_a_key_held_during_slow_playback_marks_the_frames_that_pass(desk, clip):
    page = desk.open(clip, "#frame=3")
    press(page, "Shift+ArrowDown", "Shift+ArrowDown")
    page.keyboard.down("y")
    press(page, "Space")
    until(page, "() => editor.frame > 6")
    page.keyboard.up("y")
    ((au, onset, offset),) = desk.stored()
    assert (au, onset) == ("24", 3)
    assert 6 < offset <= shown_frame(page)


def test_the_mouse_paints_stretches_and_slides_events(desk, clip):
    page = desk.open(clip)
    for start, end, span in ((10.5, 15.5, (10, 15)), (16, 20, (10, 19)), (14.5, 17.5, (13, 22))):
        drag(page, lane_point(page, "20", start), lane_point(page, "20", end))
        assert desk.stored() == [("20", *span)]


def test_dragging_across_the_sheet_paints_and_rubs_out(desk, clip):
    page = desk.open(clip, "#au=26")
    press(page, "g")
    until(page, "() => document.getElementById('sheet').width > 300")
    box, columns = page.locator("#sheet").bounding_box(), page.evaluate("editor.sheet.layout().columns")
    tiles = [(box["x"] + (n + 0.5) * box["width"] / columns, box["y"] + 30) for n in range(columns)]
    drag(page, tiles[1], tiles[5])
    drag(page, tiles[4], tiles[6])
    assert desk.stored() == [("26", 1, 3)]


def test_a_typed_score_replaces_or_adds_and_a_wrong_one_is_explained(desk, clip):
    page = desk.open(clip, "#frame=4")
    press(page, SELECT_ON, SELECT_ON, "q")
    type_in(page, "t", "25c + l20b")
    type_in(page, "t", "+26")
    assert desk.stored("side", "intensity") == [
        ("20", 4, 6, "L", "B"),
        ("25", 4, 6, "", "C"),
        ("26", 4, 6, "", ""),
    ]

    type_in(page, "t", "12")
    assert page.inner_text("dialog .problem") == "This study does not code AU 12."


def test_suggestions_are_accepted_corrected_and_rejected_with_one_key(desk, clip):
    suggest(clip, ("18", 2, 4), ("18", 8, 9), ("18", 12, 14), ("24", 1, 2), ("24", 5, 6), ("25", 3, 3))
    page = desk.open(clip)
    press(page, "Enter", "Enter", "Enter", "Delete", "Enter", "Alt+ArrowLeft", "Enter", "Shift+Delete")
    assert desk.stored("provenance") == [
        ("18", 2, 4, "accepted"),
        ("18", 11, 14, "corrected"),
        ("25", 3, 3, "suggested"),
    ]


def test_submitting_asks_about_untouched_lanes_and_opens_the_next_assigned_clip(desk, clip, talking):
    clip_with(clip.study, talking, "unassigned")
    clip_with(clip.study, talking, "mine").codings.create(
        user=desk.user, coder="coder", kind="primary", assigned=True
    )
    page = desk.open(clip)
    press(page, "q", RIGHT, "q", "Control+Enter")
    page.get_by_role("radiogroup", name="AU 27").get_by_label("Not coded").check()
    page.click("dialog .primary")
    page.wait_for_url("**/s1/mine/")

    submitted = Submission.objects.get().labels()
    assert submitted.events("18") == [(0, 1)]
    assert submitted.coded == set(clip.study.aus) - {"27"}
    assert clip.codings.get().seen_spans == [[0, 1]]


def test_exclusions_and_the_speech_rule_show_as_they_are_coded_and_once_submitted(desk, clip):
    studies.change_study(None, clip.study, aus=["24", "25", "50"], protocol="standard")
    page = desk.open(clip)
    press(page, SELECT_ON, "y", "i")
    page.wait_for_selector("#remarks:has-text('AU 24 and 25 do not occur together.')")
    press(page, "Shift+P")
    page.wait_for_selector("#remarks:has-text('AU 25 is not coded during code 50.')")
    assert page.inner_text("#score") == "24+50"

    press(page, "Control+Enter", "Enter")
    page.wait_for_selector("#remarks:has-text('AU 25: not coded.')")
    assert set(page.evaluate("editor.shownLane('25').map((i) => i.state)")) == {"not coded"}


def test_a_suggestion_of_speech_is_not_accepted_unknowingly(desk, clip):
    studies.change_study(None, clip.study, aus=["25", "50"], protocol="standard")
    suggest(clip, ("25", 2, 4), ("50", 1, 9))
    page = desk.open(clip)
    press(page, "Control+Enter")
    assert "AU 25 will be not coded there" in page.inner_text("dialog .notice")


def test_a_studys_own_code_has_its_key_definition_and_rules(desk, clip):
    entry = {"code": "words", "key": "G", "kind": "point", "definition": "Starts to <speak>"}
    codebook.add_code(None, clip.study, entry | {"takes_side": False, "needs_intensity": True})
    page = desk.open(clip, "#frame=4")
    press(page, "g", "Shift+S")
    assert page.inner_text("#message") == "words takes no side."
    assert page.inner_text("#definition") == "Starts to <speak>"
    press(page, "End", "Control+Enter")
    page.click("dialog button:text('words, frames 4–4')")
    press(page, "c")
    assert desk.stored("intensity") == [("words", 4, 4, "C")]


def test_a_pass_shows_only_its_aus_and_its_progress(desk, clip):
    studies.change_study(None, clip.study, aus=["1", "2", "12"])
    page = desk.open(clip)
    press(page, "Shift+G", SELECT_ON, "3", "1", "Shift+D")
    assert desk.stored() == [("1", 0, 1)]
    page.wait_for_selector('[data-lane="12"]', state="hidden")
    assert page.inner_text("#passes [aria-pressed=true]").split() == ["Upper", "face", "1/2"]


def test_chosen_keys_and_notes_are_there_after_a_reload(desk, clip):
    page = desk.open(clip)
    press(page, "?")
    page.click('[data-key-of="au-25"]')
    page.keyboard.press("s")
    page.wait_for_selector("text=It was the key of “Split before this frame”.")
    press(page, "Escape")
    go_to(page, 7)
    type_in(page, "n", "<b>hand</b> in the way")
    page.wait_for_selector("#notes button")

    page.reload()
    page.click("#notes button:has-text('<b>hand</b> in the way')")
    press(page, "s", "s")
    assert desk.stored() == [("25", 7, 7)]
    assert page.inner_text('[data-lane="25"] kbd') == "S"


def test_a_clip_that_someone_else_coded_is_coded_blind_or_shown(desk, clip, talking):
    factories.member(clip.study, "coder", "lead")
    other = clip_with(clip.study, talking, "c2")
    for coded in (clip, other):
        factories.submitted(coded, "ana", [("25", 0, 5)])

    page = desk.open(clip)
    page.click("#code-blind")
    page.wait_for_selector("#submit")
    press(page, "q", "q")
    wait_saved(page)
    assert clip.codings.get(user=desk.user, blind=True, kind=Coding.Kind.SECOND).labels().aus == ["18"]

    desk.open(other).click("text=Show the labels")
    page.wait_for_selector("#score:text-is('25')")
    press(page, "Delete")
    assert "submitted" in page.inner_text("#message")
    assert not desk.open(other).is_visible("#code-blind")
