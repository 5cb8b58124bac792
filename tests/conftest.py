import os
import shutil

import pytest
from django.db import transaction
from hypothesis import settings as hypothesis_settings

from annotation.demo.synthetic.script import make_take
from annotation.jobs import jobs
from annotation.studies import studies
from tests import factories
from tests.browsing import waiting_for_scripts
from tests.coding.editor.browser import chromium_program
from tests.media import samples
from tests.planted import Planted
from tests.processes import SHARED, Installation, lab_services, lacking
from tests.study_files import write_study

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis_settings.load_profile("seeded")
# Playwright's synchronous API runs an event loop, which Django would take for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(autouse=True)
def _no_workers():
    """Tests run their jobs with job_runner.drain(), or start real workers through an Installation."""
    with jobs.without_workers():
        yield


@pytest.fixture
def study(db):
    return studies.create_study(None, "speech")


@pytest.fixture
def lead(study):
    return factories.member(study, "lead", "lead")


@pytest.fixture
def coder(study):
    return factories.member(study, "coder")


@pytest.fixture
def clip(study):
    return factories.bare_clip(study)


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "home", **lab_services())


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        lacking("the real recordings in ../shared, which are not part of the project")
    return SHARED


@pytest.fixture(scope="session")
def praat():
    return shutil.which("praat") or lacking("Praat on the PATH")


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    program = chromium_program()
    if program is None:
        lacking("Chromium on the PATH, or its path in FACSLAB_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(chromium):
    """A browser page. A script error on it fails the test."""
    context = chromium.new_context(viewport={"width": 1366, "height": 768})
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    yield waiting_for_scripts(context.new_page())
    context.close()
    assert not errors


@pytest.fixture(scope="session")
def sample_files(tmp_path_factory):
    """Generated clips of three subjects in `clips`, laid out for `facslab import`, and their `labels.csv`."""
    root = tmp_path_factory.mktemp("sample")
    write_study(root, subjects=3, clips=2)
    return root


@pytest.fixture(scope="session")
def planted_media(tmp_path_factory):
    return samples.prepared(tmp_path_factory.mktemp("planted"), make_take(0, 0, rate=60))


@pytest.fixture(scope="module")
def planted(django_db_setup, django_db_blocker, planted_media):
    """A study with something on every page, for the tests that walk all routes."""
    with django_db_blocker.unblock(), jobs.without_workers(), transaction.atomic():
        yield Planted(planted_media)
        transaction.set_rollback(True)
