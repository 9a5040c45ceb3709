"""Times tasks through fcmkit: binding.py inputs FOLDER, or binding.py TASK FOLDER.

The first writes the inputs, which fcm-benches reads too. The second prints the best seconds of a
task on one thread, from data frames in memory to its table.
"""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import fcmkit
import numpy as np
import pandas as pd

from simulate import best_time

CLAMP = {"c0": 1}


def edges(random: np.random.Generator, size: int, count: int) -> pd.DataFrame:
    causes, effects = np.divmod(random.choice(size * size, count, replace=False), size)
    ends = {"from": [f"c{at}" for at in causes], "to": [f"c{at}" for at in effects]}
    return pd.DataFrame({**ends, "weight": random.uniform(-1, 1, count).round(2)})


def write_inputs(folder: Path) -> None:
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.random((200_000, 20)).round(6)).add_prefix("c")
    target = np.sin(6 * rows["c0"]) * rows["c1"] + rows["c2"] + random.normal(0, 0.1, len(rows))
    months = pd.date_range("2010-01-01", periods=120, freq="MS")
    season = np.tile(np.sin(np.arange(120) * np.pi / 6), 500)
    sales = {
        "unique_id": np.repeat([f"s{at}" for at in range(500)], 120),
        "ds": np.tile(months, 500),
    }
    people = [edges(random, 60, 300).assign(map=f"p{at}", team=f"t{at % 2}") for at in range(200)]
    answers = random.choice(["VL", "L", "M", "H", "VH"], (300, 1000))
    tables = {
        "map": edges(random, 150, 3000),
        "panel": pd.concat(people),
        "rows": rows.assign(y=target.round(6)),
        "sales": pd.DataFrame({**sales, "y": 20 + 5 * season + random.normal(size=60_000)}),
        "survey": pd.DataFrame(answers, columns=[f"c{at} -> d{at % 40} (+)" for at in range(1000)]),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)


def task(name: str, folder: Path) -> Callable[[], object]:
    drawn, panel = (
        fcmkit.read_map(folder / "map.csv"),
        fcmkit.Panel(folder / "panel.csv", by="team"),
    )
    rows, survey = pd.read_csv(folder / "rows.csv"), pd.read_csv(folder / "survey.csv")
    sales = pd.read_csv(folder / "sales.csv", parse_dates=["ds"])
    inputs, some = rows.drop(columns="y"), rows[:20_000]
    model = fcmkit.Regressor().fit(inputs[:20_000], some["y"])
    tasks: dict[str, Callable[[], object]] = {
        "simulate": lambda: drawn.simulate(scenarios=inputs[:50_000]).state,
        "check": lambda: drawn.check(sweep=5).table,
        "solve": lambda: drawn.solve({"c1": 0.99}, ["c2", "c3", "c4"]).table,
        "convert": lambda: drawn.save(folder / "python.mmp"),
        "describe": lambda: panel.describe().table,
        "aggregate": lambda: panel.aggregate(learn=True),
        "uncertainty": lambda: panel.uncertainty(CLAMP).table,
        "sensitivity": lambda: panel.sensitivity(CLAMP).table,
        "compare": lambda: panel.compare(CLAMP).table,
        "report": lambda: panel.report(clamp=CLAMP).html,
        "elicit": lambda: fcmkit.elicit(survey).table,
        "learn": lambda: fcmkit.learn(inputs).table,
        "fit": lambda: fcmkit.Regressor().fit(inputs, rows["y"]),
        "predict": lambda: model.predict(inputs),
        "evaluate": lambda: fcmkit.evaluate(some, "y", baseline="linear").table,
        "explain": lambda: model.explain(some).table,
        "forecast": lambda: fcmkit.forecast(sales, 12).table,
        "stream": lambda: fcmkit.stream(some, "y").table,
    }
    return tasks[name]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    fcmkit.set_config(threads=1, progress=False)
    if sys.argv[1] == "inputs":
        write_inputs(Path(sys.argv[2]))
    else:
        print(best_time(task(sys.argv[1], Path(sys.argv[2]))))
