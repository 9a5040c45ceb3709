//! Forward selection of features by a neighbourhood rough set.

use fcm_data::observer::{Watch, report};
use fcm_data::{Result, Samples, spread_indices};
use rayon::prelude::*;

use super::crisp::radius;

/// Every pair of rows is compared for every candidate.
const MOST_ROWS: usize = 1000;
const PROBES: usize = 50;

/// How well some features tell the classes apart. More is better, in the fields' order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Dependency {
    /// The rows whose neighbours all have their class.
    positive: usize,
    /// The share of all neighbours that do. It leads the way while no row is positive.
    purity: f64,
}

/// Adds the feature that makes most rows positive, until none helps. The radius is found anew for each set.
pub(super) fn select(
    rows: &Samples,
    labels: &[usize],
    k: usize,
    watch: Watch<'_>,
) -> Result<Vec<usize>> {
    let mut sample = spread_indices(rows.len(), MOST_ROWS);
    sample.sort_by_key(|&row| labels[row]);
    let labels: Vec<_> = sample.iter().map(|&row| labels[row]).collect();
    let columns = Samples::from_view(rows.pick(&sample).view().transpose());
    let mut distances = Samples::zeros(sample.len(), sample.len());
    let (mut selected, mut reached) = (Vec::new(), None);
    loop {
        report(watch, selected.len() as f64 / columns.len() as f64)?;
        let trials: Vec<_> = (0..columns.len())
            .into_par_iter()
            .filter(|feature| !selected.contains(feature))
            .map(|feature| (feature, dependency(&distances, columns.row(feature), &labels, k)))
            .collect();
        let best =
            trials.into_iter().reduce(|best, next| if next.1 > best.1 { next } else { best });
        let Some((feature, dependency)) = best.filter(|best| Some(best.1) > reached) else {
            return Ok(selected);
        };
        let column = columns.row(feature);
        for (sums, value) in distances.rows_mut().zip(column) {
            sums.iter_mut().zip(column).for_each(|(sum, other)| *sum += (other - value).abs());
        }
        selected.push(feature);
        reached = Some(dependency);
    }
}

/// Of the features whose summed differences are `distances`, with one more. The labels are sorted.
fn dependency(distances: &Samples, column: &[f64], labels: &[usize], k: usize) -> Dependency {
    let from = |row: usize, others: std::ops::Range<usize>| {
        let (value, sums) = (column[row], &distances.row(row)[others.clone()]);
        sums.iter().zip(&column[others]).map(move |(sum, other)| sum + (other - value).abs())
    };
    let count = labels.len();
    let radius = radius(count, PROBES, k, |probe| from(probe, 0..count).collect());
    let (mut positive, mut alike, mut all, mut first) = (0, 0, 0, 0);
    for class in labels.chunk_by(|a, b| a == b) {
        let end = first + class.len();
        for row in first..end {
            let [before, own, after] = [0..first, first..end, end..count]
                .map(|others| from(row, others).filter(|&apart| apart <= radius).count());
            positive += usize::from(before + after == 0);
            alike += own;
            all += before + own + after;
        }
        first = end;
    }
    Dependency { positive, purity: alike as f64 / all as f64 }
}
