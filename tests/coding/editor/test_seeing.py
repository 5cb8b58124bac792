from itertools import pairwise

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

from annotation.domain import facs
from annotation.jobs import runner
from annotation.media import stored
from annotation.studies import studies
from tests.coding.editor.browser import drag, go_to, lane_point, press, shown_frame, until
from tests.factories import clip_with

pytestmark = pytest.mark.browser
UPPER_LIP, LEFT_EYE_CORNER, RIGHT_EYE_CORNER = 13, 33, 263
SHARE_OF_PICTURE = """([x, y]) => {
    const { lens, picture, frame } = editor;
    const point = lens.matrix(frame, picture.space).transformPoint({ x, y });
    const [width, height] = lens.layout(picture.space).size;
    return [point.x / width, point.y / height];
}"""


def test_the_mouth_and_eye_views_keep_to_the_tracked_points(desk, clip):
    page, points = desk.open(clip), stored.read_points(clip.folder)

    def place_of(point, frame):
        go_to(page, frame)
        return page.evaluate(SHARE_OF_PICTURE, points[frame, point, :2].tolist())

    press(page, "v", "v")
    assert np.allclose([place_of(UPPER_LIP, frame) for frame in (1, 20)], 0.5, atol=0.25)
    press(page, "v")
    left, right = place_of(LEFT_EYE_CORNER, 30), place_of(RIGHT_EYE_CORNER, 30)
    assert 0 < left[0] < 0.3 < 0.7 < right[0] < 1
    assert left[1] == pytest.approx(right[1], abs=0.05)


def test_zooming_keeps_the_point_under_the_pointer(desk, clip):
    page = desk.open(clip)
    press(page, *["Alt+ArrowUp"] * 6)
    until(page, "() => editor.picture.canvas.clientWidth === editor.picture.room[0]")
    box, point = (
        page.locator("#picture").bounding_box(),
        [0.45 * clip.recording.width, 0.45 * clip.recording.height],
    )
    before = page.evaluate(SHARE_OF_PICTURE, point)
    page.mouse.move(box["x"] + before[0] * box["width"], box["y"] + before[1] * box["height"])
    page.mouse.wheel(0, -200)
    until(page, "() => editor.lens.zoom > 4")
    assert page.evaluate(SHARE_OF_PICTURE, point) == pytest.approx(before, abs=0.005)


def test_the_neutral_frame_is_chosen_once_and_shown_in_the_subjects_other_clips(desk, clip, talking):
    page = desk.open(clip, "#frame=2")
    page.click("text=Adjust")
    page.click("#adjusting [data-command=set-neutral]")
    page.wait_for_selector("#message:has-text('neutral frame')")

    desk.open(clip_with(clip.study, talking, "c2"))
    page.keyboard.down("f")
    page.wait_for_selector("#neutral")
    until(page, "() => editor.picture.neutral.image.naturalWidth")
    assert f"/clips/{clip.pk}/frames/2.jpg" in page.evaluate("editor.picture.neutral.image.src")
    page.keyboard.up("f")
    page.wait_for_selector("#neutral", state="hidden")


def test_a_box_on_the_picture_picks_the_face(desk, clip):
    page = desk.open(clip, "#frame=4")
    page.click("text=Adjust")
    page.click("text=Pick the face with a box")
    box = page.locator("#picture").bounding_box()
    drag(page, *((box["x"] + share * box["width"], box["y"] + share * box["height"]) for share in (0.1, 0.9)))
    page.wait_for_selector("#tracking")
    clip.refresh_from_db()
    expected = {
        "frame": 4,
        "x": 0.1 * clip.recording.width,
        "y": 0.1 * clip.recording.height,
        "width": 0.8 * clip.recording.width,
    }
    assert {name: clip.appearance.face_box[name] for name in expected} == pytest.approx(expected, abs=2)

    runner.drain()
    until(page, "() => !editor.footage.tracking && editor.footage.poses")


def test_the_address_follows_the_frame_and_the_view_goes_along_to_the_next_clip(desk, clip, talking):
    clip_with(clip.study, talking, "c2")
    page = desk.open(clip, "#frame=10")
    press(page, "ArrowRight")
    go_to(page, 10)
    press(page, "ArrowLeft", "v")
    page.wait_for_url("**/c1/#frame=9&view=face")
    page.keyboard.press("Alt+PageDown")
    page.wait_for_url("**/c2/*")
    page.wait_for_selector('[data-command="view-face"][aria-pressed="true"]')
    assert desk.open(clip).evaluate("editor.lens.view") == "frame"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_editor_and_its_dialogs_pass_axe(desk, clip, scheme):
    desk.page.emulate_media(color_scheme=scheme)
    page = desk.open(clip)
    press(page, "y", "y", "i", "i")
    for key in {"light": ["x", "h"], "dark": ["x", "Control+Enter"]}[scheme]:
        press(page, key)
        page.wait_for_selector("#remarks" if key == "x" else "dialog[open]")
        assert Axe().run(page).response["violations"] == []


def test_a_loop_stays_within_the_selection_and_every_lap_starts_on_its_first_frame(desk, clip):
    page = desk.open(clip, "#frame=10")
    press(page, *["Shift+ArrowRight"] * 3, "Shift+ArrowDown", "Shift+ArrowDown")
    page.evaluate("() => { window.shown = []; editor.on('frame', () => shown.push(editor.frame)); }")
    press(page, "l")
    until(page, "() => shown.filter((frame, n) => frame < shown[n - 1]).length >= 3")
    shown = page.evaluate("shown")
    assert set(shown) == {10, 11, 12, 13}
    assert {frame for before, frame in pairwise([13, *shown]) if frame < before} == {10}


def test_playback_keeps_within_a_clip_that_is_part_of_a_longer_video(desk, clip):
    page = desk.open(clip)
    page.evaluate("() => { editor.clock = new editor.clock.constructor(editor.clock.edges.slice(0, 6)); }")
    press(page, "Space")
    until(page, "() => !editor.player.direction")
    assert shown_frame(page) == 4
    assert page.evaluate("editor.player.video.currentTime") < 1.5


def test_seventeen_aus_and_a_large_picture_fit_a_laptop_and_empty_lanes_take_no_room(desk, clip):
    studies.change_study(None, clip.study, aus=facs.PRESETS["Emotion"])
    desk.page.set_viewport_size({"width": 1440, "height": 900})
    page = desk.open(clip)
    page.evaluate("editor.speech.show({words: [{label: 'blue', start: 0.4, end: 0.7}]})")
    page.wait_for_selector('[data-lane="@words"]')
    assert not page.is_visible('[data-lane="@phones"]')
    until(page, "() => editor.timeline.ausInSight.length === 17")
    assert page.locator("#picture").bounding_box()["height"] >= 450


def test_a_click_on_a_word_plays_just_that_word_at_the_volume_that_is_remembered(desk, clip):
    desk.open(clip).fill("#volume", "0.5")
    page = desk.open(clip)
    page.evaluate("editor.speech.show({words: [{label: 'blue', start: 0.4, end: 0.7}], phones: []})")
    page.click('[data-lane="@words"] canvas', trial=True)
    page.mouse.click(*lane_point(page, "@words", 13.5))
    until(page, "() => editor.player.sound")
    assert page.evaluate("editor.player.sound.buffer.duration") == pytest.approx(0.3, abs=0.002)

    loudness = "[editor.player.gain.gain.value, editor.player.video.volume, editor.player.video.muted]"
    assert page.evaluate(loudness) == [0.5, 0.5, False]
    press(page, "Alt+m")
    assert page.evaluate(loudness) == [0, 0.5, True]
