//! Opens a file and tells what kind it is.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::Within;
use crate::{Error, Problem, Result, limits};

/// Bytes to read, and the name that messages give them.
pub struct Input {
    pub(crate) name: String,
    pub(crate) size: Option<u64>,
    reader: Box<dyn Read>,
}

pub(crate) enum Content {
    Workbook(Vec<u8>),
    Json(String),
    Xml(String),
    Html(String),
    Arff(String),
    Delimited(Box<dyn Read>),
}

impl Input {
    /// Opens a file, or standard input if the path is `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new("standard input", std::io::stdin()));
        }
        let file = File::open(path).within(path.display())?;
        let size = file.metadata().ok().filter(|data| data.is_file()).map(|data| data.len());
        Ok(Self { size, ..Self::new(path.display().to_string(), file) })
    }

    /// Reads from any source. The name's extension, if any, helps to tell the format.
    pub fn new(name: impl Into<String>, reader: impl Read + 'static) -> Self {
        Self { name: name.into(), size: None, reader: Box::new(reader) }
    }

    /// Reads from memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { size: Some(bytes.len() as u64), ..Self::new(name, Cursor::new(bytes)) }
    }

    /// All of a text file.
    pub(crate) fn into_text(self) -> Result<String> {
        let name = self.name.clone();
        self.check_size().and_then(|()| text(self.into_decoded(), limits::FILE_BYTES)).within(name)
    }

    pub(crate) fn into_bytes(self) -> Result<Vec<u8>> {
        self.check_size().and_then(|()| read_all(self.reader, limits::FILE_BYTES)).within(self.name)
    }

    /// As UTF-8, without reading ahead.
    pub(crate) fn into_decoded(self) -> Box<dyn Read> {
        decoded(self.reader)
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        let size = usize::try_from(self.size.unwrap_or(0)).unwrap_or(usize::MAX);
        limits::check("bytes in the file", size, limits::FILE_BYTES)
    }

    /// Goes by the first bytes, since `.mmp` and `.xls` each stand for several formats.
    pub(crate) fn content(self) -> Result<Content> {
        let extension = Path::new(&self.name).extension().unwrap_or_default();
        let has_extension =
            |wanted: &[&str]| wanted.iter().any(|e| extension.eq_ignore_ascii_case(e));
        let (magic, reader) = peek(self.reader, 4)?;
        if magic.starts_with(b"PK\x03\x04") {
            return Ok(Content::Workbook(read_all(reader, limits::FILE_BYTES)?));
        }
        if magic == b"\xD0\xCF\x11\xE0" {
            return Err(Error::malformed(
                "this is an Excel 97 workbook, or one with a password; save it as plain .xlsx",
            ));
        }
        let (head, reader) = peek(decoded(reader), 4096)?;
        let head = String::from_utf8_lossy(&head).trim_start().to_lowercase();
        if head.is_empty() && self.size.is_some_and(|size| size <= 4096) {
            return Err(Error::malformed("the file is empty"));
        }

        match head.chars().next() {
            // A table's first name may begin with any character.
            _ if has_extension(&["csv", "tsv"]) => Ok(Content::Delimited(reader)),
            _ if has_extension(&["arff"])
                || head.lines().any(|line| line.starts_with("@relation")) =>
            {
                Ok(Content::Arff(text(reader, limits::FILE_BYTES)?))
            }
            Some('{' | '[') => Ok(Content::Json(text(reader, limits::FILE_BYTES)?)),
            Some('<') => {
                let markup = text(reader, limits::MARKUP_BYTES)?;
                let first_tag = |tag| head.find(tag).unwrap_or(usize::MAX);
                let html = first_tag("<html").min(first_tag("<table"));
                Ok(if html < first_tag("<mentalmodeler") { Content::Html } else { Content::Xml }(
                    markup,
                ))
            }
            _ if has_extension(&["xlsx", "mmp", "json"]) => Err(Error::malformed(format!(
                "the file does not begin as a .{} file does; it is damaged or has the wrong name",
                extension.display()
            ))),
            _ => Ok(Content::Delimited(reader)),
        }
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Up to `count` first bytes, and a reader that still begins with them.
fn peek(mut reader: Box<dyn Read>, count: u64) -> Result<(Vec<u8>, Box<dyn Read>)> {
    let mut head = Vec::new();
    reader.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(reader))))
}

fn read_all(reader: impl Read, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    limits::check("bytes in the file", bytes.len(), limit)?;
    Ok(bytes)
}

fn decoded(reader: Box<dyn Read>) -> Box<dyn Read> {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader))
}

fn text(reader: impl Read, limit: usize) -> Result<String> {
    String::from_utf8(read_all(reader, limit)?).map_err(|_| Problem::Encoding.into())
}
