//! Levenberg-Marquardt on the residuals of a rollout, with their exact Jacobian.

use std::ops::Range;

use faer::{Mat, MatRef};
use fcm_data::numeric::{Quadratic, add_gram, add_product};
use fcm_data::observer::step;
use fcm_data::{Bounds, params};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::check_size;
use crate::rollout::{Rollout, Windows};
use crate::{Fit, Horizon, Learner, Problem, Progress, Result, Watch};

/// The most weights that are solved for together. Each step takes time in their cube.
const MOST_UNKNOWNS: usize = 3000;
/// A step that gains less than this share of the loss is the last.
const LEAST_GAIN: f64 = 1e-9;
const MOST_DAMPING: f64 = 1e9;
/// So many residuals' derivatives are gathered for one product.
const BATCH: usize = 256;

/// Learns weights and biases that minimise the mean squared error in activation units, by damped Gauss-Newton
/// steps within the bounds. It needs far fewer steps than [`Gradient`](super::Gradient), and each is dearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LevenbergMarquardt {
    /// The most steps.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub iterations: usize,
}

/// Effects whose weights are solved for together: one under the one-step error, and otherwise all.
struct Group<'a> {
    problem: &'a Problem,
    effects: Range<usize>,
    rollout: Rollout<'a>,
    /// Their weights, and then their levels.
    point: Vec<f64>,
    /// The places in `point` that may change, with their bounds.
    unknowns: Vec<(usize, Bounds)>,
    damping: f64,
    /// The sum of squared residuals.
    loss: f64,
    is_done: bool,
}

impl Default for LevenbergMarquardt {
    fn default() -> Self {
        Self { iterations: 100 }
    }
}

impl Learner for LevenbergMarquardt {
    fn name(&self) -> &'static str {
        "levenberg-marquardt"
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let (mut weights, mut levels) = (problem.start(), vec![0.0; problem.size()]);
        let stages = if problem.horizon.steps() == 1 { 1 } else { 2 };
        let (mut losses, mut is_cancelled) = (Vec::new(), false);
        for (stage, &horizon) in [Horizon::OneStep, problem.horizon][..stages].iter().enumerate() {
            let windows = problem.windows(horizon)?;
            let width = if windows.steps() == 1 { 1 } else { problem.size() };
            let group =
                |first| Group::new(problem, &windows, first..first + width, [&weights, &levels]);
            let mut groups =
                (0..problem.size()).step_by(width).map(group).collect::<Result<Vec<_>>>()?;
            let residuals = windows.rows() * problem.size();
            (losses, is_cancelled) =
                self.descend(&mut groups, residuals, &mut step(watch, stage, stages))?;
            for Group { effects, point, .. } in groups {
                let (own_weights, own_levels) = point.split_at(width * problem.inputs());
                weights[problem.span(&effects)].copy_from_slice(own_weights);
                levels[effects].copy_from_slice(own_levels);
            }
            if is_cancelled {
                break;
            }
        }
        Ok(Fit { losses, is_cancelled, ..problem.fit_at_levels(&weights, &levels)? })
    }
}

impl LevenbergMarquardt {
    /// The loss after each step, and whether it was cancelled.
    fn descend(
        self,
        groups: &mut [Group<'_>],
        residuals: usize,
        watch: Watch<'_>,
    ) -> Result<(Vec<f64>, bool)> {
        let mut losses = Vec::new();
        while losses.len() < self.iterations && groups.iter().any(|group| !group.is_done) {
            groups.par_iter_mut().filter(|group| !group.is_done).try_for_each(Group::step)?;
            losses.push(groups.iter().map(|group| group.loss).sum::<f64>() / residuals as f64);
            let done = losses.len() as f64 / self.iterations as f64;
            if watch(Progress { done, loss: losses.last().copied() }).is_break() {
                return Ok((losses, true));
            }
        }
        Ok((losses, false))
    }
}

impl<'a> Group<'a> {
    fn new(
        problem: &'a Problem,
        windows: &'a Windows,
        effects: Range<usize>,
        [weights, levels]: [&[f64]; 2],
    ) -> Result<Self> {
        let level = if problem.has_bias { Bounds::FREE } else { Bounds::ZERO };
        let bounds = problem.bounds()[problem.span(&effects)].iter().copied();
        let bounds = bounds.chain(effects.clone().map(|_| level)).enumerate();
        let unknowns: Vec<_> = bounds.filter(|(_, bounds)| !bounds.is_fixed()).collect();
        let advice = "forbid some edges, or take lbfgs";
        check_size("weights to solve for together", [unknowns.len(), MOST_UNKNOWNS], advice)?;
        let point = [&weights[problem.span(&effects)], &levels[effects.clone()]].concat();
        let rollout = Rollout::new(windows, effects.clone(), problem.lowering.phi).reversible();
        let mut group = Self {
            problem,
            effects,
            rollout,
            point: point.clone(),
            unknowns,
            damping: 0.01,
            loss: 0.0,
            is_done: false,
        };
        group.loss = group.run(&point);
        Ok(group)
    }

    /// Rolls a point out, and gives its loss.
    fn run(&mut self, point: &[f64]) -> f64 {
        let Self { problem, effects, rollout, .. } = self;
        let parts = point.split_at(effects.len() * problem.inputs());
        problem.lower(effects.clone(), parts.into(), &mut rollout.matrix, &mut rollout.biases);
        rollout.forward(|block, _| problem.settings().activation.apply(block));
        let squares = |step: usize, (at, effect): (usize, usize)| {
            let pairs = rollout.column(step, at).iter().zip(rollout.windows.targets(step, effect));
            pairs.map(|(state, target)| (state - target) * (state - target)).sum::<f64>()
        };
        let of_step =
            |step| effects.clone().enumerate().map(|effect| squares(step, effect)).sum::<f64>();
        (0..rollout.windows.steps()).map(of_step).sum()
    }

    /// Raises the damping until a step gains. The rollout must be that of the present point, and so it is afterwards.
    fn step(&mut self) -> Result<()> {
        let (sums, count) = (self.normal_equations(), self.unknowns.len());
        self.is_done = true;
        if count == 0 || !(0..=count).all(|at| sums[(at, at)].is_finite()) {
            return Ok(());
        }
        // Marquardt's scaling, under which each unknown is damped in proportion to its effect.
        let scales: Vec<_> = (0..count).map(|at| sums[(at, at)].sqrt().max(1e-6)).collect();
        let gram =
            Mat::from_fn(count, count, |i, j| sums[(i.max(j), i.min(j))] / (scales[i] * scales[j]));
        let cross: Vec<_> = (0..count).map(|at| sums[(count, at)] / scales[at]).collect();
        let room = |(&(at, bounds), &scale): (&(usize, Bounds), &f64)| {
            let [low, high] = [bounds.low(), bounds.high()].map(|end| end - self.point[at]);
            Bounds::new(low, high).unwrap_or(Bounds::ZERO).scaled(scale)
        };
        let room: Vec<_> = self.unknowns.iter().zip(&scales).map(room).collect();
        while self.damping < MOST_DAMPING {
            let moves = Quadratic::new(gram.as_ref(), &cross, self.damping, None).solve(&room)?;
            let mut point = self.point.clone();
            for ((&(at, bounds), moved), scale) in self.unknowns.iter().zip(moves).zip(&scales) {
                point[at] = bounds.nearest(point[at] + moved / scale);
            }
            let loss = self.run(&point);
            if loss < self.loss {
                self.is_done = self.loss - loss < LEAST_GAIN * self.loss;
                (self.point, self.loss, self.damping) =
                    (point, loss, (self.damping / 10.0).max(1e-10));
                break;
            }
            self.damping *= 10.0;
        }
        Ok(())
    }

    /// The lower half of the Gram matrix of `[Jacobian | residuals]`.
    fn normal_equations(&self) -> Mat<f64> {
        let (windows, order) = (self.rollout.windows, self.problem.order());
        let (count, width) = (self.unknowns.len(), self.effects.len());
        let (mut sums, mut batch, mut filled) =
            (Mat::zeros(count + 1, count + 1), Mat::zeros(count + 1, BATCH + width), 0);
        // How the latest states move with each unknown, the newest first.
        let mut slopes = vec![Mat::zeros(count, width); order + 1];
        for window in 0..windows.running(0) {
            for step in (0..windows.steps()).take_while(|&step| window < windows.running(step)) {
                slopes.rotate_right(1);
                self.differentiate([window, step], &mut slopes);
                for (at, effect) in self.effects.clone().enumerate() {
                    let column = batch.col_as_slice_mut(filled + at);
                    column[..count].copy_from_slice(slopes[0].col_as_slice(at));
                    column[count] = windows.targets(step, effect)[window]
                        - self.rollout.column(step, at)[window];
                }
                filled += width;
                if filled >= BATCH {
                    add_gram(
                        sums.as_mut(),
                        batch.subcols(0, std::mem::take(&mut filled)).transpose(),
                    );
                }
            }
        }
        add_gram(sums.as_mut(), batch.subcols(0, filled).transpose());
        sums
    }

    /// Fills in the first of the slopes, for one window's states at one step, from those of the steps before.
    fn differentiate(&self, [window, step]: [usize; 2], slopes: &mut [Mat<f64>]) {
        let Self { problem, rollout, effects, unknowns, .. } = self;
        let (size, inputs, width) = (problem.size(), problem.inputs(), effects.len());
        let Some((now, earlier)) = slopes.split_first_mut() else { return };
        now.fill(0.0);
        let matrix = MatRef::from_column_major_slice(&rollout.matrix, inputs, width);
        for (lag, before) in earlier.iter().enumerate().take(step) {
            add_product(now.as_mut(), before.as_ref(), matrix.subrows(lag * size, size));
        }
        for (row, &(at, _)) in unknowns.iter().enumerate() {
            if let Some(effect) = at.checked_sub(width * inputs) {
                now[(row, effect)] += 1.0;
            } else {
                let (lag, cause) = (at % inputs / size, at % size);
                let value = rollout.causes(step, lag)[(window, cause)] - problem.centre(cause);
                now[(row, at / inputs)] += problem.lowering.gain * value;
            }
        }
        for effect in 0..width {
            let slope = &mut [rollout.raw_column(step, effect)[window]];
            problem.settings().activation.derivative(slope);
            let factor = problem.lowering.phi * slope[0];
            now.col_as_slice_mut(effect).iter_mut().for_each(|value| *value *= factor);
        }
    }
}
