//! The plain sums of a site's steps, in slices that can be joined into folds, and whether those give a row away.

use super::Refusal;
use super::coding::{Coding, UNIT};
use crate::Result;
use crate::summed::{edges_of, grouped};

/// Once there are so many slices, neighbours are joined. So memory does not grow with the rows.
const MOST_SLICES: usize = 32;
const FIRST_CAPACITY: usize = 4;
/// A run of up to so many steps is never cut.
const UNCUT: usize = 8;
/// A row that makes this share of a column's squares shows in that column's sums, to half a deviation of each
/// other column.
const MOST_SHARE: f64 = 0.8;
/// Among fewer runs, one that merely lies apart from the rest would make that share.
const LEAST_RUNS: usize = 10;

#[derive(Clone, Debug)]
pub(super) struct Slices {
    closed: Vec<Slice>,
    pub(super) open: Slice,
    /// The steps that fill a slice.
    capacity: usize,
    /// Those that the present run has in the open one.
    of_run: usize,
    run: Run,
    pub(super) site: Site,
}

/// What is usual at a site.
#[derive(Clone, Debug)]
pub(super) struct Site {
    runs: usize,
    steps: usize,
    /// Of each watched column.
    sums: Vec<f64>,
}

/// All of one run, in however many slices it lies.
#[derive(Clone, Debug)]
pub(super) struct Run {
    number: usize,
    steps: usize,
    /// Of each watched column.
    sums: Vec<f64>,
    squares: Vec<f64>,
    holds_an_extreme: bool,
}

/// The run in which a column reaches furthest, with that column's sums over all of it.
#[derive(Clone, Copy, Debug, Default)]
struct Holder {
    run: usize,
    steps: f64,
    sum: f64,
    squares: f64,
}

/// Neighbouring steps.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub(super) steps: usize,
    /// As in a block. Those of an open slice are added up here, and then become integers.
    pub(super) sums: Vec<f64>,
    pub(super) exact: Vec<i128>,
    /// For each column, its least value with the sign turned, and then for each its greatest.
    extremes: Vec<f64>,
    /// One for each of those.
    holders: Vec<Holder>,
}

impl Slices {
    pub(super) fn new(coding: &Coding) -> Self {
        let (open, run) = (Slice::new(coding), Run::new(coding, 0));
        Self {
            closed: Vec::new(),
            open,
            capacity: FIRST_CAPACITY,
            of_run: 0,
            run,
            site: Site::new(coding),
        }
    }

    /// How many more steps of this run the open slice takes.
    pub(super) fn room(&self) -> usize {
        self.capacity.max(UNCUT).saturating_sub(self.of_run)
    }

    /// Returns whether the open slice should be closed before the next run.
    pub(super) fn end_run(&mut self) -> bool {
        if self.run.holds_an_extreme {
            self.closed
                .iter_mut()
                .chain([&mut self.open])
                .for_each(|slice| slice.credit(&self.run));
        }
        self.site.add(&self.run);
        self.run.begin_next();
        self.of_run = 0;
        self.open.steps >= self.capacity
    }

    pub(super) fn watch(&mut self, steps: &[f64], width: usize) {
        self.of_run += steps.len() / width;
        self.run.add(steps, width);
        self.open.watch(steps, width, &mut self.run);
    }

    /// The open slice must have all its sums.
    pub(super) fn close(&mut self, coding: &Coding) -> Result<()> {
        let slice = std::mem::replace(&mut self.open, Slice::new(coding));
        self.closed.extend((slice.steps > 0).then(|| slice.rounded()).transpose()?);
        self.of_run = 0;
        if self.closed.len() == MOST_SLICES {
            self.closed = self.closed.chunks(2).map(Slice::joined).collect::<Result<_>>()?;
            self.capacity =
                self.closed.iter().map(|slice| slice.steps).sum::<usize>() / self.closed.len();
        }
        Ok(())
    }

    /// The closed slices, in at most so many blocks of about one size.
    pub(super) fn blocks(&self, count: usize) -> Result<Vec<Slice>> {
        let edges = edges_of(self.closed.iter().map(|slice| slice.steps));
        grouped(&edges, count).into_iter().map(|group| Slice::joined(&self.closed[group])).collect()
    }
}

impl Site {
    pub(super) fn new(coding: &Coding) -> Self {
        Self { runs: 0, steps: 0, sums: vec![0.0; coding.changes()] }
    }

    pub(super) fn add(&mut self, run: &Run) {
        self.runs += usize::from(run.steps > 0);
        self.steps += run.steps;
        self.sums.iter_mut().zip(&run.sums).for_each(|(sum, term)| *sum += term);
    }
}

impl Run {
    pub(super) fn new(coding: &Coding, number: usize) -> Self {
        let zeros = vec![0.0; coding.changes()];
        Self { number, steps: 0, sums: zeros.clone(), squares: zeros, holds_an_extreme: false }
    }

    pub(super) fn add(&mut self, steps: &[f64], width: usize) {
        for step in steps.chunks_exact(width) {
            for ((sum, squares), value) in self.sums.iter_mut().zip(&mut self.squares).zip(step) {
                *sum += value;
                *squares += value * value;
            }
            self.steps += 1;
        }
    }

    fn begin_next(&mut self) {
        (self.number, self.steps, self.holds_an_extreme) = (self.number + 1, 0, false);
        self.sums.fill(0.0);
        self.squares.fill(0.0);
    }
}

impl Slice {
    pub(super) fn new(coding: &Coding) -> Self {
        let watched = 2 * coding.changes();
        Self {
            steps: 0,
            sums: vec![0.0; coding.block_len()],
            exact: Vec::new(),
            extremes: vec![f64::NEG_INFINITY; watched],
            holders: vec![Holder::default(); watched],
        }
    }

    pub(super) fn count_run(&mut self) {
        self.sums.last_mut().into_iter().for_each(|runs| *runs += 1.0);
    }

    /// Counts some steps of one run, and notes where they reach further than any before.
    pub(super) fn watch(&mut self, steps: &[f64], width: usize, run: &mut Run) {
        let (count, columns) = (steps.len() / width, self.extremes.len() / 2);
        self.steps += count;
        let (lows, highs) = self.extremes.split_at(columns);
        let is_within = |step: &[f64]| {
            let each = step.iter().zip(lows).zip(highs);
            each.fold(true, |all, ((value, low), high)| all & (-value <= *low) & (value <= high))
        };
        if steps.chunks_exact(width).all(is_within) {
            return;
        }
        for (at, (extreme, holder)) in self.extremes.iter_mut().zip(&mut self.holders).enumerate() {
            let values = steps[at % columns..].iter().step_by(width);
            let side = if at < columns { -1.0 } else { 1.0 };
            let furthest = values.fold(*extreme, |furthest, value| furthest.max(side * value));
            if furthest > std::mem::replace(extreme, furthest) {
                (holder.run, run.holds_an_extreme) = (run.number, true);
            }
        }
    }

    /// Notes the sums of a finished run wherever it reaches furthest.
    pub(super) fn credit(&mut self, run: &Run) {
        let columns = run.sums.iter().zip(&run.squares).cycle();
        for (holder, (&sum, &squares)) in self.holders.iter_mut().zip(columns) {
            if holder.run == run.number {
                *holder = Holder { run: run.number, steps: run.steps as f64, sum, squares };
            }
        }
    }

    /// Refuses sums in which one row stands out, or one of the site's runs if it has many.
    pub(super) fn check_exposure(&self, coding: &Coding, site: &Site) -> Result<(), Refusal> {
        let (sums, columns) = (coding.unpacked(self.sums.iter().copied()), coding.changes());
        let mut found = Ok(());
        for (at, (extreme, Holder { steps, sum, squares, .. })) in
            self.extremes.iter().zip(&self.holders).enumerate()
        {
            let column = at % columns;
            let (mean, square) = (sums[(0, column)] / sums[(0, 0)], sums[(column, column)]);
            let (spread, value) =
                (square - mean * sums[(0, column)], if at < columns { -extreme } else { *extreme });
            let is_row = (value - mean).powi(2) > MOST_SHARE * spread;
            // A fold of few runs has no mean of its own from which one could stand out.
            let usual = site.sums[column] / site.steps as f64;
            let around_usual =
                |steps: f64, sum: f64, squares: f64| squares - usual * (2.0 * sum - steps * usual);
            let is_run = site.runs >= LEAST_RUNS
                && around_usual(*steps, *sum, *squares)
                    > MOST_SHARE * around_usual(sums[(0, 0)], sums[(0, column)], square);
            if column > 0 && spread > 1e-12 * square && (is_row || is_run) {
                let concept = coding.concepts[coding.concept_of(column)].range.concept.clone();
                found = Err(Refusal::StandsOut { concept, is_run: !is_row });
                if is_row {
                    break;
                }
            }
        }
        found
    }

    fn rounded(self) -> Result<Self> {
        let exact = self.sums.iter().map(|sum| (sum.abs() < 1e14).then_some((sum * UNIT) as i128));
        Ok(Self { exact: exact.collect::<Option<_>>().ok_or(fcm_data::Error::Numerical)?, ..self })
    }

    /// Of at least one. Integers add up alike however the slices are grouped.
    fn joined(slices: &[Self]) -> Result<Self> {
        let mut all = slices[0].clone();
        for slice in &slices[1..] {
            all.steps += slice.steps;
            all.sums.iter_mut().zip(&slice.sums).for_each(|(sum, term)| *sum += term);
            add_exactly(&mut all.exact, &slice.exact)?;
            for (at, &extreme) in slice.extremes.iter().enumerate() {
                if extreme > all.extremes[at] {
                    (all.extremes[at], all.holders[at]) = (extreme, slice.holders[at]);
                }
            }
        }
        Ok(all)
    }
}

pub(super) fn add_exactly(sums: &mut [i128], terms: &[i128]) -> Result<()> {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = sum.checked_add(*term).ok_or(fcm_data::Error::Numerical)?;
    }
    Ok(())
}
