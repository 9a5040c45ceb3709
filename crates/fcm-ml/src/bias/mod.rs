//! The bias map: how far activation spreads from other features to a protected one, through their associations.
//!
//! An edge is the magnitude of Pearson's r, or Cramér's V if either end is a category. Numbers that meet a
//! category are first cut into their nearest fuzzy c-means centre. The map runs under the quasi-nonlinear rule
//! with the unit-norm activation, and a protected concept's last activation is its score.
//!
//! A column of noise scores well above 0 too. So each score comes with a [`Control`]: what it is when the
//! protected column is shuffled.
//!
//! ```
//! use fcm_ml::bias::{Bias, Feature};
//!
//! let group = Feature::Categories((0..40).map(|row| Some(row % 2)).collect());
//! let height = Feature::Numbers((0..40).map(|row| f64::from(row % 2 * 20 + row % 7)).collect());
//! let map = Bias::default().fit(&[group, height])?;
//! let found = map.probe(0, &[vec![0.0, 1.0]], fcm_data::observer::unwatched())?;
//! assert!(found.scores[0].value > found.scores[0].shuffled_high);
//! # Ok::<(), fcm_ml::Error>(())
//! ```

mod association;

use association::Prepared;
pub use association::{Feature, MOST_CATEGORIES};
use fcm_core::activation::UnitNorm;
use fcm_core::rule::Quasi;
use fcm_core::{Batch, Engine, Map, Settings};
use fcm_data::observer::{Watch, map_watched, report, unwatched};
use fcm_data::statistics::nth_largest;
use fcm_data::{Error, Random, Result, Samples, params};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::{check_range, check_size, refused};

const MOST_FEATURES: usize = 300;
const SHUFFLES_AT_ONCE: usize = 16;

/// How a bias map is made and run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bias {
    /// The share of the nonlinear part in each step. At 1 the start is forgotten.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub phi: f64,
    /// The steps of each run.
    #[schemars(range(min = 1, max = 1000))]
    pub steps: usize,
    /// How often the protected column is shuffled.
    #[schemars(range(min = 19, max = 9999))]
    pub shuffles: usize,
    /// Seeds the shuffles and the c-means.
    pub seed: u64,
}

/// A table's features as the concepts of a map.
#[derive(Clone, Debug)]
pub struct BiasMap {
    settings: Bias,
    features: Vec<Prepared>,
    rows: usize,
    weights: Samples,
}

/// What ties one protected feature to the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// Its last activation, for each start.
    pub scores: Vec<Control>,
    /// Its edge with each feature. It has none with itself.
    pub edges: Vec<Option<Control>>,
}

/// A figure, and what it is when the protected column is shuffled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Control {
    /// With the column as it is.
    pub value: f64,
    /// The mean over the shuffles.
    pub shuffled: f64,
    /// What one shuffle in twenty reaches.
    pub shuffled_high: f64,
    /// The share of shuffles in which any figure of its kind stands out as far. That allows for their number.
    pub p: f64,
}

impl Default for Bias {
    fn default() -> Self {
        Self { phi: 0.8, steps: 19, shuffles: 199, seed: fcm_core::DEFAULT_SEED }
    }
}

impl Bias {
    /// Measures every pair of features.
    ///
    /// # Errors
    /// If a setting is out of range, the features differ in length, or there are under 2 or over 300.
    pub fn fit(&self, features: &[Feature]) -> Result<BiasMap> {
        self.fit_watched(features, unwatched())
    }

    /// As [`fit`](Self::fit), with an observer.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`].
    pub fn fit_watched(&self, features: &[Feature], watch: Watch<'_>) -> Result<BiasMap> {
        params::check(self)?;
        check_size("features in a bias map", features.len(), MOST_FEATURES)?;
        let rows = features.first().map_or(0, Feature::rows);
        if features.len() < 2 || rows < 3 {
            return Err(Error::Unsupported("a bias map needs two columns and three rows".into()));
        } else if let Some(found) = features.iter().map(Feature::rows).find(|&own| own != rows) {
            return Err(Error::Shape { what: "values in each feature", expected: rows, found });
        }
        let has_categories = features.iter().any(|own| matches!(own, Feature::Categories(_)));
        let prepared = map_watched(
            features.len(),
            |at| features[at].prepared(has_categories, self.seed),
            watch,
        )?;
        let features = prepared.into_iter().collect::<Result<Vec<_>>>()?;
        let with_earlier = |at: usize| -> Vec<_> {
            features[..at].iter().map(|earlier| features[at].association(earlier)).collect()
        };
        let lower: Vec<_> = (0..features.len()).into_par_iter().map(with_earlier).collect();
        let weight = |i: usize, j: usize| if i == j { 1.0 } else { lower[i.max(j)][i.min(j)] };
        let weights = Samples::from_fn(features.len(), features.len(), weight);
        Ok(BiasMap { settings: *self, features, rows, weights })
    }
}

impl BiasMap {
    /// They are symmetric, with a diagonal of 1.
    pub fn weights(&self) -> &Samples {
        &self.weights
    }

    /// The last state from each start. No run affects another.
    ///
    /// # Errors
    /// Unless each start has a value from 0 to 1 for each feature.
    pub fn run(&self, starts: &[Vec<f64>]) -> Result<Samples> {
        self.last_states(&self.weights, &self.batch(starts)?)
    }

    /// Scores one protected feature from each start, beside the control.
    ///
    /// # Errors
    /// As [`run`](Self::run), if there is no such feature, and [`Error::Cancelled`].
    pub fn probe(&self, protected: usize, starts: &[Vec<f64>], watch: Watch<'_>) -> Result<Probe> {
        check_range(
            "the protected feature",
            protected as f64,
            [0.0, (self.features.len() - 1) as f64],
        )?;
        let (batch, Bias { shuffles, seed, .. }) = (self.batch(starts)?, self.settings);
        let figures = |weights: &Samples| -> Result<(Vec<f64>, Vec<f64>)> {
            let mut edges = weights.row(protected).to_vec();
            edges.remove(protected);
            Ok((self.last_states(weights, &batch)?.column(protected).collect(), edges))
        };
        let mut draws = vec![figures(&self.weights)?];
        for first in (0..shuffles).step_by(SHUFFLES_AT_ONCE) {
            report(watch, first as f64 / shuffles as f64)?;
            let some =
                (first..shuffles.min(first + SHUFFLES_AT_ONCE)).into_par_iter().map(|draw| {
                    let order = Random::branch(seed, draw as u64).permutation(self.rows);
                    figures(
                        &self.weights_with(protected, &self.features[protected].reordered(&order)),
                    )
                });
            draws.extend(some.collect::<Result<Vec<_>>>()?);
        }
        let (scores, edges): (Vec<_>, Vec<_>) = draws.into_iter().unzip();
        let mut edges: Vec<_> =
            controls(&Samples::from_rows(&edges)?).into_iter().map(Some).collect();
        edges.insert(protected, None);
        Ok(Probe { scores: controls(&Samples::from_rows(&scores)?), edges })
    }

    fn batch(&self, starts: &[Vec<f64>]) -> Result<Batch> {
        let starts = Samples::from_rows(starts)?;
        let (expected, found) = (self.features.len(), starts.width());
        if expected != found {
            return Err(Error::Shape { what: "values in each start", expected, found });
        }
        starts.values().iter().try_for_each(|&value| check_range("a start", value, [0.0, 1.0]))?;
        Batch::from_starts(expected, starts.values().to_vec()).map_err(refused)
    }

    fn last_states(&self, weights: &Samples, batch: &Batch) -> Result<Samples> {
        let names = (1..=weights.len()).map(|number| number.to_string());
        let map = Map::from_rows(names, &weights.rows().collect::<Vec<_>>()).map_err(refused)?;
        let settings = Settings::new(Quasi { phi: self.settings.phi }, UnitNorm);
        let engine = Engine::new(&map, &settings).map_err(refused)?;
        Samples::new(weights.len(), engine.advance(batch, self.settings.steps).map_err(refused)?)
    }

    fn weights_with(&self, replaced: usize, feature: &Prepared) -> Samples {
        let mut weights = self.weights.clone();
        for other in (0..self.features.len()).filter(|&other| other != replaced) {
            let weight = feature.association(&self.features[other]);
            weights.row_mut(replaced)[other] = weight;
            weights.row_mut(other)[replaced] = weight;
        }
        weights
    }
}

/// One for each column. The first row is the table's own, and the others are shuffles.
///
/// The p-values are Westfall and Young's, from each row's greatest standardised figure. All rows are
/// standardised together, so that without any association the first is like the rest.
fn controls(draws: &Samples) -> Vec<Control> {
    let shuffles = draws.len() - 1;
    let standardised = fcm_data::Scaler::standard(draws, 1.0).scaled(draws);
    let greatest: Vec<_> =
        standardised.rows().map(|row| row.iter().copied().fold(f64::MIN, f64::max)).collect();
    let control = |at: usize| {
        let shuffled = || draws.column(at).skip(1);
        // Rounding must not part a shuffle from the table where they are alike.
        let least = standardised.row(0)[at] - 1e-9;
        Control {
            value: draws.row(0)[at],
            shuffled: shuffled().sum::<f64>() / shuffles as f64,
            shuffled_high: nth_largest(shuffled(), draws.len() / 20 - 1).unwrap_or(f64::NAN),
            p: greatest.iter().filter(|&&other| other >= least).count() as f64 / draws.len() as f64,
        }
    };
    (0..draws.width()).map(control).collect()
}
