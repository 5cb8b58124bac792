"""From an empty data folder to a corrected label in the export, all in the browser."""

import csv
import re

import pytest

from tests.coding.editor.browser import go_to, press, wait_saved
from tests.processes import PASSWORD, wait_until
from tests.remote import Remote

pytestmark = pytest.mark.browser


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def push(page, name):
    page.get_by_role("button", name=re.compile(f"^{name}")).first.click()


def unfinished(remote):
    return {job["kind"] for job in remote.get("studies/talk/jobs/")["results"] if not job["finished_at"]}


def test_clips_are_added_labelled_learned_from_pre_filled_corrected_and_exported(
    installation, page, sample_files, tmp_path
):
    labels, rows = tmp_path / "labels.csv", (sample_files / "labels.csv").read_text().splitlines()
    labels.write_text("\n".join(row for row in rows if not row.startswith("s3,")))
    page.set_default_timeout(120_000)
    with installation.serving():
        page.goto(wait_until(lambda: re.search(r"http\S+/first/\S+", installation.log.read_text()))[0])
        page.fill("[name=username]", "lead")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        push(page, "Make the account")
        follow(page, "New study")
        page.fill("[name=name]", "talk")
        page.keyboard.press("Enter")

        follow(page, "Add clips")
        page.wait_for_load_state()
        page.set_input_files("#folder", sample_files / "clips")
        page.click("#add")
        follow(page, "See the clips")
        follow(page, "Import labels")
        page.set_input_files("#files", labels)
        push(page, "Preview")
        push(page, "Store")
        page.get_by_text("Imported.").wait_for()

        remote = Remote(installation, "lead")
        assert remote.get("studies/talk/clips/?stage=submitted")["count"] == 4
        follow(page, "Models")
        push(page, "Train")
        page.locator(".job").first.wait_for()
        # Before the page reloads itself at the end of the job.
        follow(page, "Subjects")
        wait_until(lambda: remote.get("studies/talk/models/")["count"], 240)
        # Retraining waits two minutes for more submissions.
        wait_until(lambda: unfinished(remote) <= {"retrain"}, 240)

        follow(page, "Clips")
        page.click("a[href$='/clips/s3/take1/']")
        page.wait_for_selector("body[data-ready]")
        clip = remote.get("studies/talk/clips/?subject=s3")["results"][0]["id"]
        coding = remote.post(f"clips/{clip}/open/")["coding"]
        assert coding["assisted_by"].startswith("fusion")
        assert {interval["provenance"] for interval in coding["intervals"]} == {"suggested"}
        go_to(page, 1)
        press(page, "p", "ArrowRight", "p")
        wait_saved(page)
        press(page, "Control+Enter")
        for question in page.get_by_role("radiogroup").all():
            question.get_by_role("radio").first.check()
        page.click("dialog .primary")
        page.wait_for_url("**/clips/s3/take2/**")

        page.goto(f"{installation.url}/studies/talk/export/")
        push(page, "Export")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        with download.value.path().open(encoding="utf-8-sig") as table:
            mine = [
                row for row in csv.DictReader(table) if row["coder"] == "lead" and row["state"] == "present"
            ]
        page.goto("about:blank")
    assert ("s3", "take1", "27", "1", "2") in [
        tuple(row[column] for column in ("subject", "clip", "au", "onset", "offset")) for row in mine
    ]
    assert len(mine) == len(coding["intervals"]) + 1
