//! The rough classifiers that run no map, and the distance that they share with [`Frcn`](crate::Frcn).

mod crisp;
mod reduct;
mod streamlined;

pub use crisp::{Rcn, RcnModel};
use fcm_data::Samples;
pub use streamlined::{StreamlinedFrcn, StreamlinedFrcnModel};

/// Each row is compared with every other.
pub(crate) const MOST_ROWS: usize = 50_000;

/// The mean absolute difference.
pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    // Four sums at once, which the compiler turns into vectors.
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let add = |sums: [f64; 4], (a, b): (&[f64; 4], &[f64; 4])| {
        [0, 1, 2, 3].map(|at| sums[at] + (a[at] - b[at]).abs())
    };
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).abs()).sum();
    (a_fours.iter().zip(b_fours).fold([0.0; 4], add).iter().sum::<f64>() + rest) / a.len() as f64
}

/// Turns the classes' scores into shares. If no class has any, the nearest row's gets all.
fn share_out(scores: &mut [f64], query: &[f64], rows: &Samples, labels: &[usize]) {
    let total: f64 = scores.iter().sum();
    if total > 0.0 {
        return scores.iter_mut().for_each(|score| *score /= total);
    }
    let distances = rows.rows().map(|row| distance(query, row)).zip(labels);
    if let Some((_, &label)) = distances.min_by(|a, b| a.0.total_cmp(&b.0)) {
        scores[label] = 1.0;
    }
}
