//! Exponential smoothing and Theta.
//!
//! Neither searches for the one best setting. Each setting of a grid counts by its likelihood, less a
//! penalty for its parameters, which is quicker and steadier on short series.

mod filter;
mod pattern;

use fcm_data::{Result, Samples};
use filter::{Input, LANES, Rates};
use pattern::{Column, Form, Pattern};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::forecast::intervals::LevelScaling;
use crate::forecast::screen::is_intermittent;
use crate::forecast::{ForecastModel, ForecastShape, Forecaster, MAX_STEPS, Past, SearchSpace};

const LEVEL_RATES: [f64; LANES] = [0.01, 0.07, 0.15, 0.27, 0.42, 0.6, 0.8, 1.0];
/// A window has so many seasons, and at least so many rows.
const SEASONS: usize = 16;
const LEAST_REACH: usize = 400;
/// A form with less weight is dropped.
const LEAST_WEIGHT: f64 = 0.03;

/// Exponential smoothing of each column's level, slope and season. The slope may be absent or damped,
/// and the season absent, additive or multiplicative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Smoothing {
    /// The rows in a season, or 1 for none. Unless it is given, it is that of the series.
    #[schemars(range(min = 1, max = 10_000))]
    pub season: usize,
}

/// The Theta method of Assimakopoulos and Nikolopoulos, in the form of Hyndman and Billah: simple
/// smoothing of the seasonally adjusted values, with half the slope of their least-squares line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Theta {
    /// The rows in a season, or 1 for none. Unless it is given, it is that of the series.
    #[schemars(range(min = 1, max = 10_000))]
    pub season: usize,
}

/// A fitted [`Smoothing`] or [`Theta`]. It holds rates, and each forecast runs them along its window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SmoothingModel {
    season: usize,
    columns: Vec<Vec<Part>>,
}

/// The settings of one form, which count equally.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    form: Form,
    weight: f64,
    rates: Vec<Rates>,
}

/// Each setting of a form, with the penalty on its log-likelihood.
type Grid = fn(Form) -> Vec<(Rates, f64)>;

impl Forecaster for Smoothing {
    type Model = SmoothingModel;

    fn look_back(&self) -> usize {
        1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<SmoothingModel> {
        Ok(SmoothingModel::fit(past, self.season, smoothing_grid))
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        space.seasons().map(|season| Self { season }).collect()
    }

    fn details(&self) -> String {
        season_in_words(self.season)
    }
}

impl Forecaster for Theta {
    type Model = SmoothingModel;

    fn look_back(&self) -> usize {
        1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<SmoothingModel> {
        Ok(SmoothingModel::fit(past, self.season, theta_grid))
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        space.seasons().map(|season| Self { season }).collect()
    }

    fn details(&self) -> String {
        season_in_words(self.season)
    }
}

fn season_in_words(season: usize) -> String {
    if season > 1 { format!("season {season}") } else { String::new() }
}

fn smoothing_grid(form: Form) -> Vec<(Rates, f64)> {
    // The slope's rate as a share of the level's, its damping, its start, and the penalty.
    let slopes = [
        (0.0, 1.0, 0.0, 0.0),
        (0.0, 1.0, 1.0, 2.0),
        (0.05, 0.98, 1.0, 2.5),
        (0.2, 0.9, 1.0, 2.5),
        (0.6, 0.85, 1.0, 3.0),
    ];
    let seasons: &[f64] = if form == Form::Absent { &[0.0] } else { &[0.02, 0.2, 0.5] };
    let mut grid = Vec::new();
    for (slope, damping, first_slope, penalty) in slopes {
        for season in seasons {
            let rates = |level| Rates {
                level,
                slope: slope * level,
                season: season * (1.0 - 0.9 * level),
                damping,
                first_slope,
            };
            grid.extend(
                LEVEL_RATES.map(|level| (rates(level), penalty + (seasons.len() as f64).ln())),
            );
        }
    }
    grid
}

fn theta_grid(_form: Form) -> Vec<(Rates, f64)> {
    let rates = |level: f64| Rates {
        level: level.max(0.1),
        slope: 0.0,
        season: 0.0,
        damping: 1.0,
        first_slope: 0.5,
    };
    LEVEL_RATES.map(|level| (rates(level), 0.0)).into()
}

impl SmoothingModel {
    fn fit(past: Past<'_>, season: usize, grid: Grid) -> Self {
        let past = past.tail(reach(season));
        let parts = |column| weigh(&Column::of(past, column).0, season, grid);
        Self { season, columns: (0..past.width()).into_par_iter().map(parts).collect() }
    }

    fn forecast_column(&self, window: Past<'_>, column: usize, forecast: &mut [f64]) {
        let (values, unit) = Column::of(window, column);
        for Part { form, weight, rates } in &self.columns[column] {
            // Later rows may no longer suit factors.
            let pattern = [*form, Form::Additive]
                .into_iter()
                .find_map(|form| Pattern::of(&values, self.season, form));
            let pattern = pattern.unwrap_or_else(Pattern::absent);
            let states = values.input(&pattern).run(rates, &[]);
            let cells = forecast.iter_mut().skip(column).step_by(self.columns.len());
            cells
                .zip(states.forecasts(rates.len()))
                .for_each(|(cell, value)| *cell += weight * value * unit);
        }
    }
}

impl Column {
    /// The column over its largest magnitude, and that.
    fn of(past: Past<'_>, column: usize) -> (Self, f64) {
        let unit = past.column(column).map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
        let filled = past.column(column).map(|value| value / unit).collect();
        (Self { filled, seen: past.seen(column).map(|value| value / unit).collect() }, unit)
    }

    fn input<'a>(&'a self, pattern: &'a Pattern) -> Input<'a> {
        Input::new(&self.seen, self.filled[self.filled.len() - 1], pattern)
    }

    /// What each row's squared error counts, where errors grow with the level.
    fn row_weights(&self, season: usize) -> Vec<f64> {
        // Between rare demands the level is near 0, and those rows would count for all.
        if is_intermittent(self.filled.iter().copied()) {
            return vec![1.0; self.filled.len()];
        }
        let lag = if self.filled.len() >= 2 * season { season } else { 1 };
        let pairs = self.filled.iter().zip(&self.seen[lag..]).filter(|(_, value)| !value.is_nan());
        let changes: Vec<_> =
            pairs.map(|(before, value)| (before.midpoint(*value), value - before)).collect();
        let scaling = LevelScaling::of(&changes);
        let mut level = self.filled[0];
        let weight = |value: &f64| {
            level += 0.3 * (value - level);
            scaling.factor(level).powi(-2)
        };
        self.filled.iter().map(weight).collect()
    }
}

fn reach(season: usize) -> usize {
    (SEASONS * season).clamp(LEAST_REACH, (2 * MAX_STEPS).min(3 * season).max(2000))
}

/// The forms that suit a column, each with its weight and a sample of its settings.
fn weigh(column: &Column, season: usize, grid: Grid) -> Vec<Part> {
    let rows = column.seen.iter().filter(|value| !value.is_nan()).count() as f64;
    let (row_weights, mut scored) = (column.row_weights(season), Vec::new());
    for form in [Form::Absent, Form::Additive, Form::Multiplicative] {
        let Some(pattern) = Pattern::of(column, season, form) else { continue };
        let (input, (rates, penalties)): (_, (Vec<_>, Vec<_>)) =
            (column.input(&pattern), grid(form).into_iter().unzip());
        let squares = rates.chunks(LANES).flat_map(|rates| input.run(rates, &row_weights).squares);
        let score = |(squares, penalty): (f64, f64)| {
            -rows / 2.0 * (squares.min(1e100) + 1e-24).ln() - penalty - pattern.freedom
        };
        scored.push((form, rates.clone(), squares.zip(penalties).map(score).collect::<Vec<_>>()));
    }
    let best = scored.iter().flat_map(|(_, _, scores)| scores).copied().fold(f64::MIN, f64::max);
    let part = |(form, rates, scores): (Form, Vec<Rates>, Vec<f64>)| {
        let weights: Vec<_> = scores.iter().map(|score| (score - best).exp()).collect();
        Part { form, weight: weights.iter().sum(), rates: sample(&rates, &weights) }
    };
    let mut parts: Vec<_> = scored.into_iter().map(part).collect();
    let total = |parts: &[Part]| parts.iter().map(|part| part.weight).sum::<f64>();
    let least = LEAST_WEIGHT * total(&parts);
    parts.retain(|part| part.weight >= least);
    let total = total(&parts);
    parts.iter_mut().for_each(|part| part.weight /= total);
    parts
}

/// [`LANES`] settings at even steps of the summed weights.
fn sample(rates: &[Rates], weights: &[f64]) -> Vec<Rates> {
    let (total, mut sum) = (weights.iter().sum::<f64>(), 0.0);
    let sums: Vec<_> = weights
        .iter()
        .map(|weight| {
            sum += weight;
            sum
        })
        .collect();
    let pick =
        |lane: usize| sums.partition_point(|&sum| sum < total * (lane as f64 + 0.5) / LANES as f64);
    (0..LANES).map(|lane| rates[pick(lane).min(rates.len() - 1)]).collect()
}

impl ForecastModel for SmoothingModel {
    fn shape(&self) -> Option<ForecastShape> {
        let is_consistent = (1..=MAX_STEPS).contains(&self.season)
            && self.columns.iter().flatten().all(|part| (1..=LANES).contains(&part.rates.len()));
        is_consistent.then_some(ForecastShape::new(self.columns.len(), 1))
    }

    fn reach(&self) -> usize {
        reach(self.season)
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        next.copy_from_slice(self.forecast(&[window], 1).values());
    }

    fn forecast(&self, windows: &[Past<'_>], steps: usize) -> Samples {
        let columns = self.columns.len();
        let mut forecasts = Samples::zeros(windows.len(), steps * columns);
        let each = forecasts.values_mut().par_chunks_mut(steps * columns).zip(windows);
        each.with_min_len(8).for_each(|(forecast, &window)| {
            (0..columns).for_each(|column| self.forecast_column(window, column, forecast));
        });
        forecasts
    }
}
