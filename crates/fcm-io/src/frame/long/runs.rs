//! Cuts rows into runs as they come, and makes sure that no sorting would have changed those.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use fcm_core::name_key;

use super::Irregular;
use super::cells::Parser;

/// Months, and days on which the clocks change, differ by less than this. A missing row makes more.
const UNEVEN: f64 = 1.5;

#[derive(Debug)]
pub(super) struct Cutter {
    /// The least and the greatest step of time in the first rows' runs.
    steps: [f64; 2],
    least_rows: usize,
    /// The present run's rows, its first time and its latest.
    rows: usize,
    times: [f64; 2],
    runs: Seen,
    people: Seen,
    starts: Vec<(usize, bool)>,
}

/// Names that have come. Those that count up, as IDs mostly do, take no memory each.
#[derive(Debug, Default)]
struct Seen {
    /// A name is its stem's hash plus the number that ends it. Each entry is a range of those: its first and last.
    ranges: BTreeMap<u64, u64>,
    hasher: RandomState,
    stem: (String, u64),
}

impl Cutter {
    /// From the times of the first rows, and those rows that begin a run.
    pub(super) fn new(
        times: &[f64],
        starts: &[usize],
        least_rows: usize,
    ) -> Result<Self, Irregular> {
        let within = (1..times.len()).filter(|row| starts.binary_search(row).is_err());
        let steps = within.map(|row| times[row] - times[row - 1]);
        let [least, most] = steps.fold([f64::INFINITY, 0.0_f64], |[least, most], step| {
            [least.min(step), most.max(step)]
        });
        if !starts.is_sorted() || least <= 0.0 || most > UNEVEN * least {
            return Err(Irregular::of(
                "its rows are not sorted by run and time, or their steps are uneven",
            ));
        }
        let (runs, people, starts) = Default::default();
        Ok(Self {
            steps: [least * 0.999, most * 1.001],
            least_rows,
            rows: 0,
            times: [0.0; 2],
            runs,
            people,
            starts,
        })
    }

    /// The rows of a piece that begin a run, and whether each is of another person.
    pub(super) fn cut(&mut self, piece: &Parser) -> Result<&[(usize, bool)], Irregular> {
        self.starts.clear();
        let mut renamed = piece.renamed.iter().peekable();
        for (row, &line) in piece.lines.iter().enumerate() {
            let (time, [first, latest]) = (piece.times.get(row).copied(), self.times);
            let is_new_person = match renamed.next_if(|renamed| renamed.0 == row) {
                Some((_, run, person)) => {
                    if !self.runs.insert(run)
                        || person.as_ref().is_some_and(|person| !self.people.insert(person))
                    {
                        return Err(Irregular::at(line, "goes back to an earlier run or person"));
                    }
                    Some(person.is_some() || piece.person_column.is_none())
                }
                None if self.rows == 0 || time == Some(first) => Some(self.rows == 0),
                None if time.is_some_and(|time| {
                    !(self.steps[0]..=self.steps[1]).contains(&(time - latest))
                }) =>
                {
                    return Err(Irregular::at(line, "is not one step after the row before"));
                }
                None => None,
            };
            self.times[1] = time.unwrap_or(0.0);
            if let Some(is_new_person) = is_new_person {
                self.end_run(line)?;
                self.starts.push((row, is_new_person));
                (self.rows, self.times[0]) = (0, self.times[1]);
            }
            self.rows += 1;
        }
        Ok(&self.starts)
    }

    /// Refuses a run that is too short, and ends above this line.
    pub(super) fn end_run(&self, line: usize) -> Result<(), Irregular> {
        match (1..self.least_rows).contains(&self.rows) {
            true => Err(Irregular::at(line - 1, "ends a run that is too short")),
            false => Ok(()),
        }
    }
}

impl Seen {
    /// Returns whether the name is surely new. Names that differ in case, spaces or leading zeros are alike.
    fn insert(&mut self, name: &str) -> bool {
        let digits = name.bytes().rev().take(18).take_while(u8::is_ascii_digit).count();
        let (stem, number) = name.split_at(name.len() - digits);
        if self.stem.0.bytes().ne(stem.bytes()) || self.ranges.is_empty() {
            self.stem = (stem.to_owned(), self.hasher.hash_one(name_key(stem)) >> 1);
        }
        let code = self.stem.1 + number.parse::<u64>().map_or(0, |number| number + 1);
        match self.ranges.range_mut(..=code).next_back() {
            Some((_, last)) if code <= *last => return false,
            Some((_, last)) if code == *last + 1 => *last = code,
            _ => _ = self.ranges.insert(code, code),
        }
        true
    }
}
