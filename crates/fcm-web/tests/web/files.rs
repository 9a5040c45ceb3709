use std::fs;
use std::path::Path;

use fcm_io::Format;
use fcm_tasks::Context;
use fcm_tasks::convert::Export;
use fcm_tasks::simulate::SimulateRequest;
use serde_json::json;

use crate::{FISHERY, Page, read};

#[test]
fn an_unreadable_file_leaves_the_map_and_names_what_settles_it() {
    let mut page = Page::of(FISHERY);
    let before = page.file();
    let cases: [(&[u8], _, _); 3] = [
        (b",A,B\nA,0,5\nB,0,0\n", "weight_scale", json!(10)),
        (b",A,B\nA,0,much\nB,0,0\n", "weight_words", json!("much=0.5")),
        (b",A,B\xe9\nA,0,0.5\nB\xe9,0,0\n", "encoding", json!("windows-1252")),
    ];
    for (bytes, field, value) in cases {
        let error = page.open(&[("theirs.csv", bytes)], json!({})).unwrap_err();
        assert!(error["message"].as_str().unwrap().starts_with("theirs.csv"), "{error}");
        assert_eq!(error["settled_by"], json!([field]));
        page.send(json!({"type": "edit", "edits": []})).unwrap();
        assert_eq!(page.file(), before);

        let mut other = Page::empty();
        other.open(&[("theirs.csv", bytes)], json!({field: value})).unwrap();
        assert_eq!(other.edges(), ["1 2 0.5"]);
    }
}

#[test]
fn files_of_lower_and_upper_weights_make_one_map() {
    let mut page = Page::empty();
    let files = [
        ("lake_upper.csv", &b",A,B\nA,0,0.6\nB,0,0\n"[..]),
        ("lake_lower.csv", b",A,B\nA,0,0.2\nB,0,0\n"),
    ];
    page.open(&files, json!({})).unwrap();
    assert_eq!(page.edges(), ["1 2 [0.2,0.6]"]);
}

#[test]
fn maps_that_imply_other_settings_need_a_preset() {
    let (mmp, _) = Page::of(FISHERY).written("mmp");
    let (mut page, files) =
        (Page::empty(), [("a.mmp", &mmp[..]), ("b.csv", b",Nets,Fish\nNets,0,1\nFish,0,0\n")]);
    assert_eq!(page.open(&files, json!({})).unwrap_err()["settled_by"], json!(["preset"]));
    page.open(&files, json!({"preset": "mental-modeler"})).unwrap();
    assert_eq!(
        json!([page.state["people"], page.state["map"]["preset"]]),
        json!([["a", "b"], "mental-modeler"])
    );
}

#[test]
fn each_format_says_what_it_cannot_hold() {
    let mut page = Page::of(FISHERY);
    page.hold(&[("1", 0.0)]);
    assert_eq!(page.written("json"), (page.state["text"].as_str().unwrap().into(), json!([])));
    assert_eq!(
        page.written("mmp").1,
        json!(["the reasoning settings", "1 of the stored scenarios"])
    );
    let (workbook, losses) = page.written("xlsx");
    assert!(read(&workbook).map == page.file().map && losses.to_string().contains("positions"));
}

#[test]
fn mental_modeler_gets_every_concept_in_view() {
    let mut page = Page::of(FISHERY);
    for (id, position) in [("1", [-50, 10]), ("2", [100, 20]), ("3", [0, 300])] {
        page.edit(json!({"op": "move", "id": id, "position": position}));
    }
    let converted = Export::intact(&page.file(), Format::Mmp).unwrap().bytes;
    assert_eq!(page.written("mmp").0, converted);
    let positions = read(&converted).details.concepts.into_values().map(|each| each.position);
    assert_eq!(
        json!(positions.collect::<Vec<_>>()),
        json!([[0.0, 10.0], [150.0, 20.0], [50.0, 300.0]])
    );
}

#[test]
#[ignore = "needs cargo xtask fetch"]
fn public_mmp_files_give_the_commands_numbers_and_save_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets/cache/maps/mmp");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 13);
    for path in paths {
        let (bytes, mut page) = (fs::read(&path).unwrap(), Page::empty());
        page.open(&[("map.mmp", &bytes)], json!({})).unwrap();
        let original = read(&bytes);
        for index in 0..original.scenarios.len() {
            let mut alone = original.clone();
            alone.scenarios = vec![original.scenarios[index].clone()];
            let expected =
                SimulateRequest::default().run(&alone, None, &mut Context::default()).unwrap();
            let expected = json!(expected.runs.first().unwrap_or(&expected.baseline));
            let mut found = page.ask(Some(index), json!({"about": "run"}))["run"].take();
            found["name"] = expected["name"].clone();
            assert_eq!(found, expected, "{path:?}");
        }
        let (saved, losses) = page.written("mmp");
        assert_eq!((read(&saved), losses), (original, json!([])), "{path:?}");
    }
}
