#!/usr/bin/env python3
"""Opens a report of `lucerna check` in headless Chromium, and uses it as a reader would.

Usage: .ci/report_in_browser.py LUCERNA [SCREENSHOT.png]
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

MARKUP = "<img src=x onerror=document.title='ran'>"


class Page:
    """One tab, driven by the DevTools protocol over a pair of pipes, so that nothing listens on a socket."""

    def __init__(self, profile: Path) -> None:
        flags = ["headless", "remote-debugging-pipe", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
        flags += ["disable-background-networking", "disable-component-update", "host-resolver-rules=MAP * ~NOTFOUND"]
        flags += [f"user-data-dir={profile}", *(["no-sandbox"] if os.geteuid() == 0 else [])]
        command = ["timeout", "120", os.environ.get("CHROMIUM", "chromium"), *(f"--{flag}" for flag in flags)]
        self.browser = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        self.calls = 0
        self.unread = b""
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)

    def receive(self) -> Any:
        assert self.browser.stdout
        while b"\0" not in self.unread:
            chunk = os.read(self.browser.stdout.fileno(), 1 << 16)
            assert chunk, "Chromium is not installed, or ended early"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method: str, **params: Any) -> Any:
        assert self.browser.stdin
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.browser.stdin.fileno(), json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def seen(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, file: Path) -> None:
        for domain in ["Page", "Network", "Log"]:
            self.call(f"{domain}.enable")
        self.resize(1200)
        self.call("Page.navigate", url=file.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def resize(self, width: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=1600, deviceScaleFactor=1, mobile=False)

    def each(self, selector: str, expression: str) -> Any:
        """The value of a JavaScript expression of `it`, for each element that matches."""
        script = f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})"
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"]["value"]

    def box(self, selector: str) -> Any:
        return self.each(selector, "it.getBoundingClientRect().toJSON()")[0]

    def mouse(self, selector: str, *actions: str) -> None:
        box = self.box(selector)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for action in ["Moved", *actions]:
            button = "none" if action == "Moved" else "left"
            self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=x, y=y, button=button, clickCount=1)

    def screenshot(self, selector: str) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot", clip={**self.box(selector), "scale": 1})["data"])


def make_report(lucerna: Path, folder: Path) -> Path:
    """A report of a case that passes, one whose picture changed, and one whose error quotes markup."""
    scene = Path(__file__).resolve().parent.parent / "tests/regression/triangle.gltf"

    def check(cases: dict[str, str], *options: str) -> int:
        suite = f"format = 1\n[defaults]\nscene = '{scene}'\nsize = '64x36'\n"
        (folder / "suite.toml").write_text(suite + "".join(f"[[case]]\nname = '{n}'\n{k}\n" for n, k in cases.items()))
        return subprocess.call([lucerna, "check", "suite.toml", *options], cwd=folder, stdout=subprocess.DEVNULL)

    assert check({"same": "", "changed": ""}, "--update") == 0
    assert check({"same": "", "changed": "show_bounds = true", "lost": f'camera = "{MARKUP}"'}, "--html", "r.html") == 1
    # Away from the baselines, which it must not need.
    (folder / "alone").mkdir()
    return (folder / "r.html").rename(folder / "alone/report.html")


def read_report(page: Page, report: Path) -> None:
    page.open(report)
    assert dict(page.each("details", "[it.id, it.open]")) == {"changed": True, "lost": True, "same": False}
    assert page.each("details", "it.id")[-1] == "same", "failures come first"
    assert page.each("#changed img", "[it.naturalWidth, it.naturalHeight]") == [[64, 36]] * 3
    assert MARKUP in page.each("#lost", "it.innerText")[0] and not page.each("#lost img", "1")

    pictures = [f"#changed .{name} img" for name in ["before", "after", "difference"]]
    before, after, difference = map(page.box, pictures)
    assert before["right"] < after["left"] and after["right"] < difference["left"] and before["y"] == difference["y"]
    assert len(set(map(page.screenshot, pictures))) == 3
    if len(sys.argv) > 2:
        Path(sys.argv[2]).write_bytes(page.screenshot("body"))

    page.mouse("#changed input", "Pressed", "Released")
    assert page.box(pictures[0]) == page.box(pictures[1]), "the box lays After over Before"
    opacities = ("#changed :is(.before, .after)", "getComputedStyle(it).opacity")
    assert page.each(*opacities) == ["0", "1"]
    page.mouse(pictures[1])
    assert page.each(*opacities) == ["1", "0"], "pointing at it shows Before"

    assert page.each("#same img", "it.checkVisibility()") == [False]
    page.mouse("#same summary", "Pressed", "Released")
    assert page.each("#same img", "it.checkVisibility()") == [True]
    page.resize(420)
    assert page.each("html", "it.scrollWidth <= it.clientWidth") == [True], "a narrow window needs no side scrolling"

    requests = [event["request"]["url"] for event in page.seen("Network.requestWillBeSent")]
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert not page.seen("Log.entryAdded"), page.seen("Log.entryAdded")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        report = make_report(Path(sys.argv[1]).resolve(), Path(name))
        page = Page(Path(name) / "profile")
        try:
            read_report(page, report)
        finally:
            page.browser.terminate()
            page.browser.wait()
    print("lucerna: the report works in Chromium")


if __name__ == "__main__":
    main()
