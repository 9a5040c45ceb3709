//! The roles and feedback loops of a small map.

use fcm_analysis::structure::Structure;
use fcm_analysis::walks::loops;
use fcm_core::Map;

fn main() -> fcm_analysis::Result<()> {
    let rows = [[0.0, 0.6, 0.0], [0.0, 0.0, 0.8], [0.0, -0.5, 0.0]];
    let map = Map::from_rows(["Subsidy", "Fleet", "Overfishing"], &rows)?;
    for (name, concept) in map.labels().iter().zip(Structure::of(&map)?.concepts) {
        println!("{name}: {}, centrality {:.1}", concept.role.name(), concept.centrality);
    }
    for found in loops(&map)?.strongest {
        println!("loop through {:?} with a gain of {:.2}", found.concepts, found.gain);
    }
    Ok(())
}
