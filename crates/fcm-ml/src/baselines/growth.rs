//! Grows decision trees. Each feature is sorted once, and the splits keep that order.

use std::iter::repeat_n;

use fcm_data::model::Dataset;
use fcm_data::{Random, Result, Samples, Scaler};
use rayon::prelude::*;

use super::TreeModel;

/// A smaller gain is rounding.
const LEAST_GAIN: f64 = 1e-9;
/// Fewer values are not worth a thread.
const LEAST_VALUES: usize = 4096;

/// What all trees of a dataset share.
pub(super) struct Grower<'a> {
    features: &'a Samples,
    outputs: Samples,
    /// The outputs whose squared error a split lowers. That of the classes' indicators is Gini's index.
    judged: Samples,
    /// The rows in the order of each feature, end to end.
    sorted: Vec<u32>,
}

/// Which splits a tree makes.
pub(super) enum Growth<'a> {
    /// Always the one that gains most, up to so many leaves.
    BestFirst { leaves: usize },
    /// All that gain. Each is the best on so many random features, or on the others if none of those gains.
    Full { features: usize, random: &'a mut Random },
}

/// Some rows, which may repeat.
struct Part {
    rows: Vec<usize>,
    /// As [`Grower::sorted`].
    sorted: Vec<u32>,
}

struct Leaf {
    node: usize,
    part: Part,
    best: Split,
}

#[derive(Clone, Copy, Default)]
struct Split {
    gain: f64,
    feature: usize,
    threshold: f64,
}

impl<'a> Grower<'a> {
    pub(super) fn new(data: &'a Dataset) -> Self {
        let (features, outputs) = (data.features(), data.outputs());
        let judged = match data.labels() {
            Some(_) => outputs.clone(),
            None => Scaler::standard(&outputs, 1.0).scaled(&outputs),
        };
        let mut sorted = vec![0; features.values().len()];
        sorted.par_chunks_mut(data.rows()).enumerate().for_each(|(feature, order)| {
            let mut values: Vec<_> = features.column(feature).zip(0..).collect();
            values.sort_by(|a, b| a.0.total_cmp(&b.0));
            order.iter_mut().zip(values).for_each(|(place, (_, row))| *place = row);
        });
        Self { features, outputs, judged, sorted }
    }

    /// A tree of so many copies of each row.
    pub(super) fn grow(&self, copies: &[usize], mut growth: Growth<'_>) -> Result<TreeModel> {
        let rows = (0..copies.len()).flat_map(|row| repeat_n(row, copies[row])).collect();
        let sorted = self.sorted.iter().flat_map(|&row| repeat_n(row, copies[row as usize]));
        let mut fresh = vec![Part { rows, sorted: sorted.collect() }];
        let (mut splits, mut means, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            for part in fresh.drain(..) {
                means.extend(self.outputs.pick(&part.rows).means());
                let best = self.choose_split(&part, &mut growth);
                leaves.push(Leaf { node: splits.len(), part, best });
                splits.push(None);
            }
            let Some(Leaf { node, part, best }) = growth.next(&mut leaves) else {
                let means = Samples::new(self.outputs.width(), means)?;
                return Ok(TreeModel { features: self.features.width(), splits, means });
            };
            splits[node] = Some((best.feature, best.threshold, splits.len()));
            fresh.extend(self.divide(&part, best));
        }
    }

    fn choose_split(&self, part: &Part, growth: &mut Growth<'_>) -> Split {
        let first = self.judged.row(part.rows[0]);
        if part.rows.iter().all(|&row| self.judged.row(row) == first) {
            return Split::default();
        }
        let width = self.features.width();
        let (order, count) = match growth {
            Growth::BestFirst { .. } => ((0..width).collect(), width),
            Growth::Full { features, random } => (random.permutation(width), *features),
        };
        let best = self.best_split(part, &order[..count]);
        if best.gain > LEAST_GAIN { best } else { self.best_split(part, &order[count..]) }
    }

    /// Of equally good splits, the first wins.
    fn best_split(&self, part: &Part, features: &[usize]) -> Split {
        let mut totals = vec![0.0; self.judged.width()];
        part.rows.iter().for_each(|&row| add(&mut totals, self.judged.row(row)));
        let each = features.par_iter().with_min_len(LEAST_VALUES.div_ceil(part.rows.len()));
        each.map_with(totals.clone(), |sums, &feature| self.best_cut(part, feature, &totals, sums))
            .reduce(Split::default, |best, next| if next.gain > best.gain { next } else { best })
    }

    /// `sums` is room for those of the rows below a cut.
    fn best_cut(&self, part: &Part, feature: usize, totals: &[f64], sums: &mut [f64]) -> Split {
        let sorted = &part.sorted[feature * part.rows.len()..][..part.rows.len()];
        let value = |row: u32| self.features.row(row as usize)[feature];
        let (mut best, count) = (Split { feature, ..Split::default() }, sorted.len() as f64);
        sums.fill(0.0);
        for (at, pair) in sorted.windows(2).enumerate() {
            add(sums, self.judged.row(pair[0] as usize));
            let (below, middle) = ((at + 1) as f64, value(pair[0]).midpoint(value(pair[1])));
            if middle < value(pair[1]) {
                let excess = sums
                    .iter()
                    .zip(totals)
                    .map(|(sum, total)| (sum - total * below / count).powi(2));
                let gain = excess.sum::<f64>() * count / (below * (count - below));
                best = if gain > best.gain {
                    Split { gain, feature, threshold: middle }
                } else {
                    best
                };
            }
        }
        best
    }

    /// The rows up to the threshold, and those above.
    fn divide(&self, part: &Part, Split { feature, threshold, .. }: Split) -> [Part; 2] {
        let is_low = |row: usize| self.features.row(row)[feature] <= threshold;
        let (low, high): (Vec<_>, Vec<_>) = part.rows.iter().partition(|&&row| is_low(row));
        let mut parts = [low, high].map(|rows| Part {
            sorted: Vec::with_capacity(rows.len() * self.features.width()),
            rows,
        });
        for &row in &part.sorted {
            parts[usize::from(!is_low(row as usize))].sorted.push(row);
        }
        parts
    }
}

impl Growth<'_> {
    /// Takes out the leaf to split next.
    fn next(&self, leaves: &mut Vec<Leaf>) -> Option<Leaf> {
        let gains = |leaf: &Leaf| leaf.best.gain > LEAST_GAIN;
        match self {
            Self::BestFirst { leaves: most } => {
                let best = (0..leaves.len())
                    .min_by(|&a, &b| leaves[b].best.gain.total_cmp(&leaves[a].best.gain))?;
                (leaves.len() < *most && gains(&leaves[best])).then(|| leaves.swap_remove(best))
            }
            Self::Full { .. } => std::iter::from_fn(|| leaves.pop()).find(gains),
        }
    }
}

fn add(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
