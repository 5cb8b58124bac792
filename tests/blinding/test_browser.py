from annotation.blinding import blinding
from annotation.studies import studies
from tests.coding.editor.browser import claimed_and_drawn, press, until
from tests.factories import clip_with, excerpt_of

RECORD_PLAYED = """() => {
    window.played = [];
    editor.on("frame", () => editor.player.video.paused || played.push(editor.frame));
}"""


def test_a_blinded_coder_plays_a_trial_without_learning_its_name(desk, study, numbered):
    trial = excerpt_of(clip_with(study, numbered["steady"], "hot sitting", "patient"), 41, 70, "hot trial")
    studies.change_study(None, study, **dict.fromkeys(blinding.CONDITION_SWITCHES, True))
    page = desk.page
    page.goto(desk.url + study.get_absolute_url())
    page.get_by_role("link", name=trial.alias).click()
    page.wait_for_selector("body[data-ready]")
    page.evaluate(RECORD_PLAYED)
    press(page, "Space")
    until(page, "() => played.length && !editor.player.direction")
    until(page, "() => document.getElementById('picture').dataset.frame === '29'")
    assert claimed_and_drawn(page) == (29, 70)
    assert page.evaluate("editor.player.video.duration") < 1.1 + trial.duration
    for text in (page.url, page.title(), page.inner_text("body")):
        assert trial.alias in text
        assert "patient" not in text
        assert "hot " not in text
