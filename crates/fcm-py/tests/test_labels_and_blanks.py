"""Several labels for a row, and filling in blanks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, hamming_loss

import fcmkit
from conftest import read

BIRDS = ["Heron", "Coot", "Warbler"]


@pytest.mark.parametrize("model", ["ml-ltcn", "pgcm"])
def test_labels_are_scored_as_scikit_learn_does(fcm, model):
    table = read("birds.csv").drop(columns="Pond")
    training, test = table.head(150), table.tail(50)
    labels = (training[BIRDS] == "yes").astype(int)
    estimator = fcmkit.Classifier(model).fit(training.drop(columns=BIRDS), labels)
    truth, said = (test[BIRDS] == "yes").to_numpy(int), estimator.predict(test.drop(columns=BIRDS))
    ours = fcmkit.evaluate(training, BIRDS, test=test, model=model).data["scores"][0]
    assert ours["micro_f1"] == pytest.approx(f1_score(truth, said, average="micro"))
    assert ours["hamming_loss"] == pytest.approx(hamming_loss(truth, said))
    np.testing.assert_array_equal(estimator.decision_function(test.drop(columns=BIRDS)) >= 0, said)

    fcmkit.fit(training, BIRDS, model=model).save("birds.json")
    loaded = fcmkit.load("birds.json")
    np.testing.assert_array_equal(loaded.predict(test), said)
    assert set(loaded.predictions(test)["prediction Coot"]) == {"no", "yes"}


def test_filling_changes_only_the_blanks_of_a_copy(fcm):
    table = read("birds.csv", index_col="Pond").astype({"Heron": "category", "Depth": "float32"})
    filled = fcmkit.fill(table).table
    assert table.isna().any(axis=None)
    assert not filled.isna().any(axis=None)
    pd.testing.assert_frame_equal(filled.mask(table.isna()), table)
    np.testing.assert_array_equal(
        fcmkit.fill("birds.csv").table["Depth"], fcm.table("fill", "birds.csv")["Depth"]
    )
