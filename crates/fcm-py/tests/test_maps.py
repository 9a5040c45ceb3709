import html
import pickle
import warnings
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import fcmkit
from fcmkit import Map, Panel

NAMES = ["Nets", "Fish", "Birds"]
WEIGHTS = np.array([[0, -0.75, 0], [0.5, 0, 0.25], [0, 0, 0]])
EDGES = {
    "from": ["Nets", "Fish", "Fish"],
    "to": ["Fish", "Nets", "Birds"],
    "weight": [-0.75, 0.5, 0.25],
}
MATRIX = pd.DataFrame(WEIGHTS, NAMES, NAMES)


def graph():
    drawn = nx.DiGraph()
    drawn.add_weighted_edges_from(zip(*EDGES.values(), strict=True))
    return drawn


FORMS = {
    "rows": lambda: Map(WEIGHTS, NAMES),
    "columns in memory": lambda: Map(np.asfortranarray(WEIGHTS), NAMES),
    "a strided view": lambda: Map(np.kron(WEIGHTS, np.ones((2, 2)))[::2, ::2], NAMES),
    "single precision, other byte order": lambda: Map(WEIGHTS.astype(">f4"), NAMES),
    "lists": lambda: Map(WEIGHTS.tolist(), NAMES),
    "transposed": lambda: Map(WEIGHTS.T, NAMES, transpose=True),
    "ratings": lambda: Map((4 * WEIGHTS).astype(int), NAMES, weight_scale=4),
    "a frame": lambda: Map(MATRIX),
    "rows in another order": lambda: Map(MATRIX.iloc[::-1]),
    "blanks": lambda: Map(MATRIX.replace(0, np.nan)),
    "names in a column": lambda: Map(MATRIX.reset_index()),
    "no names of rows": lambda: Map(MATRIX.reset_index(drop=True)),
    "edges": lambda: Map(pd.DataFrame(EDGES)),
    "edges by index": lambda: Map(pd.DataFrame(EDGES).set_index(["from", "to"])),
    "edges in Polars": lambda: Map(pl.DataFrame(EDGES)),
    "a matrix in Polars": lambda: Map(pl.DataFrame({"Concept": NAMES, **MATRIX.to_dict("list")})),
    "pairs": lambda: Map({(a, b): w for a, b, w in zip(*EDGES.values(), strict=True)}),
    "a graph": lambda: Map(graph()),
    "networkx's edge list": lambda: Map(nx.to_pandas_edgelist(graph())),
    "there and back": lambda: Map(Map(MATRIX).to_networkx()),
    "pickled": lambda: pickle.loads(pickle.dumps(Map(MATRIX))),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_map_gives_its_matrix(form):
    pd.testing.assert_frame_equal(FORMS[form]().weights, MATRIX, check_names=False)


def settled(starts, clamps=None):
    """The classic rule under a sigmoid, by hand."""
    states = np.array(starts, dtype=float)
    for _ in range(200):
        states = 1 / (1 + np.exp(-states @ WEIGHTS))
        states = states if clamps is None else np.where(np.isnan(clamps), states, clamps)
    return states


def test_one_scenario_is_indexed_by_concept():
    found = Map(MATRIX).simulate(clamp={"nets": 1}, rule="classic")
    expected = settled([0.5] * 3, np.array([1, np.nan, np.nan]))
    assert list(found.state.index) == list(found.change.index) == NAMES
    np.testing.assert_allclose(found.state, expected, atol=1e-8)
    np.testing.assert_allclose(found.change, expected - settled([0.5] * 3), atol=1e-8)
    assert (found.outcome, found.steps) == ("fixed-point", found.data["runs"][0]["steps"])


@pytest.mark.parametrize(
    "convert",
    [
        np.ascontiguousarray,
        np.asfortranarray,
        lambda clamps: pd.DataFrame(clamps, columns=NAMES)[NAMES[::-1]],
        lambda clamps: pd.DataFrame(clamps, columns=NAMES).convert_dtypes(),
        lambda clamps: pl.DataFrame(clamps, schema=NAMES, nan_to_null=True),
    ],
)
def test_a_batch_has_a_row_for_each_scenario(convert):
    random = np.random.default_rng(1)
    clamps = np.where(random.random((5000, 3)) < 0.5, np.nan, random.random((5000, 3)))
    found = Map(MATRIX).simulate(scenarios=convert(clamps), rule="classic")
    np.testing.assert_allclose(found.state, settled(np.full((5000, 3), 0.5), clamps), atol=1e-8)
    assert list(found.state.columns) == NAMES
    np.testing.assert_array_equal(found.table[NAMES][1:], found.state)
    assert "first 10 of 5000" in repr(found)


def test_scenarios_keep_their_names():
    named = {"Ban": {"Nets": 0}, "Rush": {"Nets": 1, "Birds": 0}}
    frame = pd.DataFrame(named).T
    for scenarios in (named, frame, frame.reset_index(names="Scenario")):
        found = Map(MATRIX).simulate(scenarios=scenarios, trajectory=True)
        assert list(found.change.index) == list(found.table["name"].unique()[1:]) == ["Ban", "Rush"]
        assert found.trajectory.loc["Rush"].iloc[-1].tolist() == found.state.loc["Rush"].tolist()


def test_settings_stay_with_a_map(lake, tmp_path):
    pickle.loads(pickle.dumps(lake)).with_settings(activation="tanh", lambda_=2).save(
        tmp_path / "map.json"
    )
    settings = fcmkit.load(tmp_path / "map.json").settings
    assert (settings["activation"], settings["lambda"]) == ("tanh", 2)


def test_a_panel_takes_dictionaries():
    other = MATRIX.rename(index={"Fish": "Cod"}, columns={"Fish": "Cod"}) / 3
    panel = Panel({"a": MATRIX, "b": other}, synonyms={"Fish": "Cod"}, weights={"b": 3})
    np.testing.assert_allclose(panel.aggregate().weights, WEIGHTS / 2)
    groups = pd.Series({"a": "north", "b": "south"})
    only = Panel({"a": MATRIX, "b": other}, people=groups, only="north")
    assert (len(only), pickle.loads(pickle.dumps(only)).concepts) == (1, NAMES)


def test_results_pickle_with_all_that_they_show(lake):
    for result in (lake.simulate({"Algae": 1}), lake.describe()):
        copy = pickle.loads(pickle.dumps(result))
        assert (copy.data, copy._repr_html_()) == (result.data, result._repr_html_())
    assert pickle.loads(pickle.dumps(lake.simulate({"Algae": 1}))).state["Algae"] == 1


def test_names_stay_text_in_a_notebook():
    name = "<img src=x onerror=alert(1)>"
    drawn = Map(WEIGHTS, [name, "b", "c"])
    pages = [
        drawn._repr_svg_(),
        drawn.simulate({name: 1})._repr_html_(),
        drawn.check()._repr_html_(),
    ]
    pages.append(html.unescape(drawn.report(clamp={name: 1})._repr_html_()))
    assert all("&lt;img" in page and "<img" not in page for page in pages)
    assert ElementTree.fromstring(pages[0]).tag.endswith("svg")


def test_charts_are_saved_and_replace_no_other_file(lake, tmp_path):
    lake.simulate({"Algae": 1}).plot(tmp_path / "change.png", title="Bloom")
    assert (tmp_path / "change.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "data.csv").write_text("when,what\nMonday,rain\n")
    with pytest.raises(ValueError, match="`force`"):
        lake.save(tmp_path / "data.csv")
    assert "rain" in (tmp_path / "data.csv").read_text()


def test_notes_are_warnings_on_the_callers_line(lake):
    with pytest.warns(fcmkit.FcmWarning, match="did not settle.*`max_steps`") as heard:
        lake.simulate({"Algae": 1}, max_steps=2)
    assert heard[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        lake.simulate({"Algae": 1})


circular = []
circular.append(circular)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda m: Map(np.ones((2, 3))), ValueError, "square"),
        (lambda m: Map(WEIGHTS, ["a"]), ValueError, "expected 3 names"),
        (lambda m: Map(WEIGHTS * 7, NAMES), ValueError, "outside.*`weight_scale`"),
        (lambda m: Map(WEIGHTS * np.nan), ValueError, "NaN"),
        (lambda m: Map(WEIGHTS * 1j), ValueError, "complex"),
        (lambda m: Map(nx.path_graph(3)), ValueError, "weight"),
        (lambda m: Map(3.5), TypeError, "not a float"),
        (lambda m: fcmkit.read_map("absent.csv"), FileNotFoundError, "absent.csv"),
        (lambda m: m.simulate({"Fsh": 1}), ValueError, "Fish"),
        (lambda m: m.simulate({"Fish": 7}), ValueError, "from -1 to 1"),
        (lambda m: m.simulate({"Fish": "high"}), TypeError, "clamp"),
        (lambda m: m.simulate({"Fish": float("nan")}), ValueError, "finite"),
        (lambda m: m.simulate(["Fish"]), TypeError, "clamp"),
        (lambda m: m.simulate(max_step=5), TypeError, "max_steps"),
        (lambda m: m.simulate(max_steps=2.5), TypeError, "max_steps"),
        (lambda m: m.simulate(rule="kosco"), ValueError, "kosco"),
        (lambda m: m.simulate(rule=circular), ValueError, "nested"),
        (lambda m: m.simulate(starts=np.zeros((4, 2))), ValueError, "3 columns"),
        (lambda m: m.simulate(starts=np.zeros(3)), ValueError, "two dimensions"),
        (lambda m: m.simulate(starts=[[0, np.inf, 0]]), ValueError, "row 1, column 2"),
        (lambda m: m.simulate(scenarios=pd.DataFrame({"Fish": [0, 9]})), ValueError, "row 2"),
        (lambda m: m.simulate(scenarios=pd.DataFrame({"Fsh": [0]})), ValueError, "Fish"),
        (lambda m: m.check().plot(title="a"), TypeError, "title"),
        (lambda m: m.uncertainty(), ValueError, "no scenario"),
        (lambda m: m.solve({"Fish": (1, 2, 3)}, "Nets"), TypeError, "goal"),
        (lambda m: Panel([]), ValueError, "at least one map"),
    ],
)
def test_bad_input_is_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call(Map(MATRIX))


def test_a_dictionary_of_dictionaries_is_refused_as_ambiguous():
    with pytest.raises(ValueError, match="causes or the effects"):
        fcmkit.Map({"A": {"B": 0.5}, "B": {"A": -0.3}})


def test_a_dictionary_of_labelled_columns_keeps_its_rows_names():
    columns = {"A": pd.Series({"B": -0.3, "A": 0}), "B": pd.Series({"B": 0, "A": 0.5})}
    assert fcmkit.Map(columns) == fcmkit.Map({("A", "B"): 0.5, ("B", "A"): -0.3})


@pytest.mark.parametrize("further", [{"lag": [1, 2]}, {"lower": [0.2, 0.3], "upper": [0.4, 0.5]}])
def test_a_graph_keeps_lags_ranges_and_lone_concepts(further):
    drawn = fcmkit.Map({"from": ["B", "A"], "to": ["A", "B"], "weight": [0.3, 0.4], **further})
    graph = drawn.to_networkx()
    graph.add_node("Lone")
    back = fcmkit.Map(graph)
    assert back.concepts == ["B", "A", "Lone"]
    pd.testing.assert_frame_equal(back.edges, drawn.edges)
    assert set(further) < set(back.edges)


def test_a_masked_weight_is_no_edge():
    weights = np.ma.masked_less([[0, 0.5], [-0.3, 0]], 0)
    assert fcmkit.Map(weights).edges["weight"].tolist() == [0.5]


def test_editing_a_result_changes_no_other(lake):
    for asked in ({"clamp": {"Algae": 1}}, {"scenarios": {"Algae": [1.0]}}):
        edited = lake.simulate(**asked)
        edited.state.iloc[:] = 0
        edited.state.axes[-1].name = "renamed"
        again = lake.simulate(**asked)
        assert np.array_equal(edited.change, again.change)
        assert again.state.axes[-1].name == "concept"


def test_the_integer_na_of_r_is_a_blank(lake):
    levels = pd.DataFrame({"Wetlands": np.array([0, -(2**31)], np.int32)})
    assert lake.simulate(scenarios=levels).change.abs().sum(axis=1).gt(0).tolist() == [True, False]


def test_an_array_may_begin_at_any_byte(lake):
    levels = np.frombuffer(b"-" + np.array([0.0, 1.0]).tobytes(), offset=1)[:, None]
    frame = pd.DataFrame(levels, columns=["Wetlands"], copy=False)
    assert not frame.to_numpy().flags.aligned
    assert lake.simulate(scenarios=frame).state["Wetlands"].tolist() == [0, 1]
