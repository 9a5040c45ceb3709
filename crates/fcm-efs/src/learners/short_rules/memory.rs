//! The rows that a review looks at: the latest, and an archive that spreads over all regions.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::vector::{Scratch, rows_with_gaps, squared_distance};

pub(super) const MOST_RECENT: usize = 700;
const MOST_ARCHIVED: usize = 300;
/// A row that enters the full archive replaces the oldest of so many nearest ones.
const NEIGHBOURS: usize = 15;
/// With forgetting, it still keeps so many rows.
const LEAST_RECENT: f64 = 50.0;

/// Each row holds the inputs and then the targets, of which some may be NaN. The oldest come first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Memory {
    #[serde(deserialize_with = "rows_with_gaps")]
    archive: Vec<Vec<f64>>,
    #[serde(deserialize_with = "rows_with_gaps")]
    recent: VecDeque<Vec<f64>>,
    #[serde(skip)]
    distances: Scratch<Vec<(f64, usize)>>,
    #[serde(skip)]
    spare: Scratch<Vec<f64>>,
}

impl Memory {
    pub(super) fn len(&self) -> usize {
        self.archive.len() + self.recent.len()
    }

    pub(super) fn rows(&self) -> impl DoubleEndedIterator<Item = &[f64]> + Clone {
        self.archive.iter().chain(&self.recent).map(Vec::as_slice)
    }

    pub(super) fn rows_mut(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.archive.iter_mut().chain(&mut self.recent)
    }

    /// With `forgetting` below 1, it keeps only the rows that still weigh, and no archive.
    pub(super) fn push(&mut self, inputs: &[f64], targets: &[f64], forgetting: f64) {
        let mut row = std::mem::take(&mut self.spare.0);
        row.clear();
        row.extend(inputs.iter().chain(targets));
        self.recent.push_back(row);
        let weighty = (1.0 - forgetting).recip().max(LEAST_RECENT);
        if self.recent.len() > MOST_RECENT.min(weighty as usize)
            && let Some(oldest) = self.recent.pop_front()
        {
            let is_archived = weighty >= (MOST_RECENT + MOST_ARCHIVED) as f64;
            self.spare.0 = if is_archived { self.archive(oldest, inputs.len()) } else { oldest };
        }
    }

    /// Drops all but the last rows.
    pub(super) fn keep_last(&mut self, rows: usize) {
        self.archive.clear();
        self.recent.drain(..self.recent.len().saturating_sub(rows));
    }

    /// Returns the row that has to leave, or an empty one.
    fn archive(&mut self, row: Vec<f64>, inputs: usize) -> Vec<f64> {
        let mut replaced = Vec::new();
        if self.archive.len() >= MOST_ARCHIVED {
            let distances = &mut self.distances.0;
            distances.clear();
            let each = self.archive.iter().map(|other| squared_distance(&row[..inputs], other));
            distances.extend(each.zip(0..));
            // Of equally near rows the oldest leave first, or the newest would only replace each other.
            distances
                .select_nth_unstable_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let oldest = distances[..NEIGHBOURS].iter().map(|&(_, at)| at).min();
            replaced = self.archive.remove(oldest.unwrap_or(0));
        }
        self.archive.push(row);
        replaced
    }
}
