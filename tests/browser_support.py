"""Chromium, which opens a page from its file and can reach nothing beyond this machine."""

import contextlib
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # No name or address resolves, and no proxy is asked instead.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--window-size=1100,900",
]


@contextlib.contextmanager
def chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in (*_FLAGS, *as_root, f"--user-data-dir={profile}"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Given the driver's path, Selenium does not look for one on the internet.
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        yield Browser(driver)


class Browser:
    def __init__(self, driver):
        self.driver, self._address = driver, "about:blank"

    def open(self, page):
        self.driver.get("about:blank")
        self.complaints()
        self._address = page.resolve().as_uri()
        self.driver.get(self._address)

    def complaints(self):
        """What the console has shown since the last call, and each request for another file."""
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        addresses = [request["request"]["url"] for request in requests]
        own = ("data:", self._address)
        shown = [entry["message"] for entry in self.driver.get_log("browser")]
        return shown + [address for address in addresses if not address.startswith(own)]

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def wait_until(self, condition):
        WebDriverWait(self.driver, 30, 0.02).until(lambda _: condition())
