"""Opens every page in the URL configuration, so that one added later is covered too."""

from contextvars import copy_context

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.factories import client_of
from tests.planted import STUDY
from tests.routes import addresses

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.django_db]

SITE = "http://localhost"
WIDER_THAN_THE_WINDOW = "() => document.documentElement.scrollWidth > innerWidth"


def answer_from(client):
    """The study lives in this thread's transaction, which a server's threads would not see."""

    def answer(route):
        asked = route.request
        headers = {name: value for name, value in asked.headers.items() if name.startswith(("hx-", "range"))}
        kind = asked.headers.get("content-type", "")
        response = client.generic(
            asked.method, asked.url, asked.post_data_buffer or b"", kind, headers=headers
        )
        route.fulfill(status=response.status_code, headers=dict(response.headers), body=response.getvalue())

    # Playwright calls back in a new context, where Django would open another connection.
    context = copy_context()
    return lambda route: context.copy().run(answer, route)


def test_no_page_has_an_axe_violation_in_light_or_dark_or_overflows_a_laptop(planted, page):
    planted.owner.is_staff = True
    planted.owner.save()
    client, axe, faults, seen = client_of(planted.owner), Axe(), {}, set()
    page.route("**/*", answer_from(client))
    for route, address in addresses(planted.values() | {"study": [STUDY]}, every=False):
        if route in seen or route.startswith("/api/"):
            continue
        response = client.get(address)
        if response.status_code != 200 or not response.getvalue().startswith(b"<!doctype html>"):
            continue
        seen.add(route)
        page.goto(SITE + address)
        if page.locator("#picture").count():
            page.wait_for_selector("body[data-ready]")
        for scheme, rules in (("light", None), ("dark", {"runOnly": ["color-contrast"]})):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            for violation in axe.run(page, options=rules or {"resultTypes": ["violations"]}).response[
                "violations"
            ]:
                faults[address, scheme, violation["id"]] = violation["nodes"][0]["html"][:200]
        if page.evaluate(WIDER_THAN_THE_WINDOW):
            faults[address] = "scrolls sideways"
    page.unroute_all(behavior="ignoreErrors")
    assert len(seen) >= 30
    assert not faults, "\n".join(map(str, faults.items()))
