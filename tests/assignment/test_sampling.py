from collections import Counter

import pytest

from annotation.domain.sampling import Stratum, sample

LOTS = {key: Stratum(key // 40, (key % 4 == 0,)) for key in range(400)}


def one_at_a_time(lots, share, seed):
    earlier, drawn = [], set()
    for key, lot in lots.items():
        drawn |= sample(earlier, {key: lot}, share, f"{seed} {key}")
        earlier.append((lot, key in drawn))
    return drawn


@pytest.mark.parametrize(
    "drawn", [sample([], LOTS, 0.1, "a"), sample([], LOTS, 0.1, "b"), one_at_a_time(LOTS, 0.1, "c")]
)
def test_the_share_holds_overall_and_for_each_subject_and_tag(drawn):
    subjects, tags = (Counter(LOTS[key][part] for key in drawn) for part in (0, 1))
    assert abs(len(drawn) - 40) <= 1
    assert all(abs(subjects[subject] - 4) <= 1 for subject in range(10))
    assert abs(tags[(True,)] - 10) <= 1


def test_the_seed_decides_the_draw():
    assert sample([], LOTS, 0.1, "a") == sample([], LOTS, 0.1, "a") != sample([], LOTS, 0.1, "b")


def test_every_clip_of_a_batch_has_about_the_same_chance():
    lots = {key: Stratum(key // 15) for key in range(20)}
    times = Counter(key for seed in range(1000) for key in sample([], lots, 0.2, str(seed)))
    assert all(150 < times[key] < 250 for key in lots)


def test_shares_of_none_and_all_are_exact():
    assert (sample([], LOTS, 0, "a"), sample([], LOTS, 1, "a")) == (set(), set(LOTS))
