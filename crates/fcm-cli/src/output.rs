//! The files that commands write. Each is checked before the work, so that nothing is lost.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use fcm_io::native::Document;
use fcm_io::{Format, Input};
use fcm_tasks::{FileKind, SavedFiles};

use crate::console::Console;
use crate::failure::Failure;
use crate::interrupt;

/// A path that may be written.
#[derive(Clone, Copy)]
pub struct OutputFile<'a> {
    path: &'a Path,
}

impl<'a> OutputFile<'a> {
    /// Refuses a path that cannot be written, that is an input, or whose file would be missed.
    pub fn new(
        path: &'a Path,
        kind: FileKind,
        inputs: &[&Path],
        console: &Console,
    ) -> Result<Self, Failure> {
        Self::resuming(path, kind, inputs, None, console)
    }

    /// As [`new`](Self::new), but a model may replace the one that it resumes.
    pub fn resuming(
        path: &'a Path,
        kind: FileKind,
        inputs: &[&Path],
        resumed: Option<&Path>,
        console: &Console,
    ) -> Result<Self, Failure> {
        check(path, kind, inputs, resumed, console.is_forced())?;
        Ok(Self { path })
    }

    pub fn path(self) -> &'a Path {
        self.path
    }

    pub fn write(self, bytes: &[u8]) -> Result<(), Failure> {
        Ok(interrupt::replace(self.path, || fcm_io::replace_file(self.path, bytes))?)
    }

    /// Writes a model, and its rows beside it.
    pub fn write_both(self, SavedFiles { model, rows }: &SavedFiles) -> Result<(), Failure> {
        Ok(interrupt::replace(self.path, || {
            fcm_io::replace_model_and_rows(self.path, model, rows)
        })?)
    }

    /// Writes what a serialiser gave, or names this file in its error.
    pub fn save(self, bytes: fcm_io::Result<Vec<u8>>) -> Result<(), Failure> {
        self.write(&bytes.map_err(|error| error.within(self.path.display()))?)
    }
}

pub fn check(
    path: &Path,
    kind: FileKind,
    inputs: &[&Path],
    resumed: Option<&Path>,
    is_forced: bool,
) -> Result<(), Failure> {
    fcm_io::ensure_not_input(path, inputs.iter().copied())?;
    check_extension(path, kind)?;
    fcm_io::ensure_writable(path)?;
    let is_resumed = resumed.is_some_and(|resumed| fcm_io::is_same_file(path, resumed));
    if !is_forced && !is_resumed && has_content(path) {
        check_replaces(path, kind)?;
    }
    if matches!(kind, FileKind::Forecaster | FileKind::Checkpoint) && !fcm_io::is_open_stream(path)
    {
        fcm_io::rows_paths(path)
            .iter()
            .try_for_each(|rows| check_rows_file(rows, inputs, is_forced))?;
    }
    Ok(())
}

/// Only a file that fcm saved gives way to a model's rows.
fn check_rows_file(path: &Path, inputs: &[&Path], is_forced: bool) -> Result<(), Failure> {
    fcm_io::ensure_not_input(path, inputs.iter().copied())?;
    fcm_io::ensure_writable(path)?;
    if !is_forced && has_content(path) && Input::open(path).and_then(Document::open).is_err() {
        let problem =
            "the model's rows would replace this file; choose another name, or add --force";
        return Err(Failure::at(path.display(), problem));
    }
    Ok(())
}

/// A model under a table's name would be opened as a table, also by fcm.
fn check_extension(path: &Path, kind: FileKind) -> Result<(), Failure> {
    let (form, ending) = match kind {
        FileKind::Model
        | FileKind::Forecaster
        | FileKind::Checkpoint
        | FileKind::Summary
        | FileKind::MaskedColumns
        | FileKind::Key => ("JSON", "json"),
        FileKind::Table if has_extension(path, &["csv", "tsv"]) => return Ok(()),
        FileKind::Table => ("text", "csv"),
        FileKind::Rules => ("text", "txt, .fis or .fll"),
        FileKind::Map | FileKind::Collection | FileKind::Chart | FileKind::Page => return Ok(()),
    };
    let is_foreign = Format::from_path(path).is_some_and(|format| format != Format::Json)
        || has_extension(path, &["xls", "ods", "arff", "parquet", "gz", "svg", "png", "pdf"]);
    if !is_foreign {
        return Ok(());
    }
    let path = path.display();
    Err(Failure::Usage(format!("-o {path}: {kind} is saved as {form}, so end it in .{ending}")))
}

/// What a file holds, if it is one that fcm writes.
pub fn kind_of(path: &Path) -> Option<FileKind> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(FileKind::HEAD).read_to_end(&mut head));
    // Joined, so that a file named `-` is not taken for standard input.
    FileKind::of(&head, || Input::open(&Path::new(".").join(path)))
}

/// One kind of file never replaces another without `--force`.
fn check_replaces(path: &Path, kind: FileKind) -> Result<(), Failure> {
    let why = match kind_of(path) {
        _ if kind == FileKind::Table => "this file exists;".into(),
        Some(FileKind::Checkpoint) if kind == FileKind::Checkpoint => {
            "this holds a trained stream model; go on from it with --resume,".into()
        }
        Some(existing) if existing == kind => return Ok(()),
        Some(existing) => format!("this holds {existing}, not {kind};"),
        None => format!("this file exists, and does not hold {kind};"),
    };
    Err(Failure::at(path.display(), why + " choose another name, or replace it with --force"))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|known| path.extension().unwrap_or_default().eq_ignore_ascii_case(known))
}

fn has_content(path: &Path) -> bool {
    !fcm_io::is_open_stream(path) && path.metadata().is_ok_and(|data| data.len() > 0)
}
