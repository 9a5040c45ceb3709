//! The files that commands write. Each is checked before the work, so that nothing is lost.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use fcm_efs::inference::RuleBase;
use fcm_io::native::Document;
use fcm_io::{Format, Input, ReadOptions, WeightRange};

use crate::console::Console;
use crate::failure::Failure;
use crate::interrupt;

/// What a file holds. One kind never replaces another without `--force`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Map,
    /// A workbook or an edge list that has more than the one map.
    Collection,
    Model,
    Forecaster,
    /// A stream's model, whose rows may be gone, so that it cannot be trained again.
    Checkpoint,
    Rules,
    Chart,
    Page,
}

/// A path that may be written.
#[derive(Clone, Copy)]
pub struct OutputFile<'a> {
    path: &'a Path,
}

impl<'a> OutputFile<'a> {
    /// Refuses a path that cannot be written, that is an input, or whose file would be missed.
    pub fn new(
        path: &'a Path,
        kind: Kind,
        inputs: &[&Path],
        console: &Console,
    ) -> Result<Self, Failure> {
        Self::resuming(path, kind, inputs, None, console)
    }

    /// As [`new`](Self::new), but a model may replace the one that it resumes.
    pub fn resuming(
        path: &'a Path,
        kind: Kind,
        inputs: &[&Path],
        resumed: Option<&Path>,
        console: &Console,
    ) -> Result<Self, Failure> {
        fcm_io::ensure_not_input(path, inputs.iter().copied())?;
        kind.check_extension(path)?;
        fcm_io::ensure_writable(path)?;
        let is_resumed = resumed.is_some_and(|resumed| fcm_io::is_same_file(path, resumed));
        if !console.is_forced() && !is_resumed && has_content(path) {
            kind.check_replaces(Kind::of(path)).map_err(|why| Failure::at(path.display(), why))?;
        }
        Ok(Self { path })
    }

    pub fn path(self) -> &'a Path {
        self.path
    }

    pub fn write(self, bytes: &[u8]) -> Result<(), Failure> {
        Ok(interrupt::replace_file(self.path, bytes)?)
    }

    /// Writes what a serialiser gave, or names this file in its error.
    pub fn save(self, bytes: fcm_io::Result<Vec<u8>>) -> Result<(), Failure> {
        self.write(&bytes.map_err(|error| error.within(self.path.display()))?)
    }
}

impl Kind {
    /// Goes by the content. `None` for a table of data, and all else that fcm does not write.
    fn of(path: &Path) -> Option<Self> {
        // Joined, so that a file named `-` is not taken for standard input.
        let open = || Input::open(&Path::new(".").join(path));
        if let Ok(document) = open().and_then(Document::open) {
            return match document.kind()?.as_str() {
                "map" => Some(Self::Map),
                kind if fcm_tasks::Model::is_kind(kind) => Some(Self::Model),
                fcm_tasks::forecast::KIND => Some(Self::Forecaster),
                fcm_tasks::stream::KIND => Some(Self::Checkpoint),
                _ => None,
            };
        }
        let rules = || {
            let text = open().and_then(Document::open_or_text).ok()?.err()?;
            text.parse::<RuleBase>().ok().map(|_| Self::Rules)
        };
        let map = || {
            let options = ReadOptions { weights: WeightRange::Any, ..ReadOptions::default() };
            let loaded = fcm_io::read_map(open().ok()?, &options).ok()?;
            Some(if loaded.sheet.is_some() { Self::Collection } else { Self::Map })
        };
        Self::by_first_bytes(path).or_else(rules).or_else(map)
    }

    fn by_first_bytes(path: &Path) -> Option<Self> {
        let mut head = Vec::new();
        File::open(path).ok()?.take(512).read_to_end(&mut head).ok()?;
        let text = String::from_utf8_lossy(&head).trim_start().to_lowercase();
        let has_tag = |tag| text.starts_with('<') && text.contains(tag);
        if has_tag("<html") {
            Some(Self::Page)
        } else if head.starts_with(b"\x89PNG") || has_tag("<svg") {
            Some(Self::Chart)
        } else {
            (text.starts_with("digraph") || has_tag("<graphml")).then_some(Self::Map)
        }
    }

    /// A model under a table's name would be opened as a table, also by fcm.
    fn check_extension(self, path: &Path) -> Result<(), Failure> {
        let (form, ending) = match self {
            Self::Model | Self::Forecaster | Self::Checkpoint => ("JSON", "json"),
            Self::Rules => ("text", "txt"),
            Self::Map | Self::Collection | Self::Chart | Self::Page => return Ok(()),
        };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_foreign = Format::from_path(path).is_some_and(|format| format != Format::Json)
            || ["xls", "ods", "arff", "parquet", "gz", "svg", "png"].contains(&&*extension);
        if !is_foreign {
            return Ok(());
        }
        let (path, name) = (path.display(), self.name());
        Err(Failure::Usage(format!("-o {path}: {name} is saved as {form}, so end it in .{ending}")))
    }

    fn check_replaces(self, existing: Option<Self>) -> Result<(), String> {
        let advice = "choose another name, or replace it with --force";
        match existing {
            Some(Self::Checkpoint) if self == Self::Checkpoint => Err(format!(
                "this holds a trained stream model; go on from it with --resume, {advice}"
            )),
            Some(kind) if kind == self => Ok(()),
            Some(kind) => Err(format!("this holds {}, not {}; {advice}", kind.name(), self.name())),
            None => Err(format!("this file exists, and does not hold {}; {advice}", self.name())),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Map => "a map",
            Self::Collection => "several sheets or maps",
            Self::Model => "a fitted model",
            Self::Forecaster => "a forecaster",
            Self::Checkpoint => "a stream model",
            Self::Rules => "a rule base",
            Self::Chart => "a chart",
            Self::Page => "a web page",
        }
    }
}

fn has_content(path: &Path) -> bool {
    !fcm_io::is_open_stream(path) && path.metadata().is_ok_and(|data| data.len() > 0)
}
