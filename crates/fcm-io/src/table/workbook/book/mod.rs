//! The four formats of workbooks, as calamine reads them.

mod cells;
mod ods;
mod value;

use std::io::{self, BufReader, Cursor, Read};

use calamine::{
    Data, DataRef, Dimensions, Ods, Range, Reader, SheetType, SheetVisible, Xls, XlsError,
    XlsOptions, Xlsb, Xlsx,
};
use cells::{Cells, Position};
use ods::Outline;
use value::Value;

use super::Unchecked;
use crate::input::Foreign;
use crate::table::contain::contained;
use crate::{CellRange, Error, Result, limits, xml};

const FAULTY: &str = "a record is faulty";

type Bytes = Cursor<Vec<u8>>;
type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

pub(super) enum Book {
    Xlsx {
        book: Xlsx<Bytes>,
        /// Libraries that cannot compute store 0 for each formula, and ask for this.
        awaits_calculation: bool,
    },
    Xlsb(Xlsb<Bytes>),
    Xls(Xls<Bytes>),
    Ods(Ods<Bytes>, Vec<Outline>),
}

impl Book {
    pub(super) fn open(bytes: Vec<u8>) -> Result<Self> {
        contained(|| Self::by_format(bytes)).ok_or_else(|| damaged(FAULTY))?
    }

    fn by_format(bytes: Vec<u8>) -> Result<Self> {
        if !bytes.starts_with(b"PK") {
            return open_xls(bytes).map(Self::Xls);
        }
        let mut archive = Archive::new(Cursor::new(&bytes)).map_err(damaged)?;
        check_expansion(&mut archive)?;
        let entries: Vec<_> =
            archive.file_names().flatten().map(|name| name.replace('\\', "/")).collect();
        let has = |start: &str| entries.iter().any(|name| name.to_lowercase().starts_with(start));
        if has("xl/workbook.bin") {
            Ok(Self::Xlsb(Xlsb::new(Cursor::new(bytes)).map_err(damaged)?))
        } else if has("xl/") || has("workbook.xml") {
            let awaits_calculation = awaits_calculation(&mut archive);
            let book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
            Ok(Self::Xlsx { book, awaits_calculation })
        } else if part(&mut archive, "mimetype").is_some_and(|kind| kind.contains(".spreadsheet")) {
            let content = archive.by_name("content.xml").map_err(damaged)?;
            let outlines = ods::outlines(BufReader::new(content))?;
            Ok(Self::Ods(Ods::new(Cursor::new(bytes)).map_err(damaged)?, outlines))
        } else {
            Err(Foreign::of_zip(&entries).into())
        }
    }

    pub(super) fn sheet_names(&self) -> Vec<String> {
        self.sheets().iter().map(|sheet| sheet.name.clone()).collect()
    }

    pub(super) fn worksheets(&self, are_visible: bool) -> Vec<String> {
        (self.sheets().iter())
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .filter(|sheet| (sheet.visible == SheetVisible::Visible) == are_visible)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    fn sheets(&self) -> &[calamine::Sheet] {
        match self {
            Self::Xlsx { book, .. } => book.sheets_metadata(),
            Self::Xlsb(book) => book.sheets_metadata(),
            Self::Xls(book) => book.sheets_metadata(),
            Self::Ods(book, _) => book.sheets_metadata(),
        }
    }

    pub(super) fn read(&mut self, name: &str, used: Option<CellRange>) -> Result<Unchecked> {
        let mut cells = Cells::default();
        let merged = contained(|| match self {
            Self::Xlsx { book, awaits_calculation } => {
                read_xlsx(book, *awaits_calculation, name, &mut cells)
            }
            Self::Xlsb(book) => read_xlsb(book, name, &mut cells),
            Self::Xls(book) => read_xls(book, name, &mut cells),
            Self::Ods(book, outlines) => read_ods(book, outlines, name, &mut cells),
        });
        cells.into_sheet(&merged.ok_or_else(|| damaged(FAULTY))??, used)
    }
}

/// Goes cell by cell, since a sheet's declared range can be wrong, or huge and empty. Like the
/// next three, it gives the merged ranges.
fn read_xlsx(
    book: &mut Xlsx<Bytes>,
    awaits_calculation: bool,
    name: &str,
    cells: &mut Cells,
) -> Result<Vec<Dimensions>> {
    let merged = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
    let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
        let lacks_result = match &cell.value {
            DataRef::Empty => true,
            DataRef::Float(number) => awaits_calculation && *number == 0.0,
            DataRef::DateTime(serial) => awaits_calculation && serial.as_f64() == 0.0,
            _ => false,
        };
        if cell.formula.is_some() && lacks_result {
            cells.push(cell.pos, Value::Uncomputed)?;
        } else {
            push(cells, cell.pos, &cell.value.into())?;
        }
    }
    Ok(merged)
}

fn read_xlsb(book: &mut Xlsb<Bytes>, name: &str, cells: &mut Cells) -> Result<Vec<Dimensions>> {
    let merged = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
    let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        push(cells, cell.get_position(), &cell.get_value().clone().into())?;
    }
    Ok(merged)
}

fn read_xls(book: &mut Xls<Bytes>, name: &str, cells: &mut Cells) -> Result<Vec<Dimensions>> {
    let values = book.worksheet_range(name).map_err(damaged)?;
    let formulas = book.worksheet_formula(name).map_err(damaged)?;
    used(&values).try_for_each(|(position, data)| push(cells, position, data))?;
    // Libraries that cannot compute store empty text for every formula.
    let lacks_result = |position| values.get_value(position).and_then(Value::of).is_none();
    if used(&formulas).all(|(position, _)| lacks_result(position)) {
        used(&formulas).try_for_each(|(position, _)| cells.push(position, Value::Uncomputed))?;
    }
    book.merge_cells_by_sheet_name(name).map_err(damaged)
}

fn read_ods(
    book: &mut Ods<Bytes>,
    outlines: &[Outline],
    name: &str,
    cells: &mut Cells,
) -> Result<Vec<Dimensions>> {
    let values = book.worksheet_range(name).map_err(damaged)?;
    used(&values).try_for_each(|(position, data)| push(cells, position, data))?;
    let mut sheets = book.sheets_metadata().iter().zip(outlines);
    let Some((_, outline)) = sheets.find(|(sheet, _)| sheet.name == name) else {
        return Ok(Vec::new());
    };
    outline.uncomputed.iter().try_for_each(|&position| cells.push(position, Value::Uncomputed))?;
    Ok(outline.merged.clone())
}

fn push(cells: &mut Cells, position: Position, data: &Data) -> Result<()> {
    Value::of(data).map_or(Ok(()), |value| cells.push(position, value))
}

/// A range counts from its own corner, and these positions from the sheet's.
fn used<T: calamine::CellType>(range: &Range<T>) -> impl Iterator<Item = (Position, &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range
        .used_cells()
        .map(move |(row, column, cell)| ((top + row as u32, left + column as u32), cell))
}

fn open_xls(bytes: Vec<u8>) -> Result<Xls<Bytes>> {
    let mut options = XlsOptions::default();
    options.max_cells = limits::TABLE_CELLS;
    Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
        XlsError::Password => Error::malformed("the workbook has a password; save it without one"),
        error => Error::malformed(format!(
            "this is a workbook with a password, a Word or other Office file, or a damaged \
             Excel 97 workbook ({error}); save it as plain .xlsx"
        )),
    })
}

fn awaits_calculation(archive: &mut Archive<'_>) -> bool {
    let Some(text) = part(archive, "xl/workbook.xml") else { return false };
    let is_asking = |node: roxmltree::Node<'_, '_>| {
        matches!(node.attribute("fullCalcOnLoad"), Some("1" | "true"))
    };
    xml::parse(&text).is_ok_and(|document| document.descendants().any(is_asking))
}

fn part(archive: &mut Archive<'_>, name: &str) -> Option<String> {
    io::read_to_string(archive.by_name(name).ok()?.take(limits::MARKUP_BYTES as u64)).ok()
}

/// The declared sizes refuse an honest giant at once; unpacking catches a false declaration.
fn check_expansion(archive: &mut Archive<'_>) -> Result<()> {
    let check =
        |size| limits::check("bytes in the unpacked workbook", size, limits::WORKBOOK_BYTES);
    check(usize::try_from(archive.decompressed_size().unwrap_or(0)).unwrap_or(usize::MAX))?;
    let mut total = 0;
    for index in 0..archive.len() {
        let room = (limits::WORKBOOK_BYTES - total) as u64 + 1;
        let mut part = archive.by_index(index).map_err(damaged)?.take(room);
        total += io::copy(&mut part, &mut io::sink()).map_err(damaged)? as usize;
        check(total)?;
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!(
        "this is not a whole .xlsx, .xls or .ods workbook ({cause}); save it again, without a password"
    ))
}
