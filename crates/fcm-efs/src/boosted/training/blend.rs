//! Weighs the linear, the additive and the deep ensemble by their held-out loss.

use std::ops::Range;

use super::boosting::Ensemble;
use super::chunk::{ROWS, add_scaled, vectorised};
use super::loss::{Kind, Loss, Scores};

/// Weights are whole multiples of one over this.
const PARTS: i32 = 20;
/// They are chosen on about so many chunks of rows times outputs.
const MOST_CHUNKS: usize = 1024;

/// The share of the loss that the last ensemble must save.
const LEAST_GAIN: f64 = 0.003;
/// A prior for equal weights is worth about so many rows, and so tells only in a small table.
const PRIOR_ROWS: f64 = 6.0;

/// A weight for each ensemble. They add up to 1. The last is left out unless it is worth its longer rules.
pub(super) fn weights(ensembles: &[Ensemble], loss: &Loss<'_>) -> Vec<f64> {
    let (parts, least) = best_parts(ensembles, loss);
    let (simpler, of_simpler) = best_parts(&ensembles[..ensembles.len() - 1], loss);
    let mut parts = if of_simpler <= least * (1.0 + LEAST_GAIN) { simpler } else { parts };
    parts.resize(ensembles.len(), 0);
    parts.into_iter().map(|part| f64::from(part) / f64::from(PARTS)).collect()
}

/// The weighted sum of the ensembles' held-out scores.
pub(super) fn held_out(ensembles: &[Ensemble], weights: &[f64], chunks: Range<usize>) -> Scores {
    let mut sums = vec![vec![[0.0; ROWS]; chunks.len()]; ensembles[0].held_out.len()];
    for (ensemble, &weight) in ensembles.iter().zip(weights) {
        for (sums, scores) in sums.iter_mut().zip(&ensemble.held_out) {
            add_scaled(sums, weight as f32, &scores[chunks.clone()]);
        }
    }
    sums
}

/// Moves parts from one ensemble to another while that helps, and gives them with their loss.
fn best_parts(ensembles: &[Ensemble], loss: &Loss<'_>) -> (Vec<i32>, f64) {
    const RUN: usize = 16;
    let (count, chunks) = (ensembles.len(), loss.targets.len());
    let stride = RUN * (chunks * loss.outputs()).div_ceil(MOST_CHUNKS);
    let runs: Vec<_> =
        (0..chunks).step_by(stride).map(|first| first..chunks.min(first + RUN)).collect();
    let weights = |parts: &[i32]| {
        parts.iter().map(|&part| f64::from(part) / f64::from(PARTS)).collect::<Vec<_>>()
    };
    let sum = |parts: &[i32]| -> f64 {
        let weights = weights(parts);
        let of_run = |run: &Range<usize>| {
            vectorised(
                #[inline(always)]
                || loss.sum(&held_out(ensembles, &weights, run.clone()), run.start, run.clone()),
            )
        };
        runs.iter().map(of_run).sum()
    };
    let mut parts = vec![PARTS / count as i32; count];
    parts[count - 1] += PARTS % count as i32;
    let rows = runs.iter().map(|run| run.len() * ROWS).sum::<usize>() as f64;
    let prior = PRIOR_ROWS * if loss.kind == Kind::Squared { sum(&parts) / rows } else { 0.5 };
    let cost = |parts: &[i32]| {
        sum(parts) + prior * weights(parts).iter().map(|weight| weight * weight).sum::<f64>()
    };
    let mut least = cost(&parts);
    for step in [4, 1] {
        loop {
            let moved = |(from, to): (usize, usize)| {
                let (mut moved, step) = (parts.clone(), step.min(parts[from]));
                moved[from] -= step;
                moved[to] += step;
                (from != to && step > 0).then(|| (cost(&moved), moved))
            };
            let moves = (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
            let Some(better) = moves.filter_map(moved).find(|(cost, _)| *cost < least) else {
                break;
            };
            (least, parts) = better;
        }
    }
    let loss = sum(&parts);
    (parts, loss)
}
