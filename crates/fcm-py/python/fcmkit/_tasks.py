"""The commands that fit, test and stream a model on a whole table."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from . import _native, _tables
from ._estimators import Classifier, Regressor, estimator_of
from ._files import load
from ._keywords import Named, items, names, table_keywords
from ._maps import Map, optional_map
from ._predicting import Predicting
from ._results import Result
from ._sites import named_sites
from ._tables import Path, Table, text_of
from .errors import InputError


class StreamResult(Result):
    """A stream's result. Its `table` has each row's prediction from before that was learned."""

    def __init__(self, answer: _native.Answer, model: Classifier | Regressor) -> None:
        super().__init__(answer)
        self.model = model


class MergeResult(Result):
    """The joint `model` of several sites. Its `table` has a row for each."""

    def __init__(self, answer: _native.Answer, model: Classifier | Regressor) -> None:
        super().__init__(answer)
        self.model = model


def fit(
    data: Table, target: str | Sequence[str], *, prior: "Map | Table" = None, **options: object
) -> Classifier | Regressor:
    """Fit a model to predict some of a table's columns from the others.

    Parameters
    ----------
    **options
        The flags of `fcm fit`, such as `model`, `task`, `tune`, `weight`, `group` and `ignore`,
        and the model's own settings.
    """
    keywords = {"target": names(target), **table_keywords(options)}
    model = _native.fit(_tables.source(data, "data"), optional_map(prior), keywords)
    return estimator_of(model, data)


def evaluate(
    data: Table,
    target: str | Sequence[str],
    *,
    test: Table = None,
    folds: int | None = None,
    baseline: str | Sequence[str] | None = None,
    prior: "Map | Table" = None,
    **options: object,
) -> Result:
    """Score a model on rows that it has not seen, beside baselines.

    Parameters
    ----------
    test
        A table to test on, in place of 5 `folds`.
    baseline
        The models to set beside it and the trivial one.
    **options
        As for `fit`.
    """
    keywords = {"target": names(target), "folds": folds, "baseline": baseline}
    rows, others = _tables.source(data, "data"), _tables.optional_source(test, "test")
    keywords |= table_keywords(options)
    return Result(_native.evaluate(rows, others, optional_map(prior), keywords))


def stream(
    data: Table,
    target: str | Sequence[str] | None = None,
    *,
    lag: "Named | None" = None,
    resume: Classifier | Regressor | Path | None = None,
    **options: object,
) -> StreamResult:
    """Predict each row, and then learn it.

    Parameters
    ----------
    lag
        For each of some columns, how many rows ago its values are inputs too.
    resume
        A stream's model, or its file, to go on from. Rows that it knows are passed over.
    **options
        The flags of `fcm stream`, such as `model`, `lags`, `past_only` and `copy`, and the
        model's own settings.
    """
    keywords = {"targets": None if target is None else names(target), **table_keywords(options)}
    if lag is not None:
        keywords["column_lags"] = [
            {"column": text_of(name), "lags": lags if pd.api.types.is_list_like(lags) else [lags]}
            for name, lags in items(lag, "lag")
        ]
    saved = load(resume) if isinstance(resume, str) or hasattr(resume, "__fspath__") else resume  # type: ignore[arg-type]
    if saved is None and target is None:
        raise InputError("give a target, or a model to resume")
    if not isinstance(saved, Classifier | Regressor | None):
        raise InputError("resume: this is no stream's model", "resume")
    rows = data if _tables.is_path(data) else _tables.with_times(_tables.as_pandas(data, "data"))
    earlier = None if saved is None else saved._model()
    model, answer = _native.stream(_tables.source(rows, "data"), earlier, keywords)
    return StreamResult(answer, estimator_of(model, data))


def merge(
    models: Sequence[Predicting | Path] | Mapping[Any, Predicting | Path],
    *,
    overlap: float | None = None,
) -> MergeResult:
    """Make one model of the stream models that sites have learned, as `fcm federate` does.

    Parameters
    ----------
    models
        A model or its file for each site's name. In a list they are named by their files, or 1, 2,
        3 and so on.
    overlap
        How much two sites' rules must overlap to become one. Equal rules have 2; the default is 1.5.
    """
    sites = []
    for name, given in named_sites(models):
        model = load(given) if _tables.is_path(given) else given
        if not isinstance(model, Predicting):
            raise InputError(f"models: {name} is no stream's model", "models")
        sites.append((name, model._model()))
    joint, answer = _native.merge(sites, {"overlap": overlap})
    return MergeResult(answer, estimator_of(joint))


def models(name: str | None = None) -> pd.DataFrame:
    """Every model and method, with the tasks that it is for; or the settings of one."""
    entries = json.loads(_native.list_models(name))["models"]
    if name is None:
        return pd.DataFrame(entries, columns=["name", "kinds", "evidence", "about"])
    settings = [
        {"kinds": entry["kinds"], "setting": setting, **described}
        for entry in entries
        for setting, described in entry["params"].items()
    ]
    return pd.DataFrame(settings, columns=["setting", "default", "values", "about", "kinds"])
