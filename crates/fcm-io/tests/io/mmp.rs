use fcm_core::{Preset, Scenario};

use crate::{assert_refused, load};

/// Two concepts of one name with an arrow between them, and a scenario, in JSON.
fn json(influence: &str, clamp: &str) -> String {
    format!(
        r#"{{"concepts": [
            {{"id": "7", "name": "Fish", "x": "10", "y": 20.5,
              "relationships": [{{"id": 3, "name": "", "influence": {influence}}}]}},
            {{"id": 3, "name": "Fish"}}],
          "scenarios": [{{"name": "Ban", "concepts": [
            {{"id": "3", "name": "Fish", "selected": "False", "influence": {clamp}}},
            {{"id": "7", "selected": true, "influence": "0"}},
            {{"id": "99", "name": "Gone", "influence": ""}}]}}]}}"#
    )
}

fn xml(root: &str, influence: &str, clamp: &str) -> String {
    format!(
        "\u{feff}<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r\n<{root} ><concepts >\r\n\
         <concept ><id>7</id><name>Fi<![CDATA[sh]]></name><x>10</x><y>20.5</y><relationships>\
         <relationship><id><![CDATA[3]]></id><influence>{influence}</influence></relationship>\
         </relationships></concept>\r\n<concept><id>3</id><name>Fish</name></concept></concepts>\r\n\
         <scenarios><scenario><name>Ban</name><concepts><concept><selected>False</selected>\
         <influence><![CDATA[{clamp}]]></influence><id>3</id></concept></concepts></scenario>\
         </scenarios></{root}>"
    )
}

#[test]
fn the_three_encodings_give_one_map() {
    let file = load("m.mmp", json("\"-0.62\"", "0.25")).file;
    assert_eq!(file.map.labels(), ["Fish #7", "Fish #3"]);
    assert_eq!(file.map.lags()[0].get(0, 1), [-0.62]);
    assert_eq!(file.scenarios[0].scenario, Scenario::new("Ban").clamp(1, 0.25));
    assert_eq!(file.scenarios[0].hidden, [1]);
    assert_eq!(file.details.concepts[&0].position, Some([10.0, 20.5]));
    assert_eq!(file.settings, Preset::MentalModeler.settings().spec());
    for text in [
        xml("mentalmodeler", "-0.62", "0.25"),
        xml("mentalModeler", "M-", "L+"),
        json("\"--\"", "\"+\""),
    ] {
        assert_eq!(load("m.mmp", text).file, file);
    }
}

#[test]
fn a_blank_influence_is_zero_with_a_note_that_names_the_edge() {
    for text in [json("\"\"", "1"), json("null", "1"), xml("mentalmodeler", "", "1")] {
        let loaded = load("m.mmp", text);
        assert!(loaded.file.map.lags()[0].pairs().is_empty());
        assert!(loaded.file.details.edges.contains_key(&(0, 1)), "the arrow stays drawn");
        assert!(loaded.notes[0].contains("(id 7)") && loaded.notes[0].contains("(id 3)"));
    }
}

#[test]
fn a_clamp_on_a_deleted_concept_is_skipped_with_a_note() {
    let loaded = load("m.mmp", json("1", "1").replace(r#""influence": """#, r#""influence": "1""#));
    assert_eq!(loaded.file.scenarios[0].scenario.clamps, [(1, 1.0)]);
    assert!(loaded.notes[0].contains("Gone"));
}

#[test]
fn a_scenarios_own_settings_are_kept() {
    let settings = r#""name": "Ban", "settings": {"rule": "modified kosko",
        "squash": "hyperbolic tangent", "lambda": "2", "noiseThreshold": 0.1},"#;
    let file = load("m.mmp", json("1", "1").replace(r#""name": "Ban","#, settings)).file;
    let settings = file.scenarios[0].settings.as_ref().unwrap();
    assert_eq!(
        (settings.rule.name.as_str(), settings.activation.name.as_str()),
        ("extended", "tanh")
    );
    assert_eq!(
        (settings.activation.parameters["lambda"], settings.conventions.weight_threshold),
        (2.0, 0.1)
    );
}

#[test]
fn faults_are_named_with_their_place() {
    assert_refused("m.mmp", json("1", "50"), &["scenario \"Ban\"", "Fish", "50"]);
    assert_refused("m.mmp", json("7", "1"), &["(id 7)", "arrow to", "outside [-1, 1]"]);
    assert_refused("m.mmp", json("\"inf\"", "1"), &["arrow to", "inf"]);
    assert_refused("m.mmp", json("1", "1").replace("\"7\"", "3"), &["two concepts have the id"]);
    assert_refused("m.mmp", "<svg/>", &["<svg>"]);
    assert_refused("m.mmp", "{\"a\": 1}", &["neither"]);
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    for text in [json("1", "1"), xml("mentalmodeler", "1", "1")] {
        for end in 4..text.len() {
            assert_refused("m.mmp", &text[..end], &["cut off"]);
        }
    }
}
