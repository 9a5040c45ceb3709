//! Takes the place of `book` without the feature `workbook`. No workbook opens, so none is read.

use super::Unchecked;
use crate::{CellRange, FileProblem, Result};

pub(super) enum Book {}

impl Book {
    pub(super) fn open(_: Vec<u8>) -> Result<Self> {
        Err(FileProblem::NeedsFeature { format: "a workbook", feature: "workbook" }.into())
    }

    pub(super) fn sheet_names(&self) -> Vec<String> {
        match *self {}
    }

    pub(super) fn worksheets(&self, _: bool) -> Vec<String> {
        match *self {}
    }

    pub(super) fn read(&mut self, _: &str, _: Option<CellRange>) -> Result<Unchecked> {
        match *self {}
    }
}
