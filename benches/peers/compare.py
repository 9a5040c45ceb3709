"""Times a permutation test of two groups of maps in NumPy: compare.py FILE MAPS PERMUTATIONS.

The groups are the even and the odd maps. It prints the seconds, and the overall p.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray

maps, permutations = (int(word) for word in sys.argv[2:4])
panel = np.fromfile(sys.argv[1]).reshape(maps, -1)
BLOCK = 500


def share_from(statistics: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    below = np.searchsorted(np.sort(statistics), values)
    return np.asarray(1.0 - below / len(statistics))


def test() -> tuple[float, NDArray[np.float64]]:
    weights = panel[:, panel.any(axis=0)]
    weights = weights - weights.mean(axis=0)
    squares, degrees = (weights**2).sum(axis=0), maps - 1
    logarithms = np.log(squares / degrees)
    excess = logarithms.var(ddof=1) - 2 / degrees - 2 / degrees**2
    prior = min(2 / max(excess, 1e-9), 2 * degrees)
    divisors = squares + prior * np.exp(logarithms.mean())
    scaled, factors = (weights / np.sqrt(divisors)).astype(np.float32), divisors.astype(np.float32)

    members = np.tile(np.arange(maps, dtype=np.float32) % 2, (permutations + 1, 1))
    members[1:] = np.random.default_rng(0).permuted(members[1:], axis=1)
    largest, summed = np.empty(len(members)), np.empty(len(members))
    for first in range(0, len(members), BLOCK):
        between = members[first : first + BLOCK] @ scaled
        between *= between
        largest[first : first + BLOCK] = between.max(axis=1)
        summed[first : first + BLOCK] = between @ factors
    least = np.minimum(share_from(largest, largest), share_from(summed, summed))
    return float(np.mean(least <= least[0])), share_from(largest, (members[0] @ scaled) ** 2)


times = []
for _ in range(3):
    start = time.perf_counter()
    p, _edges = test()
    times.append(time.perf_counter() - start)
print(min(times), p)
