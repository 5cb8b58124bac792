from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotation.assignment import assignment
from annotation.models import Link
from annotation.people import people
from annotation.studies import studies
from tests.factories import PASSWORD, bare_clip, client_of, member
from tests.lab import mark

API = "/api/studies/speech"
NEW_PASSWORD = "another long phrase"


def link_on(response):
    return response.client.get(response.url).context["link"]["url"]


def test_an_invitation_makes_one_account_with_its_role(study, lead):
    url = link_on(client_of(lead).post("/studies/speech/people/invite/", {"role": "viewer"}))
    assert "too short" in Client().post(url, {"username": "ana", "password": "x"}).text
    joined = Client().post(url, {"username": "ana", "password": PASSWORD}, follow=True)
    assert joined.context["study"] == study
    assert study.memberships.get(user__username="ana").role == "viewer"
    assert Client().post(url, {"username": "ben", "password": PASSWORD}).status_code == 404
    assert not User.objects.filter(username="ben").exists()


def test_an_existing_account_joins_through_the_api_and_a_member_does_not_use_the_link_up(study, lead):
    token = client_of(lead).post(f"{API}/invitations/", {"role": "coder"}).json()["token"]
    assert token not in str(list(Link.objects.values()))
    for user in (lead, User.objects.create_user("ana")):
        assert client_of(user).post(f"/api/join/{token}/").status_code == 200
    assert dict(study.memberships.values_list("user__username", "role")) == {"lead": "lead", "ana": "coder"}


def test_reloading_the_page_of_a_new_link_makes_no_other(study, lead):
    client = client_of(lead)
    shown = client.post("/studies/speech/people/invite/", {"role": "coder"}, follow=True)
    assert (shown.request["REQUEST_METHOD"], "/accounts/join/" in shown.text) == ("GET", True)
    assert "/accounts/join/" not in client.get(shown.request["PATH_INFO"]).text
    assert Link.objects.count() == 1


@pytest.mark.parametrize(
    ("role", "invited_as", "after"),
    [("coder", "lead", "lead"), ("viewer", "coder", "coder"), ("lead", "viewer", "lead")],
)
def test_an_invitation_raises_a_members_role_and_never_lowers_it(study, lead, role, invited_as, after):
    client, url = (
        client_of(member(study, "ana", role)),
        f"/accounts/join/{people.invite(lead, study, invited_as)}/",
    )
    assert (f"already a {role}" in client.get(url).text) == (after == role)
    client.post(url)
    assert study.memberships.get(user__username="ana").role == after
    assert Link.objects.exists() == (after == role)


@pytest.mark.parametrize("end", ["withdrawn", "expired", "maker demoted"])
def test_an_invitation_stops_working(study, lead, end):
    token = people.invite(lead, study, "lead")
    if end == "withdrawn":
        client_of(lead).delete(f"{API}/invitations/{Link.objects.get().pk}/")
    elif end == "expired":
        Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    else:
        member(study, "lead", "coder")
    assert Client().get(f"/accounts/join/{token}/").status_code == 404


def test_a_reset_link_sets_a_password_once_and_ends_the_old_logins(study, lead, coder):
    old = client_of(coder)
    url = link_on(client_of(lead).post("/studies/speech/people/members/coder/", {"action": "reset"}))
    assert Client().get(url.replace("reset", "join")).status_code == 404
    assert Client().post(url, {"password": NEW_PASSWORD}).status_code == 302
    assert User.objects.get(pk=coder.pk).check_password(NEW_PASSWORD)
    assert old.get(f"{API}/").status_code == 401
    assert Client().post(url, {"password": PASSWORD}).status_code == 404


def test_a_lead_cannot_reset_someone_who_belongs_to_a_study_that_they_do_not_lead(study, lead, coder):
    reset = f"{API}/members/coder/reset/"
    token = client_of(lead).post(reset).json()["token"]
    other = studies.create_study(coder, "other")
    member(other, "lead", "viewer")
    assert client_of(lead).post(reset).status_code == 403
    assert Client().post(f"/api/reset/{token}/", {"password": NEW_PASSWORD}).status_code == 404
    member(other, "lead", "lead")
    assert client_of(lead).post(reset).status_code == 201


def test_a_lead_cannot_reset_whoever_looks_after_the_installation(study, lead, coder):
    User.objects.filter(pk=coder.pk).update(is_staff=True)
    assert client_of(lead).post(f"{API}/members/coder/reset/").status_code == 403


def test_only_leads_manage_people_and_the_last_one_stays(study, lead, coder):
    promote = {"data": {"role": "lead"}, "content_type": "application/json"}
    assert client_of(coder).put(f"{API}/members/coder/", **promote).status_code == 403
    assert client_of(coder).post(f"{API}/invitations/", {"role": "lead"}).status_code == 403
    assert client_of(lead).delete(f"{API}/members/lead/").status_code == 409
    client_of(lead).put(f"{API}/members/coder/", **promote)
    assert client_of(lead).delete(f"{API}/members/lead/").status_code == 204


def test_removing_a_member_keeps_their_work_and_frees_the_rest(study, lead, coder):
    begun, untouched = bare_clip(study, name="a"), bare_clip(study, name="b")
    assignment.share_out(lead, study, ["coder"], 0, 0)
    mark(coder, begun.codings.get(), ("25", 1, 2))
    client_of(lead).post("/studies/speech/people/members/coder/", {"action": "remove"})
    assert (begun.codings.get().labels().events("25"), untouched.codings.count()) == ([(1, 2)], 0)
    assert client_of(coder).get(f"{API}/").status_code == 404
