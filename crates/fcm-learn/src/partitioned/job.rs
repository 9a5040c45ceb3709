//! One partition's share of a pass over the rows.

use std::ops::Range;

use faer::{Mat, MatRef};
use fcm_core::{Activation, Map, Scaling, SettingsSpec};
use fcm_data::numeric::{add_gram, product};
use fcm_data::{Samples, Series};
use serde::{Deserialize, Serialize};

use super::Answer;
use super::outline::CHUNK_ROWS;
use crate::{Error, Horizon, Result, predict};

/// A question about some of one partition's rows. It is serde data, and brings the few rows before them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(super) partition: usize,
    /// The partition's own, among all.
    pub(super) rows: Range<usize>,
    pub(super) width: usize,
    pub(super) earlier: Vec<f64>,
    pub(super) spans: Vec<Span>,
    pub(super) question: Question,
}

/// Neighbouring rows of one run that are asked about.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Span {
    /// The first, among all rows.
    pub(super) row: usize,
    pub(super) len: usize,
    /// The first, among all that are asked about.
    pub(super) index: usize,
    pub(super) run: usize,
    /// The first, within its run.
    pub(super) offset: usize,
    /// Whether no other row of its run is asked about.
    pub(super) is_whole: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Question {
    /// The columns' ranges and motion, measured from a row.
    Extent { origin: Vec<f64> },
    /// For each stretch between two edges, the lower half of the Gram matrix of `[inputs | targets | 1]`.
    Sums { form: Form, edges: Vec<usize> },
    /// For each trial, the sum and the squares of what each row's error exceeds the best one's by. A trial has
    /// coefficients for each fold, with a row for each target.
    Excess { form: Form, folds: Vec<Range<usize>>, trials: Vec<Vec<Samples>>, best: usize },
    /// For each concept, the squared errors of the map and of the last step, in activation units.
    Errors { map: Map, settings: SettingsSpec },
}

/// How a row and those before it become a regression's inputs and targets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Form {
    pub(super) order: usize,
    pub(super) scalings: Vec<Scaling>,
    pub(super) settings: SettingsSpec,
    /// The rule's weight on a concept's own last value, and its constant.
    pub(super) memory: f64,
    pub(super) constant: f64,
    /// What is taken from each input and target, and by what it is then multiplied.
    pub(super) standards: Vec<[f64; 2]>,
}

/// A partition's rows, after the earlier ones.
struct Held<'a> {
    job: &'a Job,
    own: &'a [f64],
}

impl Job {
    /// Which partition it is for, from 0.
    pub fn partition(&self) -> usize {
        self.partition
    }

    /// Answers from that partition's rows, which lie end to end.
    ///
    /// # Errors
    /// If they are not as many as before, or cannot be computed with.
    pub fn answer(&self, rows: &[f64]) -> Result<Answer> {
        if rows.len() != self.rows.len() * self.width {
            return Err(Error::Unsupported("a partition's rows changed from one pass to the next"));
        }
        let held = Held { job: self, own: rows };
        match &self.question {
            Question::Extent { origin } => held.extent(origin),
            Question::Sums { form, edges } => held.sums(form, edges),
            Question::Excess { form, folds, trials, best } => {
                held.excess(form, folds, trials, *best)
            }
            Question::Errors { map, settings } => held.errors(map, settings),
        }
    }
}

impl Held<'_> {
    fn row(&self, row: usize) -> &[f64] {
        let Job { rows, width, earlier, .. } = self.job;
        match row.checked_sub(rows.start) {
            Some(own) => &self.own[own * width..][..*width],
            None => &earlier[earlier.len() - (rows.start - row) * width..][..*width],
        }
    }

    /// Hands over the rows that share a chunk and lie between the same two edges, with that stretch's number.
    fn each_chunk(
        &self,
        edges: &[usize],
        mut take: impl FnMut(usize, &[usize]) -> Result<()>,
    ) -> Result<()> {
        let (mut rows, mut current, mut stretch) = (Vec::new(), (0, 0), 0);
        for (row, index) in self
            .job
            .spans
            .iter()
            .flat_map(|span| (span.row..).zip(span.index..span.index + span.len))
        {
            while edges.get(stretch + 1).is_some_and(|&edge| edge <= index) {
                stretch += 1;
            }
            if current != (row / CHUNK_ROWS, stretch) && !rows.is_empty() {
                take(current.1, &rows)?;
                rows.clear();
            }
            current = (row / CHUNK_ROWS, stretch);
            rows.push(row);
        }
        take(current.1, &rows)
    }

    fn extent(&self, origin: &[f64]) -> Result<Answer> {
        let (mut answer, width) = (Answer::default(), origin.len());
        (answer.ranges, answer.motion) = (vec![[f64::MAX, f64::MIN]; width], vec![[0.0; 2]; width]);
        for span in &self.job.spans {
            let mut sums = vec![0.0; width];
            for (row, offset) in (span.row..span.row + span.len).zip(span.offset..) {
                let before = self.row(if offset > 0 { row - 1 } else { row });
                for (column, &value) in self.row(row).iter().enumerate() {
                    let ([low, high], [steps, squares]) =
                        (&mut answer.ranges[column], &mut answer.motion[column]);
                    (*low, *high) = (low.min(value), high.max(value));
                    *steps += (value - before[column]).powi(2);
                    *squares += (value - origin[column]).powi(2);
                    sums[column] += value - origin[column];
                }
            }
            if span.is_whole {
                let each = answer.motion.iter_mut().zip(sums);
                each.for_each(|([_, squares], sum)| *squares -= sum * sum / span.len as f64);
            } else {
                answer.cut_runs.insert(span.run, sums);
            }
        }
        match answer.motion.as_flattened().iter().all(|sum| sum.is_finite()) {
            true => Ok(answer),
            false => Err(fcm_data::Error::Numerical.into()),
        }
    }

    fn sums(&self, form: &Form, edges: &[usize]) -> Result<Answer> {
        let (mut answer, settings, side) =
            (Answer::default(), form.settings.resolve()?, form.standards.len() + 1);
        let (mut gram, mut values) = (Mat::zeros(side, side), Vec::new());
        self.each_chunk(edges, |stretch, rows| {
            gram.fill(0.0);
            add_gram(gram.as_mut(), self.design(form, &*settings.activation, rows, &mut values)?);
            answer.add(
                stretch,
                (0..side).flat_map(|column| &gram.col_as_slice(column)[column..]).copied(),
            )
        })?;
        Ok(answer)
    }

    fn excess(
        &self,
        form: &Form,
        folds: &[Range<usize>],
        trials: &[Vec<Samples>],
        best: usize,
    ) -> Result<Answer> {
        let (mut answer, settings, mut values) =
            (Answer::default(), form.settings.resolve()?, Vec::new());
        let (size, first) =
            (form.scalings.len(), folds.iter().map(|fold| fold.start).min().unwrap_or(0));
        // The folds adjoin, the last first, and only their rows are asked about.
        let edges: Vec<_> = folds.iter().rev().map(|fold| fold.start - first).collect();
        self.each_chunk(&edges, |stretch, rows| {
            let design = self.design(form, &*settings.activation, rows, &mut values)?;
            let (inputs, targets) = design.split_at_col(size * form.order);
            let row_errors = |trial: &Vec<Samples>| {
                let predicted =
                    product(inputs, trial[folds.len() - 1 - stretch].view().transpose());
                let mut errors = vec![0.0; rows.len()];
                for (predicted, targets) in predicted.col_iter().zip(targets.col_iter()) {
                    for (sum, (a, b)) in errors.iter_mut().zip(predicted.iter().zip(targets.iter()))
                    {
                        *sum += (a - b) * (a - b) / size as f64;
                    }
                }
                errors
            };
            let errors: Vec<_> = trials.iter().map(row_errors).collect();
            let sums = |own: &Vec<f64>| {
                let excess = own.iter().zip(&errors[best]).map(|(own, best)| own - best);
                [excess.clone().sum(), excess.map(|excess| excess * excess).sum()]
            };
            answer.add(0, errors.iter().flat_map(sums))
        })?;
        Ok(answer)
    }

    fn errors(&self, map: &Map, settings: &SettingsSpec) -> Result<Answer> {
        let (mut answer, settings, order) =
            (Answer::default(), settings.resolve()?, map.lags().len());
        self.each_chunk(&[], |_, rows| {
            let with_past = |rows: &[usize]| {
                (rows[0] - order..rows[0] + rows.len())
                    .flat_map(|row| self.row(row))
                    .copied()
                    .collect()
            };
            let series =
                Series::from_runs(map.labels(), rows.chunk_by(|a, b| a + 1 == *b).map(with_past))?;
            let errors = predict(map, &settings, &series, Horizon::OneStep, &[])?.errors();
            let squares = errors.iter().zip(map.concepts()).flat_map(|(rmse, concept)| {
                [rmse.map, rmse.last_step]
                    .map(|rmse| (rmse / concept.scaling.factor).powi(2) * rows.len() as f64)
            });
            answer.add(0, squares)
        })?;
        Ok(answer)
    }

    /// `[inputs | targets | 1]` for some rows, in the memory of `values`.
    fn design<'a>(
        &self,
        form: &Form,
        activation: &dyn Activation,
        rows: &[usize],
        values: &'a mut Vec<f64>,
    ) -> Result<MatRef<'a, f64>> {
        let (size, count, side) = (form.scalings.len(), rows.len(), form.standards.len() + 1);
        values.clear();
        values.resize(side * count, 1.0);
        for (group, back) in (1..=form.order).chain([0]).enumerate() {
            let columns = &mut values[group * size * count..][..size * count];
            for (at, &row) in rows.iter().enumerate() {
                let cells = columns[at..].iter_mut().step_by(count);
                cells.zip(self.row(row - back)).for_each(|(cell, &value)| *cell = value);
            }
            for (column, scaling) in columns.chunks_mut(count).zip(&form.scalings) {
                column.iter_mut().for_each(|value| *value = scaling.to_activation(*value));
            }
        }
        let (inputs, rest) = values.split_at_mut(size * form.order * count);
        let (targets, (low, high)) = (&mut rest[..size * count], activation.range());
        if !targets.iter().all(|&value| low < value && value < high) {
            return Err(Error::Unsupported(
                "values at or past an end of the activation's range cannot be learned from partitions; scale them",
            ));
        }
        activation.inverse(targets);
        targets
            .iter_mut()
            .zip(&*inputs)
            .for_each(|(raw, last)| *raw -= form.memory * last + form.constant);
        for (column, [centre, factor]) in values.chunks_mut(count).zip(&form.standards) {
            column.iter_mut().for_each(|value| *value = (*value - centre) * factor);
        }
        Ok(MatRef::from_column_major_slice(values, count, side))
    }
}
