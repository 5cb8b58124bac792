import pytest

from annotation.coding import checkout, editing
from annotation.domain.labels import Change, Interval
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials
from tests.coding.editor.browser import press
from tests.factories import client_of, clip_with


def spans(coding):
    return [(i.au, i.onset, i.offset) for i in type(coding).objects.get(pk=coding.pk).labels().intervals]


def cut(lead, whole, *ranges):
    return add_trials(lead, whole.study, [Trial(whole, f"t{a}", a, b, {}) for a, b in ranges])[1]


def test_a_late_edit_reaches_the_whole_and_each_trial_with_its_frames_once(sitting, lead, coder):
    coding = checkout.open_clip(coder, sitting)
    editing.edit(coder, coding, editing.Ticket(coding.revision), Change(add=(Interval("25", 90, 150),)))
    url, marks = f"/api/codings/{coding.pk}/late-edits/", [(90, 150), (120, 320)]
    old, new = ([{"au": "25", "onset": onset, "offset": offset}] for onset, offset in marks)
    edit = {"revision": coding.revision, "request_id": "r1", "remove": old, "add": new}
    assert client_of(coder).post(url, edit, "application/json").status_code == 404
    trials = cut(lead, sitting, (100, 199), (300, 399), (500, 599))
    answers = [client_of(user).post(url, edit, "application/json") for user in (lead, coder, coder)]
    assert [answer.status_code for answer in answers] == [404, 200, 200]
    assert spans(coding) == [("25", 120, 320)]
    assert [spans(trial.codings.get()) for trial in trials] == [[("25", 20, 99)], [("25", 0, 20)], []]


@pytest.mark.browser
def test_an_editor_that_is_open_when_its_recording_is_cut_saves_into_the_trial(desk, study, lead, talking):
    whole = clip_with(study, talking, "sitting")
    page = desk.open(whole, "#frame=12")
    press(page, "i", "ArrowRight", "ArrowRight")
    (trial,) = cut(lead, whole, (10, 30))
    page.keyboard.press("i")
    page.wait_for_selector("dialog:has-text('now has trials')")
    assert spans(trial.codings.get(user=desk.user)) == [("25", 2, 4)]
    page.get_by_role("button", name="Open my queue").click()
    page.wait_for_url("**/queue/")
