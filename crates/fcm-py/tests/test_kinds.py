import numpy as np
import pandas as pd
import pytest

import fcmkit
from fcmkit import Map


def test_a_grey_run_is_the_commands(fcm):
    ranged = fcmkit.read_map("lake-ranges.csv")
    found = ranged.simulate_grey({"Fishing": (0.2, 0.6)}, set={"Algae": 1}, whitening=0.25)
    flags = ["--clamp", "Fishing=0.2..0.6", "--set", "Algae=1", "--whitening", 0.25]
    assert found.data == fcm.json("simulate", "lake-ranges.csv", *flags)
    assert "Greyness" in repr(found)
    assert "<svg" in found.plot().svg


def test_a_frame_of_scenarios_may_hold_intervals():
    plans = pd.DataFrame({"A": ["0.2..0.6", "0.4"]}, index=["wide", "sharp"])
    found = Map({("A", "B"): 1}).simulate_grey(scenarios=plans, rule="classic", activation="tanh")
    highs = found.table.set_index(["name", "concept"])["high"]
    assert [highs["wide", "B"], highs["sharp", "B"]] == pytest.approx(np.tanh([0.6, 0.4]))


def test_an_intuitionistic_run_is_the_commands(fcm):
    path = fcmkit.example("crop-pairs")
    with pytest.warns(fcmkit.FcmWarning, match="intuitionistic"):
        crop = fcmkit.read_map(path)
    assert crop.settings["rule"] == "intuitionistic"
    found = crop.simulate_intuitionistic({"Rain": (0.9, 0.05)})
    assert found.data == fcm.json("simulate", path, "--clamp", "Rain=0.9/0.05")
    with pytest.raises(fcmkit.InputError, match="a state is a pair"):
        crop.simulate({"Rain": 1})


def test_a_hesitancy_shrinks_its_weight():
    edges = pd.DataFrame({"from": ["A"], "to": ["B"], "weight": [0.5], "hesitancy": [0.5]})
    with pytest.warns(fcmkit.FcmWarning, match="hesitancy"):
        assert Map(edges).weights.loc["A", "B"] == 0.25


def test_check_lists_every_basin():
    swap = Map({("A", "B"): 1, ("B", "A"): 1})
    found = swap.check(rule="classic", activation="k-valued", levels=3, basins=True)
    assert [basin["size"] for basin in found.data["basins"]] == [2, 2, 2, 1, 1, 1]
    assert len(found.table) == 9
