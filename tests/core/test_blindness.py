"""Visits every route in the URL configuration, so that one added later is covered too."""

from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.test import Client

from annotation.core import permissions
from tests.factories import client_of
from tests.planted import CLIP, STUDY, condition_sign, planted_sign, texts_in
from tests.routes import PART, addresses

pytestmark = pytest.mark.django_db

OPEN_TO_ALL = {"/accounts/login/", "/accounts/logout/"}
NOT_OF_A_STUDY = {"study", "word", "version", "name"}
# What the API tells a blind coder of their clip: the recording, the speech, and their own work.
TOLD_BLIND = {
    *("", "media", "clock", "stills", "frames", "thumbnail", "proxy", "poses", "points", "resting-face"),
    *("waveform", "spectrogram", "sound", "speech", "cuts", "codings", "editor"),
    *("faces", "attachments", "camera", "playback"),
    *("/studies/<str:study>/faces/<int:clip_id>/", "/studies/<str:study>/cameras/<int:clip_id>/"),
    *("lead-in", "/studies/<str:study>/trials/<int:clip_id>/"),
}
OF_THE_SOUND = {"waveform", "spectrogram", "sound", "cuts"}


def visits(planted, user, values=None, query=None):
    """The route, address and answer of each visit. What a visit changes is undone before the next."""
    client = client_of(user) if user else Client()
    cookies, query = dict(client.cookies), urlencode(query or planted.query())
    within = {} if user == planted.people["outsider"] else {"study": [STUDY]}
    values = planted.values() | within | (values or {})
    for route, address in addresses(values, every=False):
        # A rollback cannot bring back a deleted file.
        allowed = "GET" if address.endswith("/discard/") else "GET POST"
        for method, url in (("GET", f"{address}?{query}"), ("GET", address), ("POST", f"{address}?{query}")):
            if method not in allowed:
                continue
            client.cookies.update(cookies)
            with transaction.atomic():
                response = client.generic(method, url)
                allowed = response.get("Allow", allowed) if "POST" in allowed else allowed
                yield route, f"{method} {url}", response
                transaction.set_rollback(True)


def test_the_walk_has_something_to_put_into_every_route(planted):
    assert list(addresses(planted.values()))


def test_nothing_that_a_model_or_rule_made_of_the_clip_is_served_blind(planted):
    """Probabilities and measurements hold no planted frame numbers, so what is served must be listed."""
    client = client_of(planted.people["blind lead"])
    served = {
        route.split("<int:clip_id>/")[1].split("/")[0] if route.startswith("/api/clips/") else route
        for route, address in addresses(planted.values(), every=False)
        if "<int:clip_id>" in route and client.get(address, planted.query()).status_code == 200
    }
    assert not served - TOLD_BLIND


@pytest.mark.parametrize("who", ["blind coder", "blind lead", "coder"])
def test_no_route_shows_hidden_labels_or_suggestions(planted, who):
    user = planted.people[who]
    leaks = {
        visit: sign
        for _, visit, response in visits(planted, user)
        if (sign := planted_sign(response) or permissions.has_been_shown(user, planted.clip))
    }
    assert not leaks


def test_no_route_tells_a_coder_the_condition_when_the_switches_are_on(planted):
    coder = planted.people["blind coder"]
    values = planted.with_a_condition(coder)
    query = {"start": 0, "end": 0.5, "columns": 8, "first": 0, "au": "25"}
    leaks, served = {}, set()
    for route, visit, response in visits(planted, coder, values, query):
        leaks[visit] = condition_sign(response)
        if response.status_code == 200 and visit.startswith("GET /api/clips/"):
            served.add(route.split("<int:clip_id>/")[1].split("/")[0])
    assert not {visit: sign for visit, sign in leaks.items() if sign}
    # A picture of the sound holds no planted word, so what is served must be listed.
    assert {"", "proxy", "speech", "resting-face"} <= served <= TOLD_BLIND - OF_THE_SOUND


def test_the_search_for_the_condition_finds_it_where_it_is_allowed(planted):
    values = planted.with_a_condition(planted.people["blind coder"])
    client, clip = client_of(planted.people["sighted lead"]), values["clip_id"][0]
    for part in ("", "proxy/", "speech/", "speech/edits/", "resting-face/", "sound/?start=0&end=1"):
        assert condition_sign(client.get(f"/api/clips/{clip}/{part}")), part


@pytest.mark.parametrize("who", ["outsider", "anonymous"])
@pytest.mark.slow
def test_no_route_shows_anything_of_the_study_to_someone_outside_it(planted, who):
    leaks = []
    for route, visit, response in visits(planted, planted.people.get(who)):
        if response.status_code >= 400 or response.get("Location", "").startswith("/accounts/login/"):
            leaks += [visit] * bool(planted_sign(response))
        elif who == "anonymous":
            leaks += [visit] * (route not in OPEN_TO_ALL)
        elif set(PART.findall(route)) - NOT_OF_A_STUDY or f"/{STUDY}/" in visit:
            leaks.append(visit)
        else:
            leaks += [visit] * any(name in text for text in texts_in(response) for name in (STUDY, CLIP))
    assert not leaks


@pytest.mark.slow
def test_whoever_is_shown_the_labels_can_no_longer_be_given_the_clip_blind(planted):
    """Also shows that the search finds the planted labels where they are allowed."""
    user = planted.people["sighted lead"]
    shown = {
        visit: permissions.has_been_shown(user, planted.clip)
        for _, visit, response in visits(planted, user)
        if planted_sign(response)
    }
    assert len(shown) >= 15
    assert [visit for visit, recorded in shown.items() if not recorded] == []
