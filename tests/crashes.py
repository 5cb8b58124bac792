"""Kills a running facslab at random moments while people code, add clips, train, export and erase."""

import random
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

from annotation.domain.labels import Change, Interval, replay
from tests.processes import PASSWORD, wait_until
from tests.remote import Remote, SteadyCoder


class Aim(NamedTuple):
    weight: int
    seconds: float  # about as long as its jobs take


# The server itself adds uploads and writes small exports.
AIMS = {"server": Aim(1, 0.2), "media": Aim(3, 1), "learning": Aim(3, 2)}
MAX_SECONDS_INTO_AN_ERASURE = 0.3
FOLDERS_OF_RECORDINGS = """
from annotation.models import Recording
print(*(key.hex for key in Recording.objects.values_list("pk", flat=True)))
"""


class Patient(Remote):
    """Sends each request again until the server is back, as the editor does."""

    def send(self, method, path, body=None):
        deadline = time.monotonic() + 180
        while True:
            try:
                return super().send(method, path, body)
            except (OSError, HTTPException):
                assert time.monotonic() < deadline, f"No answer to {method} {path}"
                time.sleep(0.1)


def unless_gone(ask):
    """An erasure takes the study's finished jobs and exports with it."""
    try:
        return ask()
    except AssertionError as refusal:
        if refusal.args[0][1] != 404:
            raise
        return None


def holds_a_job(process):
    with suppress(psutil.Error):
        return any(Path(file.path).name.startswith("job-") for file in process.open_files())


def kind_of(process):
    with suppress(psutil.Error, IndexError):
        words = process.cmdline()
        return words[-1] if "worker" in words else "server"


def change_of(entry):
    remove, add = (tuple(Interval(**interval) for interval in entry[side]) for side in ("remove", "add"))
    return Change(remove, add, entry["coded"])


class Drill:
    def __init__(self, installation, sample_files):
        self.installation, self.video = installation, min(sample_files.glob("clips/*/*.mp4")).read_bytes()
        installation.env["FACSLAB_JOB_STALE_SECONDS"] = "3"
        installation.run("import", "talk", sample_files / "clips", sample_files / "labels.csv")
        installation.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
        # Not the lead, who may not export a clip that they are coding blind.
        installation.run("adduser", "coder", "--password-stdin", "--study", "talk", stdin=PASSWORD)
        self.server = installation.start_server()
        self.remote = Patient(installation, "lead")
        clip = self.remote.get("studies/talk/clips/")["results"][0]
        self.coder = SteadyCoder(Patient(installation, "coder"), clip["id"])
        self.finished, self.uploaded, self.faults = threading.Event(), [], []
        self.killed, self.hit, self.ends, self.exports = Counter(), Counter(), Counter(), set()
        self.erased, self.erasures = [], []

    def another_remote(self):
        return Patient(self.installation, token=self.remote.token)

    def run(self, kills, seed=0):
        """Returns what was killed, what was acknowledged, and how the jobs ended."""
        chance, started = random.Random(seed), time.monotonic()
        people = [
            threading.Thread(target=self._keep_doing, args=[work], daemon=True)
            for work in (self._edit, self._add_clip, self._train, self._export, self._erase)
        ]
        try:
            self._export(self.remote, 0)
            for person in people:
                person.start()
            for _ in range(kills):
                self._kill(chance)
            self.finished.set()
            for person in people:
                person.join()
            assert not self.faults, self.faults
            # What the others gave can still be learned from, and exports as it did at first.
            assert self._train(self.remote, 0) == self._export(self.remote, 0) == "done"
            # Retraining waits two minutes for more submissions.
            wait_until(lambda: {job["kind"] for job in self._jobs("running", "waiting")} <= {"retrain"}, 600)
            self._check_labels()
            self._check_files()
            self._check_erased()
            return self._summary(time.monotonic() - started)
        finally:
            self.finished.set()
            self.server.kill()

    def _kill(self, chance):
        """Wait until a process of one kind takes a job, and strike at a random moment after that.

        Kills at an even pace would hit little but workers that are starting, and hardly any erasure.
        """
        kind = chance.choices(list(AIMS), [aim.weight for aim in AIMS.values()])[0]
        erasure, victim = wait_until(lambda: self._chance_to_strike(kind), 300)
        time.sleep(chance.uniform(0, MAX_SECONDS_INTO_AN_ERASURE if erasure else AIMS[kind].seconds))
        if erasure and self.remote.get(f"jobs/{erasure}/")["state"] == "running":
            self.hit["erasure"] += 1
        elif holds_a_job(victim):
            self.hit[kind] += 1
        if victim.pid != self.server.pid and chance.random() < 0.85:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
            self.killed["worker"] += 1
        else:
            self.server.kill()
            self.server.wait()
            self.server = self.installation.start_server()
            self.killed["server"] += 1

    def _chance_to_strike(self, kind):
        assert not self.faults, self.faults
        server = psutil.Process(self.server.pid)
        busy = [process for process in (server, *server.children()) if holds_a_job(process)]
        if erasure := self._erasure_under_way():
            return erasure, next((process for process in busy if kind_of(process) == "quick"), server)
        return next(((None, process) for process in busy if kind_of(process) == kind), None)

    def _erasure_under_way(self):
        """Its job, once."""
        if self.erasures and (state := self.remote.get(f"jobs/{self.erasures[-1]}/")["state"]) != "waiting":
            job = self.erasures.pop()
            return job if state == "running" else None
        return None

    def _keep_doing(self, work):
        remote = self.another_remote()
        try:
            for number in count():
                if self.finished.is_set():
                    return
                work(remote, number)
        except Exception as error:
            self.faults.append(error)

    def _edit(self, remote, number):
        self.coder.edit()
        time.sleep(0.1)

    def _add_clip(self, remote, number):
        self._upload(remote, "added", f"clip{number}")
        self.uploaded.append(f"clip{number}")
        # On a slow machine the clips would pile up, and the drill spend its time on working them off.
        while not self.finished.wait(3) and self._waiting_to_be_prepared(remote) > 1:
            pass

    def _waiting_to_be_prepared(self, remote):
        listed = remote.get("studies/talk/jobs/?page_size=1000")["results"]
        return sum(job["kind"] == "prepare_clip" and job["state"] == "waiting" for job in listed)

    def _upload(self, remote, subject, name):
        """Until the clip is there, as someone would whose upload had failed."""
        # Players skip a `free` box, which makes each copy a different file, and one that can be traced.
        text = f"{subject} {name}".encode()
        video = self.video + (8 + len(text)).to_bytes(4) + b"free" + text
        described = {"subject": subject, "name": f"{name}.mp4", "size": len(video), "modified": 1}
        while True:
            upload = remote.post("studies/talk/uploads/", **described)
            while not upload["job"]:
                # Not sent again blindly: the server says how much of it has arrived.
                with suppress(OSError, HTTPException):
                    sent = upload["received"]
                    Remote.send(remote, "PUT", f"uploads/{upload['id']}/?offset={sent}", video[sent:])
                upload = remote.get(f"uploads/{upload['id']}/")
            if self._see_through(remote, upload["job"]) == "done":
                return

    def _erase(self, remote, number):
        code = f"leaver{number}x"
        self._upload(remote, code, "clip")
        (clip,) = remote.get(f"studies/talk/clips/?subject={code}")["results"]
        remote.get(f"clips/{clip['id']}/frames/3.jpg")
        SteadyCoder(Patient(self.installation, token=self.coder.remote.token), clip["id"]).edit()
        job = unless_gone(lambda: remote.post(f"studies/talk/subjects/{code}/withdrawal/"))
        while job or (job := self._erase_again(remote)):
            self.erasures.append(job["id"])
            self._see_through(remote, job)
            job = None
        self.erased.append(code)
        # A withdrawal cancels training, which must have the time to get somewhere.
        trained, patience = self.ends["train done"], time.monotonic() + 30
        wait_until(
            lambda: self.finished.is_set() or self.ends["train done"] > trained or time.monotonic() > patience
        )

    def _erase_again(self, remote):
        """When the answer to a withdrawal was lost, or its job has failed."""
        for subject in remote.get("bin/?kind=subject")["results"]:
            return unless_gone(lambda: remote.post("bin/erase/", kind="subject", id=subject["id"]))  # noqa: B023
        return None

    def _train(self, remote, number):
        return self._see_through(remote, remote.post("studies/talk/models/"))

    def _export(self, remote, number):
        job = remote.post("studies/talk/exports/", format="frames")
        if (state := self._see_through(remote, job)) == "done":
            self.exports.add(unless_gone(lambda: remote.get(f"studies/talk/exports/{job['id']}/")))
        self.finished.wait(1)
        return state

    def _see_through(self, remote, job):
        kind, address = job["kind"], f"jobs/{job['id']}/"
        while job and not job["finished_at"]:
            time.sleep(0.3)
            job = unless_gone(lambda: remote.get(address))
        state = job["state"] if job else "erased"
        assert state != "failed" or "Its process died" in job["message"], job
        self.ends[f"{kind} {state}"] += 1
        return state

    def _all(self, path):
        pages = [self.remote.get(f"{path}?page_size=1000")]
        while pages[-1]["next"]:
            pages.append(self.remote.get(f"{path}?page_size=1000&page={len(pages) + 1}"))
        return [row for page in pages for row in page["results"]]

    def _jobs(self, *states):
        return [job for job in self._all("studies/talk/jobs/") if job["state"] in states]

    def _check_labels(self):
        coding_id = self.coder.coding["id"]
        log, coding = self._all(f"codings/{coding_id}/edits/"), self.remote.get(f"codings/{coding_id}/")
        assert [entry["request_id"] for entry in log if entry["kind"] == "edit"] == self.coder.acknowledged
        frame_count = self.remote.get(f"clips/{coding['clip']}/")["frame_count"]
        replayed = replay(frame_count, map(change_of, log))
        assert set(replayed.intervals) == {Interval(**interval) for interval in coding["intervals"]}

    def _check_files(self):
        for job in self._jobs("failed"):
            assert "Its process died" in job["message"], job
        clips = [clip for clip in self._all("studies/talk/clips/") if clip["subject"] == "added"]
        assert sorted(clip["name"] for clip in clips) == sorted(self.uploaded)
        for clip in clips:
            assert self.remote.get(f"clips/{clip['id']}/frames/3.png").startswith(b"\x89PNG")
            assert clip["problem"] or b"moov" in self.remote.get(f"clips/{clip['id']}/proxy/")
        assert len(self.exports - {None}) == 1
        models = self._all("studies/talk/models/")
        assert len(models) >= self.ends["train done"]
        assert len(models) <= sum(count for end, count in self.ends.items() if end.startswith("train"))
        for model in models:
            assert self.remote.get(f"studies/talk/models/{model['id']}/file/").startswith(b"PK")

    def _check_erased(self):
        """Nothing half written stays, no folder is without its row, and no file holds a leaver's code."""
        home = self.installation.home
        wait_until(lambda: not [*home.glob("*/.partial-*"), *home.glob("*/*/.partial-*")], 40)
        known = set(self.installation.run("shell", "-v0", "-c", FOLDERS_OF_RECORDINGS).stdout.split())
        assert {folder.name for folder in (home / "clips").iterdir()} == known
        assert {folder.name for folder in (home / "cache").iterdir() if len(folder.name) == 32} <= known
        assert not [*(home / "uploads").iterdir()]
        assert not [file for file in home.rglob("*") if file.is_file() and b"leaver" in file.read_bytes()]

    def _summary(self, seconds):
        done = {"edits": len(self.coder.acknowledged), "erased": len(self.erased), "seconds": round(seconds)}
        return {"killed": dict(self.killed), "in a job": dict(self.hit), **done, "jobs": dict(self.ends)}
