//! Files and conventions of Mental Modeler, FCMpy, fcmconfr and graph tools.

use serde_json::json;

use super::Expected::{Edges, Refused};
use super::{check, outcome};
use crate::{Folder, assert_close};

const RING: &str = "from,to,weight\nA,B,0.8\nB,C,0.6\nC,A,0.5\n";

#[test]
fn graphml_is_read() {
    check(&[
        (
            "<graphml><key id='w' for='edge' attr.name='weight'/><graph edgedefault='undirected'><node id='A'/><node id='B'/><edge source='A' target='B'><data key='w'>0.5</data></edge></graph></graphml>",
            "convert",
            Edges("A>B 0.5; B>A 0.5"),
        ),
        (
            "<graphml><key id='w' for='edge' attr.name='weight'/><graph edgedefault='directed'><node id='A'/><node id='B'/><edge source='A' target='B'/></graph></graphml>",
            "convert",
            Refused(&["no column \"weight\""]),
        ),
        (
            "<graphml><key id='w' for='edge' attr.name='weight'/><graph edgedefault='directed'><node id='A'/><edge source='A' target='B'><data key='w'>0.5</data></edge></graph></graphml>",
            "convert",
            Refused(&["\"B\", which is no node"]),
        ),
        (
            "<graphml><key id='w' for='edge' attr.name='weight'/><graph edgedefault='directed'><node id='A'/><node id='B'/><edge source='A' target='B'><data key='w'>0.5</data></edge><edge source='A' target='B'><data key='w'>0.5</data></edge></graph></graphml>",
            "convert",
            Refused(&["also in row"]),
        ),
        (
            "<graphml><key id='w' for='edge' attr.name='weight'/><key id='g' for='node' yfiles.type='nodegraphics'/><graph edgedefault='directed'><node id='A'><data key='g'><NodeLabel>Rain</NodeLabel></data></node><node id='B'/><edge source='A' target='B'><data key='w'>0.5</data></edge></graph></graphml>",
            "convert",
            Edges("Rain>B 0.5"),
        ),
        (
            "<graphml><key id='w' for='edge' attr.name='weight'/><key id='s' for='edge' attr.name='polarity'/><graph edgedefault='directed'><node id='A'/><node id='B'/><edge source='A' target='B'><data key='w'>0.5</data><data key='s'>-</data></edge></graph></graphml>",
            "convert",
            Edges("A>B -0.5"),
        ),
    ]);
}

#[test]
fn an_mmp_file_opens_as_in_the_app() {
    check(&[
        (
            "{\"concepts\": [{\"id\": 1, \"name\": \"Rain\", \"relationships\": [{\"id\": 2, \"influence\": \"NaN\"}, {\"id\": 3, \"influence\": 0.5}]}, {\"id\": 2, \"name\": \"Pests\"}, {\"id\": 3, \"name\": \"Harvest\"}]}",
            "convert",
            Edges("Rain>Harvest 0.5"),
        ),
        (
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<mentalmodeler><concepts><concept><id>1</id><name>Rain</name><relationships><relationship><id>2</id><influence>M+</influence></relationship></relationships></concept><concept><id>2</id><name>Harvest</name></concept></concepts></mentalmodeler>\n",
            "convert",
            Edges("Rain>Harvest 0.62"),
        ),
    ]);
}

#[test]
fn gephis_nodes_name_its_edges_and_stay_without_any() {
    let folder = Folder::with(&[
        ("nodes.csv", "Id,Label\n0,Rain\n1,Crop\n2,Moon\n"),
        ("edges.csv", "Source,Target,Type,Id,Weight\n0,1,Directed,0,0.5\n"),
    ]);
    assert_eq!(
        outcome(&folder, "edges.csv", "aggregate --nodes nodes.csv").unwrap(),
        "Rain>Crop 0.5"
    );
    assert_eq!(folder.simulate("out.json")["concepts"], json!(["Rain", "Crop", "Moon"]));
}

#[test]
fn a_stray_arrow_is_ignored_and_a_setting_that_the_app_forbids_takes_its_default() {
    let files = [
        r#"{"concepts": [{"id": "1", "name": "Rain", "relationships": [{"id": "2", "influence": "0.5"}, {"id": "9", "name": "Gone", "influence": "1"}]}, {"id": "2", "name": "Harvest"}], "scenarios": [{"name": "Wet", "concepts": [{"id": "1", "influence": "1"}]}]}"#,
        r#"{"concepts": [{"id": "1", "name": "Rain", "relationships": [{"id": "2", "influence": "0.5"}]}, {"id": "2", "name": "Harvest"}], "scenarios": [{"name": "Wet", "concepts": [{"id": "1", "influence": "1"}], "settings": {"rule": "other"}}]}"#,
        r#"{"concepts": [{"id": "1", "name": "Rain", "relationships": [{"id": "2", "influence": "0.5"}]}, {"id": "2", "name": "Harvest"}], "scenarios": [{"name": "Wet", "concepts": [{"id": "1", "influence": "1"}], "settings": {"lambda": 20}}]}"#,
    ];
    for (text, note) in files.into_iter().zip(["Gone", "the rule \"other\"", "the lambda \"20\""]) {
        let folder = Folder::with(&[("m.mmp", text)]);
        assert_close(&folder.simulate("m.mmp")["runs"][0]["change"], &json!([0.5, 0.06028]), 1e-5);
        assert!(folder.ok("simulate m.mmp").stderr.contains(note));
    }
}

#[test]
fn mental_modelers_preset_waits_for_a_slow_map() {
    let folder = Folder::with(&[("m.csv", "from,to,weight\nA,A,0.999\nB,A,0.001\n")]);
    let run = &folder.simulate("m.csv --preset mental-modeler --activation tanh")["baseline"];
    assert_eq!(run["steps"], 1746);
    assert_close(&run["state"], &json!([0.00968, 0.0]), 1e-5);
}

#[test]
fn no_concept_is_placed_on_the_arrow_between_two_others() {
    let folder =
        Folder::with(&[("m.csv", "from,to,weight\nA,,\nB,,\nC,,\nD,,\nA,C,0.8\nD,B,-0.5\n")]);
    folder.ok("convert m.csv m.mmp");
    let input = fcm_io::Input::open(&folder.path("m.mmp")).unwrap();
    let details = fcm_io::read_map(input, &Default::default()).unwrap().file.details;
    let places: Vec<_> =
        details.concepts.values().map(|concept| concept.position.unwrap()).collect();
    assert_eq!(places.len(), 4);
    for first in 0..4 {
        let [[ax, ay], [x, y], [bx, by]] = [0, 1, 2].map(|step| places[(first + step) % 4]);
        let distance =
            ((bx - ax) * (y - ay) - (by - ay) * (x - ax)).abs() / (bx - ax).hypot(by - ay);
        assert!(distance > 100.0, "{places:?}");
    }
}

#[test]
fn other_tools_names_and_numbers_are_as_the_manual_says() {
    let folder = Folder::with(&[("m.csv", RING)]);
    assert_eq!(folder.simulate("m.csv --rule mKosko"), folder.simulate("m.csv --rule extended"));
    let pulse = folder.simulate("m.csv --preset fcmconfr --start 0 --set A=1");
    assert_close(&pulse["runs"][0]["state"], &json!([0.5733, 0.6127, 0.5909]), 1e-4);
    assert!(folder.ok("describe m.csv").stdout.contains("Density 0.333"));
}

#[test]
fn rs_table_of_scenarios_is_read() {
    let folder = Folder::with(&[
        ("m.csv", "from,to,weight\nHeavy rain,Crop,0.5\n"),
        ("s.csv", "name,Heavy.rain,Crop\nWet,1,NA\n"),
    ]);
    let state = |flags| folder.simulate(&format!("m.csv {flags}"))["runs"][0]["state"].clone();
    assert_eq!(state("--scenarios s.csv"), state("--clamp 'Heavy rain=1'"));
}

#[test]
fn networkx_may_declare_an_attribute_once_for_each_type() {
    let graph = "<graphml><key id='d1' for='edge' attr.name='weight' attr.type='double'/>\
        <key id='d0' for='edge' attr.name='weight' attr.type='long'/>\
        <graph edgedefault='directed'><node id='A'/><node id='B'/>\
        <edge source='A' target='B'><data key='d0'>1</data></edge>\
        <edge source='B' target='A'><data key='d1'>-0.5</data></edge></graph></graphml>";
    check(&[(graph, "convert", Edges("A>B 1; B>A -0.5"))]);
}
