//! The files of keys and pads. Only their owner can read them, and none is ever replaced by another.

use std::path::{Path, PathBuf};

use fcm_io::Input;
use fcm_io::native::{self, Document};
use fcm_learn::ConceptRange;
use fcm_learn::federation::vertical::{Pad, deal};
use fcm_learn::federation::{PublicKey, SiteKey};
use fcm_plot::{Block, ResultTable, cells};
use serde::{Deserialize, Serialize};

use super::SharedForm;
use crate::{About, Context, FileKind, Misuse, Result};

pub(crate) const SUMMARY: &str = "summary";
pub(crate) const COLUMNS: &str = "masked-columns";
pub(super) const PUBLIC_KEY: &str = "public-key";
const SECRET_KEY: &str = "secret-key";
const PAD: &str = "pad";

pub(super) enum Secret {
    Key(SiteKey),
    Pad(Box<Pad>),
}

/// A site's key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct KeyResult {
    /// The site's name.
    pub site: String,
    /// What the other sites confirm with its owner.
    pub fingerprint: String,
    /// The files of the secret key and of the public one, if they have just been made.
    pub files: Option<[PathBuf; 2]>,
}

/// How pads are dealt to sites that hold different columns of the same rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DealRequest {
    /// The number of rows, less the order for each run.
    pub steps: usize,
    /// The kind of map.
    pub form: SharedForm,
}

/// The pads that were written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DealResult {
    /// Each site's name, with the file of its pad.
    pub pads: Vec<(String, PathBuf)>,
}

/// What a saved file of this kind holds, if it is one of these.
pub(crate) fn kind_of(kind: &str) -> Option<FileKind> {
    match kind {
        SUMMARY => Some(FileKind::Summary),
        COLUMNS => Some(FileKind::MaskedColumns),
        PUBLIC_KEY | SECRET_KEY | PAD => Some(FileKind::Key),
        _ => None,
    }
}

impl Secret {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let document = Document::open(Input::open(path)?)?;
        if !path.is_file() {
            return Err(Misuse::MustBe("a plain file, in which its use can be recorded"))
                .about("key");
        }
        Ok(if document.is(PAD) {
            Self::Pad(document.content(PAD)?)
        } else {
            Self::Key(document.content(SECRET_KEY)?)
        })
    }

    /// Records its use, before anything that it has masked is handed out.
    pub(super) fn save_again(&self, path: &Path) -> Result<()> {
        let bytes = match self {
            Self::Key(key) => native::save(SECRET_KEY, key)?,
            Self::Pad(pad) => native::save(PAD, pad)?,
        };
        Ok(fcm_io::replace_secret(path, &bytes)?)
    }
}

/// Makes `PATH.key` and `PATH.pub` for the site that the path's last part names. If the path is that of such a file
/// already, it only tells whose key that is.
///
/// # Errors
/// If one of the new files exists or cannot be written, or the old one is no key.
pub fn key(path: &Path) -> Result<KeyResult> {
    let told = |public: PublicKey, files| KeyResult {
        fingerprint: public.fingerprint(),
        site: public.name,
        files,
    };
    if path.extension().is_some_and(|ending| ending == "key" || ending == "pub") {
        let document = Document::open(Input::open(path)?)?;
        let is_secret = document.is(SECRET_KEY);
        return Ok(told(
            if is_secret {
                document.content::<SiteKey>(SECRET_KEY)?.public()?
            } else {
                document.content(PUBLIC_KEY)?
            },
            None,
        ));
    }
    let name = path.file_name().ok_or(Misuse::MustBe("the site's name")).about("name")?;
    let (key, files) = (
        SiteKey::generate(name.to_string_lossy())?,
        ["key", "pub"].map(|ending| path.with_added_extension(ending)),
    );
    files.iter().try_for_each(|file| fcm_io::ensure_new(file))?;
    fcm_io::create_secret(&files[0], &native::save(SECRET_KEY, &key)?)?;
    fcm_io::replace_file(&files[1], &native::save(PUBLIC_KEY, &key.public()?)?)?;
    Ok(told(key.public()?, Some(files)))
}

impl KeyResult {
    /// Its one row.
    pub fn table(&self) -> ResultTable {
        ResultTable::from_rows(["site", "fingerprint"], [cells![&self.site, &self.fingerprint]])
    }

    /// For people.
    pub fn blocks(&self) -> Vec<Block> {
        let files = self.files.iter().map(|[secret, public]| {
            format!(
                "Keep {} to yourself, and send {} to the other sites.",
                secret.display(),
                public.display()
            )
        });
        files
            .chain([format!("The fingerprint of {}: {}", self.site, self.fingerprint)])
            .map(Block::Text)
            .collect()
    }
}

impl DealRequest {
    /// Writes `SITE.pad` into the folder for each site, given its name and its concepts.
    ///
    /// # Errors
    /// Those of [`deal`], or a file that exists or cannot be written.
    pub fn run(
        &self,
        sites: &[(String, Vec<ConceptRange>)],
        folder: &Path,
        context: &mut Context<'_>,
    ) -> Result<DealResult> {
        self.form.check()?;
        if sites
            .iter()
            .any(|(name, _)| Path::new(name).file_name().is_none_or(|last| last != name.as_str()))
        {
            return Err(Misuse::MustBe("named as files can be")).about("sites");
        }
        let pads: Vec<_> = sites
            .iter()
            .map(|(name, _)| (name.clone(), folder.join(format!("{name}.pad"))))
            .collect();
        pads.iter().try_for_each(|(_, file)| fcm_io::ensure_new(file))?;
        let dealt =
            deal(&self.form.terms(Vec::new(), context)?, sites, self.steps, self.form.blocks())?;
        for (pad, (_, file)) in dealt.iter().zip(&pads) {
            fcm_io::create_secret(file, &native::save(PAD, pad)?)?;
        }
        Ok(DealResult { pads })
    }
}

impl DealResult {
    /// A row for each site.
    pub fn table(&self) -> ResultTable {
        let row = |(site, file): &(String, PathBuf)| cells![site, file.display().to_string()];
        ResultTable::from_rows(["site", "pad"], self.pads.iter().map(row))
    }

    /// For people.
    pub fn blocks(&self) -> Vec<Block> {
        let advice = "Give each pad to its site alone, and then delete it. A dealer must see nothing that the sites send:";
        vec![Block::Text(advice.into()), Block::Table(self.table())]
    }
}
