"""Which links a network has: K2 within a frame and BIC across time (sections 4.2.1 and 4.2.2).

A row of data is two frames side by side, the earlier first. Each holds the phoneme and then the AUs.
`links[node, column]` says whether that column is a parent of that node of the later frame.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

MAX_WITHIN, MAX_ACROSS = 3, 2
PHONEME = 0


def best_parents(
    score: Callable[[list[int]], float], given: list[int], candidates: Iterable[int], most: int
) -> list[int]:
    """Add to `given` whichever candidate raises the score most, until none does or `most` were added."""
    parents, best = given, score(given)
    left = [candidate for candidate in candidates if candidate not in given]
    for _ in range(min(most, len(left))):
        challenger, candidate = max((score([*parents, candidate]), candidate) for candidate in left)
        if challenger <= best + 1e-9:
            break
        parents, best = [*parents, candidate], challenger
        left.remove(candidate)
    return parents


def learn_links(pairs: np.ndarray) -> np.ndarray:
    """K2 takes the nodes in order. Then every node gets its own past, and BIC adds to that.

    The earlier phoneme may be a parent of the later one only. That keeps a step of exact inference a
    product of two small matrices, and BIC would charge 1,560 parameters or more to give an AU both.
    """
    import pandas as pd
    from pgmpy.structure_score import BIC, K2

    width = pairs.shape[1] // 2
    table = pd.DataFrame(pairs, columns=[str(column) for column in range(2 * width)])
    k2, bic = K2(table), BIC(table)

    def local(score: K2 | BIC, node: int, parents: list[int]) -> float:
        return score.local_score(str(width + node), tuple(map(str, sorted(parents))))

    links = np.zeros((width, 2 * width), bool)
    for node in range(width):
        within = best_parents(partial(local, k2, node), [], range(width, width + node), MAX_WITHIN)
        links[node, best_parents(partial(local, bic, node), [*within, node], range(1, width), MAX_ACROSS)] = (
            True
        )
    return links


def without_time(links: np.ndarray) -> np.ndarray:
    return links & (np.arange(links.shape[1]) >= len(links))


def with_expert_links(links: np.ndarray) -> np.ndarray:
    """Muscles move before the sound is made, so each AU also leads to the next frame's phoneme."""
    links = links.copy()
    links[PHONEME, : len(links)] = True
    return links
