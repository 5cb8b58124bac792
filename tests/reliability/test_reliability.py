import csv
import json
import re
import shutil
from datetime import UTC, datetime
from io import StringIO
from itertools import groupby

import pytest
from django.core.management import call_command

from annotation.coding import checkout, editing, managing
from annotation.core import permissions
from annotation.domain.errors import NotAllowed
from annotation.domain.labels import Interval, Labels
from annotation.reliability import report
from annotation.reliability.pairs import Filters
from annotation.reliability.report import reliability
from annotation.studies import studies
from tests.factories import client_of, member, submitted
from tests.lab import code, hand_in, mark, timed_clip

pytestmark = pytest.mark.services

API = "/api/studies/speech/reliability/"
PAGE = "/studies/speech/reliability/"


def printed(*arguments):
    out = StringIO()
    call_command("reliability", *arguments, stdout=out)
    return out.getvalue()


def dual_coded(study, subject="s1", name="c1", coders=("ana", "ben"), **fields):
    """For AU25, the counts 6, 1, 2 and 3."""
    clip = timed_clip(study, subject, name, frames=12)
    submitted(clip, coders[0], [("25", 0, 6)], **fields)
    submitted(clip, coders[1], [("25", 1, 8)], "second", **fields)
    return clip


def test_the_command_the_api_and_the_page_give_the_same_figures(study, lead):
    dual_coded(study)
    result = json.loads(printed("speech", "--json"))
    row = result["aus"]["25"]
    assert [row[name] for name in ("both", "first_only", "second_only", "neither")] == [6, 1, 2, 3]
    assert [round(row[name], 4) for name in ("mcc", "kappa", "f1")] == [0.4781, 0.4706, 0.8]
    assert result["aus"]["18"]["mcc"] is None
    assert client_of(lead).get(API).json() == result
    for text in (printed("speech"), client_of(lead).get(PAGE).text):
        assert "0.4781" in text
        assert "Neither coder marked it." in text
        assert "too little data to judge for AU 25" in text
        assert "model-labelled" not in text
    assert '<svg xmlns="http://www.w3.org/2000/svg" class="plot"' in text


def test_a_study_with_no_pairs_has_null_figures_and_a_page_that_says_so(study, lead):
    assert json.loads(printed("speech", "--json"))["aus"]["25"]["mcc"] is None
    assert "No clip has been coded twice" in client_of(lead).get(PAGE).text


def test_the_shared_labels_give_their_published_table(study, shared):
    with (shared / "data" / "grid-labels.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: (row["subject"], row["clip"], row["coder"]))
    for key, of_clip in groupby(rows, lambda row: (row["subject"], row["clip"])):
        clip = timed_clip(study, *key, frames=75)
        for coder, own in groupby(of_clip, lambda row: row["coder"]):
            events = [(r["au"], int(r["onset"]), int(r["offset"])) for r in own]
            submitted(clip, coder, events, "second" if coder == "model-5" else "primary", origin="model")
    table = re.findall(r"^\| (\d+) \| (.+) \|$", (shared / "data" / "README.md").read_text(), re.MULTILINE)
    ours = {
        au: f"{r.both} | {r.first_only} | {r.second_only} | {r.neither} | {round(r.mcc, 4)}"
        for au, r in reliability(None, study).independent.aus.items()
    }
    assert ours == dict(table)


def test_a_later_submission_does_not_change_the_report(study, lead, coder):
    clip = timed_clip(study)
    code(lead, clip, ("25", 0, 9))
    second = code(coder, clip, ("25", 0, 4))
    editing.reopen(coder, second)
    hand_in(coder, second, ("25", 5, 9))
    assert reliability(lead, study).independent.aus["25"].first_only == 5


def test_a_first_submission_stays_its_coders_when_a_lead_takes_the_coding_over(study, lead, coder):
    clip = timed_clip(study)
    first = code(coder, clip, ("25", 0, 9))
    submitted(clip, "ben", [("25", 0, 4)], "second")
    permissions.show(lead, [clip.pk])
    managing.take_over(lead, first)
    assert [pair.coders for pair in reliability(lead, study).independent.coder_pairs] == [["ben", "coder"]]


def test_pairs_with_a_coder_who_had_suggestions_or_saw_labels_are_reported_apart(study, lead, coder):
    filled, peeked, clean = (timed_clip(study, name=name) for name in "abc")
    editing.store_suggestions([(filled, Labels(100, (Interval("25", 0, 9),)))], "fusion")
    for clip in (filled, peeked, clean):
        first = mark(lead, checkout.open_clip(lead, clip))
        code(coder, clip, ("25", 0, 9))
        if clip == peeked:
            permissions.show(lead, [clip.pk])
        hand_in(lead, first)
    permissions.show(lead, [clean.pk])
    report = reliability(lead, study)
    assert (report.independent.pairs, report.assisted.pairs) == (1, 2)
    assert "inflates agreement" in client_of(lead).get(f"{PAGE}?assisted=1").text


def test_three_coders_are_compared_pair_by_pair(study, lead):
    submitted(dual_coded(study), "cy", [("25", 0, 6)], "second")
    pairs = reliability(None, study).independent.coder_pairs
    found = {tuple(pair.coders): round(pair.mcc["25"], 4) for pair in pairs}
    assert found == {("ana", "ben"): 0.4781, ("ana", "cy"): 1, ("ben", "cy"): 0.4781}
    assert pairs[0].undefined["18"] == "Neither coder marked it."
    assert "coder=ana&amp;other=cy&amp;au=25" in client_of(lead).get(PAGE).text


def test_one_table_imported_under_two_names_is_no_pair_and_the_report_says_so(study, lead, tmp_path):
    for name in "ab":
        timed_clip(study, name=name)
    for coder in ("ana", "ben"):
        rows = [
            f"s1,{clip},{coder},25,{onset},{onset + 5}" for clip, onset in (("a", 0), ("a", 20), ("b", 9))
        ]
        (table := tmp_path / f"{coder}.csv").write_text(
            "\n".join(["subject,clip,coder,au,onset,offset", *rows])
        )
        call_command("import", "speech", table, stdout=StringIO())
    result = json.loads(printed("speech", "--json"))
    assert (result["aus"]["25"]["mcc"], result["copies"]) == (
        None,
        [{"coder": "ben", "of": "ana", "clips": 2}],
    )
    for text in (printed("speech"), client_of(lead).get(PAGE).text):
        assert "labels of ben are identical to those of ana in 2 clips" in text


def test_a_copy_among_real_second_codings_is_left_out_but_chance_agreement_is_not(study):
    dual_coded(study)
    many = [("25", 4 * n, 4 * n + 1) for n in range(20)]
    for name, events in (("copied", many), ("easy", many[:3])):
        submitted(clip := timed_clip(study, name=name), "ana", events)
        submitted(clip, "ben", events, "second")
        submitted(clip, "cy", events[1:], "second")
    pairs = reliability(None, study).independent.coder_pairs
    assert {" ".join(pair.coders): pair.clips for pair in pairs} == {"ana ben": 2, "ana cy": 2, "ben cy": 1}


def test_filters_choose_subjects_tags_coders_and_dates(study, lead):
    old = dual_coded(study, "s1")
    old.tags.set(studies.tags_called(study, ["clean"]))
    for coding in old.codings.all():
        coding.submissions.update(at=datetime(2020, 3, 1, tzinfo=UTC))
    dual_coded(study, "s2", "a", ("ben", "cy"))
    dual_coded(study, "s2", "b", ("cy", "ben"))
    expected = {
        "subject=s2": 2,
        "tag=Clean": 1,
        "coder=ben": 3,
        "coder=ben&other=cy": 2,
        "until=2020-03-01": 1,
    }
    expected |= {"since=2020-03-02&tag=": 2, "subject=s9": 0}
    client = client_of(lead)
    assert {query: client.get(f"{API}?{query}").json()["pairs"] for query in expected} == expected
    assert len(reliability(lead, study).independent.drift) == 2
    assert client.get(f"{PAGE}?since=yesterday").status_code == 400


def test_downloads_say_that_labels_are_model_labelled(study, lead):
    dual_coded(study, origin="model")
    client = client_of(lead)
    for name in ("table.csv", "methods.txt", "mcc.svg", "tolerance.svg"):
        assert "model-labelled" in client.get(f"{API}files/{name}").text
    rows = {row["au"]: row for row in csv.DictReader(StringIO(client.get(f"{API}files/table.csv").text))}
    assert (rows["25"]["f1"], rows["18"]["mcc"], rows["25"]["protocol"]) == ("0.8", "", "articulatory")
    assert client.get(f"{API}files/drift.svg").status_code == 404


def test_the_report_is_refused_to_a_coder_and_to_a_lead_for_whom_it_would_be_short(study, lead, coder):
    checkout.start_blind(lead, dual_coded(study))
    once = timed_clip(study, "s2")
    submitted(once, "ana", [])
    checkout.start_blind(lead, once)
    assert client_of(coder).get(API).status_code == 403
    with pytest.raises(NotAllowed, match=r"s1/c1\.$"):
        reliability(lead, study)
    assert reliability(lead, study, Filters(subject="s2")).independent is None
    assert reliability(member(study, "vi", "viewer"), study).independent.pairs == 1


def test_the_number_of_queries_does_not_grow_with_the_clips(study, lead, django_assert_max_num_queries):
    for number in range(30):
        dual_coded(study, name=f"c{number}")
    with django_assert_max_num_queries(7):
        assert reliability(lead, study).independent.pairs == 30


def test_a_new_pair_is_added_to_the_remembered_ones_without_reading_them_again(study, monkeypatch):
    monkeypatch.setattr(report, "_SECONDS_A_BATCH", 150)
    for number in range(6):
        dual_coded(study, name=f"c{number}")
    assert reliability(None, study).independent.aus["25"].both == 6 * 6
    for clip in study.clips.filter(name__lt="c4"):
        shutil.rmtree(clip.folder.root)
    dual_coded(study, name="a new one")
    assert reliability(None, study).independent.aus["25"].both == 7 * 6
