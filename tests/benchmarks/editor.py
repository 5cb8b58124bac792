"""The editor's speed on 1080p at 59.94 frames a second: python -m tests.benchmarks.editor [PART...]

The parts are opening, stepping, jumping, pausing, timeline and memory. A time runs from the browser's stamp
on the key press until the new frame's number has been read back from the canvas. The server's cache of
stills starts empty.
"""

import argparse
import random
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from tests.benchmarks.long_clips import CODER, LAP, STUDY, fill
from tests.coding.editor.browser import AT_REST, chromium_program, go_to, open_editor, press, until
from tests.processes import Installation

CACHE_GB = 0.1
WATCH = """
window.readNumber = () => {
    const canvas = document.getElementById("picture");
    const row = canvas.getContext("2d").getImageData(0, Math.floor(canvas.height / 20), canvas.width, 1).data;
    const bit = (n) => Number(row[4 * Math.floor(((n + 2.5) * canvas.width) / 20)] > 128);
    return Array.from({ length: 16 }, (_, n) => bit(n) << n).reduce((a, b) => a + b);
};
window.drawn = [];
window.askedAt = 0;
addEventListener("keydown", (event) => (askedAt = event.timeStamp), true);
new MutationObserver(([{ target }]) => {
    const [claimed, number] = [Number(target.dataset.frame), readNumber()];
    if (claimed !== drawn.at(-1)?.claimed) drawn.push({ claimed, number, ms: performance.now() - askedAt });
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] });
"""
EACH_PAINT = """(work) => {
    window.paints = [];
    const paint = (at) => {
        paints.push({ at, number: work === "read" ? readNumber() : 0 });
        const zoom = { clientX: 700, ctrlKey: true, deltaY: paints.length % 120 < 60 ? -42 : 42 };
        const wheel = { zoom, pan: { deltaX: 25 } }[work];
        if (wheel) editor.timeline.scroller.dispatchEvent(new WheelEvent("wheel", wheel));
        window.painting = requestAnimationFrame(paint);
    };
    requestAnimationFrame(paint);
}"""


class Bench:
    def __init__(self, page, site):
        self.page, self.site = page, site

    def open(self, clip, frame=0):
        self.page.goto("about:blank")
        open_editor(self.page, f"{self.site.url}/studies/{STUDY}/clips/s1/{clip}/#frame={frame}")
        time.sleep(1)

    def report(self, title):
        """Of the frames drawn since the last report."""
        drawn = self.page.evaluate("drawn.splice(0)")
        median, p95 = np.percentile([frame["ms"] for frame in drawn], [50, 95])
        print(f"{title}: median {median:.1f} ms, p95 {p95:.1f} ms, {wrong(drawn)}")

    def forget(self):
        self.page.evaluate("drawn.length = 0")

    def paints(self, work, during):
        self.page.evaluate(EACH_PAINT, work)
        during()
        return self.page.evaluate("() => (cancelAnimationFrame(painting), paints)")

    def repeat_key(self, key, count, seconds_apart, held=False):
        start = time.perf_counter()
        for n in range(count):
            time.sleep(max(0, start + n * seconds_apart - time.perf_counter()))
            (self.page.keyboard.down if held else self.page.keyboard.press)(key)
        self.page.keyboard.up(key)
        until(self.page, AT_REST)
        time.sleep(0.05)


def wrong(drawn):
    return f"{sum(frame['claimed'] % LAP != frame['number'] for frame in drawn)} of {len(drawn)} frames wrong"


def opening(bench):
    for clip in ("minute", "hour"):
        times = []
        for frame in range(0, 3500, 700):
            bench.open(clip, frame)
            times.append(bench.page.evaluate("drawn[0].ms"))
        print(f"Open the {clip}: median {np.median(times):.0f} ms, the first time {times[0]:.0f} ms")


def stepping(bench):
    for key, start in (("ArrowRight", 100), ("ArrowLeft", 1000)):
        bench.open("minute", start)
        bench.forget()
        bench.repeat_key(key, 100, 0.08)
        bench.report(f"{key}, 12 times a second")
    for key, start in (("ArrowRight", 1500), ("ArrowLeft", 2700)):
        bench.open("minute", start)
        paints = bench.paints("read", lambda key=key: bench.repeat_key(key, 180, 1 / 30, held=True))
        shown = len({paint["number"] for paint in paints}) - 1
        print(f"{key} held at 30 Hz: {shown} of 180 frames were on screen at a paint")


def jumping(bench):
    page = bench.page

    def typed(frame):
        page.fill("#frame-number", str(frame))
        page.keyboard.press("Enter")

    for clip in ("minute", "hour"):
        bench.open(clip)
        bench.forget()
        # Far enough apart that no frame was fetched ahead.
        frames = random.Random(0).sample(range(100, page.evaluate("editor.clock.count"), 71), 48)
        for seconds, targets in ((1, frames[:24]), (0.25, frames[24:])):
            for frame in targets:
                typed(frame)
                time.sleep(seconds)
                until(page, AT_REST)
            bench.report(f"Jump in the {clip}, {seconds} s apart")


def pausing(bench):
    for clip in ("minute", "variable-rate"):
        bench.open(clip)
        paused = []
        for start in range(1, 121, 2):
            go_to(bench.page, start)
            press(bench.page, "Space")
            until(bench.page, f"() => editor.frame > {start + 3}")
            bench.page.keyboard.press("Space")
            paused.append(bench.page.evaluate("() => ({ claimed: editor.frame, number: readNumber() })"))
        print(f"The {clip} clip: right after pausing {wrong(paused)};", end=" ")
        print(f"while playing {wrong(bench.page.evaluate('drawn'))}")


def timeline(bench):
    bench.open("hour", 100_000)
    for title, work, keys in (
        ("Panning ten seconds", "pan", []),
        ("Zooming the hour", "zoom", ["Control+f"]),
    ):
        press(bench.page, *keys)
        gaps = np.diff([paint["at"] for paint in bench.paints(work, lambda: time.sleep(4))])
        print(
            f"{title}: {1000 / gaps.mean():.1f} paints a second, p95 {np.percentile(gaps, 95):.1f} ms apart"
        )


def memory(bench):
    bench.open("hour")
    press(bench.page, "v", "g")
    tabs = [
        p for p in psutil.Process().children(recursive=True) if "--type=renderer" in " ".join(p.cmdline())
    ]
    samples = []
    for n in range(24):
        press(bench.page, *["g"] * (n in (8, 16)), *["Space"] * (n % 5 == 0))
        time.sleep(1)
        samples += [tab.memory_full_info() for tab in tabs if tab.is_running()]
        go_to(bench.page, 7000 * (n + 1))
    cached = sum(file.stat().st_size for file in (bench.site.home / "cache").rglob("*.jpg")) / 2**30
    resident, private = (max(getattr(sample, kind) for sample in samples) / 1e6 for kind in ("rss", "uss"))
    print(f"The tab's peak: {private:.0f} MB of its own, {resident:.0f} MB with what it shares")
    print(f"The server's cache: {cached:.3f} GB of {CACHE_GB} allowed")


def main():
    parts = {part.__name__: part for part in (opening, stepping, jumping, pausing, timeline, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the clips for the next run")
    parser.add_argument("--window", default="1366x768")
    asked = parser.parse_args()
    width, height = map(int, asked.window.split("x"))
    with tempfile.TemporaryDirectory() as scratch:
        site = Installation((asked.keep or Path(scratch)) / "home", FACSLAB_CACHE_GB=str(CACHE_GB))
        fill(site.home)
        from tests.browsing import log_in  # needs Django set up

        with site.serving("--no-workers"), sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium_program())
            for name in asked.parts:
                shutil.rmtree(site.home / "cache", ignore_errors=True)
                page = browser.new_page(viewport={"width": width, "height": height})
                page.add_init_script(WATCH)
                log_in(page, site.url, CODER)
                parts[name](Bench(page, site))
                page.close()


if __name__ == "__main__":
    main()
