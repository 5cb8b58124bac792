import pytest
from django.urls import reverse

from annotation.assignment import assignment
from annotation.coding import checkout, editor_context, managing
from annotation.core import permissions
from annotation.domain.errors import Conflict
from annotation.models import Coding
from annotation.results import repeats
from tests import factories
from tests.lab import code, hand_in, timed_clip

API = "/api/studies/pain/results/"


@pytest.fixture
def firsts(study, lead):
    return [code(lead, timed_clip(study, f"P{n}"), ("4", 0, 10 * n - 1)) for n in range(1, 5)]


def test_a_coder_redoes_clips_and_is_compared_with_themselves(study, lead, firsts):
    site = factories.client_of(lead)
    page, asked = "/studies/pain/results/agreement/?within=1", {"coder": "lead", "count": 9}
    assert "at least 14 days ago" in site.post(page, asked | {"days": 14}).text
    assert site.post(f"{API}repeats/", asked | {"days": 0}).json()["count"] == 4
    assert "4 clips are waiting" in site.get(page).text
    assert editor_context.next_clip(lead, firsts[0].clip) is not None
    for queued in assignment.queue(lead, study):
        repeat = checkout.open_clip(lead, queued.clip)
        assert (repeat, repeat.labels().intervals) == (queued, ())
        hand_in(lead, repeat, ("4", 0, 10 * int(queued.clip.subject.code[1]) + 9))
    within = site.get(f"{API}agreement/?within=1").json()
    assert round(within["codes"][0]["measures"]["seconds"]["absolute"], 4) == 0.7692
    assert site.get(f"{API}agreement/").json()["clips"] == 0
    side_by_side = site.get(page).context["rows"][0][1].split("?")[1]
    assert site.get(f"{reverse('api:comparison')}?{side_by_side}").json()["disagreements"]
    assert set(Coding.objects.curated()) == set(Coding.objects.standing()) == set(firsts)
    assert checkout.open_clip(lead, firsts[0].clip) == firsts[0]


def test_the_first_coding_is_hidden_from_its_coder_until_the_repeat_is_in(study, lead, firsts):
    repeats.assign(lead, study, "lead", 1, 0)
    repeat, site = repeats.repeats_in(study).get(), factories.client_of(lead)
    (first,) = (coding for coding in firsts if coding.clip == repeat.clip)
    assert set(permissions.visible_codings(lead)) == {repeat, *firsts} - {first}
    assert site.get(f"/api/codings/{repeat.pk}/").status_code == 200
    assert site.get(f"/api/codings/{first.pk}/").status_code == 404
    assert site.get(API).status_code == 403
    opened = site.post(f"/api/clips/{first.clip_id}/editor/").json()
    assert (opened["coding"]["id"], opened["coding"]["intervals"]) == (repeat.pk, [])
    hand_in(lead, repeat)
    assert site.get(f"/api/codings/{first.pk}/").status_code == site.get(API).status_code == 200


def test_a_repeat_stays_with_its_coder_and_can_be_discarded_and_brought_back(study, lead, coder, firsts):
    Coding.objects.filter(pk__in=[first.pk for first in firsts[1:]]).update(assisted_by="rules")
    assert repeats.assign(lead, study, "lead", 4, 0) == 1
    repeat = hand_in(lead, repeats.repeats_in(study).get())
    with pytest.raises(Conflict, match="stays with"):
        managing.reassign(lead, repeat, coder)
    managing.discard(lead, study, repeats.repeats_in(study))
    managing.reinstate(lead, repeat)
    assert repeats.repeats_in(study).get() == repeat
    assert factories.client_of(coder).post(f"{API}repeats/", {"coder": "lead", "count": 1}).status_code == 403
