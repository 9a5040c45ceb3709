"""Classifiers of whole series. `test_command.py` has their scores, and the clusters."""

import pickle

import pytest

import fcmkit
from conftest import read


def test_a_classifier_passes_between_python_and_the_command(fcm):
    boats = read("boats.csv")
    fcm.text("fit", "boats.csv", "--series", "Trip", "--target", "Boat", "-o", "command.json")
    model = fcmkit.fit_series(boats.set_index(["Trip", "Second"]), "Boat", series="Trip")
    model.save("python.json")
    expected = fcm.table("predict", "python.json", "boats.csv").to_numpy().tolist()
    for same in (model, pickle.loads(pickle.dumps(model)), fcmkit.load("command.json")):
        assert same.classes == ["motor", "rowing", "sailing"]
        assert same.predictions(boats).to_numpy().tolist() == expected
    lone = boats[boats["Trip"] == "T01"].drop(columns=["Trip", "Boat"])
    assert list(model.predictions(lone, series=[])["prediction"]) == [expected[0][1]]


def test_the_rows_of_a_ts_file_are_not_fitted_as_examples(tmp_path):
    path = tmp_path / "waves.ts"
    path.write_text("@classLabel true a b\n@data\n0,1,2,3,2,1,0:a\n0,3,0,3,0,3:b\n")
    with pytest.raises(fcmkit.InputError, match="whole series"):
        fcmkit.fit(path, "class")
    model = fcmkit.fit_series(path, "class", model="class-maps", concepts=[3])
    assert list(model.predictions(path)["prediction"]) == ["a", "b"]
