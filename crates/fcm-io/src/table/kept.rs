//! Changes some cells of a text table, and leaves the rest as it was written.

use std::io::{Cursor, Read};
use std::sync::Arc;

use fcm_data::Place;

use super::Delimited;
use crate::error::Within;
use crate::input::Content;
use crate::{Input, Result, TextOptions};

const BYTE_ORDER_MARKS: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];

/// A table's file in memory, to be read and then written again with other cells.
///
/// ```
/// use fcm_data::Place;
/// use fcm_io::{Input, KeptTable};
///
/// let table = KeptTable::read(Input::from_bytes("catch.csv", "Site;Fish\r\n\"007\";NA\r\n"))?;
/// let changed = table.with_cells([(Place { row: 2, column: 2 }, "0,5")])?;
/// assert_eq!(changed.unwrap(), b"Site;Fish\r\n\"007\";0,5\r\n");
/// # Ok::<(), fcm_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KeptTable {
    name: String,
    options: TextOptions,
    bytes: Arc<[u8]>,
}

/// Copies a text up to each cell that changes.
struct Rewriter<'a> {
    text: &'a [u8],
    separator: u8,
    out: Vec<u8>,
    copied: usize,
    /// The cell that it has come to, and where that begins.
    place: Place,
    start: usize,
    line_start: usize,
}

impl KeptTable {
    /// Reads all of its bytes.
    ///
    /// # Errors
    /// If it cannot be read, or is too large.
    pub fn read(input: Input) -> Result<Self> {
        let (name, options) = (input.name.clone(), input.options);
        Ok(Self { name, options, bytes: input.into_bytes()?.into() })
    }

    /// The file, for any reader.
    pub fn input(&self) -> Input {
        Input::from_bytes(&self.name, &*self.bytes).with_text_options(self.options)
    }

    /// The file in UTF-8, with these texts at these places. `None` unless it is text with a mark between its cells.
    ///
    /// # Errors
    /// If the file is damaged.
    pub fn with_cells<'a>(
        &self,
        cells: impl IntoIterator<Item = (Place, &'a str)>,
    ) -> Result<Option<Vec<u8>>> {
        let Some((text, separator)) = self.text().within(&self.name)? else { return Ok(None) };
        // Without its mark, a spreadsheet would take the file for another encoding.
        let is_marked = BYTE_ORDER_MARKS.iter().any(|mark| self.bytes.starts_with(mark));
        let out = if is_marked { BYTE_ORDER_MARKS[0].to_vec() } else { Vec::new() };
        let (text, place) = (&text[..], Place { row: 1, column: 1 });
        let mut rewriter =
            Rewriter { text, separator, out, copied: 0, place, start: 0, line_start: 0 };
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.sort_by_key(|(place, _)| (place.row, place.column));
        cells.dedup_by_key(|(place, _)| *place);
        cells.into_iter().for_each(|(place, cell)| rewriter.replace(place, cell));
        rewriter.copy_to(text.len());
        Ok(Some(rewriter.out))
    }

    fn text(&self) -> Result<Option<(Vec<u8>, u8)>> {
        let Content::Delimited(given, reader) = self.input().content()? else { return Ok(None) };
        let (mut text, most) = (Vec::new(), crate::limits::FILE_BYTES);
        reader.take(most as u64 + 1).read_to_end(&mut text)?;
        crate::limits::check("bytes in the file", text.len(), most)?;
        let separator = Delimited::new(Box::new(Cursor::new(text.clone())), given)?.separator;
        Ok((separator != b' ').then_some((text, separator)))
    }
}

impl Rewriter<'_> {
    /// Places must come in their order.
    fn replace(&mut self, place: Place, cell: &str) {
        while self.place.row < place.row && self.line_start < self.text.len() {
            self.next_line();
        }
        while self.place.column < place.column {
            self.next_cell();
        }
        self.copy_to(self.start);
        self.copied = self.copied.max(self.cell_end());
        match cell.bytes().any(|byte| byte == b'"' || self.ends_cell(byte)) {
            true => self.out.extend(format!("\"{}\"", cell.replace('"', "\"\"")).bytes()),
            false => self.out.extend(cell.bytes()),
        }
    }

    /// A break within quotes counts too, as in the places that readers give.
    fn next_line(&mut self) {
        let rest = &self.text[self.line_start..];
        let end = rest.iter().position(|byte| b"\r\n".contains(byte));
        self.line_start +=
            end.map_or(rest.len(), |end| end + 1 + usize::from(rest[end..].starts_with(b"\r\n")));
        (self.start, self.place) = (self.line_start, Place { row: self.place.row + 1, column: 1 });
    }

    fn next_cell(&mut self) {
        (self.start, self.place.column) = (self.cell_end(), self.place.column + 1);
        if self.text.get(self.start) == Some(&self.separator) {
            self.start += 1;
        } else {
            // The row ends early.
            self.copy_to(self.start);
            self.out.push(self.separator);
        }
    }

    /// Quotes count only where a cell begins with one. Within those, two stand for one.
    fn cell_end(&self) -> usize {
        let mut rest = &self.text[self.start..];
        while let Some(quoted) = rest.strip_prefix(b"\"") {
            rest = quoted
                .iter()
                .position(|&byte| byte == b'"')
                .map_or(&[][..], |end| &quoted[end + 1..]);
        }
        let plain = rest.iter().take_while(|&&byte| !self.ends_cell(byte)).count();
        self.text.len() - rest.len() + plain
    }

    fn ends_cell(&self, byte: u8) -> bool {
        [self.separator, b'\r', b'\n'].contains(&byte)
    }

    fn copy_to(&mut self, end: usize) {
        self.out.extend_from_slice(self.text.get(self.copied..end).unwrap_or_default());
        self.copied = self.copied.max(end);
    }
}

#[cfg(test)]
mod tests {
    use fcm_data::Random;

    use super::*;
    use crate::TableReader;

    #[test]
    fn the_reader_finds_the_new_cells_and_all_the_others() {
        let cells = ["", " a ", "\"b,\"\"\r\nc\"", "5\" pipe", "\"\"", "'=1", "\"x\"y\"", "-0.5"];
        for seed in 0..200 {
            let (mut random, mut text) = (Random::new(seed), String::from("a,b,c,d\n"));
            for _ in 0..6 {
                text += "1";
                (0..random.below(4)).for_each(|_| text += &format!(",{}", cells[random.below(8)]));
                text += ["\n", "\r\n", "\r", "\n\n"][random.below(4)];
            }
            let options = TextOptions { separator: ",".parse().ok(), ..TextOptions::default() };
            let input =
                |bytes: Vec<u8>| Input::from_bytes("t.csv", bytes).with_text_options(options);
            let rows =
                |input| TableReader::open(input, None).unwrap().into_table().unwrap().into_rows();
            let table = KeptTable::read(input(text.clone().into())).unwrap();
            assert_eq!(table.with_cells([]).unwrap().unwrap(), text.as_bytes());

            let before = rows(table.input());
            let all = before.iter().flat_map(|row| (0..4).map(move |at| row.place(at)));
            let places: Vec<_> = all.filter(|_| random.uniform() < 0.3).collect();
            let changed = table.with_cells(places.iter().map(|&place| (place, "7,5")));
            let after = rows(input(changed.unwrap().unwrap()));
            assert_eq!(after.len(), before.len());
            for (at, (old, new)) in
                (0..4).flat_map(|at| before.iter().zip(&after).map(move |rows| (at, rows)))
            {
                let wanted = if places.contains(&old.place(at)) { "7,5" } else { old.text(at) };
                assert_eq!(new.text(at), wanted, "{text:?}");
            }
        }
    }
}
