//! The one file that the server reads and writes.

use std::path::{Path, PathBuf};

use axum::http::StatusCode;
use fcm_io::native::Document;
use fcm_io::{
    Format, Input, LoadedMaps, ReadOptions, WeightRange, checksum, read_maps, read_maps_with,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{FileFormat, Reading, Result, Snapshot};

/// The file that `fcm edit` was given. It need not exist yet. A folder of maps is only read.
#[derive(Debug)]
pub struct GivenFile {
    /// Where it is.
    pub path: PathBuf,
    /// How it is read.
    pub reading: Reading,
    /// Replaces it, as [`fcm_io::replace_file`] does.
    pub write: fn(&Path, &[u8]) -> fcm_io::Result<()>,
}

#[derive(Default, Serialize)]
struct Content {
    snapshot: Snapshot,
    notes: Vec<String>,
    /// Empty if there is no such file yet.
    checksum: String,
    /// `None` if the editor must not write it.
    format: Option<FileFormat>,
    /// Whether writing the map alone would drop something, such as a title or another sheet.
    holds_more: bool,
}

impl GivenFile {
    /// Reads it as the page will, so that a fault shows before a browser opens. Gives whether it can be saved to.
    ///
    /// # Errors
    /// If it exists, and is no map that the editor takes.
    pub fn check(&self) -> Result<bool> {
        Ok(self.read()?.format.is_some())
    }

    /// The same however it was named, and whether it exists or not.
    pub(super) fn whole_path(&self) -> PathBuf {
        let absolute = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        let folder = absolute.parent().and_then(|folder| folder.canonicalize().ok());
        folder
            .zip(absolute.file_name())
            .map_or(absolute.clone(), |(folder, name)| folder.join(name))
    }

    pub(super) fn describe(&self) -> Value {
        let name = self.whole_path().file_name().unwrap_or_default().display().to_string();
        match self.read() {
            Ok(content) => json!({"name": name, "content": content}),
            Err(error) => json!({"name": name, "error": error.to_string()}),
        }
    }

    /// Gives the checksum that the file then has or, if that was not the `expected` one, that it has now.
    pub(super) fn save(&mut self, bytes: &[u8], expected: &str) -> (StatusCode, String) {
        let mut save = || {
            let found = self.bytes()?.map(|bytes| checksum(&bytes)).unwrap_or_default();
            if found != expected {
                return Ok((StatusCode::PRECONDITION_FAILED, found));
            }
            (self.write)(&self.path, bytes)?;
            // The file now has the settings that the user chose.
            self.reading.preset = None;
            Ok((StatusCode::OK, checksum(bytes)))
        };
        save().unwrap_or_else(|error: fcm_io::Error| (StatusCode::CONFLICT, error.to_string()))
    }

    fn bytes(&self) -> fcm_io::Result<Option<Vec<u8>>> {
        self.path.exists().then(|| Input::open(&self.path)?.into_bytes()).transpose()
    }

    fn format(&self, is_edge_list: bool) -> Option<FileFormat> {
        let format =
            FileFormat { extension: self.path.extension()?.to_str()?.into(), is_edge_list };
        format.resolve().map(|_| format)
    }

    fn read(&self) -> Result<Content> {
        if !self.path.exists() {
            return Ok(Content { format: self.format(false), ..Content::default() });
        }
        let Reading { options, text, .. } = &self.reading;
        let mut loaded = read_maps_with(std::slice::from_ref(&self.path), &[], options, *text)?;
        let snapshot = self.reading.snapshot(&mut loaded)?;
        let format =
            self.format(loaded.has_edge_lists).filter(|_| self.is_plainly_one_map(&loaded));
        let written_as = format.as_ref().and_then(FileFormat::resolve);
        let holds_more = written_as.is_some_and(|format| self.holds_more(format, &loaded));
        let checksum = loaded.files.pop().map(|(_, checksum)| checksum).unwrap_or_default();
        Ok(Content { snapshot, notes: loaded.notes, checksum, format, holds_more })
    }

    /// Writing would otherwise delete other maps, or turn a scale or a transposed matrix into something that the
    /// same flags would misread.
    fn is_plainly_one_map(&self, loaded: &LoadedMaps) -> bool {
        let options = ReadOptions { weights: WeightRange::Any, ..ReadOptions::default() };
        let plainly = || read_maps(std::slice::from_ref(&self.path), &[], &options);
        let has_no_other_meaning = self.reading.options.transpose != Some(true)
            && matches!(self.reading.options.weights, WeightRange::Unit | WeightRange::Any);
        has_no_other_meaning
            && self.path.is_file()
            && plainly().is_ok_and(
                |plain| matches!((&plain.maps[..], &loaded.maps[..]), ([a], [b]) if a.1 == b.1),
            )
    }

    fn holds_more(&self, format: Format, loaded: &LoadedMaps) -> bool {
        match format {
            Format::Json => Input::open(&self.path).and_then(Document::open).is_err(),
            // All of such a file is read, but for what the notes name.
            Format::Mmp => !loaded.notes.is_empty(),
            _ => !format
                .write(&loaded.maps[0].1)
                .is_ok_and(|bytes| checksum(&bytes) == loaded.files[0].1),
        }
    }
}
