//! What calamine does not tell of an OpenDocument spreadsheet: its merged ranges, its formulas
//! without a result, and how large its repeats make it.

use std::io::BufRead;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::cells::Position;
use super::damaged;
use crate::{Result, limits};

#[derive(Default)]
pub(in crate::table::workbook) struct Outline {
    pub(super) merged: Vec<Dimensions>,
    pub(super) uncomputed: Vec<Position>,
}

/// Goes through the sheets, counting what calamine would lay out in memory for all of them.
#[derive(Default)]
struct Scan {
    sheets: Vec<Outline>,
    row: u32,
    row_repeats: u32,
    column: u32,
    /// How often the last cell stands in its sheet.
    copies: usize,
    /// The rows and columns up to the last filled cell of this sheet.
    height: usize,
    width: usize,
    earlier_cells: usize,
    bytes: usize,
}

/// One for each sheet of a `content.xml`, in order.
pub(super) fn outlines(content: impl BufRead) -> Result<Vec<Outline>> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let mut scan = Scan::default();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) => scan.enter(&tag, true)?,
            Event::Empty(tag) => scan.enter(&tag, false)?,
            Event::Text(text) => scan.count_text(text.len())?,
            Event::End(tag) if tag.name().0 == "table:table-row" => scan.copies = 0,
            Event::Eof => return Ok(scan.sheets),
            _ => {}
        }
    }
}

impl Scan {
    fn enter(&mut self, tag: &BytesStart<'_>, has_content: bool) -> Result<()> {
        match tag.name().0 {
            "table:table" => {
                self.sheets.push(Outline::default());
                self.earlier_cells += self.height * self.width;
                (self.row, self.row_repeats, self.height, self.width) = (0, 0, 0, 0);
            }
            "table:table-row" => {
                self.row = self.row.saturating_add(self.row_repeats);
                (self.row_repeats, self.column) = (count(tag, "table:number-rows-repeated"), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => self.cell(tag, has_content)?,
            "text:s" => self.count_text(count(tag, "text:c") as usize)?,
            _ => {}
        }
        Ok(())
    }

    fn cell(&mut self, tag: &BytesStart<'_>, has_content: bool) -> Result<()> {
        let (start, repeats) =
            ((self.row, self.column), count(tag, "table:number-columns-repeated"));
        self.column = self.column.saturating_add(repeats);
        let has = |name| tag.try_get_attribute(name).is_ok_and(|found| found.is_some());
        let has_value = has_content || has("office:value-type") || has("office:value");
        self.copies = 0;
        if !has_value && !has("table:formula") {
            return Ok(());
        }
        self.height = self.row.saturating_add(self.row_repeats.max(1)) as usize;
        self.width = self.width.max(self.column as usize);
        let cells = self.height.saturating_mul(self.width).saturating_add(self.earlier_cells);
        limits::check("cells in the workbook", cells, limits::TABLE_CELLS)?;
        self.copies = repeats as usize * self.row_repeats as usize;
        let texts =
            ["office:string-value", "table:formula"].map(|name| tag.try_get_attribute(name));
        self.count_text(texts.into_iter().flatten().flatten().map(|text| text.value.len()).sum())?;

        let Some(sheet) = self.sheets.last_mut() else { return Ok(()) };
        let last = |first: u32, name| first.saturating_add(count(tag, name) - 1);
        let end = (
            last(start.0, "table:number-rows-spanned"),
            last(start.1, "table:number-columns-spanned"),
        );
        sheet.merged.extend((end != start).then_some(Dimensions { start, end }));
        sheet.uncomputed.extend((!has_value).then_some(start));
        Ok(())
    }

    fn count_text(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes.saturating_mul(self.copies));
        limits::check("bytes of text in the workbook", self.bytes, limits::WORKBOOK_BYTES)
    }
}

/// At least 1.
fn count(tag: &BytesStart<'_>, name: &str) -> u32 {
    let found = tag.try_get_attribute(name).ok().flatten();
    found.map_or(1, |attribute| attribute.value.parse().unwrap_or(u32::MAX)).max(1)
}
