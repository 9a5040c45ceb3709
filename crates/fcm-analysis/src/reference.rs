//! How near a map comes to a reference map.

use std::collections::{BTreeMap, HashMap};

use fcm_core::{Map, name_key};
use serde::Serialize;

use crate::Result;
use crate::graph::Graph;

/// A map's edges beside a reference's. Concepts match by name, a range of weights counts as its centre,
/// and lags are summed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The concepts that both have.
    pub shared_concepts: usize,
    /// The edges that both have, with the same sign.
    pub correct: usize,
    /// Those that both have, with opposite signs.
    pub wrong_sign: usize,
    /// Those that only the reference has.
    pub missing: usize,
    /// Those that only the map has.
    pub extra: usize,
    /// The correct edges minus all the others, as Mental Modeler scores.
    pub net: f64,
    /// The correct edges' share of the map's, or 0 if it has none.
    pub precision: f64,
    /// Their share of the reference's.
    pub recall: f64,
    /// The cosine of the two maps' weights.
    pub similarity: f64,
    /// The mean absolute difference, over the edges that either has.
    pub weight_error: f64,
}

impl Score {
    /// Scores a map.
    ///
    /// ```
    /// let drawn = |weight| fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, weight], [0.5, 0.0]]);
    /// let score = fcm_analysis::reference::Score::of(&drawn(0.2)?, &drawn(-0.8)?)?;
    /// assert_eq!((score.correct, score.wrong_sign, score.weight_error), (1, 1, 0.5));
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    ///
    /// # Errors
    /// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts.
    pub fn of(map: &Map, reference: &Map) -> Result<Self> {
        let places: HashMap<_, _> =
            reference.labels().iter().map(|label| name_key(label)).zip(0..).collect();
        let place = |(at, label): (usize, &String)| {
            places.get(&name_key(label)).copied().unwrap_or(reference.size() + at)
        };
        let places: Vec<usize> = map.labels().iter().enumerate().map(place).collect();
        let mut edges = BTreeMap::<_, [f64; 2]>::new();
        for (from, to, weight) in Graph::new(map)?.edges() {
            edges.entry((places[from], places[to])).or_default()[0] += weight;
        }
        for (from, to, weight) in Graph::new(reference)?.edges() {
            edges.entry((from, to)).or_default()[1] += weight;
        }
        edges.retain(|_, weights| *weights != [0.0; 2]);
        let count = |is: fn(f64, f64) -> bool| {
            edges.values().filter(|&&[own, given]| is(own, given)).count()
        };
        let sum = |term: fn(f64, f64) -> f64| {
            edges.values().map(|&[own, given]| term(own, given)).sum::<f64>()
        };
        let (missing, extra) = (count(|own, _| own == 0.0), count(|_, given| given == 0.0));
        let correct = count(|own, given| own * given > 0.0);
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole + 0.0 } else { 0.0 };
        let lengths = (sum(|own, _| own * own) * sum(|_, given| given * given)).sqrt();
        Ok(Self {
            shared_concepts: places.iter().filter(|&&place| place < reference.size()).count(),
            correct,
            wrong_sign: edges.len() - correct - missing - extra,
            missing,
            extra,
            net: 2.0 * correct as f64 - edges.len() as f64,
            precision: share(correct as f64, (edges.len() - missing) as f64),
            recall: share(correct as f64, (edges.len() - extra) as f64),
            similarity: share(sum(|own, given| own * given), lengths),
            weight_error: share(sum(|own, given| (own - given).abs()), edges.len() as f64),
        })
    }
}
