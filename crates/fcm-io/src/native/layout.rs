//! Indented JSON that keeps each item of a list on one line, so that a matrix reads as one.

use std::io::{Result, Write};

use serde_json::ser::Formatter;

#[derive(Default)]
pub(super) struct Layout {
    /// For each open object or array: whether it is an array, and whether it has any item yet.
    open: Vec<(bool, bool)>,
}

impl Layout {
    /// Whether the innermost object or array is outside every list's items.
    fn breaks_lines(&self) -> bool {
        !self.open.iter().rev().skip(1).any(|(is_list, _)| *is_list)
    }

    fn begin<W: ?Sized + Write>(&mut self, out: &mut W, is_list: bool, mark: &[u8]) -> Result<()> {
        self.open.push((is_list, false));
        out.write_all(mark)
    }

    fn item<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        self.open.last_mut().into_iter().for_each(|open| open.1 = true);
        out.write_all(if is_first { b"" } else { b"," })?;
        if self.breaks_lines() {
            write!(out, "\n{:1$}", "", 2 * self.open.len())
        } else {
            out.write_all(if is_first { b"" } else { b" " })
        }
    }

    fn end<W: ?Sized + Write>(&mut self, out: &mut W, mark: &[u8]) -> Result<()> {
        let breaks_lines = self.breaks_lines();
        if self.open.pop().is_some_and(|(_, has_items)| has_items) && breaks_lines {
            write!(out, "\n{:1$}", "", 2 * self.open.len())?;
        }
        out.write_all(mark)
    }
}

impl Formatter for Layout {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.begin(out, true, b"[")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.item(out, first)
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.end(out, b"]")
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.begin(out, false, b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.end(out, b"}")
    }
}
