import numpy as np
import pandas as pd
import pytest

import fcmkit


def test_models_are_merged_as_the_command_does(fcm):
    pump = pd.read_csv("pump.csv").select_dtypes("number")
    parts = {"north.json": pump[:400], "south.json": pump[400:]}
    models = {
        file: fcmkit.stream(rows, "Pressure", model="flexfis").model for file, rows in parts.items()
    }
    for file, model in models.items():
        model.save(file)
    joint = fcmkit.merge(list(models))
    assert joint.data == fcm.json("federate", *models, "-o", "joint.json")
    expected = fcmkit.load("joint.json").predict(pump)
    np.testing.assert_array_equal(joint.model.predict(pump), expected)
    np.testing.assert_allclose(fcmkit.merge(models).model.predict(pump), expected)
    with pytest.raises(ValueError, match="twice"):
        fcmkit.merge([models["north.json"]] * 2)
    with pytest.raises(ValueError, match="2 is no stream's model"):
        fcmkit.merge([models["north.json"], fcmkit.fit(pump, "Pressure", model="rls")])


def test_oversampling_is_the_commands(fcm):
    found = fcmkit.evaluate("blooms.csv", "Bloom", model="lda", oversample=True)
    flags = ["--target", "Bloom", "--model", "lda", "--oversample"]
    assert found.data == fcm.json("evaluate", "blooms.csv", *flags)
