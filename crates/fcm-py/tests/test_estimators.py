import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import fcmkit
from fcmkit import Classifier, Regressor

# The defaults, and a model of each family: maps, rough maps, baselines, streams and searches.
CHECKED = [
    Classifier(),
    Regressor(),
    Classifier("rltcn"),
    Regressor("rltcn"),
    Classifier("frcn"),
    Classifier("svm-fcm"),
    Classifier("knn"),
    Regressor("linear"),
    Classifier("short-rules"),
    Regressor("short-rules"),
    Regressor("almmo"),
    Classifier("sofis"),
    Regressor("ets"),
    Classifier("wang-mendel"),
]


# These checks are known to fail, each for its reason.
DECLARED = {
    "check_sample_weight_equivalence_on_dense_data": (
        "it shuffles the weighted rows, and a stream, a bag or a validation fold follows their order"
    ),
}


@pytest.mark.parametrize("estimator", CHECKED, ids=repr)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, expected_failed_checks=DECLARED, on_fail=None)
    others = [found for found in results if found["status"] not in ("passed", "xfail")]
    assert not others, "\n".join(f"{found['check_name']}: {found['exception']}" for found in others)
    assert len(results) > 50
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_a_grid_search_with_two_jobs_reaches_the_settings(blooms):
    grid = [{"model": ["knn"], "k": [1, 15]}, {"model": ["tree"], "leaves": [2]}, {}]
    searches = [GridSearchCV(Classifier(), grid, n_jobs=jobs, cv=3).fit(*blooms) for jobs in (2, 1)]
    scores = [search.cv_results_["mean_test_score"].tolist() for search in searches]
    assert scores[0] == scores[1] and len(set(scores[0])) == 4
    assert searches[0].best_score_ > blooms[1].value_counts(normalize=True).max()


def test_every_setting_of_every_model_is_a_keyword(blooms):
    """None is taken for one of the command's flags, except for the seed that both mean."""
    for name in fcmkit.models().explode("kinds").query("kinds == 'fit'")["name"]:
        settings = fcmkit.models(name)
        own = settings.explode("kinds").query("kinds == 'fit'")["setting"]
        for setting in set(own) - {"seed"}:
            with pytest.raises(ValueError, match=f"for {name}, {setting} "):
                Classifier(name, **{setting: [[["?"]]]}).fit(*blooms)


def test_a_frames_own_types_outrank_guesses():
    random, rows = np.random.default_rng(0), 400
    table = pd.DataFrame(
        {
            "code": pd.Categorical(random.choice([1, 2, 3], rows)),
            "gene": pd.Categorical(random.choice(["aa", "Aa", "AA", "NA"], rows)),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
            "count": pd.array(random.choice([-999, 1, 2, 3, None], rows), dtype="Int64"),
            "flag": pd.array(random.choice([True, False, None], rows), dtype="boolean"),
        }
    )
    y = (
        3.0 * (table["code"] == 2)
        + 2.0 * (table["gene"] == "Aa")
        + 2.0 * (table["day"].dt.dayofweek > 4)
        + 2.0 * (table["count"] == -999).fillna(False).astype(float)
        + 1.0 * table["flag"].fillna(False).astype(float)
    )
    model = Regressor().fit(table[:300], y[:300])
    assert model.score(table[300:], y[300:]) > 0.97
    assert list(model.feature_names_in_) == list(table.columns)
    in_polars = pl.from_pandas(table.astype({"code": "str"}).astype({"code": "category"}))
    np.testing.assert_array_equal(
        Regressor().fit(in_polars[:300], y[:300]).predict(in_polars), model.predict(table)
    )


def test_an_arrays_order_in_memory_changes_nothing():
    X = np.random.default_rng(1).normal(size=(300, 300))
    predicted = [
        Regressor("linear").fit(order(X), X[:, 7]).predict(order(X))
        for order in (np.ascontiguousarray, np.asfortranarray)
    ]
    np.testing.assert_array_equal(*predicted)
    assert np.corrcoef(predicted[0], X[:, 7])[0, 1] > 0.99


@pytest.mark.parametrize(
    "labels", [[10, 2, -1], [True, False], ["b", "B", "NA", "01", "1"], [1.0, 3.0]]
)
def test_classes_come_back_as_they_were_given(labels, tmp_path):
    X = np.arange(100.0)[:, None]
    y = np.array(labels)[np.arange(100) * len(labels) // 100]
    model = Classifier("lda").fit(X, y)
    assert model.predict(X).dtype == y.dtype and (model.predict(X) == y).all()
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == y).all()
    model.save(tmp_path / "model.json")
    assert (fcmkit.load(tmp_path / "model.json").predict(X) == y).all()


def test_weights_count():
    X, y = np.tile([[0.0], [1.0]], (100, 1)), np.tile([0.0, 0.0, 10.0, 10.0], 50)
    for model, heavy in [("boosted-rules", 2.5), ("linear", 4)]:
        weighted = Regressor(model).fit(X, y, np.where(y > 0, heavy, 1))
        np.testing.assert_allclose(weighted.predict(X[:2]), 10 * heavy / (1 + heavy), atol=0.2)
    with pytest.raises(ValueError, match="only whole weights"):
        Regressor("linear").fit(X, y, np.full(200, 0.5))


def test_batches_of_a_stream_are_one_stream():
    pump = pd.read_csv(fcmkit.example("pump")).select_dtypes("number")
    X, y, model = pump.drop(columns="Pressure"), pump["Pressure"], Regressor("short-rules")
    for first in range(0, len(X), 150):
        model = pickle.loads(pickle.dumps(model)).partial_fit(X[first:][:150], y[first:][:150])
    np.testing.assert_array_equal(
        model.predict(X), fcmkit.stream(pump, "Pressure").model.predict(X)
    )
    assert not hasattr(Regressor(), "partial_fit")


def test_classes_may_come_late_in_a_stream():
    random, model = np.random.default_rng(2), Classifier("short-rules")
    for classes in (["b"], ["b", "c"], ["a", "b", "c"], ["a", "b", "c"]):
        y = random.choice(classes, 200)
        X = np.c_[[ord(label) for label in y], np.zeros(200)] + random.normal(0, 0.1, (200, 2))
        model.partial_fit(X, y, classes=["a", "b", "c", "d"])
    probabilities = model.predict_proba(X)
    assert model.score(X, y) > 0.95 and not probabilities[:, 3].any()
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(X)).all()


def test_explanations_add_up_and_rules_predict_alike(blooms):
    X, y = blooms
    model = Classifier().fit(X, y)
    rows = model.explain(X[:5]).table
    np.testing.assert_allclose(rows.iloc[:, 3:].sum(axis=1), rows["score"], atol=1e-9)
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert (model.rules().predict(X) == model.predict(X)).all()
    assert "Temperature" in Classifier("rltcn").fit(X, y).inner_map().concepts


def test_it_goes_in_a_pipeline_and_a_loaded_one_is_cloned(blooms, tmp_path):
    X, y = blooms[0].select_dtypes("number"), blooms[1]
    scores = cross_val_score(
        make_pipeline(StandardScaler(), Classifier("rltcn")), X, y, scoring="roc_auc"
    )
    assert scores.mean() > 0.8
    model = Classifier("tree", leaves=3).fit(X, y)
    model.save(tmp_path / "tree.json")
    again = clone(fcmkit.load(tmp_path / "tree.json")).fit(X, y)
    np.testing.assert_array_equal(again.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (Classifier("boosted-rule"), "the nearest is boosted-rules"),
        (Classifier("knn", kk=3), "no setting"),
        (Classifier("knn", k=0), "k is 0"),
        (Classifier("ridge"), "is for learn"),
        (Classifier(ignore="Tempreature"), "no column"),
    ],
)
def test_bad_settings_are_refused_by_the_fit(blooms, estimator, words):
    with pytest.raises(ValueError, match=words):
        estimator.fit(*blooms)


def line():
    x = np.arange(60) % 9 + 1
    return x.astype(np.int32), 2.0 * x


@pytest.mark.parametrize("form", [lambda x: {"a": x}, lambda x: x[:, None]])
def test_the_integer_na_of_r_is_a_blank(form):
    x, y = line()
    x[4] = -(2**31)
    found = fcmkit.Regressor("linear").fit(form(x), y).predict(form(np.array([1, 9])))
    assert found == pytest.approx([2, 18], abs=0.05)


def test_labels_keep_their_type():
    x, _ = line()
    texts = pd.DataFrame({"x": x, "kind": pd.Categorical(np.where(x > 4, "1", "2"))})
    assert fcmkit.fit(texts, "kind").score(texts[["x"]], texts["kind"]) == 1
    truths = pd.Series(x > 4, dtype="boolean")
    assert fcmkit.Classifier().fit(texts[["x"]], truths).predict(texts[["x"]]).dtype == bool


def test_a_loaded_model_takes_the_unnamed_frame_that_it_was_fitted_to(tmp_path):
    x, y = line()
    fcmkit.Regressor("linear").fit(pd.DataFrame(x), y).save(tmp_path / "line.json")
    loaded = fcmkit.load(tmp_path / "line.json")
    assert loaded.predict(pd.DataFrame(x)) == pytest.approx(y, abs=0.05)
    with pytest.raises(ValueError, match="features"):
        loaded.predict(pd.DataFrame(np.ones((2, 2))))


def test_explanations_and_copies_join_back_to_their_rows(blooms):
    X, y = blooms
    rows = X[5:7].assign(day=pd.Timestamp("2024-05-01"))
    model = fcmkit.Classifier().fit(X, y)
    assert model.explain(rows).table.index.tolist() == [5, 6]
    assert model.predictions(rows, copy="day")["day"].equals(rows["day"])
    rules = fcmkit.RuleBase("input Wind\noutput y\nALWAYS y = 2 * Wind")
    assert rules.explain(rows).table.index.tolist() == [5, 6]


def test_blanks_are_not_counted_as_subjects():
    regions = pd.Series(["EU", None, "AS"] * 50)
    X = pd.DataFrame({"a": np.random.default_rng(0).normal(size=150), "region": regions})
    y = 4.0 * regions.isna() - 4.0 * (regions == "AS")
    assert fcmkit.Regressor().fit(X, y).score(X, y) > 0.95
