//! Finds the files that hold a panel's maps.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{Within, quoted_list};
use crate::map::grid::PART_SHEETS;
use crate::map::read::looks_like_map;
use crate::map::request::Choices;
use crate::{Error, Input, Result, TextOptions, limits};

/// In a folder, such a file is read.
const EXTENSIONS: [&str; 12] =
    ["csv", "tsv", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "gz", "mmp", "json", "graphml"];
/// Such a file is refused, so that nobody is left out for their format.
const UNREAD_EXTENSIONS: [&str; 3] = ["numbers", "gexf", "gml"];
/// Such a file may as well be a read-me, so its content decides.
const TEXT_EXTENSIONS: [&str; 2] = ["txt", "dat"];

pub(super) struct MapPath {
    pub(super) path: PathBuf,
    /// Whether the user named only its folder.
    pub(super) is_from_folder: bool,
}

/// What is read as one.
pub(super) enum Source<'a> {
    Whole(&'a MapPath),
    /// The files of a map with ranges, lowest first.
    Parts {
        name: String,
        paths: Vec<&'a Path>,
    },
}

impl MapPath {
    pub(super) fn is_left_out(&self, choices: &Choices) -> bool {
        choices.leaves_out(&stem(&self.path)) || choices.leaves_out(&file_name(&self.path))
    }
}

/// The files among `paths` and in its folders, except those that the user leaves out.
pub(super) fn find(
    paths: &[PathBuf],
    skipped: &[&Path],
    choices: &Choices,
    text: TextOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<MapPath>> {
    let holds_weights = |path: &Path| {
        Input::open(path).is_ok_and(|input| looks_like_map(choices, input.with_text_options(text)))
    };
    let is_map = |path: &Path| {
        has_extension(path, &EXTENSIONS)
            || has_extension(path, &UNREAD_EXTENSIONS)
            || (has_extension(path, &TEXT_EXTENSIONS) && holds_weights(path))
    };
    let mut files = Vec::new();
    for path in paths {
        let is_from_folder = path.is_dir();
        let found = match is_from_folder {
            true => list(path, skipped, &is_map, notes).within(path.display())?,
            false => vec![path.clone()],
        };
        files.extend(found.into_iter().map(|path| MapPath { path, is_from_folder }));
    }
    files.retain(|file| !file.is_left_out(choices));
    limits::check("files", files.len(), limits::MAPS)?;
    check_distinct(&files)?;
    Ok(files)
}

/// Joins the files `X_lower`, `X_mode` and `X_upper` of one folder.
pub(super) fn sources(files: &[MapPath]) -> Vec<Source<'_>> {
    let mut sources = Vec::new();
    for file in files {
        let Some((name, _)) = part(&file.path) else {
            sources.push(Source::Whole(file));
            continue;
        };
        let sibling = |wanted: usize| {
            files.iter().map(|other| other.path.as_path()).find(|other| {
                other.parent() == file.path.parent() && part(other) == Some((name.clone(), wanted))
            })
        };
        match [0, 1, 2].map(sibling) {
            parts @ [Some(lower), _, Some(_)] if lower == file.path => {
                sources.push(Source::Parts { name, paths: parts.into_iter().flatten().collect() });
            }
            [Some(_), _, Some(_)] => {}
            _ => sources.push(Source::Whole(file)),
        }
    }
    sources
}

/// A file's name without its extension, or its two if it is compressed.
pub(super) fn stem(path: &Path) -> String {
    let once = Path::new(path.file_stem().unwrap_or_default());
    let stem = if has_extension(path, &["gz"]) { once.file_stem() } else { None };
    stem.unwrap_or(once.as_os_str()).display().to_string()
}

fn check_distinct(files: &[MapPath]) -> Result<()> {
    let mut seen = HashSet::new();
    for MapPath { path, .. } in files {
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            let message = "this file is given twice, and would count twice";
            return Err(Error::malformed(message).within(path.display()));
        }
    }
    Ok(())
}

/// A folder's maps. Of its subfolders, only the parts of maps with ranges count.
fn list(
    folder: &Path,
    skipped: &[&Path],
    is_map: &dyn Fn(&Path) -> bool,
    notes: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let skipped: Vec<_> = skipped.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_skipped = |path: &Path| path.canonicalize().is_ok_and(|real| skipped.contains(&real));
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for entry in entries(folder)?.into_iter().filter(|entry| !is_skipped(entry)) {
        let mut found = match entry.is_dir() {
            true => entries(&entry).within(entry.display())?,
            false => vec![entry.clone()],
        };
        found.retain(|path| is_map(path) && (*path == entry || part(path).is_some()));
        if found.is_empty() {
            others.push(file_name(&entry));
        }
        files.extend(found);
    }
    if files.is_empty() {
        let extensions = EXTENSIONS.join(", ");
        return Err(Error::malformed(format!("the folder has no file that ends in {extensions}")));
    }
    if !others.is_empty() {
        let (folder, others) = (folder.display(), quoted_list(&others));
        notes.push(format!(
            "{folder}: these are not named as maps are, so they were skipped: {others}"
        ));
    }
    Ok(files)
}

/// Sorted, without hidden files and the locks that office programs leave.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut all = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    all.retain(|path| !file_name(path).starts_with(['.', '~']));
    all.sort();
    Ok(all)
}

/// The name of the map that a file is a part of, and which part.
fn part(path: &Path) -> Option<(String, usize)> {
    let stem = stem(path);
    let (name, last) = stem.rsplit_once(['_', '-', ' '])?;
    Some((name.to_owned(), PART_SHEETS.iter().position(|part| part.eq_ignore_ascii_case(last))?))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
