"""A reader at a reading sheet, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,850"
)


def start_chromium(folder):
    """Its profile lies in `folder`. The test is skipped where there is no Chromium."""
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (*_FLAGS.split(), f"--user-data-dir={folder}"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium does not start as root otherwise.
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(chromedriver))


class Reader:
    def __init__(self, browser, downloads):
        self.browser, self._downloads = browser, downloads
        browser.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
        )

    def __getitem__(self, name):
        return self.browser.find_element(By.ID, name)

    def open(self, path, name=""):
        """Without a name, the one that the sheet suggests is taken."""
        self.browser.get(path.as_uri())
        self.type(f"{name}\n")

    def type(self, keys):
        webdriver.ActionChains(self.browser).send_keys(keys).perform()

    def wait_until(self, done):
        return WebDriverWait(self.browser, 60, 0.05).until(lambda _: done())

    def save(self):
        """The downloaded table, under a name that the next download will not take."""
        self["save"].click()
        [table] = self.wait_until(
            lambda: [p for p in self._downloads.glob("grades-*.csv") if p.stat().st_size]
        )
        return table.rename(self._downloads / f"{len(list(self._downloads.iterdir()))}.csv")

    def picture(self):
        """The canvas as a data URL, once the case's picture has been decoded."""
        self.wait_until(lambda: self.browser.execute_script("return greys !== null"))
        return self.browser.execute_script("return view.toDataURL()")
