//! Classes and clusters of whole series, by a map that is fitted to each.
//!
//! A step is the variables' values and their changes. Fuzzy c-means over the steps of all training series
//! gives the concepts, and a series' map leads from each step's memberships to the next one's. Series of any
//! length so become weights that can be compared.
//!
//! ```
//! use fcm_ml::Samples;
//! use fcm_ml::whole_series::{SeriesClassifier, SeriesEstimator, SeriesPredictor, WholeSeries};
//!
//! let wave = |pace: f64, length: usize| {
//!     WholeSeries::from(Samples::from_fn(length, 1, |step, _| (pace * step as f64).sin()))
//! };
//! let training = [wave(0.2, 80), wave(0.25, 60), wave(0.9, 70), wave(1.0, 90)];
//! let model = SeriesClassifier::default().fit(&training, &[0, 0, 1, 1])?;
//! assert_eq!(model.predict(&[wave(0.95, 50), wave(0.22, 120)])?, [1, 0]);
//! # Ok::<(), fcm_ml::Error>(())
//! ```

mod classifier;
mod clusters;
mod concepts;
mod euclidean;
mod louvain;
mod readout;

pub use classifier::{Decision, SeriesClassifier, SeriesModel};
pub use clusters::{SeriesClustering, SeriesClusters, adjusted_rand_index};
pub use concepts::{Concepts, SeriesMaps};
pub use euclidean::{NearestSeries, NearestSeriesModel};
use fcm_data::model::Shape;
use fcm_data::observer::{Watch, report, unwatched};
use fcm_data::{Error, Result, Samples, argmax};
pub use louvain::{Communities, louvain};
use rayon::prelude::*;

/// The fewest consecutive rows that a map can learn from: a change takes two, and a map joins two changes.
pub const LEAST_STEPS: usize = 3;

const MOST_CLASSES: usize = 1000;

/// One series, in equal steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WholeSeries {
    /// The stretches between its gaps, each with a row for each step and a column for each variable.
    pub stretches: Vec<Samples>,
}

/// The settings of a classifier of whole series.
pub trait SeriesEstimator {
    /// What it fits.
    type Model: SeriesPredictor;

    /// As [`fit`](Self::fit), with an observer.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`].
    fn fit_watched(
        &self,
        all: &[WholeSeries],
        labels: &[usize],
        watch: Watch<'_>,
    ) -> Result<Self::Model>;

    /// Fits to series whose classes are counted from 0.
    ///
    /// # Errors
    /// If a setting is out of range, a series is too short or has other variables than the first, or unless each
    /// has a label and two differ.
    fn fit(&self, all: &[WholeSeries], labels: &[usize]) -> Result<Self::Model> {
        self.fit_watched(all, labels, unwatched())
    }
}

/// A fitted classifier of whole series.
pub trait SeriesPredictor {
    /// Its numbers of variables and of classes. `None` if its parts do not fit each other, as in a damaged file.
    fn shape(&self) -> Option<Shape>;

    /// For each series, a score for each class. The greatest wins; they are no probabilities.
    ///
    /// # Errors
    /// If one is too short or has another number of variables, [`Error::Damaged`] and [`Error::Cancelled`].
    fn scores(&self, all: &[WholeSeries], watch: Watch<'_>) -> Result<Samples>;

    /// Each series' class.
    ///
    /// # Errors
    /// As [`scores`](Self::scores).
    fn predict(&self, all: &[WholeSeries]) -> Result<Vec<usize>> {
        Ok(self.scores(all, unwatched())?.rows().map(argmax).collect())
    }

    /// Whether it is made of its training series.
    fn holds_rows(&self) -> bool {
        false
    }
}

impl WholeSeries {
    /// Every row, oldest first.
    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.stretches.iter().flat_map(Samples::rows)
    }

    /// How many rows it has.
    pub fn length(&self) -> usize {
        self.stretches.iter().map(Samples::len).sum()
    }

    /// How many moves from one step to the next its map learns from. Without any it has no map.
    pub fn transitions(&self) -> usize {
        self.stretches.iter().map(|rows| rows.len().saturating_sub(LEAST_STEPS - 1)).sum()
    }
}

impl From<Samples> for WholeSeries {
    fn from(rows: Samples) -> Self {
        Self { stretches: vec![rows] }
    }
}

/// The number of variables in the first series.
fn width_of(all: &[WholeSeries]) -> Result<usize> {
    let first = all.first().and_then(|series| series.stretches.first());
    first.map(Samples::width).ok_or(Error::Empty("series, and a row in each"))
}

/// Refuses series that are too short, not finite, or of another width.
fn check_series(all: &[WholeSeries], width: usize) -> Result<()> {
    for series in all {
        if let Some(found) = series.stretches.iter().map(Samples::width).find(|&own| own != width) {
            return Err(Error::Shape { what: "variables in each series", expected: width, found });
        } else if series.transitions() == 0 {
            return Err(Error::Empty("stretch of three rows in each series"));
        } else if !series.rows().flatten().all(|value| value.is_finite()) {
            return Err(Error::Numerical);
        }
    }
    Ok(())
}

/// The number of classes, which are counted from 0.
fn class_count(all: &[WholeSeries], labels: &[usize]) -> Result<usize> {
    if labels.len() != all.len() {
        return Err(Error::Shape { what: "labels", expected: all.len(), found: labels.len() });
    }
    let count = labels.iter().max().map_or(0, |last| last.saturating_add(1));
    crate::support::check_size("classes", count, MOST_CLASSES)?;
    match labels.iter().all(|&label| label == labels[0]) {
        true => Err(Error::Unsupported("the training series need two classes or more".into())),
        false => Ok(count),
    }
}

/// Whether there is a label for each of some examples, and none past the classes.
fn are_labelled(examples: &Samples, labels: &[usize], classes: usize) -> bool {
    examples.len() == labels.len() && labels.iter().max().is_some_and(|&last| last < classes)
}

/// The score of a class that has no training series.
const NEVER: f64 = f64::MIN;

/// Scores each class by minus the least cost of its examples.
fn by_least_cost(labels: &[usize], classes: usize, cost: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut scores = vec![NEVER; classes];
    for (example, &label) in labels.iter().enumerate() {
        scores[label] = scores[label].max(-cost(example));
    }
    scores
}

/// A row for each series. They are worked on side by side, a few at a time so that the observer is heard.
fn row_for_each(
    all: &[WholeSeries],
    width: usize,
    watch: Watch<'_>,
    row: impl Fn(&WholeSeries) -> Result<Vec<f64>> + Sync,
) -> Result<Samples> {
    let mut values = Vec::with_capacity(all.len() * width);
    for some in all.chunks(64) {
        report(watch, (values.len() / width) as f64 / all.len() as f64)?;
        values.extend(some.par_iter().map(&row).collect::<Result<Vec<_>>>()?.concat());
    }
    Samples::new(width, values).map_err(|_| Error::Numerical)
}
