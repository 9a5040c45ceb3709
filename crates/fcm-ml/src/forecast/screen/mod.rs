//! Makes the series that models are fed.
//!
//! A missing value and a passing outlier are treated alike: an estimate from earlier rows keeps the place,
//! and is marked as not seen. If a column has jumped to a new level as never before, its earlier rows are
//! moved there. Nothing else is changed.

mod adjustment;
mod steps;

use adjustment::Adjustment;
use fcm_data::statistics::median;
use fcm_data::{Error, Result, Samples};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use steps::{Jump, Steps};

use super::{MAX_VALUE, Past, Plan, find_season};

/// The rows that tell what is usual, besides some seasons.
const CONTEXT: usize = 100;
/// Outliers are sought in the last rows, up to so many. Among more, one has no weight.
const MOST_JUDGED: usize = 20_000;

/// What becomes of values that are unlike all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outliers {
    /// They are not learned. At the end, one is taken to pass, and two in a row as a new level.
    #[default]
    Resist,
    /// The same, but even one at the end is a new level.
    Follow,
    /// They are learned as they are.
    Keep,
}

/// What was found in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each has its column and its first row, from 0")]
pub enum Oddity {
    /// So many values in all were not learned.
    Outliers { column: usize, row: usize, count: usize },
    /// Earlier rows were moved to the level that begins here.
    NewLevel { column: usize, row: usize },
}

/// How a series is screened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Screen {
    pub(super) season: Option<usize>,
    pub(super) long_season: Option<usize>,
    pub(super) outliers: Outliers,
}

/// A series as models get it.
pub(super) struct Fed {
    pub(super) values: Samples,
    pub(super) unseen: Vec<bool>,
    pub(super) oddities: Vec<Oddity>,
    /// For each column, its jump within the last few rows, which may yet be undone.
    pub(super) fresh_jumps: Vec<Option<FreshJump>>,
}

#[derive(Clone, Copy)]
pub(super) struct FreshJump {
    pub(super) size: f64,
    /// How the forecast would differ if the jump were a factor where it was taken for a term, or the reverse,
    /// for each unit by which it lies above the last value.
    pub(super) tilt: f64,
}

/// One column of that.
#[derive(Default)]
struct FedColumn {
    values: Vec<f64>,
    unseen: Vec<usize>,
    outliers: Vec<usize>,
    jump: Option<Jump>,
    tilt: f64,
}

impl Screen {
    pub(super) fn of(plan: &Plan, series: &Samples) -> Self {
        // A naive forecast repeats what was seen, whatever it is.
        let is_naive = plan.forecasters.iter().all(|forecaster| forecaster.learns_nothing);
        Self {
            season: plan.season.or_else(|| find_season(series)).filter(|&rows| rows > 1),
            long_season: plan.long_season,
            outliers: if is_naive { Outliers::Keep } else { plan.outliers },
        }
    }

    /// The rows that it needs to judge new ones.
    pub(super) fn context(&self) -> usize {
        CONTEXT + 4 * self.long_season.or(self.season).unwrap_or(1).min(super::MAX_STEPS)
    }

    /// The longest that an outlier may last. So many of the last rows are judged again with the next.
    pub(super) fn patience(&self) -> usize {
        self.season.unwrap_or(1).clamp(4, 7)
    }

    /// The first `settled` rows have been judged before.
    pub(super) fn feed(&self, mut values: Samples, settled: usize) -> Result<Fed> {
        if values.values().iter().any(|value| value.abs() >= MAX_VALUE) {
            return Err(Error::Numerical);
        }
        let (rows, width) = (values.len(), values.width());
        let (mut unseen, mut oddities, mut fresh_jumps) = (Vec::new(), Vec::new(), Vec::new());
        // A few columns at a time, so that a long series is not held twice.
        for first in (0..width).step_by(4) {
            let feed = |column| self.feed_column(values.column(column).collect(), settled);
            let columns: Vec<_> =
                (first..width.min(first + 4)).into_par_iter().map(feed).collect::<Result<_>>()?;
            for (column, fed) in (first..).zip(columns) {
                values.rows_mut().zip(fed.values).for_each(|(row, value)| row[column] = value);
                for row in fed.unseen {
                    unseen.resize(rows * width, false);
                    unseen[row * width + column] = true;
                }
                let count = fed.outliers.len();
                oddities.extend(fed.outliers.first().map(|&row| Oddity::Outliers {
                    column,
                    row,
                    count,
                }));
                oddities.extend(fed.jump.map(|Jump { row, .. }| Oddity::NewLevel { column, row }));
                let fresh = fed.jump.filter(|jump| rows - jump.row <= self.patience());
                fresh_jumps.push(fresh.map(|jump| FreshJump { size: jump.size, tilt: fed.tilt }));
            }
        }
        Ok(Fed { values, unseen, oddities, fresh_jumps })
    }

    fn feed_column(&self, mut values: Vec<f64>, settled: usize) -> Result<FedColumn> {
        let rows = values.len();
        let season =
            self.long_season.filter(|&season| 3 * season <= rows).or(self.season).unwrap_or(1);
        let (first, mut fed) = (rows.saturating_sub(MOST_JUDGED), FedColumn::default());
        if self.outliers != Outliers::Keep && !is_intermittent(values[first..].iter().copied()) {
            let closed = closures(&values, season, self.patience()).filter(|&row| row >= settled);
            fed.outliers = closed.collect();
            fed.outliers.iter().for_each(|&row| values[row] = f64::NAN);
            let steps = Steps::of(&values[first..], season, settled.saturating_sub(first));
            let (outliers, jump) = steps.judge(self.patience(), self.outliers == Outliers::Follow);
            fed.outliers.extend(outliers.into_iter().map(|row| first + row));
            fed.outliers.sort_unstable();
            fed.outliers.iter().for_each(|&row| values[row] = f64::NAN);
            fed.jump = jump.map(|jump| Jump { row: first + jump.row, ..jump });
            fed.tilt = fed.jump.map_or(0.0, |jump| jump.move_earlier_rows(&mut values, season));
        }
        fed.unseen = (0..rows).filter(|&row| values[row].is_nan()).collect();
        if fed.unseen.len() == rows {
            return Err(Error::Empty("value in each column"));
        } else if !fed.unseen.is_empty() {
            Adjustment::of(&values, season).fill(&mut values);
        }
        Ok(FedColumn { values, ..fed })
    }
}

impl Fed {
    pub(super) fn past(&self) -> Past<'_> {
        Past { unseen: &self.unseen, ..Past::of(&self.values) }
    }
}

/// The rows of stretches of zeros that begin and end abruptly, where a season earlier there were none.
fn closures(values: &[f64], season: usize, patience: usize) -> impl Iterator<Item = usize> {
    let (mut end, mut stretches) = (0, Vec::new());
    for run in values.chunk_by(|a, b| (*a == 0.0) == (*b == 0.0)) {
        end += run.len();
        stretches.extend((run[0] == 0.0 && run.len() >= patience).then_some(end - run.len()..end));
    }
    let usual = (!stretches.is_empty())
        .then(|| median(values.iter().copied().filter(|value| !value.is_nan())));
    let usual = usual.flatten().unwrap_or(0.0);
    let is_closure = move |rows: &std::ops::Range<usize>| {
        let is_open =
            |side: &mut dyn Iterator<Item = &f64>| side.take(3).any(|&value| value >= 0.5 * usual);
        let earlier = rows.start.checked_sub(rows.len().next_multiple_of(season));
        let zeros = |first: usize| {
            values[first..][..rows.len()].iter().filter(|&&value| value == 0.0).count()
        };
        usual > 0.0
            && is_open(&mut values[..rows.start].iter().rev())
            && is_open(&mut values[rows.end..].iter())
            && earlier.is_some_and(|first| 3 * zeros(first) < rows.len())
    };
    stretches.into_iter().filter(is_closure).flatten()
}

/// Whether 0 is so common that any other value stands out.
pub(super) fn is_intermittent(values: impl Iterator<Item = f64>) -> bool {
    let (zeros, count) =
        values.fold((0, 0), |(zeros, count), value| (zeros + usize::from(value == 0.0), count + 1));
    10 * zeros > 3 * count
}
