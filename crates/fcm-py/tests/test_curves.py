import pickle

import numpy as np
import pandas as pd
import pytest

import fcmkit
from fcmkit.errors import InputError


@pytest.mark.parametrize("method", ["rule-edges", "dfcm"])
def test_a_map_whose_edges_bend_runs_and_is_never_straightened(method, tmp_path):
    rain = np.random.default_rng(1).uniform(0, 100, 200)
    grass = np.roll(4 - ((rain - 50) / 30) ** 2, 1)
    learned = fcmkit.learn(pd.DataFrame({"Rain": rain, "Grass": grass}), method=method).map
    learned = pickle.loads(pickle.dumps(learned))
    found = [learned.simulate(clamp={"Rain": level}).state["Grass"] for level in (20, 50, 80)]
    np.testing.assert_allclose(found, [3, 4, 3], atol=0.1)
    steepest = learned.describe().table.iloc[0]
    assert steepest[["from", "to", "shape"]].tolist() == ["Rain", "Grass", "peak"]
    assert "Rain → Grass" in learned.plot().svg
    assert "2 concepts" in repr(learned)
    for refused in (lambda: learned.edges, learned.check, lambda: learned.save(tmp_path / "m.csv")):
        with pytest.raises(InputError, match="curves"):
            refused()
