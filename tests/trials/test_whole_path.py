"""A pain study, from the stimulus log to the table for the paper, all in the browser."""

import csv

import pytest
from django.contrib.auth.models import User

from tests.browsing import log_in
from tests.coding.editor.browser import claimed_and_drawn, go_to, press, wait_saved
from tests.numbered import write_numbered
from tests.processes import PASSWORD
from tests.site.test_whole_loop import follow, push

pytestmark = pytest.mark.browser

# At 59.94 frames a second, these are frames 30 to 59 and 75 to 104.
LOG = """subject,recording,trial,start_s,end_s,condition
P01,sitting,t1,0.5,1.0,pain
P01,sitting,t2,1.25,1.75,rest
"""
FRAME_SECONDS = 1001 / 60000


def watch(page, first_in_recording):
    """Wait for the editor, which must show the trial's first frame, and step through the trial."""
    page.wait_for_selector("body[data-ready]")
    assert claimed_and_drawn(page) == (0, first_in_recording)
    press(page, *["ArrowRight"] * 29)


def submit(page):
    wait_saved(page)
    press(page, "Control+Enter")
    page.wait_for_selector("dialog[open]")
    for question in page.get_by_role("radiogroup").all():
        question.get_by_role("radio").first.check()
    page.click("dialog .primary")


def downloaded(page, link):
    with page.expect_download() as download:
        follow(page, link)
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_a_sitting_is_cut_by_its_log_coded_and_scored_by_condition(live_server, page, tmp_path):
    User.objects.create_user("lead", password=PASSWORD, is_staff=True)
    write_numbered(tmp_path / "clips/P01/sitting.mp4", frames=110, size=(160, 90))
    log_in(page, live_server.url, "lead")
    follow(page, "New study")
    page.fill("[name=name]", "heat")
    page.check("[name=kind][value=pain]")
    page.check("[name=no_face]")
    push(page, "Make the study")

    page.goto(f"{live_server.url}/studies/heat/add-clips/")
    page.set_input_files("#folder", tmp_path / "clips")
    page.click("#add")
    follow(page, "See the clips")
    follow(page, "Trials")
    page.wait_for_load_state()
    page.set_input_files("#id_file", {"name": "log.csv", "mimeType": "text/csv", "buffer": LOG.encode()})
    push(page, "Store these trials")
    page.wait_for_selector(".recordings .trial-strip")
    follow(page, "P01/sitting")
    follow(page, "t1")

    watch(page, 30)
    go_to(page, 6)
    press(page, "4", *["ArrowRight"] * 14, "4", "c")
    with page.expect_event("load"):
        submit(page)
    watch(page, 75)
    submit(page)
    page.get_by_text("No other clip is waiting for you.").wait_for()

    page.goto(f"{live_server.url}/studies/heat/results/")
    page.get_by_text("2 of 2 clips coded").wait_for()
    pain, rest = (row for row in downloaded(page, "Download long") if row["code"] == "4")
    scores = ("condition", "events", "share", "peak")
    assert [[row[name] for name in scores] for row in (pain, rest)] == [
        ["pain", "1", "0.5", "3"],
        ["rest", "0", "0", "0"],
    ]
    assert float(pain["latency_s"]) == pytest.approx(6 * FRAME_SECONDS, abs=1e-4)
    assert len(downloaded(page, "Download wide, a row for each subject")) == 1

    follow(page, "Export")
    push(page, "Export")
    (event,) = (
        row
        for row in downloaded(page, "Download heat-intervals-curated-standard.csv")
        if row["state"] == "present"
    )
    place = ("clip", "au", "onset", "offset", "recording", "recording_onset", "recording_offset")
    assert [event[name] for name in place] == ["t1", "4", "6", "20", "sitting", "36", "50"]
