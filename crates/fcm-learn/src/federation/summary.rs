use faer::Mat;
use fcm_data::Series;
use serde::{Deserialize, Serialize};

use super::coding::Coding;
use super::mask::Cover;
use super::people::People;
use super::sealed::Sealed;
use super::slices::{Slice, Slices};
use super::steps::Steps;
use super::{Masking, Refusal, Terms};
use crate::Result;
use crate::error::check;

/// So many steps are gathered for one product.
const BATCH: usize = 256;
pub(super) const MOST_FOLDS: usize = 10;

/// One site's part of a joint fit: sums of products of its steps, and nothing else. It is serde data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Summary(pub(super) Sealed<Header>);

/// The numbers are the blocks, end to end, and then a 0 that shows whether masks have cancelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub(super) terms: Terms,
    pub(super) folds: usize,
    pub(super) mask: Option<Cover>,
}

/// How sums without noise are divided, so that the collector can validate and test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// The most folds, from 1 to 10; 5 by default. Under masks, just so many.
    pub folds: usize,
    /// Whether to make a summary that gives rows away, and not to refuse it. That suits made-up rows alone.
    pub may_reveal: bool,
}

/// What went into a summary. It is for the site's own eyes: under privacy it must not be passed on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    /// The runs that have a step.
    pub runs: usize,
    /// Their steps.
    pub steps: usize,
    /// Under privacy, the people who have a step.
    pub people: Option<usize>,
    /// Under privacy, the values that were moved into their range.
    pub clipped: usize,
    /// Whether the sums give rows away, as [`Blocks::may_reveal`] allows.
    pub reveals_rows: bool,
    /// Under masks, what a plain summary would have been refused for. The total is safe only if the other sites'
    /// rows make up for it.
    pub exposure: Option<Refusal>,
}

/// Makes a [`Summary`] from rows as they come, in memory that does not grow with them.
#[derive(Clone, Debug)]
pub struct Summing {
    terms: Terms,
    steps: Steps,
    scratch: Mat<f64>,
    sums: Sums,
    counts: Counts,
    is_run_counted: bool,
}

#[derive(Clone, Debug)]
enum Sums {
    Plain(Slices),
    Private(People),
}

impl Default for Blocks {
    fn default() -> Self {
        Self { folds: 5, may_reveal: false }
    }
}

impl Blocks {
    /// Refuses a number of folds out of range.
    pub fn check(self) -> Result<()> {
        check(
            "the folds",
            self.folds as f64,
            (1..=MOST_FOLDS).contains(&self.folds),
            "from 1 to 10",
        )
    }
}

impl Summary {
    /// Of a series, with the default blocks and no mask. Under privacy, each run is a person.
    ///
    /// # Errors
    /// Those of [`Summing`].
    pub fn of(series: &Series, terms: &Terms) -> Result<Self> {
        Ok(Summing::of(series, terms)?.finish(Blocks::default(), None)?.0)
    }

    /// What its site agreed to.
    pub fn terms(&self) -> &Terms {
        &self.0.about.terms
    }

    /// Into how many folds its sums are divided.
    pub fn folds(&self) -> usize {
        self.0.about.folds
    }

    /// The sites whose parts must all be added before it can be read. There are none if it is not masked.
    pub fn masked_with(&self) -> Vec<&str> {
        let sites = self.0.about.mask.iter().flat_map(|cover| &cover.sites);
        sites.map(|site| site.name.as_str()).collect()
    }
}

impl Summing {
    /// For rows with these columns, which are the concepts in any order.
    ///
    /// # Errors
    /// Terms on which nothing can be learned, [`Error::NoRange`](crate::Error::NoRange) or [`Refusal::NoColumn`].
    pub fn new(terms: &Terms, columns: &[String]) -> Result<Self> {
        let coding = Coding::new(terms)?;
        let sums = match terms.privacy {
            Some(_) => Sums::Private(People::new(&coding)),
            None => Sums::Plain(Slices::new(&coding)),
        };
        let (scratch, steps) =
            (coding.scratch(), Steps::new(coding, columns, terms.privacy.is_some())?);
        Ok(Self {
            terms: terms.clone(),
            steps,
            scratch,
            sums,
            counts: Counts::default(),
            is_run_counted: false,
        })
    }

    /// With all rows of a series. Under privacy, each run is a person.
    ///
    /// # Errors
    /// Those of [`new`](Self::new) and [`push`](Self::push).
    pub fn of(series: &Series, terms: &Terms) -> Result<Self> {
        let mut summing = Self::new(terms, series.names())?;
        for run in series.runs() {
            summing.begin_run(true)?;
            summing.push(&run.values)?;
        }
        Ok(summing)
    }

    /// The runs and the steps so far.
    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// Says which columns the next runs have.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn set_columns(&mut self, columns: &[String]) -> Result<()> {
        self.steps.set_columns(columns)
    }

    /// Ends any run. Privacy holds only if all runs of a person follow each other, and only the first is called new.
    ///
    /// # Errors
    /// If a sum overflows.
    pub fn begin_run(&mut self, is_new_person: bool) -> Result<()> {
        self.steps.begin_run();
        self.is_run_counted = false;
        let is_over = match &mut self.sums {
            Sums::Plain(slices) => slices.end_run(),
            Sums::Private(_) => is_new_person,
        };
        if is_over { self.close() } else { Ok(()) }
    }

    /// Adds further rows of the run, end to end. Under privacy, values are clipped to their ranges.
    ///
    /// # Errors
    /// Otherwise, [`Error::OutsideAgreedRange`](crate::Error::OutsideAgreedRange) or [`Refusal::NoInverse`].
    pub fn push(&mut self, mut rows: &[f64]) -> Result<()> {
        let (size, width) = (self.steps.coding.size(), self.steps.coding.width());
        if !rows.len().is_multiple_of(size) {
            let (what, expected) = ("values in a row", size);
            return Err(fcm_core::Error::Shape { what, expected, found: rows.len() % size }.into());
        }
        while !rows.is_empty() {
            let room = if let Sums::Plain(slices) = &self.sums { slices.room() } else { BATCH };
            if room == 0 {
                self.close()?;
                continue;
            }
            let taken;
            (taken, rows) =
                rows.split_at(rows.len().min((room.min(BATCH) + self.steps.warm_up()) * size));
            let steps = self.steps.push(taken)?;
            let is_new_run =
                !steps.is_empty() && !std::mem::replace(&mut self.is_run_counted, true);
            self.counts.runs += usize::from(is_new_run);
            self.counts.steps += steps.len() / width;
            if let Sums::Plain(slices) = &mut self.sums {
                slices.watch(steps, width);
                is_new_run.then(|| slices.open.count_run());
            }
            if self.steps.ready.len() >= BATCH * width {
                self.flush();
            }
        }
        Ok(())
    }

    /// The summary, with any noise and any mask. Masking spends the round of the site's key.
    ///
    /// # Errors
    /// A [`Refusal`] of sums that would give rows away, or of the mask.
    pub fn finish(
        mut self,
        blocks: Blocks,
        masking: Option<Masking<'_>>,
    ) -> Result<(Summary, Counts)> {
        blocks.check()?;
        // That ends the last one.
        self.begin_run(true)?;
        self.close()?;
        let cover = masking.as_ref().map(Masking::cover).transpose()?;
        let (coding, mut counts) =
            (&self.steps.coding, Counts { clipped: self.steps.clipped, ..self.counts.clone() });
        let sums = match (&self.sums, &cover) {
            (Sums::Private(people), _) => {
                counts.people = Some(people.count);
                self.terms
                    .privacy
                    .map(|privacy| people.release(privacy))
                    .into_iter()
                    .collect::<Result<_>>()?
            }
            (Sums::Plain(slices), None) => {
                let folds = self.safe_blocks(slices, blocks)?;
                counts.reveals_rows =
                    folds.iter().any(|fold| self.check_block(slices, fold).is_err());
                exact(folds)
            }
            (Sums::Plain(slices), Some(cover)) => {
                let folds = self.masked_blocks(slices, blocks, cover.sites.len())?;
                counts.exposure = slices
                    .blocks(1)?
                    .iter()
                    .find_map(|all| all.check_exposure(coding, &slices.site).err());
                exact(folds)
            }
        };
        let header = Header { terms: self.terms.clone(), folds: sums.len(), mask: cover };
        let mut numbers: Vec<_> = sums.into_iter().flatten().chain([0]).collect();
        masking.map_or(Ok(()), |masking| masking.apply(&header, &mut numbers))?;
        Ok((Summary(Sealed::new(header, numbers)), counts))
    }

    /// As many blocks as can each be read without giving a row away.
    fn safe_blocks(
        &self,
        slices: &Slices,
        Blocks { folds, may_reveal }: Blocks,
    ) -> Result<Vec<Slice>> {
        let (steps, needed) = (self.counts.steps, self.terms.least_steps());
        let mut refusal = Refusal::TooFewSteps { steps, needed };
        for count in (1..=folds).rev().filter(|_| steps > 0) {
            let blocks = slices.blocks(count)?;
            match blocks.iter().try_for_each(|block| self.check_block(slices, block)) {
                Err(why) if !may_reveal => refusal = why,
                _ => return Ok(blocks),
            }
        }
        Err(refusal.into())
    }

    fn check_block(&self, slices: &Slices, block: &Slice) -> Result<(), Refusal> {
        match self.terms.least_steps() {
            needed if block.steps < needed => {
                Err(Refusal::TooFewSteps { steps: self.counts.steps, needed })
            }
            _ => block.check_exposure(&self.steps.coding, &slices.site),
        }
    }

    /// Every site has each fold, and gives it its share of the steps that the total needs.
    fn masked_blocks(
        &self,
        slices: &Slices,
        Blocks { folds, may_reveal }: Blocks,
        sites: usize,
    ) -> Result<Vec<Slice>> {
        let (blocks, needed) = (slices.blocks(folds)?, self.terms.least_steps().div_ceil(sites));
        match blocks.len() == folds
            && (may_reveal || blocks.iter().all(|block| block.steps >= needed))
        {
            true => Ok(blocks),
            false => {
                Err(Refusal::TooFewForFolds { steps: self.counts.steps, folds, needed }.into())
            }
        }
    }

    fn flush(&mut self) {
        let sums = match &mut self.sums {
            Sums::Plain(slices) => &mut slices.open.sums,
            Sums::Private(people) => &mut people.sums,
        };
        if !self.steps.ready.is_empty() {
            self.steps.coding.add_steps(&self.steps.ready, &mut self.scratch, sums);
            self.steps.ready.clear();
        }
    }

    /// Ends a slice, or a person.
    fn close(&mut self) -> Result<()> {
        self.flush();
        match &mut self.sums {
            Sums::Plain(slices) => slices.close(&self.steps.coding)?,
            Sums::Private(people) => people.end_person(),
        }
        Ok(())
    }

    #[cfg(test)]
    pub(super) fn people(&mut self) -> &People {
        self.close().unwrap();
        let Sums::Private(people) = &self.sums else { panic!("there is no privacy") };
        people
    }
}

fn exact(blocks: Vec<Slice>) -> Vec<Vec<i128>> {
    blocks.into_iter().map(|block| block.exact).collect()
}
