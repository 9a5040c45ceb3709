//! Why any model scores as it does. Features come in groups that move together, such as the
//! indicators of one categorical column.

use std::ops::Range;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Predictor;
use crate::error::check_len;
use crate::{Result, Samples};

/// Each is also walked backwards, which makes the result exact for interactions of two groups.
const ORDERS: usize = 8;

/// What each group adds to each score of `row`, beyond the scores of `reference`. There is a row for
/// each group, and each column adds up to that difference.
///
/// They are Shapley values, estimated from 16 fixed orders in which the groups take the row's values.
///
/// # Errors
/// If the groups do not cover the features in order, or the model takes another number of them.
pub fn contributions(
    model: &dyn Predictor,
    groups: &[Range<usize>],
    reference: &[f64],
    row: &[f64],
) -> Result<Samples> {
    check_len("features", reference.len(), row.len())?;
    check_groups(groups, row.len())?;
    let (mut order, mut random): (Vec<_>, _) =
        ((0..groups.len()).collect(), ChaCha8Rng::seed_from_u64(0));
    let (mut path, mut changed) = (Vec::new(), Vec::new());
    for turn in 0..2 * ORDERS {
        if turn % 2 == 0 {
            order.shuffle(&mut random)
        } else {
            order.reverse()
        }
        let mut mixed = reference.to_vec();
        path.extend(&mixed);
        for &group in &order {
            mixed[groups[group].clone()].copy_from_slice(&row[groups[group].clone()]);
            path.extend(&mixed);
        }
        changed.extend([None].into_iter().chain(order.iter().copied().map(Some)));
    }
    let scores = model.predict(&Samples::new(row.len(), path)?)?;
    let mut sums = Samples::from_fn(groups.len(), scores.width(), |_, _| 0.0);
    for (step, group) in
        changed.into_iter().enumerate().filter_map(|(step, group)| Some((step, group?)))
    {
        let gains =
            scores.row(step).iter().zip(scores.row(step - 1)).map(|(now, before)| now - before);
        let sums = &mut sums.values_mut()[group * scores.width()..];
        sums.iter_mut().zip(gains).for_each(|(sum, gain)| *sum += gain / (2 * ORDERS) as f64);
    }
    Ok(sums)
}

/// Each group's share in how far the scores move when it takes its values from another of `rows`.
/// Each output's moves count in `units` of it.
///
/// # Errors
/// If the groups do not cover the features in order, or the model takes another number of them.
pub fn relevance(
    model: &dyn Predictor,
    groups: &[Range<usize>],
    rows: &Samples,
    units: &[f64],
) -> Result<Vec<f64>> {
    check_groups(groups, rows.width())?;
    let (scores, mut donors): (_, Vec<_>) = (model.predict(rows)?, (0..rows.len()).collect());
    donors.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    let moved = |group: &Range<usize>| {
        let cell = |row: usize, at: usize| {
            rows.row(if group.contains(&at) { donors[row] } else { row })[at]
        };
        let changed = model.scores(&Samples::from_fn(rows.len(), rows.width(), cell));
        let pairs = changed.values().iter().zip(scores.values()).zip(units.iter().cycle());
        pairs.map(|((a, b), unit)| (a - b).abs() / unit).sum::<f64>()
    };
    let moves: Vec<_> = groups.iter().map(moved).collect();
    let total = moves.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    Ok(moves.iter().map(|movement| movement / total).collect())
}

fn check_groups(groups: &[Range<usize>], width: usize) -> Result<()> {
    let follows = |end: usize, group: &Range<usize>| {
        (group.start == end && group.end >= end).then_some(group.end)
    };
    check_len(
        "features in the groups, in order",
        width,
        groups.iter().try_fold(0, follows).unwrap_or(0),
    )
}
