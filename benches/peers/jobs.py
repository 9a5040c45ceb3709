"""The survey's inputs, and its jobs through fcmkit and scikit-learn.

`jobs.py inputs FOLDER ROWS COLUMNS` writes the inputs, with so many times the usual rows and
columns. `jobs.py fcmkit FOLDER` and `jobs.py sklearn FOLDER` print the seconds of each job in
FOLDER/jobs.json, on one thread, from data frames in memory.
"""

import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fcmkit
import numpy as np
import pandas as pd
from sklearn import discriminant_analysis, ensemble, linear_model, neighbors, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from simulate import best_time

CLAMP = {"c0": 1}
SECONDS_OF_REPEATS = 0.1


def edges(random: np.random.Generator, size: int, count: int) -> pd.DataFrame:
    """A ring, so that every concept is there, and random edges."""
    ring = np.arange(size) * size + (np.arange(size) + 1) % size
    others = random.permutation(np.setdiff1d(np.arange(size * size), ring))[: count - size]
    causes, effects = np.divmod(np.concatenate([ring, others]), size)
    ends = {"from": [f"c{at}" for at in causes], "to": [f"c{at}" for at in effects]}
    weights = random.uniform(0.1, 1, count) * random.choice([-1, 1], count)
    return pd.DataFrame({**ends, "weight": weights.round(2)})


def observations(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    """Skewed columns that share two factors, and a target that bends."""
    factors = np.random.default_rng(7).normal(0, 0.5, (2, columns))
    values = random.gamma(4, 0.5, (rows, columns)) + random.normal(size=(rows, 2)) @ factors
    target = np.tanh(values[:, 0] - 2) * values[:, 1] + np.abs(values[:, 2] - values[:, 3])
    noisy = target + random.normal(0, 0.4, rows)
    return pd.DataFrame(values).add_prefix("c").assign(y=noisy).round(5)


def with_classes(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(y=np.array(["low", "mid", "high"])[np.digitize(table["y"], [0.3, 1.8])])


def run(random: np.random.Generator, rows: int, weights: pd.DataFrame) -> pd.DataFrame:
    names = list(dict.fromkeys(weights["from"]))
    matrix = weights.pivot(index="from", columns="to", values="weight").loc[names, names]
    gains, states = 3 * matrix.fillna(0).to_numpy(), random.normal(0, 0.04, (rows, len(names)))
    for row in range(rows):
        states[row] += 1 / (1 + np.exp((0.5 - states[row - 1]) @ gains))
    return pd.DataFrame(states, columns=names).round(5)


def history(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    week = random.normal(0, 6, (7, columns))[np.arange(rows) % 7]
    noise = random.normal(size=(2, rows, columns))
    values = pd.DataFrame(300 + week + noise[0].cumsum(0) + 3 * noise[1]).add_prefix("c").round(2)
    values.insert(0, "day", pd.date_range("2001-03-05", periods=rows))
    return values


def trips(random: np.random.Generator, count: int, channels: int) -> pd.DataFrame:
    kinds, steps = np.arange(count).repeat(50) % 3, np.tile(np.arange(50), count)
    phases = random.uniform(0, 6, (count, channels)).repeat(50, axis=0)
    waves = np.sin((steps * (1 + kinds) / 6)[:, None] + phases)
    values = pd.DataFrame(waves + random.normal(0, 0.2, waves.shape)).add_prefix("c").round(4)
    names = [f"t{at // 50}" for at in range(len(values))]
    return values.assign(trip=names, y=np.array(["a", "b", "c"])[kinds])


def write_inputs(folder: Path, rows: int, columns: int) -> None:
    random = np.random.default_rng(20)
    table, test = (observations(random, 1000 * rows, 10 * columns) for _ in range(2))
    prior, size = edges(random, 10 * columns, 30 * columns), 40 * columns
    pool = edges(random, size, 6 * size)
    people = [
        pool.sample(frac=0.4, random_state=at).assign(map=f"p{at}", team=f"t{at % 2}")
        for at in range(30 * rows)
    ]
    questions = [f"c{at} -> d{at % 40} (+)" for at in range(100 * columns)]
    answers = random.choice(["VL", "L", "M", "H", "VH"], (30 * rows, len(questions)))
    features = table.drop(columns="y")
    tables = {
        "map": edges(random, size, 3 * size * rows),
        "sparse": edges(random, size, 3 * size),
        "scenarios": pd.DataFrame(random.random((5000 * rows, 4)).round(3)).add_prefix("c"),
        "panel": pd.concat(people),
        "survey": pd.DataFrame(answers, columns=questions),
        "numbers": table,
        "classes": with_classes(table),
        "test": with_classes(test),
        "blanks": features.mask(random.random(features.shape) < 0.05),
        "prior": prior,
        "run": run(random, 200 * rows, prior),
        "ranges": pd.DataFrame({"concept": features.columns, "low": -1, "high": 2}),
        "history": history(random, 500 * rows, 3 * columns),
        "trips": trips(random, 30 * rows, 2 * columns),
    }
    for name, frame in tables.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    for site in range(5 * rows):
        noisy = prior.assign(weight=(prior["weight"] * random.uniform(0.5, 1, len(prior))).round(3))
        noisy.to_csv(folder / f"site{site}.csv", index=False)


class Jobs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tables = {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}
        self.panel = fcmkit.Panel(folder / "panel.csv", by="team")
        self.maps = {name: fcmkit.Map(self.tables[name]) for name in ("map", "sparse", "prior")}
        self.sites = [fcmkit.read_map(path) for path in folder.glob("site*.csv")]
        self.model = fcmkit.fit(self.tables["classes"], "y")

    def through_fcmkit(self, task: str, entry: str | None, form: str) -> Callable[[], object]:
        tables, drawn, panel = self.tables, self.maps["map"], self.panel
        table = tables["numbers" if form == "numbers" else "classes"]
        named: dict[str, Any] = {"method" if task == "learn" else "model": entry} if entry else {}
        if form == "ordered":
            named["split"] = "blocked"
        if form in ("prior", "goal"):
            named["prior"] = self.maps["prior"]
        if form == "goal":
            named["goal"] = {"c1": (0.6, 0.7)}
        jobs: dict[str, Callable[[], object]] = {
            "simulate": lambda: self.maps["sparse"].simulate(scenarios=tables["scenarios"]).table,
            "check": lambda: drawn.check().table,
            "solve": lambda: drawn.solve({"c1": 0.99}, ["c0", "c3", "c4"]).table,
            "revise": lambda: drawn.revise("c0=1: c1 changes by >=0.01").table,
            "convert": lambda: drawn.save(self.folder / "python.xlsx", force=True),
            "describe": lambda: panel.describe().table,
            "aggregate": panel.aggregate,
            "uncertainty": lambda: panel.uncertainty(CLAMP).table,
            "sensitivity": lambda: panel.sensitivity(CLAMP).table,
            "compare": lambda: panel.compare(CLAMP).table,
            "report": lambda: panel.report(clamp=CLAMP).html,
            "elicit": lambda: fcmkit.elicit(tables["survey"]).table,
            "learn": lambda: fcmkit.learn(tables["run"], **named).table,
            "share": lambda: fcmkit.share(tables["run"], tables["ranges"], reveal_rows=True),
            "federate": lambda: fcmkit.federate(self.sites).table,
            "fit": lambda: fcmkit.fit(table, "y", **named),
            "predict": lambda: self.model.predictions(tables["test"]),
            "evaluate": lambda: fcmkit.evaluate(table, "y").table,
            "test": lambda: fcmkit.evaluate(
                table, "y", test=tables["test"], baseline="trivial", **named
            ),
            "explain": lambda: self.model.explain(tables["test"]).table,
            "fill": lambda: fcmkit.fill(tables["blanks"]).table,
            "bias": lambda: fcmkit.bias(table, "y").table,
            "series": lambda: fcmkit.fit_series(tables["trips"], "y", series="trip", **named),
            "cluster": lambda: fcmkit.cluster(tables["trips"], series="trip", target="y").table,
            "forecast": lambda: fcmkit.forecast(tables["history"], 12, **named).table,
            "stream": lambda: fcmkit.stream(table, "y", **named).table,
        }
        return jobs[task]

    def through_sklearn(self, task: str, entry: str | None, form: str) -> Callable[[], object]:
        """Fits and predicts as `evaluate --test` does, with settings like ours."""
        peers = {
            "knn": neighbors.KNeighborsClassifier(10, weights="distance"),
            "kernel-svm": svm.SVC(gamma="auto"),
            "linear-svm": svm.LinearSVC(loss="hinge"),
            "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
            "tree": tree.DecisionTreeClassifier(),
            "forest": ensemble.RandomForestClassifier(),
            "linear": linear_model.RidgeClassifierCV(),
        }
        model = make_pipeline(StandardScaler(), peers[entry or ""])
        table, test = self.tables["classes"], self.tables["test"]
        features, test_features = table.drop(columns="y"), test.drop(columns="y")
        return lambda: model.fit(features, table["y"]).score(test_features, test["y"])


def main() -> None:
    warnings.simplefilter("ignore")
    fcmkit.set_config(threads=1, progress=False)
    mode, folder = sys.argv[1], Path(sys.argv[2])
    if mode == "inputs":
        write_inputs(folder, int(sys.argv[3]), int(sys.argv[4]))
        return
    jobs = Jobs(folder)
    through = jobs.through_sklearn if mode == "sklearn" else jobs.through_fcmkit
    for job in json.loads((folder / "jobs.json").read_text()):
        print(best_time(through(**job), SECONDS_OF_REPEATS))


if __name__ == "__main__":
    main()
