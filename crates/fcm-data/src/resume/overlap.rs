//! Compares a table with a ledger, row by row.

use std::collections::HashMap;

use super::{Conflict, Digest, KnownRows, Ledger, LedgerEntry, Times, untimed};
use crate::Fault;

/// Tells the rows that a model has learned from the new ones. It is given each row in turn.
#[derive(Clone, Debug)]
pub struct Overlap {
    /// `None` if rows are not told by their time.
    times: Option<Times>,
    is_checked: bool,
    /// The latest fingerprints that have not come again yet, each with its count.
    unseen: HashMap<u32, u32>,
    older: Digest,
    /// The rows before the first that is remembered singly, and the line of the first of them.
    unmatched: Option<(Digest, usize)>,
    has_matched: bool,
    /// Of the rows at the model's last time, how many have come again.
    matched_at_last: u64,
    has_new_rows: bool,
    /// Without times, how many more rows are known.
    remaining: usize,
}

impl Ledger {
    /// Begins to compare a table, whose first rows are `head`, from `line` on.
    pub fn overlap(
        &self,
        head: &[LedgerEntry],
        line: usize,
        given: Option<KnownRows>,
    ) -> Result<Overlap, Conflict> {
        let is_compared = given != Some(KnownRows::New);
        let times =
            self.times.filter(|_| is_compared && head.iter().any(|entry| entry.time.is_some()));
        let mut unseen = HashMap::new();
        self.latest.iter().for_each(|&fingerprint| *unseen.entry(fingerprint).or_default() += 1);
        let remaining = if is_compared && times.is_none() {
            untimed::known_rows(self, &unseen, head)
        } else {
            0
        };
        if remaining > 0 && given.is_none() {
            return Err(Conflict { line, fault: Fault::KnownRows { count: remaining } });
        }
        Ok(Overlap {
            times,
            is_checked: given.is_none(),
            unseen,
            older: self.older,
            unmatched: None,
            has_matched: false,
            matched_at_last: 0,
            has_new_rows: false,
            remaining,
        })
    }
}

impl Overlap {
    /// Whether the model has learned the next row, which is on this line.
    pub fn is_known(&mut self, entry: LedgerEntry, line: usize) -> Result<bool, Conflict> {
        let Some(times) = self.times else {
            let is_known = self.remaining > 0;
            self.remaining -= usize::from(is_known);
            return Ok(is_known);
        };
        let changed = Err(Conflict { line, fault: Fault::ChangedRow });
        let Some(time) = entry.time else { return Ok(!self.has_new_rows && self.take(entry)) };
        if times.unrecorded_until.is_some_and(|until| time <= until) {
            return Ok(true);
        } else if time <= times.last && self.take(entry) {
            // What passed for a new row at the last time was one of that time's, corrected.
            if self.is_checked && self.has_new_rows && !self.has_matched && time == times.last {
                return changed;
            }
            self.has_matched = true;
            self.matched_at_last += u64::from(time == times.last);
            return self.finish().map(|()| true);
        }
        let may_follow =
            times.can_repeat && (!self.has_matched || self.matched_at_last >= times.rows_at_last);
        if time > times.last || self.has_new_rows || (time == times.last && may_follow) {
            self.has_new_rows = true;
            return self.finish().map(|()| false);
        } else if self.is_checked && (self.has_matched || self.older.rows == 0) {
            return changed;
        }
        self.unmatched.get_or_insert((Digest::default(), line)).0.add(entry.fingerprint);
        Ok(true)
    }

    /// Whether a row with this time, which has nothing to learn, lies among the known ones.
    pub fn is_within(&self, time: Option<f64>) -> bool {
        self.remaining > 0
            || (!self.has_new_rows
                && self.times.zip(time).is_some_and(|(times, time)| time < times.last))
    }

    /// Checks the rows that are only remembered by their sum. Call it at the table's end.
    pub fn finish(&mut self) -> Result<(), Conflict> {
        match self.unmatched.take() {
            Some((digest, line)) if self.is_checked && digest != self.older => {
                Err(Conflict { line, fault: Fault::ChangedRow })
            }
            _ => Ok(()),
        }
    }

    fn take(&mut self, entry: LedgerEntry) -> bool {
        let count = self.unseen.get_mut(&entry.fingerprint).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    }
}
