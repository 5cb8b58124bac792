import numpy as np
import pytest

from annotation.coding import checkout
from annotation.media import stored
from models_app.prefill import explanations, probabilities
from tests import factories
from tests.browsing import log_in
from tests.coding.editor.browser import open_editor, until
from tests.ml.rules.working import run_jobs, suggested

INK = """() => {
    const canvas = document.getElementById("overlay");
    return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
}"""


@pytest.fixture
def clip(study, add_take):
    clip = add_take(0)
    run_jobs(study)
    return clip


def test_a_reason_gives_the_distances_where_they_lie_on_the_face(clip, coder):
    checkout.open_clip(coder, clip)
    frame = suggested(clip).events("18")[0][0] + 2
    url = f"/api/clips/{clip.pk}/reasons/?au=18&first={frame}&count=1"
    (reason,) = factories.client_of(coder).get(url).json()
    width = reason["measured"][0]
    assert (reason["frame"], width["name"], width["holds"]) == (frame, "mouth width", True)
    assert width["millimetres"] < width["neutral_millimetres"] - 5
    assert np.allclose(
        width["lines"], stored.read_points(clip.folder)[frame, [61, 291], :2].ravel(), atol=0.1
    )
    assert reason["gestures"]["rounding"] > 0


def test_reasons_read_from_a_stretch_of_the_clip_agree_with_its_suggestions(clip, lead, monkeypatch):
    monkeypatch.setattr(explanations, "MARGIN_SECONDS", 0.3)
    found = [
        r
        for first in range(0, clip.frame_count, 10)
        for r in explanations.explanations_for(lead, clip, "25", first, 10)
    ]
    odds = probabilities.shown(lead, clip)[0]["25"] / probabilities.STEPS
    assert np.allclose([reason.probability for reason in found], 1 / (1 + np.exp(-odds)), atol=0.02)


def test_reasons_are_kept_from_those_who_may_not_see_the_suggestions(clip, coder, lead):
    url = f"/api/clips/{clip.pk}/reasons/?au=25"
    assert factories.client_of(coder).get(url).status_code == 404
    checkout.start_blind(lead, clip)
    assert factories.client_of(lead).get(url).status_code == 404


@pytest.mark.parametrize(
    ("query", "status"), [("", 400), ("au=25&count=501", 400), ("au=25&first=9999", 404), ("au=35", 404)]
)
def test_a_wrong_question_is_refused(clip, lead, query, status):
    assert factories.client_of(lead).get(f"/api/clips/{clip.pk}/reasons/?{query}").status_code == status


@pytest.mark.browser
def test_the_editor_draws_the_reason_and_follows_a_new_neutral_frame(live_server, page, study, coder, clip):
    frame = suggested(clip).events("18")[0][0] + 2
    log_in(page, live_server.url, coder.username)
    open_editor(page, f"{live_server.url}{clip.get_absolute_url()}#frame={frame}&au=18")
    page.wait_for_selector("#reason .holds:has-text('mouth width')")
    until(page, f"({INK})")
    page.keyboard.press("Shift+R")
    until(page, f"(() => !({INK})())")

    page.wait_for_selector("[data-lane='@change']")
    page.keyboard.press("Home")
    page.keyboard.press("Shift+N")
    page.wait_for_selector("#picture:not([data-frame='0'])")
    page.evaluate("(frame) => { location.hash = `frame=${frame}&au=18`; }", frame)
    page.wait_for_selector(f"#picture[data-frame='{frame}']")

    page.wait_for_selector("#resting:has-text('found automatically')")
    page.keyboard.press("Shift+F")
    page.wait_for_selector("#neutral")
    page.click("#extension-panels [data-command=set-neutral]")
    page.wait_for_selector("#reason :text('unlikely')")
    page.wait_for_selector(":text('on their way')")
    run_jobs(study)
    with page.expect_navigation():
        page.click("text=Load the new suggestions")
    page.wait_for_selector("#resting:has-text('chosen by a coder')")
    assert not suggested(clip).events("18")
