//! The theorems in section 3 of the FCM survey, corrected.
//!
//! Each applies to the rule's effective matrix M, among the concepts that are not clamped, and with
//! each concept's own slope. With the bare weights they are false for the extended and rescaled rules.
//! [`certify`](crate::certify) proves more than all of them together.

use faer::Mat;
use fcm_core::{Error, Result, Step};

use crate::bounds::raw_range;
use crate::proof::loops::{MARGIN, groups};
use crate::proof::{MOST_DENSE, norm};
use crate::{Interval, System};

/// A measure of a matrix that bounds how much one step can stretch the gap between two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// Theorems 1 to 3. As printed, the first two lack the squares inside the root.
    Frobenius,
    /// The largest sum of magnitudes into one concept.
    Incoming,
    /// The largest sum of magnitudes out of one concept.
    Outgoing,
    /// The largest singular value, which is never above the Frobenius norm.
    Two,
    /// The spectral radius of the magnitudes, which is never above either sum. That of the signed
    /// matrix would prove nothing.
    AbsoluteRadius,
}

/// What Theorems 8 and 9 say of a target state and its tolerances ξ.
#[derive(Clone, Debug, PartialEq)]
pub struct EStability {
    /// MIN to MAX: where each concept is, one step after all were within ξ of the target.
    pub next: Vec<Interval>,
    /// Theorem 8: a run that once comes within ξ of the target stays there.
    pub is_stable: bool,
    /// Theorem 9: no run stays within ξ of the target.
    pub is_unstable: bool,
}

/// The norm of M with each column times its concept's largest slope (λ/4 for the sigmoid, λ for
/// tanh, times φ). Below 1, the map has one fixed point for each a⁰, which attracts every start.
///
/// `None` if the activation has no bounded slope, or if the 2-norm is asked of uncertain weights or
/// of more than 1,500 concepts. Several lags add their norms.
pub fn contraction_factor(system: &System, norm: Norm) -> Option<f64> {
    let slopes = all_slopes(system)?;
    if norm == Norm::AbsoluteRadius {
        let is_exact = |radius: Interval| radius.width() <= 1e-14 * radius.high;
        let radii = groups(system, &slopes).into_iter().map(|g| g.absolute_radius(is_exact).high);
        return Some(radii.fold(0.0, f64::max) / (1.0 + MARGIN));
    }
    let size = system.size();
    let of_lag = |lag: usize| {
        let entries = free_edges(system).filter(|&(edge_lag, ..)| edge_lag == lag);
        let entries = entries.map(|(_, cause, effect, weight)| {
            (cause, effect, weight.scaled(slopes[effect].magnitude()))
        });
        match norm {
            Norm::Frobenius => {
                Some(entries.map(|entry| entry.2.magnitude().powi(2)).sum::<f64>().sqrt())
            }
            Norm::Two if !system.is_crisp || size > MOST_DENSE => None,
            Norm::Two => {
                let mut matrix = Mat::zeros(size, size);
                entries.for_each(|(cause, effect, weight)| matrix[(cause, effect)] = weight.low);
                Some(norm::two_norm(matrix.as_ref()))
            }
            _ => {
                let mut sums = vec![0.0; size];
                for (cause, effect, weight) in entries {
                    sums[if norm == Norm::Incoming { effect } else { cause }] += weight.magnitude();
                }
                Some(sums.into_iter().fold(0.0, f64::max))
            }
        }
    };
    (0..system.step.matrices().len()).map(of_lag).sum()
}

/// Theorem 5's λ̄(N), of Knight and others: the root of (1 − λ/4)ᴺ = Σ bᵢ·C(N, i)·(λ/4)ⁱ, where bᵢ
/// counts derangements. By Theorem 7 it is at most 4/N. `None` for no concepts.
pub fn knight_lambda(concepts: usize) -> Option<f64> {
    let n = concepts as f64;
    let excess = |x: f64| {
        // bᵢ·C(N, i) is N·(N − 1)···(N − i + 1) times the first terms of the series for 1/e.
        let (mut falling, mut term, mut series, mut sum) = (1.0, 1.0, 1.0, 0.0);
        for i in (1..=concepts.min(200)).map(|i| i as f64) {
            falling *= (n - i + 1.0) * x;
            term /= -i;
            series += term;
            sum += falling * series;
        }
        (1.0 - x).powf(n) - sum
    };
    let (mut low, mut high) = (0.0_f64, 1.0 / n);
    for _ in 0..60 {
        let middle = low.midpoint(high);
        *(if excess(middle) >= 0.0 { &mut low } else { &mut high }) = middle;
    }
    (concepts > 0).then_some(4.0 * high)
}

/// Theorem 5: whether every sigmoid slope is at most [`knight_lambda`]. `None` where the theorem does
/// not apply: it needs one lag, and every entry of M within [-1, 1].
pub fn knight_bound_holds(system: &System) -> Option<bool> {
    let (free, steepest) = size_and_slope(system)?;
    Some(knight_lambda(free).is_none_or(|bound| 4.0 * steepest <= bound))
}

/// Theorem 6, of Harmati and others: whether every sigmoid slope is below 4/N, or 4/(N − 1) if the
/// diagonal is zero. It applies where [`knight_bound_holds`] does.
pub fn size_bound_holds(system: &System) -> Option<bool> {
    let (free, steepest) = size_and_slope(system)?;
    let has_diagonal = free_edges(system).any(|(_, cause, effect, _)| cause == effect);
    Some(steepest * (free.saturating_sub(usize::from(!has_diagonal)) as f64) < 1.0)
}

/// Theorems 8 and 9, for a `target` that comes from outside, such as data, and tolerances `xi`.
///
/// A concept's raw input can stray by Σⱼ |Mⱼᵢ|·ξⱼ, over its *incoming* weights and their causes'
/// tolerances. The printed form passes unstable maps and rejects stable ones.
pub fn e_stability(system: &System, target: &[f64], xi: &[f64]) -> Result<EStability> {
    check_state("target values", system.size(), target)?;
    check_state("tolerances", system.size(), xi)?;
    if let Some(&negative) = xi.iter().find(|&&xi| xi < 0.0) {
        return Err(Error::invalid("a tolerance", negative, "0 or more"));
    }
    let near: Vec<_> =
        target.iter().zip(xi).map(|(&a, &xi)| Interval::point(a).widened(xi)).collect();
    let next: Vec<_> = (0..system.size())
        .map(|at| system.blend(at, system.image(at, raw_range(system, at, |_| &near))))
        .collect();
    let pairs = || next.iter().zip(&near);
    let is_stable = pairs().all(|(next, near)| near.contains(next.low) && near.contains(next.high));
    let is_unstable = pairs().any(|(next, near)| near.high < next.low || next.high < near.low);
    Ok(EStability { next, is_stable, is_unstable })
}

/// Theorem 10: under the quasi-nonlinear rule with φ < 1, a fixed point gives its start back as
/// a⁰ = (a − φ·f(aM + b)) / (1 − φ). So no two starts share one; but a run need not reach any.
/// The result means nothing for a clamped concept.
pub fn recover_start(step: &Step, fixed_point: &[f64]) -> Result<Vec<f64>> {
    check_state("values in the fixed point", step.size(), fixed_point)?;
    if step.phi() == 1.0 {
        return Err(Error::invalid("phi", 1.0, "below 1 for the start to leave a trace"));
    }
    // With a⁰ = 0, one step gives φ·f(aM + b).
    let mut batch = fcm_core::Batch::new(step.size());
    batch.push_anchored(fixed_point, &vec![0.0; step.size()], &[])?;
    let nonlinear = fcm_core::Engine::from_step(step).advance(&batch, 1)?;
    Ok(fixed_point.iter().zip(nonlinear).map(|(a, part)| (a - part) / (1.0 - step.phi())).collect())
}

fn all_slopes(system: &System) -> Option<Vec<Interval>> {
    let slopes: Vec<_> = (0..system.size()).map(|at| system.slopes(at, Interval::ALL)).collect();
    slopes.iter().all(|slopes| slopes.width().is_finite()).then_some(slopes)
}

/// `(lag, cause, effect, weight)` among the concepts that are not held.
fn free_edges(system: &System) -> impl Iterator<Item = (usize, usize, usize, Interval)> {
    let edges = system.incoming.iter().enumerate();
    let edges = edges
        .flat_map(|(effect, edges)| edges.iter().map(move |e| (e.lag, e.cause, effect, e.weight)));
    edges.filter(|&(_, cause, effect, _)| {
        system.held[cause].is_none() && system.held[effect].is_none()
    })
}

/// The number of free concepts and their largest slope, if the bounds by size apply.
fn size_and_slope(system: &System) -> Option<(usize, f64)> {
    let steepest = all_slopes(system)?.iter().map(|slopes| slopes.magnitude()).fold(0.0, f64::max);
    let applies = free_edges(system).all(|(lag, .., weight)| lag == 0 && weight.magnitude() <= 1.0);
    applies.then(|| (system.held.iter().filter(|held| held.is_none()).count(), steepest))
}

fn check_state(what: &'static str, expected: usize, values: &[f64]) -> Result<()> {
    match values.iter().find(|value| !value.is_finite()) {
        _ if values.len() != expected => Err(Error::Shape { what, expected, found: values.len() }),
        Some(&value) => Err(Error::invalid(format!("one of the {what}"), value, "a finite number")),
        None => Ok(()),
    }
}
