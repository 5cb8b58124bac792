"""Uploading as the add-clips page does."""

from tests.factories import client_of


class Sender:
    def __init__(self, user, name, content):
        self.client, self.name, self.content = client_of(user), name, content

    def start(self, **changes):
        announced = {"subject": "s1", "name": self.name, "size": len(self.content), "modified": 7} | changes
        answer = self.client.post("/api/studies/speech/uploads/", announced, "application/json")
        self.id = answer.json().get("id")
        return answer

    def send(self, first=0, after=None):
        url = f"/api/uploads/{self.id}/?offset={first}"
        return self.client.put(url, self.content[first:after], "application/octet-stream")

    def all(self):
        self.start()
        return self.send().json()["job"]
