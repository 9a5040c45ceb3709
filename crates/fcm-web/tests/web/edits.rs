use fcm_tasks::layout::BOX;
use fcm_web::{Editor, MAX_CONCEPTS, MAX_MESSAGE_BYTES};
use serde_json::{Value, json};

use crate::{FISHERY, Page, items, set_edge};

fn paste(text: &str, at: [&str; 2]) -> Value {
    json!({"op": "paste", "text": text, "at": at})
}

#[test]
fn a_map_grows_from_nothing_and_shrinks_to_nothing() {
    let mut page = Page::empty();
    page.refuses(json!([{"op": "add_scenario"}]), "no concept yet");
    page.edit(json!({"op": "add_concept", "name": " Nets ", "position": [1, 2]}));
    page.edit(
        json!({"op": "add_concept", "name": "Fish", "position": [3, 4], "cause": ["1", "-weak"]}),
    );
    assert_eq!(
        (page.file().map.labels(), &page.edges()[..]),
        (&["Nets", "Fish"].map(String::from)[..], &["1 2 -0.25".to_owned()][..])
    );
    page.edit(json!({"op": "remove_concept", "id": "1"}));
    page.edit(json!({"op": "remove_concept", "id": "2"}));
    assert_eq!((&page.state["map"], &page.state["text"]), (&Value::Null, &json!("")));
}

#[test]
fn weights_are_numbers_words_or_ranges() {
    let cases = [
        ("0.35", "0.35"),
        ("0,125", "0.125"),
        (" −0.5 ", "-0.5"),
        ("Strong", "0.75"),
        ("- very strong", "-1.0"),
        ("weak negative", "-0.25"),
        ("0.2..0.6", "[0.2,0.6]"),
        ("-strong..-weak", "[-0.75,-0.25]"),
        ("0,1..0,2..0,6", "[0.1,0.2,0.6]"),
        ("0...1", "[0.0,1.0]"),
        ("0", "0.0"),
    ];
    for (typed, stored) in cases {
        let mut page = Page::of(FISHERY);
        page.edit(set_edge("1", "2", typed));
        assert_eq!(page.edges()[0], format!("1 2 {stored}"), "{typed}");
    }
    let mut page = Page::of(FISHERY);
    for typed in ["", "much", "0.6..0.2", "NaN", "0..0..0..1"] {
        page.refuses(json!([set_edge("1", "2", typed)]), "is no weight");
    }
    page.refuses(json!([set_edge("1", "2", "5")]), "outside [-1, 1]");
}

#[test]
fn a_refused_edit_takes_its_whole_step_back() {
    let mut page = Page::of(FISHERY);
    let rename = |name| json!({"op": "rename", "id": "1", "name": name});
    page.refuses(
        json!([set_edge("1", "2", "1"), rename(" FISH ")]),
        "already a concept called \"Fish\"",
    );
    page.refuses(json!([rename(" ")]), "cannot be empty");
    page.refuses(json!([{"op": "set_settings", "reasoning": {"start": 7}}]), "7");
    page.refuses(json!([{"op": "reverse_edge", "from": "1", "to": "3"}]), "the other way");
    page.refuses(json!([{"op": "remove_scenario", "index": 0}]), "no scenario");
    page.hold(&[]);
    let hold = json!({"op": "hold", "id": "1", "level": 3});
    page.refuses(json!([{"op": "scenario", "index": 0, "change": hold}]), "Nets");
}

#[test]
fn an_edge_keeps_its_notes_when_it_is_reversed_or_weighs_nothing() {
    let mut page = Page::of(FISHERY);
    page.edit(
        json!({"op": "describe_edge", "from": "1", "to": "2", "notes": "bycatch", "confidence": 2}),
    );
    page.edit(json!({"op": "reverse_edge", "from": "1", "to": "2"}));
    assert!(page.edges().contains(&"2 1 -0.8".into()) && !page.edges().contains(&"1 2 0.0".into()));
    page.edit(set_edge("2", "1", "0"));
    let details = page.file().details.edges;
    assert_eq!(
        (details.len(), &*details[&(1, 0)].notes, details[&(1, 0)].confidence),
        (1, "bycatch", 2.0)
    );
    page.edit(json!({"op": "remove_edge", "from": "2", "to": "1"}));
    assert_eq!(page.edges().len(), 3);
}

#[test]
fn pasted_weights_go_to_their_cell() {
    let mut page = Page::of(FISHERY);
    page.edit(paste("0,5\t\r\n-weak\t0.1..0.3\r\n", ["1", "2"]));
    assert_eq!(page.edges(), ["1 2 0.5", "2 2 -0.25", "2 3 [0.1,0.3]", "3 1 0.4"]);
    page.edit(paste("\n\n0.2\n", ["1", "2"]));
    assert_eq!(page.edges(), ["2 3 [0.1,0.3]", "3 1 0.4", "3 2 0.2"]);
    page.refuses(json!([paste("1\t1\n1\t1", ["3", "1"])]), "past the matrix");
    page.refuses(json!([paste("0\t5\n0\t0", ["1", "1"])]), "outside [-1, 1]");
}

#[test]
fn a_block_with_a_slip_is_refused_and_not_taken_for_names() {
    let mut page = Page::of(FISHERY);
    page.refuses(json!([paste("0\t0.5\n0.o3\t0", ["1", "1"])]), "0.o3");
    page.refuses(json!([{"op": "paste", "text": "0\t0.5\n0.3\t0"}]), "no names");
}

#[test]
fn pasted_names_find_their_concepts() {
    let mut page = Page::of(FISHERY);
    page.edit(paste(
        "\tfish\tNets\tSeals\nfish\t0\t0,2\t0\nNets\t0\t0\t0\nSeals\t-strong\t0\t0\n",
        ["1", "1"],
    ));
    assert_eq!(page.edges(), ["1 3 0.1", "2 1 0.2", "2 3 0.5", "3 1 0.4", "4 2 -0.75"]);
    assert_eq!(page.state["notes"][0], "pasted 1 new concept and 2 weights, and removed 1 edge");
    // A list says nothing of the pairs that it leaves out.
    page.edit(paste("from\tto\tweight\nNets\tFish\t-1\n", ["1", "1"]));
    assert_eq!(page.edges()[..3], ["1 2 -1.0", "1 3 0.1", "2 1 0.2"]);
    page.edit(paste("from\tto\tweight\nNets\tFish\t0\n", ["1", "1"]));
    assert_eq!(page.edges()[..2], ["1 3 0.1", "2 1 0.2"]);

    let mut page = Page::empty();
    page.edit(json!({"op": "paste", "text": FISHERY.replace(',', "\t")}));
    assert_eq!(page.edges(), Page::of(FISHERY).edges());
}

#[test]
fn a_pasted_part_of_a_matrix_leaves_the_other_rows_alone() {
    let mut page = Page::of(FISHERY);
    let edits =
        json!([paste("\tNets\tFish\tIncome\nNets\t0\t-0.3\t0\nFish\t0\t0\t0.5\n", ["1", "1"])]);
    _ = page.send(json!({"type": "edit", "edits": edits}));
    assert!(page.edges().contains(&"3 1 0.4".into()), "{:?}", page.edges());
}

#[test]
fn laid_out_boxes_do_not_overlap() {
    for count in [2, 9, 40, 320] {
        let edge =
            |at: usize| format!("c{at},c{},0.5\nc{at},d{},-0.2\n", (at * 7 + 1) % count, at % 2);
        let mut page =
            Page::of(&format!("from,to,weight\n{}", (0..count).map(edge).collect::<String>()));
        page.edit(json!({"op": "arrange", "ids": []}));
        let positions: Vec<_> =
            page.file().details.concepts.values().map(|each| each.position.unwrap()).collect();
        assert_eq!(positions.len(), count + 2);
        for (at, a) in positions.iter().enumerate() {
            let is_apart = |b: &[f64; 2]| (0..2).any(|axis| (a[axis] - b[axis]).abs() > BOX[axis]);
            assert!(positions[..at].iter().all(is_apart), "{count}");
        }
    }
}

#[test]
fn scenarios_get_names_of_their_own() {
    let mut page = Page::of(FISHERY);
    page.hold(&[("2", 1.0), ("1", 0.0)]);
    page.edit(json!({"op": "add_scenario", "name": "Ban"}));
    page.edit(json!({"op": "add_scenario", "name": "ban", "copy": 0}));
    let scenarios = items(&page.state["map"]["scenarios"]);
    assert_eq!(
        json!(scenarios.iter().map(|each| &each["name"]).collect::<Vec<_>>()),
        json!(["Scenario 1", "Ban", "ban 2"])
    );
    assert_eq!(scenarios[2]["clamps"], json!([["1", 0.0], ["2", 1.0]]));
}

#[test]
fn what_is_no_message_or_too_large_is_refused() {
    let deep = "[".repeat(100_000);
    let long = " ".repeat(MAX_MESSAGE_BYTES + 1);
    for message in
        ["", "{}", r#"{"type": "undo"}"#, r#"{"type": "edit", "edits": [{}]}"#, &deep, &long]
    {
        assert!(Editor::default().answer(message).starts_with(r#"{"error":"#));
    }
    let edges: String = (0..MAX_CONCEPTS).map(|at| format!("c{at},c{},0.5\n", at + 1)).collect();
    let text = format!("from,to,weight\n{edges}");
    let error = Page::empty().open(&[("large.csv", text.as_bytes())], json!({})).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("concepts in the editor"), "{error}");
}
