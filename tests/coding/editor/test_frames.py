"""The frame on screen is the frame named, in Chromium and Firefox, over plain http."""

import random

import pytest

from tests.cameras.conftest import film, room_sound
from tests.coding.editor.browser import claimed_and_drawn, go_to, press, until
from tests.factories import clip_with
from tests.media.samples import indexed
from tests.numbered import KINDS

pytestmark = pytest.mark.browser


# Firefox is slow to drive, so it gets the two kinds whose times still differ in the copy for playback.
@pytest.mark.parametrize(
    ("lab_page", "kind"),
    [*(("chromium", kind) for kind in KINDS), ("firefox", "variable-rate"), ("firefox", "late-start")],
    indirect=["lab_page"],
)
def test_stepping_jumping_and_pausing_never_show_a_wrong_frame(lab_desk, study, numbered, kind):
    page = lab_desk.open(clip_with(study, numbered[kind], kind), "#frame=57")
    assert not page.evaluate("() => isSecureContext")
    assert claimed_and_drawn(page) == (57, 57)

    for key, frames in (("ArrowRight", range(58, 64)), ("ArrowLeft", range(62, 55, -1))):
        for frame in frames:
            press(page, key)
            assert claimed_and_drawn(page) == (frame, frame)

    for frame in [119, *random.Random(kind).sample(range(1, 119), 6), 0]:
        go_to(page, frame)
        assert claimed_and_drawn(page) == (frame, frame)

    for start, key in ((10, "Space"), (50, "Space"), (100, "Shift+Space")):
        go_to(page, start)
        press(page, key)
        until(page, f"() => Math.abs(editor.frame - {start}) > 3")
        page.evaluate("() => editor.player.stop()")
        claimed, drawn = claimed_and_drawn(page)
        assert claimed == drawn
        assert (claimed > start) == (key == "Space")


@pytest.mark.parametrize("lab_page", ["firefox", "chromium"], indirect=True)
def test_a_coding_is_made_and_submitted_by_keyboard(lab_desk, clip):
    page = lab_desk.open(clip, "#frame=5")
    press(page, "i", "ArrowRight", "ArrowRight", "ArrowRight", "i", "c", "Alt+ArrowLeft", "x", "g", "v")
    press(page, "Control+z", "Control+Shift+z")
    assert lab_desk.stored("intensity", "apex") == [("25", 4, 8, "C", 4)]

    press(page, "Control+Enter")
    page.wait_for_selector("dialog[open]")
    press(page, "Enter")
    until(page, "() => editor.coding.stored.status === 'submitted'")
    assert clip.codings.get().coded_aus == clip.study.aus


@pytest.mark.parametrize("lab_page", ["firefox", "chromium"], indirect=True)
def test_a_clip_with_sound_plays_across_its_pieces_to_the_end_from_an_empty_cache(lab_desk, study, tmp_path):
    folder = indexed(tmp_path, film(tmp_path / "in.mp4", room_sound(0, 5), 25))
    page = lab_desk.open(clip_with(study, folder, "c1"), "#frame=95")
    page.evaluate(
        "() => editor.on('frame', () => editor.player.showsVideo && (window.played = editor.frame))"
    )
    press(page, "Space")
    until(page, "() => editor.frame === 124 && !editor.player.direction && !editor.seeking")
    assert page.evaluate("() => played") > 104
    assert claimed_and_drawn(page) == (124, 124)
    assert page.evaluate("() => editor.player.stream.tracks.length") == 2
