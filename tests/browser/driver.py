"""Headless Chromium, through the few WebDriver commands that the tests need. It waits on conditions, never on time."""
from __future__ import annotations

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

PATIENCE = 60  # seconds; reached only by a failure
TAB, ENTER, CONTROL, ESCAPE, RELEASE = "\ue004", "\ue007", "\ue009", "\ue00c", "\ue000"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def stop(process: subprocess.Popen[str], how: int = signal.SIGINT) -> None:
    if process.poll() is not None:
        return
    process.send_signal(how)
    process.communicate(timeout=PATIENCE)


def until(probe: Callable[[], Any], accepts: Callable[[Any], Any] = bool, wanted: str = "something else") -> Any:
    """Gives the first result of the probe that is accepted."""
    deadline = time.monotonic() + PATIENCE
    while not accepts(found := probe()):
        assert time.monotonic() < deadline, f"found {found!r}, and wanted {wanted}"
        time.sleep(0.05)
    return found


class Browser:
    def __init__(self, screenshots: Path | None) -> None:
        self.screenshots = screenshots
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

    def devtools(self, command: str, **parameters: Any) -> None:
        self.call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def script(self, body: str, *arguments: Any) -> Any:
        return self.call("/execute/sync", {"script": body, "args": arguments})

    def read(self, selector: str, member: str) -> Any:
        """A member of the first element that matches, or None."""
        return self.script("return document.querySelector(arguments[0])?.[arguments[1]]", selector, member)

    def count(self, selector: str) -> int:
        return int(self.script("return document.querySelectorAll(arguments[0]).length", selector))

    def element(self, selector: str) -> str:
        (found,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{found}"

    # ---- Input ----

    def click(self, selector: str) -> None:
        self.call(self.element(selector) + "/click", {})

    def mouse(self, *actions: dict[str, Any]) -> None:
        self.call("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})

    def press(self, selector: str) -> None:
        """Holds the mouse's button down on an element, until `release`."""
        origin = self.call("/element", {"using": "css selector", "value": selector})
        self.mouse({"type": "pointerMove", "origin": origin, "x": 0, "y": 0}, {"type": "pointerDown", "button": 0})

    def release(self) -> None:
        self.mouse({"type": "pointerUp", "button": 0})

    def keys(self, selector: str, keys: str) -> None:
        self.call(self.element(selector) + "/value", {"text": keys})

    def retype(self, selector: str, keys: str) -> None:
        self.keys(selector, f"{CONTROL}a{RELEASE}{keys}")

    def enter(self, selector: str, text: str) -> None:
        self.retype(selector, text + ENTER)

    # ---- Waiting ----

    def expect(self, selector: str, text: str) -> str:
        """Waits until the element shows the text, and gives all that it shows."""
        return str(until(lambda: self.read(selector, "innerText") or "", lambda shown: text in shown, repr(text)))

    def expect_value(self, selector: str, value: Any, member: str = "value") -> None:
        until(lambda: self.read(selector, member), lambda found: found == value, repr(value))

    def expect_none(self, selector: str) -> None:
        until(lambda: self.count(selector), lambda count: count == 0, f"no {selector}")

    def expect_focus(self, selector: str) -> None:
        until(lambda: self.script("return document.activeElement.matches(arguments[0])", selector), wanted=selector)

    def see_change(self, selector: str, member: str = "innerText", times: int = 3) -> None:
        self.element(selector)
        for _ in range(times):
            last = self.read(selector, member)
            until(lambda: self.read(selector, member), lambda found: found != last)

    def is_in_view(self, selector: str) -> bool:
        """Whether a click on the middle of the element would reach it."""
        return bool(self.script("""
            const node = document.querySelector(arguments[0]), box = node?.getBoundingClientRect();
            return node?.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))
            """, selector))

    # ---- Looks ----

    def set_screen(self, width: int = 1360, height: int = 820, scheme: str = "light") -> None:
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height,
                      deviceScaleFactor=1, mobile=False)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def photograph(self, name: str) -> None:
        if self.screenshots:
            self.screenshots.mkdir(parents=True, exist_ok=True)
            (self.screenshots / f"{name}.png").write_bytes(base64.b64decode(self.call("/screenshot")))
