//! Questions about a map's paths and loops.

use fcm_analysis::structure::Structure;
use fcm_analysis::walks::{self, Loops, Walk};
use fcm_analysis::{report, thinned};
use fcm_core::Map;
use fcm_io::MapFile;
use fcm_plot::Block;
use serde_json::{Value, json};

use super::Runner;
use crate::Result;

const MOST_PATHS: usize = 6;

pub(super) fn measures(map: &Map) -> Result<Value> {
    let structure = Structure::of(map)?;
    Ok(json!({
        "ids": map.concepts().iter().map(|concept| &concept.id).collect::<Vec<_>>(),
        "edges_per_concept": structure.edges as f64 / map.size() as f64,
        "structure": structure,
        "loops": loops(map, &walks::loops(map)?),
    }))
}

pub(super) fn loops_through(map: &Map, id: &str) -> Result<Value> {
    Ok(loops(map, &walks::loops_through(map, map.index_of(id)?)?))
}

pub(super) fn why(file: &MapFile, id: &str, runner: &mut Runner) -> Result<Value> {
    let (map, found) = (&file.map, runner.simulate(file)?);
    let run = found.runs.first().unwrap_or(&found.baseline);
    let moved = |&(at, _): &(usize, f64)| (at, run.change[at] / map.concepts()[at].scaling.factor);
    let held: Vec<_> = run.scenario.clamps.iter().map(moved).collect();
    let running = thinned(map, file.settings.conventions.weight_threshold)?;
    let paths = walks::paths_of_change(&running, &held, map.index_of(id)?, MOST_PATHS)?;
    let path = |path: &Walk| {
        let mut shown = walk(map, path);
        shown["raises"] = (path.gain * run.change[path.concepts[0]] > 0.0).into();
        shown
    };
    Ok(json!({"id": id, "paths": paths.iter().map(path).collect::<Vec<_>>()}))
}

fn loops(map: &Map, loops: &Loops) -> Value {
    let words = |block| if let Block::Text(words) = block { Some(words) } else { None };
    json!({
        "summary": report::loops(map, loops).into_iter().find_map(words),
        "strongest": loops.strongest.iter().map(|each| walk(map, each)).collect::<Vec<_>>(),
    })
}

fn walk(map: &Map, walk: &Walk) -> Value {
    let ids: Vec<_> = walk.concepts.iter().map(|&at| &map.concepts()[at].id).collect();
    json!({"ids": ids, "gain": walk.gain})
}
