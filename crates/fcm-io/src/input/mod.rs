//! Opens a file and tells what kind it is.

mod foreign;
mod gzip;
mod text;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use fcm_data::Frame;
pub(crate) use foreign::Foreign;
pub use text::{Encoding, Separator, TextOptions};

use crate::error::Within;
use crate::{Error, FileProblem, Result, limits};

/// The bytes from which a file's kind is told.
const HEAD_BYTES: u64 = 4096;

/// Enough to rule out the formats that are not text.
const FIRST_BYTES: u64 = 4;
const WORKBOOK_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
const PARQUET_MAGIC: &[u8] = b"PAR1";

type Source = Box<dyn Read + Send>;

/// Bytes or a data frame to read, and the name that messages give them. gzip is unpacked as it is read.
pub struct Input {
    pub(crate) name: String,
    pub(crate) size: Option<u64>,
    pub(crate) options: TextOptions,
    is_pipe: bool,
    is_unpacked: bool,
    reader: Source,
    /// In place of any bytes.
    pub(crate) frame: Option<Arc<Frame>>,
}

/// An [`Input`], or the path of one.
pub trait IntoInput {
    /// Opens it, if it is not yet open.
    fn into_input(self) -> Result<Input>;
}

pub(crate) enum Content {
    Workbook(Vec<u8>),
    Parquet(Vec<u8>),
    Json(String),
    Xml(String),
    Html(String),
    Arff(String),
    Ts(String),
    Frame(Arc<Frame>),
    Delimited(Option<Separator>, Box<dyn Read>),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Workbook,
    Parquet,
    Json,
    Xml,
    Html,
    Arff,
    Ts,
    Delimited,
}

impl Input {
    /// Opens a file, or standard input if the path is `-`.
    ///
    /// # Errors
    /// If the system refuses to open it.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new("standard input", io::stdin()));
        }
        let file = File::open(path).within(path.display())?;
        let size = file.metadata().ok().filter(|data| data.is_file()).map(|data| data.len());
        Ok(Self { size, is_pipe: size.is_none(), ..Self::new(path.display().to_string(), file) })
    }

    /// Reads from any source. The name's extension, if any, helps to tell the format.
    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        let (name, reader) = (name.into(), Box::new(reader));
        Self {
            name,
            size: None,
            options: TextOptions::default(),
            is_pipe: true,
            is_unpacked: false,
            reader,
            frame: None,
        }
    }

    /// Reads from memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self {
            size: Some(bytes.len() as u64),
            is_pipe: false,
            ..Self::new(name, Cursor::new(bytes))
        }
    }

    /// A table whose header and types are known, for any reader of tables.
    ///
    /// ```
    /// use fcm_data::{Frame, Values};
    /// use fcm_io::{Input, ReadOptions, read_map};
    ///
    /// let name = |text| Values::Labels([text].into_iter().collect());
    /// let edges = Frame::new([("from", name("Nets")), ("to", name("Fish")), ("weight", Values::Numbers(vec![-0.8]))])?;
    /// let map = read_map(Input::from_frame("edges", edges), &ReadOptions::default())?.file.map;
    /// assert_eq!(map.lags()[0].get(0, 1), [-0.8]);
    /// # Ok::<(), fcm_io::Error>(())
    /// ```
    pub fn from_frame(name: impl Into<String>, frame: impl Into<Arc<Frame>>) -> Self {
        Self { frame: Some(frame.into()), ..Self::from_bytes(name, []) }
    }

    /// Reads text in this encoding. JSON is always UTF-8, and a workbook names its own encoding.
    ///
    /// ```
    /// use fcm_io::{Input, TableReader};
    ///
    /// let input = Input::from_bytes("catch.csv", b"P\xEAche,Revenu\n1,2\n");
    /// let table = TableReader::open(input.with_encoding("windows-1252".parse()?), None)?;
    /// assert_eq!(table.head().rows()[0].text(0), "Pêche");
    /// # Ok::<(), fcm_io::Error>(())
    /// ```
    #[must_use]
    pub fn with_encoding(self, encoding: Encoding) -> Self {
        Self { options: TextOptions { encoding, ..self.options }, ..self }
    }

    /// Reads text in this encoding, and with this separator.
    #[must_use]
    pub fn with_text_options(self, options: TextOptions) -> Self {
        Self { options, ..self }
    }

    /// Whether it begins as the files that fcm saves do, and so is no table. Nothing is used up.
    pub fn is_saved(&mut self) -> bool {
        let head = self.unpack().and_then(|()| self.peek(HEAD_BYTES)).unwrap_or_default();
        let head = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&head);
        is_json(head) && head[..].trim_ascii_start()[1..].trim_ascii_start().starts_with(b"\"")
    }

    /// Whether more may be slow to come, as from a pipe.
    pub(crate) fn is_pipe(&self) -> bool {
        self.is_pipe
    }

    /// Whether it can be read line by line. A pipe is not made to wait for the answer.
    pub(crate) fn is_delimited(&mut self) -> Result<bool> {
        if self.frame.is_some() {
            return Ok(false);
        }
        self.unpack()?;
        let first = self.peek(FIRST_BYTES)?;
        let may_be_binary = WORKBOOK_MAGIC.contains(&&*first)
            || first == PARQUET_MAGIC
            || Foreign::may_begin_with(&first);
        Ok((self.is_pipe && !may_be_binary) || self.kind()? == Kind::Delimited)
    }

    /// From here on, reads what a gzip file holds. Its size is then unknown.
    pub(crate) fn unpack(&mut self) -> Result<()> {
        if !self.is_unpacked && self.peek(gzip::MAGIC.len() as u64)? == gzip::MAGIC {
            let packed = std::mem::replace(&mut self.reader, Box::new(io::empty()));
            self.reader = Box::new(gzip::Unpacked::new(packed));
            (self.size, self.is_unpacked) = (None, true);
        }
        Ok(())
    }

    /// All of a text file.
    pub(crate) fn into_text(mut self) -> Result<String> {
        let name = self.name.clone();
        let head = self.unpack().and_then(|()| self.peek(HEAD_BYTES)).within(&name)?;
        if let Some(format) = Foreign::of(&head) {
            return Err(Error::from(format).within(name));
        } else if is_json(&head) {
            self.options.encoding = Encoding::default();
        }
        self.check_size().and_then(|()| self.text(limits::FILE_BYTES)).within(name)
    }

    /// All of its bytes.
    ///
    /// # Errors
    /// If it cannot be read, or is too large.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        self.check_size().and_then(|()| read_all(self.reader, limits::FILE_BYTES)).within(self.name)
    }

    /// As UTF-8, without reading ahead.
    pub(crate) fn into_decoded(self) -> Box<dyn Read> {
        self.options.encoding.decode(self.reader)
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        let size = usize::try_from(self.size.unwrap_or(0)).unwrap_or(usize::MAX);
        limits::check("bytes in the file", size, limits::FILE_BYTES)
    }

    pub(crate) fn content(mut self) -> Result<Content> {
        if let Some(frame) = self.frame {
            return Ok(Content::Frame(frame));
        }
        Ok(match self.kind()? {
            Kind::Workbook => Content::Workbook(read_all(self.reader, limits::FILE_BYTES)?),
            Kind::Parquet => Content::Parquet(read_all(self.reader, limits::FILE_BYTES)?),
            Kind::Json => Content::Json(self.text(limits::FILE_BYTES)?),
            Kind::Xml => Content::Xml(self.text(limits::MARKUP_BYTES)?),
            Kind::Html => Content::Html(self.text(limits::MARKUP_BYTES)?),
            Kind::Arff => Content::Arff(self.text(limits::FILE_BYTES)?),
            Kind::Ts => Content::Ts(self.text(limits::FILE_BYTES)?),
            Kind::Delimited => Content::Delimited(self.options.separator, self.into_decoded()),
        })
    }

    /// Goes by the first bytes, since `.mmp` and `.xls` each stand for several formats.
    fn kind(&mut self) -> Result<Kind> {
        self.unpack()?;
        let bytes = self.peek(HEAD_BYTES)?;
        if WORKBOOK_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
            return Ok(Kind::Workbook);
        } else if foreign::has_magic(&bytes, PARQUET_MAGIC) {
            return Ok(Kind::Parquet);
        } else if let Some(format) = Foreign::of(&bytes) {
            return Err(format.into());
        }
        let extension = self.extension();
        if is_json(&bytes) && !matches!(&*extension, "csv" | "tsv") {
            self.options.encoding = Encoding::default();
        }
        let is_whole = (bytes.len() as u64) < HEAD_BYTES;
        let head = read_all(
            self.options.encoding.decode(Box::new(Cursor::new(bytes))),
            limits::FILE_BYTES,
        )?;
        let head = String::from_utf8_lossy(&head).trim_start().to_lowercase();
        if head.is_empty() && is_whole && !self.is_pipe() {
            return Err(Error::malformed("the file is empty"));
        }
        text_kind(&head, &extension)
    }

    /// In lower case, and without a final `.gz`.
    fn extension(&self) -> String {
        let name = self.name.to_lowercase();
        let inner = Path::new(name.strip_suffix(".gz").unwrap_or(&name));
        inner.extension().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Up to `count` first bytes, which are still to be read.
    fn peek(&mut self, count: u64) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.reader.by_ref().take(count).read_to_end(&mut head)?;
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }

    fn text(self, limit: usize) -> Result<String> {
        let bytes = read_all(self.into_decoded(), limit)?;
        String::from_utf8(bytes).map_err(|_| FileProblem::Encoding.into())
    }
}

impl IntoInput for Input {
    fn into_input(self) -> Result<Input> {
        Ok(self)
    }
}

impl<P: AsRef<Path> + ?Sized> IntoInput for &P {
    fn into_input(self) -> Result<Input> {
        Input::open(self.as_ref())
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The kind of a text that begins so. Both arguments are in lower case.
fn text_kind(head: &str, extension: &str) -> Result<Kind> {
    let first_tag = |tag| head.find(tag).unwrap_or(usize::MAX);
    let is_html = first_tag("<html").min(first_tag("<table")) < first_tag("<mentalmodeler");
    match (head.chars().next(), extension) {
        // A table's first name may begin with any character.
        (_, "csv" | "tsv") => Ok(Kind::Delimited),
        (_, "arff") => Ok(Kind::Arff),
        _ if head.lines().any(|line| line.starts_with("@relation")) => Ok(Kind::Arff),
        (Some('#' | '%' | '@'), "ts") => Ok(Kind::Ts),
        _ if head.lines().any(|line| line.starts_with("@problemname")) => Ok(Kind::Ts),
        (Some('{' | '['), _) => Ok(Kind::Json),
        (Some('<'), _) => Ok(if is_html { Kind::Html } else { Kind::Xml }),
        (_, "xlsx" | "xlsb" | "ods" | "parquet" | "mmp" | "json") => {
            Err(Error::malformed(format!(
                "the file does not begin as a .{extension} file does; it is damaged or has the wrong name"
            )))
        }
        _ => Ok(Kind::Delimited),
    }
}

/// Whether these bytes begin a JSON object in UTF-8.
fn is_json(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"{") && !head.contains(&0)
}

fn read_all(reader: impl Read, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    limits::check("bytes in the file", bytes.len(), limit)?;
    Ok(bytes)
}
