import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.assignment import sampling
from annotation.coding import checkout, editing
from annotation.domain.errors import Conflict, NotAllowed
from annotation.domain.excerpts import labels_within
from annotation.domain.labels import STATES, Change, Interval, Labels
from annotation.exports.selection import select
from annotation.models import Clip, Coding
from annotation.studies import studies
from annotation.trials.moving import move_to_subject
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials, remove_trials
from tests.factories import member, submitted
from tests.trials.conftest import ranges, recording


def add(whole, *trials, **options):
    return add_trials(None, whole.study, [Trial(whole, *trial) for trial in trials], **options)[0]


def events(study, name, coder="ana", au="25"):
    coding = Coding.objects.get(clip=study.clips.get(name=name), coder=coder)
    assert coding.labels() == editing.labels_at(coding, coding.revision)
    return [interval[1:4] for interval in coding.labels().lane(au)]


@st.composite
def placed_labels(draw):
    count = draw(st.integers(1, 30))
    intervals = []
    for au in ("25", "26"):
        edges = sorted(draw(st.sets(st.integers(0, count), max_size=6)))
        pairs = zip(edges[::2], edges[1::2], strict=False)
        intervals += [Interval(au, a, b - 1, draw(st.sampled_from(STATES))) for a, b in pairs]
    return Labels(count, tuple(intervals), draw(st.sets(st.sampled_from(["25", "26"])))), draw(
        st.integers(-30, 30)
    )


@given(st.integers(1, 30), st.lists(placed_labels(), max_size=3))
def test_each_frame_keeps_what_the_first_source_that_has_it_says(count, placed):
    for au in ("25", "26"):
        expected = np.full(count, -1)
        for labels, shift in reversed(placed):
            for frame, value in enumerate(labels.frames(au), shift):
                if 0 <= frame < count:
                    expected[frame] = value
        assert labels_within(count, placed).frames(au).tolist() == expected.tolist()


def test_a_recording_with_trials_is_counted_only_in_them_and_they_get_its_labels(study, sitting):
    submitted(sitting, "ana", [("25", 90, 110), ("25", 700, 710)])
    submitted(sitting, "ben", [("25", 195, 205)], kind="second")
    add(sitting, ("heat1", 100, 199), ("heat2", 300, 399))
    assert {clip.name for clip in sampling.codable(study)} == {"heat1", "heat2"}
    exported = [
        (c.clip, c.coder, c.rows[["onset", "offset"]].tolist()) for c in select(None, study, "all").codings
    ]
    assert exported == [
        *(("heat1", "ana", [(0, 10)]), ("heat1", "ben", [(95, 99)])),
        *(("heat2", "ana", []), ("heat2", "ben", [])),
    ]
    add(sitting, ("later", 705, 799))
    assert events(study, "later") == [(0, 5, "present")]


def test_work_under_way_goes_on_in_the_trial_with_its_notes(study, sitting):
    ana = member(study, "ana")
    coding = checkout.open_clip(ana, sitting)
    editing.edit(ana, coding, editing.Ticket(0), Change(add=(Interval("25", 110, 120, apex=115),)))
    coding.notes.create(author=ana, frame=112, text="lips")
    add(sitting, ("heat1", 100, 199))
    mine = checkout.open_clip(ana, study.clips.get())
    assert (mine.status, mine.notes.get().frame) == ("in progress", 12)
    assert mine.labels().intervals == (Interval("25", 10, 20, apex=15),)
    editing.submit(ana, mine, editing.Ticket(mine.revision))
    assert [coding.clip for coding in select(None, study, "curated").codings] == ["heat1"]


def test_the_same_trials_again_change_nothing_even_when_one_was_renamed(study, sitting):
    trials = ("a", 0, 9, {"condition": "pain"}), ("b", 10, 19)
    add(sitting, *trials)
    studies.change_clip(None, study.clips.get(name="a"), name="first")
    before = list(Clip.everything.values())
    assert add(sitting, *trials).counts == {"unchanged": 2}
    assert list(Clip.everything.values()) == before


def test_a_coded_trial_moves_only_when_asked_and_its_labels_stay_on_their_frames(study, sitting):
    add(sitting, ("a", 100, 199), ("b", 300, 399))
    submitted(study.clips.get(name="a"), "ana", [("25", 0, 20)])
    with pytest.raises(Conflict, match="P01/a would be moved"):
        add(sitting, ("a", 110, 209), ("b", 310, 409))
    assert ranges(study) == {"P01/a": (100, 199), "P01/b": (300, 399)}
    add(sitting, ("a", 110, 209), ("b", 310, 409), overwrite=True)
    assert ranges(study) == {"P01/a": (110, 209), "P01/b": (310, 409)}
    assert events(study, "a") == [(0, 10, "present"), (90, 99, "not coded")]
    assert [c.name for c in Clip.everything.filter(is_divided=False).exclude(binned_at=None)] == ["a"]


def test_a_moved_trial_stays_with_the_coder_to_whom_it_was_assigned(study, sitting):
    add(sitting, ("a", 100, 199))
    study.clips.get().codings.create(coder="ana", user=member(study, "ana"), kind="primary", assigned=True)
    add(sitting, ("a", 500, 599))
    assert list(study.clips.get().codings.values_list("coder", "assigned")) == [("ana", True)]


def test_labels_stay_with_their_frames_when_a_log_is_numbered_anew(study, sitting):
    add(sitting, ("1", 0, 9), ("2", 50, 59))
    submitted(study.clips.get(name="2"), "ana", [("25", 3, 4)])
    add(sitting, ("1", 0, 9), ("2", 20, 29), ("3", 50, 59), overwrite=True)
    assert events(study, "3") == [(3, 4, "present")]
    assert not study.clips.get(name="2").codings.exists()


def test_a_trial_that_a_changed_log_lacks_is_kept(study, sitting):
    add(sitting, ("a", 0, 9, {"condition": "pain", "block": "1"}), ("b", 10, 19))
    assert "kept as they are: 1." in add(sitting, ("a", 0, 9, {"condition": "rest"})).notes[0]
    assert [clip.attributes for clip in study.clips.order_by("name")] == [
        {"condition": "rest", "block": "1"},
        {},
    ]


def test_two_sittings_with_the_same_trials_are_told_apart(study, sitting):
    trials = [Trial(whole, "1", 0, 9) for whole in (sitting, recording(study, name="second"))]
    add_trials(None, study, trials)
    assert set(ranges(study)) == {"P01/sitting-1", "P01/second-1"}
    assert add_trials(None, study, trials)[0].counts == {"unchanged": 2}


def test_without_its_trials_a_recording_is_coded_whole_again(study, sitting):
    submitted(sitting, "ana", [("25", 700, 710)])
    add(sitting, ("a", 0, 9))
    assert remove_trials(None, sitting) == 1
    assert events(study, "sitting") == [(700, 710, "present")]
    assert list(ranges(study)) == ["P01/sitting"]


def test_a_trial_that_is_cut_further_gives_way_to_its_pieces(study, sitting):
    add(sitting, ("a", 100, 199, {"condition": "pain"}))
    submitted(trial := study.clips.get(), "ana", [("25", 10, 20)])
    add(trial, ("word", 115, 130), only_new=True)
    assert (study.clips.get().attributes, events(study, "word")) == (
        {"condition": "pain"},
        [(0, 5, "present")],
    )
    assert add(sitting, ("a", 100, 199)).counts == {"unchanged": 1}


def test_only_a_lead_makes_trials(study, sitting):
    with pytest.raises(NotAllowed):
        add_trials(member(study, "ana"), study, [Trial(sitting, "a", 0, 9)])


def test_a_recording_moves_to_another_subject_with_its_trials_labels_and_refusals(study, sitting):
    add(sitting, ("a", 0, 9), ("b", 10, 19))
    submitted(study.clips.get(name="b"), "ana", [("25", 3, 4)])
    studies.save_subject(None, sitting.subject, allows_training=False)
    subject = move_to_subject(None, study.clips.get(name="a"), "P02")
    assert set(ranges(study)) == {"P02/a", "P02/b"}
    assert [(c.subject, c.clip) for c in select(None, study, "curated").codings] == [("P02", "b")]
    assert not study.subjects.get(pk=subject.pk).allows_training
    with pytest.raises(Conflict, match="already a clip P02/sitting"):
        move_to_subject(None, recording(study, "P03"), "P02")
