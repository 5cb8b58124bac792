import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.core import permissions
from annotation.exports import downloads
from annotation.imports import uploads
from annotation.jobs import runner
from annotation.models import Coding, LabelUpload
from tests import factories
from tests.browsing import log_in

API = "/api/studies/speech"
TABLE = b"subject,clip,coder,au,onset,offset\ns1,c1,ana,25,14,20\n"


def send(client, content=TABLE, name="a.csv"):
    return client.post(f"{API}/imports/", {"files": [SimpleUploadedFile(name, content)]})


def post(client, address, **body):
    return client.post(f"{API}/{address}", body, content_type="application/json")


def test_an_upload_is_previewed_then_read_another_way_then_stored(lead, clips):
    client = factories.client_of(lead)
    upload = send(client).json()
    assert upload["preview"]["codings"] == {"new": 1}
    address = f"imports/{upload['id']}/"
    client.put(f"{API}/{address}", {"first_frame": 1}, content_type="application/json")
    assert not Coding.objects.exists()
    assert post(client, f"{address}store/").json()["stored"]
    assert Coding.objects.get().labels().events("25") == [(13, 19)]
    assert not LabelUpload.objects.get().folder.exists()
    assert permissions.has_been_shown(lead, clips[0])
    assert post(client, f"{address}store/").status_code == 409


def test_a_workbook_waits_for_a_worker_however_small(lead, clips):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in TABLE.decode().splitlines():
        book.active.append(line.split(","))
    book.save(file)
    upload = send(factories.client_of(lead), file.getvalue(), "a.XLSX").json()
    assert (upload["job"]["state"], upload["preview"]) == ("waiting", None)
    runner.drain()
    assert LabelUpload.objects.get().preview["codings"] == {"new": 1}


def test_large_files_and_exports_wait_for_a_worker(lead, clips, monkeypatch):
    monkeypatch.setattr(uploads, "AT_ONCE_BYTES", 0)
    monkeypatch.setattr(downloads, "AT_ONCE_FRAMES", 0)
    client = factories.client_of(lead)
    upload = send(client, TABLE + b"s1,c1,ana,3,1,2\n").json()
    file = f"{API}/exports/{post(client, 'exports/', format='eaf').json()['id']}/"
    assert (upload["job"]["state"], client.get(file).status_code) == ("waiting", 409)
    runner.drain()
    assert "a.csv: Row 3" in client.get(f"{API}/imports/{upload['id']}/").json()["job"]["message"]
    assert client.get(file)["Content-Type"] == "application/zip"


def test_a_coder_can_neither_import_export_nor_release(coder, clips):
    client = factories.client_of(coder)
    answers = send(client), post(client, "exports/", format="phonemes"), post(client, "releases/", name="1")
    assert [answer.status_code for answer in answers] == [403] * 3


def test_a_lead_who_codes_blind_gets_no_export_or_release_even_one_made_before(study, lead, clips):
    factories.submitted(clips[0], "ana", [("25", 1, 2)])
    study.subjects.update(allows_sharing=True)
    client = factories.client_of(lead)
    made = post(client, "exports/", format="intervals").json()["id"]
    release = post(client, "releases/", name="1").json()["id"]
    runner.drain()
    Coding.objects.create(clip=clips[0], coder="lead", user=lead, kind="second", blind=True)
    addresses = f"exports/{made}/", f"releases/{release}/", f"releases/{release}/file/"
    for answer in (post(client, "exports/", format="frames"), *(client.get(f"{API}/{a}") for a in addresses)):
        assert (answer.status_code, "s1/c1" in answer.json()["detail"]) == (403, True)
    assert "blind" in send(client).json()["job"]["message"]


def test_an_export_is_only_for_whoever_asked(study, lead, clips):
    made = post(factories.client_of(lead), "exports/", format="intervals").json()["id"]
    viewer = factories.client_of(factories.member(study, "viewer", "viewer"))
    assert viewer.get(f"{API}/exports/{made}/").status_code == 404


@pytest.mark.browser
def test_a_lead_imports_exports_and_releases_in_the_browser(live_server, page, study, lead, clips, tmp_path):
    (tmp_path / "a.csv").write_bytes(TABLE)
    study.subjects.update(allows_sharing=True)
    log_in(page, live_server.url, "lead")
    page.goto(f"{live_server.url}/studies/speech/import/")
    page.set_input_files("#files", tmp_path / "a.csv")
    page.click("button:text('Preview')")
    page.select_option("[name=first_frame]", "1")
    page.click("button:text('Preview again')")
    page.wait_for_selector("text=frames from 1")
    page.click("button:text('Store')")
    page.click("nav >> text=Export")
    page.click("button:text('Export')")
    with page.expect_download() as download:
        page.click("a:has-text('Download')")
    assert "s1,c1,ana,25,13,19" in download.value.path().read_text()
    page.click("nav >> text=Releases")
    page.fill("[name=name]", "1.0")
    page.click("button:text('Make the release')")
    page.wait_for_selector("text=building")
    runner.drain()
    page.click("a:text('1.0')")
    assert page.inner_text("tr:has-text('lips part') td >> nth=2") == "7"
