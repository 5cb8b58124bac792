import pytest
from django.core.management import call_command

from annotation.media import stored
from annotation.models import Study, Submission
from tests.coding.editor.browser import press, until
from tests.coding.editor.conftest import Desk
from tests.factories import member
from tests.numbered import KINDS, write_numbered

pytestmark = pytest.mark.browser

CODEBOOK = """code,name,group,key,definition,kind,needs_intensity
EAD101,ears forward,Ears,,,,yes
AU18i,true pucker,Mouth,Shift+P,,point,
gaze_away,looks away,Gaze,G,The eyes leave <the> handler.,,
"""


def test_a_dog_is_coded_with_the_studys_own_codes_and_no_word_about_a_face(
    live_server, page, settings, tmp_path
):
    (tmp_path / "videos/rex").mkdir(parents=True)
    write_numbered(tmp_path / "videos/rex/walk.mp4", next(iter(KINDS)), frames=12)
    (tmp_path / "codebook.csv").write_text(CODEBOOK)
    call_command("import", "dogs", tmp_path / "videos", tmp_path / "codebook.csv", "--no-face")
    study = Study.objects.get()
    clip = study.clips.get()
    assert (stored.is_tracked(clip.folder), clip.appearance.problem) == (False, "")

    desk = Desk(page, live_server.url, member(study, "ana"), settings)
    desk.open(clip)
    press(page, "g", "ArrowRight", "ArrowRight", "g", "ArrowRight")
    assert page.inner_text("#definition") == "The eyes leave <the> handler."
    press(page, "Shift+P", "ArrowRight", "ArrowRight", "t")
    page.keyboard.type("Lead101")
    press(page, "Enter")
    assert desk.stored("side") == [("AU18i", 3, 3, ""), ("EAD101", 5, 5, "L"), ("gaze_away", 0, 2, "")]
    assert "track" not in page.inner_text("body").lower()

    press(page, *["ArrowRight"] * 6, "Control+Enter")
    page.get_by_role("button", name="EAD101, frames 5–5").click()
    until(page, "() => editor.frame === 5")
    press(page, "c", "Control+Enter")
    until(page, "() => editor.coding.submitted")
    assert Submission.objects.get().labels().intensities("EAD101").max() == 3
