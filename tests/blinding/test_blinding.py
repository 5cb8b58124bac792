import io

import av
import numpy as np
import pytest
from rest_framework.authtoken.models import Token

from annotation.assignment import assignment
from annotation.blinding import blinding, methods
from annotation.coding import checkout, editing, editor_context
from annotation.domain.labels import Interval, Labels
from annotation.media import stored
from annotation.models import Clip
from annotation.reliability import report, writing
from annotation.studies import studies
from tests.factories import bare_clip, client_of, clip_with, excerpt_of, member, submitted
from tests.lab import code, timed_clip
from tests.numbered import KINDS, read_number


def switch_on(study, *switches):
    studies.change_study(None, study, **dict.fromkeys(switches or blinding.CONDITION_SWITCHES, True))


def listed(user, query=""):
    return client_of(user).get(f"/api/studies/speech/clips/?{query}").json()["results"]


@pytest.mark.parametrize("kind", ["", "speech", "own", "emotion", "pain"])
def test_emotion_and_pain_studies_start_blind_to_condition_and_with_suggestions(db, kind):
    study = studies.create_study(None, "new", ["12"], kind=kind)
    on = [switch for switch in blinding.SWITCHES if getattr(study, switch)]
    assert on == list(blinding.CONDITION_SWITCHES if kind in ("emotion", "pain") else ())


@pytest.mark.parametrize(
    ("switch", "fields"),
    [
        ("hides_names", {"subject", "name", "recording"}),
        ("shuffles_clips", {"first_frame"}),
        ("hides_tags", {"tags"}),
        ("hides_speech", {"transcript", "has_sound"}),
    ],
)
def test_each_switch_hides_its_own_part_and_only_from_coders(study, lead, coder, switch, fields):
    studies.change_clip(lead, bare_clip(study, transcript="ouch", media={"has_sound": True}), tags=["hot"])
    (before,) = listed(coder)
    switch_on(study, switch)
    assert {name for name, value in listed(coder)[0].items() if value != before[name]} == fields
    assert listed(lead) == listed(member(study, "viewer", "viewer")) == [before]


def test_a_coder_cannot_find_the_condition_by_trying_it(study, lead, coder):
    hot, _ = bare_clip(study, "patient", "hot", transcript="ouch"), bare_clip(study, "control", "cold")
    studies.change_clip(lead, hot, tags=["burn"])
    switch_on(study)
    for query in ("q=hot", "q=patient", "q=ouch", "subject=patient"):
        assert (len(listed(lead, query)), listed(coder, query)) == (1, [])
    assert listed(coder, "tag=burn") == listed(coder)
    client = client_of(coder)
    assert client.get(hot.get_absolute_url()).status_code == 404
    assert client.get("/api/studies/speech/subjects/patient/").status_code == 404
    assert client.get("/api/studies/speech/subjects/?q=patient").json()["results"] == []


def test_a_lead_finds_a_clip_by_the_name_and_address_that_a_coder_gives(study, lead, coder):
    bare_clip(study, "control", "cold"), bare_clip(study, "patient", "hot")
    switch_on(study)
    for shown in listed(coder):
        real = Clip.objects.get(pk=shown["id"])
        for user in (lead, coder):
            assert [row["id"] for row in listed(user, f"q={shown['subject']}/{shown['name']}")] == [real.pk]
        page = client_of(lead).get(f"/studies/speech/clips/{shown['subject']}/{shown['name']}/")
        assert f"<title>{real} " in page.text


def test_a_coder_with_a_token_gets_aliases_too(study, coder, client):
    clip = bare_clip(study, "patient", "hot")
    clip.codings.create(user=coder, coder=coder.username, kind="primary", assigned=True)
    switch_on(study)
    headers = {"Authorization": f"Token {Token.objects.create(user=coder).key}"}
    (queued,) = client.get("/api/studies/speech/queue/", headers=headers).json()["results"]
    assert (queued["subject"], queued["name"]) == (clip.subject.alias, clip.alias)
    assert str(clip) == "patient/hot"


def test_the_list_the_queue_and_the_arrows_follow_one_shuffle(study, lead, coder):
    made = [bare_clip(study, f"s{number // 5}", f"trial{number % 5}") for number in range(20)]
    assignment.share_out(lead, study, [coder.username], 0, 0)
    switch_on(study, "shuffles_clips")
    queue = [coding.clip for coding in assignment.queue(coder, study)]
    assert queue != made
    assert [row["id"] for row in listed(coder)] == [clip.pk for clip in queue]
    assert [editor_context.next_clip(coder, clip) for clip in queue] == queue[1:] + queue[:1]
    arrows = client_of(coder).get(queue[7].get_absolute_url()).context
    assert (arrows["before"], arrows["after"]) == (queue[6], queue[8])


def test_turning_suggestions_off_empties_what_nobody_has_begun(study, coder, clip):
    editing.store_suggestions([(clip, Labels(clip.frame_count, (Interval("25", 5, 9),)))], "rules")
    assert checkout.open_clip(coder, clip).labels().intervals
    switch_on(study, "hides_suggestions")
    coding = checkout.open_clip(coder, clip)
    assert (coding.labels().intervals, coding.assisted_by) == ((), "")
    suggestions = clip.codings.get(kind="suggestion")
    assert client_of(coder).get(f"/api/codings/{suggestions.pk}/").status_code == 404


def played(user, clip):
    """The number in each picture, by its second on the clip's clock, and the seconds of sound."""
    client = client_of(user)
    lead = client.get(f"/api/clips/{clip.pk}/media/").json()["proxy_lead"]
    with av.open(io.BytesIO(client.get(f"/api/clips/{clip.pk}/proxy/").getvalue())) as copy:
        frames = list(copy.decode())
    pictures = [frame for frame in frames if isinstance(frame, av.VideoFrame)]
    shown = {frame.time - lead: read_number(frame.to_ndarray(format="rgb24")) for frame in pictures}
    return shown, [frame.time - lead for frame in frames if isinstance(frame, av.AudioFrame)], lead


@pytest.mark.parametrize("kind", KINDS)
def test_a_trial_plays_its_own_frames_and_does_not_tell_where_it_lies(study, coder, numbered, kind):
    whole = clip_with(study, numbered[kind], "sitting")
    switch_on(study)
    leads = set()
    for first, last in ((0, 9), (36, 36), (41, 70), (100, whole.frame_count - 1)):
        trial = excerpt_of(whole, first, last, f"from {first}")
        shown, _, lead = played(coder, trial)
        times, edges = np.array(list(shown)), stored.read_clock(trial.folder).edges
        on_screen = [shown[times[times <= middle].max()] for middle in (edges[:-1] + edges[1:]) / 2]
        assert on_screen == list(range(first, last + 1))
        assert max(shown.values()) == last
        leads.add(lead)
    assert len(leads) == 1


def test_playback_has_sound_unless_that_is_hidden(study, lead, coder, talking):
    whole = clip_with(study, talking, "sitting")
    trial = excerpt_of(whole, 30, 60)
    switch_on(study, "shuffles_clips")
    heard = played(coder, trial)[1]
    assert (heard[0], heard[-1]) == pytest.approx((0, trial.duration), abs=0.06)
    switch_on(study, "hides_speech")
    assert played(coder, trial)[1] == played(coder, whole)[1] == []
    assert played(coder, whole)[0] == played(lead, whole)[0]
    assert played(lead, whole)[1]


def test_the_methods_name_the_switches_and_the_codings_that_escaped_them(study, lead, coder):
    early, late, own = (timed_clip(study, name=name) for name in "abc")
    code(coder, early, ("25", 1, 9))
    assert methods.sentence(study) == ""
    switch_on(study, "hides_names", "hides_speech")
    code(coder, late, ("25", 1, 9))
    code(lead, own, ("25", 1, 9))
    submitted(late, "ana", [("25", 1, 9)], "second")
    found = report.reliability(None, study)
    assert (
        "Coders saw clips and subjects under meaningless names and had no sound, words or transcript. "
        "Of 4 submitted codings, this may not hold for 1 imported and 1 begun before it was set up and "
        "1 made by someone who could see what was hidden."
    ) in writing.methods(found, found.independent)
