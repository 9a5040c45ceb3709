//! The sheets of an XLSX workbook.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use fcm_core::name_key;
use fcm_data::Row;

use super::Sheet;
use crate::error::{Within, quoted, quoted_list};
use crate::{Error, Result, limits};

pub(crate) struct Workbook {
    xlsx: Xlsx<Cursor<Vec<u8>>>,
}

impl Workbook {
    pub(crate) fn open(bytes: Vec<u8>) -> Result<Self> {
        check_expansion(&bytes)?;
        Ok(Self { xlsx: Xlsx::new(Cursor::new(bytes)).map_err(damaged)? })
    }

    pub(crate) fn visible_sheets(&self) -> Vec<String> {
        (self.xlsx.sheets_metadata().iter())
            .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    /// What to tell someone who expects every sheet to be read.
    pub(crate) fn hidden_note(&self) -> Option<String> {
        let visible = self.visible_sheets();
        let hidden: Vec<_> =
            self.xlsx.sheet_names().into_iter().filter(|own| !visible.contains(own)).collect();
        (!hidden.is_empty()).then(|| {
            format!(
                "these sheets are hidden or hold charts, so they were skipped: {}",
                quoted_list(&hidden)
            )
        })
    }

    /// The name of the sheet with this name or, failing that, this number from 1.
    pub(crate) fn find(&self, wanted: &str) -> Result<String> {
        let (all, visible) = (self.xlsx.sheet_names(), self.visible_sheets());
        let by_number = || visible.get(wanted.trim().parse::<usize>().ok()?.checked_sub(1)?);
        let found = all.iter().find(|name| name_key(name) == name_key(wanted)).or_else(by_number);
        found.cloned().ok_or_else(|| {
            let sheets = quoted_list(&visible);
            Error::malformed(format!(
                "there is no sheet {}; the sheets are {sheets}",
                quoted(wanted)
            ))
        })
    }

    /// The sheet that was asked for, or else the first that `is_wanted`, or else the first.
    pub(crate) fn choose(
        &mut self,
        asked: Option<&str>,
        is_wanted: impl Fn(&Sheet) -> bool,
    ) -> Result<(String, Sheet)> {
        let names = match asked {
            Some(asked) => vec![self.find(asked)?],
            None => self.visible_sheets(),
        };
        let mut first = None;
        for name in names {
            let sheet = self.read(&name)?;
            if is_wanted(&sheet) {
                return Ok((name, sheet));
            }
            first = first.or(Some((name, sheet)));
        }
        first.ok_or_else(|| Error::malformed("the workbook has no visible sheet"))
    }

    pub(crate) fn read(&mut self, name: &str) -> Result<Sheet> {
        self.read_cells(name).within(format_args!("sheet {name:?}"))
    }

    /// Goes cell by cell, since a sheet's declared range can be wrong, or huge and empty.
    fn read_cells(&mut self, name: &str) -> Result<Sheet> {
        let mut cells = self.xlsx.worksheet_cells_reader(name).map_err(damaged)?;
        let mut sheet = Sheet { omits_blanks: true, ..Sheet::default() };
        let mut row = Row::new(0);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            if cell.value == DataRef::Empty && cell.formula.is_none() {
                continue;
            }
            let (line, column) = (cell.pos.0 as usize + 1, cell.pos.1 as usize);
            if (line, column) < (row.line(), row.width()) || column >= 1 << 14 {
                return Err(damaged("its cells are out of order"));
            }
            if line > row.line() {
                sheet.push(std::mem::replace(&mut row, Row::new(line)))?;
            }
            (row.width()..column).for_each(|_| row.push_text(""));
            push_value(&mut row, &cell.value);
            sheet.check_room(&row)?;
        }
        sheet.push(row)?;
        Ok(sheet)
    }
}

fn push_value(row: &mut Row, value: &DataRef<'_>) {
    match value {
        DataRef::Int(number) => row.push_number(*number as f64),
        DataRef::Float(number) => row.push_number(*number),
        DataRef::SharedString(text) => row.push_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            row.push_text(text);
        }
        DataRef::Bool(value) => row.push_text(if *value { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(date) if !(0.0..3e6).contains(&date.as_f64()) => row.push_text("#DATE!"),
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            let (day, time) = (
                format!("{year:04}-{month:02}-{day:02}"),
                format!("{hour:02}:{minute:02}:{second:02}"),
            );
            row.push_text(&match date.as_f64() {
                ..1.0 => time,
                _ if time == "00:00:00" => day,
                _ => format!("{day} {time}"),
            });
        }
        DataRef::Error(error) => row.push_text(&error.to_string()),
        // Left blank, it would pass for 0.
        DataRef::Empty => row.push_text("#FORMULA WITHOUT A SAVED RESULT"),
    }
}

/// The declared sizes refuse an honest giant at once; unpacking catches a false declaration.
fn check_expansion(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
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
        "this is not a whole .xlsx workbook ({cause}); save it again as .xlsx"
    ))
}
