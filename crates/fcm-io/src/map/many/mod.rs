//! Reads many maps: from files, folders, a workbook's sheets or an edge list's `map` column.

mod files;

use std::path::{Path, PathBuf};

use fcm_core::{Map, Weights, name_key};
use files::{MapPath, Source, stem};
use sha2::{Digest, Sha256};

use crate::error::Within;
use crate::map::grid::aligned;
use crate::map::read::{read_every, read_one};
use crate::map::request::Choices;
use crate::{Error, Input, LoadedMap, MapFile, ReadOptions, Result, TextOptions, limits};

/// The key of [`Details::info`](crate::Details::info) that marks a map as combined from others.
pub const COMBINED: &str = "combined from";

/// Maps that have been read.
#[derive(Clone, Debug, Default)]
pub struct LoadedMaps {
    /// Each with a name of its own: its file's without the extension, or its sheet's.
    pub maps: Vec<(String, MapFile)>,
    /// For each map, its [`LoadedMap::group`].
    pub groups: Vec<Option<String>>,
    /// Each file that was read, with its SHA-256.
    pub files: Vec<(PathBuf, String)>,
    /// Whatever the reader skipped or assumed, for the user to see.
    pub notes: Vec<String>,
    /// Whether any of them was an edge list.
    pub has_edge_lists: bool,
    text: TextOptions,
    /// Files that came as bytes, until they are opened.
    unopened: Vec<(PathBuf, Vec<u8>)>,
}

/// Reads every map in some files and folders. One that cannot be read ends it, and is named.
///
/// In a folder, files are taken by their extension, in the order of their names, except those in `skipped`.
/// Files whose names end in `_lower`, `_mode` and `_upper` make one map, also in a folder of their own.
///
/// # Errors
/// As for [`read_map`](crate::read_map), or if there is no map, or there are too many.
pub fn read_maps(
    paths: &[PathBuf],
    skipped: &[&Path],
    options: &ReadOptions,
) -> Result<LoadedMaps> {
    read_maps_with(paths, skipped, options, TextOptions::default())
}

/// As [`read_maps`], with an encoding or a separator for the text files.
pub fn read_maps_with(
    paths: &[PathBuf],
    skipped: &[&Path],
    options: &ReadOptions,
    text: TextOptions,
) -> Result<LoadedMaps> {
    let mut all = LoadedMaps { text, ..LoadedMaps::default() };
    let choices = Choices::new(options)?;
    let files = files::find(paths, skipped, &choices, text, &mut all.notes)?;
    all.read(&files, &choices)
}

/// As [`read_maps_with`], for files that are in memory, each with its name.
pub fn read_maps_among(
    files: Vec<(PathBuf, Vec<u8>)>,
    options: &ReadOptions,
    text: TextOptions,
) -> Result<LoadedMaps> {
    limits::check("files", files.len(), limits::MAPS)?;
    let choices = Choices::new(options)?;
    let named = files.iter().map(|(path, _)| MapPath { path: path.clone(), is_from_folder: false });
    let paths: Vec<_> = named.filter(|file| !file.is_left_out(&choices)).collect();
    LoadedMaps { text, unopened: files, ..LoadedMaps::default() }.read(&paths, &choices)
}

/// As [`read_maps`], for every map of one input, such as an edge list with a `map` column.
pub fn read_maps_in(input: Input, options: &ReadOptions) -> Result<LoadedMaps> {
    let (mut all, choices, name) =
        (LoadedMaps::default(), Choices::new(options)?, input.name.clone());
    let maps = read_every(&choices, input, true).within(&name)?;
    all.add_maps(maps, &MapPath { path: name.into(), is_from_folder: false }, true, options);
    limits::check("maps", all.maps.len(), limits::MAPS)?;
    all.finish(&choices)
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl LoadedMaps {
    /// Opens a file, and keeps its checksum.
    pub fn open(&mut self, path: &Path) -> Result<Input> {
        let (name, bytes) = match self.unopened.iter().position(|(name, _)| name == path) {
            Some(at) => (path.display().to_string(), self.unopened.remove(at).1),
            None => {
                let input = Input::open(path)?;
                (input.name.clone(), input.into_bytes()?)
            }
        };
        self.files.push((path.to_owned(), checksum(&bytes)));
        Ok(Input::from_bytes(name, bytes).with_text_options(self.text))
    }

    fn read(mut self, files: &[MapPath], choices: &Choices) -> Result<Self> {
        for source in files::sources(files) {
            match source {
                Source::Whole(file) => self.add(file, files.len() == 1, choices)?,
                Source::Parts { name, paths } => self.add_parts(name, &paths, choices)?,
            }
            limits::check("maps", self.maps.len(), limits::MAPS)?;
        }
        self.finish(choices)
    }

    fn finish(mut self, choices: &Choices) -> Result<Self> {
        choices.check_names_were_found()?;
        if self.maps.is_empty() {
            return Err(Error::malformed(
                "there is no map to read; a folder's aggregates are skipped unless they are named",
            ));
        }
        let mut maps: Vec<_> = self.maps.iter_mut().map(|(_, file)| &mut file.map).collect();
        self.notes.splice(0..0, choices.options.weights.rescale(&mut maps)?);
        self.tell_apart().map(|()| self)
    }

    /// Gives each map a name of its own. One that repeats both a name and a map is one person, saved twice.
    fn tell_apart(&mut self) -> Result<()> {
        let names: Vec<_> = self.maps.iter().map(|(name, _)| name.clone()).collect();
        let stems: Vec<_> = names.iter().map(|name| name_key(without_copy_number(name))).collect();
        for (at, name) in names.iter().enumerate() {
            let twin = (0..at)
                .find(|&other| self.maps[other].1.map == self.maps[at].1.map)
                .map(|other| (&names[other], stems[other] == stems[at]));
            match twin {
                Some((other, true)) => {
                    return Err(Error::malformed(format!(
                        "{other:?} and {name:?} are one map, saved twice, and would count twice; remove one"
                    )));
                }
                Some((other, false)) => self
                    .notes
                    .insert(0, format!("{other:?} and {name:?} are the same map, and both count")),
                None => {}
            }
            if let repeats @ 1.. = names[..at].iter().filter(|other| *other == name).count() {
                self.notes.insert(0, format!("another map is also named {name:?}, and both count"));
                self.maps[at].0 = format!("{name} #{}", repeats + 1);
            }
        }
        Ok(())
    }

    fn add(&mut self, file: &MapPath, is_alone: bool, choices: &Choices) -> Result<()> {
        let maps =
            read_every(choices, self.open(&file.path)?, is_alone).within(file.path.display())?;
        self.add_maps(maps, file, is_alone, choices.options);
        Ok(())
    }

    fn add_maps(
        &mut self,
        maps: Vec<LoadedMap>,
        file: &MapPath,
        is_alone: bool,
        options: &ReadOptions,
    ) {
        let (MapPath { path, is_from_folder }, stem) = (file, stem(&file.path));
        let is_chosen = options.sheet.is_some() || (is_alone && !options.skipped_sheets.is_empty());
        let is_named_by_sheet = maps.len() > 1 || is_chosen;
        for LoadedMap { file, sheet, group, notes, listed, .. } in maps {
            self.has_edge_lists |= listed.is_some();
            let (place, name) = match sheet.filter(|_| is_named_by_sheet) {
                Some(sheet) => (
                    format!("{} ({sheet})", path.display()),
                    if is_alone { sheet } else { format!("{stem}: {sheet}") },
                ),
                None => (path.display().to_string(), stem.clone()),
            };
            self.notes.extend(notes.iter().map(|note| format!("{place}: {note}")));
            if *is_from_folder && file.details.info.contains_key(COMBINED) {
                self.notes
                    .push(format!("{place} was itself combined from maps, so it was skipped"));
            } else {
                self.maps.push((name, file));
                self.groups.push(group);
            }
        }
    }

    fn add_parts(&mut self, name: String, paths: &[&Path], choices: &Choices) -> Result<()> {
        let (mut first, mut parts) = (None::<Map>, Vec::new());
        for path in paths {
            let LoadedMap { file, notes, .. } =
                read_one(choices, self.open(path)?).within(path.display())?;
            self.notes.extend(notes.iter().map(|note| format!("{}: {note}", path.display())));
            let first = first.get_or_insert_with(|| file.map.clone());
            parts.push(aligned(&file.map, first).within(path.display())?);
        }
        let Some(lower) = first else { return Ok(()) };
        let map = Map::new(lower.into_parts().0, Weights::from_parts(parts).into_iter().collect());
        self.maps.push((name, MapFile::new(map.within(paths[0].display())?)));
        self.groups.push(None);
        Ok(())
    }
}

/// `Ann` for `Ann (2)`, as a second download is named.
fn without_copy_number(name: &str) -> &str {
    match name.rsplit_once(" (") {
        Some((stem, number)) if number.trim_end_matches(')').parse::<u8>().is_ok() => stem,
        _ => name,
    }
}
