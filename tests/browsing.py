from tests.processes import PASSWORD


def log_in(page, url, name, password=PASSWORD):
    page.goto(f"{url}/accounts/login/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    page.click("button:text('Log in')")
    page.wait_for_url(f"{url}/")


def spoil_first(page, pattern, delivered=False):
    """Drop the first such request, or only its answer. Returns a list that then holds its address.

    Chromium does not wait for a loaded page to take up or give up a route. So call this before the page
    loads, and the route stays for good.
    """
    spoiled = []

    def handle(route):
        if spoiled:
            return route.continue_()
        spoiled.append(route.request.url)
        if delivered:
            route.fetch()
        return route.abort()

    page.route(pattern, handle)
    return spoiled


def waiting_for_scripts(page):
    """An element is there before the rest of its page is, and before htmx listens to it."""
    wait_for_selector = page.wait_for_selector

    def wait(*arguments, **options):
        found = wait_for_selector(*arguments, **options)
        page.wait_for_load_state("domcontentloaded")
        wait_for_selector(":is(.htmx-settling, form.htmx-request)", state="detached")
        return found

    page.wait_for_selector = wait
    return page
