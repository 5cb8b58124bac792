import shutil

import pytest

from annotation.demo.synthetic.script import make_take
from annotation.media import stored
from annotation.media.tracking import track
from annotation.models import Clip, Coding
from annotation.studies import studies
from tests import factories
from tests.coding.editor.browser import chromium_program, open_editor, wait_saved
from tests.coding.editor.firefox import FirefoxPage
from tests.factories import clip_with
from tests.media import samples
from tests.numbered import KINDS, write_numbered

# Browsers treat localhost as secure. Under this name the editor gets only what a lab's plain http gets.
LAB_HOST = "lab.test"


@pytest.fixture(scope="session")
def talking(tmp_path_factory):
    return samples.prepared(tmp_path_factory.mktemp("talking"), make_take(0, 0))


@pytest.fixture(scope="session")
def numbered(tmp_path_factory):
    folders = {}
    for kind in KINDS:
        root = tmp_path_factory.mktemp(kind)
        folders[kind] = samples.indexed(root, write_numbered(root / "video.mp4", kind, frames=120))
        track(folders[kind])
    return folders


@pytest.fixture
def clip(study, talking):
    """The keys Q, W, R, Y, I, O and P belong to its AUs 18, 20, 22, 24, 25, 26 and 27."""
    return clip_with(study, talking, "c1")


class Desk:
    """A coder, logged in at a browser."""

    def __init__(self, page, url, user, settings):
        self.page, self.url, self.user = page, url, user
        self.cookie_name = settings.SESSION_COOKIE_NAME
        self.log_in()

    def log_in(self):
        session = factories.client_of(self.user).cookies[self.cookie_name].value
        if isinstance(self.page, FirefoxPage):
            self.page.goto(f"{self.url}/accounts/login/")
            self.page.driver.add_cookie({"name": self.cookie_name, "value": session})
        else:
            self.page.context.add_cookies([{"name": self.cookie_name, "value": session, "url": self.url}])

    def open(self, clip, place="", page=None):
        open_editor(page or self.page, self.url + clip.get_absolute_url() + place)
        return page or self.page

    def stored(self, *fields):
        """The coder's intervals in the database, once the editor says that they are saved."""
        wait_saved(self.page)
        intervals = Coding.objects.filter(user=self.user).earliest("pk").labels().intervals
        return [tuple(getattr(i, field) for field in ("au", "onset", "offset", *fields)) for i in intervals]


@pytest.fixture(scope="session")
def warm_context(chromium):
    """Shared, so that the editor's modules are fetched and compiled once."""
    return chromium.new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture
def desk(live_server, coder, warm_context, settings):
    """A script error in any tab fails the test."""
    errors = []

    def note(error):
        errors.append(error.error)

    warm_context.on("weberror", note)
    desk = Desk(warm_context.new_page(), live_server.url, coder, settings)
    yield desk
    desk.page.evaluate("() => location.host && localStorage.clear()")
    for tab in warm_context.pages:
        tab.close()
    warm_context.clear_cookies()
    warm_context.remove_listener("weberror", note)
    assert not errors


@pytest.fixture(scope="module")
def lab_page(request, chromium):
    if request.param == "firefox":
        page = FirefoxPage(LAB_HOST)
        yield page
        page.driver.quit()
    else:
        flags = [f"--host-resolver-rules=MAP {LAB_HOST} 127.0.0.1", "--no-proxy-server"]
        browser = chromium.browser_type.launch(executable_path=chromium_program(), args=flags)
        yield browser.new_page(viewport={"width": 1366, "height": 768})
        browser.close()


@pytest.fixture
def lab_desk(live_server, coder, lab_page, settings):
    """The browser that the test names for `lab_page`, over plain http."""
    settings.ALLOWED_HOSTS = [LAB_HOST]
    yield Desk(lab_page, live_server.url.replace("localhost", LAB_HOST), coder, settings)
    lab_page.goto("about:blank")
