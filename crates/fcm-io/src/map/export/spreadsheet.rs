//! Matrices and edge lists, in text and in workbooks.

use fcm_core::{Map, Matrix, Weights};

use super::loss::table_names;
use crate::{Error, Result, WordScale, limits, spreadsheet_text};

#[derive(Clone, Copy)]
enum Cell<'a> {
    Text(&'a str),
    Number(f64),
    Blank,
}

/// A workbook takes 27 bytes for a 0, so a matrix of more concepts has blanks in their place.
const MOST_CONCEPTS_WITH_ZEROS: usize = 1000;

type Rows<'a> = Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>;

pub(super) fn matrix_text(map: &Map, matrix: &Matrix, separator: u8) -> Result<Vec<u8>> {
    text(matrix_rows(&table_names(map.labels(), false), matrix, true)?, separator)
}

pub(super) fn matrix_workbook(map: &Map, weights: &Weights) -> Result<Vec<u8>> {
    let names = table_names(map.labels(), false);
    let sheets = weights.part_names().iter().zip(weights.parts());
    let has_zeros = names.len() <= MOST_CONCEPTS_WITH_ZEROS;
    let filled = |part: &Matrix| if has_zeros { names.len().pow(2) } else { part.edge_count() };
    let sheets = sheets.map(|(&sheet, part)| Ok((sheet, matrix_rows(&names, part, has_zeros)?)));
    workbook(sheets.collect::<Result<_>>()?, weights.parts().into_iter().map(filled).sum())
}

pub(super) fn edges_text(map: &Map, separator: u8) -> Result<Vec<u8>> {
    text(edge_rows(&table_names(map.labels(), true), map)?, separator)
}

pub(super) fn edges_workbook(map: &Map) -> Result<Vec<u8>> {
    let edges: usize = map.lags().iter().map(|weights| weights.pairs().len()).sum();
    workbook(vec![("edges", edge_rows(&table_names(map.labels(), true), map)?)], 3 * edges)
}

fn matrix_rows<'a>(names: &'a [String], matrix: &'a Matrix, has_zeros: bool) -> Result<Rows<'a>> {
    let cells = (names.len() + 1).saturating_pow(2);
    limits::check("cells in a matrix (an edge list has fewer)", cells, limits::TABLE_CELLS)?;
    // Without a word in the corner, names that are numbers would be read as weights.
    let words = WordScale::default();
    let corner = if names.iter().all(|name| words.is_weight(name)) { "concept" } else { "" };
    let header = std::iter::once(corner).chain(names.iter().map(String::as_str)).map(Cell::Text);
    let mut edges = matrix.edges().peekable();
    let row = move |(from, name): (usize, &'a String)| {
        let mut cells =
            vec![if has_zeros { Cell::Number(0.0) } else { Cell::Blank }; names.len() + 1];
        cells[0] = Cell::Text(name);
        while let Some((_, to, weight)) = edges.next_if(|edge| edge.0 == from) {
            cells[to + 1] = Cell::Number(weight);
        }
        cells
    };
    Ok(Box::new(std::iter::once(header.collect()).chain(names.iter().enumerate().map(row))))
}

fn edge_rows<'a>(names: &'a [String], map: &'a Map) -> Result<Rows<'a>> {
    let part_names = map.lags()[0].part_names();
    if map.lags().iter().any(|weights| weights.part_names() != part_names) {
        return Err(Error::malformed("an edge list needs the same kind of weights in every lag"));
    }
    let has_lags = map.lags().len() > 1;
    let header: Vec<_> = [&["from", "to"], part_names, &["lag"][..usize::from(has_lags)]].concat();
    let width = header.len();

    // Concepts are ordered as they first appear. If the edges alone would change the order or
    // miss a concept, a row for each name comes first.
    let mut seen = 0;
    let mut ends = super::edges(map).flat_map(|edge| [edge.from, edge.to]);
    let is_in_order = ends.all(|concept| {
        seen += usize::from(concept == seen);
        concept < seen
    });
    let declared = if is_in_order && seen == names.len() { &[] } else { names };
    let declaration = move |name: &'a String| {
        (0..width).map(|column| Cell::Text(if column == 0 { name } else { "" })).collect()
    };
    let edge = move |edge: super::Edge| {
        let numbers = edge.parts.into_iter().chain(has_lags.then_some(edge.lag as f64));
        let ends = [edge.from, edge.to].map(|concept| Cell::Text(&names[concept]));
        ends.into_iter().chain(numbers.map(Cell::Number)).collect()
    };
    let header = std::iter::once(header.into_iter().map(Cell::Text).collect());
    Ok(Box::new(header.chain(declared.iter().map(declaration)).chain(super::edges(map).map(edge))))
}

fn text(rows: Rows<'_>, separator: u8) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    for (index, row) in rows.enumerate() {
        limits::check("rows in the table", index + 1, limits::TABLE_ROWS)?;
        let mut cells = row.into_iter().map(|cell| match cell {
            Cell::Text(text) => spreadsheet_text(text),
            Cell::Blank => "".into(),
            Cell::Number(0.0) => "0".into(),
            Cell::Number(number) if number.abs() > 1e-9 => number.to_string().into(),
            Cell::Number(number) => format!("{number:e}").into(),
        });
        cells.try_for_each(|cell| writer.write_field(cell.as_bytes())).map_err(Error::malformed)?;
        writer.write_record(None::<&[u8]>).map_err(Error::malformed)?;
    }
    let bytes = writer.into_inner().map_err(Error::malformed)?;
    limits::check("bytes in the file", bytes.len(), limits::FILE_BYTES)?;
    // Excel takes a file without a byte-order mark for a local code page, and garbles accents.
    Ok(if bytes.is_ascii() { bytes } else { ["\u{feff}".as_bytes(), &bytes].concat() })
}

#[cfg(not(feature = "workbook"))]
fn workbook(_: Vec<(&str, Rows<'_>)>, _: usize) -> Result<Vec<u8>> {
    Err(crate::FileProblem::NeedsFeature { format: "a workbook", feature: "workbook" }.into())
}

/// It is refused if it could not be read again. `cells` is about how many are filled.
#[cfg(feature = "workbook")]
fn workbook(sheets: Vec<(&str, Rows<'_>)>, cells: usize) -> Result<Vec<u8>> {
    const LEAST_CELL_BYTES: usize = 27;
    let check =
        |bytes| limits::check("bytes in the unpacked workbook", bytes, limits::WORKBOOK_BYTES);
    check(cells.saturating_mul(LEAST_CELL_BYTES))?;
    let write = || -> Result<Vec<u8>, rust_xlsxwriter::XlsxError> {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        for (name, rows) in sheets {
            // A large sheet's rows go through a temporary file, which a browser does not have.
            let sheet = match cells > 100_000 && cfg!(not(target_family = "wasm")) {
                true => workbook.add_worksheet_with_constant_memory()?,
                false => workbook.add_worksheet(),
            };
            sheet.set_name(name)?.set_column_width(0, 28)?.set_freeze_panes(1, 1)?;
            for (line, row) in (0..).zip(rows) {
                for (column, cell) in (0..).zip(row) {
                    match cell {
                        Cell::Text(text) => sheet.write_string(line, column, text)?,
                        Cell::Number(number) => sheet.write_number(line, column, number)?,
                        Cell::Blank => continue,
                    };
                }
            }
        }
        workbook.save_to_buffer()
    };
    let failure = |cause: &dyn std::fmt::Display| {
        Error::malformed(format!("a workbook cannot hold this map: {cause}"))
    };
    // The library panics if its temporary file cannot grow.
    let written = crate::table::contain::contained(write)
        .ok_or_else(|| failure(&"the folder for temporary files is full"))?;
    let bytes = written.map_err(|error| failure(&error))?;
    let archive =
        zip::ZipArchive::new(std::io::Cursor::new(&bytes)).map_err(|error| failure(&error))?;
    check(usize::try_from(archive.decompressed_size().unwrap_or(0)).unwrap_or(usize::MAX))?;
    Ok(bytes)
}
