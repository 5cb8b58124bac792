"""The model's help in the editor."""

import numpy as np
import pytest

from annotation.coding import editing
from annotation.domain.labels import SUGGESTED, Interval, Labels
from annotation.studies import studies
from models_app.prefill import probabilities
from tests.coding.editor.browser import go_to, press, shown_frame
from tests.coding.editor.conftest import Desk

pytestmark = pytest.mark.browser


def painted_share(page, lane, frame):
    """How much of a lane's height has any paint in the middle of a frame."""
    return page.locator(f'[data-lane="{lane}"] canvas').evaluate(
        """(canvas, frame) => {
            const x = editor.timeline.viewport.view(0).xAt((frame + 0.5) / editor.clock.rate);
            const column = canvas.getContext("2d").getImageData(x, 0, 1, canvas.height).data;
            return column.filter((value, n) => n % 4 === 3 && value > 0).length / canvas.height;
        }""",
        frame,
    )


def test_a_coder_sees_probabilities_visits_doubts_rejects_and_grows_an_apex(
    live_server, study, coder, clips, page, settings
):
    studies.change_study(None, study, aus=["24", "25", "26"])
    study.save()
    clip = clips[0]
    clip.width, clip.height = 480, 360
    clip.save()
    sure, missed = np.full((2, clip.frame_count), 0.01)
    sure[5:10], sure[20:24], missed[30:35] = 0.99, 0.6, 0.25
    probabilities.keep(clip, {"24": missed, "25": sure}, ["24"])
    events = Interval("25", 5, 9, provenance=SUGGESTED), Interval("25", 20, 23, provenance=SUGGESTED)
    editing.store_suggestions([(clip, Labels(clip.frame_count, events, frozenset(["25"])))], "fusion-1")
    desk = Desk(page, live_server.url, coder, settings)
    desk.open(clip)

    page.get_by_text("AU 24: left to you. Correcting the model would not save you work.").wait_for()
    page.get_by_text("AU 26: left to you. The model has nothing to go on.").wait_for()
    press(page, "z")
    assert shown_frame(page) == 20
    press(page, "Delete", "z")
    assert desk.stored() == [("25", 5, 9)]
    assert "No doubtful place after" in page.inner_text("#message")

    press(page, "Escape", "ArrowUp")
    go_to(page, 31)
    assert painted_share(page, "24", 33) - painted_share(page, "24", 40) == pytest.approx(0.24, abs=0.08)
    press(page, "x")
    assert desk.stored("apex", "provenance")[0] == ("24", 30, 34, 31, "suggested")
