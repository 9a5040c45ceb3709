//! The concepts that all series share, and the map of one series over them.

use faer::{Mat, MatRef};
use fcm_data::numeric::{add_gram, add_product, set_product, solve_ridge};
use fcm_data::observer::{Watch, part, report};
use fcm_data::{Error, Result, Samples, Scaler, params, spread_indices};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{WholeSeries, check_series, row_for_each, width_of};
use crate::c_means::{FuzzyCMeans, FuzzyClusters};
use crate::support::check_size;

/// The concepts are found on so many steps, evenly spread, so that their cost does not grow with the data.
const CLUSTERED_STEPS: usize = 4096;
/// One step in so many may lie beyond each end of a range, so that a glitch does not flatten the rest.
const STEPS_PER_OUTLIER: usize = 1000;
const MOST_WEIGHTS: usize = 2500;
/// Memberships are cut to this, so that their logits stay finite.
const MEMBERSHIPS: [f64; 2] = [0.01, 0.99];

/// How each series is turned into maps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesMaps {
    /// The number of concepts in each of a series' maps.
    #[schemars(inner(range(min = 2, max = 50)))]
    pub concepts: Vec<usize>,
    /// Of the c-means that finds the concepts. It is lowered where they would all coincide.
    #[schemars(range(min = 1.05, max = 5.0))]
    pub fuzzifier: f64,
    /// The ridge penalty on each map's weights.
    #[schemars(range(min = 1e-8, max = 100.0))]
    pub ridge: f64,
    /// Seeds the c-means.
    pub seed: u64,
}

/// Sets of concepts, over each of which a series gets one map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Concepts {
    /// For each variable's value, and then for each one's change.
    scaler: Scaler,
    sets: Vec<FuzzyClusters>,
    ridge: f64,
}

/// A series' memberships in one set of concepts, with a row for each move from one step to the next.
pub(super) struct Transitions {
    before: Samples,
    after: Samples,
}

impl Default for SeriesMaps {
    fn default() -> Self {
        let concepts = vec![3, 5, 8, 12, 16];
        Self { concepts, fuzzifier: 2.0, ridge: 0.001, seed: fcm_core::DEFAULT_SEED }
    }
}

impl SeriesMaps {
    /// Finds the concepts of these series, and gives each one's [weights](Concepts::weights).
    ///
    /// # Errors
    /// If a setting is out of range, or a series is too short or has other variables than the first.
    pub fn fit(&self, all: &[WholeSeries], watch: Watch<'_>) -> Result<(Concepts, Samples)> {
        let concepts = self.concepts_of(all)?;
        report(watch, 0.3)?;
        let weights =
            row_for_each(all, concepts.weight_count(), &mut part(watch, 0.3..1.0), |one| {
                concepts.weights(one)
            })?;
        Ok((concepts, weights))
    }

    pub(super) fn concepts_of(&self, all: &[WholeSeries]) -> Result<Concepts> {
        params::check(self)?;
        if self.concepts.is_empty() {
            return Err(Error::Empty("number of concepts"));
        }
        let weights = self.concepts.iter().map(|count| count * count).sum();
        check_size("weights in the maps of a series", weights, MOST_WEIGHTS)?;
        check_series(all, width_of(all)?)?;
        let steps = sample_of_steps(all)?;
        let scaler = Scaler::min_max(&usual_ranges(&steps), [0.0, 1.0]).within([-1.0, 2.0]);
        let steps = scaler.scaled(&steps);
        let sets = self.concepts.par_iter().map(|&count| self.distinct_concepts(count, &steps));
        Ok(Concepts { scaler, sets: sets.collect::<Result<_>>()?, ridge: self.ridge })
    }

    /// Among many independent variables, fuzzy centres all drift to the mean. Crisper ones stay apart.
    fn distinct_concepts(&self, count: usize, steps: &Samples) -> Result<FuzzyClusters> {
        let mut c_means =
            FuzzyCMeans { fuzzifier: self.fuzzifier, seed: self.seed, ..FuzzyCMeans::new(count) };
        loop {
            let found = c_means.fit(steps)?;
            let are_distinct = found.partition_coefficient(steps) * count as f64 > 1.05;
            if are_distinct || c_means.fuzzifier < 1.05 {
                return Ok(found);
            }
            c_means.fuzzifier = c_means.fuzzifier.midpoint(1.0);
        }
    }
}

impl Concepts {
    /// The number of variables in a series.
    pub fn width(&self) -> usize {
        self.scaler.width() / 2
    }

    /// The number of concepts in each set.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.sets.iter().map(|set| set.centres().len())
    }

    /// The number of weights in all of a series' maps.
    pub(crate) fn weight_count(&self) -> usize {
        self.counts().map(|count| count * count).sum()
    }

    /// The weights of a series' maps, end to end. In each map, rows are causes and columns are effects.
    ///
    /// # Errors
    /// If it is too short, or has another number of variables.
    pub fn weights(&self, series: &WholeSeries) -> Result<Vec<f64>> {
        self.joint_weights([series])
    }

    /// The same for maps that are fitted to several series at once, by ridge on the logits of the next memberships.
    pub(super) fn joint_weights<'a>(
        &self,
        all: impl IntoIterator<Item = &'a WholeSeries>,
    ) -> Result<Vec<f64>> {
        let zeros = || self.counts().map(|count| Mat::zeros(count, count)).collect::<Vec<_>>();
        let (mut grams, mut crosses, mut rows) = (zeros(), zeros(), 0);
        for series in all {
            rows += series.transitions();
            for (set, Transitions { before, mut after }) in self.transitions(series)?.enumerate() {
                after.values_mut().iter_mut().for_each(|grade| *grade = logit(*grade));
                add_gram(grams[set].as_mut(), before.view());
                add_product(crosses[set].as_mut(), before.view().transpose(), after.view());
            }
        }
        let mut weights = Vec::with_capacity(self.weight_count());
        for (gram, cross) in grams.iter().zip(&crosses) {
            let penalty = self.ridge * rows as f64;
            let map = solve_ridge(gram.as_ref(), cross.as_ref(), penalty, gram.nrows())?;
            weights.extend_from_slice(Samples::from_view(map.as_ref()).values());
        }
        Ok(weights)
    }

    /// One for each set of concepts.
    pub(super) fn transitions(
        &self,
        series: &WholeSeries,
    ) -> Result<impl Iterator<Item = Transitions>> {
        check_series(std::slice::from_ref(series), self.width())?;
        let (mut values, mut origins) = (Vec::new(), Vec::new());
        for rows in &series.stretches {
            let first = values.len() / self.scaler.width();
            for row in 1..rows.len() {
                values.extend(step(rows, row).enumerate().map(|(at, x)| self.scaler.scale(at, x)));
            }
            origins.extend(first..first + rows.len().saturating_sub(2));
        }
        let steps = Samples::new(self.scaler.width(), values)?;
        let ends: Vec<_> = origins.iter().map(|origin| origin + 1).collect();
        Ok(self.sets.iter().map(move |set| {
            let grades = set.memberships(&steps);
            Transitions { before: grades.pick(&origins), after: grades.pick(&ends) }
        }))
    }

    /// Factors by which each set's weights have a total variance of 1 over these series, so that sets count alike.
    pub(super) fn balancing_factors(&self, weights: &Samples) -> Vec<f64> {
        let (means, mut factors) = (weights.means(), Vec::new());
        for size in self.counts().map(|count| count * count) {
            let squares = |at: usize| {
                weights.column(at).map(|weight| (weight - means[at]).powi(2)).sum::<f64>()
            };
            let variance = (factors.len()..factors.len() + size).map(squares).sum::<f64>()
                / weights.len() as f64;
            // What is less is rounding, which must not be blown up.
            let factor = if variance > 1e-16 { variance.sqrt().recip() } else { 0.0 };
            factors.extend(std::iter::repeat_n(factor, size));
        }
        factors
    }

    pub(super) fn is_consistent(&self) -> bool {
        let fits = |set: &FuzzyClusters| {
            set.is_consistent() && set.centres().width() == self.scaler.width()
        };
        !self.sets.is_empty()
            && self.scaler.width().is_multiple_of(2)
            && self.sets.iter().all(fits)
            && self.weight_count() <= MOST_WEIGHTS
            && self.ridge > 0.0
    }
}

/// The mean squared error of the next memberships under maps with these weights, summed over the sets.
pub(super) fn one_step_error(sets: &[Transitions], mut weights: &[f64]) -> f64 {
    let mut error = 0.0;
    for Transitions { before, after } in sets {
        let [rows, count] = before.shape();
        let map;
        (map, weights) = weights.split_at(count * count);
        let mut sums = Mat::zeros(count, rows);
        let effects_by_causes = MatRef::from_column_major_slice(map, count, count);
        set_product(sums.as_mut(), effects_by_causes, before.view().transpose());
        let miss = |(sum, grade): (&f64, &f64)| ((1.0 + (-sum).exp()).recip() - grade).powi(2);
        let of_row = |row| sums.col_as_slice(row).iter().zip(after.row(row)).map(miss).sum::<f64>();
        error += (0..rows).map(of_row).sum::<f64>() / (rows * count) as f64;
    }
    error
}

/// Multiplies each column by its factor.
pub(super) fn stretch(rows: &mut Samples, factors: &[f64]) {
    for row in rows.rows_mut() {
        row.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    }
}

/// A row's values, and their changes from the row before.
fn step(rows: &Samples, row: usize) -> impl Iterator<Item = f64> {
    let (now, before) = (rows.row(row), rows.row(row - 1));
    now.iter().copied().chain(now.iter().zip(before).map(|(now, before)| now - before))
}

fn sample_of_steps(all: &[WholeSeries]) -> Result<Samples> {
    let stretches = || all.iter().flat_map(|series| &series.stretches);
    let total = stretches().map(|rows| rows.len().saturating_sub(1)).sum();
    let mut wanted = spread_indices(total, CLUSTERED_STEPS).into_iter().peekable();
    let (mut values, mut first) = (Vec::new(), 0);
    for rows in stretches() {
        let end = first + rows.len().saturating_sub(1);
        while let Some(index) = wanted.next_if(|&index| index < end) {
            values.extend(step(rows, index - first + 1));
        }
        first = end;
    }
    Samples::new(2 * width_of(all)?, values).map_err(|_| Error::Numerical)
}

/// A row of lows and one of highs. Where the few outliers are all that varies, they count.
fn usual_ranges(steps: &Samples) -> Samples {
    let range = |column: usize| {
        let mut values: Vec<_> = steps.column(column).collect();
        values.sort_unstable_by(f64::total_cmp);
        let without = |outliers: usize| [values[outliers], values[values.len() - 1 - outliers]];
        let [low, high] = without(values.len().div_ceil(STEPS_PER_OUTLIER).min(values.len() / 20));
        if low < high { [low, high] } else { without(0) }
    };
    let ranges: Vec<_> = (0..steps.width()).map(range).collect();
    Samples::from_fn(2, steps.width(), |end, column| ranges[column][end])
}

fn logit(grade: f64) -> f64 {
    let grade = grade.clamp(MEMBERSHIPS[0], MEMBERSHIPS[1]);
    (grade / (1.0 - grade)).ln()
}
