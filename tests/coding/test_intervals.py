from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain import packing
from annotation.domain.errors import UserError
from annotation.domain.labels import (
    PROVENANCES,
    STATES,
    Change,
    Interval,
    Labels,
    join_spans,
    replay,
    spans_of,
)
from annotation.domain.protocol import apply_protocol

FRAMES = 40
AUS = ("1", "12", "25", "M55")


@st.composite
def any_labels(draw):
    intervals = []
    for au in AUS:
        edges = sorted(draw(st.sets(st.integers(0, FRAMES), max_size=7)))
        for onset, after in pairwise(edges):
            if draw(st.booleans()):
                details = st.tuples(
                    st.sampled_from(STATES),
                    st.sampled_from(packing.INTENSITY_NAMES),
                    st.sampled_from(packing.SIDE_NAMES),
                    st.none() | st.integers(onset, after - 1),
                    st.sampled_from(PROVENANCES),
                )
                intervals.append(Interval(au, onset, after - 1, *draw(details)))
    return Labels(FRAMES, tuple(intervals), draw(st.frozensets(st.sampled_from(AUS))))


@given(any_labels())
def test_packed_labels_come_back_unchanged(labels):
    assert packing.unpack(packing.pack(labels), FRAMES, labels.coded) == labels


def test_the_stored_bytes_of_a_submission_never_change():
    labels = Labels(300, (Interval("M55", 2, 258, "unscorable", "E", "G", 3, "corrected"),))
    assert packing.pack(labels).hex() == "9b01050703" + "02000000" + "02010000" + "03000000"


@given(st.lists(any_labels(), min_size=1, max_size=4))
def test_replaying_stored_changes_gives_the_last_labels(history):
    changes = [a.change_to(b) for a, b in zip([Labels(FRAMES), *history], history, strict=False)]
    assert replay(FRAMES, (Change.from_json(change.to_json()) for change in changes)) == history[-1]


@given(any_labels(), any_labels())
def test_an_overlay_replaces_exactly_the_frames_that_it_covers(under, over):
    result = under.overlaid(over.intervals)
    for au in AUS:
        expected = np.where(over.frames_outside(au), under.frames(au), over.frames(au))
        assert result.frames(au).tolist() == expected.tolist()


@given(any_labels())
def test_events_are_the_runs_of_present_frames(labels):
    for au in AUS:
        assert labels.events(au) == spans_of(labels.frames(au) == 1)


def test_spans_that_touch_or_nest_are_joined():
    assert join_spans([(7, 9), (0, 4), (1, 2), (5, 5)]) == [(0, 5), (7, 9)]


def test_absent_not_coded_and_unscorable_are_three_things():
    labels = Labels(
        4, (Interval("1", 0, 0), Interval("1", 1, 1, "unscorable"), Interval("1", 2, 2, "not coded")), {"1"}
    )
    assert labels.frames("1").tolist() == [1, -2, -1, 0]
    assert labels.frames("2").tolist() == [-1] * 4


@pytest.mark.parametrize(
    ("intervals", "cause"),
    [
        ([("25", 5, 4)], "AU25 at frames 5-4 ends before it starts"),
        ([("25", 5, 10)], "outside the clip"),
        ([("25", 1, 5), ("25", 5, 7)], "AU25 at frames 5-7 overlaps AU25 at frames 1-5"),
        ([("3", 1, 5)], "not a FACS code"),
        ([("25", 1, 5, "present", "F")], "intensity"),
        ([("25", 1, 5, "present", "", "", 6)], "apex"),
    ],
)
def test_a_bad_interval_is_named(intervals, cause):
    with pytest.raises(UserError, match=cause):
        Labels(10, tuple(Interval(*interval) for interval in intervals))


def test_speech_masks_the_jaw_only_under_the_standard_protocol():
    labels = Labels(6, (Interval("25", 0, 3), Interval("18", 0, 3), Interval("50", 2, 4)), {"18", "25", "50"})
    aus = ["18", "25", "50"]
    standard = apply_protocol(labels, aus, standard=True)
    assert standard.frames("25").tolist() == [1, 1, -1, -1, -1, 0]
    assert standard.lane("18") == labels.lane("18")
    assert apply_protocol(labels, aus, standard=False) == labels


def test_a_hidden_region_is_unscorable():
    labels = apply_protocol(
        Labels(3, (Interval("70", 1, 1),), {"4", "12"}), ["4", "12", "70"], standard=False
    )
    assert (labels.frames("4").tolist(), labels.frames("12").tolist()) == ([0, -2, 0], [0, 0, 0])
