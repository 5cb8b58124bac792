from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.domain import packing
from annotation.domain.labels import Interval, Labels

FRAMES = 30
CODES = ("1", "12", "M55", "EAD101", "AU18i", "gaze_away", "взгляд")


@st.composite
def any_labels(draw):
    intervals = [
        Interval(code, onset, after - 1, intensity=draw(st.sampled_from(packing.INTENSITY_NAMES)))
        for code in draw(st.sets(st.sampled_from(CODES)))
        for onset, after in pairwise(sorted(draw(st.sets(st.integers(0, FRAMES), max_size=4))))
    ]
    return Labels(FRAMES, tuple(intervals))


@settings(max_examples=40, derandomize=True)
@given(st.lists(any_labels(), min_size=1, max_size=4), st.lists(st.sampled_from(CODES), unique=True))
def test_every_way_of_reading_snapshots_finds_each_codes_own_intervals(codings, asked):
    snapshots = [packing.pack(labels) for labels in codings]
    for labels, packed in zip(codings, snapshots, strict=True):
        assert packing.unpack(memoryview(packed), FRAMES, ()) == labels
        assert packing.repack(packing.rows(packed)) == packed
    together = np.concatenate([packing.rows(packed) for packed in snapshots])
    rows, sizes, columns = packing.joined([memoryview(packed) for packed in snapshots], asked)
    assert sizes == [len(labels.intervals) for labels in codings]
    for column, code in enumerate(asked):
        onsets = [i.onset for labels in codings for i in labels.lane(code)]
        assert rows["onset"][columns == column].tolist() == onsets
        assert together["onset"][together["au"] == packing.au_number(code)].tolist() == onsets


def test_the_stored_bytes_of_a_snapshot_with_a_studys_own_code_never_change():
    labels = Labels(9, (Interval("EAD101", 2, 3), Interval("12", 4, 5, intensity="B")))
    rows = "0000020000" + "04000000" + "05000000" + "ffffffff" + "0100000000" + "02000000" + "03000000"
    assert packing.pack(labels) == b"\xff12 EAD101\0" + bytes.fromhex(rows + "ffffffff")
