"""An import is stored in one short transaction, while coders go on working."""

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.codebook import codebook
from annotation.coding import batches, checkout, editing, managing
from annotation.domain.errors import Conflict, UserError
from annotation.domain.labels import Change, Interval, Labels
from annotation.imports import uploads
from annotation.jobs.runner import Stopped
from annotation.models import Coding, Edit, StoredInterval, Submission
from annotation.trials.planning import Trial
from annotation.trials.storing import TrialBatch, add_trials
from tests import factories

pytestmark = pytest.mark.services

TABLE = b"subject,clip,coder,au,onset,offset\ns1,c1,bo,25,14,20\ns1,c2,bo,25,1,2\ns2,c1,bo,26,1,2\n"
MARK = Interval("25", 50, 51)


def everything():
    return [
        list(model.objects.order_by("pk").values()) for model in (Coding, Edit, Submission, StoredInterval)
    ]


def labels_of(*intervals):
    return Labels(100, intervals, frozenset({"25"}))


def mark(user, coding):
    editing.edit(user, coding, editing.Ticket(coding.revision), Change(add=(MARK,)))


@pytest.fixture
def bo(study):
    return factories.member(study, "bo")


@pytest.fixture
def upload(study, clips, bo):
    """A table that replaces one coding which bo has begun, and adds two."""
    mark(bo, checkout.open_clip(bo, clips[0]))
    lead = User.objects.filter(memberships__role="lead").first() or factories.member(study, "boss", "lead")
    return uploads.receive(lead, study, [SimpleUploadedFile("a.csv", TABLE)], {})


def test_an_import_that_is_cut_off_at_any_write_leaves_everything_as_it_was_or_wholly_done(upload, clips):
    before, outcomes = everything(), []

    def cut_off(execute, sql, *rest):
        nonlocal writes_left
        writes_left -= sql.startswith(("INSERT", "UPDATE", "DELETE"))
        if writes_left == -1:
            writes_left -= 1
            raise Stopped
        return execute(sql, *rest)

    while not upload.stored:
        writes_left = len(outcomes)
        with pytest.raises(Stopped), connection.execute_wrapper(cut_off):
            uploads.work_on(upload, True, True, lambda done, step: None)
        upload.refresh_from_db()
        outcomes.append(everything() == before)
    assert len(outcomes) > 5
    assert outcomes == [True] * (len(outcomes) - 1) + [False]
    # It was last cut off while it cleared the replaced rows away, and they are not read.
    assert StoredInterval.objects.count() == 1
    assert [c.codings.get().labels().events("25") for c in clips] == [[(14, 20)], [(1, 2)], []]
    replaced = clips[0].codings.get()
    editing.reopen(None, replaced)
    assert replaced.labels().intervals == editing.labels_at(replaced, replaced.revision).intervals
    assert MARK not in replaced.labels().intervals


def test_cancelling_at_the_last_moment_stores_nothing(upload):
    def cancel_at_the_end(done, step):
        if done > 0.9:
            raise Stopped

    before = everything()
    with pytest.raises(Stopped):
        uploads.work_on(upload, True, True, cancel_at_the_end)
    assert everything() == before


def test_replaced_rows_are_cleared_away_and_the_history_keeps_them(upload, clips):
    uploads.confirm(upload, overwrite=True)
    assert not StoredInterval.objects.exists()
    assert editing.labels_at(clips[0].codings.get(), 1).intervals == (MARK,)


def test_a_save_during_an_import_is_kept_and_the_import_is_refused_whole(clips, bo):
    coding = checkout.open_clip(bo, clips[0])
    arriving = [Coding.objects.get(), Coding(clip=clips[1], coder="bo", kind="primary")]
    batch = batches.ImportedCodings(None, [(one, labels_of()) for one in arriving])
    mark(bo, coding)
    with pytest.raises(Conflict, match="Import it again"):
        batch.store()
    assert Coding.objects.get().labels().intervals == (MARK,)


def test_a_coding_begun_during_an_import_under_the_same_name_is_kept(clips, bo):
    batch = batches.ImportedCodings(None, [(Coding(clip=clips[0], coder="bo", kind="primary"), labels_of())])
    mark(bo, checkout.open_clip(bo, clips[0]))
    with pytest.raises(Conflict, match="Import it again"):
        batch.store()
    assert Coding.objects.get().labels().intervals == (MARK,)


def test_work_begun_during_an_import_stays_primary_and_a_mere_look_gives_way(clips, bo):
    arriving = [(Coding(clip=clip, coder="cy", kind="primary"), labels_of()) for clip in clips[:2]]
    batch = batches.ImportedCodings(None, arriving)
    mark(bo, checkout.open_clip(bo, clips[0]))
    checkout.open_clip(bo, clips[1])
    batch.store()
    assert [clip.codings.get(kind="primary").coder for clip in clips[:2]] == ["bo", "cy"]


def test_storing_takes_as_many_statements_for_many_codings_as_for_a_few(clips):
    def statements(count):
        arriving = (Coding(clip=clips[0], coder=f"{count}-{n}", kind="second") for n in range(count))
        batch = batches.ImportedCodings(None, [(coding, labels_of(MARK)) for coding in arriving])
        with CaptureQueriesContext(connection) as made:
            batch.store()
        return len(made)

    factories.submitted(clips[0], "first", [])
    assert statements(105) == statements(399)
    assert Submission.objects.filter(coding__coder__startswith="399-").count() == 399


def test_imported_labels_can_be_discarded_brought_back_and_edited(study, clips, bo):
    coding = factories.submitted(clips[0], "bo", [("26", 1, 2, "present", "B", "L", 2)], user=bo)
    imported = coding.labels()
    managing.discard(None, study, Coding.objects.all())
    assert coding.labels() == imported
    managing.reinstate(None, coding)
    managing.reopen(bo, coding)
    mark(bo, coding)
    assert coding.labels().intervals == (MARK, *imported.intervals)


def test_a_code_that_only_imported_labels_use_cannot_be_taken_out(study, clips):
    factories.submitted(clips[0], "bo", [("26", 1, 2)])
    codebook.set_codes(study, ["26"])
    with pytest.raises(UserError, match="has labels in this study"):
        codebook.set_codes(study, ["25"])


def test_the_api_gives_an_import_in_the_history_like_any_other_change(clips, bo):
    coding = factories.submitted(clips[0], "bo", [MARK], user=bo)
    (entry,) = factories.client_of(bo).get(f"/api/codings/{coding.pk}/edits/").json()["results"]
    assert (entry["remove"], entry["add"], entry["coded"]["25"]) == ([], [MARK._asdict()], True)


def test_trials_are_planned_again_when_their_recording_has_changed_meanwhile(study, clips):
    trials = [Trial(clips[0], "first", 10, 19)]
    batch = TrialBatch(None, study, trials, overwrite=False)
    add_trials(None, study, trials)
    plan, made = batch.store()
    assert (plan.counts, made) == ({"unchanged": 1}, [])
