"""Times the classic sigmoid rule in NumPy or scipy.sparse, on inputs that fcm-benches wrote.

Usage: simulate.py dense|sparse FOLDER CONCEPTS STEPS. Prints the best time in seconds, and
writes the final states to FOLDER/states for the caller to compare with its own.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[np.float64]


def best_time(work: Callable[[], object], seconds: float = 1.0) -> float:
    """The least time of as many calls as fit in so many seconds, and at least one."""
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def finish_sigmoid(negated: Array, out: Array) -> None:
    """The weights are negated beforehand, which saves a pass."""
    np.exp(negated, out=negated)
    negated += 1.0
    np.reciprocal(negated, out=out)


def time_dense(negated: Array, starts: Array, steps: int, states: Array) -> float:
    raw = np.empty_like(starts)

    def work() -> None:
        np.copyto(states, starts)
        for _ in range(steps):
            np.matmul(states, negated, out=raw)
            finish_sigmoid(raw, states)

    return best_time(work)


def time_sparse(
    incoming: sparse.csr_array, starts: Array, steps: int, states: Array, width: int
) -> float:
    def work() -> None:
        for first in range(0, len(starts), width):
            block = np.ascontiguousarray(starts[first : first + width].T)
            for _ in range(steps):
                finish_sigmoid(incoming @ block, block)
            states[first : first + width] = block.T

    return best_time(work)


def negated_incoming(folder: Path, size: int) -> sparse.csr_array:
    """The weights with their signs turned, and a row for each effect."""
    edges = np.fromfile(folder / "edges").reshape(-1, 3)
    causes, effects = edges[:, 0].astype(np.int32), edges[:, 1].astype(np.int32)
    return sparse.csr_array((-edges[:, 2], (effects, causes)), shape=(size, size))


def main() -> None:
    kind, folder = sys.argv[1], Path(sys.argv[2])
    size, steps = int(sys.argv[3]), int(sys.argv[4])
    incoming = negated_incoming(folder, size)
    starts = np.fromfile(folder / "starts").reshape(-1, size)
    states = np.empty_like(starts)
    if kind == "dense":
        seconds = time_dense(np.ascontiguousarray(incoming.toarray().T), starts, steps, states)
    else:
        # The peer gets whichever block of scenarios suits it best.
        widths = (16, 64, len(starts))
        seconds = min(time_sparse(incoming, starts, steps, states, width) for width in widths)
    states.tofile(folder / "states")
    print(seconds)


if __name__ == "__main__":
    main()
