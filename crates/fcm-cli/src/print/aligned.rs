//! A table as aligned text. `fcm simulate` may print a million, so each cell is written once, in its place.

use std::borrow::Cow;
use std::io::{self, Write};

use fcm_plot::{Cell, ResultColumn, ResultTable};
use unicode_width::UnicodeWidthStr;

use crate::console::printable;

const GAP: usize = 2;
const WORD: usize = 8;
const LONG: u64 = 1 << 63;
/// Lines are gathered until they have so many bytes.
const BUFFER_BYTES: usize = 1 << 14;

#[derive(Clone, Copy)]
struct Shown {
    /// The bytes of a short ASCII text and spaces or, for any other, [`LONG`] and its place among those.
    word: u64,
    /// On a screen.
    width: u32,
}

/// Each column's heading and cells.
#[derive(Default)]
struct Texts<'a> {
    cells: Vec<Shown>,
    long: Vec<Cow<'a, str>>,
    /// The most bytes by which a text of the last column is longer than it is wide.
    surplus: usize,
}

pub fn table(out: &mut dyn Write, table: &ResultTable) -> io::Result<()> {
    let (lines, mut line_bytes) = (table.rows() + 1, WORD);
    let mut texts =
        Texts { cells: Vec::with_capacity(lines * table.columns.len()), ..Texts::default() };
    let add = |column| {
        let width = texts.add_column(column, lines - 1);
        line_bytes += GAP + width + texts.surplus;
        (width, column.is_text())
    };
    let layout: Vec<_> = table.columns.iter().map(add).collect();
    let (mut text, mut end) =
        (vec![b' '; line_bytes * lines.min(1 + BUFFER_BYTES / line_bytes)], 0);
    for line in 0..lines {
        if end + line_bytes > text.len() {
            out.write_all(&text[..end])?;
            text.fill(b' ');
            end = 0;
        }
        let mut cursor = end;
        for (column, &(width, is_text)) in layout.iter().enumerate() {
            let cell = texts.cells[column * lines + line];
            let padding = width - cell.width as usize;
            let start = cursor + GAP + if is_text { 0 } else { padding };
            let length = texts.write(cell, &mut text[start..]);
            cursor += GAP + padding + length;
            end = if length > 0 { start + length } else { end };
        }
        end = text[..end].iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
        text[end] = b'\n';
        end += 1;
    }
    out.write_all(&text[..end])
}

impl<'a> Texts<'a> {
    /// Returns its width.
    fn add_column(&mut self, column: &'a ResultColumn, rows: usize) -> usize {
        self.surplus = 0;
        let heading = self.measure(&column.name);
        let mut most = heading.width;
        self.cells.push(heading);
        for row in 0..rows {
            let cell = match (column.word(row), column.cell(row)) {
                (Some((word, width)), _) => {
                    Shown { word: u64::from_le_bytes(word), width: width as u32 }
                }
                (_, Cell::Empty) => self.measure(""),
                (_, Cell::Text(text)) => self.measure(text),
                _ => self.measure_long(column.text(row).into()),
            };
            most = most.max(cell.width);
            self.cells.push(cell);
        }
        most as usize
    }

    #[inline(always)]
    fn measure(&mut self, text: &'a str) -> Shown {
        if text.len() > WORD || !is_plain(text) {
            return self.measure_long(text.into());
        }
        let word = text
            .bytes()
            .rfold(u64::from_le_bytes([b' '; WORD]), |word, byte| word << 8 | u64::from(byte));
        Shown { word, width: text.len() as u32 }
    }

    fn measure_long(&mut self, mut text: Cow<'a, str>) -> Shown {
        let mut width = text.len();
        if !is_plain(&text) {
            text = printable(&text).into_owned().into();
            width = text.width();
            self.surplus = self.surplus.max(text.len().saturating_sub(width));
        }
        self.long.push(text);
        Shown { word: LONG + self.long.len() as u64 - 1, width: width as u32 }
    }

    /// Returns the number of its bytes. Spaces may follow them.
    #[inline(always)]
    fn write(&self, cell: Shown, place: &mut [u8]) -> usize {
        if cell.word < LONG {
            place[..WORD].copy_from_slice(&cell.word.to_le_bytes());
            return cell.width as usize;
        }
        let text = &self.long[(cell.word - LONG) as usize];
        place[..text.len()].copy_from_slice(text.as_bytes());
        text.len()
    }
}

/// Whether each byte takes one place on a screen.
#[inline(always)]
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte))
}

#[cfg(test)]
mod tests {
    use fcm_plot::Style;

    use super::*;

    #[test]
    fn wide_letters_blanks_and_long_tables_stay_aligned() {
        let names = ["魚", "Öl ", "a\tb"].into_iter().cycle().take(3000);
        let changes = [Some(-0.004), None, Some(12.345)].into_iter().cycle().take(3000);
        let columns = [
            ResultColumn::new("Name", names),
            ResultColumn::new("By", changes).styled(Style::Signed(2)),
        ];
        let mut text = Vec::new();
        table(&mut text, &ResultTable::new(columns)).unwrap();
        let rows = "  魚      0.00\n  Öl\n  a b   +12.35\n".repeat(1000);
        assert!(String::from_utf8(text).unwrap() == format!("  Name      By\n{rows}"));
    }
}
