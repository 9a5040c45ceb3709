//! Tables as people have them, each held to the result of a clean twin.

mod amounts;
mod codes;
mod columns;
mod dates;
mod false_alarms;
mod headers;
mod labels;
mod last_rows;
mod leaks;
mod new_rows;
pub mod oracle;
mod order;
mod pipes;
mod resume;
mod targets;

use std::ops::Range;

// The target is given by number, since twins may differ in their headings.
const REGRESS: &str = "evaluate --target 3 --model linear --baseline trivial";
const CLASSIFY: &str = "evaluate --target 3 --model lda --baseline trivial";
const STREAM: &str = "stream --target 3 --model rls";
const FORECAST: &str = "forecast --horizon 3 --model linear";

/// SplitMix64, so that the tables never change with a dependency.
pub struct Random(u64);

impl Random {
    /// Uniform, and rounded to two decimals.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        ((low + (high - low) * self.fraction()) * 100.0).round() / 100.0
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f64) as usize
    }

    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// Cells of text. Lines are given with commas between cells; rows and columns count from 0.
#[derive(Clone)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn generate(
        header: &str,
        row_count: usize,
        mut line: impl FnMut(usize, &mut Random) -> String,
    ) -> Self {
        let mut random = Random(1);
        let rows = (0..row_count).map(|row| cells(&line(row, &mut random))).collect();
        Self { header: cells(header), rows }
    }

    pub fn csv(&self) -> String {
        self.separated_by(b',')
    }

    /// Sixty rows of `x,z,y`, where `y` is about `2x + z`.
    fn driven_by(mut input: impl FnMut(usize, &mut Random) -> f64) -> Self {
        Self::generate("x,z,y", 60, |row, random| {
            let (x, z) = (input(row, random), random.between(10.0, 30.0));
            format!("{x},{z},{:.2}", 2.0 * x + z + random.between(-2.0, 2.0))
        })
    }

    /// Rows of `Date,x,y`, a day apart, where `y` follows the `x` of the day before.
    fn daily(row_count: usize) -> Self {
        let mut previous = 15.0;
        Self::generate("Date,x,y", row_count, |row, random| {
            let x = random.between(10.0, 20.0);
            let y = 3.0 * previous + random.between(-0.5, 0.5);
            previous = x;
            format!("{},{x},{y:.2}", Day::of_2024(row).iso())
        })
    }

    /// Ninety rows of `x,z,y`, where `x` tells the labels in `y` apart.
    fn labelled(labels: &[&str]) -> Self {
        Self::generate("x,z,y", 90, |_, random| {
            let class = random.below(labels.len());
            let x = 10.0 * class as f64 + random.between(1.0, 4.0);
            format!("{x:.2},{},{}", random.between(10.0, 30.0), labels[class])
        })
    }

    fn headed(&self, header: &str) -> Self {
        Self { header: cells(header), rows: self.rows.clone() }
    }

    /// Replaces each cell of a column by a function of its row and its text.
    fn respelt(&self, column: usize, spell: impl Fn(usize, &str) -> String) -> Self {
        let mut table = self.clone();
        for (row, record) in table.rows.iter_mut().enumerate() {
            record[column] = spell(row, &record[column]);
        }
        table
    }

    fn with_cells(&self, column: usize, rows: &[usize], text: &str) -> Self {
        self.respelt(column, |row, cell| {
            String::from(if rows.contains(&row) { text } else { cell })
        })
    }

    fn with_decimal_commas(&self, columns: Range<usize>) -> Self {
        columns.fold(self.clone(), |table, column| {
            table.respelt(column, |_, cell| cell.replace('.', ","))
        })
    }

    fn with_row(&self, row: usize, line: &str) -> Self {
        let mut table = self.clone();
        table.rows.insert(row, cells(line));
        table
    }

    fn without_column(&self, column: usize) -> Self {
        let mut table = self.clone();
        for record in table.rows.iter_mut().chain([&mut table.header]) {
            record.remove(column);
        }
        table
    }

    fn picked(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows = rows.into_iter().map(|row| self.rows[row].clone()).collect();
        Self { header: self.header.clone(), rows }
    }

    fn reversed(&self) -> Self {
        self.picked((0..self.rows.len()).rev())
    }

    fn shuffled(&self) -> Self {
        let (mut table, mut random) = (self.clone(), Random(2));
        for row in 1..table.rows.len() {
            table.rows.swap(row, random.below(row + 1));
        }
        table
    }

    fn sum(&self, column: usize, rows: Range<usize>) -> f64 {
        self.rows[rows].iter().map(|record| value(&record[column])).sum()
    }

    fn separated_by(&self, separator: u8) -> String {
        let mut writer =
            csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
        for record in std::iter::once(&self.header).chain(&self.rows) {
            writer.write_record(record).unwrap();
        }
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }
}

/// A day of 2024, which began on a Monday.
pub struct Day {
    month: usize,
    day: usize,
}

impl Day {
    /// 0 is the first of January.
    pub fn of_2024(mut index: usize) -> Self {
        let lengths = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        let mut month = 0;
        while index >= lengths[month] {
            index -= lengths[month];
            month += 1;
        }
        Self { month: month + 1, day: index + 1 }
    }

    pub fn iso(&self) -> String {
        format!("2024-{:02}-{:02}", self.month, self.day)
    }

    fn day_first(&self, separator: char) -> String {
        format!("{:02}{separator}{:02}{separator}2024", self.day, self.month)
    }
}

/// The month so many after January 2020, with `separator` after the year.
fn month(index: usize, separator: &str) -> String {
    format!("{}{separator}{:02}", 2020 + index / 12, index % 12 + 1)
}

fn cells(line: &str) -> Vec<String> {
    line.split(',').map(String::from).collect()
}

fn value(cell: &str) -> f64 {
    cell.parse().unwrap()
}
