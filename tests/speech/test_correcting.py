"""Aligning clips, the dictionary, edits and their history, through the API and the pages."""

import pytest

from annotation import speech
from annotation.jobs import runner
from annotation.speech import aligning
from tests import factories
from tests.speech.examples import TAKE

STUDY, PAGES = "/api/studies/speech/", "/studies/speech/phonemes/"
B = {"label": "B", "start": 0.34, "end": 0.46}
B_TO_P = {"revision": 1, "remove": {"phones": [B]}, "add": {"phones": [B | {"label": "P"}]}}


class Api:
    def __init__(self, user, clip):
        self.client, self.url = factories.client_of(user), f"/api/clips/{clip.pk}/"

    def post(self, path, **body):
        return self.client.post(path if path[0] == "/" else self.url + path, body, "application/json")

    def speech(self):
        runner.drain(kind="align")
        return self.client.get(f"{self.url}speech/").json()


@pytest.fixture
def api(coder, clip):
    return Api(coder, clip)


def labels(tier):
    return " ".join(segment["label"] for segment in tier)


def test_without_a_transcript_the_words_are_a_guess_that_can_be_corrected(api, clip):
    speech.align_later(clip.study)
    guess = api.speech()
    assert (guess["state"], guess["transcript"]) == ("a guess", labels(guess["words"]))
    assert "the recogniser's guess" in api.client.get(f"{PAGES}s1/c1/").text
    api.client.post(f"{PAGES}s1/c1/", {"align": "", "transcript": "Bob sees 2 sheep!"})
    aligned = api.speech()
    assert (aligned["state"], labels(aligned["words"])) == ("aligned", TAKE.transcript)
    starts = [word["start"] for word in aligned["words"]]
    assert starts == pytest.approx([word.start for word in TAKE.speech.words], abs=0.12)


@pytest.mark.services
def test_an_unknown_word_is_listed_until_the_dictionary_has_it(api):
    api.post("align/", transcript="Bohb sees two sheep")
    assert api.speech()["unknown_words"] == {"bohb": "B OW B"}
    listed = api.client.get(f"{STUDY}unknown-words/").json()["results"]
    assert listed == [{"word": "bohb", "guess": "B OW B", "clips": 1}]
    refused = api.client.post(PAGES, {"word": "bohb", "phones": "B QQ"}).text
    assert ("“QQ” is not a phone" in refused, 'value="B QQ"' in refused) == (True, True)
    assert api.post(f"{STUDY}dictionary/", word="Bohb", phones="b ɑ b").json()["phones"] == "B AA B"
    assert labels(api.speech()["phones"]).startswith("B AA B")
    assert api.client.get(f"{STUDY}unknown-words/").json()["count"] == 0
    api.client.delete(f"{STUDY}dictionary/bohb/")
    assert "bohb" in api.speech()["unknown_words"]


def test_a_transcript_that_does_not_fit_is_listed_as_flagged(api):
    api.post("align/", transcript="bob " * 60)
    note = api.speech()["note"]
    assert "not found in the sound" in note
    assert note in api.client.get(f"{PAGES}?state=flagged").text
    assert api.client.get(f"{STUDY}speech/?state=aligned").json()["count"] == 0


@pytest.mark.services
def test_an_edit_is_kept_once_and_a_stale_one_is_refused(api, spoken_clip):
    for _ in range(2):
        assert api.post("speech/edits/", **B_TO_P).json() == {"revision": 2, "state": "edited", "note": ""}
    assert api.post("speech/edits/", **B_TO_P | {"add": {}}).status_code == 409
    newest = api.client.get(f"{api.url}speech/edits/").json()["results"][0]
    assert (newest["summary"], newest["user"]) == ("Changed “B” to “P” at 0.34 s", "coder")
    api.post("speech/restore/", revision=1)
    assert speech.speech_of(spoken_clip) == TAKE.speech


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"end": 0.5}, "overlaps “B”"),
        ({"end": 0.1}, "does not end after"),
        ({"start": -99}, "outside the clip"),
    ],
)
def test_an_impossible_edit_is_refused(api, spoken_clip, fault, cause):
    assert cause in api.post("speech/edits/", **B_TO_P | {"add": {"phones": [B | fault]}}).json()["detail"]
    assert speech.speech_of(spoken_clip) == TAKE.speech


def test_nothing_aligns_over_edits_unasked(api, spoken_clip):
    api.post("speech/edits/", **B_TO_P)
    assert api.post("align/").status_code == 409
    api.client.put(f"{api.url}transcript/", {"transcript": TAKE.transcript}, "application/json")
    api.post(f"{STUDY}dictionary/", word="bob", phones="M AA B")
    aligning.align_study(None, spoken_clip.study, again=True)
    assert labels(api.speech()["phones"]).startswith("P AA B")
    api.post("align/", overwrite=True)
    assert labels(api.speech()["phones"]).startswith("M AA B")
    assert labels(api.post("speech/restore/", revision=2).json()["phones"]).startswith("P AA B")


def test_an_edit_made_while_the_aligner_runs_wins(api, spoken_clip):
    api.post("align/", transcript=TAKE.transcript)
    aligning.align_missing([spoken_clip], lambda done, step: api.post("speech/edits/", **B_TO_P))
    assert labels(api.speech()["phones"]).startswith("P AA B")


def test_a_viewer_reads_and_a_stranger_finds_nothing(study, spoken_clip):
    viewer = Api(factories.member(study, "viewer", "viewer"), spoken_clip)
    assert labels(viewer.speech()["words"]) == TAKE.transcript
    assert viewer.post("speech/edits/", **B_TO_P).status_code == 403
    assert viewer.client.post(PAGES, {"word": "bob", "phones": "B"}).status_code == 403
    study.memberships.all().delete()
    assert viewer.client.get(f"{viewer.url}speech/").status_code == 404
