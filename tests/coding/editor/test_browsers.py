import re

import pytest

from annotation.models import Coding
from tests.coding.editor.browser import go_to, press, shown_frame, until

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    "feature", ["window.VideoFrame", "HTMLVideoElement.prototype.requestVideoFrameCallback"]
)
def test_an_old_browser_is_told_so_and_takes_no_clip(desk, clip, feature):
    desk.page.add_init_script(f"delete {feature}")
    desk.page.goto(desk.url + clip.get_absolute_url(), wait_until="networkidle")
    assert "Safari 17.6" in desk.page.inner_text("body")
    assert not desk.page.is_visible("#stage")
    assert not Coding.objects.exists()


def test_a_mac_is_shown_its_own_keys_and_they_work(desk, clip):
    desk.page.add_init_script("Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })")
    desk.open(clip)
    assert desk.page.get_attribute("[data-command=undo]", "title") == "Undo (⌘Z)"
    desk.page.keyboard.press("Meta+g")
    assert desk.page.evaluate("() => document.activeElement.id") == "frame-number"


def test_a_browser_without_the_decoders_says_so_and_still_steps(desk, clip):
    page = desk.open(clip, "#frame=5")
    page.evaluate("() => { MediaSource.isTypeSupported = () => false; }")
    press(page, "Space")
    until(page, "() => !editor.player.direction && !editor.seeking")
    assert "lacks a decoder for H.264" in page.inner_text("#message")
    press(page, "ArrowRight")
    assert shown_frame(page) == 6


def test_a_piece_that_cannot_be_decoded_stops_playback_and_the_next_try_plays(desk, clip):
    spoiled = []

    def spoil(route):
        """Each unit keeps its length and type, so the piece is accepted and fails only in decoding."""
        if spoiled:
            return route.continue_()
        spoiled.append(route.request.url)
        piece = bytearray(route.fetch().body())
        at = piece.index(b"mdat") + 4
        end = at - 8 + int.from_bytes(piece[at - 8 : at - 4])
        while at < end:
            length = int.from_bytes(piece[at : at + 4])
            piece[at + 5 : at + 4 + length] = bytes(length - 1)
            at += 4 + length
        return route.fulfill(body=bytes(piece))

    # Only the last piece, so that all have been accepted by the time that it is reached.
    desk.page.route(re.compile(r"/playback/pictures/\?at=2\."), spoil)
    page = desk.open(clip, "#frame=5")
    press(page, "Space")
    until(page, "() => !editor.player.direction && !editor.seeking")
    assert "The clip cannot be played" in page.inner_text("#message")

    go_to(page, 0)
    press(page, "Space")
    until(page, "() => editor.frame > 10")
