import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

from models_app.ml.methods.meng2018 import bayesian, chain, structure
from models_app.ml.methods.meng2018.bayesian import (
    DynamicNetwork,
    Evidence,
    StaticNetwork,
    learn_tables,
    likelihoods,
)

PHONEMES, WIDTH = 3, 4
SIZES = (PHONEMES, 2, 2, 2)
# A phoneme and three AUs, by frame. -1 was not measured.
MEASURED = np.array([[0, 1, 0, 0], [2, 1, -1, 1], [-1, -1, -1, -1], [1, 0, 1, 1], [-1, 0, 0, 1]])


def linked(*parents):
    return np.array([np.isin(range(2 * WIDTH), columns) for columns in parents])


LINKS = linked([0], [1, 3, 4], [2, 5], [1, 3, 4, 6])


def random_tables(rng, links):
    tables = []
    for node, parents in enumerate(links):
        table = (
            rng.random([s if parents[c] or c == WIDTH + node else 1 for c, s in enumerate(SIZES * 2)]) ** 3
        )
        tables.append(table / table.sum(axis=WIDTH + node, keepdims=True))
    return tables


def pgmpy_posteriors(tables_by_frame, measurements):
    """Each AU at each frame, from the network unrolled over all frames with its measurement nodes."""
    network, evidence = DiscreteBayesianNetwork(), {}

    def add(name, parents, table):
        network.add_node(name)
        network.add_edges_from((parent, name) for parent in parents)
        *cards, card = table.shape
        network.add_cpds(TabularCPD(name, card, table.reshape(-1, card).T, parents, cards))

    for frame, tables in enumerate(tables_by_frame):
        names = [f"{node} at {when}" for when in (frame - 1, frame) for node in range(WIDTH)]
        for node, table in enumerate(tables):
            *parents, name = (name for name, size in zip(names, table.shape, strict=True) if size > 1)
            add(name, parents, table.squeeze())
            add(f"measured {name}", [name], measurements[node])
            if MEASURED[frame, node] >= 0:
                evidence[f"measured {name}"] = int(MEASURED[frame, node])
    query = VariableElimination(network).query
    return np.array(
        [
            [query([f"{au} at {frame}"], evidence).values[1] for au in (1, 2, 3)]
            for frame in range(len(MEASURED))
        ]
    )


@pytest.mark.parametrize(
    ("links", "block"),
    [(None, 2), (LINKS, 9), (structure.with_expert_links(LINKS), 9), (LINKS, 2), (LINKS, 4)],
)
def test_posteriors_equal_pgmpys_on_the_unrolled_network(monkeypatch, links, block):
    monkeypatch.setattr(chain, "FRAMES_A_BLOCK", block)
    monkeypatch.setattr(bayesian, "FRAMES_A_LANE", 2)
    rng = np.random.default_rng(0)
    first = random_tables(rng, structure.without_time(LINKS))
    later = first if links is None else random_tables(rng, links)
    measurements = [rng.dirichlet(np.ones(size), size) for size in SIZES]
    phonemes, *aus = map(likelihoods, measurements, MEASURED.T)
    network = StaticNetwork(first) if links is None else DynamicNetwork(StaticNetwork(first), later)

    ours = network.posteriors(Evidence(phonemes, np.stack(aus, axis=1)))

    assert ours == pytest.approx(pgmpy_posteriors([first, *[later] * 4], measurements), abs=1e-6)


def planted_pairs(count=4000):
    """The first AU follows the phoneme, the second copies the first a frame late, and the third is noise."""
    rng = np.random.default_rng(0)
    phoneme = np.repeat(rng.integers(PHONEMES, size=count // 4), 4)
    first = (phoneme == 2) ^ (rng.random(count) < 0.2)
    second = np.roll(first, 1) ^ (rng.random(count) < 0.05)
    frames = np.column_stack([phoneme, first, second, rng.random(count) < 0.3]).astype(np.int8)
    return np.hstack([frames[:-1], frames[1:]])


def test_k2_and_bic_find_the_planted_links_and_leave_noise_alone():
    links = structure.learn_links(planted_pairs())
    assert np.flatnonzero(links[0]).tolist() == [0]
    assert np.flatnonzero(links[1]).tolist() == [1, WIDTH]
    assert links[2, 1]
    assert np.flatnonzero(links[3]).tolist() == [3]


def test_with_many_frames_a_table_is_the_frequencies():
    pairs = planted_pairs()
    table = learn_tables(pairs, linked([], [4], [], []), PHONEMES)[1].squeeze()
    frequencies = [pairs[pairs[:, 4] == phoneme, 5].mean() for phoneme in range(PHONEMES)]
    assert table[:, 1] == pytest.approx(frequencies, abs=1e-3)


def test_a_phoneme_never_heard_lasts_like_others_and_leaves_an_au_at_its_usual_rate():
    pairs = planted_pairs()
    phoneme, _, _, noise = map(np.squeeze, learn_tables(pairs, linked([0], [], [], [4]), PHONEMES + 1))
    assert phoneme[3, 3] == pytest.approx(phoneme[0, 0], abs=0.06)
    assert phoneme.min() > 0
    assert noise[3, 1] == pytest.approx(0.3, abs=0.03)


def test_a_long_run_of_unlikely_evidence_does_not_underflow():
    rng = np.random.default_rng(0)
    first = StaticNetwork(random_tables(rng, structure.without_time(LINKS)))
    evidence = Evidence(np.full((3000, PHONEMES), 1e-6), np.tile([1e-9, 1e-3], (3000, 3, 1)))
    assert DynamicNetwork(first, random_tables(rng, LINKS)).posteriors(evidence).min() > 0.9
