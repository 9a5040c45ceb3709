//! What a regression has in place of rows: their sums, in stretches that validation can leave out.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;
use fcm_core::rule::Lowering;
use fcm_data::Samples;
use fcm_data::numeric::{Moments, Standard};

use super::Rows;
use super::job::{Form, Question};
use crate::regression::block_edges;
use crate::{Error, Problem, Result};

/// The steps of some first rows of each run.
#[derive(Debug)]
pub(crate) struct SummedRows {
    rows: Arc<Rows>,
    /// Which rows of each run are steps.
    ranges: Vec<Range<usize>>,
    /// From 0, where each run's steps end among all.
    pub(crate) run_ends: Vec<usize>,
    /// Around which the sums were taken.
    form: Form,
    edges: Vec<usize>,
    /// For each stretch between two edges, the Gram matrix of `[inputs | targets | 1]`.
    sums: Vec<Mat<f64>>,
    /// Of each input and then each target: its centre, and its spread unless it is constant.
    standards: Vec<(f64, Option<f64>)>,
}

impl SummedRows {
    pub(super) fn new(rows: Arc<Rows>, lengths: &[usize], problem: &Problem) -> Result<Self> {
        let ranges: Vec<_> =
            lengths.iter().map(|&length| problem.order().min(length)..length).collect();
        let mut run_ends = vec![0];
        ranges.iter().for_each(|range| run_ends.push(run_ends[run_ends.len() - 1] + range.len()));
        let (form, edges) =
            (form_around(rows.outline.last_row(), problem)?, block_edges(&run_ends));
        let answer = rows.ask(
            ranges.iter().cloned(),
            Question::Sums { form: form.clone(), edges: edges.clone() },
        )?;
        let side = form.standards.len() + 1;
        let sums = (1..edges.len()).map(|end| symmetric(side, &answer.sums(end - 1))).collect();
        let mut summed = Self { rows, ranges, run_ends, form, edges, sums, standards: Vec::new() };

        let means = summed.means(&(0..summed.steps()));
        let standard = |(at, [origin, _]): (usize, &[f64; 2])| {
            let (mean, square) = (means[(side - 1, at)], means[(at, at)]);
            let unbiased = if at < problem.inputs() { problem.lowering.shift } else { 0.0 };
            let centre = if problem.has_bias { mean } else { unbiased - origin };
            let spread = (square - 2.0 * centre * mean + centre * centre).max(0.0).sqrt();
            (origin + centre, Standard::varies(spread).then_some(spread))
        };
        summed.standards = summed.form.standards.iter().enumerate().map(standard).collect();
        Ok(summed)
    }

    pub(crate) fn steps(&self) -> usize {
        self.run_ends[self.run_ends.len() - 1]
    }

    /// Of each input and then each target.
    pub(crate) fn standards(&self) -> impl Iterator<Item = Standard> {
        self.standards
            .iter()
            .map(|&(mean, spread)| Standard { mean, deviation: spread.unwrap_or(1.0) })
    }

    /// The standardised moments of a block of steps, which must begin and end at [`block_edges`].
    pub(crate) fn moments(&self, block: &Range<usize>) -> Moments {
        let (means, ones) = (self.means(block), self.standards.len());
        let standard = |(at, [centre, factor]): (usize, [f64; 2])| {
            [centre - self.form.standards[at][0], factor]
        };
        let standards: Vec<_> = self.centres_and_factors().enumerate().map(standard).collect();
        let moment = |i: usize, j: usize| {
            let ([centre_i, factor_i], [centre_j, factor_j]) = (standards[i], standards[j]);
            let shift = centre_i * means[(ones, j)] + centre_j * means[(ones, i)];
            (means[(i, j)] - shift + centre_i * centre_j) * (factor_i * factor_j)
        };
        let (size, inputs) = (self.form.scalings.len(), ones - self.form.scalings.len());
        Moments {
            gram: Mat::from_fn(inputs, inputs, moment),
            cross: Mat::from_fn(inputs, size, |input, target| moment(input, inputs + target)),
            squares: (inputs..ones).map(|target| moment(target, target)).collect(),
            rows: block.len(),
        }
    }

    /// For each trial, the sum and the squares of what each row's error exceeds the best one's by. Moments do
    /// not hold that, so it takes a pass over the folds, which adjoin and come last first. A trial has coefficients for each.
    pub(crate) fn excess(
        &self,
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
        let form = Form { standards: self.centres_and_factors().collect(), ..self.form.clone() };
        let question = Question::Excess {
            form,
            folds,
            trials: trials.into_iter().map(by_target).collect(),
            best,
        };
        let answer = self.rows.ask(self.ranges.iter().zip(&self.run_ends).map(later), question)?;
        Ok(answer.sums(0).as_chunks().0.to_vec())
    }

    fn centres_and_factors(&self) -> impl Iterator<Item = [f64; 2]> {
        self.standards.iter().map(|&(centre, spread)| [centre, spread.map_or(0.0, f64::recip)])
    }

    fn means(&self, block: &Range<usize>) -> Mat<f64> {
        let stretches = self.sums.iter().zip(&self.edges).filter(|(_, edge)| block.contains(edge));
        let mut all = Mat::zeros(self.sums[0].nrows(), self.sums[0].ncols());
        stretches.for_each(|(sums, _)| all += sums);
        all * faer::Scale((block.len() as f64).recip())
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
