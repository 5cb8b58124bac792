import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation import speech
from annotation.coding import editing, managing
from annotation.consent import bin
from annotation.core import permissions
from annotation.dataset import counting, index
from annotation.dataset.question import parse_question
from annotation.domain.errors import UserError
from annotation.domain.labels import Labels
from annotation.domain.phones import PHONES, frame_phones
from annotation.domain.runs import in_any, in_both, runs_of
from annotation.domain.speech import Segment, Speech
from annotation.formats import coded
from annotation.formats.coded import Exported, Framed
from annotation.jobs import runner
from annotation.models import Coding
from annotation.models.speech import Source
from annotation.studies import studies
from tests import factories
from tests.browsing import log_in
from tests.imports.reading import AUS, CLOCK, any_labels

API = "/api/studies/speech/dataset/"
# Frames 12 to 14, 15 to 17 and 18 to 23 of the clips.
SPOKEN = Speech((), (Segment("B", 0.4, 0.5), Segment("M", 0.5, 0.6), Segment("IY1", 0.6, 0.8)))
FLAGS = st.lists(st.booleans(), min_size=12, max_size=12).map(np.array)


@pytest.fixture
def site(study, lead, clips):
    first = [("24", 10, 13), ("24", 14, 16, "present", "B"), ("25", 16, 99), ("26", 0, 49, "unscorable")]
    factories.submitted(clips[0], "ana", first, origin="model")
    factories.submitted(clips[0], "bo", [("18", 0, 99)], kind="second")
    factories.submitted(clips[1], "ana", [("25", 0, 4), ("26", 2, 3)])
    factories.submitted(clips[2], "ana", [("24", 13, 13)])
    for clip in clips[::2]:
        speech.store_speech(clip, SPOKEN, Source.SYNTHETIC)
    studies.change_clip(None, clips[1], tags=["<clean>"])
    return factories.client_of(lead)


def events(site, au, **query):
    figures = site.get(API, query).json()
    return figures["total"]["events"][figures["aus"].index(au)]


def hits(site, q, **query):
    found = site.get(f"{API}frames/", {"q": q, **query}).json()["results"]
    return [(f"{hit['subject']}/{hit['clip']}", hit["onset"], hit["offset"]) for hit in found]


@given(FLAGS, FLAGS)
def test_sets_of_runs_behave_as_their_frames_do(one, other):
    assert in_both(runs_of(one), runs_of(other)).tolist() == runs_of(one & other).tolist()
    apart = [runs_of(one), runs_of(other & ~one)]
    assert in_any(apart).tolist() == runs_of(one | other).tolist()


@given(st.lists(any_labels(), min_size=1, max_size=3), st.sampled_from([1, 1000]))
def test_the_index_counts_what_counting_frame_by_frame_does(codings, batch_frames):
    clips = [
        counting.Counted(n, [], Framed(Exported.of("s", "c", "ana", "human", labels), CLOCK, SPOKEN))
        for n, labels in enumerate(codings)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coded, "BATCH_FRAMES", batch_frames)
        entries = counting.entries_of(clips, AUS)
    (counts,) = np.frombuffer(entries["counts"], counting.counts_type(len(AUS)))
    (matrices,) = np.frombuffer(entries["matrices 0"], counting.matrices_type(len(AUS)))
    values = np.array([np.concatenate([labels.frames(au) for labels in codings]) for au in AUS])
    present, scored = (values == 1).astype(int), (values >= 0).astype(int)
    phones = np.tile(frame_phones(SPOKEN, CLOCK), len(codings))[:, None] == np.arange(len(PHONES))
    assert counts["scored"].tolist() == scored.sum(1).tolist()
    assert counts["event_seconds"] == pytest.approx(present.sum(1) / 25)
    assert matrices["together"].tolist() == (present @ present.T).tolist()
    assert matrices["beside"].tolist() == (present @ scored.T).tolist()
    assert matrices["present_in_phone"].tolist() == (present @ phones).tolist()
    assert matrices["scored_in_phone"].tolist() == (scored @ phones).tolist()
    for au in AUS:
        expected = [
            [51 * n + onset, 51 * n + offset + 1]
            for n, labels in enumerate(codings)
            for onset, offset in labels.events(au)
        ]
        assert np.frombuffer(entries[f"events {AUS.index(au)}"], counting.EVENT)["edges"].tolist() == expected


def test_curated_events_are_counted_by_subject_and_tag(site):
    figures = site.get(API).json()
    assert figures["aus"] == ["18", "20", "22", "24", "25", "26", "27"]
    assert [figures["total"][n] for n in ("clips", "frames", "model_labelled", "with_phones")] == [
        3,
        300,
        1,
        2,
    ]
    assert figures["total"]["scored"][5] == 250
    assert {group["name"]: group["events"] for group in figures["subjects"] + figures["tags"]} == {
        "s1": [0, 0, 0, 1, 2, 1, 0],
        "s2": [0, 0, 0, 1, 0, 0, 0],
        "<clean>": [0, 0, 0, 0, 1, 1, 0],
    }
    assert [events(site, "25", **only) for only in ({"subject": "s2"}, {"tag": "<Clean>"})] == [0, 1]


def test_a_search_finds_stretches_across_the_study(site):
    assert hits(site, "AU24 during B, P or M") == [("s1/c1", 12, 16), ("s2/c1", 13, 13)]
    assert hits(site, "au 24 and 25") == [("s1/c1", 16, 16)]
    assert hits(site, "25") == [("s1/c1", 16, 99), ("s1/c2", 0, 4)]
    assert hits(site, "25", tag="<clean>") == hits(site, "25", longest=1) == [("s1/c2", 0, 4)]
    assert hits(site, "/i/", subject="s2") == [("s2/c1", 18, 23)]
    assert hits(site, "25", page_size=1, page=2) == [("s1/c2", 0, 4)]
    assert hits(site, "18") == []
    assert "does not code AU1" in site.get(f"{API}frames/?q=1").json()["detail"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "like this"),
        ("25 during QQ", "not a phoneme"),
        ("AU3", "not a FACS code"),
        ("L12", "without its side"),
    ],
)
def test_a_search_that_cannot_be_read_says_why(text, problem):
    with pytest.raises(UserError, match=problem):
        parse_question(text, AUS)


@given(
    st.lists(
        st.sampled_from([*"Bm+, /²ɑ\0", "AU", "25", "M55", " or ", " without ", " at C", "during", "silence"])
    ).map("".join)
)
def test_any_search_is_refused_or_reads_back_from_its_title(text):
    try:
        question = parse_question(text, AUS)
    except UserError:
        return
    assert str(parse_question(str(question), AUS)) == str(question)


def test_each_cell_opens_the_frames_that_it_counts(site):
    page = site.get("/studies/speech/dataset/").content.decode()
    assert "<clean>" not in page
    cells = re.findall(r'title="([0-9]+) of [0-9]+ (\w+)[^>]*><a href="([^"]+)"', page)
    assert len(cells) > 20
    for count, unit, link in cells:
        found = site.get(unescape(link)).context["found"]
        assert (len(found) if unit == "events" else found.frame_count) == int(count)


@pytest.mark.services
def test_the_counts_follow_every_change(site, study, clips):
    coding = clips[2].codings.get()
    assert events(site, "24") == 2
    editing.store_imported(None, [(coding, Labels(100, (), frozenset(study.aus)))])
    assert events(site, "24") == 1
    factories.submitted(clips[2], "", [("24", 12, 12), ("24", 20, 20)], kind="consensus")
    assert events(site, "24") == 3
    speech.store_speech(clips[2], Speech((), (Segment("P", 0.6, 0.8),)), Source.SYNTHETIC)
    assert hits(site, "24 P") == [("s2/c1", 20, 20)]
    studies.change_clip(None, clips[2], tags=["<clean>"])
    assert events(site, "24", tag="<clean>") == 2
    bin.put(None, clips[2].subject)
    assert events(site, "24") == 1
    studies.change_study(None, study, aus=["1", *study.aus])
    assert events(site, "24") == 1
    editing.reopen(None, clips[0].codings.get(coder="ana"))
    assert events(site, "24") == 1
    managing.discard(None, study, clips[0].codings.all())
    assert events(site, "24") == 0


def test_a_large_change_is_counted_by_one_job_and_then_not_again(
    site, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(index, "AT_ONCE_CLIPS", 0)
    first, second = site.get(API), site.get(f"{API}frames/?q=24")
    assert (first.status_code, first.json()["id"]) == (202, second.json()["id"])
    assert b"Counting the labels" in site.get("/studies/speech/dataset/").content
    runner.drain()
    with django_assert_max_num_queries(15):
        assert events(site, "24") == 2


def test_nothing_is_shown_of_a_clip_that_one_codes_blind(site, lead, coder, clips):
    Coding.objects.create(clip=clips[2], coder="lead", user=lead, kind="second", blind=True)
    for address in (
        API,
        f"{API}frames/?q=24",
        "/studies/speech/dataset/",
        "/studies/speech/dataset/frames/?q=24",
    ):
        answer = site.get(address)
        assert (answer.status_code, b"s2/c1" in answer.content) == (403, True)
        assert factories.client_of(coder).get(address).status_code == 403
    assert hits(site, "24", subject="s1") == [("s1/c1", 10, 16)]
    assert hits(site, "24", tag="<clean>") == []
    assert [permissions.has_been_shown(lead, clip) for clip in clips] == [True, False, False]


def test_a_study_without_labels_says_what_to_do(lead):
    site = factories.client_of(lead)
    assert b"No final labels yet" in site.get("/studies/speech/dataset/").content
    assert b"No such frames" in site.get("/studies/speech/dataset/frames/?q=24+B").content


@pytest.mark.browser
def test_a_lead_narrows_the_page_and_opens_a_cell(live_server, page, site):
    page.route("**/*.jpg?*", lambda route: route.abort())  # these clips have no video
    log_in(page, live_server.url, "lead")
    page.goto(f"{live_server.url}/studies/speech/dataset/")
    page.select_option("[name=subject]", "s2")
    page.wait_for_selector("[aria-label='By subject'] th:has-text('s1')", state="detached")
    page.click("[aria-label='Phoneme by AU'] a")
    assert page.inner_text("h1") == "AU24 during B"
    assert re.search(r"/clips/s2/c1/\?coding=[0-9]+#frame=13&au=24", page.get_attribute(".sheet a", "href"))
