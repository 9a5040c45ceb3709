"""Threads, forks, signals and panics. What could hang runs in a process of its own."""

import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest

import fcmkit
from fcmkit import _native

# A search that would take hours.
ENDLESS = """
import warnings, numpy as np, fcmkit
warnings.simplefilter("ignore")
runs = np.random.default_rng(0).random((50, 20, 20))
def endless():
    fcmkit.learn(runs, method="de", evaluations=100_000_000)
"""


def python(*parts):
    script = "\n".join(map(textwrap.dedent, parts))
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


def test_a_panic_is_an_ordinary_exception(lake):
    with pytest.raises(fcmkit.InternalError, match="as asked"):
        _native.panic()
    assert lake.simulate({"Algae": 1}).outcome == "fixed-point"


def test_ctrl_c_ends_a_call_that_has_released_the_lock_and_shown_a_bar():
    """The signal comes from a Python thread, which can only run if the lock is free."""
    done = python(
        ENDLESS,
        """
        import io, signal, sys, threading, time
        sys.stderr = io.StringIO()
        def interrupt():
            while "%|" not in sys.stderr.getvalue():
                time.sleep(0.01)
            signal.raise_signal(signal.SIGINT)
        threading.Thread(target=interrupt, daemon=True).start()
        try:
            with fcmkit.config_context(progress=True):
                endless()
        except KeyboardInterrupt:
            print(fcmkit.Map([[0.5]]).simulate().outcome)
        """,
    )
    assert done.stdout == "fixed-point\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_child_does_not_hang():
    python(
        """
        import multiprocessing, numpy as np, fcmkit, fcmkit.river
        drawn = fcmkit.Map(np.random.default_rng(0).uniform(-1, 1, (20, 20)))
        def work(_=None):
            model = fcmkit.river.Regressor("pso-almmo")
            for row in range(300):
                model.learn_one({"x": row % 7}, row % 3)
            return drawn.simulate(starts=np.full((5000, 20), 0.3)).state.sum().sum()
        expected = work()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(work, range(4)) == [expected] * 4
        """
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_the_number_of_threads_follows_the_setting_and_the_environment():
    done = python(
        """
        import os, fcmkit
        drawn, count = fcmkit.Map, lambda: len(os.listdir("/proc/self/task"))
        before = count()
        os.environ.pop("RAYON_NUM_THREADS", None)
        os.environ["OMP_NUM_THREADS"] = "3"
        drawn([[0.5]])
        print(count() - before)
        fcmkit.set_config(threads=40)
        drawn([[0.5]])
        print(40 <= count() - before <= 43)
        """
    )
    assert done.stdout.split() == ["3", "True"]


def test_threads_share_a_map_and_change_no_result(lake):
    starts, found = np.random.default_rng(0).random((3000, 9)), []

    def work(threads):
        with fcmkit.config_context(threads=threads):
            found.append(lake.simulate(starts=starts).state)

    callers = [threading.Thread(target=work, args=(threads,)) for threads in (1, 2, 5)]
    [caller.start() for caller in callers]
    [caller.join() for caller in callers]
    assert len(found) == 3 and all(state.equals(found[0]) for state in found)


def test_the_command_and_maps_do_not_wait_for_other_libraries():
    python(
        """
        import sys, fcmkit.__main__
        assert "numpy" not in sys.modules
        fcmkit.read_map(fcmkit.example("lake")).simulate()
        assert not {"sklearn", "river", "dask", "polars", "networkx"} & set(sys.modules)
        """
    )
