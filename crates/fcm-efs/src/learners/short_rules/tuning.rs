//! Moves the conditions' centres and widths by one step of Levenberg and Marquardt's method.

use faer::Mat;
use fcm_data::Random;
use fcm_data::numeric::Cholesky;

use super::columns;
use super::fit::{Fit, Variances, lower_gram, product};
use super::loss::Loss;
use super::premise::{Shape, ShortRule};
use super::rows::{Rows, Spread};

/// The parameters times the outputs of one step. More rules than fit are tuned in turn, at random.
const MOST_COLUMNS: usize = 240;
const TRIES: usize = 3;
pub(super) const FIRST_DAMPING: f64 = 0.01;
const DAMPINGS: [f64; 2] = [1e-4, 10.0];
/// A step that promises less deviance than this is not tried.
const LEAST_PROMISE: f64 = 1.0;
/// The limits of a width, in deviations of its input.
const LEAST_NEAR_WIDTH: f64 = 0.1;
const LEAST_THRESHOLD_WIDTH: f64 = 0.005;
const MOST_WIDTH: f64 = 20.0;

/// A better fit, if one is found. The damping falls when that is easy, and rises when it is not.
pub(super) fn tuned(
    fit: &Fit,
    rows: &Rows,
    variances: &Variances,
    damping: &mut f64,
    random: &mut Random,
) -> Option<Fit> {
    // The scores of two classes mirror each other, so one of them tells all.
    let is_mirrored = rows.loss == Loss::CrossEntropy && variances.noises.len() == 2;
    let (outputs, copies) = if is_mirrored { (1, 2.0) } else { (variances.noises.len(), 1.0) };
    let (mut chosen, mut size) = (Vec::new(), 0);
    for rule in random.permutation(fit.rules.len()) {
        if size * outputs < MOST_COLUMNS {
            size += 2 * fit.rules[rule].sloped().count();
            chosen.push(rule);
        }
    }
    let (mut normal, mut gradient) = (Mat::<f64>::zeros(size, size), Mat::<f64>::zeros(size, 1));
    for output in (0..outputs).filter(|_| size > 0) {
        let slopes = jacobian(fit, rows, &chosen, output, size);
        let pull = product(slopes.transpose(), fit.state.residuals.subrows(output, 1).transpose());
        let ([weighted, cross, solved], weight) =
            (fit.project(slopes), copies / variances.noises[output]);
        let (own, shared) =
            (lower_gram(weighted.as_ref()), product(cross.transpose(), solved.as_ref()));
        for column in 0..size {
            gradient[(column, 0)] += weight * pull[(column, 0)];
            for row in column..size {
                normal[(row, column)] += weight * (own[(row, column)] - shared[(row, column)]);
            }
        }
    }
    for _ in (0..TRIES).filter(|_| size > 0) {
        let (mut damped, mut step) = (normal.clone(), gradient.clone());
        (0..size).for_each(|at| damped[(at, at)] += *damping * rows.len() as f64 + 1.0);
        if let Ok(damped) = Cholesky::new(damped.as_ref()) {
            damped.solve(step.as_mut());
            if (0..size).map(|at| step[(at, 0)] * gradient[(at, 0)]).sum::<f64>() < LEAST_PROMISE {
                *damping = (*damping / 4.0).max(DAMPINGS[0]);
                return None;
            }
            let rules = stepped(&fit.rules, &chosen, step.col_as_slice(0), rows);
            if let Ok(better) = Fit::new(rows, rules, fit.coefficients.clone(), variances)
                && better.state.deviance < fit.state.deviance
            {
                *damping = (*damping / 4.0).max(DAMPINGS[0]);
                return Some(better);
            }
        }
        *damping = (*damping * 4.0).min(DAMPINGS[1]);
    }
    None
}

/// How one output's score moves with each parameter of the chosen rules. A refit makes up for the rest.
fn jacobian(fit: &Fit, rows: &Rows, chosen: &[usize], output: usize, size: usize) -> Mat<f64> {
    let (spans, mut slopes, mut column) = (fit.spans(), Mat::zeros(rows.len(), size), 0);
    for &rule in chosen {
        let (first, count) = (spans[rule].start, spans[rule].len());
        let coefficients = fit.coefficients.submatrix(first, output, count, 1);
        let values = product(fit.terms.subcols(first, count), coefficients);
        for (condition, _) in fit.rules[rule].sloped() {
            let (inputs, pulls) = (rows.values(condition.input), slopes.col_as_slice_mut(column));
            pulls.fill(1.0);
            condition
                .opposite()
                .iter()
                .for_each(|opposite| columns::apply(opposite, inputs, pulls));
            for (row, (&input, value)) in inputs.iter().zip(values.col_as_slice(0)).enumerate() {
                let [centre, width] = condition.log_slopes(input, slopes[(row, column)]);
                (slopes[(row, column)], slopes[(row, column + 1)]) =
                    (value * centre, value * width);
            }
            column += 2;
        }
    }
    slopes
}

fn stepped(rules: &[ShortRule], chosen: &[usize], step: &[f64], rows: &Rows) -> Vec<ShortRule> {
    let (mut rules, mut steps) = (rules.to_vec(), step.as_chunks::<2>().0.iter());
    for &rule in chosen {
        let conditions = rules[rule].conditions.iter_mut();
        for (condition, step) in conditions.filter(|own| own.slope_unit.is_some()).zip(&mut steps) {
            let Spread::Many(deviation) = rows.spreads[condition.input] else { continue };
            let [shift, stretch] = step.map(|entry| entry.clamp(-1.0, 1.0));
            let is_near = condition.shape == Shape::Near;
            let least = deviation * if is_near { LEAST_NEAR_WIDTH } else { LEAST_THRESHOLD_WIDTH };
            condition.centre += shift * condition.width;
            condition.width =
                (condition.width * stretch.exp()).max(least).min(MOST_WIDTH * deviation);
            if is_near {
                condition.slope_unit = Some(condition.width);
            }
        }
    }
    rules
}
