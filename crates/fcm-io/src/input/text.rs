//! What a text file cannot say about itself.

use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Source;
use crate::error::quoted;
use crate::{Error, Result};

/// How text files are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextOptions {
    /// It is never guessed.
    pub encoding: Encoding,
    /// By default it is told from the first rows.
    pub separator: Option<Separator>,
}

/// What stands between a row's cells. It is parsed from the character itself, or from `tab`, `space` or `none`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Separator(pub(crate) u8);

/// How a text file's bytes stand for characters. A byte-order mark outranks it. The default is UTF-8.
///
/// It is parsed from a name in the WHATWG Encoding Standard, such as `windows-1252`, `latin2` or `shift_jis`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding(Option<&'static encoding_rs::Encoding>);

impl Separator {
    /// One that no text holds, for a table of one column.
    pub(crate) const NONE: Self = Self(0x1f);
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_bytes() {
            b"tab" | b"\\t" | b"\t" => Ok(Self(b'\t')),
            b"space" | b" " => Ok(Self(b' ')),
            b"none" => Ok(Self::NONE),
            &[mark] if mark.is_ascii_punctuation() && mark != b'"' => Ok(Self(mark)),
            _ => Err(Error::malformed("give one mark, such as ';', or tab, space or none")),
        }
    }
}

impl Encoding {
    /// UTF-8 passes unchecked, so that its reader can say where a faulty byte is.
    pub(super) fn decode(self, source: Source) -> Source {
        let mut builder = DecodeReaderBytesBuilder::new();
        // With passthrough, a file that is marked as UTF-8 would still get the named decoder.
        builder.encoding(self.0).utf8_passthru(self.0.is_none()).bom_override(true).strip_bom(true);
        Box::new(builder.build(source))
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()) {
            Some(known) => Ok(Self(Some(known).filter(|&known| known != encoding_rs::UTF_8))),
            None => Err(Error::malformed(format!(
                "there is no encoding {}; some are windows-1252, windows-1250, windows-1251, \
                 macintosh, shift_jis, gbk and utf-16le",
                quoted(name)
            ))),
        }
    }
}
