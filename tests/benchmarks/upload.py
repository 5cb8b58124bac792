"""A huge upload, through a server that is killed half way: python -m tests.benchmarks.upload [GB]

It needs that much free disk. The file is a short video followed by padding, and is made as it is sent.
"""

import os
import struct
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

import django
import psutil

from tests.numbered import write_numbered
from tests.processes import Installation, wait_until

PIECE = 8 * 2**20


class Sending:
    def __init__(self, remote, head, size):
        self.remote, self.head, self.size = remote, head, size
        self.upload = self.remote.post(
            "studies/big/uploads/", subject="s1", name="big.mp4", size=size, modified=1
        )

    def piece(self, offset):
        length = min(PIECE, self.size - offset)
        return self.head[offset : offset + length].ljust(length, b"\0")

    def run(self):
        self.remote.headers["Content-Type"] = "application/octet-stream"
        while not self.upload["job"]:
            self.last_piece_at, offset = time.perf_counter(), self.upload["received"]
            url = f"uploads/{self.upload['id']}/?offset={offset}"
            self.upload = self.remote.send("PUT", url, self.piece(offset))


def peak_memory(server, done):
    sizes = []
    wait_until(lambda: sizes.append(psutil.Process(server.pid).memory_info().rss) or done(), seconds=7200)
    return max(sizes)


def main(gigabytes=20):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.remote import PASSWORD, Remote

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as meanwhile:
        installation, size = Installation(Path(scratch, "home")), int(gigabytes * 1e9)
        video = write_numbered(Path(scratch, "short.mp4")).read_bytes()
        head = video + struct.pack(">I4sQ", 1, b"free", size - len(video))
        installation.run("adduser", "ana", "--password-stdin", stdin=PASSWORD)
        started = time.perf_counter()
        with installation.serving("--no-workers") as server:
            remote = Remote(installation, "ana")
            remote.post("studies/", name="big")
            first = Sending(remote, head, size)
            sending = meanwhile.submit(first.run)
            peak = peak_memory(server, lambda: sending.done() or first.upload["received"] > size / 2)
        assert isinstance(sending.exception(), OSError | HTTPException), sending.exception()
        with installation.serving("--no-workers") as server:
            second = Sending(Remote(installation, token=remote.token), head, size)
            resumed = second.upload["received"]
            print(f"Killed after {first.upload['received']:,} bytes; went on from {resumed:,}", flush=True)
            sending = meanwhile.submit(second.run)
            peak = max(peak, peak_memory(server, sending.done))
            sending.result()
            ended = time.perf_counter()
        assert second.upload["job"]["state"] == "done", second.upload
        (original,) = installation.home.glob("clips/*/original")
        with original.open("rb") as file:
            assert all(file.read(PIECE) == second.piece(at) for at in range(0, size, PIECE))
    print(f"{gigabytes:g} GB arrived intact in {ended - started:.0f} s; the server used {peak / 1e6:.0f} MB")
    print(f"The clip could be coded {ended - second.last_piece_at:.0f} s after the last piece")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
