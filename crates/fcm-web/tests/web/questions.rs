use fcm_tasks::Context;
use fcm_tasks::panel::PanelRequest;
use fcm_tasks::uncertainty::UncertaintyRequest;
use serde_json::{Value, json};

use crate::{FISHERY, Page, items, set_edge};

fn sigmoid(input: f64) -> f64 {
    1.0 / (1.0 + (-input).exp())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_moving_slider_gives_the_hand_calculation_and_stores_nothing() {
    let mut page = Page::of(FISHERY);
    page.hold(&[("1", 0.0)]);
    let before = page.file();
    let message =
        json!({"type": "ask", "scenario": 0, "held": ["1", 1.0], "question": {"about": "run"}});
    let state = page.send(message).unwrap()["run"]["state"].take();
    let fish = 0.8 * sigmoid(-0.8) + 0.1;
    let income = 0.8 * sigmoid(0.1 + 0.5 * fish) + 0.1;
    assert!((number(&state[1]) - fish).abs() < 1e-12 && (number(&state[2]) - income).abs() < 1e-12);
    page.send(json!({"type": "edit", "edits": []})).unwrap();
    assert_eq!(page.file(), before);
}

#[test]
fn an_oscillating_map_is_told_and_its_advice_settles_it() {
    let mut page = Page::of("from,to,weight\nA,B,1\nB,A,-1\n");
    page.edit(json!({"op": "set_settings", "reasoning": {"rule": "classic", "activation": "tanh", "lambda": 3}}));
    assert_eq!(page.ask(None, json!({"about": "run"}))["is_steady"], false);
    let found = page.ask(None, json!({"about": "convergence"}));
    assert_eq!(found["verdict"], "cycle");
    page.hold(&[("1", 0.5)]);
    // The scenario itself settles, but its changes count from a baseline that does not.
    let held = page.ask(Some(0), json!({"about": "convergence"}));
    assert_eq!(json!([held["verdict"], held["is_of_baseline"]]), json!(["cycle", true]));
    page.edit(json!({"op": "set_settings", "reasoning": {"lambda": found["safe_lambda"]}}));
    let held = page.ask(Some(0), json!({"about": "convergence"}));
    assert_eq!(json!([held["verdict"], held["is_of_baseline"]]), json!(["unique", false]));
}

#[test]
fn paths_say_which_way_they_push() {
    let mut page = Page::of(FISHERY);
    page.hold(&[("1", 0.0)]);
    let paths = json!([
        {"ids": ["1", "2", "3"], "gain": -0.4, "raises": true},
        {"ids": ["1", "3"], "gain": 0.1, "raises": false},
    ]);
    assert_eq!(page.ask(Some(0), json!({"about": "why", "id": "3"}))["paths"], paths);
    let loops = page.ask(None, json!({"about": "loops", "id": "2"}));
    assert_eq!(
        json!([items(&loops["strongest"]).len(), loops["strongest"][0]["ids"]]),
        json!([1, ["2", "3", "1"]])
    );
    assert_eq!(
        page.ask(None, json!({"about": "structure"}))["loops"]["summary"],
        "2 feedback loops: 1 reinforcing, 1 balancing."
    );
}

#[test]
fn a_goal_frees_its_lever_and_finds_the_inverse() {
    let mut page = Page::of(FISHERY);
    page.hold(&[("1", 0.0)]);
    let fish = 0.8 * sigmoid(-0.8 * 0.7) + 0.1;
    let (goals, levers) = (json!([{"id": "2", "low": fish, "high": fish}]), json!([{"id": "1"}]));
    let found = page.ask(Some(0), json!({"about": "goal", "goals": goals, "levers": levers}));
    assert!(
        found["is_reached"] == true && (number(&found["levers"][0][1]) - 0.7).abs() < 1e-4,
        "{found}"
    );
}

#[test]
fn intervals_are_the_tasks() {
    let mut page = Page::of(FISHERY);
    page.hold(&[("1", 1.0)]);
    let maps =
        PanelRequest::default().run(vec![("map".into(), page.file())], &mut Context::default());
    let expected = UncertaintyRequest::default().run(&maps.unwrap(), None, &mut Context::default());
    assert_eq!(
        page.ask(Some(0), json!({"about": "intervals"}))["low"],
        json!(expected.unwrap().runs[0].low)
    );
}

fn panel() -> Page {
    let person = |at: u8| format!("P{at},Nets,Fish,-0.{at}\nP{at},Fish,Secret {},0.5\n", at % 2);
    Page::of(&format!("map,from,to,weight\n{}", (1..=8).map(person).collect::<String>()))
}

#[test]
fn peoples_maps_are_combined_and_each_runs_the_shared_scenario() {
    let mut page = panel();
    assert!((number(&page.state["map"]["edges"][0]["weight"]) + 0.45).abs() < 1e-12);
    page.hold(&[("1", 1.0)]);
    page.edit(json!({"op": "move", "id": "2", "position": [7, 8]}));
    page.send(json!({"type": "show", "person": 2})).unwrap();
    assert_eq!(
        (page.edges()[0].as_str(), items(&page.state["map"]["concepts"]).len()),
        ("1 2 -0.3", 3)
    );
    assert_eq!(page.state["map"]["concepts"][1]["position"], json!([7.0, 8.0]));
    let fish = number(&page.ask(Some(0), json!({"about": "run"}))["run"]["state"][1]);
    assert!((fish - (0.8 * sigmoid(-0.3) + 0.1)).abs() < 1e-12);
    page.refuses(json!([set_edge("1", "2", "1")]), "only shown");
    assert!(page.send(json!({"type": "show", "person": 8})).is_err());
}

#[test]
fn intervals_and_the_report_rest_on_the_people_until_a_weight_is_edited() {
    let mut page = panel();
    let people = page.state["people_texts"].clone();
    page.edit(json!({"op": "rename", "id": "1", "name": "Trawls"}));
    page.hold(&[("1", 1.0)]);
    page.edit(
        json!({"op": "scenario", "index": 0, "change": {"op": "rename", "name": "More nets"}}),
    );
    // The page asks a copy.
    page.send(
        json!({"type": "restore", "snapshot": {"text": page.state["text"], "people": people}}),
    )
    .unwrap();
    let method =
        |page: &mut Page| page.ask(Some(0), json!({"about": "intervals"}))["method"].to_string();
    assert!(page.state["is_combined"] == true && method(&mut page).contains("people"));
    let html = page.ask(None, json!({"about": "report", "title": "<b>"}))["html"].to_string();
    assert!(
        html.contains("More nets")
            && html.contains("Trawls")
            && !html.contains("Nets")
            && html.contains("8 maps")
            && html.contains("&lt;b&gt;")
    );
    assert!(!html.contains(">P3") && !page.state["text"].to_string().contains("P3"));
    page.edit(set_edge("1", "2", "-1"));
    assert!(page.state["is_combined"] == false && !method(&mut page).contains("people"));
}
