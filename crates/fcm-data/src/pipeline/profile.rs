//! What a column's cells are usually like, so that an unknown one can stand for all that it may be.
//!
//! Nothing here is one row's own: a usual number is the mean of several.

use faer::Mat;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use super::encoder::Encoder;
use crate::Samples;
use crate::numeric::gram;

const USUAL_NUMBERS: usize = 16;
/// Dates need more, to meet each weekday and season.
const USUAL_DATES: usize = 56;
const ROWS_IN_A_MEAN: usize = 5;
/// Their correlations take the square of this in memory.
const MOST_LINKED_COLUMNS: usize = 2500;
const MOST_PREDICTORS: usize = 12;
/// A link that explains less of a column's variance is not kept.
const LEAST_EXPLAINED: f64 = 0.2;
/// The correlation of near-copies.
const NEAR_COPY: f64 = 0.95;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Profile {
    /// Equally likely numbers or dates, in rising order. A category has its levels' shares instead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    usual: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) link: Option<Link>,
    /// Whether it holds numbers, and lacks them in a hundredth of the training rows.
    #[serde(default)]
    pub(super) is_often_blank: bool,
}

/// A column's regression on a few others. Without it, a blank beside a known near-copy would be filled
/// in a way that no real row is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Link {
    mean: f64,
    /// Each with its column, that column's mean, and its slope. The strongest is first.
    predictors: Vec<(usize, f64, f64)>,
    /// The standard deviation of what they leave.
    spread: f64,
    /// Whether the first alone is almost this column.
    is_near_copy: bool,
}

/// A profile for each column, from a sample of the training rows' cells.
pub(super) fn fit(columns: &[Encoder], cells: &Samples) -> Vec<Profile> {
    let profile = |(at, column): (usize, &Encoder)| {
        let mut known: Vec<_> = cells.column(at).filter(|cell| !cell.is_nan()).collect();
        known.sort_unstable_by(f64::total_cmp);
        let usual = match column {
            Encoder::Category { .. } => Vec::new(),
            Encoder::Number { .. } => slice_means(&known, USUAL_NUMBERS),
            Encoder::Date { .. } => usual_dates(&known),
        };
        let is_often_blank = column.is_numeric() && 100 * known.len() <= 99 * cells.len();
        Profile { usual, link: None, is_often_blank }
    };
    let mut profiles: Vec<_> = columns.iter().enumerate().map(profile).collect();
    let numeric: Vec<_> = (0..columns.len()).filter(|&at| columns[at].is_numeric()).collect();
    if (2..=MOST_LINKED_COLUMNS).contains(&numeric.len()) {
        let correlations = Correlations::of(cells, &numeric);
        numeric
            .iter()
            .enumerate()
            .for_each(|(at, &column)| profiles[column].link = correlations.link(at));
    }
    profiles
}

impl Profile {
    pub(super) fn fits(&self, columns: &[Encoder]) -> bool {
        let mut predictors = self.link.iter().flat_map(|link| &link.predictors);
        predictors.all(|&(column, ..)| columns.get(column).is_some_and(Encoder::is_numeric))
    }

    /// The cells that an unknown one of this row may be, each with its chance.
    pub(super) fn possibilities(&self, column: &Encoder, row: &[f64]) -> Vec<(f64, f64)> {
        let count = self.usual.len().max(if self.link.is_some() { USUAL_NUMBERS } else { 1 });
        let count = match column {
            Encoder::Category { levels, .. } if levels.len() <= USUAL_DATES => {
                let all: f64 = levels.iter().map(|(_, share)| share).sum();
                return (0..)
                    .zip(levels)
                    .map(|(at, level)| (f64::from(at), level.1 / all))
                    .collect();
            }
            Encoder::Category { .. } => USUAL_DATES,
            _ => count,
        };
        let chance = (count as f64).recip();
        (0..count)
            .map(|at| (self.quantile(column, row, (at as f64 + 0.5) * chance), chance))
            .collect()
    }

    /// The cell that this share of the possible ones lie below, given the row's other cells.
    pub(super) fn quantile(&self, column: &Encoder, row: &[f64], share: f64) -> f64 {
        if let Encoder::Category { levels, .. } = column {
            let mut left = share * levels.iter().map(|(_, share)| share).sum::<f64>();
            let passes = |(_, share): &(String, f64)| {
                left -= share;
                left < 0.0
            };
            return levels.iter().position(passes).unwrap_or(0) as f64;
        }
        let linked = self.link.as_ref().and_then(|link| Some((link.likely(row)?, link.spread)));
        match linked {
            Some((likely, spread)) => likely + spread * Normal::standard().inverse_cdf(share),
            None => {
                self.usual.get((share * self.usual.len() as f64) as usize).copied().unwrap_or(0.0)
            }
        }
    }

    /// The column that this one almost copies.
    pub(super) fn near_copy(&self) -> Option<usize> {
        Some(self.link.as_ref().filter(|link| link.is_near_copy)?.predictors.first()?.0)
    }
}

impl Link {
    /// The column's likeliest value, unless the row also lacks its strongest predictor.
    pub(super) fn likely(&self, row: &[f64]) -> Option<f64> {
        let part = |&(column, mean, slope): &(usize, f64, f64)| slope * (row[column] - mean);
        let mut parts = self.predictors.iter().map(part);
        let first = parts.next().filter(|part| !part.is_nan())?;
        let likely = self.mean + first + parts.filter(|part| !part.is_nan()).sum::<f64>();
        likely.is_finite().then_some(likely)
    }
}

/// The means of at most `most` equal slices of sorted values.
fn slice_means(sorted: &[f64], most: usize) -> Vec<f64> {
    let count = (sorted.len() / ROWS_IN_A_MEAN).clamp(sorted.len().min(1), most);
    let mean = |at: usize| {
        let slice = &sorted[at * sorted.len() / count..(at + 1) * sorted.len() / count];
        slice.iter().map(|value| value / slice.len() as f64).sum()
    };
    (0..count).map(mean).collect()
}

/// Each has a usual day, moved to a usual weekday, and a usual time of day.
fn usual_dates(sorted: &[f64]) -> Vec<f64> {
    const DAY: f64 = 86_400.0;
    let spread = |period: f64, unit: f64| {
        let mut parts: Vec<_> =
            sorted.iter().map(|time| (time.rem_euclid(period) / unit).floor() * unit).collect();
        parts.sort_unstable_by(f64::total_cmp);
        move |at: usize| parts[(2 * (at % USUAL_DATES) + 1) * parts.len() / (2 * USUAL_DATES)]
    };
    let (weeks, weekday, hour) =
        (slice_means(sorted, USUAL_DATES), spread(7.0 * DAY, DAY), spread(DAY, 3600.0));
    // The strides share no factor with the count, so each part meets all of its values.
    let date = |at: usize| {
        let week = weeks[at * weeks.len() / USUAL_DATES];
        week - week.rem_euclid(7.0 * DAY) + weekday(9 * at) + hour(23 * at)
    };
    (0..if sorted.is_empty() { 0 } else { USUAL_DATES }).map(date).collect()
}

/// Of the numeric columns, each pair's over the rows that have both.
struct Correlations<'a> {
    columns: &'a [usize],
    matrix: Mat<f64>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    counts: Vec<usize>,
}

impl<'a> Correlations<'a> {
    fn of(cells: &Samples, columns: &'a [usize]) -> Self {
        let (mut means, mut deviations, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        let mut standard = Mat::zeros(cells.len(), columns.len());
        for (at, &column) in columns.iter().enumerate() {
            let values = standard.col_as_slice_mut(at);
            values.iter_mut().zip(cells.column(column)).for_each(|(value, cell)| *value = cell);
            let known = || values.iter().filter(|value| !value.is_nan());
            let count = known().count();
            let mean = known().sum::<f64>() / count.max(1) as f64;
            let deviation = crate::numeric::root_mean_square(known().map(|value| value - mean));
            let varies = deviation > 1e-12 * mean.abs() && deviation.is_normal();
            for value in values {
                *value = if varies && !value.is_nan() { (*value - mean) / deviation } else { 0.0 };
            }
            means.push(mean);
            deviations.push(deviation);
            counts.push(count);
        }
        let mut matrix = gram(standard.as_ref());
        let is_known = |row: usize, at: usize| f64::from(!cells.row(row)[columns[at]].is_nan());
        let pairs = (counts.iter().any(|&count| count < cells.len()))
            .then(|| gram(Mat::from_fn(cells.len(), columns.len(), is_known).as_ref()));
        for column in 0..columns.len() {
            for (row, sum) in matrix.col_as_slice_mut(column).iter_mut().enumerate() {
                let both = pairs.as_ref().map_or(cells.len() as f64, |pairs| pairs[(row, column)]);
                *sum = if both < 2.0 * ROWS_IN_A_MEAN as f64 {
                    0.0
                } else {
                    (*sum / both).clamp(-1.0, 1.0)
                };
            }
        }
        Self { columns, matrix, means, deviations, counts }
    }

    /// Forward selection, for as long as a predictor explains more than the best of so many would by chance.
    fn link(&self, target: usize) -> Option<Link> {
        let width = self.columns.len();
        let (mut left, mut variances) =
            (self.matrix.col_as_slice(target).to_vec(), vec![1.0; width]);
        let (mut unexplained, mut chosen, mut factors) = (1.0, Vec::new(), Vec::<Vec<f64>>::new());
        let by_chance = (2.0 * (width as f64).ln() + 8.0) / self.counts[target].max(1) as f64;
        while chosen.len() < MOST_PREDICTORS {
            let is_new = |&at: &usize| at != target && variances[at] > 0.02;
            let gains =
                (0..width).filter(is_new).map(|at| (at, left[at] * left[at] / variances[at]));
            let best = gains.max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((next, gain)) =
                best.filter(|&(_, gain)| gain > (by_chance * unexplained).max(1e-3))
            else {
                break;
            };
            // One more column of the chosen predictors' Cholesky factor.
            let mut factor = self.matrix.col_as_slice(next).to_vec();
            for earlier in &factors {
                factor
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(cell, other)| *cell -= other * earlier[next]);
            }
            let pivot = variances[next].sqrt();
            factor.iter_mut().for_each(|cell| *cell /= pivot);
            for at in 0..width {
                left[at] -= factor[at] * factor[target];
                variances[at] -= factor[at] * factor[at];
            }
            unexplained = f64::max(unexplained - gain, 0.0);
            chosen.push(next);
            factors.push(factor);
        }
        let mut slopes: Vec<_> = factors.iter().map(|factor| factor[target]).collect();
        for at in (0..chosen.len()).rev() {
            let later: f64 = (at + 1..chosen.len())
                .map(|later| factors[at][chosen[later]] * slopes[later])
                .sum();
            slopes[at] = (slopes[at] - later) / factors[at][chosen[at]];
        }
        let predictor = |(&at, slope): (&usize, f64)| {
            (
                self.columns[at],
                self.means[at],
                slope * self.deviations[target] / self.deviations[at],
            )
        };
        (unexplained <= 1.0 - LEAST_EXPLAINED).then(|| Link {
            mean: self.means[target],
            predictors: chosen.iter().zip(slopes).map(predictor).collect(),
            spread: unexplained.sqrt() * self.deviations[target],
            is_near_copy: self.matrix[(chosen[0], target)].abs() >= NEAR_COPY,
        })
    }
}
