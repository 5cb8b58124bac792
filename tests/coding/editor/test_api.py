from annotation.coding import checkout, editor_context
from annotation.core import hooks, permissions
from annotation.models import Coding
from tests import factories

JSON = "application/json"


def opened(user, clip, query=""):
    return factories.client_of(user).post(f"/api/clips/{clip.pk}/editor/{query}")


def says_hello(visit):
    return {"hello": visit.query["name"]} if "name" in visit.query else None


def test_an_extension_is_loaded_only_when_it_has_something_to_add(coder, clip, monkeypatch):
    monkeypatch.setitem(hooks.get("editor_extension"), "hello", says_hello)
    assert "hello" not in opened(coder, clip).json()["extensions"]
    assert opened(coder, clip, "?name=ana").json()["extensions"]["hello"] == {"hello": "ana"}


def test_opening_a_coded_clip_keeps_the_chance_to_code_it_blind(lead, clip):
    theirs = factories.submitted(clip, "ana", [("25", 3, 4)])
    first = opened(lead, clip).json()
    assert (first["coding"], first["may_code_blind"]) == (None, True)

    assert opened(lead, clip, f"?coding={theirs.pk}").json()["coding"]["intervals"][0]["onset"] == 3
    assert permissions.has_been_shown(lead, clip)


def test_a_blind_coder_gets_neither_the_labels_nor_the_notes_of_others(lead, clip):
    theirs = factories.submitted(clip, "ana", [("25", 3, 4)])
    theirs.notes.create(frame=3, text="planted")
    checkout.start_blind(lead, clip)
    assert b"planted" not in opened(lead, clip).content
    assert opened(lead, clip, f"?coding={theirs.pk}").status_code == 404
    assert factories.client_of(lead).get(f"/api/codings/{theirs.pk}/notes/").status_code == 404


def test_only_its_author_changes_a_note(lead, coder, clip):
    url, client = f"/api/codings/{checkout.open_clip(coder, clip).pk}/notes/", factories.client_of(coder)
    note = f"{url}{client.post(url, {'frame': 1, 'text': 'blink?'}, JSON).json()['id']}/"
    assert factories.client_of(lead).delete(note).status_code == 404
    assert client.put(note, {"frame": 10**6, "text": "far"}, JSON).status_code == 400
    assert client.put(note, {"frame": 2, "text": "blink"}, JSON).json()["text"] == "blink"
    assert client.delete(note).status_code == 204
    assert client.get(url).json()["results"] == []


def test_the_next_clip_is_never_one_that_someone_else_has(study, lead, coder):
    here, theirs, done, free = (factories.bare_clip(study, name=name) for name in "abcd")
    theirs.codings.create(user=lead, coder="lead", kind=Coding.Kind.PRIMARY, assigned=True)
    factories.submitted(done, "ana", [])
    assert editor_context.next_clip(coder, here) == free
    assert editor_context.next_clip(coder, free) == here


def test_the_neighbours_of_a_clip_are_those_in_the_list(study):
    names = [("s2", "a"), ("s1", "b"), ("s1", "a"), ("s2", "b")]
    third, second, first, last = (factories.bare_clip(study, *name) for name in names)
    assert [editor_context.neighbours(clip) for clip in (first, second, third, last)] == [
        (None, second),
        (first, third),
        (second, last),
        (third, None),
    ]


def test_a_clip_whose_video_is_missing_says_so(study, coder):
    answer = opened(coder, factories.bare_clip(study))
    assert (answer.status_code, "missing" in answer.json()["detail"]) == (404, True)


def test_the_editors_own_files_are_kept_by_the_browser_and_no_others_are_served(client):
    script = client.get("/editor/1/editor/main.js")
    assert "javascript" in script["Content-Type"]
    assert "immutable" in script["Cache-Control"]
    assert client.get("/editor/1/../manage.py").status_code == 400
