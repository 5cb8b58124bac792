"""Firefox behind the few calls of a Playwright page that tests need. Playwright drives only its own build."""

import shutil

from selenium import webdriver
from selenium.webdriver.common.keys import Keys

from tests.processes import lacking, wait_until

KEYS = {
    "ArrowLeft": Keys.LEFT,
    "ArrowRight": Keys.RIGHT,
    "ArrowDown": Keys.DOWN,
    "Space": Keys.SPACE,
    "Enter": Keys.RETURN,
    "Escape": Keys.ESCAPE,
    "Shift": Keys.SHIFT,
    "Control": Keys.CONTROL,
    "Alt": Keys.ALT,
}


class FirefoxPage:
    def __init__(self, host):
        """`host` is a name that this browser takes for the loopback address."""
        browser, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
        if not (browser and driver):
            lacking("Firefox and geckodriver on the PATH")
        options = webdriver.FirefoxOptions()
        options.binary_location = browser
        options.add_argument("-headless")
        options.set_preference("network.dns.localDomains", host)
        options.set_preference("network.proxy.type", 0)
        self.driver = webdriver.Firefox(options, webdriver.FirefoxService(driver))
        self.driver.set_window_size(1366, 768)
        self.driver.set_script_timeout(40)
        self.keyboard = self

    def goto(self, url):
        self.driver.get(url)

    def evaluate(self, function):
        return self.driver.execute_script(f"return ({function})()")

    def wait_for_selector(self, selector):
        return wait_until(lambda: self.driver.find_elements("css selector", selector), 30)[0]

    def press(self, name):
        keys = [KEYS.get(key, key) for key in name.split("+")]
        actions = webdriver.ActionChains(self.driver, duration=0)
        for key in keys:
            actions.key_down(key)
        for key in reversed(keys):
            actions.key_up(key)
        actions.perform()
