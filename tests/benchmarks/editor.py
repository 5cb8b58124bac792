"""The editor's speed on 1080p at 59.94 frames a second: python -m tests.benchmarks.editor [PART...]

The parts are opening, stepping, jumping, playing, pausing, timeline, memory and ingest. A time runs from the
browser's stamp on the key press until the new frame's number has been read back from the canvas. The cache
starts with the clips' pieces for playback, as for a clip from the queue, or with --cold it starts empty.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from annotation.media import pieces
from tests.benchmarks.long_clips import CODER, LAP, RATE, STUDY, fill, made_ahead
from tests.coding.editor.browser import AT_REST, chromium_program, go_to, open_editor, press, until
from tests.processes import Installation, wait_until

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


def jump(bench, title, frames, seconds):
    for frame in frames:
        bench.page.fill("#frame-number", str(frame))
        bench.page.keyboard.press("Enter")
        time.sleep(seconds)
        until(bench.page, AT_REST)
    bench.report(f"{title}, {seconds} s apart")


def far_apart(bench, count):
    """So that no frame was fetched ahead."""
    bench.forget()
    return random.Random(0).sample(range(100, bench.page.evaluate("editor.clock.count") - 50, 71), count)


def jumping(bench):
    for clip in ("minute", "hour"):
        bench.open(clip)
        frames = far_apart(bench, 48)
        jump(bench, f"Jump in the {clip}", frames[:24], 1)
        jump(bench, f"Jump in the {clip}", frames[24:], 0.25)


def ingest(bench):
    """Another recording is prepared by the server's workers all the while."""
    from annotation.jobs import jobs
    from annotation.models import Clip, Job
    from annotation.recordings.ingest import add_clip
    from annotation.studies import studies

    for name in ("usual", "minute"):
        bench.open(name)
        frames = far_apart(bench, 37)
        jump(bench, f"Jump in the {name} clip with nothing else going on", frames[:12], 0.5)
        subject = studies.subject_called(studies.create_study(None, f"arriving-{time.time_ns()}"), "s1")
        clip, _ = add_clip(subject, "c1", Clip.objects.get(name=name).folder.original)
        preparing = Job.objects.filter(
            clip=clip, kind="prepare_clip", state=Job.State.RUNNING, progress__gt=0
        )
        wait_until(preparing.exists)
        for seconds, targets in ((0.5, frames[12:28]), (1.5, frames[28:])):
            jump(bench, f"Jump in the {name} clip while another is prepared", targets, seconds)
        assert preparing.exists(), "It was prepared before the last jump."
        jobs.cancel(preparing.get())


def playing(bench):
    for clip, starts in (("minute", (2400, 1500, 600)), ("hour", (200_000, 120_000, 40_000))):
        waits, paces, drawn = [], [], []
        for start in starts:
            bench.open(clip, start)
            bench.forget()
            bench.page.keyboard.press("Space")
            until(bench.page, f"() => editor.frame >= {start + LAP}")
            bench.page.keyboard.press("Space")
            drawn += (played := [frame for frame in bench.page.evaluate("drawn") if frame["claimed"] > start])
            last = max(played, key=lambda frame: frame["ms"])
            waits.append(played[0]["ms"])
            paces.append(1000 * (last["claimed"] - played[0]["claimed"]) / RATE / (last["ms"] - waits[-1]))
        print(f"Play 5 s of the {clip}: starts after {np.median(waits):.0f} ms, median;", end=" ")
        print(f"the slowest at {min(paces):.2f} times its speed; {wrong(drawn)}")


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
    resident, private = (max(getattr(sample, kind) for sample in samples) / 1e6 for kind in ("rss", "uss"))
    print(f"The tab's peak: {private:.0f} MB of its own, {resident:.0f} MB with what it shares")


def start_afresh(site, cold):
    from annotation.models import Clip, Job

    Job.objects.all().delete()
    shutil.rmtree(site.home / "cache", ignore_errors=True)
    for clip in () if cold else Clip.objects.filter(study__name=STUDY).exclude(name="variable-rate"):
        shutil.copytree(made_ahead(clip.folder), pieces.folder_for(clip.folder), copy_function=os.link)


def main():
    every = opening, stepping, jumping, playing, pausing, timeline, memory, ingest
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the clips for the next run")
    parser.add_argument("--cold", action="store_true", help="nothing was made ahead")
    parser.add_argument("--window", default="1366x768")
    asked = parser.parse_args()
    width, height = map(int, asked.window.split("x"))
    with tempfile.TemporaryDirectory() as scratch:
        site = Installation((asked.keep or Path(scratch)) / "home")
        fill(site.home)
        from tests.browsing import log_in  # needs Django set up

        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in this thread
        start_afresh(site, cold=True)
        with site.serving(), sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium_program())
            for name in asked.parts:
                start_afresh(site, asked.cold)
                page = browser.new_page(viewport={"width": width, "height": height})
                page.add_init_script(WATCH)
                log_in(page, site.url, CODER)
                parts[name](Bench(page, site))
                page.close()


if __name__ == "__main__":
    main()
