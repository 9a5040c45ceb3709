"""Python and the command give the same numbers, and open each other's files."""

import pathlib
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import fcmkit
from conftest import long_sales, read
from fcmkit import Map, Panel

BAN = {"Fertiliser use": 0}
CLAMP = '--clamp "Fertiliser use=0"'
GROUPS = "--people village-people.csv --by trade"


def lake():
    return Map(read("lake.csv", index_col=0))


def village(**options):
    return Panel(read("village.csv"), **options)


def groups():
    return village(people=read("village-people.csv"), by="trade")


# Each task as the command has it, and as Python does, on data frames.
TASKS = {
    f"simulate lake.csv {CLAMP}": lambda: lake().simulate(BAN),
    "simulate lake.csv --scenarios lake-scenarios.csv --rule classic --lambda 2": lambda: (
        lake().simulate(scenarios=read("lake-scenarios.csv"), rule="classic", lambda_=2)
    ),
    "simulate lake.csv --combine Fishing=0 --combine Fishing=1 --combine Wetlands=1 "
    "--prefer Algae=down": lambda: lake().simulate(
        combine={"Fishing": [0, 1], "Wetlands": 1}, prefer={"Algae": "down"}
    ),
    "simulate lake.csv --set Algae=1 --trajectory": lambda: lake().simulate(
        set={"Algae": 1}, trajectory=True
    ),
    "simulate traffic.json": lambda: fcmkit.load("traffic.json").simulate(),
    f"simulate lake-ranges.csv {CLAMP}": lambda: fcmkit.read_map("lake-ranges.csv").simulate(BAN),
    f"simulate village.csv --each {CLAMP}": lambda: village().simulate(BAN),
    "check boom-bust.csv --activation tanh --lambda 3": lambda: Map(read("boom-bust.csv")).check(
        activation="tanh", lambda_=3
    ),
    'solve lake.csv --goal "Algae<=0.55" --lever Wetlands --lever Fishing=0.2..0.6': lambda: (
        lake().solve({"Algae": (None, 0.55)}, {"Wetlands": None, "Fishing": (0.2, 0.6)})
    ),
    "describe village.csv --from Wetlands --to Tourism": lambda: village().describe(
        from_="Wetlands", to="Tourism"
    ),
    "describe village.csv --table edges": lambda: village().tabulate("edges"),
    f"uncertainty village.csv {CLAMP} --average median --samples 200": lambda: village(
        average="median"
    ).uncertainty(BAN, samples=200),
    f"uncertainty lake.csv {CLAMP} --spread 0.2": lambda: lake().uncertainty(BAN, spread=0.2),
    f"sensitivity lake.csv {CLAMP} --target Algae": lambda: lake().sensitivity(BAN, target="Algae"),
    "sensitivity lake.csv --impact Algae=-0.5 --effectiveness 0.8": lambda: lake().intervention(
        {"Algae": -0.5}, effectiveness=0.8
    ),
    "sensitivity lake.csv --importance": lambda: lake().importance(),
    f"compare village.csv {GROUPS} {CLAMP} --permutations 199": lambda: groups().compare(
        BAN, permutations=199
    ),
    "compare village.csv --reference lake.csv": lambda: village().score(lake()),
    "elicit survey.csv -o rated.json": lambda: fcmkit.elicit(read("survey.csv")),
    "learn ponds.csv --run Pond": lambda: fcmkit.learn(read("ponds.csv"), run="Pond"),
    "learn ponds.csv --run Pond --prior ponds-sketch.csv --method lasso --penalty 0.01": lambda: (
        fcmkit.learn(
            read("ponds.csv"), run="Pond", prior="ponds-sketch.csv", method="lasso", penalty=0.01
        )
    ),
    'revise lake.csv --expect "Fishing=0: Algae ends <=0.55" --target Tourism=0.3..0.6': lambda: (
        lake().revise("Fishing=0: Algae ends <=0.55", target={"Tourism": (0.3, 0.6)})
    ),
    "evaluate blooms.csv --target Bloom": lambda: fcmkit.evaluate(read("blooms.csv"), "Bloom"),
    "evaluate birds.csv --target Heron --target Coot --model pgcm": lambda: fcmkit.evaluate(
        read("birds.csv"), ["Heron", "Coot"], model="pgcm"
    ),
    "fill birds.csv": lambda: fcmkit.fill(read("birds.csv")),
    "evaluate boats.csv --series Trip --target Boat --folds 3": lambda: fcmkit.evaluate_series(
        read("boats.csv"), "Boat", series="Trip", folds=3
    ),
    "cluster boats.csv --series Trip --target Boat --clusters 3": lambda: fcmkit.cluster(
        read("boats.csv"), series="Trip", target="Boat", clusters=3
    ),
    "bias permits.csv --protected Origin --set Age=0.5 --shuffles 39": lambda: fcmkit.bias(
        read("permits.csv"), "Origin", set={"Age": 0.5}, shuffles=39
    ),
    "explain bloom.json": lambda: fcmkit.fit(read("blooms.csv"), "Bloom").explain(),
    "explain bloom.json blooms.csv": lambda: fcmkit.fit(read("blooms.csv"), "Bloom").explain(
        read("blooms.csv")
    ),
    "explain alarm.txt pump.csv": lambda: fcmkit.load("alarm.txt").explain(read("pump.csv")),
    "forecast visitors.csv --horizon 6": lambda: fcmkit.forecast(read("visitors.csv"), 6),
    "forecast visitors.csv --horizon 3 --backtest": lambda: fcmkit.backtest(
        read("visitors.csv"), 3
    ),
    "explain visits.json": lambda: fcmkit.forecast(read("visitors.csv"), 6).forecaster.explain(),
    "stream pump.csv --target Pressure --lags 2": lambda: fcmkit.stream(
        read("pump.csv"), "Pressure", lags=2
    ),
}
FILES = {
    "bloom.json": "fit blooms.csv --target Bloom",
    "visits.json": "forecast visitors.csv --horizon 6",
}


def without_names(data):
    """A lone map is named after its file."""
    is_lone = isinstance(data, dict) and len(data.get("maps", ())) == 1
    return {**data, "maps": None} if is_lone else data


@pytest.mark.parametrize("command", TASKS)
def test_each_task_gives_the_commands_numbers(fcm, command):
    args = shlex.split(command)
    if args[1] in FILES:
        fcm.text(*shlex.split(FILES[args[1]]), "-o", args[1])
    found = TASKS[command]()
    assert without_names(found.data) == without_names(fcm.json(*args))
    table = fcm.table(*args)
    numbers = table.select_dtypes("number").dropna(axis=1, how="all")
    assert (list(found.table.columns), len(found.table)) == (list(table.columns), len(table))
    np.testing.assert_array_equal(found.table[numbers.columns].astype(float), numbers)
    assert repr(found).strip()
    assert "<svg" in found._repr_html_() or command == "explain alarm.txt pump.csv"


def test_every_command_is_held_to_that(fcm):
    listed = re.findall(r"^  (\w+)  ", fcm.text("--help"), re.MULTILINE)
    below = {"fit", "predict", "convert", "aggregate", "report", "models", "example"}
    # `test_sites.py` has these.
    below |= {"share", "key", "deal", "federate"}
    no_tasks = {"completions", "edit", "help"}
    assert set(listed) - no_tasks == {line.split()[0] for line in TASKS} | below


@pytest.mark.parametrize("model", fcmkit.models().explode("kinds").query("kinds == 'fit'")["name"])
def test_every_model_fits_and_predicts_as_the_command_does(fcm, model):
    table, kinds = read("blooms.csv").head(120), 0
    table.to_csv("table.csv", index=False)
    order = {"split": "blocked"} if model == "if-fcm" else {}
    flags = ["--model", model, "-o", "m.json", *(f"--{key}={word}" for key, word in order.items())]
    for target, kind in [("Bloom", fcmkit.Classifier), ("Temperature", fcmkit.Regressor)]:
        X, y = table.drop(columns=target), table[target]
        done = fcm.run("fit", "table.csv", "--target", target, *flags)
        if done.returncode:
            with pytest.raises(ValueError) as refusal:
                kind(model, **order).fit(X, y)
            assert str(refusal.value).split(": ")[-1] in done.stderr
            continue
        kinds += 1
        expected = fcm.table("predict", "m.json", "table.csv")
        estimator = kind(model, **order).fit(X, y)
        np.testing.assert_array_equal(estimator.predict(X), expected["prediction"])
        np.testing.assert_array_equal(fcmkit.load("m.json").predict(table), expected["prediction"])
        estimator.save("python.json")
        pd.testing.assert_frame_equal(fcm.table("predict", "python.json", "table.csv"), expected)
        pd.testing.assert_frame_equal(estimator.predictions(table), expected)
    assert kinds


def test_rules_and_intervals_predict_as_the_command_does(fcm):
    pump = read("pump.csv")
    found = fcmkit.RuleBase(pathlib.Path("alarm.txt").read_text()).predictions(pump)
    pd.testing.assert_frame_equal(found, fcm.table("predict", "alarm.txt", "pump.csv"))
    fcm.text("fit", "pump.csv", "--target", "Pressure", "-o", "m.json")
    found = fcmkit.fit(pump, "Pressure").predictions(pump, interval=80)
    pd.testing.assert_frame_equal(
        found, fcm.table("predict", "m.json", "pump.csv", "--interval", 80)
    )


@pytest.mark.parametrize("ending", ["json", "csv", "mmp", "graphml", "dot"])
def test_a_map_is_written_as_the_command_converts_it(fcm, ending):
    fcm.text("convert", "lake.csv", f"command.{ending}")
    fcmkit.read_map("lake.csv").save(f"python.{ending}")
    assert len({pathlib.Path(f"{who}.{ending}").read_bytes() for who in ("python", "command")}) == 1


def test_the_combined_map_and_the_report_are_the_commands(fcm):
    fcm.text("aggregate", "village.csv", "--absent", "skip", "-o", "all.json")
    assert village(absent="skip").aggregate() == fcmkit.load("all.json")
    fcm.text("report", "village.csv", *shlex.split(CLAMP), "-o", "command.html")
    page = Panel("village.csv").report("python.html", BAN).html
    assert page == pathlib.Path("python.html").read_text()
    assert page.replace("fcmkit ", "fcm ") == pathlib.Path("command.html").read_text()


def test_the_models_and_examples_are_the_commands(fcm):
    assert list(fcmkit.models()["name"]) == [
        entry["name"] for entry in fcm.json("models")["models"]
    ]
    assert set(fcmkit.models("knn")["setting"]) == set(
        fcm.json("models", "knn")["models"][0]["params"]
    )
    content = pathlib.Path("lake.csv").read_bytes()
    fcm.text("example", "lake", "--force")
    assert pathlib.Path("lake.csv").read_bytes() == content


def test_a_stream_goes_on_from_either_side(fcm):
    pump = read("pump.csv")
    expected = fcm.table("stream", "pump.csv", "--target", "Pressure")["prediction"]
    fcmkit.stream(pump[:200], "Pressure").model.save("stream.json")
    pump[:300].to_csv("grown.csv", index=False)
    fcm.text("stream", "grown.csv", "--resume", "stream.json", "-o", "stream.json")
    found = fcmkit.stream(pump, resume="stream.json")
    np.testing.assert_array_equal(found.table["prediction"][300:], expected[300:])
    found.model.save("stream.json")


def test_a_forecaster_goes_on_from_either_side(fcm):
    sales = long_sales(["a", "b"])
    sales.to_csv("sales.csv", index=False)
    early = sales[sales["ds"] < "2023-06-01"]
    early.to_csv("early.csv", index=False)
    fcm.text("forecast", "early.csv", "--horizon", 4, "-o", "command.json")
    fcmkit.forecast(early, 4).forecaster.save("python.json")
    expected = fcm.table("forecast", "sales.csv", "--resume", "command.json")["y"]
    by_command = fcm.table("forecast", "sales.csv", "--resume", "python.json")
    np.testing.assert_array_equal(by_command["y"], expected)
    np.testing.assert_array_equal(
        fcmkit.forecast(sales, resume="command.json").table["y"], expected
    )


def test_the_command_keeps_its_exit_codes_and_messages(fcm):
    done = fcm.run("simulate", "lake.csv", "--clamp", "Alga=1")
    with pytest.raises(ValueError) as refusal:
        lake().simulate({"Alga": 1})
    assert (done.returncode, done.stderr) == (1, f"error: --{refusal.value}\n")
    assert refusal.value.argument == "clamp"
    assert fcm.run("simulate").returncode == 2
