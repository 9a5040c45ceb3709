"""Prints how fcmkit.dask's time and memory go with the number of workers, on this machine."""

import importlib
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import dask.dataframe as dd
import fcmkit
import fcmkit.dask
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

from binding_peers import header
from jobs import edges


def run_of(seed: int, rows: int) -> pd.DataFrame:
    values = np.random.default_rng(seed).random((20, rows))
    values[1:, 1:] += 0.5 * values[:-1, :-1]
    return pd.DataFrame(values.T / 1.5).add_prefix("c").assign(run=seed)


def sales_of(seed: int) -> pd.DataFrame:
    keys, months = np.divmod(np.arange(250 * 120), 120)
    values = (
        20 + 5 * np.sin(months * np.pi / 6) + np.random.default_rng(seed).normal(size=len(keys))
    )
    return pd.DataFrame({"unique_id": keys + 250 * seed, "ds": months, "y": values})


def tasks() -> dict[str, Callable[[], object]]:
    random = np.random.default_rng(0)
    drawn = fcmkit.Map(edges(random, 100, 2000))
    rows, many = (dd.from_map(run_of, range(parts), rows=100_000) for parts in (20, 200))
    model = fcmkit.fit(run_of(0, 20_000), "c5", ignore="run")
    clamps = dd.from_map(run_of, range(20), rows=25_000).drop(columns="run")
    return {
        "`simulate`, 500,000 scenarios on 100 concepts": lambda: (
            fcmkit.dask.simulate(drawn, scenarios=clamps)["c50"].mean().compute()
        ),
        "`uncertainty`, 50,000 samples": lambda: fcmkit.dask.uncertainty(
            drawn, {"c0": 1}, samples=50_000
        ),
        "`predict`, 2 million rows": lambda: fcmkit.dask.predict(model, rows).mean().compute(),
        "`forecast`, 2,000 series": lambda: fcmkit.dask.forecast(
            dd.from_map(sales_of, range(8)), 12
        ),
        "`learn`, 20 million rows of 20 columns": lambda: fcmkit.dask.learn(many, run="run"),
    }


def warm_up() -> None:
    warnings.simplefilter("ignore")
    importlib.import_module("fcmkit.dask")


def peak_bytes() -> int:
    """Linux alone tells it apart from that of the process which started this one."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def measure(workers: int, work: Callable[[], object]) -> tuple[float, float]:
    """The seconds, and the greatest worker's peak in megabytes."""
    options = {"n_workers": workers, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(**options, dashboard_address="127.0.0.1:0") as local, Client(local) as client:
        client.run(warm_up)
        began = time.perf_counter()
        work()
        seconds = time.perf_counter() - began
        peaks = client.run(peak_bytes)
    return seconds, max(peaks.values()) / 1e6


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    columns = ("Task", "One worker, s", "Two, s", "Speed-up", "A worker's peak, MB")
    header("Workers of one thread each, as processes on this machine", *columns)
    for name, work in tasks().items():
        (one, _), (two, peak) = measure(1, work), measure(2, work)
        print(f"| {name} | {one:.1f} | {two:.1f} | {one / two:.2f}× | {peak:.0f} |")
