"""The scores of many clips at once, against plain arithmetic on each frame."""

import math
import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain import packing
from annotation.domain.errors import UserError
from annotation.domain.labels import Interval, Labels
from annotation.domain.results.combinations import PSPI_CODES, parse_combination, parse_combinations
from annotation.domain.results.icc import agreement_of
from annotation.domain.results.names import variable_names
from annotation.domain.results.scores import means_of, totals_of
from annotation.domain.results.timeline import Packed, Timeline, Times

CODES = (*PSPI_CODES, "gaze_away", "AU18i")
UNGRADED = math.nan
STATES = [("present", grade) for grade in ("", *"ABCDE")] + [
    ("unscorable", ""),
    ("not coded", ""),
    None,
    None,
]


def weakest(*levels):
    return 0 if 0 in levels else UNGRADED if any(map(math.isnan, levels)) else min(levels)


def strongest(*levels):
    return UNGRADED if any(map(math.isnan, levels)) else max(levels)


def graded(level, wanted):
    return None if math.isnan(level) else level if level in wanted else 0


# Each gives a frame's level from those of the codes that it names. None cannot be scored.
RULES = {
    "gaze_away": (["gaze_away"], lambda a: a),
    "6+7": (["6", "7"], weakest),
    "6 or AU18i": (["6", "AU18i"], strongest),
    "4 without 6 or 7": (["4", "6", "7"], lambda a, b, c: a if b == c == 0 else 0),
    "4 at C or more": (["4"], lambda a: graded(a, (3, 4, 5))),
    "4C": (["4"], lambda a: graded(a, (3,))),
    "4 + (9 or 10)": (["4", "9", "10"], lambda a, b, c: weakest(a, strongest(b, c))),
    "PSPI": (PSPI_CODES, lambda a, b, c, d, e, f: a + strongest(b, c) + strongest(d, e) + (f != 0)),
}


@st.composite
def clips(draw):
    """Labels, and the edges of frames of uneven length."""
    chance = np.random.default_rng(draw(st.integers(0, 10**6)))
    count, intervals = draw(st.integers(1, 30)), []
    states = draw(st.sampled_from([STATES, STATES[1:6] + [None] * 3]))
    for code in CODES:
        for onset, after in pairwise(sorted(set(chance.integers(0, count + 1, chance.integers(7)).tolist()))):
            if state := states[chance.integers(len(states))]:
                intervals.append(Interval(code, onset, after - 1, *state))
    coded = [code for code in CODES if chance.random() < 0.95]
    return Labels(count, tuple(intervals), coded), np.cumsum(chance.choice([20, 40, 100], count + 1))


def frames_of(labels, milliseconds, text, bin_ms):
    """For each frame: its bin, start, length, level, and whether an event starts in it."""
    codes, rule = RULES[text]
    before = None
    for n, (start, end) in enumerate(pairwise((milliseconds - milliseconds[0]).tolist())):
        states = [labels.frames(code)[n] for code in codes]
        given = [
            (int(labels.intensities(c)[n]) or UNGRADED) if s else 0
            for c, s in zip(codes, states, strict=True)
        ]
        level = rule(*given) if min(states) >= 0 else None
        yield (
            (start + end) // 2 // (bin_ms or 10**9),
            start / 1000,
            (end - start) / 1000,
            level,
            bool(level and not before),
        )
        before = level


def plainly(stretches, mean_of_all):
    """The scores of these stretches of frames, pooled."""
    frames = [frame for stretch in stretches for frame in stretch if frame[3] is not None]
    if not frames:
        return [0, *[math.nan] * 7]
    present = [(length, level) for _, _, length, level, _ in frames if level]
    scorable, seconds = sum(frame[2] for frame in frames), sum(length for length, _ in present)
    onsets = [[start for _, start, _, _, begins in stretch if begins] for stretch in stretches]
    events, firsts = sum(map(len, onsets)), [own[0] for own in onsets if own]
    latency = sum(firsts) / len(firsts) if firsts else math.nan
    mean = sum(length * level for length, level in present) / (scorable if mean_of_all else seconds or 1)
    peak = strongest(0, *(level for _, level in present))
    return [scorable, events, 60 * events / scorable, seconds, seconds / scorable, latency, peak, mean]


@pytest.mark.parametrize("text", RULES)
@given(st.lists(clips(), min_size=1, max_size=4), st.sampled_from([None, 30, 250]), st.booleans())
def test_scores_are_those_of_counting_frame_by_frame(text, some, bin_ms, pooled):
    combination = parse_combination(text, CODES)
    timeline = Timeline([Packed(one.frame_count, one.coded, packing.pack(one)) for one, _ in some], CODES)
    times = Times([edges / 1000 for _, edges in some])
    bins = times.bins(bin_ms and bin_ms / 1000)
    stretches = {}
    for clip, (labels, edges) in enumerate(some):
        for frame in frames_of(labels, edges, text, bin_ms):
            stretches.setdefault((clip, frame[0]), []).append(frame)
    assert list(zip(bins.clips.tolist(), bins.numbers.tolist(), strict=True)) == list(stretches)
    rows = np.unique(bins.numbers, return_inverse=True)[1] if pooled else np.arange(len(stretches))
    totals = totals_of(combination.steps(timeline.steps), times, bins, combination.is_pspi)
    for row, scores in enumerate(totals.pooled(rows, rows.max() + 1).scores()):
        members = [stretch for stretch, own in zip(stretches.values(), rows, strict=True) if own == row]
        assert scores.tolist() == pytest.approx(plainly(members, combination.is_pspi), abs=1e-5, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("au 6 and AU07", "AU6 + AU7"),
        ("6 7", "AU6 + AU7"),
        ("4>=c", "AU4 at C or more"),
        ("4 at least 3 but not GAZE_AWAY", "AU4 at C or more without gaze_away"),
        ("4C or more or 18i", "AU4 at C or more or AU18i"),
        ("4c+6", "AU4 at C + AU6"),
        ("wince = 4, 6 without 7, 9", "AU4 + AU6 without AU7 or AU9"),
        ("pspi", "PSPI"),
    ],
)
def test_a_combination_is_read_as_people_write_it(text, reading):
    assert str(parse_combination(text, CODES)) == str(parse_combination(reading, CODES)) == reading


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("6+", "A code is missing"),
        ("6+12", "does not code AU12"),
        ("smile", "“smile” is not a FACS code or a code of this study"),
        ("4+6 or 7", "two ways"),
        ("4 without 6+7", "two ways"),
        ("au4 = 6+7", "already means"),
        ("PSPI", "PSPI needs AU43"),
        ("4+" * 200, "at most 300"),
    ],
)
def test_a_combination_that_cannot_be_counted_says_why(text, problem):
    with pytest.raises(UserError, match=problem):
        parse_combinations([text], [code for code in CODES if code != "43"])


WORDS = [*"46+,()=C ", ">=", " or ", " without ", " at ", " or more", "AU", "gaze_away", "PSPI"]


@given(st.lists(st.sampled_from(WORDS), max_size=7).map("".join))
def test_any_text_is_refused_or_reads_back_as_the_same_frames(text):
    try:
        combination = parse_combination(text, CODES)
    except UserError:
        return
    again = parse_combination(str(combination), CODES)
    assert (again.needed, again.without) == (combination.needed, combination.without)


@given(st.lists(st.text(max_size=90) | st.sampled_from(["by", "a", "A", "a_2", "é" * 40, "x-1", "x -1"])))
def test_column_names_are_distinct_and_fit_for_spss(wanted):
    names = variable_names(wanted)
    assert len({name.casefold() for name in names}) == len(wanted)
    for name in names:
        assert name[0].isalpha() and re.fullmatch(r"\w*[^\W_]", name)
        assert len(name.encode()) <= 64 and name.upper() != "BY"


def test_the_icc_is_that_of_shrout_and_fleiss():
    ratings = [
        [9, 2, 5, 8],
        [6, 1, 3, 2],
        [8, 4, 6, 8],
        [7, 1, 2, 6],
        [10, 5, 6, 9],
        [6, 2, 4, 7],
        [1, np.nan, 1, 1],
    ]
    assert agreement_of(np.array(ratings)) == pytest.approx((6, 0.2898, 0.019, 0.761, 0.7148), abs=5e-4)


def test_scores_that_never_vary_have_no_icc_and_equal_ones_have_1():
    assert agreement_of(np.full((5, 2), 0.1)).absolute is None
    assert agreement_of(np.array([[0.1, 0.1], [0.3, 0.3], [0.7, 0.7]])).absolute == 1


def test_a_mean_leaves_out_what_is_missing():
    means = means_of(np.array([1, 3, np.nan, 5, np.nan]), np.array([0, 0, 0, 1, 2]), 3)
    assert np.array_equal(means, [[2, 5, np.nan], [1, np.nan, np.nan], [2, 1, 0]], equal_nan=True)
