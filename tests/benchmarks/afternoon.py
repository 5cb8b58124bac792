"""What long recordings cost until they are pre-filled: python -m tests.benchmarks.afternoon [PART...]

The parts are expression, model, transcript and served. It needs Linux, ffmpeg and ../shared.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path

from annotation.domain import facs
from tests.processes import PASSWORD, SHARED, Installation, wait_until
from tests.remote import Remote

DATA = SHARED / "data"
PARTS = "expression", "model", "transcript", "served"
# An emotion study's, and the two more that the expression clips are labelled for.
AUS = ",".join([*facs.PRESETS["Emotion"], "18", "43"])
TRIAL_SECONDS = 12
# Each face fills the height, over a blurred copy of itself, with a camera's noise.
PICTURE = (
    "fps=30,split[a][b];[a]scale=64:36,scale=1280:720[back];[b]scale=-2:720[face];"
    "[back][face]overlay=(W-w)/2,noise=alls=6:allf=t,setsar=1"
)


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def cpu_of(work):
    before = sum(os.times()[2:4])
    work()
    return sum(os.times()[2:4]) - before


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def rows_of(installation, query):
    with closing(sqlite3.connect(installation.home / "facslab.sqlite3")) as database:
        return database.execute(query).fetchall()


def write_recording(path, seconds):
    """The expression clips one after another, to the sound of GRID's sentences, with their transcript."""
    parts = path.with_name("parts")
    parts.mkdir(parents=True, exist_ok=True)
    faces = sorted(DATA.glob("expressions/*/*.mp4"), key=lambda face: -face.stat().st_size)[:8]
    for number, face in enumerate(faces):
        ffmpeg(
            "-i",
            face,
            "-filter_complex",
            PICTURE,
            "-an",
            "-preset",
            "veryfast",
            "-b:v",
            "5M",
            parts / f"{number}.mp4",
        )
    (parts / "faces").write_text("".join(f"file {number}.mp4\n" for number in range(len(faces))))
    said = [
        sentence
        for _, sentence in zip(range(seconds // 3), cycle(sorted(DATA.glob("grid/*/*.mpg"))), strict=False)
    ]
    (parts / "voices").write_text("".join(f"file '{sentence}'\n" for sentence in said))
    ffmpeg(
        *(
            "-stream_loop",
            -1,
            "-f",
            "concat",
            "-i",
            parts / "faces",
            "-f",
            "concat",
            "-safe",
            0,
            "-i",
            parts / "voices",
        ),
        *("-map", "0:v", "-map", "1:a", "-c:v", "copy", "-t", seconds, path),
    )
    path.with_suffix(".txt").write_text(
        "\n".join(one.with_suffix(".txt").read_text().strip() for one in said)
    )


class Bench:
    def __init__(self, work, minutes):
        self.work, self.minutes, self.video = work, minutes, work / f"{minutes}" / "sitting.mp4"
        if not self.video.exists():
            write_recording(self.video, minutes * 60)

    def installation(self, trained):
        """With the study made, and the model trained on the expression clips if one is wanted."""
        start = Installation(self.work / ("trained" if trained else "empty"))
        if not start.home.exists():
            first = (
                [DATA / "expressions", DATA / "expressions-labels.csv"]
                if trained
                else [DATA / "expressions/e28/take1.mp4", "--subject", "e28"]
            )
            start.run("import", "study", *first, "--aus", AUS)
            start.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
            if trained:
                start.run("train", "study")
        shutil.rmtree(self.work / "home", ignore_errors=True)
        return Installation(shutil.copytree(start.home, self.work / "home"))

    def run(self, part, trials):
        """CPU seconds, and the disk against the video's."""
        installation, given = self.installation(trained=part != "expression"), self.work / "given"
        shutil.rmtree(given, ignore_errors=True)
        (given / "P01").mkdir(parents=True)
        for source in (self.video, *[self.video.with_suffix(".txt")] * (part == "transcript")):
            shutil.copy(source, given / "P01")
        log = self.work / "log.csv"
        if trials:
            starts = range(20, self.minutes * 60, 5 * TRIAL_SECONDS)
            rows = "".join(f"P01,t{start},{start},{TRIAL_SECONDS}\n" for start in starts)
            log.write_text(f"subject,trial,start_s,duration_s\n{rows}")
        before = size_of(installation.home)
        cpu = cpu_of(lambda: installation.run("import", "study", given, *[log] * trials))
        suggested = """select k.id from annotation_coding c join annotation_clip k on k.id = c.clip_id
            join annotation_subject s on s.id = k.subject_id where s.code = 'P01' and c.kind = 'suggestion'"""
        assert len(rows_of(installation, suggested)) == (self.minutes if trials else 1)
        return cpu, (size_of(installation.home) - before) / self.video.stat().st_size


def memory_of(server):
    """Of the server and all its workers, with shared pages counted once, in MB."""
    family = {server.pid}
    for _ in range(3):
        for pid in list(family):
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                family |= set(map(int, children.read_text().split()))
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in family)
    return sum(int(rollup.split("Pss:")[1].split()[0]) for rollup in rollups if rollup) / 1000


def served(bench):
    """Short jobs while two recordings are being prepared, and the memory when all is done."""
    installation = bench.installation(trained=True)
    with installation.serving() as server:
        remote, video = Remote(installation, "lead"), bench.video.read_bytes()

        def active(which):
            query = f"select id from annotation_job where state in ('waiting', 'running') and {which}"
            return len(rows_of(installation, query))

        def timed(title, ask, kind):
            started = time.monotonic()
            ask()
            wait_until(lambda: not active(f"kind = '{kind}'"), 600)
            print(f"{title} meanwhile: {time.monotonic() - started:.1f} s", flush=True)

        for number in range(2):
            # A byte after the end makes it another video.
            content = video + bytes(number)
            upload = remote.post(
                "studies/study/uploads/", subject=f"P{number}", name="a.mp4", size=len(content)
            )
            for offset in range(0, len(content), 2**22):
                remote.send(
                    "PUT", f"uploads/{upload['id']}/?offset={offset}", content[offset : offset + 2**22]
                )
        wait_until(lambda: active("kind = 'prepare_clip' and state = 'running'") == 2, 300)
        ((clip,), *_) = rows_of(installation, "select id from annotation_clip where frame_count = 75")
        timed(
            "Renewed suggestions",
            lambda: remote.send("PUT", f"clips/{clip}/neutral/", b'{"frame": 3}'),
            "suggest",
        )
        timed("An erasure", lambda: remote.post("studies/study/subjects/e34/withdrawal/"), "erase")
        wait_until(lambda: not active("queue = 'media'"), 1200)
        busy = memory_of(server)
        time.sleep(70)
        print(f"Memory: {busy:.0f} MB as the work ends, {memory_of(server):.0f} MB when idle")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument(
        "--work", type=Path, help="a folder in which to keep the video and the model for another run"
    )
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(asked.work or Path(scratch), asked.minutes)
        if parts := [part for part in asked.parts if part != "served"]:
            x264 = cpu_of(
                lambda: ffmpeg("-i", bench.video, "-c:v", "libx264", "-preset", "veryfast", "-f", "null", "-")
            )
            print(f"x264 veryfast: {x264:.0f} CPU seconds", flush=True)
        for part in parts:
            (trials, disk_with_trials), (whole, disk) = (bench.run(part, trials) for trials in (True, False))
            print(f"{part}: {whole:.0f} s, {whole / x264:.2f} of x264, disk {disk:.2f}.", end=" ")
            print(
                f"With trials: {trials:.0f} s, {trials / whole:.2f} of that, disk {disk_with_trials:.2f}",
                flush=True,
            )
        if "served" in asked.parts:
            served(bench)


if __name__ == "__main__":
    main()
