from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from sklearn.metrics import confusion_matrix

from annotation.domain.agreement import statistics
from annotation.domain.agreement.tally import TOLERANCES, tally
from annotation.domain.clock import FrameClock
from annotation.domain.labels import NOT_CODED, PRESENT, UNSCORABLE, Labels, spans_of
from tests.reliability.codings import (
    AUS,
    FRAMES,
    codings,
    marked,
    pair,
    scored_frames,
    summary_of,
    uneven_clock,
)

seeded = settings(max_examples=40, derandomize=True, deadline=None)


@seeded
@given(codings(), codings())
def test_counts_and_intensities_equal_those_taken_frame_by_frame(first, second):
    sums = tally([pair(first, second)], AUS)
    for column, au in enumerate(AUS):
        one, other, scored = scored_frames(first, second, au)
        table = confusion_matrix(one, other, labels=[True, False]).ravel() - [0, 0, 0, (~scored).sum()]
        assert sums.counts[0, column].tolist() == table.tolist()
        assert sums.frames[0, column, 4:].sum() == (~scored).sum()
        grades = np.column_stack([first.intensities(au), second.intensities(au)])
        expected = statistics.rating_moments(grades[grades.all(axis=1)]).sum(0)
        assert sums.intensity[0, column].tolist() == expected.tolist()


def matched_by_search(one, other):
    overlaps = [
        (max(a[0], b[0]) - min(a[1], b[1]), max(a[0], b[0]), a, b)
        for a, b in product(spans_of(one), spans_of(other))
        if max(a[0], b[0]) <= min(a[1], b[1])
    ]
    matches = []
    for *_, a, b in sorted(overlaps):
        if all(a != mine and b != theirs for mine, theirs in matches):
            matches.append((a, b))
    return matches


@seeded
@given(codings(), codings())
def test_events_errors_and_tolerances_equal_a_plain_search_on_a_variable_rate(first, second):
    clock = uneven_clock()
    sums = tally([pair(first, second, clock)], AUS)
    for column, au in enumerate(AUS):
        one, other, _ = scored_frames(first, second, au)
        matches = matched_by_search(one, other)
        assert sums.events[0, column].tolist() == [
            ndimage.label(one)[1],
            ndimage.label(other)[1],
            len(matches),
        ]
        errors = np.reshape(
            [np.subtract(clock.seconds_of(*b), clock.seconds_of(*a)) for a, b in matches], (-1, 2)
        )
        assert sums.errors[0, column] == pytest.approx([*errors.sum(0), *abs(errors).sum(0)])
        beside = ndimage.binary_dilation(one & other)
        for forgiven, limit in zip(sums.forgiven[0, column], TOLERANCES.values(), strict=True):
            for frames, alone in zip(forgiven, (one & ~other, other & ~one), strict=True):
                close = [(a, b) for a, b in spans_of(alone) if beside[a : b + 1].any()]
                assert frames == sum(
                    b - a + 1 for a, b in close if np.ptp(clock.seconds_of(a, b)) <= limit + 0.001
                )


@seeded
@given(codings(), codings())
def test_the_facs_index_and_confusions_equal_a_plain_search(first, second):
    frames = [scored_frames(first, second, au)[:2] for au in AUS]
    indices = []
    for start, last in spans_of(np.any(frames, axis=(0, 1))):
        within = [(one[start : last + 1], other[start : last + 1]) for one, other in frames]
        agreed = sum(len(matched_by_search(*lane)) for lane in within)
        indices.append(2 * agreed / sum(len(spans_of(side)) for lane in within for side in lane))
    lone = [
        [[(a, b) for a, b in spans_of(lane[side]) if not lane[1 - side][a : b + 1].any()] for lane in frames]
        for side in (0, 1)
    ]
    met = [[sum(a <= d and c <= b for (a, b), (c, d) in product(x, y)) for y in lone[1]] for x in lone[0]]
    sums = tally([pair(first, second)], AUS)
    assert (sums.facial_events, sums.index_sum) == (len(indices), pytest.approx(sum(indices)))
    assert sums.confused.tolist() == met


@seeded
@given(codings(), codings())
def test_swapping_the_coders_changes_no_statistic(first, second):
    forward, back = summary_of([pair(first, second)]), summary_of([pair(second, first)])
    assert (forward.facs_index, forward.confused) == (back.facs_index, back.confused)
    for one, other in zip(forward.aus.values(), back.aus.values(), strict=True):
        for name in ("mcc", "kappa", "f1", "icc3", "icc2", "event_agreement", "onset_error", "offset_error"):
            assert getattr(one, name) == pytest.approx(getattr(other, name))
        assert (one.first_only, one.tolerance) == (other.second_only, other.tolerance)


def part(labels, start, after):
    inside = [i.cut(start, after - 1) for i in labels.intervals if i.onset < after and i.offset >= start]
    moved = tuple(i._replace(onset=i.onset - start, offset=i.offset - start) for i in inside)
    return Labels(after - start, moved, labels.coded)


@seeded
@given(codings(), codings(), st.integers(1, FRAMES - 1))
def test_splitting_a_clip_in_two_changes_no_frame_statistic(first, second, cut):
    halves = [pair(part(first, *ends), part(second, *ends)) for ends in ((0, cut), (cut, FRAMES))]
    whole, split = tally([pair(first, second)], AUS), tally(halves, AUS)
    assert (whole.frames[0] == split.frames.sum(0)).all()
    assert (whole.intensity[0] == split.intensity.sum(0)).all()
    if not any(labels.frames(au)[cut] == 1 for labels in (first, second) for au in AUS):
        assert (whole.events[0] == split.events.sum(0)).all()
        assert whole.forgiven[0].tolist() == split.forgiven.sum(0).tolist()
        assert whole.index_sum == pytest.approx(split.index_sum)


def test_thousands_of_clips_tallied_together_equal_each_alone():
    kinds = [
        pair(marked(("12", 90, 99), ("1", 0, 3)), marked(("12", 95, 99), coded=AUS)),
        pair(marked(("12", 0, 4), frames=7), marked(("12", 0, 6), frames=7)),
    ]
    together, alone = tally(iter(kinds * 2000), AUS), [tally([kind], AUS) for kind in kinds]
    for name in ("frames", "forgiven", "events", "errors"):
        assert getattr(together, name)[-2:] == pytest.approx(
            np.concatenate([getattr(t, name) for t in alone])
        )
    assert together.facial_events == 2000 * sum(t.facial_events for t in alone)


def test_the_facs_index_of_the_worked_example_is_three_quarters():
    aus = ["1", "2", "5", "6", "12"]
    first, second = (marked(*((au, 10, 20) for au in some), coded=aus) for some in (aus, aus[2:]))
    assert summary_of([pair(first, second)], aus).facs_index == 0.75


def test_a_constant_bias_in_intensity_shows_only_in_the_second_icc():
    first, second = (
        marked(*(("12", n, n, PRESENT, grade) for n, grade in enumerate(grades)))
        for grades in ("ABCD", "BCDE")
    )
    result = summary_of([pair(first, second)]).aus["12"]
    assert (result.icc3, result.icc2, result.first_events) == (1.0, pytest.approx(0.7692, abs=5e-5), 1)


def test_uncoded_and_unscorable_frames_are_left_out_and_counted_apart():
    first = marked(("12", 0, 9), ("12", 50, 59, UNSCORABLE))
    second = marked(("12", 0, 4, NOT_CODED), ("12", 5, 9), ("12", 50, 59))
    result = summary_of([pair(first, second)]).aus
    assert (result["12"].mcc, result["12"].not_coded, result["12"].unscorable) == (1.0, 5, 10)
    assert result["1"].undefined["mcc"] == "No frame was scored by both coders."


@pytest.mark.parametrize(("rate", "first_perfect"), [(60, "1/30"), (59.94, "1/30"), (25, "1/6"), (5, "1/2")])
def test_tolerances_are_in_seconds(rate, first_perfect):
    late_by_two = pair(marked(("12", 10, 30)), marked(("12", 12, 30)), FrameClock.steady(100, rate))
    curve = summary_of([late_by_two]).aus["12"].tolerance
    assert next(name for name, scores in curve.items() if scores.f1 == 1) == first_perfect


def test_every_undefined_value_has_a_reason():
    for result in summary_of([pair(marked(("12", 0, 9)), marked(("12", 20, 29)))]).aus.values():
        assert {name for name, value in vars(result).items() if value is None} == set(result.undefined)
        assert all(result.undefined.values())


def test_the_bootstrap_resamples_clips_only_when_subjects_are_few():
    pairs = [pair(marked(("12", 10, 30)), marked(("12", 10 + n, 30))) for n in range(8)]
    many, few = summary_of(pairs), summary_of(pairs[:7])
    assert (many.resampled, few.resampled) == ("subjects", "clips")
    assert many.aus["12"].mcc_low < many.aus["12"].mcc < many.aus["12"].mcc_high
    assert summary_of(pairs[:4]).aus["12"].undefined["mcc_low"] == "It was marked in fewer than 5 clips."


def test_perfect_agreement_is_called_good_only_when_there_is_enough_of_it():
    same = pair(marked(("12", 10, 30)), marked(("12", 10, 30)))
    verdicts = [summary_of([same] * clips).aus["12"].verdict for clips in (1, 6, 30)]
    assert verdicts == ["too little data", "not yet certain", "good"]
