import numpy as np
import pandas as pd
import polars as pl
import pytest

import fcmkit
from conftest import long_sales


@pytest.mark.parametrize("keys", [["north", "North", "NA"], [3, 1, 2**60 + 1, 2**60]])
def test_a_long_frame_comes_back_long_and_typed(keys):
    sales = long_sales(keys)
    table = fcmkit.forecast(sales, 3).table
    assert list(table.columns) == ["unique_id", "ds", "y", "y low", "y high"]
    assert table.dtypes[:2].tolist() == sales.dtypes[:2].tolist()
    assert table["unique_id"].tolist() == np.repeat(keys, 3).tolist()
    assert table["ds"][:3].tolist() == list(pd.date_range("2024-01-01", periods=3, freq="MS"))
    year_before = sales[sales["ds"].between("2023-01-01", "2023-03-01")]
    np.testing.assert_allclose(table["y"], year_before["y"], atol=4)
    np.testing.assert_array_equal(fcmkit.forecast(pl.from_pandas(sales), 3).table["y"], table["y"])


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2024-01-31", periods=43, freq="ME"),
        pd.date_range("2024-02-18", periods=43, freq="D", tz="Europe/Oslo"),
        pd.date_range("2024-02-18 09:00", periods=43, freq="D", tz="Europe/Oslo"),
        pd.date_range("2024-03-29 09:00", periods=43, freq="h", tz="Europe/Oslo"),
        pd.date_range("2024-01-01", periods=43, freq="15min", tz="UTC"),
        pd.date_range("2024-01-01", periods=43, freq="B", name="day"),
        pd.date_range("1980-01-01", periods=43, freq="YS"),
        pd.period_range("2010Q1", periods=43, freq="Q"),
        pd.RangeIndex(1980, 2023, name="year"),
    ],
    ids=lambda times: f"{times.dtype} {getattr(times, 'freqstr', '')}",
)
def test_an_index_of_times_goes_on(times):
    values = pd.Series(np.random.default_rng(0).normal(10, 1, 40), times[:40], name="level")
    assert fcmkit.forecast(values, 3).table.iloc[:, 0].tolist() == times[40:].tolist()


def test_plain_dates_come_back_as_dates():
    days = pd.date_range("2024-02-01", periods=31).date
    levels = pd.DataFrame({"day": days[:28], "level": np.random.default_rng(0).normal(10, 1, 28)})
    assert fcmkit.forecast(levels, 3).table["day"].dt.date.tolist() == list(days[28:])


def test_a_series_that_fails_is_a_warning():
    sales = long_sales(["a", "b"])
    sales.loc[1, "ds"] = sales.loc[0, "ds"]
    with pytest.warns(fcmkit.FcmWarning, match='series "a".*no result'):
        assert set(fcmkit.forecast(sales, 2).table["unique_id"]) == {"b"}


def test_a_known_map_is_learned_from_its_runs():
    weights = np.array([[0, 0.8, 0], [0, 0, -0.7], [0.5, 0, 0]])
    runs = [np.random.default_rng(3).random((30, 3))]
    for _ in range(3):
        runs.append(1 / (1 + np.exp(-runs[-1] @ weights)))
    runs = np.stack(runs, axis=1)
    for series in (runs, list(runs), [pl.DataFrame(run, schema=["1", "2", "3"]) for run in runs]):
        found = fcmkit.learn(series, scale="none", no_bias=True)
        np.testing.assert_allclose(found.map.weights, weights, atol=1e-6)
    bounded = fcmkit.learn(runs, scale="none", edge={(1, 2): (None, 0.5)})
    assert bounded.map.weights.loc["1", "2"] == 0.5
    assert {"from", "to", "weight", "confidence"} <= set(bounded.edges.columns)
