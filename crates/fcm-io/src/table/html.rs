//! The first table of an HTML page, which is what Mental Modeler saves as "XLS".

use fcm_data::Row;
use html5gum::{Token, Tokenizer};

use super::Sheet;
use crate::{Error, Result};

pub(super) fn read(html: &str) -> Result<Sheet> {
    let mut sheet = Sheet::default();
    let (mut row, mut cell) = (Row::new(0), None::<String>);
    for Ok(token) in Tokenizer::new(html) {
        let (name, is_start) = match &token {
            Token::StartTag(tag) => (tag.name.as_slice(), true),
            Token::EndTag(tag) => (tag.name.as_slice(), false),
            Token::String(text) => {
                cell.iter_mut().for_each(|cell| cell.push_str(&String::from_utf8_lossy(text)));
                continue;
            }
            _ => continue,
        };
        // End tags are optional, so any table tag closes the open cell.
        if matches!(name, b"td" | b"th" | b"tr" | b"table") {
            cell.take().inspect(|text| row.push_text(text));
        }
        match (name, is_start) {
            (b"td" | b"th", true) => cell = Some(String::new()),
            (b"br", _) => cell.iter_mut().for_each(|cell| cell.push(' ')),
            (b"tr", true) => {
                let next = Row::new(row.line() + 1);
                sheet.push(std::mem::replace(&mut row, next))?;
            }
            (b"table", false) => {
                sheet.push(row)?;
                return Ok(sheet);
            }
            _ => {}
        }
    }
    Err(Error::malformed("the page has no complete table; the file may be cut off"))
}
