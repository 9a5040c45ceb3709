//! Tells a row of sums by its values.

use super::statistic::Statistic;

/// Sums that were worked out before their terms were rounded may be off by this share.
const TOLERANCE: f64 = 0.002;
/// So many digits must agree in a row that nothing else marks out, and in one that is at an end of the
/// table or lacks a label.
const DIGITS_ANYWHERE: f64 = 4.0;
const DIGITS_APART: f64 = 1.3;

/// The sums of the rows so far, and of those since the last total.
#[derive(Clone, Debug, Default)]
pub struct RunningTotals {
    all: Sums,
    block: Sums,
}

/// What sets a row apart besides its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    None,
    /// It is the first or the last, or lacks a label that the others have.
    Apart,
    /// It says "total", or has text in place of a number or date.
    Titled,
}

#[derive(Clone, Debug, Default)]
struct Sums {
    rows: usize,
    columns: Vec<ColumnSum>,
}

#[derive(Clone, Copy, Debug, Default)]
struct ColumnSum {
    sum: f64,
    largest: f64,
}

impl RunningTotals {
    /// Whether a row's numbers are the sums of those before it. If not, they join the sums. NaN is a
    /// missing value, and `title` the row's first cell.
    pub fn is_total(&mut self, title: &str, numbers: &[f64]) -> bool {
        self.take(
            numbers,
            if Statistic::titled(title) == Some(Statistic::Sum) {
                Mark::Titled
            } else {
                Mark::None
            },
        )
    }

    pub(super) fn take(&mut self, numbers: &[f64], mark: Mark) -> bool {
        let is_total = self.block.equals(numbers, mark) || self.all.equals(numbers, mark);
        if is_total {
            self.block = Sums::default();
        } else {
            self.all.add(numbers);
            self.block.add(numbers);
        }
        is_total
    }
}

impl Sums {
    fn add(&mut self, numbers: &[f64]) {
        self.rows += 1;
        self.columns.resize(numbers.len(), ColumnSum::default());
        for (column, number) in
            self.columns.iter_mut().zip(numbers).filter(|(_, number)| !number.is_nan())
        {
            column.sum += number;
            column.largest = column.largest.max(number.abs());
        }
    }

    fn equals(&self, numbers: &[f64], mark: Mark) -> bool {
        let agrees = |(column, number): &(&ColumnSum, &f64)| {
            column.sum != 0.0 && (*number - column.sum).abs() <= TOLERANCE * column.sum.abs()
        };
        let agreeing = || self.columns.iter().zip(numbers).filter(agrees);
        if self.rows < 2 || agreeing().next().is_none() {
            return false;
        }
        // In a series that doubles, each value is the sum of those before it.
        let towers =
            |times: f64| agreeing().any(|(column, _)| column.sum.abs() > times * column.largest);
        let digits_of = |(column, &number): (&ColumnSum, &f64)| {
            (column.sum.abs() / (number - column.sum).abs().max(2.0 * rounding(number))).log10()
        };
        let digits = agreeing().map(digits_of).sum::<f64>() + f64::from(towers(5.0));
        let is_mostly_sums =
            2 * agreeing().count() >= numbers.iter().filter(|number| number.abs() > 0.0).count();
        match mark {
            Mark::Titled => true,
            _ if !towers(2.2) => false,
            Mark::Apart if is_mostly_sums => digits >= DIGITS_APART,
            // Beside sums, a row of totals may have means or shares.
            Mark::Apart => digits >= DIGITS_ANYWHERE,
            Mark::None => is_mostly_sums && digits >= DIGITS_ANYWHERE,
        }
    }
}

/// How far from a number a value may lie that was rounded to it.
pub(super) fn rounding(number: f64) -> f64 {
    let has_no_more = |&decimals: &i32| (number * 10_f64.powi(decimals + 3)).round() % 1e3 == 0.0;
    0.5001 / 10_f64.powi((0..9).find(has_no_more).unwrap_or(9)) + 1e-9 * number.abs()
}
