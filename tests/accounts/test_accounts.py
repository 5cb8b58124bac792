import io

import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command

from annotation.accounts import accounts
from annotation.accounts.logins import FAILURES_PER_NAME
from annotation.core import permissions
from annotation.studies import studies
from tests.factories import PASSWORD

pytestmark = pytest.mark.django_db


def test_the_link_makes_one_account_which_leads_the_studies_of_commands(client, study):
    link = accounts.first_account_path()
    assert client.post(link, {"username": "first", "password": PASSWORD}).status_code == 302
    assert client.post(link, {"username": "second", "password": PASSWORD}).status_code == 404
    later = studies.create_study(None, "later")
    assert [permissions.role_of(accounts.first_account(), each) for each in (study, later)] == [
        "lead",
        "lead",
    ]


def test_the_link_cannot_be_guessed_or_read_from_the_login_page(client):
    assert client.post("/accounts/first/0/", {"username": "first", "password": PASSWORD}).status_code == 404
    assert accounts.first_account_token() not in client.get("/accounts/login/").text


def test_a_weak_password_is_refused_with_the_reason(client):
    answer = client.post(accounts.first_account_path(), {"username": "first", "password": "short"})
    assert "too short" in answer.text
    assert accounts.first_account() is None


def test_a_token_opens_the_api_until_it_is_revoked(client, lead):
    assert client.get("/api/studies/").status_code == 401
    token = client.post("/api/token/", {"username": "lead", "password": PASSWORD}).json()["token"]
    headers = {"Authorization": f"Token {token}"}
    assert client.get("/api/studies/", headers=headers).json()["results"][0]["name"] == "speech"
    client.post("/api/token/revoke/", headers=headers)
    assert client.get("/api/studies/", headers=headers).status_code == 401


@pytest.mark.parametrize("url", ["/accounts/login/", "/api/token/"])
def test_guessing_passwords_is_stopped_without_locking_the_owner_out(client, lead, url):
    for _ in range(FAILURES_PER_NAME):
        client.post(url, {"username": "lead", "password": "wrong"})
    right = {"username": "lead", "password": PASSWORD}
    assert client.post(url, right).status_code == 429
    assert client.post(url, right, REMOTE_ADDR="127.0.0.2").status_code in (200, 302)


def test_adduser_makes_a_member(lead, study, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\r\n"))
    call_command("adduser", "new", "--password-stdin", "--study=speech", "--role=viewer")
    assert permissions.role_of(authenticate(username="new", password=PASSWORD), study) == "viewer"


def test_adduser_names_a_study_that_does_not_exist():
    with pytest.raises(CommandError, match="no study “nowhere”"):
        call_command("adduser", "new", "--password-stdin", "--study=nowhere")
