"""On two worker processes, each function equals the local one, also when a worker dies."""

import os
import pathlib
import signal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import fcmkit
import fcmkit.dask
from conftest import long_sales


@pytest.fixture
def cluster():
    """Each test has its own, since a killed worker does not always come back."""
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(**options, dashboard_address="127.0.0.1:0") as local, Client(local) as client:
        yield client


@pytest.fixture(params=["whole", "a worker is killed"])
def client(request, cluster, tmp_path):
    """The first worker that has done two tasks of ours dies as it begins a third."""
    if request.param == "whole":
        yield cluster
        return
    marker = tmp_path / "killed"

    def arm():
        import fcmkit.dask

        original, calls = fcmkit.dask.config_context, []

        def config_context(**options):
            calls.append(options)
            if len(calls) == 3 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            if len(calls) == 3:
                fcmkit.dask.config_context = original
            return original(**options)

        fcmkit.dask.config_context = config_context

    cluster.run(arm)
    yield cluster
    assert marker.exists()


def test_scenarios(client, lake):
    random = np.random.default_rng(0)
    clamps = pd.DataFrame(random.random((3000, 2)), range(5, 3005), ["Fishing", "Wetlands"])
    local = lake.simulate(scenarios=clamps, rule="classic")
    for partitions in (7, 1):
        frame = dd.from_pandas(clamps, partitions)
        found = fcmkit.dask.simulate(lake, scenarios=frame, rule="classic").compute()
        np.testing.assert_array_equal(found[lake.concepts], local.state)
        pd.testing.assert_series_equal(
            found["Algae change"], local.change["Algae"], check_names=False
        )
        assert found["steps"].equals(local.steps)


def test_uncertainty(client):
    village = fcmkit.Panel(fcmkit.example("village"))
    table = fcmkit.example("lake-scenarios")
    for partitions in (13, 1):
        found = fcmkit.dask.uncertainty(village, scenarios=table, partitions=partitions, seed=3)
        assert found.data == village.uncertainty(scenarios=table, seed=3).data


def test_predictions(client, blooms):
    X, y = blooms
    model = fcmkit.Classifier().fit(X, y)
    for partitions in (9, 1):
        # That leaves some partitions empty.
        frame = dd.from_pandas(X.assign(row=X.index), partitions).query("row < 40 or row > 130")
        found = fcmkit.dask.predict(model, frame).compute()
        expected = model.predictions(X).drop(range(40, 131))
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def test_forecasts(client):
    sales = long_sales([f"shop {number}" for number in range(20, 0, -1)]).sort_values(
        "ds", kind="stable"
    )
    for partitions in (7, 1):
        found = fcmkit.dask.forecast(dd.from_pandas(sales, partitions, sort=False), 4, interval=80)
        expected = fcmkit.forecast(sales, 4, interval=80).table
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def test_a_variable_that_one_series_lacks_is_judged_on_the_whole_frame(client):
    sales = long_sales(list("abcd"))
    sales["x"] = (2 * sales["y"]).mask(sales["unique_id"] == "b")
    expected = fcmkit.forecast(sales, 1, model="theta").table
    for partitions in (4, 16):
        found = fcmkit.dask.forecast(dd.from_pandas(sales, partitions), 1, model="theta")
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def chain(seed, rows, width=5):
    """A run in which each column drives the next."""
    values = np.random.default_rng(seed).normal(size=(width, rows))
    for column in range(1, width):
        values[column, 1:] += 0.5 * values[column - 1, :-1]
    return pd.DataFrame(values.T, columns=[f"c{at}" for at in range(width)]).assign(run=seed)


def test_learning(client):
    series = pd.concat([chain(run, 700) for run in range(6)], ignore_index=True)
    series["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(series.index % 700, "D")
    local = fcmkit.learn(series)
    many, one = (fcmkit.dask.learn(dd.from_pandas(series, partitions)) for partitions in (11, 1))
    assert many.map == one.map and many.data == one.data
    pd.testing.assert_frame_equal(many.edges, local.edges, rtol=0, atol=1e-10)
    pd.testing.assert_frame_equal(many.table, local.table.iloc[:, :3], rtol=0, atol=1e-10)
    assert len(many.edges) == 4


def peak_bytes():
    status = pathlib.Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


@pytest.mark.skipif(not psutil.LINUX, reason="it reads the peak memory in /proc")
def test_twenty_million_rows_keep_each_worker_small(cluster):
    series = dd.from_map(chain, range(100), rows=200_000, width=10, meta=chain(0, 2, 10))
    found = fcmkit.dask.learn(series, run="run")
    assert "20000000 rows" in repr(found).replace(",", "")
    edges = {(f"c{at}", f"c{at + 1}") for at in range(9)}
    assert set(zip(found.edges["from"], found.edges["to"], strict=True)) == edges
    assert all(peak < 500e6 for peak in cluster.run(peak_bytes).values())


def test_a_task_takes_one_thread_whatever_the_environment_says(cluster, lake):
    cluster.run(lambda: os.environ.update(RAYON_NUM_THREADS="64"))
    starts = dd.from_pandas(pd.DataFrame({"Algae": np.linspace(0, 1, 100)}), 10)
    fcmkit.dask.simulate(lake, starts=starts).compute()
    assert all(count < 32 for count in cluster.run(lambda: psutil.Process().num_threads()).values())


def test_refusals_come_back_typed(cluster, lake):
    series = chain(0, 3000)
    series.loc[2500, "c1"] = np.nan
    with pytest.raises(ValueError, match="partition 2.*c1"):
        fcmkit.dask.learn(dd.from_pandas(series, 3), run="run")
    with pytest.raises(ValueError, match="all rows in one place"):
        fcmkit.dask.learn(dd.from_pandas(series[:2000], 3), run="run", method="pso")
    with pytest.raises(ValueError, match="no concept"):
        fcmkit.dask.simulate(lake, starts=dd.from_pandas(series, 3))
    with pytest.raises(TypeError, match="Dask frame"):
        fcmkit.dask.predict(fcmkit.RuleBase("input c1\noutput y\nALWAYS y = c1"), series)
