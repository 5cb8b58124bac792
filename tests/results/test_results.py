import csv
import io
import re
from html import unescape
from pathlib import Path

import pytest
from django.core.management import CommandError

from annotation.codebook import codebook
from annotation.core import permissions
from annotation.domain.results.scores import MEASURES
from annotation.models import Coding
from tests import factories
from tests.browsing import log_in
from tests.lab import timed_clip

PAGE, API = "/studies/pain/results/", "/api/studies/pain/results/"


@pytest.fixture
def exported(run, trials):
    def exported(options=""):
        run(f"export pain out.csv --format results {options}")
        return list(csv.DictReader(io.StringIO(Path("out.csv").read_text(encoding="utf-8"))))

    return exported


def scores(rows, **wanted):
    (row,) = [row for row in rows if wanted.items() <= row.items()]
    return ",".join(row[name] for name in MEASURES)


def test_the_long_table_has_a_row_for_each_clip_and_code(exported):
    rows = exported("--combine 6+12 --combine PSPI")
    assert list(rows[0]) == ["subject", "clip", "code", "age_group", "condition", *MEASURES, "origin"]
    assert len(rows) == 5 * 9
    first = {"subject": "P1", "clip": "hot1", "age_group": "old", "condition": "hot"}
    assert scores(rows, **first, code="4") == "4,1,15,2,0.5,1,4,3"
    assert scores(rows, **first, code="9") == "4,0,0,0,0,,0,0"
    assert scores(rows, **first, code="6+12") == "4,1,15,0.4,0.1,2,,"
    assert scores(rows, **first, code="PSPI") == "4,1,15,3,0.75,1,10,3.25"
    assert scores(rows, subject="P1", clip="warm1", code="6") == "0,,,,,,,"
    assert scores(rows, subject="P2", clip="warm1", code="4") == "0,,,,,,,"
    assert [row["origin"] for row in rows[::9]] == ["human"] * 3 + ["model-labelled", ""]


def test_pooling_adds_up_the_time_and_the_events(exported):
    rows = exported("--by subject --by condition")
    assert scores(rows, subject="P1", condition="hot", code="4") == "6,2,20,3,0.5,2,4,2.333333"
    rows = exported("--by Condition --bin 2")
    assert list(rows[0])[:4] == ["code", "condition", "bin_start_s", "bin_end_s"]
    assert scores(rows, condition="hot", code="4", bin_start_s="2") == "6,1,10,2,0.333333,3,4,2.5"
    assert rows[0]["origin"] == "partly model-labelled"


def test_the_wide_table_has_a_row_for_each_subject(exported):
    first, second = exported("--wide --combine 6+12 --combine strong=4>=C")
    assert list(first)[:5] == ["subject", "age_group", "origin", "AU4_scorable_s_hot", "AU4_scorable_s_warm"]
    assert [first[name] for name in ("AU4_events_hot", "AU6_AU12_seconds_hot", "strong_seconds_hot")] == [
        "2",
        "0.4",
        "1",
    ]
    assert (first["AU4_events_warm"], second["AU4_events_warm"]) == ("0", "")
    first, second = exported("--wide --by clip --bin 2")
    assert (first["AU4_seconds_hot2_2s"], second["AU4_scorable_s_hot2_2s"]) == ("1", "")


def test_different_coders_are_never_pooled(exported, trials):
    factories.submitted(trials["P1", "hot1"], "bo", [], kind="second")
    assert scores(exported(), subject="P1", clip="hot1", code="12") == "4,1,15,0.8,0.2,1.6,,"
    assert scores(exported("--source all --by subject"), coder="bo", code="12") == "4,0,0,0,0,,0,0"


def test_attributes_give_way_to_the_tables_own_columns_and_stay_text(exported, study, trials):
    study.subjects.update(attributes={"condition": "=1+1", "events": 3, "clip": "x"})
    row = exported()[0]
    assert [row[name] for name in ("subject_clip", "subject_condition", "events_2", "events")] == [
        "x",
        "'=1+1",
        "3",
        "1",
    ]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("--by mood", "There are: subject, clip, age group"),
        ("--bin nan", "A time bin lasts"),
        ("--combine 1", "not code AU1"),
        ("--wide --bin 0.01 --by clip", "too many"),
        ("--wide --format frames", "Only the results"),
    ],
)
def test_a_table_that_cannot_be_made_says_why_and_writes_nothing(exported, options, problem):
    with pytest.raises(CommandError, match=problem):
        exported(options)
    assert not Path("out.csv").exists()


def test_the_page_the_api_and_the_command_give_one_table(site, exported):
    assert site.post(f"{API}combinations/", {"text": "smile = 6+12"}).json()["name"] == "smile"
    rows = exported("--combine smile --by subject --by condition --wide")
    link = re.search(r'href="([^"]+wide=1)"', site.get(PAGE).text)[1]
    assert site.get(unescape(link)).text == Path("out.csv").read_text(encoding="utf-8")
    site.post("/studies/pain/export/", {"format": "results", "source": "curated", "wide": "on"})
    download = re.search(r'href="(/studies/pain/export/[0-9]+/)"', site.get("/studies/pain/export/").text)[1]
    assert site.get(download).getvalue() == Path("out.csv").read_bytes()
    answer = site.get(API, {"combine": "smile", "wide": 1}).json()["results"]
    assert [{k: "" if v is None else str(v) for k, v in row.items()} for row in answer] == rows


def test_each_subject_counts_once_in_a_mean(site):
    summary = site.get(f"{API}summary/", {"code": "4", "bin_s": 2}).json()
    assert (summary["groups"], summary["model_labelled"]) == (["hot", "warm"], 1)
    assert summary["codes"][0] == {"name": "4", "mean": [0.3, 0], "error": [0.2, None], "subjects": [2, 1]}
    assert summary["course"][0]["mean"] == [0.35, 0.25]
    assert "have no intensity, so 1 of" in site.get(PAGE, {"code": "12", "measure": "peak"}).text
    assert "(model-labelled)" in site.get(f"{API}plot.svg?plot=course").text


def test_a_code_that_occurs_only_without_a_grade_has_no_mean_intensity_rather_than_zero(site):
    codes = site.get(f"{API}summary/", {"measure": "peak"}).json()["codes"]
    assert {code["name"]: code["mean"] for code in codes}["43"] == [None, 0]


@pytest.mark.parametrize("code", ["4", "PSPI", "12 without 6", "4 at C or more"])
def test_every_figure_opens_the_frames_that_it_counts(site, code):
    page = site.get(PAGE, {"combine": code, "code": code, "rows": "clips", "bin_s": 1.5})
    linked = [figures[MEASURES.index("seconds")] for _, figures in page.context["table"]]
    assert any(figure.link for figure in linked)
    for figure in linked:
        frames = site.get(figure.link).context["found"].frame_count if figure.link else 0
        assert figure.text in (f"{frames / 25:.2f}", "–")
    dot = re.search(r'<a href="([^"]+)"><title>P1, hot', page.text)[1]
    assert {hit.subject for hit in site.get(unescape(dot)).context["page"]} == {"P1"}


def test_a_studys_own_codes_are_counted_and_found(lead, study):
    for code in ("gaze_away", "AU18i"):
        codebook.add_code(None, study, {"code": code})
    study.refresh_from_db()
    factories.submitted(timed_clip(study), "ana", [("gaze_away", 0, 49), ("AU18i", 5, 9), ("12", 25, 99)])
    site = factories.client_of(lead)
    (row,) = site.get(API, {"wide": 1, "combine": "12 without gaze_away"}).json()["results"]
    assert [row[f"{name}_seconds"] for name in ("gaze_away", "AU18i", "AU12_without_gaze_away")] == [
        2,
        0.2,
        2,
    ]
    assert "gaze_away" in site.get("/studies/pain/dataset/").text
    for _, _, (figure,) in site.get(PAGE).context["figures"].all_codes():
        assert (site.get(figure.link).context["found"].frame_count if figure.link else 0) == float(
            figure.text
        )


def test_a_combination_is_kept_until_a_lead_removes_it(site, study):
    assert "does not code AU1" in site.post(PAGE, {"text": "1+4"}).text
    for _ in range(2):
        assert site.post(PAGE, {"text": "<b>x = 6+12"}).url.endswith("?code=%3Cb%3Ex")
    assert "<b>" not in site.get(PAGE).text
    assert site.get("/api/studies/pain/dataset/frames/?q=<b>x").json()["count"] == 1
    viewer = factories.client_of(factories.member(study, "vi", "viewer"))
    assert viewer.post(f"{PAGE}forget/", {"text": "<b>x = 6+12"}).status_code == 403
    study.codes.filter(code="12").update(retired=True)
    assert "does not code AU12" in site.get(PAGE).text
    site.post(f"{PAGE}forget/", {"text": "<b>x = 6+12"})
    assert not study.combinations.exists()


def test_results_obey_blindness(site, lead, coder, trials):
    blind = Coding.objects.create(
        clip=trials["P1", "hot1"], coder="lead", user=lead, kind="second", blind=True
    )
    for address in (PAGE, API, f"{API}table.csv", f"{API}summary/", f"{API}plot.svg"):
        answer = site.get(address)
        assert (answer.status_code, "P1/hot1" in answer.text) == (403, True)
        assert factories.client_of(coder).get(address).status_code == 403
    blind.delete()
    site.get(PAGE)
    assert [permissions.has_been_shown(lead, clip) for clip in trials.values()] == [True] * 4 + [False]


def test_a_study_without_labels_says_what_to_do(lead, study):
    site = factories.client_of(lead)
    assert site.get(f"{API}table.csv?wide=1&bin_s=1").text == "subject,origin\n"
    timed_clip(study)
    assert "No final labels yet" in site.get(PAGE).text
    assert "No clips coded twice" in site.get(f"{PAGE}agreement/").text


def test_the_coders_summary_scores_are_compared(lead, study):
    for number in range(1, 5):
        clip = timed_clip(study, f"P{number}")
        factories.submitted(clip, "ana", [("4", 0, 10 * number - 1)])
        factories.submitted(clip, "bo", [("4", 0, 10 * number + 9)], kind="second")
    site = factories.client_of(lead)
    answer = site.get(f"{API}agreement/").json()
    seconds, events = (answer["codes"][0]["measures"][name] for name in ("seconds", "events"))
    assert (seconds["consistency"], round(seconds["absolute"], 4), events["absolute"]) == (1, 0.7692, None)
    assert (
        site.get(
            unescape(re.search(r'href="([^"]+)">0.77', site.get(f"{PAGE}agreement/").text)[1])
        ).status_code
        == 302
    )
    study.clips.get(subject__code="P1").codings.update(assisted_by="rules")
    assert site.get(f"{API}agreement/").json()["assisted_clips"] == 1


@pytest.mark.browser
def test_a_lead_adds_a_combination_and_takes_the_table(live_server, page, site):
    page.route("**/api/clips/**", lambda route: route.abort())  # these clips have no video
    log_in(page, live_server.url, "lead")
    page.goto(live_server.url + PAGE)
    page.fill("[name=text]:visible >> nth=0", "smile = 6+12")
    page.keyboard.press("Enter")
    page.wait_for_selector(".chosen:has-text('smile')")
    page.select_option("#rows", "clips")
    page.wait_for_selector("#table td:text('hot2')")
    page.select_option("#measure", "seconds")
    page.wait_for_selector("h2:has-text('Seconds present')")
    with page.expect_download() as download:
        page.click("text=Download wide")
    assert ",smile_seconds_hot2," in download.value.path().read_text()
    page.click(".plot a:has(title:text('P1, hot'))")
    page.wait_for_selector("h1:text('AU6 + AU12')")
    assert page.locator(".sheet li").count() == 1
