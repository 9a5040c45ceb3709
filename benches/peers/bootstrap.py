"""Times batched NumPy on resampled panels: bootstrap.py FILE MAPS CONCEPTS SAMPLES.

It prints the seconds, and the mean width of the intervals.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray

maps, size, samples = (int(word) for word in sys.argv[2:5])
panel = np.fromfile(sys.argv[1]).reshape(maps, size * size)


def interval(changes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Percentiles, with the end of a long tail moved out as fcm moves it."""
    low, high = np.quantile(changes, [0.025, 0.975], axis=0)
    centred, deviation = changes - changes.mean(axis=0), changes.std(axis=0)
    skewness = (centred * centred * centred).mean(axis=0) / np.maximum(deviation**3, 1e-300)
    shift = (1.96**2 + 2) / 6 * skewness.clip(-2, 2) * deviation
    return np.array([low + shift.clip(max=0), high + shift.clip(min=0)])


def resample() -> NDArray[np.float64]:
    counts = np.random.default_rng(0).multinomial(maps, np.full(maps, 1 / maps), samples)
    weights = (counts / -maps @ panel).reshape(samples, size, size)
    # The baseline and the scenario share each product, which is faster than two.
    state = np.full((samples, 2, size), 0.5)
    state[:, 1, 0] = 1.0
    while True:
        following = 0.8 / (1.0 + np.exp(state @ weights)) + 0.1
        following[:, 1, 0] = 1.0
        if np.abs(following - state).max() <= 1e-9:
            return interval(following[:, 1] - following[:, 0])
        state = following


times = []
for _ in range(5):
    start = time.perf_counter()
    low, high = resample()
    times.append(time.perf_counter() - start)
print(min(times), np.mean(high - low))
