//! Tests of the public interface.

mod drawn;
mod enclosures;
mod groups;
mod panels;
mod reference;
mod results;
mod shape;
#[cfg(feature = "survey")]
mod surveys;
mod variants;

use fcm_analysis::{Panel, Synonyms};
use fcm_core::{Concept, Map, Matrix, Named, Settings, Weights, activation, rule};
use fcm_data::Random;
use serde_json::Value;

/// Another tool's results, which embed public maps and so are not in the repository.
fn golden(name: &str) -> Value {
    let folder = std::env::var("FCM_REFERENCE_DIR").expect("FCM_REFERENCE_DIR is set");
    serde_json::from_slice(&std::fs::read(format!("{folder}/golden/maps/{name}.json")).unwrap())
        .unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .map_or_else(|| vec![value.as_f64().unwrap()], |all| all.iter().flat_map(numbers).collect())
}

fn map_of(parts: Vec<Vec<f64>>) -> Map {
    let size = parts[0].len().isqrt();
    let parts = parts.into_iter().map(|weights| Matrix::dense(size, weights).unwrap()).collect();
    Map::new(
        Concept::numbered((1..=size).map(|at| format!("C{at}"))),
        vec![Weights::from_parts(parts).unwrap()],
    )
    .unwrap()
}

fn dense(map: &Map) -> Vec<Vec<f64>> {
    let cells = |part: &&Matrix| {
        (0..map.size().pow(2)).map(|at| part.get(at / map.size(), at % map.size())).collect()
    };
    map.lags()[0].parts().iter().map(cells).collect()
}

fn panel(maps: impl IntoIterator<Item = Map>) -> Panel {
    Panel::new(maps.into_iter().map(|map| ("", map)), &Synonyms::default()).unwrap()
}

fn settings(rule: &str, activation: &str, lambda: f64) -> Settings {
    let activation = activation::built_in(&Named::new(activation).with("lambda", lambda)).unwrap();
    Settings { rule: rule::built_in(&Named::new(rule)).unwrap(), activation, ..Settings::default() }
}

/// Each of the built-in rules and both smooth activations, with other conventions in turn.
fn random_settings(random: &mut Random) -> Settings {
    let mut chosen = settings(
        rule::NAMES[random.below(4)],
        ["sigmoid", "tanh"][random.below(2)],
        [0.5, 1.0, 3.0][random.below(3)],
    );
    chosen.conventions.start = [None, Some(1.0)][random.below(2)];
    (chosen.conventions.clamp_at_start, chosen.conventions.hold_sources) =
        (random.below(2) == 0, random.below(4) == 0);
    chosen
}

fn random_weights(size: usize, density: f64, random: &mut Random) -> Vec<f64> {
    (0..size * size)
        .map(|_| if random.uniform() < density { random.signed() } else { 0.0 })
        .collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "found {found:?}, expected {expected:?}");
}
