"""Looking changes nothing, and submitted work stays until it is replaced or discarded."""

import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from annotation.assignment import assignment, progress
from annotation.coding import checkout, editing, editor_context, managing
from annotation.coding.lifecycle import STEPS, State
from annotation.core import permissions
from annotation.domain.errors import Conflict
from annotation.domain.labels import Interval, Labels
from annotation.exports.selection import select
from annotation.models import Coding, Edit, Submission
from annotation.people import people
from annotation.studies.clip_search import find_clips
from tests.factories import bare_clip, client_of, member, submitted
from tests.lab import code, hand_in, mark

pytestmark = pytest.mark.services
EVENT, OTHER = ("25", 10, 20), ("24", 1, 2)


@pytest.fixture
def ana(study):
    return member(study, "ana")


def exported(study, source="curated"):
    return [(coding.coder, len(coding.rows)) for coding in select(None, study, source).codings]


def history(coding):
    return list(coding.edits.values_list("kind", "user__username", "reason"))


def test_every_entry_of_the_log_is_a_step_and_every_state_leads_to_a_submission():
    assert set(STEPS) == set(Edit.Kind)
    reaching = {State.SUBMITTED}
    for _ in State:
        by_people = (steps for step, steps in STEPS.items() if step != Edit.Kind.IMPORT)
        reaching |= {before for steps in by_people for before, after in steps.items() if after in reaching}
    assert reaching == set(State) - {State.SUGGESTED}


@pytest.mark.parametrize("opens_first", ["coder", "onlooker"])
def test_a_clip_goes_to_whoever_codes_it_whoever_else_looks(study, lead, ana, clip, opens_first):
    opened = {
        user: checkout.open_clip(user, clip)
        for user in ([ana, lead] if opens_first == "coder" else [lead, ana])
    }
    assert hand_in(ana, opened[ana], EVENT).kind == "primary"
    assert exported(study) == [("ana", 1)]
    assert list(find_clips(lead, study, stage="submitted")) == [clip]


def test_a_lead_who_once_previewed_a_clip_gets_its_submitted_labels(study, lead, ana, clip):
    editing.store_suggestions([(clip, Labels(100, (Interval(*OTHER),)))], "fusion")
    checkout.open_clip(lead, clip)
    coding = code(ana, clip, EVENT)
    assert editor_context.visit(lead, clip, None, {}).coding == coding
    assert [c.coder for c in editor_context.labelled_codings(lead, clip)] == ["ana", "fusion"]


def test_previewing_a_sampled_clip_does_not_make_a_lead_blind_on_it(study, lead, ana):
    clip = bare_clip(study, unassisted=True)
    checkout.open_clip(lead, clip)
    assert code(ana, clip, EVENT).blind
    assert len(select(lead, study, "curated").codings) == 1


def test_the_second_coders_labels_count_until_the_primary_coder_submits(study, lead, ana, coder, clip):
    primary = mark(ana, checkout.open_clip(ana, clip), OTHER)
    code(coder, clip, EVENT)
    assert exported(study) == [("coder", 1)]
    hand_in(ana, primary, EVENT)
    assert exported(study) == [("ana", 2)]


def test_the_last_submission_stands_while_its_coding_is_reopened(study, lead, ana, clip):
    coding = code(ana, clip, EVENT)
    client_of(ana).post(f"/api/codings/{coding.pk}/reopen/")
    mark(ana, coding, OTHER)
    assert exported(study) == exported(study, "all") == [("ana", 1)]
    assert progress.study_progress(lead, study).submitted == 1
    hand_in(ana, coding)
    assert exported(study) == [("ana", 2)]


def test_reopening_a_blind_coding_hides_nothing_again(study, lead, clip):
    submitted(clip, "ana", [EVENT])
    editing.reopen(lead, code(lead, clip, OTHER))
    assert len(select(lead, study, "all").codings) == 2


@pytest.mark.parametrize("orphaned", ["imported", "left"])
def test_a_lead_who_reopens_a_coding_without_a_coder_takes_it_over(study, lead, ana, clip, orphaned):
    coding = submitted(clip, "ana", [EVENT]) if orphaned == "imported" else code(ana, clip, EVENT)
    people.set_role(lead, study, "ana", None)
    assert client_of(lead).post(f"/api/codings/{coding.pk}/reopen/").status_code == 200
    assert history(coding)[-1] == ("reassign", "lead", "From ana to lead")
    assert exported(study) == [("ana", 1)]
    hand_in(lead, checkout.open_clip(lead, clip), OTHER)
    assert exported(study) == [("lead", 2)]
    assert coding.submissions.get(is_first=True).coder == "ana"


def test_a_submitted_coding_can_be_reassigned_but_not_to_the_clips_other_coder(study, lead, ana, coder, clip):
    coding = submitted(clip, "earlier", [EVENT])
    code(coder, clip)
    answers = [
        client_of(lead).put(f"/api/codings/{coding.pk}/assignment/", {"coder": name}, "application/json")
        for name in ("coder", "ana")
    ]
    assert [answer.status_code for answer in answers] == [409, 200]
    assert list(assignment.queue(ana, study)) == [coding]


def test_a_lead_who_has_seen_the_labels_takes_over_a_blind_coding_as_an_open_one(lead, ana, clip):
    submitted(clip, "earlier", [EVENT])
    coding = mark(ana, checkout.start_blind(ana, clip), OTHER)
    permissions.show(lead, [clip.pk])
    url = f"/api/codings/{coding.pk}/take-over/"
    assert client_of(ana).post(url).status_code == 403
    taken = client_of(lead).post(url).json()
    assert (taken["coder"], taken["blind"]) == ("lead", False)


def test_a_discarded_coding_leaves_the_dataset_keeps_its_history_and_can_come_back(
    study, lead, ana, coder, clip
):
    coding = code(ana, clip, EVENT)
    code(coder, clip)
    url = f"/api/codings/{coding.pk}/discarded/"
    assert client_of(ana).put(url, {}, "application/json").status_code == 403
    assert client_of(lead).put(url, {"reason": "Wrong subject"}, "application/json").status_code == 204
    assert exported(study) == exported(study, "all") == [("coder", 0)]
    assert (
        client_of(lead).get(f"/api/codings/{coding.pk}/edits/").json()["results"][-1]["reason"]
        == "Wrong subject"
    )
    assert client_of(lead).post(f"/api/codings/{coding.pk}/reopen/").status_code == 409
    assert "Bring back" in client_of(lead).get("/studies/speech/progress/?status=discarded").text
    assert client_of(lead).delete(url).status_code == 204
    assert exported(study, "all") == [("ana", 1), ("coder", 0)]
    assert Coding.objects.get(pk=coding.pk).status == "submitted"


def test_a_discarded_coding_does_not_come_back_over_its_coders_newer_one(study, lead, ana, clip):
    old = code(ana, clip, EVENT)
    managing.discard(lead, study, clip.codings.all())
    code(ana, clip)
    with pytest.raises(Conflict, match="ana has a newer coding"):
        managing.reinstate(lead, old)


def test_a_wrong_import_is_discarded_at_once_unless_the_list_has_changed(study, lead, ana):
    for name in "abc":
        submitted(bare_clip(study, name=name), "wrong", [EVENT])
    code(ana, bare_clip(study, name="d"))
    client, url = client_of(lead), "/studies/speech/progress/"
    assert "Discard all 3 by wrong" in client.get(url, {"coder": "wrong"}).text
    assert client.post(f"{url}discard-all/", {"coder": "wrong", "count": 2}).status_code == 409
    client.post(f"{url}discard-all/", {"coder": "wrong", "count": 3})
    assert exported(study, "all") == [("ana", 0)]
    assert progress.study_progress(lead, study).unassigned == 3


def test_what_the_first_version_left_out_of_the_dataset_is_put_back(study, lead, ana, coder):
    reopened, displaced, deserted = (code(ana, bare_clip(study, name=name), EVENT) for name in "abc")
    editing.reopen(ana, reopened)
    editing.reopen(ana, hand_in(ana, reopened, OTHER))
    # As version 0.1.0 stored them.
    reopened.submissions.update(is_current=False)
    Coding.objects.filter(pk=reopened.pk).update(submitted_at=None)
    Coding.objects.filter(pk__in=[displaced.pk, deserted.pk]).update(kind="second")
    Coding.objects.create(clip=displaced.clip, user=lead, coder="lead", kind="primary")
    Submission.objects.update(coder="", user=None)

    (migration,) = (
        found
        for (_, name), found in MigrationLoader(None).disk_migrations.items()
        if "repair_codings" in name
    )
    migration.operations[0].code(apps, connection.schema_editor())
    assert exported(study) == [("ana", 2), ("ana", 1), ("ana", 1)]
    assert set(ana.codings.values_list("kind", "submissions__user")) == {("primary", ana.pk)}
