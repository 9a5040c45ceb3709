//! How strongly two columns go together.

use fcm_data::statistics::correlation;
use fcm_data::{Result, Samples, Scaler, spread_indices};

use crate::c_means::{FuzzyCMeans, FuzzyClusters};
use crate::support::check_size;

/// In one column.
pub const MOST_CATEGORIES: usize = 1000;
/// Numbers are cut into up to so many groups, which are found on so many of them.
const MOST_GROUPS: usize = 9;
const CLUSTERED_ROWS: usize = 2000;

/// One column's values.
#[derive(Clone, Debug, PartialEq)]
pub enum Feature {
    /// One that is not finite is missing.
    Numbers(Vec<f64>),
    /// Counted from 0, up to 1,000 of them. `None` is missing.
    Categories(Vec<Option<u32>>),
}

/// A feature in the forms that its pairs need.
#[derive(Clone, Debug)]
pub(super) struct Prepared {
    /// Standardised, so that no square overflows. `None` for categories.
    numbers: Option<Vec<f64>>,
    /// Empty for numbers that meet no categories.
    groups: Vec<Option<u32>>,
}

impl Feature {
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Categories(codes) => codes.len(),
        }
    }

    pub(super) fn prepared(&self, meets_categories: bool, seed: u64) -> Result<Prepared> {
        let numbers = match self {
            Self::Numbers(numbers) => numbers,
            Self::Categories(codes) => {
                check_size("categories in a column", level_count(codes), MOST_CATEGORIES)?;
                return Ok(Prepared { numbers: None, groups: codes.clone() });
            }
        };
        let known = Samples::new(1, numbers.iter().copied().filter(|x| x.is_finite()).collect())?;
        if known.is_empty() {
            return Ok(Prepared { numbers: Some(numbers.clone()), groups: Vec::new() });
        }
        let scaler = Scaler::standard(&known, 1.0);
        let scale = |&x: &f64| if x.is_finite() { scaler.scale(0, x) } else { f64::NAN };
        let (numbers, mut groups): (Vec<_>, _) = (numbers.iter().map(scale).collect(), Vec::new());
        if meets_categories {
            // Sorted, so that the groups do not depend on the order of the rows.
            let mut sorted = scaler.scaled(&known);
            sorted.values_mut().sort_unstable_by(f64::total_cmp);
            let sample = sorted.pick(&spread_indices(sorted.len(), CLUSTERED_ROWS));
            let clusters = crispest_clusters(&sample, seed)?;
            groups.extend(
                numbers.iter().map(|&x| x.is_finite().then(|| clusters.nearest(&[x]) as u32)),
            );
        }
        Ok(Prepared { numbers: Some(numbers), groups })
    }
}

impl Prepared {
    /// From 0 to 1, on the rows that have both.
    pub(super) fn association(&self, other: &Self) -> f64 {
        let (Some(first), Some(second)) = (&self.numbers, &other.numbers) else {
            return v_of_codes(&self.groups, &other.groups);
        };
        let pairs = first.iter().zip(second).filter(|(a, b)| a.is_finite() && b.is_finite());
        correlation(pairs.clone().map(|(a, _)| *a), pairs.map(|(_, b)| *b)).r.abs()
    }

    pub(super) fn reordered(&self, order: &[usize]) -> Self {
        let pick = |numbers: &Vec<f64>| order.iter().map(|&row| numbers[row]).collect();
        let groups = order.iter().filter_map(|&row| self.groups.get(row).copied()).collect();
        Self { numbers: self.numbers.as_ref().map(pick), groups }
    }
}

/// Cramér's V, without Yates' correction. It is 0 where either column has one value.
fn v_of_codes(first: &[Option<u32>], second: &[Option<u32>]) -> f64 {
    let (mut rows, mut columns) = (vec![0.0; level_count(first)], vec![0.0; level_count(second)]);
    let (width, mut counts) = (columns.len(), vec![0.0; rows.len() * columns.len()]);
    for (a, b) in first.iter().zip(second).filter_map(|(a, b)| a.zip(*b)) {
        counts[a as usize * width + b as usize] += 1.0;
        rows[a as usize] += 1.0;
        columns[b as usize] += 1.0;
    }
    let present = |totals: &[f64]| totals.iter().filter(|&&total| total > 0.0).count();
    let levels = present(&rows).min(present(&columns));
    if levels < 2 {
        return 0.0;
    }
    // χ² over the number of rows is this sum less 1.
    let cells = counts.iter().enumerate().filter(|(_, count)| **count > 0.0);
    let sum: f64 = cells.map(|(at, n)| n * n / (rows[at / width] * columns[at % width])).sum();
    ((sum - 1.0) / (levels - 1) as f64).clamp(0.0, 1.0).sqrt()
}

fn level_count(codes: &[Option<u32>]) -> usize {
    codes.iter().flatten().max().map_or(0, |&last| (last as usize).saturating_add(1))
}

/// Of sorted numbers, with the count that has the best partition coefficient.
fn crispest_clusters(sorted: &Samples, seed: u64) -> Result<FuzzyClusters> {
    let distinct = sorted.values().chunk_by(|a, b| a == b).count();
    let fit = |count| FuzzyCMeans { seed, ..FuzzyCMeans::new(count) }.fit(sorted);
    let mut best = fit(2)?;
    for count in 3..=MOST_GROUPS.min(distinct) {
        let found = fit(count)?;
        if found.partition_coefficient(sorted) > best.partition_coefficient(sorted) {
            best = found;
        }
    }
    Ok(best)
}
