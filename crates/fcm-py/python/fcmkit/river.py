"""fcm's stream learners, as river's estimators. It needs the extra `fcmkit[river]`.

>>> model = Regressor()
>>> for flow in range(100):
...     model.learn_one({"flow": flow % 7}, 2.0 * (flow % 7))
>>> round(model.predict_one({"flow": 2.5}), 1)
5.0
"""

from collections.abc import Mapping
from typing import Any

from river import base

from . import _native
from ._predicting import Predicting
from ._rules import RuleBase
from ._tables import text_of
from .errors import InputError

__all__ = ["Classifier", "Regressor"]


class _Learner(Predicting):
    def __init__(
        self,
        model: str = "short-rules",
        params: Mapping[str, object] | None = None,
        seed: int | None = None,
    ) -> None:
        self.model = model
        self.params = params
        self.seed = seed
        self._stream: _native.RecordStream | None = None

    def rules(self) -> RuleBase:
        """Its rules as they stand, if they alone predict as it does."""
        return RuleBase(self._model().rules())

    def _model(self) -> _native.Model:
        if self._stream is None:
            raise InputError("no row has been learned yet, so there is no model")
        return self._stream.model()

    def _learn(self, x: dict[Any, Any], y: float | str) -> None:
        if self._stream is None:
            options = {"model": self.model, "params": dict(self.params or {}), "seed": self.seed}
            self._stream = _native.RecordStream.start(x, y, options)
        if self._stream is not None:
            self._stream.learn(x, y)


class Regressor(_Learner, base.Regressor):
    """Fuzzy rules that learn a number from one row at a time. See `Classifier`."""

    def learn_one(self, x: dict[Any, Any], y: float) -> None:
        """Learn a row."""
        self._learn(x, float(y))

    def predict_one(self, x: dict[Any, Any]) -> float:
        """The value for the row that comes next. As in river, it is 0 until one can be told."""
        return (self._stream and self._stream.predict_value(x)) or 0.0


class Classifier(_Learner, base.Classifier):
    """Fuzzy rules that learn classes from one row at a time.

    Features may be numbers or texts, come in any order, and begin at any time. One that is absent
    or `None` is a missing value, not 0. There is no need to scale or encode them.

    Parameters
    ----------
    model
        Any that `fcmkit.models()` lists for "stream".
    params
        Its own settings, as `fcmkit.models(name)` lists them.
    seed
        Seeds a learner that searches.
    """

    def __init__(
        self,
        model: str = "short-rules",
        params: Mapping[str, object] | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(model, params, seed)
        # In the order in which they came, which is the model's too.
        self._names: dict[Any, str] = {}

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:  # noqa: ANN401
        """Learn a row, whose class may be new."""
        name = self._names.get(y)
        if name is not None:
            self._learn(x, name)
            return
        if self._stream is not None and self._stream.has_class(text_of(y)):
            raise InputError(f"y: the class {y!r} is written as an earlier one is", "y")
        self._learn(x, text_of(y))
        if self._stream is not None:
            self._names[y] = text_of(y)

    def predict_one(self, x: dict[Any, Any], **kwargs: object) -> Any:  # noqa: ANN401
        """The class of the row that comes next, or `None` until one can be told."""
        place = self._stream and self._stream.predict_class(x)
        return None if place is None else list(self._names)[place]

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: object) -> dict[Any, float]:
        """Each known class's probability. Only some learners have those, as "short-rules" does."""
        if self._stream is None:
            return {}
        if not self._stream.has_probabilities():
            raise NotImplementedError(f"{self.model} gives no probabilities")
        even = [1 / max(len(self._names), 1)] * len(self._names)
        return dict(zip(self._names, self._stream.predict_probabilities(x) or even, strict=True))

    @property
    def _multiclass(self) -> bool:
        return True
