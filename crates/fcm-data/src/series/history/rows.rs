//! A table's rows as numbers, in little memory.

use std::ops::Range;

use crate::{DateOrder, Error, Fault, Place};

/// All rows, in the table's order.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    pub(super) clock: Option<Stamps>,
    pub(super) variables: Vec<Numbers>,
    /// A category is its level's place, and a blank one -1.
    pub(super) known: Vec<Numbers>,
    pub(super) series: Vec<SeriesRows>,
    /// Each row at which the lines do not simply count on, with its line.
    pub(super) line_jumps: Vec<(usize, usize)>,
    pub(super) count: usize,
    /// Whether an empty line stands for a missing value, as it does if a line has only one cell.
    pub(super) are_empty_lines_missing: bool,
    /// Where absent times mean 0 in several series: one row for each time at which any has a value, oldest first.
    pub(super) shared_times: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Numbers {
    /// From 1, as in a [`Place`].
    pub(super) column: usize,
    pub(super) values: Vec<f64>,
}

/// Each row's time.
#[derive(Clone, Debug)]
pub(super) struct Stamps {
    pub(super) name: String,
    pub(super) times: Numbers,
    pub(super) are_dates: bool,
    /// In minutes. It is empty if the times have none.
    pub(super) offsets: Vec<i16>,
    pub(super) order: Option<DateOrder>,
    /// One of the fiscal years, as it was written.
    pub(super) fiscal: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SeriesRows {
    pub(super) key: Vec<String>,
    pub(super) stretches: Vec<Range<u32>>,
    /// Its first cell that cannot be read.
    pub(super) fault: Option<Box<Error>>,
    /// Its places among the parts that were learned before.
    pub(super) parts: Vec<usize>,
}

impl Rows {
    pub(super) fn line(&self, row: usize) -> usize {
        let jump = self.line_jumps.partition_point(|&(first, _)| first <= row).checked_sub(1);
        jump.map_or(0, |at| self.line_jumps[at].1 + row - self.line_jumps[at].0)
    }

    pub(super) fn error_at(&self, column: &Numbers, row: usize, fault: Fault) -> Error {
        Error::At {
            place: Place { row: self.line(row), column: column.column },
            fault: fault.into(),
        }
    }
}

impl Stamps {
    /// A row's time, for a message.
    pub(super) fn text(&self, row: usize) -> String {
        let time =
            self.times.values[row] + 60.0 * f64::from(self.offsets.get(row).copied().unwrap_or(0));
        let date = crate::series::calendar::date_at(time).filter(|_| self.are_dates);
        let fiscal = self
            .fiscal
            .as_ref()
            .zip(date)
            .and_then(|(example, date)| crate::text::fiscal::write(example, date.date()));
        fiscal.or(date.map(crate::text::date::iso_text)).unwrap_or_else(|| time.to_string())
    }
}

impl SeriesRows {
    pub(super) fn push(&mut self, row: u32) {
        match self.stretches.last_mut() {
            Some(stretch) if stretch.end == row => stretch.end += 1,
            _ => {
                // Most series have one stretch or very many, and doubling would waste memory on both.
                self.stretches.reserve_exact(
                    if self.stretches.len() == self.stretches.capacity() {
                        1 + self.stretches.len() / 4
                    } else {
                        0
                    },
                );
                self.stretches.push(row..row + 1);
            }
        }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.stretches.iter().flat_map(|stretch| stretch.start as usize..stretch.end as usize)
    }
}
