"""The inspector's page in headless Chromium. usage: page_test.py PATH/TO/kith [FOLDER FOR SCREENSHOTS]"""
from __future__ import annotations

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

FLEET = Path(__file__).resolve().parents[2] / "examples/worlds/fleet.json"
KITH = sys.argv[1]
SCREENSHOTS = Path(sys.argv[2]) if len(sys.argv) > 2 else None
PATIENCE = 30  # seconds; reached only by a failure
ENTER = "\ue007"
MARKUP = "<img src=x onerror=alert`1`>"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def stop(process: subprocess.Popen[str], how: int = signal.SIGINT) -> None:
    if process.poll() is not None:
        return
    process.send_signal(how)
    process.communicate(timeout=PATIENCE)


class Browser:
    """The few WebDriver commands that the tests need."""

    def __init__(self) -> None:
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        unittest.addModuleCleanup(stop, self.driver, signal.SIGTERM)  # a background job ignores SIGINT
        assert self.driver.stdout
        started = next(line for line in self.driver.stdout if "successfully" in line)
        self.url = "http://127.0.0.1:" + re.findall(r"port (\d+)", started)[0]
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1400,900",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium has no sandbox for root
        wanted = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
                  "goog:loggingPrefs": {"browser": "SEVERE"}, "timeouts": {"implicit": PATIENCE * 1000}}
        self.url += "/session/" + self.call("/session", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
        unittest.addModuleCleanup(self.call, "", None, "DELETE")

    def call(self, route: str, body: Any = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        try:
            with DIRECT.open(urllib.request.Request(self.url + route, data, method=method)) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def script(self, body: str, *arguments: str) -> Any:
        return self.call("/execute/sync", {"script": body, "args": arguments})

    def element(self, selector: str) -> str:
        (found,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{found}"

    def click(self, selector: str) -> None:
        self.call(self.element(selector) + "/click", {})

    def enter(self, selector: str, text: str) -> None:
        field = self.element(selector)
        self.call(field + "/clear", {})
        self.call(field + "/value", {"text": text + ENTER})

    def count(self, selector: str) -> int:
        return int(self.script("return document.querySelectorAll(arguments[0]).length", selector))

    def expect(self, selector: str, text: str) -> str:
        """Waits until the element shows the text, and gives all that it shows."""
        deadline = time.monotonic() + PATIENCE
        while text not in (shown := self.script("return document.querySelector(arguments[0]).innerText", selector)):
            assert time.monotonic() < deadline, f"{selector} shows {shown!r}, without {text!r}"
            time.sleep(0.05)
        return str(shown)

    def photograph(self, name: str) -> None:
        if SCREENSHOTS:
            SCREENSHOTS.mkdir(parents=True, exist_ok=True)
            (SCREENSHOTS / f"{name}.png").write_bytes(base64.b64decode(self.call("/screenshot")))


class Page(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name, "world.json")

    def tearDown(self) -> None:
        faults = [entry for entry in self.browser.call("/se/log", {"type": "browser"}) if entry["source"] != "network"]
        self.assertEqual(faults, [])

    def serve(self, *options: str, entities: list[Any] | None = None) -> str:
        if entities:
            self.file.write_text(json.dumps({"kith": 1, "entities": entities}))
        command = [KITH, "serve", str(self.file if entities else FLEET), "--port", "0", *options]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(stop, self.server)
        assert self.server.stdout
        url = str(self.server.stdout.readline().strip())
        self.browser.call("/url", {"url": url})
        self.browser.expect("#status", "entities")
        return url

    def test_a_row_leads_to_its_entity_and_on_to_a_neighbour(self) -> None:
        self.serve()
        self.browser.enter("#query", "Ship, Health, (DockedTo, $planet), Planet($planet) |> sort Health.value")
        self.assertIn("{value: 18, max: 120}", self.browser.expect("#results", "5 rows"))
        self.browser.click('#results a[title="Sol.Earth"]')
        shown = self.browser.expect("#entity", "Fleet.Kestrel")
        self.assertRegex(shown, r"(?is)Position.*points at.*Factions\.Union.*pointed at by.*DockedTo")
        self.browser.element('#tree a[aria-current][title="Sol.Earth"]')
        self.browser.photograph("fleet")
        self.browser.click('#entity svg a[href$="Kestrel"]')
        self.browser.expect("#entity", "home guard")
        self.browser.call("/back", {})
        self.browser.expect("#entity", "Fleet.Petrel")
        self.assertEqual(self.browser.count("#edit-form[hidden]"), 1)

    def test_an_error_is_shown_at_its_place(self) -> None:
        self.serve()
        self.browser.enter("#query", "Ship, Helth")
        self.assertIn("Ship, Helth\n      ^", self.browser.expect("#results", "did you mean 'Health'"))
        self.browser.photograph("error")

    def test_a_query_asks_for_its_parameters_and_shows_its_columns(self) -> None:
        self.serve("--edit")
        self.browser.enter("#query", "let Hurt = Health.value < @least; "
                                     "Hurt, (OwnedBy, $owner) |> count as ships, min Health.value by $owner")
        self.browser.expect("#results", "@least")
        self.browser.enter("#parameters input", "40")
        self.assertRegex(self.browser.expect("#results", "2 rows"), r"(?s)owner\s+ships.*Factions.Union\s+1\s+18")
        self.browser.click('#results a[title="Factions.Guild"]')
        self.browser.expect("#entity", "8900")
        self.browser.photograph("columns")
        self.browser.enter("#edit", "edit Ship, Health.value < @least |> set Health.value = Health.max")
        self.browser.expect("#edit-outcome", "2 rows edited")
        self.browser.expect("#results", "0 rows")

    def test_long_results_and_trees_come_in_pages(self) -> None:
        self.serve(entities=[{"name": "All"}] + [{"name": f"n{i:03}", "parent": "All"} for i in range(260)])
        self.browser.enter("#query", "(ChildOf, All) |> sort $this")
        self.browser.expect("#results", "1–50 of 260 rows")
        self.browser.click("#next")
        self.assertIn("All.n099", self.browser.expect("#results", "51–100 of 260 rows"))
        self.browser.click('#tree [aria-label="Children of All"]')
        self.assertNotIn("n200", self.browser.expect("#tree", "60 more"))
        self.browser.click("#tree .more")
        self.browser.expect("#tree", "n259")

    def test_names_and_values_stay_text_and_exact(self) -> None:
        fields = [{"name": "text", "type": "string"}, {"name": "big", "type": "u64"}]
        values = {"Note": {"text": MARKUP, "big": 2**64 - 1}}
        self.serve(entities=[{"name": "Note", "fields": fields},
                             {"name": MARKUP, "components": values, "pairs": {MARKUP: "Note"}}])
        self.browser.enter("#query", "Note")
        self.assertEqual(self.browser.expect("#results", "18446744073709551615").count(MARKUP), 2)
        self.browser.click("#results tbody a")
        self.browser.expect("#entity", MARKUP)
        self.browser.expect("#tree", MARKUP)
        self.assertEqual(self.browser.count("img"), 0)

    def test_an_edit_is_shown_and_saved(self) -> None:
        self.serve("--edit", "--save", str(self.file))
        self.assertNotIn("token", self.browser.call("/url"))
        self.browser.enter("#query", "Orders, Health.value < 20")
        self.browser.expect("#results", "1 row")
        self.browser.enter("#edit", "add Tern Moon")
        self.browser.expect("#edit-outcome", "Fleet.Tern")
        self.browser.photograph("edit")
        self.browser.enter("#edit", 'set Fleet.Tern Health {"value": 7}')
        self.browser.expect("#results", "2 rows")
        stop(self.server)
        self.assertEqual(self.server.returncode, 0)
        self.assertEqual(subprocess.check_output([KITH, "query", self.file, "Health.value == 7", "--count"]), b"1\n")
        self.browser.click("#refresh")
        self.browser.expect("#status", "does not answer")

    def test_the_buttons_undo_and_redo(self) -> None:
        self.serve("--edit")
        self.browser.enter("#query", "Ship")
        self.browser.expect("#results", "8 rows")
        self.browser.enter("#edit", "delete Fleet.Tern")
        self.browser.expect("#results", "7 rows")
        self.browser.click("#undo:enabled")
        self.browser.expect("#results", "8 rows")
        self.browser.click("#redo:enabled")
        self.browser.expect("#results", "7 rows")

    def test_live_follows_changes_made_elsewhere(self) -> None:
        address, token = self.serve("--edit").split("#token=")
        self.browser.click("#live")
        edit = urllib.request.Request(address + "api/edit", b"new Ark", {"Authorization": f"Bearer {token}"})
        DIRECT.open(edit).close()
        self.browser.expect("#tree", "Ark")
        self.browser.click("#live")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
