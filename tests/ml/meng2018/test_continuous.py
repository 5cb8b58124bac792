from itertools import pairwise, product

import numpy as np
import pytest
from scipy.linalg import expm

from annotation.domain.phones import PHONES
from annotation.domain.speech import Segment, Speech
from models_app.ml.methods.meng2018 import chain, continuous, intensities, recogniser
from models_app.ml.methods.meng2018.chain import combinations
from models_app.ml.methods.meng2018.continuous import ContinuousNetwork, Measurement
from models_app.ml.methods.meng2018.intensities import Intensities, Path

STATES = list(product(range(4), range(3)))
TIMES = np.array([0.02, 0.06, 0.1, 0.13, 0.2, 0.21, 0.5, 0.9, 0.93])
# One change falls on a frame's time, and for a while nothing is measured.
MEASURED = Path(np.array([0, 0.05, 0.1, 0.15, 0.3, 0.6, 0.91]), np.array([0, 1, 2, 0, -1, 1, 2]))


def random_model():
    rng = np.random.default_rng(0)
    others = 1 - np.eye(3)
    rates = Intensities(
        combinations(2),
        rng.dirichlet(np.ones(12)).reshape(4, 3),
        20 * rng.random((4, 3, 4)) ** 3 * (1 - np.eye(4))[:, None],
        rng.choice([0, 15.0], (4, 3, 3)) * others,
        5 * rng.random((4, 3)),
        rng.random((3, 3)) * others,
        2 * rng.random((4, 3)),
    )
    return rates, Measurement(40 * rng.random((3, 3, 3)) ** 3 * others, rng.dirichlet(np.ones(3), 3))


def amalgamated(rates):
    q = np.zeros((12, 12))
    for (i, (aus, phoneme)), (j, (next_aus, next_phoneme)) in product(enumerate(STATES), repeat=2):
        if phoneme == next_phoneme:
            q[i, j] = rates.aus[aus, phoneme, next_aus]
        elif aus == next_aus:
            spread = rates.spread[aus, phoneme] * rates.usual[phoneme, next_phoneme]
            q[i, j] = rates.counted[aus, phoneme, next_phoneme] + spread * rates.pull[aus, next_phoneme]
    return q - np.diag(q.sum(axis=1))


def by_matrix_exponential(rates, measurement):
    phonemes = [phoneme for _, phoneme in STATES]
    moments = sorted({*TIMES, *MEASURED.times[1:]})
    steps, before = [], -1
    for start, end in pairwise(moments):
        now = MEASURED.values[MEASURED.times <= start][-1]
        weights, q = np.ones(12), amalgamated(rates)
        if now >= 0:
            q -= np.diag(measurement.intensities[phonemes, now].sum(axis=1))
            if before != now:
                weights = (
                    measurement.table[phonemes, now]
                    if before < 0
                    else measurement.intensities[phonemes, before, now]
                )
        steps.append(np.diag(weights) @ expm(q * (end - start)))
        before = now
    posteriors = []
    for time in TIMES:
        split = moments.index(time)
        past = np.linalg.multi_dot([rates.start.ravel(), np.eye(12), *steps[:split]])
        joint = past * np.linalg.multi_dot([np.eye(12), *steps[split:], np.ones(12)])
        posteriors.append(joint.reshape(4, 3).sum(axis=1) @ rates.states / joint.sum())
    return np.array(posteriors)


@pytest.mark.parametrize(("block", "longest"), [(100, 100), (2, 100), (4, 3)])
def test_posteriors_equal_those_of_the_matrix_exponential(monkeypatch, block, longest):
    monkeypatch.setattr(chain, "FRAMES_A_BLOCK", block)
    monkeypatch.setattr(continuous, "MAX_EXPECTED_STEPS", longest)
    model = random_model()
    ours = ContinuousNetwork(*model).posteriors(MEASURED, TIMES)
    assert ours == pytest.approx(by_matrix_exponential(*model), abs=1e-6)


def sampled(rates, seconds):
    """The AU and phoneme paths of one long run of the process."""
    rng, q = np.random.default_rng(1), amalgamated(rates)
    onward = (q.clip(0) / -q.diagonal()[:, None]).cumsum(axis=1)
    times, states = [0], [0]
    while times[-1] < seconds:
        times.append(times[-1] + rng.exponential(-1 / q[states[-1], states[-1]]))
        states.append(np.searchsorted(onward[states[-1]], rng.random()))
    return tuple(Path(np.array(times), values) for values in np.array(STATES)[states].T)


def test_the_joint_network_recovers_the_intensities_that_made_its_data():
    rates, _ = random_model()
    learned = intensities.joint_intensities(intensities.count([sampled(rates, 2000)], 2, 3))
    assert amalgamated(learned) == pytest.approx(amalgamated(rates), rel=0.1, abs=0.5)


def test_the_factored_network_finds_which_au_drives_which():
    aus = np.zeros((4, 3, 4))
    for state in range(4):
        aus[state, :, state ^ 2] = 2, 4, 8
        aus[state, :, state ^ 1] = 1 if state in (0, 3) else 12
    rates = random_model()[0]._replace(aus=aus)
    found = intensities.count([sampled(rates, 1000)], 2, 3)
    links = intensities.factored_links(found)
    assert links.tolist() == [[False, False], [True, False]]
    standard_error = np.sqrt(aus / found.seconds[:, :, None])
    assert (np.abs(intensities.factored_intensities(found, links).aus - aus) <= 4 * standard_error).all()


def test_when_an_au_and_a_phoneme_change_at_once_the_au_goes_first():
    aus = intensities.au_path(np.array([[0], [1], [1]]), np.array([0, 0.1, 0.2, 0.3]), False)
    found = intensities.count([(aus, Path(np.array([0, 0.3 - 0.2]), np.array([0, 1])))], 1, 2)
    assert np.argwhere(found.au_changes).tolist() == [[0, 0, 1]]
    assert np.argwhere(found.phoneme_changes).tolist() == [[1, 0, 1]]
    assert found.seconds == pytest.approx(np.array([[0.1, 0], [0, 0.2]]))


def test_separate_au_nodes_change_in_turn_with_the_ending_first():
    path = intensities.au_path(np.array([[0, 1], [1, 0]]), np.array([0, 0.06, 0.12]), True)
    assert path.values.tolist() == [0b01, 0b00, 0b10, -1]
    assert path.times == pytest.approx([0, 0.05, 0.07, 0.12])


def test_time_that_was_not_scored_or_not_heard_is_not_counted():
    aus = intensities.au_path(np.array([[0], [-1], [1], [1]]), np.arange(5.0), False)
    found = intensities.count([(aus, Path(np.array([0, 3.5]), np.array([0, -1])))], 1, 2)
    assert found.seconds.tolist() == [[1, 0], [1.5, 0]]
    assert not found.au_changes.any()
    assert not found.phoneme_changes.any()


SPEECH = Speech(
    phones=(Segment("B", 0.1, 0.2000001), Segment("IY1", 0.2000003, 0.4), Segment("spn", 0.6, 0.7))
)


def test_a_tier_becomes_a_path_in_which_gaps_are_silence_and_noise_is_unknown():
    path = recogniser.phoneme_path(SPEECH, 0)
    assert path.times.tolist() == [0, 0.1, 0.2, 0.4, 0.6, 0.7]
    assert [PHONES[value] if value >= 0 else "?" for value in path.values] == [
        "SIL",
        "B",
        "IY",
        "SIL",
        "?",
        "SIL",
    ]


def test_one_tier_gives_a_table_that_allows_for_wrong_phonemes_and_shifted_boundaries():
    table = recogniser.confusion([(SPEECH, np.arange(0.002, 0.5, 0.01))])
    heard = dict(zip(PHONES, table[PHONES.index("B")], strict=True))
    assert table.sum(axis=1) == pytest.approx(1)
    assert 0.93 > heard["B"] > heard["IY"] > heard["ZH"] > 0
