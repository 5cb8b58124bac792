"""The Progress page, in a real browser."""

import pytest

from annotation.models import Coding
from tests.browsing import log_in
from tests.factories import submitted

pytestmark = pytest.mark.browser


def test_a_lead_discards_an_import_brings_it_back_and_gives_it_to_a_coder(
    live_server, page, lead, coder, clip
):
    submitted(clip, "earlier", [("25", 1, 5)])
    log_in(page, live_server.url, "lead")
    page.goto(url := f"{live_server.url}/studies/speech/progress/")
    page.click("text=Change…")
    page.click("button:text-is('Discard')")
    page.get_by_text("is discarded").wait_for()
    assert not Coding.objects.curated()
    page.select_option("[name=status]", "discarded")
    page.click("text=Bring back")
    page.get_by_text("is back").wait_for()
    page.goto(url)
    page.click("text=Change…")
    page.get_by_label("New coder").select_option("coder")
    page.click("button:text-is('Reassign')")
    page.get_by_text("is now in coder's queue").wait_for()
    assert Coding.objects.curated().get().user == coder
