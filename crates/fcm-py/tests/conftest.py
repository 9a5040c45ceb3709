import io
import json
import os
import shutil
import subprocess
import sys

# Without it, scikit-learn skips one of its checks. It must be set before SciPy is imported.
os.environ["SCIPY_ARRAY_API"] = "1"

import numpy as np
import pandas as pd
import pytest

import fcmkit

EXAMPLES = (
    "lake lake-scenarios traffic boom-bust ponds ponds-sketch blooms birds visitors pump alarm "
    "village village-people lake-ranges survey boats permits"
).split()


class Command:
    """The `fcm` command, in the test's folder."""

    def run(self, *args):
        line = [sys.executable, "-m", "fcmkit", *map(str, args)]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    def text(self, *args):
        done = self.run(*args)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *args):
        return json.loads(self.text(*args, "--format", "json"))

    def table(self, *args):
        return read(io.StringIO(self.text(*args, "--format", "csv")))


def read(file, **options):
    return pd.read_csv(file, float_precision="round_trip", **options)


@pytest.fixture
def fcm(tmp_path, monkeypatch):
    """It also makes the test's folder the current one, with the examples in it."""
    monkeypatch.chdir(tmp_path)
    for name in EXAMPLES:
        shutil.copy(fcmkit.example(name), tmp_path)
    return Command()


@pytest.fixture
def lake():
    return fcmkit.read_map(fcmkit.example("lake"))


@pytest.fixture
def blooms():
    table = read(fcmkit.example("blooms"))
    return table.drop(columns="Bloom"), table["Bloom"]


def long_sales(series, rows=48, seed=0):
    """As statsforecast has them."""
    random, months = np.random.default_rng(seed), np.arange(rows)
    times = pd.date_range("2020-01-01", periods=rows, freq="MS")
    each = [
        pd.DataFrame({"unique_id": key, "ds": times, "y": level + 5 * np.sin(months * np.pi / 6)})
        for key, level in zip(series, random.uniform(20, 90, len(series)), strict=True)
    ]
    table = pd.concat(each, ignore_index=True)
    return table.assign(y=table["y"] + random.normal(size=len(table)))


RANGES = {"a": (0, 1), "b": (0, 1), "c": (0, 1)}


def site_rows(seed, people=60):
    """Four visits of each person, under a map in which a raises b and b lowers c."""
    random, weights = np.random.default_rng(seed), np.array([[0, 2, 0], [0, 0, -2], [0, 0, 0]])
    states = [random.uniform(size=(people, 3))]
    for _ in range(3):
        following = 1 / (1 + np.exp(-(states[-1] - 0.5) @ weights))
        states.append(following + random.normal(0, 0.05, following.shape))
    rows = pd.DataFrame(np.stack(states, axis=1).reshape(-1, 3), columns=list(RANGES))
    return rows.assign(patient=[f"{seed}-{row // 4}" for row in range(len(rows))])


def distance(first, second):
    """The largest difference in a weight."""
    return float((first.weights - second.weights).abs().max(axis=None))
