//! A problem as standardised inputs and targets, and the way back to a map.

use std::ops::Range;
use std::sync::OnceLock;

use faer::{Mat, MatRef, Scale};
use fcm_core::rule::Lowering;
use fcm_core::{Activation, Matrix};
use fcm_data::Bounds;
use fcm_data::numeric::{Moments, RidgeSolver, Standard, gram};
use rayon::prelude::*;

use crate::rollout::Windows;
use crate::summed::{Source, edges_of, grouped};
use crate::{Fit, Horizon, Problem, Result};

pub(super) struct Design<'a> {
    pub(super) problem: &'a Problem,
    inputs: Standardised,
    targets: Standardised,
    /// From 0, where each run's rows end.
    pub(super) run_ends: Vec<usize>,
    /// The bounds of the weights, and those of the standardised coefficients.
    weight_bounds: &'a [Bounds],
    pub(super) bounds: Vec<Bounds>,
    /// How many targets had to be moved inside the activation's range.
    pub(super) clipped: usize,
    moments: OnceLock<Moments>,
}

/// Columns with a mean square of 1, or of 0 if they are constant.
struct Standardised {
    /// Empty if the problem has only its rows' sums.
    values: Vec<f64>,
    rows: usize,
    centres: Vec<f64>,
    spreads: Vec<f64>,
}

impl<'a> Design<'a> {
    pub(super) fn new(problem: &'a Problem, weight_bounds: &'a [Bounds]) -> Result<Self> {
        let (inputs, targets, run_ends, clipped) = match &problem.summed {
            Some(summed) => {
                let inputs = Standardised::without_rows(summed.standards().take(problem.inputs()));
                let targets = Standardised::without_rows(summed.standards().skip(problem.inputs()));
                (inputs, targets, summed.run_ends().to_vec(), 0)
            }
            None => {
                let windows = problem.windows(Horizon::OneStep)?;
                let (raws, clipped) = raw_targets(problem, &windows);
                let targets =
                    Standardised::new(raws, windows.rows(), (!problem.has_bias).then_some(0.0));
                let runs = windows.origins.chunk_by(|(run, _), (next, _)| run == next);
                let run_ends = edges_of(runs.map(<[_]>::len));
                (standardised_inputs(problem, windows), targets, run_ends, clipped)
            }
        };
        let (bounds, moments) = (weight_bounds.to_vec(), OnceLock::new());
        let mut design =
            Self { problem, inputs, targets, run_ends, weight_bounds, bounds, clipped, moments };
        for at in (0..weight_bounds.len()).filter(|&at| weight_bounds[at] != Bounds::FREE) {
            let (effect, input) = (at / problem.inputs(), at % problem.inputs());
            design.bounds[at] =
                weight_bounds[at].scaled(design.coefficient_per_weight(input, effect));
        }
        Ok(design)
    }

    pub(super) fn inputs(&self) -> MatRef<'_, f64> {
        self.inputs.view()
    }

    pub(super) fn targets(&self) -> MatRef<'_, f64> {
        self.targets.view()
    }

    /// Takes other targets, in the units of its own.
    pub(super) fn replace_targets(&mut self, targets: &Mat<f64>) {
        let Standardised { values, rows, centres, spreads } = &mut self.targets;
        for (effect, column) in values.chunks_mut(*rows).enumerate() {
            let mean =
                if self.problem.has_bias { targets.col(effect).sum() / *rows as f64 } else { 0.0 };
            column
                .iter_mut()
                .zip(targets.col_as_slice(effect))
                .for_each(|(value, target)| *value = target - mean);
            centres[effect] += mean * spreads[effect];
        }
        self.moments = OnceLock::new();
    }

    /// The moments of all rows.
    pub(super) fn all(&self) -> &Moments {
        // Computed outside the cell: rayon may run another of our jobs while this one waits.
        self.moments.get().unwrap_or_else(|| {
            let moments = self.moments_of(&(0..self.rows()));
            self.moments.get_or_init(|| moments)
        })
    }

    /// The moments of one of the blocks of validation or resampling.
    pub(super) fn moments_of(&self, block: &Range<usize>) -> Moments {
        if let Some(summed) = &self.problem.summed {
            return summed.moments(block);
        }
        let [inputs, targets] =
            [self.inputs(), self.targets()].map(|all| all.subrows(block.start, block.len()));
        Moments::of(inputs, targets)
    }

    pub(super) fn rows(&self) -> usize {
        self.run_ends[self.run_ends.len() - 1]
    }

    /// Whether there is nothing but sums, which cannot be cut anywhere else than they are.
    pub(super) fn is_summarised(&self) -> bool {
        self.problem
            .summed
            .as_ref()
            .is_some_and(|summed| matches!(summed.source, Source::Summaries { .. }))
    }

    /// At most so many blocks of the summaries' stretches. There are none if they are fewer than `least`.
    pub(super) fn summarised_blocks(&self, least: usize, most: usize) -> Vec<Range<usize>> {
        let (ends, groups) = (&self.run_ends, grouped(&self.run_ends, most));
        let blocks = groups.iter().map(|group| ends[group.start]..ends[group.end]);
        blocks.filter(|_| groups.len() >= least).collect()
    }

    /// The standard error that noise on the sums gives a coefficient.
    pub(super) fn noise(&self, input: usize, effect: usize) -> f64 {
        match self.problem.summed.as_ref().map(|summed| &summed.source) {
            Some(Source::Summaries { noise: Some(errors) }) => {
                errors[(input, effect)] * self.inputs.spreads[input] / self.targets.spreads[effect]
            }
            _ => 0.0,
        }
    }

    /// A ridge penalty that only keeps inputs which move together from cancelling each other.
    pub(super) fn light_penalty(&self) -> f64 {
        (self.problem.inputs() as f64 / self.rows() as f64).powi(2).clamp(1e-8, 1.0) / 10.0
    }

    pub(super) fn zeros(&self) -> Mat<f64> {
        Mat::zeros(self.problem.inputs(), self.problem.size())
    }

    pub(super) fn strengths(&self, coefficients: &Mat<f64>) -> Result<Vec<Matrix>> {
        let columns = (0..coefficients.ncols()).map(|effect| coefficients.col_as_slice(effect));
        self.problem.matrices(&columns.collect::<Vec<_>>().concat())
    }

    pub(super) fn fit(&self, coefficients: &Mat<f64>) -> Result<Fit> {
        let Lowering { gain, shift, .. } = self.problem.lowering;
        let (mut weights, mut biases) = (Vec::new(), self.targets.centres.clone());
        for (effect, bias) in biases.iter_mut().enumerate() {
            for (input, coefficient) in coefficients.col_as_slice(effect).iter().enumerate() {
                // Scaling there and back may leave a weight a rounding error past its bound.
                let weight = coefficient / self.coefficient_per_weight(input, effect);
                let weight = self.weight_bounds[weights.len()].nearest(weight);
                *bias -= gain * weight * (self.inputs.centres[input] - shift);
                weights.push(weight);
            }
        }
        self.problem.fit(&weights, &biases)
    }

    pub(super) fn coefficient_per_weight(&self, input: usize, effect: usize) -> f64 {
        self.problem.lowering.gain * self.inputs.spreads[input] / self.targets.spreads[effect]
    }
}

impl Standardised {
    /// Each column is centred on `centre`, or else on its mean.
    fn new(mut values: Vec<f64>, rows: usize, centre: Option<f64>) -> Self {
        let standards =
            values.par_chunks_mut(rows).map(|column| Standard::apply_to(column, centre));
        let (centres, spreads) = standards.map(|column| (column.mean, column.deviation)).unzip();
        Self { values, rows, centres, spreads }
    }

    fn without_rows(standards: impl Iterator<Item = Standard>) -> Self {
        let (centres, spreads) = standards.map(|column| (column.mean, column.deviation)).unzip();
        Self { values: Vec::new(), rows: 0, centres, spreads }
    }

    fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.centres.len())
    }
}

/// Whether some input that is to be learned is all but a linear function of the others.
pub(crate) fn is_collinear(problem: &Problem) -> Result<bool> {
    let gram = match &problem.summed {
        Some(summed) => summed.moments(&(0..summed.steps())).gram,
        None => {
            let inputs = standardised_inputs(problem, problem.windows(Horizon::OneStep)?);
            let mut gram = gram(inputs.view());
            gram *= Scale((inputs.rows as f64).recip());
            gram
        }
    };
    let ridge = RidgeSolver::new(gram.as_ref(), 0.0)?;
    let is_learned = |input: usize| {
        problem.bounds.iter().skip(input).step_by(problem.inputs()).any(|bounds| !bounds.is_fixed())
    };
    let is_blurred = |at: usize| gram[(at, at)] > 0.5 && ridge.inverse()[(at, at)] > 1e6;
    Ok(problem.steps() > problem.inputs()
        && (0..problem.inputs()).any(|at| is_blurred(at) && is_learned(at)))
}

fn standardised_inputs(problem: &Problem, windows: Windows) -> Standardised {
    let (rows, centre) = (windows.rows(), (!problem.has_bias).then_some(problem.lowering.shift));
    Standardised::new(windows.into_past(), rows, centre)
}

/// For each concept, the part of its raw input that the weights and the bias must supply.
pub(crate) fn raw_targets(problem: &Problem, windows: &Windows) -> (Vec<f64>, usize) {
    let Lowering { memory, constant, phi, .. } = problem.lowering;
    let (activation, mut raws) = (&problem.settings().activation, windows.targets.clone());
    let invert = |(effect, column): (usize, &mut [f64])| {
        for (value, anchor) in column.iter_mut().zip(windows.anchors(effect)).filter(|_| phi < 1.0)
        {
            *value = (*value - (1.0 - phi) * anchor) / phi;
        }
        let clipped = move_inside(column, activation.as_ref());
        activation.inverse(column);
        let own_past = windows.past().col(effect).iter();
        column.iter_mut().zip(own_past).for_each(|(raw, last)| *raw -= memory * last + constant);
        clipped
    };
    let clipped = raws.par_chunks_mut(windows.rows()).enumerate().map(invert).sum();
    (raws, clipped)
}

/// The ends of the range have no inverse. Values there go 1% inside, or as far out as any other.
fn move_inside(values: &mut [f64], activation: &dyn Activation) -> usize {
    let (low, high) = activation.range();
    let is_inside = |value: f64| low < value && value < high;
    let outside = values.iter().filter(|&&value| !is_inside(value)).count();
    if outside > 0 {
        let margin = 0.01 * (high - low);
        let inside = values.iter().copied().filter(|&value| is_inside(value));
        let (least, most) =
            inside.fold((low + margin, high - margin), |(l, h), v| (l.min(v), h.max(v)));
        values.iter_mut().for_each(|value| *value = value.clamp(least, most));
    }
    outside
}
