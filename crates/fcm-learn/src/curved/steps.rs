//! A problem as pairs of causes and raw inputs, and what they say of a response.

use fcm_core::curves::{CurvedEdge, Response, Seen, TskRule};
use fcm_data::Bounds;
use fcm_data::numeric::Standard;

use super::{MAX_INPUTS, MAX_VALUES};
use crate::error::check_size;
use crate::regression::raw_targets;
use crate::rollout::Windows;
use crate::{Horizon, Problem, Result};

pub(super) struct Steps<'a> {
    pub(super) problem: &'a Problem,
    windows: Windows,
    /// For each concept, what its curves and its bias must add up to, before the rule's gain.
    targets: Vec<f64>,
    /// How many values had to be moved inside the activation's range.
    pub(super) clipped: usize,
}

/// Whether an edge may be there, and has a bound that only a slope can keep.
pub(super) fn is_straight(bounds: Bounds) -> bool {
    bounds != Bounds::FREE && bounds != Bounds::ZERO
}

impl<'a> Steps<'a> {
    pub(super) fn new(problem: &'a Problem) -> Result<Self> {
        let (inputs, advice) = (problem.inputs(), "use fewer columns or a lower order");
        check_size("concepts times lags, for curves", [inputs, MAX_INPUTS], advice)?;
        let values = inputs.saturating_mul(problem.steps());
        check_size("values times lags, for curves", [values, MAX_VALUES], advice)?;
        let windows = problem.windows(Horizon::OneStep)?;
        let (mut targets, clipped) = raw_targets(problem, &windows);
        targets.iter_mut().for_each(|target| *target /= problem.lowering.gain);
        Ok(Self { problem, windows, targets, clipped })
    }

    pub(super) fn count(&self) -> usize {
        self.windows.rows()
    }

    /// One input's value before each step.
    pub(super) fn input(&self, input: usize) -> impl Iterator<Item = f64> + Clone {
        let past = self.windows.past();
        (0..self.count()).map(move |step| past[(step, input)])
    }

    /// The row of its run in which each step ends.
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.windows.origins.iter().map(|&(_, row)| row)
    }

    /// Without a bias, the value of a cause that has no effect. With one, causes count from their means.
    pub(super) fn fixed_centre(&self) -> Option<f64> {
        (!self.problem.has_bias()).then_some(self.problem.lowering.shift)
    }

    /// A concept's targets with a mean square of 1, and the deviation that they had.
    pub(super) fn standardised_targets(&self, effect: usize) -> (Vec<f64>, f64) {
        let mut targets = self.targets(effect).to_vec();
        let standard = Standard::apply_to(&mut targets, self.fixed_centre().map(|_| 0.0));
        (targets, standard.deviation)
    }

    /// Those of each input's edge into a concept.
    pub(super) fn bounds(&self, effect: usize) -> &[Bounds] {
        &self.problem.bounds()[self.problem.span(&(effect..effect + 1))]
    }

    pub(super) fn edge(&self, input: usize, rules: Vec<TskRule>) -> CurvedEdge {
        CurvedEdge::new(input % self.problem.size(), input / self.problem.size() + 1, rules)
    }

    /// A straight edge with the nearest slope that is allowed, unless that is 0.
    pub(super) fn straight(&self, input: usize, effect: usize, slope: f64) -> Option<CurvedEdge> {
        let slope = self.bounds(effect)[input].nearest(slope);
        (slope != 0.0).then(|| self.edge(input, vec![TskRule::straight(slope)]))
    }

    /// The response with no more than its bounds demand.
    pub(super) fn demanded(&self, effect: usize) -> Response {
        let edges = (0..self.problem.inputs()).filter_map(|at| self.straight(at, effect, 0.0));
        Response { edges: edges.collect(), ..Response::default() }
    }

    /// The bias with which a response is right on average.
    pub(super) fn bias(&self, effect: usize, response: &Response, period: Option<usize>) -> f64 {
        if !self.problem.has_bias() {
            return 0.0;
        }
        let miss = |(step, (target, row)): (usize, (&f64, usize))| {
            let outside = period.map_or(0.0, |period| response.outside_input(period, row));
            target - response.input(|edge| self.cause(edge, step)) - outside
        };
        let misses: f64 = self.targets(effect).iter().zip(self.rows()).enumerate().map(miss).sum();
        let at_rest = response.input(|_| self.problem.lowering.shift);
        self.problem.lowering.gain * (misses / self.count() as f64 + at_rest)
    }

    /// The response with the values that its concept took, and with its edges' slopes over the steps.
    pub(super) fn measured(&self, effect: usize, mut response: Response) -> Response {
        let count = self.count() as f64;
        let mut sums = vec![(0.0, 0.0); response.edges.len()];
        for step in 0..self.count() {
            let slopes = response.slopes(|edge| self.cause(edge, step));
            for ((signed, magnitude), slope) in sums.iter_mut().zip(slopes) {
                (*signed, *magnitude) = (*signed + slope, *magnitude + slope.abs());
            }
        }
        for (edge, (signed, magnitude)) in response.edges.iter_mut().zip(sums) {
            // A sum's rounding must not carry a straight edge past its bound.
            edge.mean_slope = self.bounds(effect)[self.input_of(edge)].nearest(signed / count);
            edge.mean_magnitude = (magnitude / count).max(edge.mean_slope.abs());
        }
        Response { seen: self.seen(effect), ..response }
    }

    pub(super) fn seen(&self, concept: usize) -> Seen {
        let values = self.problem.series().rows().map(|row| row[concept]);
        let widen = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
        let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        Seen { low, mean: self.problem.means[concept].clamp(low, high), high }
    }

    fn targets(&self, effect: usize) -> &[f64] {
        &self.targets[effect * self.count()..][..self.count()]
    }

    fn cause(&self, edge: &CurvedEdge, step: usize) -> f64 {
        self.windows.past()[(step, self.input_of(edge))]
    }

    fn input_of(&self, edge: &CurvedEdge) -> usize {
        (edge.lag - 1) * self.problem.size() + edge.from
    }
}
