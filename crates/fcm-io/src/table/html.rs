//! The table of an HTML page, which is what Mental Modeler saves as "XLS".

use fcm_data::{Place, Row};
use html5gum::{StartTag, Token, Tokenizer};

use super::Sheet;
use crate::{Error, Result};

#[derive(Default)]
struct Builder {
    sheet: Sheet,
    row: Row,
    /// The text of the open cell.
    cell: Option<String>,
    /// A cell of this row that spans columns.
    wide: Option<Place>,
    is_complete: bool,
}

pub(super) fn read(html: &str) -> Result<Sheet> {
    let mut table = Builder::default();
    for Ok(token) in Tokenizer::new(html) {
        match &token {
            Token::StartTag(tag) => table.start(tag)?,
            Token::EndTag(tag) => table.end(&tag.name)?,
            Token::String(text) => table.add_text(&String::from_utf8_lossy(text)),
            _ => {}
        }
    }
    if !table.is_complete {
        return Err(Error::malformed("the page has no complete table; the file may be cut off"));
    }
    Ok(table.sheet)
}

impl Builder {
    fn start(&mut self, tag: &StartTag<()>) -> Result<()> {
        match tag.name.as_slice() {
            b"td" | b"th" => self.start_cell(tag)?,
            b"br" => self.add_text(" "),
            b"tr" => self.next_row()?,
            b"table" if self.row.line() > 0 => {
                return Err(Error::malformed(
                    "the page has several tables; save one of them alone",
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, name: &[u8]) -> Result<()> {
        match name {
            b"td" | b"th" | b"tr" => self.end_cell(),
            b"table" => {
                self.next_row()?;
                self.is_complete = true;
            }
            _ => {}
        }
        Ok(())
    }

    /// A span would shift the cells after it. A title, which is alone in its row, shifts none.
    fn start_cell(&mut self, tag: &StartTag<()>) -> Result<()> {
        self.end_cell();
        let spans = |name: &[u8]| {
            tag.attributes.get(name).is_some_and(|count| !matches!(count.trim_ascii(), b"" | b"1"))
        };
        let place = self.row.place(self.row.width());
        let is_wide = spans(b"colspan");
        let shifts = spans(b"rowspan") || (is_wide && self.row.width() > 0);
        if let Some(place) = self.wide.or(shifts.then_some(place)) {
            let message = "this cell is merged with others; unmerge them, and fill in each";
            return Err(Error::malformed(message).within(place));
        }
        (self.wide, self.cell) = (is_wide.then_some(place), Some(String::new()));
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        self.cell.iter_mut().for_each(|cell| cell.push_str(text));
    }

    /// End tags are optional, so any table tag closes the open cell.
    fn end_cell(&mut self) {
        if let Some(text) = self.cell.take() {
            self.row.push_text(&text);
        }
    }

    fn next_row(&mut self) -> Result<()> {
        self.end_cell();
        self.wide = None;
        let next = Row::new(self.row.line() + 1);
        self.sheet.push(std::mem::replace(&mut self.row, next))
    }
}
