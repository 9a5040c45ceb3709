use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::{FISHERY, Page, set_edge};

/// Any edit, of which some are refused.
fn edit() -> impl Strategy<Value = Value> {
    let id = || (1..6_u8).prop_map(|id| id.to_string());
    let weight = prop::sample::select(&["0", "0.3", "-strong", "0.1..0.4", "-0.2..0..0.7", "3"]);
    let fields = (id(), id(), "[aAé漢<\"\\\\ ]{0,3}", weight, -1.2..1.2, 0..3_usize);
    (0..22, fields).prop_map(|(kind, (id, to, text, weight, number, small))| {
        let scenario = |change| json!({"op": "scenario", "index": small, "change": change});
        match kind {
            0 => json!({"op": "add_concept", "name": text, "position": [number, 9], "cause": [id, weight]}),
            1 => json!({"op": "add_concept", "name": text, "position": [0, number]}),
            2 => json!({"op": "rename", "id": id, "name": text}),
            3 => json!({"op": "move", "id": id, "position": [number, number]}),
            4 | 5 => json!({"op": "remove_concept", "id": id}),
            6 => json!({"op": "describe", "id": id, "notes": text, "group": small, "bias": number}),
            7 => json!({"op": "arrange", "ids": []}),
            8 => set_edge(&id, &to, weight),
            9 => json!({"op": "set_edge", "from": id, "to": to, "weight": weight, "lag": small}),
            10 => json!({"op": "remove_edge", "from": id, "to": to, "lag": small}),
            11 => json!({"op": "reverse_edge", "from": id, "to": to}),
            12 => json!({"op": "describe_edge", "from": id, "to": to, "notes": text}),
            13 => json!({"op": "paste", "text": format!("{weight}\t\n0\t0.5"), "at": [id, to], "lag": small}),
            14 => json!({"op": "paste", "text": format!("from\tto\tweight\nFish\tx{text}\t0.5")}),
            15 => json!({"op": "name_group", "group": small, "name": text}),
            16 => json!({"op": "set_settings", "reasoning": {"activation": "tanh", "lambda": number}}),
            17 => json!({"op": "add_scenario", "name": text}),
            18 => json!({"op": "remove_scenario", "index": small}),
            19 => scenario(json!({"op": "hold", "id": id, "level": number})),
            20 => scenario(json!({"op": "hide", "id": id, "is_hidden": true})),
            _ => json!({"op": "set_info", "key": "name", "text": text}),
        }
    })
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_run_of_edits_undone_gives_the_first_map(edits in prop::collection::vec(edit(), 0..40)) {
        let mut page = Page::of(FISHERY);
        let first = page.file();
        let shown = |page: &Page| (page.state["text"].clone(), page.state["map"].clone());
        let mut steps = vec![shown(&page)];
        for edit in edits {
            _ = page.send(json!({"type": "edit", "edits": [edit]}));
            steps.push(shown(&page));
        }
        steps.dedup();
        for expected in steps.iter().rev().skip(1) {
            page.send(json!({"type": "undo"})).unwrap();
            prop_assert_eq!(&shown(&page), expected);
        }
        prop_assert_eq!((page.file(), &page.state["can_undo"]), (first, &json!(false)));
        for expected in &steps[1..] {
            page.send(json!({"type": "redo"})).unwrap();
            prop_assert_eq!(&shown(&page), expected);
        }
        prop_assert_eq!(&page.state["can_redo"], false);
    }
}

#[test]
fn undo_has_no_limit_and_an_edit_ends_redo() {
    let mut page = Page::of(FISHERY);
    let first = page.file();
    (0..2000).for_each(|x| page.edit(json!({"op": "move", "id": "1", "position": [x, -1]})));
    (0..2001).for_each(|_| _ = page.send(json!({"type": "undo"})).unwrap());
    assert_eq!((page.file(), &page.state["can_redo"]), (first, &json!(true)));
    page.edit(set_edge("1", "2", "weak"));
    assert_eq!(page.state["can_redo"], false);
}

#[test]
fn a_step_tells_whether_results_may_have_changed() {
    let mut page = Page::of(FISHERY);
    let mut changes = |message| page.send(message).unwrap()["keeps_results"] != true;
    let edit = |edit: Value| json!({"type": "edit", "edits": [edit]});
    assert!(!changes(edit(json!({"op": "move", "id": "1", "position": [5, 5]}))));
    assert!(!changes(json!({"type": "undo"})));
    assert!(changes(edit(json!({"op": "describe", "id": "1", "preferred": 1}))));
    assert!(changes(edit(set_edge("1", "2", "weak"))));
    assert!(changes(json!({"type": "undo"})));
}
