//! Maps in tables: matrices and edge lists.

mod axes;
mod cells;
mod columns;
mod direction;
mod edge_list;
mod edges;
mod intuitionistic;
mod labelled;
mod layout;
mod matrix;
mod names;
mod parts;
mod roster;
mod sheets;
mod signs_only;
mod spare;
mod unlabelled;
mod unread;

use columns::Columns;
use fcm_core::{Map, Matrix, Weights};
use fcm_data::{Row, looks_like_number};
pub(crate) use names::r_name;
pub(crate) use roster::loose_key;
pub(crate) use sheets::read_workbook;

use crate::error::{quoted, quoted_list};
use crate::map::request::{Choices, Request, Wanted};
use crate::table::{Sheet, transposed};
use crate::{Error, LoadedMap, MapFile, Result, WordScale};

/// The sheets that hold the parts of an interval or triangular map, lowest first.
pub(crate) const PART_SHEETS: [&str; 3] = ["lower", "mode", "upper"];

/// The maps that are wanted of a table. There are none only if all are left out.
pub(crate) fn read_table(sheet: &Sheet, request: Request) -> Result<Vec<LoadedMap>> {
    let cut = request.choices.options.range.map(|range| range.cut(sheet)).transpose()?;
    read_cells(cut.as_ref().unwrap_or(sheet), request)
}

fn read_cells(sheet: &Sheet, request: Request) -> Result<Vec<LoadedMap>> {
    let Request { choices, wanted, .. } = request;
    let is_transposed = choices.options.transpose == Some(true);
    if let Some(columns) = Columns::find(sheet.table.rows(), choices) {
        if is_transposed {
            let message = "an edge list names its causes, so it cannot be transposed";
            return Err(Error::malformed(message));
        }
        return match edge_list::with_row_numbers_headed(sheet, &columns)? {
            Some(headed) => read_cells(&headed, request),
            None => edge_list::read(sheet, columns, request),
        };
    }
    if is_transposed {
        let turned = transposed(sheet)?;
        if let Some(columns) = Columns::find(turned.table.rows(), choices) {
            return edge_list::read(&turned, columns, request);
        }
    }
    if matches!(wanted, Wanted::Named(_)) {
        return Err(crate::table::no_sheets());
    }
    let mut notes = Vec::new();
    let map = matrix::read(sheet, choices, &mut notes)?;
    Ok(vec![LoadedMap::new(MapFile::new(map), notes)])
}

/// Tells a map, even a faulty one, from a table of notes or of named scenarios.
pub(crate) fn looks_like_map(sheet: &Sheet, choices: &Choices) -> bool {
    let cut = choices.options.range.and_then(|range| range.cut(sheet).ok());
    let (rows, words) = (cut.as_ref().unwrap_or(sheet).table.rows(), &choices.options.weight_words);
    let is_weights = |row: &Row| {
        row.filled().count() > 1
            && row.filled().all(|(_, text)| words.is_weight(text))
            && row.filled().any(|(_, text)| looks_like_number(text) || words.value(text).is_some())
    };
    layout::labelled(rows, words).is_some()
        || Columns::find(rows, choices).is_some()
        || rows.iter().any(is_weights)
}

pub(crate) fn is_labelled(sheet: &Sheet) -> bool {
    layout::labelled(sheet.table.rows(), &WordScale::default()).is_some()
}

/// The weights of `part`, with its concepts in the order of `first`.
pub(crate) fn aligned(part: &Map, first: &Map) -> Result<Matrix> {
    let order: Vec<_> = part.labels().iter().map(|l| first.find(l)).collect::<Result<_, _>>()?;
    match part.lags() {
        [Weights::Crisp(matrix)] if part.size() == first.size() => {
            let edges = matrix.edges().map(|(from, to, weight)| (order[from], order[to], weight));
            Ok(Matrix::sparse(first.size(), edges)?)
        }
        _ => Err(Error::malformed(
            "it must be a plain matrix of the same concepts as the first part",
        )),
    }
}

fn choice_note<S: AsRef<str>>(what: &str, chosen: &str, all: &[S]) -> String {
    format!("read {what} {} of {}: {}", quoted(chosen), all.len(), quoted_list(all))
}
