"""Times a permutation test of two groups of maps in NumPy: compare.py FILE MAPS PERMUTATIONS TYPE.

The groups are the even and the odd maps. TYPE is that of the products, such as float32.
It prints the seconds, and the overall p.
"""

import math
import sys
import time

import numpy as np
from numpy.typing import NDArray

maps, permutations = (int(word) for word in sys.argv[2:4])
panel = np.fromfile(sys.argv[1]).reshape(maps, -1)
precision = np.dtype(sys.argv[4])
BLOCK = 500


def share_from(statistics: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    below = np.searchsorted(np.sort(statistics), values)
    return np.asarray(1.0 - below / len(statistics))


def test(
    measures: NDArray[np.float64], members: NDArray[np.floating]
) -> tuple[float, NDArray[np.float64]]:
    weights = measures[:, (measures != measures[0]).any(axis=0)]
    weights = weights - weights.mean(axis=0)
    squares, degrees = (weights**2).sum(axis=0), maps - 1
    logarithms = np.log(squares / degrees)
    excess = logarithms.var(ddof=1) - 2 / degrees - 2 / degrees**2
    prior = min(2 / max(excess, 1e-9), 2 * degrees)
    divisors = squares + prior * np.exp(logarithms.mean())
    scaled, factors = (weights / np.sqrt(divisors)).astype(precision), divisors.astype(precision)

    largest, summed = np.empty(len(members)), np.empty(len(members))
    for first in range(0, len(members), BLOCK):
        between = members[first : first + BLOCK] @ scaled
        between *= between
        largest[first : first + BLOCK] = between.max(axis=1)
        summed[first : first + BLOCK] = between @ factors
    least = np.minimum(share_from(largest, largest), share_from(summed, summed))
    return float(np.mean(least <= least[0])), share_from(largest, (members[0] @ scaled) ** 2)


def compare() -> float:
    members = np.tile(np.arange(maps, dtype=precision) % 2, (permutations + 1, 1))
    members[1:] = np.random.default_rng(0).permuted(members[1:], axis=1)
    strengths = np.abs(panel).reshape(maps, math.isqrt(panel.shape[1]), -1)
    centrality = strengths.sum(axis=1) + strengths.sum(axis=2)
    concepts, edges = (centrality > 0).sum(axis=1), (panel != 0).sum(axis=1)
    test(np.hstack([centrality > 0, centrality]), members)
    test(np.column_stack([concepts, edges, edges / concepts**2]), members)
    return test(panel, members)[0]


times = []
for _ in range(3):
    start = time.perf_counter()
    p = compare()
    times.append(time.perf_counter() - start)
print(min(times), p)
