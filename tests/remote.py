"""A script's view of a running facslab: the REST API with a token."""

import json
import time
from http.client import HTTPConnection

from tests.processes import PASSWORD


class Remote:
    def __init__(self, installation, name=None, token=None):
        self.connection = HTTPConnection("127.0.0.1", installation.port, timeout=120)
        self.headers = {"Content-Type": "application/json"}
        self.token = token or self.post("token/", username=name, password=PASSWORD)["token"]
        self.headers["Authorization"] = f"Token {self.token}"

    def send(self, method, path, body=None):
        """Raises OSError or HTTPException while the server is down, and connects again the next time."""
        try:
            self.connection.request(method, f"/api/{path}", body, self.headers)
            answer = self.connection.getresponse()
            content = answer.read()
        except Exception:
            self.connection.close()
            raise
        assert answer.status < 300, (path, answer.status, content[:500])
        return json.loads(content) if answer.getheader("Content-Type") == "application/json" else content

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, **body):
        return self.send("POST", path, json.dumps(body).encode())


class SteadyCoder:
    """Marks and unmarks frames one after another, sending each edit until it is acknowledged."""

    def __init__(self, remote, clip_id):
        self.remote = remote
        self.coding = remote.post(f"clips/{clip_id}/open/")["coding"] or remote.post(
            f"clips/{clip_id}/blind/"
        )
        self.revision = self.coding["revision"]
        self.lane = [i for i in self.coding["intervals"] if i["au"] == "27"]
        self.acknowledged = []

    def edit(self):
        frame = self.revision % 20
        request_id, mark = f"edit-{self.revision}", {"au": "27", "onset": frame, "offset": frame}
        answer = self.remote.post(
            f"codings/{self.coding['id']}/edits/",
            revision=self.revision,
            request_id=request_id,
            remove=self.lane,
            add=[mark],
        )
        self.revision, self.lane = answer["revision"], [mark]
        self.acknowledged.append(request_id)


def save_steadily(installation, token, clip_id, pipe):
    """Twenty times a second. Whenever it is asked, it tells how long the slowest save since then took."""
    coder, slowest = SteadyCoder(Remote(installation, token=token), clip_id), 0
    while True:
        is_asked, started = pipe.poll(0.05), time.perf_counter()
        coder.edit()
        slowest = max(slowest, time.perf_counter() - started)
        if is_asked:
            pipe.recv()
            pipe.send(slowest)
            slowest = 0
