//! What is stored by index must stay with the concept that has its id.

use std::collections::BTreeSet;

use fcm_core::{Concept, Map, Scenario};
use fcm_io::{ConceptDetails, EdgeDetails, Format, MapFile, StoredScenario};
use proptest::prelude::*;

use crate::{load, seeded};

/// What is stored, the ids that it is about, and its value.
type Facts = BTreeSet<(&'static str, Vec<String>, String)>;

fn facts(file: &MapFile) -> Facts {
    let ids = |indices: &[usize]| -> Vec<String> {
        indices.iter().map(|&index| file.map.concepts()[index].id.clone()).collect()
    };
    let mut facts = Facts::new();
    for StoredScenario { scenario, hidden, .. } in &file.scenarios {
        for (what, values) in [("start", &scenario.starts), ("clamp", &scenario.clamps)] {
            facts.extend(values.iter().map(|&(at, value)| (what, ids(&[at]), value.to_string())));
        }
        facts.extend(hidden.iter().map(|&at| ("hidden", ids(&[at]), scenario.name.clone())));
    }
    for (&at, details) in &file.details.concepts {
        facts.insert(("concept", ids(&[at]), format!("{details:?}")));
    }
    for (&(from, to), details) in &file.details.edges {
        facts.insert(("edge", ids(&[from, to]), details.notes.clone()));
    }
    facts
}

/// Five concepts with the ids 1 to 5, and something different stored for each of them and each edge.
fn described() -> MapFile {
    let mut file = MapFile::new(Map::from_rows(["A", "B", "C", "D", "E"], &[[0.5; 5]; 5]).unwrap());
    for at in 0..5 {
        let level = at as f64 / 8.0;
        let scenario = Scenario::new(format!("S{at}")).clamp(at, level).set((at + 2) % 5, -level);
        file.scenarios.push(StoredScenario { scenario, settings: None, hidden: vec![4 - at] });
        let position = Some([level, 1.0]);
        file.details.concepts.insert(at, ConceptDetails { position, ..Default::default() });
        for to in 0..5 {
            let notes = format!("{at} to {to}");
            file.details.edges.insert((at, to), EdgeDetails { notes, confidence: 1.0 });
        }
    }
    file
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn scenarios_and_details_follow_their_concepts(
        edits in prop::collection::vec((0..5_u8, "[1-7]", "[1-7]", 1..=2_usize), 0..25),
    ) {
        let mut file = described();
        let mut expected = facts(&file);
        let mut edges: BTreeSet<_> =
            expected.iter().filter(|fact| fact.0 == "edge").map(|fact| (fact.1.clone(), 1)).collect();
        for (kind, id, other, lag) in edits {
            let (before, ends) = (file.clone(), vec![id.clone(), other.clone()]);
            let result = match kind {
                0 => file.add_concept(Concept::new(&id, "New")).map(drop),
                1 => file.rename_concept(&id, &other).and_then(|()| file.set_bias(&id, 0.25)),
                2 => file.remove_concept(&id).map(|_| {
                    expected.retain(|(_, ids, _)| !ids.contains(&id));
                    edges.retain(|(ids, _)| !ids.contains(&id));
                }),
                3 => file.set_edge(&id, &other, lag, -0.25).map(|()| {
                    edges.insert((ends, lag));
                }),
                _ => file.remove_edge(&id, &other, lag).map(|()| {
                    edges.remove(&(ends.clone(), lag));
                    let is_gone = edges.iter().all(|(ids, _)| *ids != ends);
                    expected.retain(|(_, ids, _)| !(is_gone && *ids == ends));
                }),
            };
            prop_assert!(result.is_ok() || file == before);
            prop_assert_eq!(&facts(&file), &expected);
        }
        prop_assert_eq!(load("m.json", Format::Json.write(&file).unwrap()).file, file);
    }
}
