//! Why any model scores as it does. Features come in groups that move together, such as the
//! indicators of one categorical column, or columns that almost copy each other.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Predictor;
use crate::error::check_len;
use crate::observer::{Watch, map_watched, unwatched};
use crate::{Result, Samples};

/// What each group adds to each score of `row`, beyond the mean scores of the `background`. There is a row for
/// each group, and each column adds up to that difference.
///
/// They are Shapley values. From each row of the background, the groups take the row's values in one fixed
/// order, and from the next in its reverse.
///
/// # Errors
/// Those of `scores`, or if the groups do not hold each feature once.
pub fn contributions(
    scores: &dyn Fn(&Samples) -> Result<Samples>,
    groups: &[Vec<usize>],
    background: &Samples,
    row: &[f64],
) -> Result<Samples> {
    check_len("features", background.width(), row.len())?;
    check_groups(groups, row.len())?;
    let (mut order, mut random): (Vec<_>, _) =
        ((0..groups.len()).collect(), ChaCha8Rng::seed_from_u64(0));
    let (mut path, mut changed) = (Vec::new(), Vec::new());
    for (turn, start) in background.rows().enumerate() {
        if turn % 2 == 0 {
            order.shuffle(&mut random)
        } else {
            order.reverse()
        }
        let mut mixed = start.to_vec();
        path.extend(&mixed);
        for &group in &order {
            groups[group].iter().for_each(|&at| mixed[at] = row[at]);
            path.extend(&mixed);
        }
        changed.extend([None].into_iter().chain(order.iter().copied().map(Some)));
    }
    let scores = scores(&Samples::with_gaps(row.len(), path))?;
    let mut sums = Samples::zeros(groups.len(), scores.width());
    for (step, group) in
        changed.into_iter().enumerate().filter_map(|(step, group)| Some((step, group?)))
    {
        let gains =
            scores.row(step).iter().zip(scores.row(step - 1)).map(|(now, before)| now - before);
        let sums = sums.row_mut(group).iter_mut();
        sums.zip(gains).for_each(|(sum, gain)| *sum += gain / background.len() as f64);
    }
    Ok(sums)
}

/// Each group's share in how far the scores move when it takes its values from another of `rows`.
/// Each output's moves count in `units` of it.
///
/// # Errors
/// If the groups do not hold each feature once, or the model takes another number of them.
pub fn relevance(
    model: &dyn Predictor,
    groups: &[Vec<usize>],
    rows: &Samples,
    units: &[f64],
) -> Result<Vec<f64>> {
    relevance_watched(model, groups, rows, units, unwatched())
}

pub(crate) fn relevance_watched(
    model: &dyn Predictor,
    groups: &[Vec<usize>],
    rows: &Samples,
    units: &[f64],
    watch: Watch<'_>,
) -> Result<Vec<f64>> {
    check_groups(groups, rows.width())?;
    let (scores, mut donors): (_, Vec<_>) = (model.predict(rows)?, (0..rows.len()).collect());
    donors.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    // A model predicts many rows at once faster than a few at a time.
    let moved = |groups: &[Vec<usize>]| {
        let mut changed = rows.values().repeat(groups.len());
        for (changed, group) in changed.chunks_mut(rows.values().len().max(1)).zip(groups) {
            for (row, &donor) in changed.chunks_mut(rows.width()).zip(&donors) {
                group.iter().for_each(|&at| row[at] = rows.row(donor)[at]);
            }
        }
        let changed = model.scores(&Samples::with_gaps(rows.width(), changed));
        let distance = |changed: &[f64]| {
            let pairs = changed.iter().zip(scores.values()).zip(units.iter().cycle());
            pairs.map(|((a, b), unit)| (a - b).abs() / unit).sum::<f64>()
        };
        changed.values().chunks(scores.values().len().max(1)).map(distance).collect::<Vec<_>>()
    };
    let batches: Vec<_> = groups.chunks((512 / rows.len().max(1)).max(1)).collect();
    let moves = map_watched(batches.len(), |at| moved(batches[at]), watch)?.concat();
    let total = moves.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    Ok(moves.iter().map(|movement| movement / total).collect())
}

fn check_groups(groups: &[Vec<usize>], width: usize) -> Result<()> {
    let mut all = groups.concat();
    all.sort_unstable();
    let found = if all.iter().copied().eq(0..all.len()) { all.len() } else { 0 };
    check_len("features in the groups, each once", width, found)
}
