//! Reads many maps: from files, folders, a workbook's sheets or an edge list's `map` column.

use std::path::{Path, PathBuf};

use fcm_core::{Map, Weights, name_key};
use sha2::{Digest, Sha256};

use crate::error::{Within, quoted_list};
use crate::grid::{PART_SHEETS, aligned};
use crate::read::Reader;
use crate::{Error, Input, LoadedMap, MapFile, ReadOptions, Result, TextOptions, limits};

/// The key of [`Details::info`](crate::Details::info) that marks a map as combined from others.
pub const COMBINED: &str = "combined from";
/// In a folder, such a file is read or refused, so that nobody is left out for their format.
const EXTENSIONS: [&str; 13] = [
    "csv", "tsv", "xlsx", "xlsm", "xlsb", "xls", "ods", "numbers", "parquet", "gz", "mmp", "json",
    "graphml",
];
/// Such a file may as well be a read-me, so its content decides.
const TEXT_EXTENSIONS: [&str; 2] = ["txt", "dat"];

/// Maps that have been read.
#[derive(Clone, Debug, Default)]
pub struct LoadedMaps {
    /// Each with a name of its own: its file's without the extension, or its sheet's.
    pub maps: Vec<(String, MapFile)>,
    /// Each file that was read, with its SHA-256.
    pub files: Vec<(PathBuf, String)>,
    /// Whatever the reader skipped or assumed, for the user to see.
    pub notes: Vec<String>,
    text: TextOptions,
}

/// Reads every map in some files and folders. One that cannot be read ends it, and is named.
///
/// In a folder, files are taken by their extension, in the order of their names, except those in `skipped`.
/// Files whose names end in `_lower`, `_mode` and `_upper` make one map, also in a folder of their own.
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
    let (mut all, mut files) = (LoadedMaps { text, ..LoadedMaps::default() }, Vec::new());
    let reader = Reader::new(options)?;
    let is_table_of_weights = |path: &Path| {
        Input::open(path).is_ok_and(|input| reader.looks_like_map(input.with_text_options(text)))
    };
    for path in paths {
        match path.is_dir() {
            true => files.extend(
                list(path, skipped, &is_table_of_weights, &mut all.notes)
                    .within(path.display())?
                    .into_iter()
                    .map(|own| (own, true)),
            ),
            false => files.push((path.clone(), false)),
        }
    }
    files.retain(|(path, _)| !reader.leaves_out(&stem(path)));
    limits::check("files", files.len(), limits::MAPS)?;
    let real: Vec<_> =
        files.iter().map(|own| own.0.canonicalize().unwrap_or(own.0.clone())).collect();
    if let Some(at) = (0..real.len()).find(|&at| real[..at].contains(&real[at])) {
        return Err(Error::malformed("this file is given twice, and would count twice")
            .within(files[at].0.display()));
    }
    let sibling = |path: &Path, wanted: usize| {
        let stem = part(path)?.0;
        files
            .iter()
            .map(|own| &own.0)
            .find(|own| own.parent() == path.parent() && part(own) == Some((stem.clone(), wanted)))
    };
    for (path, is_listed) in &files {
        match [0, 1, 2].map(|own| sibling(path, own)) {
            parts @ [Some(lower), _, Some(_)] if lower == path => {
                all.add_parts(parts.into_iter().flatten(), &reader)?
            }
            [Some(_), _, Some(_)] => {}
            _ => all.add(path, *is_listed, files.len() == 1, &reader)?,
        }
        limits::check("maps", all.maps.len(), limits::MAPS)?;
    }
    reader.check_names_were_found()?;
    if all.maps.is_empty() {
        return Err(Error::malformed(
            "there is no map to read; a folder's aggregates are skipped unless they are named",
        ));
    }
    let mut maps: Vec<_> = all.maps.iter_mut().map(|(_, file)| &mut file.map).collect();
    all.notes.splice(0..0, options.weights.rescale(&mut maps)?);
    all.tell_apart()?;
    Ok(all)
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl LoadedMaps {
    /// Opens a file, and keeps its checksum.
    pub fn open(&mut self, path: &Path) -> Result<Input> {
        let input = Input::open(path)?;
        let (name, bytes) = (input.name.clone(), input.into_bytes()?);
        self.files.push((path.to_owned(), checksum(&bytes)));
        Ok(Input::from_bytes(name, bytes).with_text_options(self.text))
    }

    /// Gives each map a name of its own. One that repeats both a name and a map is one person, saved twice.
    fn tell_apart(&mut self) -> Result<()> {
        let names: Vec<_> = self.maps.iter().map(|own| own.0.clone()).collect();
        let stem = |name: &str| {
            name_key(
                name.rsplit_once(" (")
                    .filter(|own| own.1.trim_end_matches(')').parse::<u8>().is_ok())
                    .map_or(name, |own| own.0),
            )
        };
        let stems: Vec<_> = names.iter().map(|own| stem(own)).collect();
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
            if let repeats @ 1.. = names[..at].iter().filter(|own| *own == name).count() {
                self.notes.insert(0, format!("another map is also named {name:?}, and both count"));
                self.maps[at].0 = format!("{name} #{}", repeats + 1);
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, is_listed: bool, is_alone: bool, reader: &Reader) -> Result<()> {
        let maps = reader.read_every(self.open(path)?, is_alone).within(path.display())?;
        let (stem, options) = (stem(path), reader.options);
        let is_chosen = options.sheet.is_some() || (is_alone && !options.skipped_sheets.is_empty());
        let is_named_by_sheet = maps.len() > 1 || is_chosen;
        for LoadedMap { file, sheet, notes, .. } in maps {
            let (place, name) = match sheet.filter(|_| is_named_by_sheet) {
                Some(sheet) => (
                    format!("{} ({sheet})", path.display()),
                    if is_alone { sheet } else { format!("{stem}: {sheet}") },
                ),
                None => (path.display().to_string(), stem.clone()),
            };
            self.notes.extend(notes.iter().map(|own| format!("{place}: {own}")));
            if is_listed && file.details.info.contains_key(COMBINED) {
                self.notes
                    .push(format!("{place} was itself combined from maps, so it was skipped"));
            } else {
                self.maps.push((name, file));
            }
        }
        Ok(())
    }

    fn add_parts<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a PathBuf>,
        reader: &Reader,
    ) -> Result<()> {
        let (mut first, mut parts) = (None::<(&Path, Map)>, Vec::new());
        for path in paths {
            let loaded = reader.read_one(self.open(path)?).within(path.display())?;
            self.notes.extend(loaded.notes.iter().map(|own| format!("{}: {own}", path.display())));
            parts.push(
                aligned(
                    &loaded.file.map,
                    &first.get_or_insert_with(|| (path, loaded.file.map.clone())).1,
                )
                .within(path.display())?,
            );
        }
        let Some((path, lower)) = first else { return Ok(()) };
        let map = Map::new(lower.into_parts().0, Weights::from_parts(parts).into_iter().collect())
            .within(path.display())?;
        self.maps.push((part(path).map(|own| own.0).unwrap_or_default(), MapFile::new(map)));
        Ok(())
    }
}

/// A file's name without its extension, or its two if it is compressed.
fn stem(path: &Path) -> String {
    let once = Path::new(path.file_stem().unwrap_or_default());
    let stem = if has_extension(path, &["gz"]) { once.file_stem() } else { None };
    stem.unwrap_or(once.as_os_str()).display().to_string()
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The name of the map that a file is a part of, and which part.
fn part(path: &Path) -> Option<(String, usize)> {
    let stem = stem(path);
    let (name, last) = stem.rsplit_once(['_', '-', ' '])?;
    Some((name.to_owned(), PART_SHEETS.iter().position(|own| own.eq_ignore_ascii_case(last))?))
}

fn list(
    folder: &Path,
    skipped: &[&Path],
    is_table_of_weights: &dyn Fn(&Path) -> bool,
    notes: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let skipped: Vec<_> = skipped.iter().filter_map(|own| own.canonicalize().ok()).collect();
    let is_map = |path: &Path| {
        has_extension(path, &EXTENSIONS)
            || (has_extension(path, &TEXT_EXTENSIONS) && is_table_of_weights(path))
    };
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for path in entries(folder)?
        .into_iter()
        .filter(|own| !own.canonicalize().is_ok_and(|own| skipped.contains(&own)))
    {
        let mut found =
            if path.is_dir() { entries(&path).within(path.display())? } else { vec![path.clone()] };
        found.retain(|own| is_map(own) && (*own == path || part(own).is_some()));
        others.extend(
            found.is_empty().then(|| path.file_name().unwrap_or_default().display().to_string()),
        );
        files.extend(found);
    }
    notes.extend((!others.is_empty()).then(|| {
        format!(
            "{}: these are not named as maps are, so they were skipped: {}",
            folder.display(),
            quoted_list(&others)
        )
    }));
    if files.is_empty() {
        Err(Error::malformed(format!(
            "the folder has no file that ends in {}",
            EXTENSIONS.join(", ")
        )))
    } else {
        Ok(files)
    }
}

/// Sorted, without hidden files and the locks that office programs leave.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut all = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    all.retain(|own| {
        !own.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '~'])
    });
    all.sort();
    Ok(all)
}
