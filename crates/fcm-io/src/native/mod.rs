//! fcm's own JSON files: any serde payload, under a `format`, a `version` and a `kind`.
//!
//! ```
//! use fcm_io::{Input, native};
//!
//! let bytes = native::save("levels", &vec![0.1, 1e-300])?;
//! let levels: Vec<f64> = native::load("levels", Input::from_bytes("levels.json", bytes))?;
//! assert_eq!(levels, [0.1, 1e-300]);
//! # Ok::<(), fcm_io::Error>(())
//! ```

mod layout;
mod map;

pub(crate) use map::{read_map, write_map};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::error::{Within, quoted};
use crate::input::Content;
use crate::{Error, Input, Problem, Result, limits};

/// The format version that this release writes.
pub const VERSION: u64 = 2;
const FORMAT: &str = "fcm";

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: String,
    version: u64,
    kind: String,
    content: T,
}

/// The file for a payload of this kind. Numbers come back to the bit.
pub fn save<T: Serialize + DeserializeOwned>(kind: &str, content: &T) -> Result<Vec<u8>> {
    let envelope = Envelope { format: FORMAT.into(), version: VERSION, kind: kind.into(), content };
    let mut bytes = Vec::new();
    let mut serializer =
        serde_json::Serializer::with_formatter(&mut bytes, layout::Layout::default());
    envelope.serialize(&mut serializer).map_err(Error::malformed)?;
    bytes.push(b'\n');
    // A file that cannot be opened again must not be written. JSON has no NaN, for one.
    limits::check("bytes in the file", bytes.len(), limits::FILE_BYTES)?;
    serde_json::from_slice::<Envelope<T>>(&bytes)
        .map_err(|error| Error::malformed(format!("a value cannot be saved: {error}")))?;
    Ok(bytes)
}

/// The payload of a file, which must be of this kind.
pub fn load<T: DeserializeOwned>(kind: &str, input: Input) -> Result<T> {
    Document::open(input)?.content(kind)
}

/// A saved file whose kind is not yet known.
#[derive(Debug)]
pub struct Document {
    name: String,
    text: String,
}

impl Document {
    /// Reads a file that fcm saved.
    pub fn open(input: Input) -> Result<Self> {
        let name = input.name.clone();
        let read = || match input.check_size().and_then(|()| input.content())? {
            Content::Json(text) if is_native(&text)? => Ok(text),
            _ => Err(Error::malformed("this is not a file that fcm saved")),
        };
        Ok(Self { text: read().within(&name)?, name })
    }

    /// Reads a file that fcm saved or, if it is not JSON, gives its text.
    pub fn open_or_text(input: Input) -> Result<Result<Self, String>> {
        let (name, text) = (input.name.clone(), input.into_text()?);
        match text.trim_start().starts_with(['{', '[']) {
            true => Self::open(Input::from_bytes(name, text)).map(Ok),
            false => Ok(Err(text)),
        }
    }

    /// Whether it is of this kind.
    pub fn is(&self, kind: &str) -> bool {
        self.kind().is_some_and(|found| found == kind)
    }

    /// Its kind, unless its envelope is damaged.
    pub fn kind(&self) -> Option<String> {
        parse::<Envelope<IgnoredAny>>(&self.text).ok().map(|envelope| envelope.kind)
    }

    /// Its payload, which must be of this kind.
    pub fn content<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        from_text(kind, &self.text).within(&self.name)
    }
}

pub(crate) fn is_native(text: &str) -> Result<bool> {
    #[derive(Deserialize)]
    struct Mark {
        format: Option<serde_json::Value>,
    }
    let is_object = text.trim_start().starts_with('{');
    Ok(is_object && parse::<Mark>(text)?.format.is_some_and(|format| format == FORMAT))
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let advice = if error.is_data() { "" } else { "; the file is damaged or cut off" };
        Error::malformed(format!("{error}{advice}"))
    })
}

fn from_text<T: DeserializeOwned>(kind: &str, text: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        version: u64,
    }
    // The version comes first, since a newer file may differ in everything else.
    match parse::<Version>(text)?.version {
        // Version 2 only adds keys.
        1..=VERSION => {}
        0 => return Err(Error::malformed("there is no format version 0")),
        found => return Err(Problem::NewerVersion { found, known: VERSION }.into()),
    }
    let found = parse::<Envelope<IgnoredAny>>(text)?.kind;
    if found != kind {
        let message = format!("the file is of kind {}, and {kind:?} is needed", quoted(&found));
        return Err(Error::malformed(message));
    }
    Ok(parse::<Envelope<T>>(text)?.content)
}
