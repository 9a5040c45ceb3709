//! The effects of columns whose future is known, such as a planned promotion.
//!
//! They are taken out of the series before any forecaster sees it, and put back into the forecast.

use faer::Mat;
use fcm_data::numeric::{Moments, Standard, root_mean_square};
use fcm_data::statistics::median;
use fcm_data::{Error, Result, Samples};
use serde::{Deserialize, Serialize};

use super::Past;
use crate::support::check_size;

const MOST_INPUTS: usize = 200;
/// Effects are learned from the last rows, up to so many.
const MOST_ROWS: usize = 5000;
/// How quickly the level that the effects add to may move.
const LEVEL_RATES: [f64; 5] = [0.01, 0.1, 0.3, 0.6, 1.0];
/// No effect multiplies a value by more than e to this power.
const MOST_LOGARITHM: f64 = 5.0;

/// A series, and what is known beside it.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    /// A row for each step, with NaN for a missing value.
    pub values: &'a Samples,
    /// Inputs for the same steps, and then for those to be forecast. A category is a column of 0 and 1 for
    /// each level.
    pub known: Option<&'a Samples>,
}

impl<'a> From<&'a Samples> for Observed<'a> {
    fn from(values: &'a Samples) -> Self {
        Self { values, known: None }
    }
}

/// What the known inputs do to each column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct KnownEffects {
    /// Each input's mean, at which it has no effect. A missing one counts as that.
    means: Vec<f64>,
    columns: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Effect {
    /// For each input, on the value or on its logarithm.
    slopes: Vec<f64>,
    multiplies: bool,
    /// The switches, each with its position, at which the column has always been 0, as when a shop is closed.
    closures: Vec<(usize, f64)>,
}

impl KnownEffects {
    /// A regression whose errors have a season and a level that wanders.
    pub(super) fn fit(values: &Samples, known: &Samples, season: usize) -> Result<Self> {
        check_size("known columns and their categories", known.width(), MOST_INPUTS)?;
        check_rows(known, values.len())?;
        let rows = values.len().min(MOST_ROWS);
        let (values, known) =
            (Past::of(values).tail(rows), Past::of(known).window(values.len(), rows));
        let given = |input| known.column(input).filter(|value| !value.is_nan());
        let means = (0..known.width()).map(|input| Standard::of(given(input)).mean).collect();
        let season = if rows >= 2 * season { season } else { 1 };
        let columns = (0..values.width())
            .map(|column| Effect::fit(values.column(column).collect(), known, season));
        Ok(Self { means, columns: columns.collect::<Result<_>>()? })
    }

    pub(super) fn fits(&self, columns: usize) -> bool {
        let inputs = self.means.len();
        let fits = |effect: &Effect| {
            effect.slopes.len() == inputs
                && effect.closures.iter().all(|&(input, _)| input < inputs)
        };
        self.columns.len() == columns && self.columns.iter().all(fits)
    }

    pub(super) fn check_inputs(&self, known: Option<&Samples>, rows: usize) -> Result<()> {
        let (expected, found) = (self.means.len(), known.map_or(0, Samples::width));
        let known = known.filter(|_| expected == found).ok_or(Error::Shape {
            what: "known inputs",
            expected,
            found,
        })?;
        check_rows(known, rows)
    }

    /// The rows as they would be at the inputs' means. A closed one says nothing of that, so it is missing.
    pub(super) fn remove(&self, values: &Samples, known: &Samples) -> Samples {
        Samples::from_fn(values.len(), values.width(), |row, column| {
            let [factor, term] = self.columns[column].at(known.row(row), &self.means);
            if factor == 0.0 { f64::NAN } else { (values.row(row)[column] - term) / factor }
        })
    }

    pub(super) fn restore(&self, values: &mut Samples, known: Past<'_>) {
        for (row, inputs) in values.rows_mut().zip(known.values.chunks(known.width())) {
            for (value, effect) in row.iter_mut().zip(&self.columns) {
                let [factor, term] = effect.at(inputs, &self.means);
                *value = *value * factor + term;
            }
        }
    }
}

fn check_rows(known: &Samples, expected: usize) -> Result<()> {
    let found = known.len();
    (found >= expected).then_some(()).ok_or(Error::Shape {
        what: "rows of known inputs",
        expected,
        found,
    })
}

impl Effect {
    fn fit(mut values: Vec<f64>, known: Past<'_>, season: usize) -> Result<Self> {
        let closures = closures(&values, known);
        for (row, value) in values.iter_mut().enumerate() {
            let is_closed =
                closures.iter().any(|&(input, position)| known.at(row, input) == position);
            if is_closed || (0..known.width()).any(|input| known.at(row, input).is_nan()) {
                *value = f64::NAN;
            }
        }
        let rows: Vec<_> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
        let mut best =
            (f64::INFINITY, Self { slopes: vec![0.0; known.width()], multiplies: false, closures });
        let is_positive = rows.iter().all(|&row| values[row] > 0.0);
        let logarithms: Vec<_> = values.iter().map(|value| value.ln()).collect();
        // It puts errors in logarithms into the column's units.
        let geometric_mean =
            (rows.iter().map(|&row| logarithms[row]).sum::<f64>() / rows.len() as f64).exp();
        for rate in LEVEL_RATES.into_iter().filter(|_| rows.len() > 3) {
            let inputs: Vec<_> = (0..known.width())
                .map(|input| surprises(&|row| known.at(row, input), &rows, season, rate))
                .collect();
            let forms = [(&values, false, 1.0), (&logarithms, true, geometric_mean)];
            for (target, multiplies, unit) in forms.into_iter().take(1 + usize::from(is_positive)) {
                let (slopes, error) =
                    regress(&inputs, &surprises(&|row| target[row], &rows, season, rate))?;
                if error * unit < best.0 {
                    best = (error * unit, Self { slopes, multiplies, ..best.1 });
                }
            }
        }
        Ok(best.1)
    }

    /// The factor on a value, and what is then added.
    fn at(&self, inputs: &[f64], means: &[f64]) -> [f64; 2] {
        let terms = inputs
            .iter()
            .zip(means)
            .zip(&self.slopes)
            .map(|((input, mean), slope)| slope * (input - mean));
        let sum: f64 = terms.filter(|term| !term.is_nan()).sum();
        match self.multiplies {
            _ if self.closures.iter().any(|&(input, position)| inputs[input] == position) => {
                [0.0, 0.0]
            }
            true => [sum.clamp(-MOST_LOGARITHM, MOST_LOGARITHM).exp(), 0.0],
            false => [1.0, sum],
        }
    }
}

fn closures(values: &[f64], known: Past<'_>) -> Vec<(usize, f64)> {
    let closes = |&(input, position): &(usize, f64)| {
        let at = |is_there: bool| {
            let pairs = values.iter().zip(known.column(input)).filter(|(value, _)| !value.is_nan());
            pairs
                .filter(move |&(_, given)| (given == position) == is_there)
                .map(|(value, _)| *value)
        };
        // Zeros must be too rare elsewhere to have met there by chance.
        let chance = (at(false).filter(|&value| value == 0.0).count() + 1) as f64
            / (at(false).count() + 1) as f64;
        at(true).all(|value| value == 0.0) && chance.powf(at(true).count() as f64) < 0.02
    };
    let is_switch = |&input: &usize| {
        known.column(input).all(|value| value == 0.0 || value == 1.0 || value.is_nan())
    };
    (0..known.width())
        .filter(is_switch)
        .flat_map(|input| [(input, 0.0), (input, 1.0)])
        .filter(closes)
        .collect()
}

/// What is left of a column in these rows, after a line, a mean for each place in the season, and a level
/// that follows at this rate. The same filter goes over the inputs and the target, so it keeps their slopes.
fn surprises(column: &dyn Fn(usize) -> f64, rows: &[usize], season: usize, rate: f64) -> Vec<f64> {
    let centred = |of: &dyn Fn(usize) -> f64| -> Vec<f64> {
        let (first, mut sums) = (of(rows[0]), vec![(0.0, 0.0); season]);
        rows.iter().for_each(|&row| {
            sums[row % season] =
                (sums[row % season].0 + of(row) - first, sums[row % season].1 + 1.0)
        });
        rows.iter()
            .map(|&row| of(row) - first - sums[row % season].0 / sums[row % season].1)
            .collect()
    };
    let (values, times) = (centred(column), centred(&|row| row as f64));
    let dot = |other: &[f64]| times.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    let (slope, mut level) = (dot(&values) / dot(&times).max(0.5), 0.0);
    let rounding = 1e-9 * Standard::of(rows.iter().map(|&row| column(row))).deviation;
    let surprise = |(value, time): (&f64, &f64)| {
        let surprise = value - slope * time - level;
        level += rate * surprise;
        if surprise.abs() > rounding { surprise } else { 0.0 }
    };
    values.iter().zip(&times).map(surprise).collect()
}

/// Slopes by Huber's loss, and the mean absolute error.
fn regress(inputs: &[Vec<f64>], target: &[f64]) -> Result<(Vec<f64>, f64)> {
    let unit = |column: &[f64]| root_mean_square(column.iter().copied()).max(1e-300);
    let (units, rows): (Vec<_>, _) =
        (inputs.iter().map(|input| unit(input)).collect(), target.len());
    let (mut roots, mut slopes, mut errors) = (vec![1.0; rows], Vec::new(), Vec::new());
    for _ in 0..4 {
        let scaled =
            Mat::from_fn(rows, inputs.len(), |row, at| roots[row] * inputs[at][row] / units[at]);
        let moments = Moments::of(
            scaled.as_ref(),
            Mat::from_fn(rows, 1, |row, _| roots[row] * target[row]).as_ref(),
        );
        // As much shrinking as the noise that is left calls for.
        let noise = if errors.is_empty() { 1.0 } else { (unit(&errors) / unit(target)).powi(2) };
        let solution = moments.ridge(1e-8 + noise * inputs.len() as f64 / rows as f64)?;
        slopes =
            solution.col_as_slice(0).iter().zip(&units).map(|(slope, unit)| slope / unit).collect();
        let fitted = |row: usize| {
            inputs.iter().zip(&slopes).map(|(input, slope)| input[row] * slope).sum::<f64>()
        };
        errors = (0..rows).map(|row| (target[row] - fitted(row)).abs()).collect();
        let limit = 3.0 * median(errors.iter().copied()).unwrap_or(0.0);
        roots = errors
            .iter()
            .map(|&error| if error > limit && limit > 0.0 { (limit / error).sqrt() } else { 1.0 })
            .collect();
    }
    Ok((slopes, errors.iter().sum::<f64>() / rows as f64))
}
