import numpy as np
from hypothesis import given, settings

from annotation.domain.agreement.consensus import starting_consensus
from annotation.domain.agreement.disagreements import disagreements
from annotation.domain.labels import PRESENT, UNSCORABLE, Interval
from tests.reliability.codings import AUS, codings, marked, pair

seeded = settings(max_examples=40, derandomize=True, deadline=None)


def test_each_disagreement_gets_its_kind():
    first = marked(("12", 0, 4), ("12", 20, 30, PRESENT, "B"), ("12", 40, 44, PRESENT, "", "L"))
    second = marked(("12", 10, 14), ("12", 22, 30, PRESENT, "D"), ("12", 40, 44), ("12", 60, 69, UNSCORABLE))
    assert [found[1:4] for found in disagreements(pair(first, second), AUS)] == [
        (0, 4, "missed"),
        (10, 14, "extra"),
        (20, 21, "boundary"),
        (22, 30, "intensity"),
        (40, 44, "side"),
        (60, 69, "unscorable"),
    ]


@seeded
@given(codings(), codings())
def test_the_consensus_equals_both_coders_outside_their_disagreements(first, second):
    consensus, found = starting_consensus(first, second), disagreements(pair(first, second), AUS)
    for au in AUS:
        undisputed = np.ones(first.frame_count, bool)
        for item in (item for item in found if item.au == au):
            undisputed[item.onset : item.offset + 1] = False
        agreed = consensus.frames(au)
        for own in (first.frames(au), second.frames(au)):
            settled = undisputed & (own != -1)
            assert (agreed[settled] == own[settled]).all()
        assert not ((agreed == 1) & ((first.frames(au) == 0) | (second.frames(au) == 0))).any()
        assert (agreed == starting_consensus(second, first).frames(au)).all()


def test_the_consensus_keeps_only_the_details_that_nobody_disputes():
    first = marked(("12", 10, 20, PRESENT, "B", "L", 15), ("1", 3, 6))
    second = marked(("12", 12, 16, PRESENT, "C", "L", 15), ("12", 17, 25, PRESENT, "D", "L"))
    assert starting_consensus(first, second).intervals == (
        Interval("1", 3, 6),
        Interval("12", 12, 20, PRESENT, "", "L", 15),
    )


def test_a_cell_holds_only_the_disagreements_behind_its_figure():
    first = marked(("1", 0, 9), ("1", 50, 59), ("12", 80, 90))
    second = marked(("12", 5, 14), ("12", 80, 92), coded=AUS)
    cells = ("first_only", "second_only", "events", "boundary", "confused")
    onsets = [[found.onset for found in disagreements(pair(first, second), AUS, cell)] for cell in cells]
    assert onsets == [[0, 50], [5, 91], [0, 5, 50], [91], [0, 5]]
