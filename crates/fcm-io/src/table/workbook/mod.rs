//! The sheets of a workbook: XLSX, XLSB, XLS or ODS.

#[cfg_attr(not(feature = "workbook"), path = "absent.rs")]
mod book;

use book::Book;
use fcm_core::name_key;

use super::Sheet;
use crate::error::{Within, quoted, quoted_list};
use crate::{CellRange, Error, Result};

pub(crate) struct Workbook {
    book: Book,
    range: Option<CellRange>,
}

/// A sheet, and the first reason not to trust it. That matters only if the sheet is used.
struct Unchecked {
    sheet: Sheet,
    fault: Option<Error>,
}

impl Unchecked {
    fn checked(self) -> Result<Sheet> {
        self.fault.map_or(Ok(self.sheet), Err)
    }
}

impl Workbook {
    pub(crate) fn open(bytes: Vec<u8>) -> Result<Self> {
        Ok(Self { book: Book::open(bytes)?, range: None })
    }

    /// Faulty cells outside this range are no reason to refuse a sheet. The caller cuts them away.
    pub(crate) fn used_within(self, range: Option<CellRange>) -> Self {
        Self { range, ..self }
    }

    pub(crate) fn visible_sheets(&self) -> Vec<String> {
        self.book.worksheets(true)
    }

    pub(crate) fn hidden_sheets(&self) -> Vec<String> {
        self.book.worksheets(false)
    }

    /// The name of the sheet with this name or, failing that, this number from 1.
    pub(crate) fn find(&self, wanted: &str) -> Result<String> {
        let (all, visible) = (self.book.sheet_names(), self.visible_sheets());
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
        let mut chosen = None;
        for name in names {
            let found = self.book.read(&name, self.range).within(sheet_place(&name))?;
            if is_wanted(&found.sheet) {
                chosen = Some((name, found));
                break;
            }
            chosen.get_or_insert((name, found));
        }
        let (name, found) =
            chosen.ok_or_else(|| Error::malformed("the workbook has no visible sheet"))?;
        let sheet = found.checked().within(sheet_place(&name))?;
        Ok((name, sheet))
    }

    /// A sheet whose cells may be in doubt, only to tell what kind it is.
    pub(crate) fn peek(&mut self, name: &str) -> Result<Sheet> {
        self.book.read(name, self.range).map(|found| found.sheet).within(sheet_place(name))
    }

    pub(crate) fn read(&mut self, name: &str) -> Result<Sheet> {
        self.book.read(name, self.range).and_then(Unchecked::checked).within(sheet_place(name))
    }
}

/// A sheet, as messages name it.
pub(crate) fn sheet_place(sheet: &str) -> String {
    format!("sheet {sheet:?}")
}
