"""Prints tables of fcmkit beside FCMpy, NumPy and river's forest, on one thread."""

import contextlib
import importlib.util
import io
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import fcmkit
import fcmkit.river
import numpy as np
import pandas as pd
from river import datasets, forest, preprocessing

from simulate import Array, best_time, finish_sigmoid

ROUNDS = 3
TOLERANCE = 1e-9


def header(title: str, *columns: str) -> None:
    print(f"\n{title}:\n\n| {' | '.join(columns)} |\n|{'---:|' * len(columns)}")


def in_turns(*rivals: Callable[[], object]) -> list[float]:
    times = [[best_time(rival) for rival in rivals] for _ in range(ROUNDS)]
    return [min(own) for own in zip(*times, strict=True)]


def fcmpy_simulator() -> Any:  # noqa: ANN401
    """Its package's first file imports TensorFlow, which its simulator has no use for."""
    package = importlib.util.find_spec("fcmpy")
    assert package is not None
    sys.modules["fcmpy"] = importlib.util.module_from_spec(package)
    return importlib.import_module("fcmpy.simulator.simulator").FcmSimulator()


def one_scenario(size: int) -> None:
    random, names = np.random.default_rng(size), [f"c{at}" for at in range(size)]
    drawn = random.uniform(-1, 1, (size, size)) * (random.random((size, size)) < 5 / size)
    weights, start = pd.DataFrame(drawn, names, names), dict.fromkeys(names, 0.0) | {"c0": 1.0}
    settings = {
        "transfer": "sigmoid",
        "inference": "mKosko",
        "thresh": 1e-3,
        "iterations": 50,
        "l": 1,
    }
    theirs = partial(
        fcmpy_simulator().simulate, initial_state=start, weight_matrix=weights, **settings
    )
    own_settings = {"preset": "fcmpy", "start": 0}
    again = partial(fcmkit.Map(weights).with_settings(**own_settings).simulate, set={"c0": 1})

    def first() -> object:
        return fcmkit.Map(weights).simulate(set={"c0": 1}, preset="fcmpy", start=0).state

    with contextlib.redirect_stdout(io.StringIO()):
        assert np.allclose(again().state, theirs().iloc[-1], rtol=0, atol=1e-12)
        peer, *own = in_turns(theirs, lambda: again().state, first)
    figures = " | ".join(f"{1e6 * time:.0f} | {peer / time:.0f}×" for time in own)
    print(f"| {size} | {1e6 * peer:.0f} | {figures} |")


def batch(size: int) -> None:
    random = np.random.default_rng(size)
    # Scaled so that every run settles.
    weights = random.uniform(-1, 1, (size, size)) * min(1, 4 / size**0.5)
    starts, negated = random.random((10_000, size)), -weights
    states, raw, following = (np.empty_like(starts) for _ in range(3))
    ours = partial(fcmkit.Map(weights).simulate, starts=starts, rule="classic", tolerance=TOLERANCE)

    def theirs(steps: int | None) -> Array:
        """Without a number of steps, it tests whether all runs have settled."""
        now, then = states, following
        np.copyto(now, starts)
        for _ in range(steps or 1000):
            np.matmul(now, negated, out=raw)
            finish_sigmoid(raw, then)
            now, then = then, now
            if (
                steps is None
                and np.abs(np.subtract(now, then, out=raw), out=raw).max() <= TOLERANCE
            ):
                break
        return now

    steps = int(ours().steps.max())
    assert np.allclose(ours().state, theirs(None), rtol=0, atol=1e-8)
    own, *peers = in_turns(lambda: ours().state, partial(theirs, None), partial(theirs, steps))
    figures = " | ".join(f"{1e3 * peer:.1f} | {peer / own:.2f}×" for peer in peers)
    print(f"| {size} | {steps} | {1e3 * own:.1f} | {figures} |")


def row_by_row(name: str, rows: list[tuple[dict[Any, Any], Any]]) -> None:
    def run(model: Any) -> tuple[float, float]:  # noqa: ANN401
        began, squares = time.perf_counter(), 0.0
        for x, y in rows:
            squares += (model.predict_one(x) - y) ** 2
            model.learn_one(x, y)
        return time.perf_counter() - began, (squares / len(rows)) ** 0.5

    rounds = [
        (
            run(fcmkit.river.Regressor()),
            run(preprocessing.StandardScaler() | forest.ARFRegressor(seed=0)),
        )
        for _ in range(ROUNDS)
    ]
    (own, own_error), (peer, peer_error) = (min(each) for each in zip(*rounds, strict=True))
    speeds = f"{len(rows) / own:,.0f} | {len(rows) / peer:,.0f} | {peer / own:.0f}×"
    print(
        f"| {name} | {speeds} | {own_error:.2f} | {peer_error:.2f} | {np.std([y for _, y in rows]):.2f} |"
    )


def main() -> None:
    warnings.simplefilter("ignore")
    fcmkit.set_config(threads=1, progress=False)
    title = "One scenario under FCMpy's conventions, to a labelled state"
    header(
        title, "Concepts", "FCMpy, µs", "fcmkit, µs", "Speed-up", "With a new map, µs", "Speed-up"
    )
    for size in (10, 20, 64):
        one_scenario(size)
    title = "10,000 starts to their fixed points, as a frame"
    peers = ("NumPy, ms", "Speed-up", "NumPy told the steps, ms", "Speed-up")
    header(title, "Concepts", "Steps", "fcmkit, ms", *peers)
    for size in (10, 20, 50, 100):
        batch(size)
    title = (
        "The river regressor beside river's adaptive forest, each row predicted and then learned"
    )
    errors = ("RMSE", "The forest's", "The mean's")
    header(title, "Stream", "Rows a second", "The forest's", "Speed-up", *errors)
    row_by_row("Friedman, 10 inputs", list(datasets.synth.Friedman(seed=0).take(5000)))
    row_by_row("Approval ratings, 6 inputs", list(datasets.TrumpApproval()))


if __name__ == "__main__":
    main()
