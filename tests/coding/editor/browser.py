"""Ways to drive the editor as a coder does."""

import os
import shutil

import numpy as np

from tests.numbered import read_number

# The row of pixels in which a numbered video carries its number.
NUMBER_ROW = """() => {
    const canvas = document.getElementById("picture");
    const row = canvas.getContext("2d").getImageData(0, Math.floor(canvas.height / 20), canvas.width, 1);
    return [Number(canvas.dataset.frame), Array.from(row.data)];
}"""
AT_REST = "() => !editor.commands.busy() && !editor.commands.waiting.length"


def chromium_program():
    names = (os.environ.get("FACSLAB_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def open_editor(page, url):
    page.goto(url)
    page.wait_for_selector("body[data-ready]")


def until(page, condition):
    """Playwright's own wait evaluates text, which the content security policy forbids."""
    page.evaluate(
        f"""async () => {{
            const pause = () => new Promise((go) => setTimeout(go, 10));
            for (const end = Date.now() + 30000; !({condition})(); await pause())
                if (Date.now() > end) throw new Error("Gave up waiting");
        }}"""
    )


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    until(page, AT_REST)


def go_to(page, frame):
    page.evaluate(f"() => {{ location.hash = 'frame={frame}'; }}")
    until(page, f"() => document.getElementById('picture').dataset.frame === '{frame}'")


def shown_frame(page):
    return int(page.get_attribute("#picture", "data-frame"))


def claimed_and_drawn(page):
    """The frame that the editor says it shows, and the number in its pixels."""
    claimed, row = page.evaluate(NUMBER_ROW)
    return claimed, read_number(np.array(row).reshape(1, -1, 4))


def wait_saved(page):
    until(page, AT_REST)
    until(page, "() => editor.outbox.state === 'saved' && !editor.coding?.busy && !editor.speech.busy")


def lane_point(page, lane, frame):
    """Where on the screen a frame of a lane is. A whole frame number is that frame's left edge."""
    box = page.locator(f'[data-lane="{lane}"] canvas').bounding_box()
    x = page.evaluate("(f) => editor.timeline.viewport.view(0).xAt(f / editor.clock.rate)", frame)
    return box["x"] + x, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
