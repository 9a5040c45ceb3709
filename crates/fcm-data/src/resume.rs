//! Remembers which rows a model has learned, so that resuming learns none twice and passes over no change.

use std::collections::{HashMap, VecDeque};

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
    /// Whether several rows may have one time.
    can_repeat: bool,
    /// Rows up to this time were learned before there was a ledger.
    unrecorded_until: Option<f64>,
}

/// A row as a [`Ledger`] knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    time: Option<f64>,
    fingerprint: u32,
}

/// What the user says of the rows that a model seems to have learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownRows {
    /// Pass over them, even if they have changed.
    Skip,
    /// They are new.
    New,
}

/// Tells the known rows at the beginning of a table from the new ones. It is given each row in turn.
#[derive(Clone, Debug)]
pub struct Overlap {
    /// `None` once every row is new.
    times: Option<Times>,
    is_checked: bool,
    /// The latest fingerprints that have not come again yet, each with its count.
    unseen: HashMap<u32, u32>,
    older: Digest,
    /// The rows before the first that is remembered singly, and the line of the first of them.
    unmatched: Option<(Digest, usize)>,
    has_matched: bool,
    /// Without times, how many more rows are known.
    remaining: usize,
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

impl Entry {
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

impl Digest {
    fn add(&mut self, fingerprint: u32) {
        *self = Self { rows: self.rows.saturating_add(1), sum: self.sum.wrapping_add(fingerprint) };
    }
}

impl Ledger {
    /// The ledger of a model that has learned up to this time, and kept no record.
    pub fn until(last: f64) -> Self {
        Self {
            times: Some(Times { last, can_repeat: false, unrecorded_until: Some(last) }),
            ..Self::default()
        }
    }

    /// Whether it knows of no row.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds a row that has been learned.
    pub fn record(&mut self, entry: Entry) {
        self.times = match (self.times, entry.time) {
            (None, Some(last)) if self.is_empty() => {
                Some(Times { last, can_repeat: false, unrecorded_until: None })
            }
            (Some(times), Some(last)) if last >= times.last => {
                Some(Times { last, can_repeat: times.can_repeat || last == times.last, ..times })
            }
            (times, None) => times,
            _ => None,
        };
        self.first.extend((self.first.len() < FIRST).then_some(entry.fingerprint));
        self.latest.push_back(entry.fingerprint);
        if self.latest.len() > LATEST {
            self.latest.pop_front().into_iter().for_each(|oldest| self.older.add(oldest));
        }
    }

    /// Begins to compare a table, whose first rows are `head`, from `line` on.
    pub fn overlap(
        &self,
        head: &[Entry],
        line: usize,
        given: Option<KnownRows>,
    ) -> Result<Overlap, Conflict> {
        let is_compared = given != Some(KnownRows::New);
        let times =
            self.times.filter(|_| is_compared && head.iter().any(|entry| entry.time.is_some()));
        let remaining = if is_compared && times.is_none() { self.aligned(head) } else { 0 };
        if remaining > 0 && given.is_none() {
            return Err(Conflict { line, fault: Fault::KnownRows { count: remaining } });
        }
        let mut unseen = HashMap::new();
        self.latest.iter().for_each(|&fingerprint| *unseen.entry(fingerprint).or_default() += 1);
        let (is_checked, older) = (given.is_none(), self.older);
        Ok(Overlap {
            times,
            is_checked,
            unseen,
            older,
            unmatched: None,
            has_matched: false,
            remaining,
        })
    }

    /// How many learned rows a table without times begins with. They are known by agreeing with a
    /// stretch of the ledger far more than chance allows, so a corrected one does not hide them.
    fn aligned(&self, head: &[Entry]) -> usize {
        let latest = Vec::from(self.latest.clone());
        let mut sorted = latest.clone();
        sorted.sort_unstable();
        let share = |same: &[u32]| (same.len() as f64 / sorted.len() as f64).powi(2);
        let chance = sorted.chunk_by(|a, b| a == b).map(share).sum::<f64>();
        let surprise = |known: &[u32]| {
            let rows = known.len().min(head.len()).min(LATEST / 10) as f64;
            let pairs = known.iter().zip(head).take(LATEST / 10);
            let agreeing = pairs
                .filter(|(fingerprint, entry)| **fingerprint == entry.fingerprint)
                .count() as f64;
            let part = |count: f64, chance: f64| {
                if count > 0.0 { count * (count / rows / chance).ln() } else { 0.0 }
            };
            // The log of how unlikely so many agreements are by chance, from Chernoff's bound.
            let is_mostly_same = 2.0 * agreeing >= (1.0 + chance) * rows;
            if is_mostly_same {
                part(agreeing, chance) + part(rows - agreeing, 1.0 - chance)
            } else {
                0.0
            }
        };
        let all =
            usize::try_from(self.older.rows).unwrap_or(usize::MAX).saturating_add(latest.len());
        let stretches =
            (0..latest.len()).map(|start| (surprise(&latest[start..]), latest.len() - start));
        let best = stretches
            .chain([(surprise(&self.first), all)])
            .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        best.filter(|(surprise, _)| *surprise > (latest.len() as f64).ln().max(0.0) + 5.0)
            .map_or(0, |(_, rows)| rows)
    }
}

impl Overlap {
    /// Whether the model has learned the next row, which is on this line.
    pub fn is_known(&mut self, entry: Entry, line: usize) -> Result<bool, Conflict> {
        let (Some(times), Some(time)) = (self.times, entry.time) else {
            let is_known = self.remaining > 0 || self.unseen_before_any_new(entry);
            self.remaining = self.remaining.saturating_sub(1);
            return Ok(is_known);
        };
        if times.unrecorded_until.is_some_and(|until| time <= until) {
            return Ok(true);
        }
        let is_remembered = time <= times.last && self.take(entry);
        if time > times.last || (time == times.last && times.can_repeat && !is_remembered) {
            self.finish()?;
            self.times = None;
            return Ok(false);
        }
        if is_remembered {
            self.finish()?;
            self.has_matched = true;
        } else if self.is_checked && (self.has_matched || self.older.rows == 0) {
            return Err(Conflict { line, fault: Fault::ChangedRow });
        } else {
            self.unmatched.get_or_insert((Digest::default(), line)).0.add(entry.fingerprint);
        }
        Ok(true)
    }

    /// Whether a row with this time, which has nothing to learn, lies among the known ones.
    pub fn is_within(&self, time: Option<f64>) -> bool {
        self.remaining > 0 || self.times.zip(time).is_some_and(|(times, time)| time <= times.last)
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

    /// A row that has lost its time, among known ones that have theirs.
    fn unseen_before_any_new(&mut self, entry: Entry) -> bool {
        self.times.is_some() && self.take(entry)
    }

    fn take(&mut self, entry: Entry) -> bool {
        self.unseen
            .get_mut(&entry.fingerprint)
            .filter(|count| **count > 0)
            .map(|count| *count -= 1)
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(row: usize, is_timed: bool) -> Entry {
        Entry::new(is_timed.then_some(row as f64), [(row as f64).sin()], "")
    }

    fn ledger(rows: usize, is_timed: bool) -> Ledger {
        let mut ledger = Ledger::default();
        (0..rows).for_each(|row| ledger.record(entry(row, is_timed)));
        ledger
    }

    fn known(ledger: &Ledger, table: &[Entry], given: Option<KnownRows>) -> Result<usize, usize> {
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
    fn new_rows_with_few_values_are_not_taken_for_known_ones() {
        let mut random = crate::Random::new(1);
        for _ in 0..50 {
            let mut draw = |_| Entry::new(None, [random.below(3) as f64], "");
            let mut ledger = Ledger::default();
            (0..300).for_each(|row| ledger.record(draw(row)));
            assert_eq!(known(&ledger, &(0..30).map(draw).collect::<Vec<_>>(), None), Ok(0));
        }
    }
}
