"""Every model of the registry, as scikit-learn's estimators."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _native, _tables
from ._hooks import collected_notes
from ._keywords import Keywords, table_keywords
from ._maps import Map, optional_map
from ._predicting import Predicting, outline_of
from ._rules import RuleBase
from ._tables import Block, Source, Table, text_of
from .errors import InputError, InputTypeError


def _learns_streams(estimator: "_Estimator") -> bool:
    try:
        entries = json.loads(_native.list_models(estimator.model))["models"]
    except (TypeError, ValueError):
        return False
    return any("stream" in entry["kinds"] for entry in entries)


class _Estimator(Predicting, BaseEstimator):  # type: ignore[misc]
    _task: str

    def __init__(
        self,
        model: str = "boosted-rules",
        *,
        tune: bool = False,
        random_state: int | np.random.RandomState | None = None,
        prior: "Map | Table" = None,
        **settings: object,
    ) -> None:
        self.model = model
        self.tune = tune
        self.random_state = random_state
        self.prior = prior
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with each setting that was given."""
        return {**super().get_params(deep), **self._settings}

    def set_params(self, **params: object) -> Self:
        """Change parameters or settings. They are checked by the next fit."""
        own = self._get_param_names()
        self._settings = self._settings | {k: v for k, v in params.items() if k not in own}
        super().set_params(**{name: value for name, value in params.items() if name in own})
        return self

    def fit(self, X: Table, y: Table, sample_weight: Table = None) -> Self:
        """Fit the model afresh.

        "boosted-rules" takes any weights. The others take whole ones, as copies of rows.
        """
        self.__dict__.pop("model_", None)
        headings, blocks, keywords = self._training(X, y, is_first=True, least_rows=2)
        if sample_weight is not None:
            keywords |= {"weight": _unique("weight", headings), "repeats_rows": True}
            headings, blocks = (
                [*headings, keywords["weight"]],
                [*blocks, _weights(sample_weight, y)],
            )
        keywords |= {"tune": self.tune, "target": self._targets}
        if not _tables.is_frame(X):
            keywords.setdefault("group", False)
        rows = _tables.frame_of("X", headings, blocks)
        return self._take(_native.fit(rows, optional_map(self.prior), keywords))

    def _partial_fit(self, X: Table, y: Table) -> Self:
        is_first = not hasattr(self, "model_")
        headings, blocks, keywords = self._training(X, y, is_first=is_first, least_rows=1)
        rows = _tables.frame_of("X", headings, blocks)
        if is_first:
            if self.tune or self.prior is not None:
                raise InputError("partial_fit takes neither tune nor prior")
            keywords |= {"targets": self._targets, "has_more_rows": True}
            return self._take(_native.stream(rows, None, keywords)[0])
        if self._outline["kind"] == "model":
            return self._take(self.model_.learning_on(rows, {"totals": "keep"}))
        keywords = {"totals": "keep", "known_rows": "new", "has_more_rows": True}
        if not _tables.is_frame(X):
            keywords["keep"] = self._columns
        return self._take(_native.stream(rows, self.model_, keywords)[0])

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share in moving the training rows' scores."""
        check_is_fitted(self)
        if self._outline["kind"] != "model":
            raise AttributeError("a stream's model has no importances; see explain()")
        shares = dict(zip(self._outline["columns"], self.model_.relevance(), strict=False))
        return np.array([shares.get(name, 0.0) for name in self._columns])

    def rules(self) -> RuleBase:
        """Its rules, if they alone predict as it does."""
        return RuleBase(self._model().rules())

    def inner_map(self) -> Map:
        """Its map, if it has one, with the settings under which that takes the model's steps."""
        return Map(self._model().inner_map())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _model(self) -> _native.Model:
        check_is_fitted(self)
        return self.model_

    def _take(self, model: _native.Model) -> Self:
        self.model_, self._outline = model, outline_of(model)
        return self

    def _target_blocks(self, y: Table, is_first: bool) -> tuple[list[str], list[Block]]:
        raise NotImplementedError

    def _training(
        self, X: Table, y: Table, *, is_first: bool, least_rows: int
    ) -> tuple[list[str], list[Block], Keywords]:
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        X, y = self._checked(X, is_first=is_first, least_rows=least_rows), _tables.with_blanks(y)
        headings, blocks = self._features(X, is_first=is_first)
        names, targets = self._target_blocks(y, is_first)
        check_consistent_length(X, targets[0][2] if isinstance(targets[0], tuple) else targets[0])
        if is_first:
            self._columns, self._matches_names = headings, False
            self._targets: list[str] = []
            for name in names:
                self._targets.append(_unique(name, [*headings, *self._targets]))
        elif len(names) != len(self._targets):
            raise InputError(f"y: expected {len(self._targets)} targets, found {len(names)}", "y")
        keywords: Keywords = {"model": self.model, "task": self._task, "totals": "keep"}
        keywords |= {
            "seed": _seed(self.random_state),
            "keep": None if _tables.is_frame(X) else headings,
        }
        # A loaded stream's table may have its targets too.
        if set(self._targets) & set(headings):
            raise InputError(f"X: it must not hold the target, {self._targets[0]!r}", "X")
        return (
            [*headings, *self._targets],
            [*blocks, *targets],
            keywords | table_keywords(self._settings),
        )

    def _checked(self, X: Table, *, is_first: bool, least_rows: int = 1) -> Table:
        """A frame as it is, or else an array that has the usual shape."""
        if _tables.is_path(X):
            raise InputTypeError("X: for a file, use fcmkit.fit and a model's predictions", "X")
        # One kind of sparse matrix is a dictionary too.
        if (
            isinstance(X, Mapping) and not hasattr(X, "nnz")
        ) or nw.dependencies.is_polars_lazyframe(X):
            X = _tables.as_pandas(X, "X")
        if _tables.is_frame(X):
            if is_first or not self._is_by_name(X):
                validate_data(self, X, reset=is_first, skip_check_array=True)
            return X
        X = _tables.with_blanks(X)
        has_text = np.asarray(X).dtype.kind in "OU" and any(
            isinstance(cell, str) for cell in np.asarray(X).flat
        )
        checks = {"ensure_all_finite": False, "ensure_min_samples": least_rows}
        dtype = object if has_text else np.float64
        return validate_data(self, X, reset=is_first, dtype=dtype, **checks)

    def _features(self, X: Table, *, is_first: bool) -> tuple[list[str], list[Block]]:
        headings, blocks = _tables.blocks_of(_tables.as_pandas(X, "X"))
        if is_first:
            is_named = hasattr(self, "feature_names_in_")
            return headings if is_named else [f"x{at}" for at in range(len(headings))], blocks
        return headings if self._is_by_name(X) else self._columns, blocks

    def _is_by_name(self, X: Table) -> bool:
        if not (self._matches_names and _tables.is_frame(X)):
            return False
        return hasattr(self, "feature_names_in_") or _tables.has_names(_tables.as_pandas(X, "X"))

    def _rows(self, data: Table) -> Source:
        check_is_fitted(self)
        is_named = _tables.is_frame(data) and hasattr(self, "feature_names_in_")
        if is_named or _tables.is_path(data) or isinstance(data, dict):
            return _tables.source(data, "X")
        return self._features_alone(data)

    def _features_alone(self, X: Table) -> _native.Frame:
        check_is_fitted(self)
        checked = self._checked(X, is_first=False)
        return _tables.frame_of("X", *self._features(checked, is_first=False))

    def _scores(self, X: Table) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
        rows = self._features_alone(X)
        return self.model_.scores(rows, {"totals": "keep"})

    def _streamed(self, X: Table) -> pd.DataFrame:
        return _tables.from_columns(
            self.model_.predict(self._features_alone(X), {"totals": "keep"})
        )

    def _is_stream(self) -> bool:
        check_is_fitted(self)
        return bool(self._outline["kind"] == "stream")


def _has_probabilities(estimator: "Classifier") -> bool:
    if hasattr(estimator, "model_"):
        return bool(estimator._outline["has_probabilities"])
    return isinstance(estimator.model, str) and _gives_probabilities(estimator.model)


@cache
def _gives_probabilities(model: str) -> bool:
    """scikit-learn asks before any fit, but only a fitted model tells. So it gets a few rows."""
    rows = np.arange(12)
    with collected_notes():
        try:
            return _has_probabilities(Classifier(model).fit(rows[:, None] ** 0.5, rows // 6))
        except InputError:
            # The user's own fit will say why.
            return True


def _has_scores(estimator: "Classifier") -> bool:
    return not hasattr(estimator, "model_") or not estimator._is_stream()


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Any classifier of fcm, for scikit-learn.

    Parameters
    ----------
    model
        Any that `fcmkit.models()` lists for "fit". Those for "stream" also have `partial_fit`.
    tune
        Whether to choose among several settings, by validation within the training rows.
    random_state
        Seeds the model. `None` is a fixed seed, so that two fits agree.
    prior
        An expert's map of the columns, for "rltcn".
    **settings
        The model's own, as `fcmkit.models(name)` lists them, and the flags of `fcm fit`, such as
        `ignore`, `categorical`, `group` and `missing`. All are parameters to a grid search.

    A data frame is read as the command reads a table: text and categories need no encoding, dates
    give their parts, blanks are allowed, and an ID is left out with a warning. Every column of an
    array is a feature. A `y` with several columns holds yes/no labels, of which a row may have any.
    """

    _task = "classification"
    classes_: NDArray[Any]

    @available_if(_learns_streams)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Table, y: Table, classes: Table = None) -> Self:
        """Learn further rows, in their order. `classes` may list those that are still to come."""
        known = getattr(self, "classes_", None) if hasattr(self, "model_") else None
        try:
            self._partial_fit(X, y)
        except BaseException:
            if known is not None:
                self.classes_ = known
            raise
        if classes is not None:
            self.classes_ = np.union1d(self.classes_, classes)
        return self

    def predict(self, X: Table) -> NDArray[Any]:
        """Each row's class or, of several labels, 1 for each that it is given and otherwise 0."""
        if answers := self._answers():
            said = self._streamed(X).iloc[:, : len(answers)].to_numpy(object)
            return np.asarray(said == np.array([pair["yes"] for pair in answers], object), np.int64)
        if self._is_stream():
            labels = self._labels(self._streamed(X)["prediction"])
            return labels.to_numpy(None if labels.hasnans else self.classes_.dtype)
        scores, probabilities = self._scores(X)
        ranking = scores if probabilities is None else probabilities
        return np.asarray(self.classes_[self._places()[ranking.argmax(axis=1)]])

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Table) -> NDArray[np.float64]:
        """Each row's probability of each of `classes_`, if the model has those."""
        known = self._streamed(X).to_numpy()[:, 1:] if self._is_stream() else self._scores(X)[1]
        if known is None:
            raise AttributeError(f"{self.model} gives no probabilities")
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, self._places()] = known
        return probabilities

    @available_if(_has_scores)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Table) -> NDArray[np.float64]:
        """Each row's score for each of `classes_` or, of two, the second's lead.

        A label is given from 0 on.
        """
        known = self._scores(X)[0]
        if self._answers():
            return known - 0.5
        scores = np.full((len(known), len(self.classes_)), -np.inf)
        scores[:, self._places()] = known
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predictions(self, data: Table, **options: object) -> pd.DataFrame:
        """The table of `fcm predict`, with `threshold` and the options of any model's."""
        table = super().predictions(data, **options)
        if not self._answers():
            return table.assign(prediction=self._labels(table["prediction"]))
        for target, pair in zip(self._targets, self._answers(), strict=True):
            texts, name = [pair["no"], pair["yes"]], f"prediction {target}"
            table[name] = table[name].map(dict(zip(texts, _typed(texts, None, ""), strict=True)))
        return table

    def _answers(self) -> list[dict[str, str]]:
        """How each target says no and yes. There are none unless the targets are labels."""
        check_is_fitted(self)
        return list(self._outline.get("answers") or ())

    def _labels(self, texts: "pd.Series[Any]") -> "pd.Series[Any]":
        return texts.map({text_of(label): label for label in self.classes_})

    def _places(self) -> NDArray[np.intp]:
        """Where each of the model's classes is among `classes_`."""
        places = {text_of(label): at for at, label in enumerate(self.classes_)}
        return np.array([places[name] for name in self._outline["classes"]])

    def _target_blocks(self, y: Table, is_first: bool) -> tuple[list[str], list[Block]]:
        if len(shape := np.asarray(y).shape) == 2 and shape[1] > 1:
            names, blocks = _tables.blocks_of(_tables.as_pandas(y, "y"))
            self.classes_ = np.arange(len(names))
            return names if _tables.is_frame(y) else [f"y{at}" for at in self.classes_], blocks
        # scikit-learn would turn a nullable type into floats.
        is_nullable = hasattr(getattr(y, "dtype", None), "numpy_dtype") and not y.isna().any()
        labels = column_or_1d(
            check_array(
                y.tolist() if is_nullable else y, ensure_2d=False, dtype=None, input_name="y"
            ),
            warn=True,
        )
        check_classification_targets(labels)
        codes, classes = pd.factorize(labels, sort=True)
        self.classes_ = classes if is_first else np.union1d(self.classes_, classes)
        return [_name_of(y)], [_tables.categories(classes, codes)]


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Any regressor of fcm, for one target or several. See `Classifier`."""

    _task = "regression"

    @available_if(_learns_streams)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Table, y: Table) -> Self:
        """Learn further rows, in their order."""
        return self._partial_fit(X, y)

    def predict(self, X: Table) -> NDArray[np.float64]:
        """Each row's value, or its values. `predictions` also gives intervals."""
        values = self._streamed(X).to_numpy(np.float64) if self._is_stream() else self._scores(X)[0]
        return values[:, 0] if self._is_flat else values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _target_blocks(self, y: Table, is_first: bool) -> tuple[list[str], list[Block]]:
        values = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        if is_first:
            self._is_flat: bool = values.ndim == 1
        if values.ndim == 1:
            return [_name_of(y)], [values[:, None]]
        numbered = [f"y{at}" for at in range(values.shape[1])]
        return [text_of(name) for name in getattr(y, "columns", numbered)], [values]


def estimator_of(model: _native.Model, data: Table = None) -> Classifier | Regressor:
    """A fitted estimator around a model that a table or a file gave. It matches columns by name."""
    outline = outline_of(model)
    answers = outline.get("answers")
    kind = Regressor if outline["classes"] is None and not answers else Classifier
    estimator = kind(outline["name"], **(outline["params"] or {}))._take(model)
    estimator._columns, estimator._targets = outline["columns"], outline["targets"]
    estimator._matches_names = True
    estimator.n_features_in_ = len(outline["columns"])
    if outline["columns"] != [f"x{at}" for at in range(estimator.n_features_in_)]:
        estimator.feature_names_in_ = np.array(outline["columns"], dtype=object)
    if isinstance(estimator, Classifier):
        estimator.classes_ = (
            np.arange(len(answers))
            if answers
            else np.unique(_typed(outline["classes"], data, outline["targets"][0]))
        )
    else:
        estimator._is_flat = len(outline["targets"]) == 1
    return estimator


def _typed(classes: list[str], data: Table, target: str) -> NDArray[Any]:
    """A model has its classes as text. Unless its table did too, numbers and truths come back."""
    texts = np.array(classes, dtype=object)
    if _tables.is_frame(data) or isinstance(data, Mapping):
        given = _tables.as_pandas(data, "data").get(target)
        if given is not None and all(isinstance(label, str) for label in given.dropna().unique()):
            return texts
    if set(classes) <= {"False", "True"}:
        return np.asarray(texts == "True")
    numbers = pd.to_numeric(texts, errors="coerce")
    return numbers if [text_of(number) for number in numbers] == classes else texts


def _name_of(y: Table) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def _unique(name: str, taken: list[str]) -> str:
    return _unique(f"{name}_", taken) if name in taken else name


def _seed(random_state: int | np.random.RandomState | None) -> int | None:
    if isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    return random_state


def _weights(sample_weight: Table, y: Table) -> Block:
    weights = _tables.numbers_of(sample_weight, "sample_weight")
    if weights.shape != np.shape(np.asarray(y))[:1]:
        raise InputError(
            f"sample_weight: it needs one for each row, and has the shape {weights.shape}"
        )
    if np.isnan(weights).any():
        raise InputError(f"sample_weight: row {np.isnan(weights).argmax() + 1} has none")
    if not weights.any():
        raise InputError("sample_weight: all weights are zero, so there is no row to learn from")
    return weights[:, None]
