//! The steps of partitions, as a regression asks about them.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;
use fcm_core::rule::Lowering;
use fcm_data::Samples;

use super::Rows;
use super::job::{Form, Question};
use crate::regression::block_edges;
use crate::summed::{Source, SummedRows, Sums, edges_of};
use crate::{Error, Problem, Result};

/// The steps of some first rows of each run.
#[derive(Debug)]
pub(crate) struct PartitionedSteps {
    rows: Arc<Rows>,
    /// Which rows of each run are steps.
    ranges: Vec<Range<usize>>,
    /// From 0, where each run's steps end among all.
    pub(crate) run_ends: Vec<usize>,
    /// Around which the sums were taken.
    form: Form,
}

impl PartitionedSteps {
    /// Their sums, in stretches that end wherever validation or resampling cuts.
    pub(super) fn summed(
        rows: Arc<Rows>,
        lengths: &[usize],
        problem: &Problem,
    ) -> Result<SummedRows> {
        let ranges: Vec<_> =
            lengths.iter().map(|&length| problem.order().min(length)..length).collect();
        let run_ends = edges_of(ranges.iter().map(Range::len));
        let (form, edges) =
            (form_around(rows.outline.last_row(), problem)?, block_edges(&run_ends));
        let answer = rows.ask(
            ranges.iter().cloned(),
            Question::Sums { form: form.clone(), edges: edges.clone() },
        )?;
        let side = form.standards.len() + 1;
        let stretches: Vec<_> =
            (1..edges.len()).map(|end| symmetric(side, &answer.sums(end - 1))).collect();
        let total = stretches.iter().fold(Mat::zeros(side, side), |total, sums| total + sums);
        let origins = form.standards.iter().map(|&[origin, _]| origin).collect();
        let source = Source::Partitions(Self { rows, ranges, run_ends, form }.into());
        Ok(SummedRows::new(Sums { edges, stretches, total, origins }, source, problem))
    }

    /// For each trial, the sum and the squares of what each row's error exceeds the best one's by. Moments do
    /// not hold that, so it takes a pass over the folds, which adjoin and come last first. A trial has coefficients for each.
    pub(crate) fn excess(
        &self,
        summed: &SummedRows,
        folds: Vec<Range<usize>>,
        trials: Vec<Vec<&Mat<f64>>>,
        best: usize,
    ) -> Result<Vec<[f64; 2]>> {
        let first = folds.last().map_or(0, |fold| fold.start);
        let later = |(range, &before): (&Range<usize>, &usize)| {
            (range.start + first.saturating_sub(before)).min(range.end)..range.end
        };
        let by_target = |trial: Vec<&Mat<f64>>| {
            trial.iter().map(|all| Samples::from_view(all.transpose())).collect()
        };
        let form = Form { standards: summed.centres_and_factors().collect(), ..self.form.clone() };
        let question = Question::Excess {
            form,
            folds,
            trials: trials.into_iter().map(by_target).collect(),
            best,
        };
        let answer = self.rows.ask(self.ranges.iter().zip(&self.run_ends).map(later), question)?;
        Ok(answer.sums(0).as_chunks().0.to_vec())
    }
}

/// The form whose inputs and targets are about 0 where the series stands still at this row.
fn form_around(row: &[f64], problem: &Problem) -> Result<Form> {
    let Lowering { memory, constant, phi, .. } = problem.lowering;
    if phi < 1.0 {
        return Err(Error::Unsupported(
            "this rule leans on each run's first row, so it needs all rows in one place",
        ));
    }
    let scalings: Vec<_> = problem.concepts().iter().map(|concept| concept.scaling).collect();
    let levels: Vec<_> =
        scalings.iter().zip(row).map(|(scaling, &value)| scaling.to_activation(value)).collect();
    let mut raws = levels.clone();
    problem.settings().activation.inverse(&mut raws);
    let targets = raws.iter().zip(&levels).map(|(raw, level)| raw - (memory * level + constant));
    // A held-out row may lie outside the activation's range.
    let targets = targets.map(|target| if target.is_finite() { target } else { 0.0 });
    let standards = levels
        .repeat(problem.order())
        .into_iter()
        .chain(targets)
        .map(|centre| [centre, 1.0])
        .collect();
    Ok(Form {
        order: problem.order(),
        scalings,
        settings: problem.settings().spec(),
        memory,
        constant,
        standards,
    })
}

/// From its lower half, column by column.
fn symmetric(side: usize, lower: &[f64]) -> Mat<f64> {
    Mat::from_fn(side, side, |i, j| {
        let (row, column) = (i.max(j), i.min(j));
        lower.get(column * side - column * (column + 1) / 2 + row).copied().unwrap_or(0.0)
    })
}
