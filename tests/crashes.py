"""Kills a running facslab at random moments while people code, add clips, train and export."""

import random
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from itertools import count

import psutil

from annotation.domain.labels import Change, Interval, replay
from tests.processes import PASSWORD, wait_until
from tests.remote import Remote, SteadyCoder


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
        self.finished, self.uploaded, self.faults, self.killed = threading.Event(), [], [], Counter()

    def another_remote(self):
        return Patient(self.installation, token=self.remote.token)

    def run(self, kills, seed=0):
        """Returns what was killed, what was acknowledged, and how the jobs ended."""
        chance = random.Random(seed)
        people = [
            threading.Thread(target=self._keep_doing, args=[work], daemon=True)
            for work in (self._edit, self._add_clip, self._train, self._export)
        ]
        try:
            for person in people:
                person.start()
            for _ in range(kills):
                wait_until(lambda: self.faults or self._jobs("running"), 300)
                time.sleep(chance.uniform(0, 6))
                self._kill(chance)
            self.finished.set()
            for person in people:
                person.join()
            assert not self.faults, self.faults
            # Retraining waits two minutes for more submissions.
            wait_until(lambda: {job["kind"] for job in self._jobs("running", "waiting")} <= {"retrain"}, 600)
            self._check_labels()
            self._check_files()
            return self._summary()
        finally:
            self.finished.set()
            self.server.kill()

    def _kill(self, chance):
        workers = psutil.Process(self.server.pid).children()
        if workers and chance.random() < 0.5:
            with suppress(psutil.NoSuchProcess):
                chance.choice(workers).kill()
            self.killed["worker"] += 1
        else:
            self.server.kill()
            self.server.wait()
            self.server = self.installation.start_server()
            self.killed["server"] += 1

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
        time.sleep(0.05)

    def _add_clip(self, remote, number):
        # Players skip a `free` box, which makes each copy a different file.
        video = self.video + (16).to_bytes(4) + b"free" + number.to_bytes(8)
        described = {"subject": "added", "name": f"clip{number}.mp4", "size": len(video), "modified": 1}
        upload = remote.post("studies/talk/uploads/", **described)
        while not upload["job"]:
            # Not sent again blindly: the server says how much of it has arrived.
            with suppress(OSError, HTTPException):
                sent = upload["received"]
                Remote.send(remote, "PUT", f"uploads/{upload['id']}/?offset={sent}", video[sent:])
            upload = remote.get(f"uploads/{upload['id']}/")
        if self._see_through(remote, upload["job"]) == "done":
            self.uploaded.append(f"clip{number}")
        self.finished.wait(4)

    def _train(self, remote, number):
        self._see_through(remote, remote.post("studies/talk/models/"))

    def _export(self, remote, number):
        self._see_through(remote, remote.post("studies/talk/exports/", format="frames"))
        self.finished.wait(1)

    def _see_through(self, remote, job):
        while not job["finished_at"]:
            time.sleep(0.3)
            job = remote.get(f"jobs/{job['id']}/")
        return job["state"]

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
        done = self._jobs("done")
        exports = {self.remote.get(f"studies/talk/exports/{j['id']}/") for j in done if j["kind"] == "export"}
        assert len(exports) == 1
        models = self._all("studies/talk/models/")
        assert len(models) == sum(job["kind"] == "train" for job in done)
        for model in models:
            assert self.remote.get(f"studies/talk/models/{model['id']}/file/").startswith(b"PK")

    def _summary(self):
        ends = Counter(f"{job['kind']} {job['state']}" for job in self._jobs("done", "failed"))
        return {"killed": dict(self.killed), "edits": len(self.coder.acknowledged), "jobs": dict(ends)}
