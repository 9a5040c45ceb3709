"""Fuzzy cognitive maps and self-learning fuzzy systems.

Each command of `fcm` is a function or a method here, and each of its flags a keyword.

>>> import fcmkit
>>> lake = fcmkit.read_map(fcmkit.example("lake"))
>>> round(float(lake.simulate(clamp={"Fertiliser use": 0}).change["Algae"]), 4)
-0.0158
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._bias import bias
    from ._estimators import Classifier, Regressor
    from ._files import example, load
    from ._filling import fill
    from ._hooks import config_context, set_config
    from ._maps import Map, elicit, read_map, revise
    from ._panels import Panel
    from ._policies import Policy, learn_policy
    from ._results import Chart, MapResult, Report, Result, Summary
    from ._rules import RuleBase
    from ._series import Forecast, Forecaster, backtest, forecast, learn
    from ._simulation import Simulation
    from ._sites import deal, federate, key, share
    from ._tasks import MergeResult, StreamResult, evaluate, fit, merge, models, stream
    from ._whole_series import SeriesClassifier, cluster, evaluate_series, fit_series
    from .errors import FcmError, FcmWarning, InputError, InputTypeError, InternalError

    __version__: str

__all__ = [
    "Chart",
    "Classifier",
    "FcmError",
    "FcmWarning",
    "Forecast",
    "Forecaster",
    "InputError",
    "InputTypeError",
    "InternalError",
    "Map",
    "MapResult",
    "MergeResult",
    "Panel",
    "Policy",
    "Regressor",
    "Report",
    "Result",
    "RuleBase",
    "SeriesClassifier",
    "Simulation",
    "StreamResult",
    "Summary",
    "backtest",
    "bias",
    "cluster",
    "config_context",
    "deal",
    "elicit",
    "evaluate",
    "evaluate_series",
    "example",
    "federate",
    "fill",
    "fit",
    "fit_series",
    "forecast",
    "key",
    "learn",
    "learn_policy",
    "load",
    "merge",
    "models",
    "read_map",
    "revise",
    "set_config",
    "share",
    "stream",
]

# Nothing is imported before it is used, so that the `fcm` command starts at once, and a script
# on maps does not wait for scikit-learn. The quickest to import come first.
_MODULES = (
    "errors _hooks _results _simulation _maps _panels _series _sites _rules _policies "
    "_bias _whole_series _filling _files _estimators _tasks"
).split()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version(__name__)
        if name in ("dask", "errors", "flower", "river"):
            return importlib.import_module(f"{__name__}.{name}")
        for module in _MODULES if name in __all__ else ():
            if found := vars(importlib.import_module(f"{__name__}.{module}")).get(name):
                return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
