//! Maps in tables: matrices and edge lists.

mod edge_list;
mod layout;
mod matrix;
mod roster;
mod unlabelled;

use fcm_core::{Concept, Map, Matrix, Weights, name_key};
use fcm_data::{Row, looks_like_number};
pub(crate) use roster::loose_key;

use crate::error::{Within, quoted, quoted_list};
use crate::table::{Sheet, Workbook};
use crate::{Error, LoadedMap, MapFile, ReadOptions, Result, limits};

/// The sheets that hold the parts of an interval or triangular map, lowest first.
pub(crate) const PART_SHEETS: [&str; 3] = ["lower", "mode", "upper"];

pub(crate) fn read_table(sheet: &Sheet, options: &ReadOptions) -> Result<LoadedMap> {
    if let Some(columns) = edge_list::Columns::find(&sheet.table) {
        return edge_list::read(sheet, &columns, options);
    }
    if options.sheet.is_some() {
        return Err(crate::read::no_sheets());
    }
    let mut notes = Vec::new();
    let map = matrix::read(sheet, options.weights, &mut notes)?;
    Ok(LoadedMap::new(MapFile::new(map), notes))
}

pub(crate) fn read_workbook(mut workbook: Workbook, options: &ReadOptions) -> Result<LoadedMap> {
    let sheets = workbook.visible_sheets();
    let whole_sheet = ReadOptions { sheet: None, weights: options.weights };
    let parts = PART_SHEETS.map(|part| sheets.iter().find(|name| name_key(name) == part));
    if options.sheet.is_none() && parts[0].is_some() && parts[2].is_some() {
        let mut loaded = read_parts(&mut workbook, parts.into_iter().flatten(), &whole_sheet)?;
        let skipped: Vec<_> = sheets.iter().filter(|name| !parts.contains(&Some(name))).collect();
        if !skipped.is_empty() {
            loaded.notes.push(format!(
                "these sheets are not lower, mode or upper, so they were skipped: {}",
                quoted_list(&skipped)
            ));
        }
        return Ok(loaded);
    }
    // In a workbook that is one long edge list, the choice is among that list's maps.
    let is_within_sheet = sheets.len() == 1
        && options.sheet.as_ref().is_some_and(|_| has_map_column(&mut workbook, &sheets[0]));
    let asked = options.sheet.as_deref().filter(|_| !is_within_sheet);
    let (name, sheet) = workbook.choose(asked, looks_like_map)?;
    let mut loaded = read_table(&sheet, if is_within_sheet { options } else { &whole_sheet })
        .within(format_args!("sheet {name:?}"))?;
    if sheets.len() > 1 {
        if asked.is_none() {
            loaded.is_first_of_several = true;
            loaded.notes.push(choice_note("sheet", &name, &sheets));
        }
        loaded.sheet = Some(name);
    }
    Ok(loaded)
}

/// Each map of an edge list with a `map` column, or else the table's one map.
pub(crate) fn read_tables(sheet: &Sheet, options: &ReadOptions) -> Result<Vec<LoadedMap>> {
    let columns = edge_list::Columns::find(&sheet.table);
    match columns.as_ref().map(|own| edge_list::split(sheet, own)).transpose()?.unwrap_or_default()
    {
        parts if parts.len() > 1 => parts.iter().map(|own| read_table(own, options)).collect(),
        _ => Ok(vec![read_table(sheet, options)?]),
    }
}

/// The maps of every sheet that looks like one.
pub(crate) fn read_sheets(mut workbook: Workbook, options: &ReadOptions) -> Result<Vec<LoadedMap>> {
    let (names, mut all, mut skipped) = (workbook.visible_sheets(), Vec::new(), Vec::new());
    let has = |part: usize| names.iter().any(|name| name_key(name) == PART_SHEETS[part]);
    for name in names.iter().filter(|_| !(has(0) && has(2))) {
        let sheet = workbook.read(name)?;
        if !looks_like_map(&sheet) {
            skipped.extend((!sheet.table.rows().is_empty()).then_some(name));
            continue;
        }
        let maps = read_tables(&sheet, options).within(format_args!("sheet {name:?}"))?;
        all.extend(
            maps.into_iter()
                .map(|own| LoadedMap { sheet: own.sheet.or(Some(name.clone())), ..own }),
        );
        limits::check("maps", all.len(), limits::MAPS)?;
    }
    let Some(first) = all.first_mut() else { return Ok(vec![read_workbook(workbook, options)?]) };
    first.notes.extend(workbook.hidden_note());
    first.notes.extend((!skipped.is_empty()).then(|| {
        format!("these other sheets hold no map, so they were skipped: {}", quoted_list(&skipped))
    }));
    Ok(all)
}

fn has_map_column(workbook: &mut Workbook, name: &str) -> bool {
    let columns = workbook.read(name).ok().and_then(|sheet| edge_list::Columns::find(&sheet.table));
    columns.is_some_and(|columns| columns.has_maps())
}

fn choice_note<S: AsRef<str>>(what: &str, chosen: &str, all: &[S]) -> String {
    format!("read {what} {} of {}: {}", quoted(chosen), all.len(), quoted_list(all))
}

/// Tells a map, even a faulty one, from a sheet of notes or of named scenarios.
fn looks_like_map(sheet: &Sheet) -> bool {
    let is_weights =
        |row: &Row| row.filled().count() > 1 && row.filled().all(|c| looks_like_number(c.1));
    is_labelled(sheet)
        || edge_list::Columns::find(&sheet.table).is_some()
        || sheet.table.rows().iter().any(is_weights)
}

pub(crate) fn is_labelled(sheet: &Sheet) -> bool {
    layout::labelled(sheet.table.rows()).is_some()
}

fn read_parts<'a>(
    workbook: &mut Workbook,
    names: impl Iterator<Item = &'a String>,
    options: &ReadOptions,
) -> Result<LoadedMap> {
    let (mut first, mut parts, mut notes) = (None::<Map>, Vec::new(), Vec::new());
    for name in names {
        let place = format!("sheet {name:?}");
        let loaded = read_table(&workbook.read(name)?, options).within(&place)?;
        let first = first.get_or_insert_with(|| loaded.file.map.clone());
        parts.push(aligned(&loaded.file.map, first).within(&place)?);
        notes.extend(loaded.notes.iter().map(|note| format!("{place}: {note}")));
    }
    let concepts: Vec<Concept> = first.map(|map| map.into_parts().0).unwrap_or_default();
    let map = Map::new(concepts, Weights::from_parts(parts).into_iter().collect())?;
    Ok(LoadedMap::new(MapFile::new(map), notes))
}

/// The weights of `part`, with its concepts in the order of `first`.
pub(crate) fn aligned(part: &Map, first: &Map) -> Result<Matrix> {
    let order: Vec<_> = part.labels().iter().map(|l| first.find(l)).collect::<Result<_, _>>()?;
    match part.lags() {
        [Weights::Crisp(matrix)] if part.size() == first.size() => {
            let edges = matrix.edges().map(|(from, to, weight)| (order[from], order[to], weight));
            Ok(Matrix::sparse(first.size(), edges)?)
        }
        _ => Err(Error::malformed("it must be a plain matrix of the same concepts as \"lower\"")),
    }
}
