"""Headless Chromium, with the few things that the dashboard's tests ask of it."""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service

PATIENCE_SECONDS = 60
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--window-size=1280,1000"]


def wait_for(what: str, find: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if found := find():
                return found
        except StaleElementReferenceException:
            pass  # The page has just redrawn that part.
        time.sleep(0.03)
    raise TimeoutError(f"waited in vain for {what}")


class Browser:
    def __init__(self, folder: Path) -> None:
        self.downloads = folder / "downloads"
        options: Any = ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Chromium's sandbox does not start as root.
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.add_argument(f"--user-data-dir={folder / 'profile'}")
        options.add_experimental_option("prefs", {
            "download.default_directory": str(self.downloads),
            "profile.default_content_setting_values.automatic_downloads": 1})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver: Any = Chrome(service=Service(str(shutil.which("chromedriver"))),
                                  options=options)

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return list(self.run(script, selector))

    def find(self, selector: str, text: str = "") -> Any:
        """Waits for the first such element that has `text` in it."""
        script = """return [...document.querySelectorAll(arguments[0])]
                        .find(element => element.textContent.includes(arguments[1]))"""
        try:
            return wait_for(f"{selector} with {text!r}", lambda: self.run(script, selector, text))
        except TimeoutError as error:
            raise TimeoutError(f"{error}. The page says {self.texts('body')}") from None

    def click(self, selector: str, text: str = "") -> None:
        wait_for("a click", lambda: self.find(selector, text).click() is None)

    def download(self, label: str, name: str) -> bytes:
        self.click("button", label)
        file = self.downloads / name
        return bytes(wait_for(name, lambda: file.exists() and file.read_bytes()))

    def drop(self, name: str, content: bytes) -> None:
        self.run("""const dataTransfer = new DataTransfer();
                    dataTransfer.items.add(new File([new Uint8Array(arguments[1])], arguments[0]));
                    for (const type of ["dragover", "drop"]) {
                      document.body.dispatchEvent(
                        new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true}));
                    }""", name, list(content))

    def take_errors(self) -> list[str]:
        """Uncaught exceptions and what the page's policy refused, but no replies with an error."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]

    def requested_urls(self) -> list[str]:
        return list(self.run("return performance.getEntriesByType('resource').map(e => e.name)"))
