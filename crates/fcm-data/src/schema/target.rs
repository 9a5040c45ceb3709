//! Tells classes from amounts, and finds the columns that only give away a sorted target.

use super::roles::{are_whole, distinct, is_monotone};
use crate::pipeline::TaskKind;
use crate::statistics::correlation;
use crate::{Column, Values};

/// More whole numbers than these are amounts.
const MOST_CLASSES: usize = 30;
/// Up to so many, such as digits or the marks of a rating, are classes unless they are shaped as counts.
const FEW_CLASSES: usize = 10;
/// Fewer rows do not show how a stream goes on, or that a file is sorted.
const TELLING_ROWS: usize = 10;
const MOST_JUDGED_ROWS: usize = 5000;

/// What a target holds. `inputs` are the other columns of numbers.
pub(super) fn kind(target: &Values, inputs: &[&[f64]], is_beginning: bool) -> TaskKind {
    match target.numbers() {
        Some(numbers) if !are_classes(numbers, inputs, is_beginning) => TaskKind::Regression,
        _ => TaskKind::Classification,
    }
}

/// Whether numbers are whole and few enough that the user may have meant either kind.
pub(super) fn could_be_classes(numbers: &[f64]) -> bool {
    are_whole(numbers) && distinct(numbers).len() <= MOST_CLASSES
}

fn are_classes(numbers: &[f64], inputs: &[&[f64]], is_beginning: bool) -> bool {
    if !could_be_classes(numbers) {
        return false;
    }
    let known: Vec<_> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    let values = distinct(&known);
    if values.len() > (known.len() / 5).max(2)
        || (is_beginning && may_go_on_as_amounts(&known, &values))
    {
        return false;
    } else if values.len() <= 3 {
        return true;
    }
    let highest = values[values.len() - 1];
    // Counts thin out towards their greatest value, where classes have no reason to.
    let thins_out =
        3 * values.len() * known.iter().filter(|&&number| number == highest).count() <= known.len();
    match follows_inputs(numbers, &values, inputs) {
        Some(false) => true,
        _ if values.len() <= FEW_CLASSES => !(thins_out && values[0] == 0.0),
        Some(true) => false,
        None => !thins_out,
    }
}

/// A rounded reading begins with few values too, but creeps from each to the next.
fn may_go_on_as_amounts(numbers: &[f64], values: &[f64]) -> bool {
    let are_digits = values.iter().all(|value| (-1.0..10.0).contains(value));
    let creeps = numbers.windows(2).all(|pair| (pair[1] - pair[0]).abs() <= 1.0);
    numbers.len() < TELLING_ROWS || values.len() < 2 || (creeps && !are_digits)
}

/// Whether the inputs that tell the values apart do so in their order, as they would for amounts and
/// not for arbitrary codes. `None` if no input tells them apart.
fn follows_inputs(target: &[f64], values: &[f64], inputs: &[&[f64]]) -> Option<bool> {
    let (mut explained, mut in_order) = (0.0, 0.0);
    for input in inputs {
        let pairs = target.iter().zip(*input).filter(|(y, x)| !y.is_nan() && !x.is_nan());
        let (levels, xs): (Vec<_>, Vec<_>) = pairs
            .take(MOST_JUDGED_ROWS)
            .map(|(y, &x)| (values.partition_point(|value| value < y), x))
            .unzip();
        let share = super::subjects::share_between(&levels, &xs).unwrap_or(0.0);
        if share > 0.1 {
            let r = correlation(levels.iter().map(|&level| level as f64), xs.iter().copied()).r;
            explained += share;
            in_order += (r * r).min(share);
        }
    }
    (explained > 0.0).then_some(in_order > 0.55 * explained)
}

/// Whether the rows were sorted by this target, so that a counter would give it away. Sorted amounts
/// rise by fits and starts, and a response to a rising dose rises smoothly.
pub(super) fn sorts_rows(target: &Column, kind: TaskKind) -> bool {
    if target.values.len() < TELLING_ROWS {
        return false;
    }
    let Some(numbers) = target.values.numbers().filter(|_| kind == TaskKind::Regression) else {
        let labels = target.values.as_labels();
        let codes: Vec<_> = labels.codes().iter().flatten().collect();
        return labels.levels().len() > 1
            && codes.chunk_by(|a, b| a == b).count() == labels.levels().len();
    };
    let known: Vec<_> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    let steps: Vec<_> = known.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let roughness = |pair: &[f64]| (pair[1] - pair[0]).abs() / (pair[1] + pair[0]);
    let rough: Vec<_> = steps.windows(2).map(roughness).filter(|value| !value.is_nan()).collect();
    // Between sorted draws from any smooth distribution, the mean is 0.5.
    is_monotone(&known) && rough.iter().sum::<f64>() > 0.4 * rough.len() as f64
}
