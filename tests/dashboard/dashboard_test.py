"""The dashboard in Chromium, against the server at $DEXMILL."""

import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jobs import serving

SKIPPED = 77
if not (importlib.util.find_spec("selenium") and shutil.which("chromium")
        and shutil.which("chromedriver")):
    print("skipped: this needs chromium, chromium-driver and python3-selenium")
    sys.exit(SKIPPED)

from browser import Browser, wait_for  # noqa: E402

DEXMILL = Path(os.environ["DEXMILL"])
MAPPING = "shop.cart.Cart -> a.a:\nshop.pay.Card -> a.b:\n"
CLASS = """
.class public La/{name};
.super Ljava/lang/Object;
.method public static text()Ljava/lang/String;
  .registers 2
  const v1, 123456
  const-string v0, "{text}"
  return-object v0
.end method
"""


def assemble(folder: Path, cart_text: str) -> bytes:
    for name, text in ("a", cart_text), ("b", "card" * 100):
        (folder / f"{name}.smali").write_text(CLASS.format(name=name, text=text))
    subprocess.run(["smali", "assemble", "a.smali", "b.smali"], cwd=folder, check=True)
    return (folder / "out.dex").read_bytes()


class Dashboard(unittest.TestCase):
    browser: Browser
    small: bytes
    large: bytes

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.small, cls.large = assemble(folder, "x" * 500), assemble(folder, "x" * 2500)
        cls.browser = Browser(folder)
        cls.addClassCleanup(cls.browser.driver.quit)

    def setUp(self) -> None:
        self.data = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.url = self.enterContext(serving(DEXMILL, self.data)).url

    def tearDown(self) -> None:
        outside = [url for url in self.browser.requested_urls() if not url.startswith(self.url)]
        self.browser.driver.get("about:blank")
        self.assertEqual(outside, [])
        self.assertEqual(self.browser.take_errors(), [])

    def call(self, method: str, path: str, body: bytes | None = None) -> bytes:
        request = urllib.request.Request(self.url + path, body, method=method)
        with urllib.request.urlopen(request) as reply:
            return bytes(reply.read())

    def submit(self, dex: bytes, mapping: str = MAPPING, **parameters: str) -> Any:
        digest = hashlib.sha256(mapping.encode()).hexdigest()
        self.call("PUT", f"/v1/blobs/{digest}", mapping.encode())
        query = urlencode({"app": "shop", "mapping": digest, **parameters})
        job = json.loads(self.call("POST", f"/v1/jobs?{query}", dex))
        return json.loads(self.call("GET", f"/v1/jobs/{job['id']}?wait=600"))

    def open(self, **place: str) -> None:
        self.browser.driver.get(f"{self.url}/#{urlencode(place)}")

    def charted_sizes(self) -> Any:
        return self.browser.run("""const canvas = document.querySelector("canvas");
                                   return Chart.getChart(canvas)?.data.datasets[0].data""")

    def test_a_new_job_and_its_app_appear_without_reloading(self) -> None:
        self.open()
        self.browser.find(".note", "No app has a build yet")
        self.submit(self.small, build="1")
        self.browser.find(".jobs .state", "succeeded")
        self.browser.find("td a", "shop")

    def test_an_app_that_only_batches_ran_opens_on_its_nightly_series(self) -> None:
        digest = hashlib.sha256(self.small).hexdigest()
        self.call("PUT", f"/v1/blobs/{digest}", self.small)
        request = json.dumps({"jobs": [{"app": "shop", "input": digest}]}).encode()
        batch = json.loads(self.call("POST", "/v1/batches", request))
        job = json.loads(self.call("GET", f"/v1/batches/{batch['id']}?wait=600"))["jobs"][0]
        self.open(app="shop")
        self.browser.find("canvas[aria-label='Time over builds']")
        self.assertEqual(self.charted_sizes(), [job["metrics"]["dex_bytes"]["after"]])

    def test_charts_lead_to_the_class_that_grew(self) -> None:
        jobs = [self.submit(self.small, build="1", branch="main"),
                self.submit(self.large, build="2", branch="ads")]
        sizes = [job["metrics"]["dex_bytes"]["after"] for job in jobs]
        self.open()
        self.browser.click("td a", "shop")
        self.browser.find("canvas[aria-label='Time over builds']")
        self.assertEqual(self.charted_sizes(), sizes)
        self.assertIn(f",ads,,{sizes[1]},".encode(), self.browser.download("CSV", "shop.csv"))

        self.browser.click("td a", "+2.0 kB")
        self.browser.find("h1", "What changed")
        self.assertEqual(self.browser.texts("td.long-name"), ["shop.cart", "shop.cart.Cart"])
        self.assertIn(b"`shop.cart.Cart`", self.browser.download("Markdown", "shop-1-2.md"))

        self.browser.driver.back()
        self.browser.click("option", "main")
        wait_for("one build", lambda: self.charted_sizes() == sizes[:1])

    def test_a_build_has_a_treemap_savings_downloads_and_retracing(self) -> None:
        job = self.submit(self.large, build="7")
        self.open(app="shop", build="7")
        cart, pay = wait_for("the boxes", lambda: [self.browser.find(".box.leaf", name).size
                                                   for name in ("cart", "pay")])
        self.assertGreater(cart["width"] * cart["height"], 4 * pay["width"] * pay["height"])
        self.browser.click(".box.leaf", "pay")
        self.browser.find("div.box", "Card")
        self.assertEqual(self.browser.texts(".trail button"), ["All packages", "shop", "pay"])
        self.assertIn("shrink", self.browser.texts(".bar-list > span"))

        self.assertEqual(self.browser.download("Download DEX", "shop-7.dex"),
                         self.call("GET", job["results"]["artifact"]["url"]))
        self.browser.find("textarea").send_keys("at a.b.text(Unknown Source)")
        self.browser.click("button", "Retrace")
        self.browser.find("pre", "at shop.pay.Card.text(Card.java)")

    def test_a_dropped_file_is_optimized_or_explained(self) -> None:
        self.open()
        self.browser.find(".drop-zone")
        self.browser.drop("toy.dex", self.small)
        self.assertTrue(self.browser.download("Download DEX", "uploads-toy.dex").startswith(b"dex"))
        self.browser.drop("notes.txt", b"no package")
        self.browser.find("h1 .state", "failed")
        self.browser.find(".problem", "the uploaded package")

    def test_a_token_is_asked_for_and_used(self) -> None:
        job = self.submit(self.small, build="1")
        mapping = self.call("GET", job["results"]["mapping"]["url"])
        command = ["token", "create", "--data", str(self.data), "--team=default", "--role=read"]
        token = subprocess.run([DEXMILL, *command], capture_output=True, check=True, text=True)
        self.open(app="shop", build="1")
        self.browser.find("input[type=password]").send_keys("wrong\n")
        self.browser.find(".problem", "does not accept")
        self.browser.find("input[type=password]").send_keys(token.stdout.strip() + "\n")
        self.assertEqual(self.browser.download("Mapping", "shop-1.dex.mapping.txt"), mapping)

        self.browser.click(".brand")
        self.browser.find("h2", "Apps")
        self.assertEqual(self.browser.texts(".drop-zone"), [])
        self.browser.click("button", "Sign out")
        self.browser.find("input[type=password]")

    def test_names_stay_text(self) -> None:
        app, first, second, label, name = (
            f"<i>{what}\"'/&#?%=1+1</i><img/src=x/onerror=alert(1)>" for what in "ABCDE")
        mapping = f"{name}.{name} -> a.a:\n"
        labels = {"app": app, "commit": label, "branch": label, "variant": label}
        self.submit(self.small, mapping, build=first, **labels)
        self.submit(self.large, mapping, build=second, **labels)

        def expect(selector: str, text: str) -> None:
            self.browser.find(selector, text)
            self.assertEqual(self.browser.texts("i, main img, nav img"), [])

        self.open()
        expect(".jobs a", f"{app} {second}")
        self.browser.click("td a", app)
        expect(".chip", label)
        self.browser.click("td.number a")
        expect("td.long-name", f"{name}.{name}")
        self.browser.driver.back()
        self.browser.click("td a", second)
        expect("h1", second)
        self.browser.click("button.box", name)
        expect("div.box", name)
        self.open(app=app, build=name)
        expect(".problem", name)


if __name__ == "__main__":
    unittest.main()
