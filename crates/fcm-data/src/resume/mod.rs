//! Remembers which rows a model has learned, so that resuming learns none twice and passes over no change.

mod overlap;
mod untimed;

use std::collections::VecDeque;

pub use overlap::Overlap;
use serde::{Deserialize, Serialize};

use crate::Fault;

/// So many of the latest rows are remembered one by one.
const LATEST: usize = 5000;
/// And so many of the first, by which a whole file without times is known.
const FIRST: usize = 64;

/// A short fingerprint of each of the latest rows that a model has learned, and the sum of the others'.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ledger {
    first: Vec<u32>,
    older: Digest,
    latest: VecDeque<u32>,
    /// While every row has had a time, and none has fallen.
    times: Option<Times>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Digest {
    rows: u64,
    sum: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Times {
    last: f64,
    rows_at_last: u64,
    /// Whether several rows may have one time.
    can_repeat: bool,
    /// Rows up to this time were learned before there was a ledger.
    unrecorded_until: Option<f64>,
}

/// A row as a [`Ledger`] knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LedgerEntry {
    time: Option<f64>,
    fingerprint: u32,
}

/// What the user says of the rows that a model seems to have learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KnownRows {
    /// Pass over them, even if they have changed.
    Skip,
    /// They are new.
    New,
}

/// A row that cannot be passed over or learned without a word from the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("row {line}: {fault}")]
pub struct Conflict {
    /// Its line.
    pub line: usize,
    /// What is the matter.
    pub fault: Fault,
}

impl LedgerEntry {
    /// A row with this time, these numbers and perhaps a label.
    pub fn new(time: Option<f64>, numbers: impl IntoIterator<Item = f64>, label: &str) -> Self {
        // Saved files hold these, so it is a fixed hash: FNV-1a. A spreadsheet that saves a file again
        // drops the last digits, so numbers count as far as single precision goes.
        let short = |number: f64| {
            if number.is_nan() { u32::MAX } else { ((number + 0.0) as f32).to_bits() }
        };
        let bytes = (time.into_iter().flat_map(f64::to_le_bytes))
            .chain(numbers.into_iter().flat_map(|number| short(number).to_le_bytes()))
            .chain(label.bytes());
        let fingerprint = bytes
            .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Self { time, fingerprint }
    }
}

impl Times {
    fn first(time: f64) -> Self {
        Self { last: time, rows_at_last: 1, can_repeat: false, unrecorded_until: None }
    }
}

impl Digest {
    fn add(&mut self, fingerprint: u32) {
        *self = Self { rows: self.rows.saturating_add(1), sum: self.sum.wrapping_add(fingerprint) };
    }
}

impl Ledger {
    /// The ledger of a model that has learned up to this time, and kept no record.
    pub fn until(last: f64) -> Self {
        Self {
            times: Some(Times { unrecorded_until: Some(last), ..Times::first(last) }),
            ..Self::default()
        }
    }

    /// Keeps only the last time. A short row could be found again from its fingerprint.
    pub fn forget_rows(&mut self) {
        *self = self.times.map_or_else(Self::default, |times| Self::until(times.last));
    }

    /// Whether it knows of no row.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds a row that has been learned.
    pub fn record(&mut self, entry: LedgerEntry) {
        self.times = match (self.times, entry.time) {
            (None, Some(time)) if self.is_empty() => Some(Times::first(time)),
            (Some(times), Some(time)) if time > times.last => {
                Some(Times { last: time, rows_at_last: 1, ..times })
            }
            (Some(times), Some(time)) if time == times.last => Some(Times {
                rows_at_last: times.rows_at_last.saturating_add(1),
                can_repeat: true,
                ..times
            }),
            (times, None) => times,
            _ => None,
        };
        self.first.extend((self.first.len() < FIRST).then_some(entry.fingerprint));
        self.latest.push_back(entry.fingerprint);
        if self.latest.len() > LATEST {
            self.latest.pop_front().into_iter().for_each(|oldest| self.older.add(oldest));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(row: usize, is_timed: bool) -> LedgerEntry {
        LedgerEntry::new(is_timed.then_some(row as f64), [(row as f64).sin()], "")
    }

    fn ledger(rows: usize, is_timed: bool) -> Ledger {
        let mut ledger = Ledger::default();
        (0..rows).for_each(|row| ledger.record(entry(row, is_timed)));
        ledger
    }

    fn known(
        ledger: &Ledger,
        table: &[LedgerEntry],
        given: Option<KnownRows>,
    ) -> Result<usize, usize> {
        let compare = || {
            let (mut overlap, mut known) = (ledger.overlap(table, 0, given)?, 0);
            for (line, &entry) in table.iter().enumerate() {
                known += usize::from(overlap.is_known(entry, line)?);
            }
            overlap.finish().map(|()| known)
        };
        compare().map_err(|conflict: Conflict| conflict.line)
    }

    #[test]
    fn known_rows_are_counted_wherever_the_table_begins_and_a_changed_one_is_found() {
        for learned in [40, LATEST + 300] {
            let (timed, untimed) = (ledger(learned, true), ledger(learned, false));
            for first in [0, learned - 20, learned] {
                let table = |is_timed| {
                    (first..learned + 9).map(|row| entry(row, is_timed)).collect::<Vec<_>>()
                };
                let (mut rows, count) = (table(true), learned - first);
                assert_eq!(known(&timed, &rows, None), Ok(count));
                assert_eq!(known(&untimed, &table(false), Some(KnownRows::Skip)), Ok(count));
                assert_eq!(known(&untimed, &table(false), None).is_err(), count > 0);
                assert_eq!(known(&timed, &rows, Some(KnownRows::New)), Ok(0));
                if count > 0 {
                    rows[5].fingerprint += 1;
                    assert!(known(&timed, &rows, None).is_err());
                    assert_eq!(known(&timed, &rows, Some(KnownRows::Skip)), Ok(count));
                }
            }
        }
    }

    #[test]
    fn a_row_put_in_among_known_ones_does_not_hide_them() {
        for place in [0, 10, 25, 39] {
            let mut rows: Vec<_> = (0..50).map(|row| entry(row, false)).collect();
            rows.insert(place, entry(999, false));
            assert!(known(&ledger(40, false), &rows, None).is_err());
            assert_eq!(known(&ledger(40, false), &rows, Some(KnownRows::Skip)), Ok(41));
        }
    }

    #[test]
    fn the_last_time_may_get_more_rows_but_no_other_ones() {
        let entry = |row: usize| LedgerEntry::new(Some((row / 4) as f64), [row as f64], "");
        let mut ledger = Ledger::default();
        (0..11).for_each(|row| ledger.record(entry(row)));
        for first in [0, 8] {
            let mut rows: Vec<_> = (first..16).map(entry).collect();
            assert_eq!(known(&ledger, &rows, None), Ok(11 - first));
            rows[8 - first].fingerprint += 1;
            assert!(known(&ledger, &rows, None).is_err());
        }
        assert_eq!(known(&ledger, &[entry(11), entry(12)], None), Ok(0));
    }

    #[test]
    fn new_rows_with_few_values_are_not_taken_for_known_ones() {
        let mut random = crate::Random::new(1);
        for _ in 0..50 {
            let mut draw = |_| LedgerEntry::new(None, [random.below(3) as f64], "");
            let mut ledger = Ledger::default();
            (0..300).for_each(|row| ledger.record(draw(row)));
            assert_eq!(known(&ledger, &(0..30).map(draw).collect::<Vec<_>>(), None), Ok(0));
        }
    }
}
