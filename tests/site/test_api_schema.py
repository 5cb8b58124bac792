from django.core.management import call_command

from tests.factories import client_of


def test_the_schema_is_valid_and_complete(lead, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")
    assert "/api/codings/{coding_id}/edits/" in client_of(lead).get("/api/schema/").json()["paths"]


def test_the_api_page_loads_nothing_from_elsewhere(lead):
    page = client_of(lead).get("/api/docs/")
    assert "swagger-ui-bundle.js" in page.text
    assert "//" not in page.text
