from tests.processes import PASSWORD


def log_in(page, url, name, password=PASSWORD):
    page.goto(f"{url}/accounts/login/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    page.click("button:text('Log in')")
    page.wait_for_url(f"{url}/")
