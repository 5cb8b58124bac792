import pytest

from annotation.models import Coding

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
