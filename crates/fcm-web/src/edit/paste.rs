//! Cells that were copied in a spreadsheet.

use std::collections::{BTreeMap, HashMap};

use fcm_core::{Map, Matrix, Weights};
use fcm_io::{Input, LoadedMap, MapFile, ReadOptions, read_map};
use fcm_plot::numbers::counted;
use fcm_tasks::layout::place_loose;

use super::edges::has_weight;
use super::{Draft, weight};
use crate::document::check_size;
use crate::{Error, Result};

/// Each weight's parts by its cause and effect. An edge that is to go has none.
type Cells = BTreeMap<(usize, usize), Vec<f64>>;

pub(super) fn paste(
    draft: &mut Draft,
    text: &str,
    at: Option<[String; 2]>,
    lag: usize,
) -> Result<()> {
    if has_names(text) {
        return paste_named(draft, text, lag);
    }
    let [from, to] = at.ok_or(Error::NoNames)?;
    let cell =
        |text: &str| if text.trim().is_empty() { Ok(Vec::new()) } else { weight::parse(text) };
    // A reader of CSV would skip the empty line that a blank cell of one column is.
    let rows = text.lines().map(|line| line.split('\t').map(cell).collect::<Result<Vec<_>>>());
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let file = draft.file()?;
    let (top, left) = (file.map.index_of(&from)?, file.map.index_of(&to)?);
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    if (top + rows.len()).max(left + width) > file.map.size() {
        return Err(Error::PastMatrix);
    }
    let row = |(from, row)| (left..).zip(row).map(move |(to, parts)| ((from, to), parts));
    let cells: Cells = (top..).zip(rows).flat_map(row).collect();
    weight::check_range(&file.map, cells.values().flatten().copied())?;
    write(file, lag, cells)
}

/// Whether the first row is mostly words, or numbers the concepts.
fn has_names(text: &str) -> bool {
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let cells = first.split('\t').filter(|cell| !cell.trim().is_empty());
    let (weights, words): (Vec<_>, Vec<_>) = cells.partition(|cell| weight::parse(cell).is_ok());
    words.len() > weights.len() || first.starts_with("\t1\t2")
}

fn paste_named(draft: &mut Draft, text: &str, first_lag: usize) -> Result<()> {
    let options = ReadOptions { weight_words: weight::SCALE.clone(), ..ReadOptions::default() };
    let LoadedMap { file: pasted, listed, notes, .. } =
        read_map(Input::from_bytes("the pasted cells", text), &options)?;
    check_size(&pasted.map)?;
    let map = draft.file.as_ref().map(|file| &file.map);
    let find = |label| map.filter(|map| !map.matches(label).is_empty()).map(|map| map.find(label));
    let known = pasted.map.labels().iter().map(|label| find(label).transpose());
    let known = known.collect::<Result<Vec<_>, _>>()?;
    let mut places = Vec::new();
    for (label, known) in pasted.map.labels().iter().zip(&known) {
        places.push(known.map_or_else(|| draft.add_concept(label), Ok)?);
    }

    let (file, pasted_index) =
        (draft.file()?, HashMap::<_, usize>::from_iter(places.iter().copied().zip(0..)));
    let (mut set, mut removed) = (0, 0);
    for (lag, weights) in (first_lag..).zip(pasted.map.lags()) {
        let placed = |(from, to)| ((places[from], places[to]), weights.get(from, to));
        let mut cells: Cells = weights.pairs().into_iter().map(placed).collect();
        set += cells.len();
        // A matrix speaks of every pair among its concepts, and a list only of its rows.
        let is_spoken_of = |&(from, to): &(usize, usize)| {
            let Some((&from, &to)) = pasted_index.get(&from).zip(pasted_index.get(&to)) else {
                return false;
            };
            listed
                .as_ref()
                .is_none_or(|rows| rows.binary_search(&(lag - first_lag + 1, from, to)).is_ok())
        };
        let old = file.map.lags().get(lag.wrapping_sub(1)).map(Weights::pairs).unwrap_or_default();
        for pair in old.into_iter().filter(is_spoken_of) {
            removed += usize::from(cells.entry(pair).or_default().is_empty());
        }
        write(file, lag, cells)?;
    }
    place_loose(file);
    let added = known.iter().filter(|known| known.is_none()).count();
    let (added, set) = (counted(added, "new concept"), counted(set, "weight"));
    draft.notes.push(format!("pasted {added} and {set}, and removed {}", counted(removed, "edge")));
    draft.notes.extend(notes);
    Ok(())
}

/// Builds the lag anew, since setting many edges one by one would take time with their square.
fn write(file: &mut MapFile, lag: usize, cells: Cells) -> Result<()> {
    if !(1..=Map::MAX_LAG).contains(&lag) {
        return Err(Error::NoSuch("lag", lag));
    }
    let (concepts, mut lags) = file.map.clone().into_parts();
    lags.resize(lags.len().max(lag), Matrix::sparse(concepts.len(), [])?.into());
    let old = &lags[lag - 1];
    let mut all: Cells =
        old.pairs().into_iter().map(|(from, to)| ((from, to), old.get(from, to))).collect();
    let pairs: Vec<_> = cells.keys().copied().collect();
    all.extend(cells);
    all.retain(|_, parts| parts.iter().any(|&part| part != 0.0));

    let ranges = all.values().filter(|parts| parts.first() != parts.last());
    let count = ranges.map(Vec::len).max().unwrap_or(1);
    let matrix = |part: usize| {
        let of = |parts: &[f64]| match part {
            0 => parts[0],
            _ if part == count - 1 => parts[parts.len() - 1],
            _ => Weights::centre(parts),
        };
        Matrix::sparse(concepts.len(), all.iter().map(|(&(from, to), parts)| (from, to, of(parts))))
    };
    let matrices = (0..count).map(matrix).collect::<Result<_, _>>()?;
    lags.splice(lag - 1..lag, Weights::from_parts(matrices));
    file.map = Map::new(concepts, lags)?;
    for pair in pairs {
        if !has_weight(file, pair) {
            file.details.edges.remove(&pair);
        }
    }
    Ok(())
}
