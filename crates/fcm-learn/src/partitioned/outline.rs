//! Where the runs and the partitions lie among all rows, and which rows each job is about.

use std::ops::Range;

use super::job::{Job, Question, Span};
use crate::problem::MAX_ORDER;
use crate::{Error, Result};

/// Rows are summed so many at a time, counted from the very first. A partition takes the chunks that end in it.
pub(super) const CHUNK_ROWS: usize = 256;

/// How many of each partition's last rows an [`Outline`] needs, to hand them on to the next.
pub const TAIL_ROWS: usize = CHUNK_ROWS + MAX_ORDER;

/// All that is known of the rows before any [`Job`]. Runs lie end to end, each oldest first, and may be cut
/// into partitions anywhere.
#[derive(Clone, Debug)]
pub struct Outline {
    pub(super) names: Vec<String>,
    pub(super) run_lengths: Vec<usize>,
    /// Where each partition ends, and the last rows up to there.
    partitions: Vec<(usize, Vec<f64>)>,
}

impl Outline {
    /// Of these variables, in runs of so many rows, and as yet without a partition.
    pub fn new(names: Vec<String>, run_lengths: Vec<usize>) -> Self {
        Self { names, run_lengths, partitions: Vec::new() }
    }

    /// Adds the next partition, of so many rows. `last_rows` has at least its last [`TAIL_ROWS`], or all, end to end.
    pub fn push_partition(&mut self, rows: usize, last_rows: &[f64]) {
        let (before, tail) =
            self.partitions.last().map_or((0, &[][..]), |(end, tail)| (*end, tail));
        let mut tail = [tail, last_rows].concat();
        tail.drain(..tail.len().saturating_sub(TAIL_ROWS * self.names.len()));
        self.partitions.push((before + rows, tail));
    }

    pub(super) fn check(&self, order: usize) -> Result<()> {
        let is_whole =
            |(end, tail): &(usize, Vec<f64>)| tail.len() == TAIL_ROWS.min(*end) * self.names.len();
        if self.rows() == 0 || self.names.is_empty() {
            return Err(fcm_data::Error::Empty("value").into());
        } else if self.rows() != self.run_lengths.iter().sum::<usize>()
            || !self.partitions.iter().all(is_whole)
        {
            return Err(Error::Unsupported("the partitions do not hold the rows of the runs"));
        }
        match (1..).zip(&self.run_lengths).find(|&(_, &rows)| rows <= order) {
            Some((run, &rows)) => Err(Error::ShortRun { run: format!("run {run}"), rows, order }),
            None => Ok(()),
        }
    }

    /// Sums are taken around this one, which keeps their digits.
    pub(super) fn last_row(&self) -> &[f64] {
        let tail = self.partitions.last().map_or(&[][..], |(_, tail)| tail);
        &tail[tail.len().saturating_sub(self.names.len())..]
    }

    /// A job for each partition that takes any of these rows: those of each run that lie in its range.
    pub(super) fn jobs(
        &self,
        ranges: impl Iterator<Item = Range<usize>>,
        question: &Question,
    ) -> Vec<Job> {
        let mut spans = vec![Vec::new(); self.partitions.len()];
        let (mut partition, mut run_start, mut index) = (0, 0, 0);
        for (run, (range, rows)) in ranges.zip(&self.run_lengths).enumerate() {
            let mut offset = range.start;
            while offset < range.end {
                while self.taken_end(partition) <= run_start + offset {
                    partition += 1;
                }
                let len = range.end.min(self.taken_end(partition) - run_start) - offset;
                let is_whole = len == range.len();
                spans[partition].push(Span {
                    row: run_start + offset,
                    len,
                    index,
                    run,
                    offset,
                    is_whole,
                });
                (offset, index) = (offset + len, index + len);
            }
            run_start += rows;
        }
        let job = |(partition, spans): (usize, Vec<Span>)| {
            let (start, earlier) = partition
                .checked_sub(1)
                .map(|before| self.partitions[before].clone())
                .unwrap_or_default();
            let (rows, width) = (start..self.partitions[partition].0, self.names.len());
            Job { partition, rows, width, earlier, spans, question: question.clone() }
        };
        spans.into_iter().enumerate().filter(|(_, spans)| !spans.is_empty()).map(job).collect()
    }

    fn rows(&self) -> usize {
        self.partitions.last().map_or(0, |(end, _)| *end)
    }

    fn taken_end(&self, partition: usize) -> usize {
        let end = self.partitions[partition].0;
        if end == self.rows() { end } else { end - end % CHUNK_ROWS }
    }
}
