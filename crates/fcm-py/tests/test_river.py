import pickle

import numpy as np
import pandas as pd
import pytest
from river import checks, datasets, dummy, evaluate, metrics

import fcmkit
from fcmkit.river import Classifier, Regressor


@pytest.mark.parametrize(
    "model", [Regressor(), Classifier(), Regressor("almmo"), Classifier("sofis")], ids=str
)
def test_rivers_own_checks(model):
    assert not model._unit_test_skips()
    checks.check_estimator(model)


def test_row_by_row_is_the_commands_stream(fcm):
    pump = pd.read_csv("pump.csv").select_dtypes("number")
    pump[sorted(pump.columns)].to_csv("numbers.csv", index=False)
    expected = fcm.table("stream", "numbers.csv", "--target", "Pressure", "-o", "command.json")
    model, found = Regressor(), []
    for at, x in enumerate(pump.to_dict("records")):
        y = x.pop("Pressure")
        found.append(model.predict_one(x))
        model.learn_one(x, y)
        model = pickle.loads(pickle.dumps(model)) if at == 100 else model
    np.testing.assert_array_equal(found, expected["prediction"].fillna(0))
    model.save("python.json")
    tables = [fcm.table("predict", f"{who}.json", "numbers.csv") for who in ("python", "command")]
    pd.testing.assert_frame_equal(*tables)


def test_it_beats_the_majority_on_rivers_data():
    scores = [
        evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy()).get()
        for model in (Classifier(), dummy.PriorClassifier())
    ]
    assert scores[0] > 0.85 > scores[1]


def test_features_may_be_text_absent_or_late():
    random, model = np.random.default_rng(0), Regressor()
    model.learn_one({}, 1)
    for row in range(1500):
        shift, late = random.choice(["day", "night"]), random.random()
        x = {"shift": shift, 7: None} | ({"late": late} if row > 50 else {})
        model.learn_one(x, 5 * (shift == "night") + (2 * late if row > 50 else 1))
    assert model.predict_one({"late": 0.9, "shift": "night", "new": 3}) == pytest.approx(
        6.8, abs=0.1
    )
    with pytest.raises(TypeError, match="holds a list"):
        model.learn_one({"late": [1]}, 0)
    with pytest.raises(fcmkit.InputError, match="late"):
        model.predict_one({"late": "much"})
