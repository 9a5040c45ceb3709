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

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::error::{Within, quoted};
use crate::input::Content;
use crate::{Error, FileProblem, Input, Result, limits};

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
///
/// # Errors
/// If the file could not be read again: it is too large, or a number is not finite.
pub fn save<T: Serialize + DeserializeOwned>(kind: &str, content: &T) -> Result<Vec<u8>> {
    save_verified(kind, content, |document| {
        serde_json::from_str::<Envelope<T>>(&document.text)
            .map_err(|error| Error::malformed(format!("a value cannot be saved: {error}")))
    })
}

/// As [`save`], for a payload whose type alone cannot read it back, such as one that holds a trait
/// object or raw JSON. `load` must read all of it, as a later run would: JSON has `null` where a
/// number is not finite, and only reading that as a number finds it.
///
/// ```
/// use fcm_io::native::{self, Document};
///
/// let load = |document: &Document| document.content::<Vec<f64>>("levels");
/// assert!(native::save_verified("levels", &[0.1, 0.2][..], load).is_ok());
/// assert!(native::save_verified("levels", &[0.1, f64::NAN][..], load).is_err());
/// ```
///
/// # Errors
/// If the file is too large, or `load` fails.
pub fn save_verified<Loaded, E: From<Error>>(
    kind: &str,
    content: &(impl Serialize + ?Sized),
    load: impl FnOnce(&Document) -> Result<Loaded, E>,
) -> Result<Vec<u8>, E> {
    let envelope = Envelope { format: FORMAT.into(), version: VERSION, kind: kind.into(), content };
    let document = Document::draft(&serde_json::to_vec(&envelope).map_err(Error::malformed)?)?;
    load(&document)?;
    Ok(document.text.into_bytes())
}

/// Marks a saved file as the one that has the rows of another.
///
/// # Errors
/// If `whole` is not as [`save`] gives it.
pub fn as_rows_of(model: &[u8], mut whole: Vec<u8>) -> Result<Vec<u8>> {
    let brace = whole
        .iter()
        .position(|&byte| byte == b'{')
        .ok_or(Error::malformed("this is no saved file"))?;
    whole.splice(
        brace + 1..brace + 1,
        format!("\n  \"rows_of\": \"{}\",", fingerprint(model)).into_bytes(),
    );
    Ok(whole)
}

/// FNV-1a, which saved files hold. A change of line ends does not count.
fn fingerprint(file: &[u8]) -> String {
    let bytes = file.iter().filter(|byte| !byte.is_ascii_whitespace());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}

/// The payload of a file, which must be of this kind.
///
/// # Errors
/// As for [`Document::open`] and [`Document::content`].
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
    ///
    /// # Errors
    /// If it cannot be read, is too large, or is not such a file.
    pub fn open(input: Input) -> Result<Self> {
        let name = input.name.clone();
        let read = || match input.check_size().and_then(|()| input.content())? {
            Content::Json(text) if is_native(&text)? => Ok(text),
            _ => Err(Error::malformed("this is not a file that fcm saved")),
        };
        Ok(Self { text: read().within(&name)?, name })
    }

    /// Reads what [`save`] gave. Messages call it `name`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::open(Input::from_bytes(name, bytes))
    }

    /// Reads a file that fcm saved or, if it is not JSON, gives its text.
    ///
    /// # Errors
    /// If it is not text, or is JSON that fcm did not save.
    pub fn open_or_text(input: Input) -> Result<Result<Self, String>> {
        let (name, text) = (input.name.clone(), input.into_text()?);
        // A section such as `[System]` begins a FIS file.
        let is_list = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_uppercase() || c == 's');
        match text.trim_start().starts_with('{')
            || text.trim_start().strip_prefix('[').is_some_and(is_list)
        {
            true => Self::from_bytes(name, text).map(Ok),
            false => Ok(Err(text)),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it was [marked](as_rows_of) as having that file's rows.
    pub fn has_rows_of(&self, model: &Self) -> bool {
        #[derive(Deserialize)]
        struct Mark {
            rows_of: String,
        }
        parse::<Mark>(&self.text)
            .is_ok_and(|mark| mark.rows_of == fingerprint(model.text.as_bytes()))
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
    ///
    /// # Errors
    /// If it is of another kind or a later version, or does not have the form of a `T`.
    pub fn content<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        from_text(kind, &self.text).within(&self.name)
    }

    fn draft(json: &[u8]) -> Result<Self> {
        let text = String::from_utf8(layout::lay_out(json)).map_err(Error::malformed)?;
        limits::check("bytes in the file", text.len(), limits::FILE_BYTES)?;
        Ok(Self { name: "a value cannot be saved".to_owned(), text })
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

pub(crate) fn from_text<T: DeserializeOwned>(kind: &str, text: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        version: u64,
    }
    // The version comes first, since a newer file may differ in everything else.
    match parse::<Version>(text)?.version {
        // Version 2 only adds keys.
        1..=VERSION => {}
        0 => return Err(Error::malformed("there is no format version 0")),
        found => return Err(FileProblem::NewerVersion { found, known: VERSION }.into()),
    }
    let found = parse::<Envelope<IgnoredAny>>(text)?.kind;
    if found != kind {
        let message = format!("the file is of kind {}, and {kind:?} is needed", quoted(&found));
        return Err(Error::malformed(message));
    }
    Ok(parse::<Envelope<T>>(text)?.content)
}
