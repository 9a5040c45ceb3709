//! From files to a document.

use std::path::PathBuf;
use std::str::FromStr;

use fcm_core::Preset;
use fcm_io::{LoadedMaps, MapFile, ReadOptions, TextOptions, WeightRange, read_maps_among};
use fcm_tasks::layout::place_loose;
use fcm_tasks::reasoning::Reasoning;
use fcm_tasks::{NoteKind, aggregate};
use serde::{Deserialize, Serialize};

use crate::document::{check_size, to_text};
use crate::people::combine;
use crate::question::context;
use crate::{Bytes, Result, Snapshot};

/// A file that the user chose or dropped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedFile {
    /// With its extension.
    pub name: String,
    /// Its content.
    pub bytes: Bytes,
}

/// How files are read.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// What they cannot say for themselves.
    pub options: ReadOptions,
    /// Their encoding and separator.
    pub text: TextOptions,
    /// In place of the settings that they state or imply.
    pub preset: Option<Preset>,
}

/// A [`Reading`] as it is typed, in the forms of the command's flags.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "each is as in `Reading` or its parts")]
pub struct TypedReading {
    pub sheet: Option<String>,
    pub skipped_sheets: Vec<String>,
    pub range: Option<String>,
    pub transpose: Option<bool>,
    pub weight_scale: Option<f64>,
    pub weight_words: Option<String>,
    pub sign_words: Option<String>,
    pub column_roles: Vec<String>,
    pub encoding: Option<String>,
    pub preset: Option<Preset>,
}

impl TypedReading {
    pub(crate) fn parse(self) -> Result<Reading> {
        fn parsed<T: FromStr<Err = fcm_io::Error>>(text: Option<String>) -> Result<Option<T>> {
            Ok(text.map(|text| text.parse()).transpose()?)
        }
        let roles = self.column_roles.iter().map(|role| role.parse());
        let options = ReadOptions {
            sheet: self.sheet,
            skipped_sheets: self.skipped_sheets,
            range: parsed(self.range)?,
            transpose: self.transpose,
            weights: self.weight_scale.map_or(WeightRange::Unit, WeightRange::Scale),
            weight_words: parsed(self.weight_words)?.unwrap_or_default(),
            sign_words: parsed(self.sign_words)?.unwrap_or_default(),
            column_roles: roles.collect::<fcm_io::Result<_>>()?,
            ..ReadOptions::default()
        };
        let encoding = parsed(self.encoding)?.unwrap_or_default();
        Ok(Reading {
            options,
            text: TextOptions { encoding, separator: None },
            preset: self.preset,
        })
    }
}

impl Reading {
    /// The document that some files make, and what was assumed on the way.
    pub(crate) fn open(&self, files: Vec<NamedFile>) -> Result<(Snapshot, Vec<String>)> {
        let files = files.into_iter().map(|file| (PathBuf::from(file.name), file.bytes.0));
        let mut loaded = read_maps_among(files.collect(), &self.options, self.text)?;
        Ok((self.snapshot(&mut loaded)?, loaded.notes))
    }

    /// A lone map as it is, or else the combined one. Each concept gets a place. The notes grow.
    pub(crate) fn snapshot(&self, loaded: &mut LoadedMaps) -> Result<Snapshot> {
        let (mut maps, mut context) = (loaded.maps.clone(), context());
        for (_, file) in &mut maps {
            check_size(&file.map)?;
            if self.preset.is_some() {
                Reasoning { preset: self.preset, ..Reasoning::default() }
                    .store_in(file, &mut context)?;
            }
        }
        let (mut file, people) = match <[_; 1]>::try_from(maps) {
            Ok([(_, only)]) => (only, Vec::new()),
            Err(maps) => {
                let stored = |(name, file): &(String, MapFile)| Ok((name.clone(), to_text(file)?));
                let people = maps.iter().map(stored).collect::<Result<_>>()?;
                (aggregate::run(&combine(maps, &mut context)?, &mut context)?, people)
            }
        };
        check_size(&file.map)?;
        place_loose(&mut file);
        // The map's own description says how absent edges count, and the editor has no other way.
        let notes = context.notes().iter().map(|note| &note.kind);
        let notes = notes.filter(|kind| !matches!(kind, NoteKind::AbsentEdges { .. }));
        loaded.notes.splice(0..0, notes.map(ToString::to_string));
        Ok(Snapshot { text: to_text(&file)?, people })
    }
}
