//! Reads a map in any format.

use fcm_core::{Concept, Map, Matrix};

use super::request::{Choices, Request, Wanted};
use super::{graphml, grid, json, mmp};
use crate::error::Within;
use crate::input::Content;
use crate::table::{self, Workbook, no_sheets};
use crate::{
    Error, Input, LoadedMap, MapFile, ReadOptions, Result, WeightRange, limits, native, xml,
};

/// Reads a map. The format is told from the content.
///
/// ```
/// use fcm_io::{Input, ReadOptions, read_map};
///
/// let input = Input::from_bytes("lake.csv", "from,to,weight\nFishing,Fish,-0.8\n");
/// let map = read_map(input, &ReadOptions::default())?.file.map;
/// assert_eq!(map.lags()[0].get(0, 1), [-0.8]);
/// # Ok::<(), fcm_io::Error>(())
/// ```
///
/// # Errors
/// If the file is damaged, too large or holds no map, or leaves a [`Doubt`](crate::Doubt) that the
/// options do not settle. The error names the file, the sheet and the cell.
pub fn read_map(input: Input, options: &ReadOptions) -> Result<LoadedMap> {
    let name = input.name.clone();
    let read = || -> Result<LoadedMap> {
        let choices = Choices::new(options)?;
        let mut loaded = read_one(&choices, input)?;
        choices.check_names_were_found()?;
        loaded.notes.extend(options.weights.rescale(&mut [&mut loaded.file.map])?);
        Ok(loaded)
    };
    read().within(name)
}

/// The map of these concepts and `(cause, effect, weight)` edges, whose weights are checked and scaled as a file's.
///
/// # Errors
/// For too many concepts, an edge that is given twice or has no such concept, or a weight out of range.
pub fn map_from_edges(
    names: &[String],
    edges: &[(usize, usize, f64)],
    weights: WeightRange,
) -> Result<LoadedMap> {
    Choices::new(&ReadOptions { weights, ..ReadOptions::default() })?;
    limits::check("concepts", names.len(), limits::CONCEPTS)?;
    let matrix = Matrix::sparse(names.len(), edges.iter().copied())?;
    let mut map = Map::new(Concept::numbered(names), vec![matrix.into()])?;
    for &(from, to, weight) in edges {
        let place = || format!("the edge from {:?} to {:?}", names[from], names[to]);
        weights.check(weight).map_err(|error| error.within(place()))?;
    }
    let notes = weights.rescale(&mut [&mut map])?.into_iter().collect();
    Ok(LoadedMap::new(MapFile::new(map), notes))
}

/// The map that was asked for, or else the first. Its weights are as written.
pub(super) fn read_one(choices: &Choices, input: Input) -> Result<LoadedMap> {
    let map = read(choices, input, Wanted::First, true)?.into_iter().next();
    map.ok_or_else(|| Error::malformed("every map is left out"))
}

/// The map that was asked for, or else every map. Their weights are as written.
pub(super) fn read_every(
    choices: &Choices,
    input: Input,
    is_only_file: bool,
) -> Result<Vec<LoadedMap>> {
    read(choices, input, Wanted::All, is_only_file)
}

/// Whether a text file holds a map, even a faulty one.
pub(super) fn looks_like_map(choices: &Choices, input: Input) -> bool {
    let size = input.size;
    let sheet = input.content().and_then(|content| table::read_text(content, size));
    sheet.is_ok_and(|sheet| grid::looks_like_map(&sheet, choices))
}

fn read(
    choices: &Choices,
    input: Input,
    usual: Wanted,
    is_only_table: bool,
) -> Result<Vec<LoadedMap>> {
    let options = choices.options;
    let wanted = options.sheet.as_deref().map_or(usual, Wanted::Named);
    let request = Request { choices, wanted, concepts: options.concepts.as_ref(), is_only_table };
    input.check_size()?;
    let size = input.size;
    match input.content()? {
        Content::Workbook(bytes) => {
            grid::read_workbook(Workbook::open(bytes)?.used_within(options.range), request)
        }
        Content::Json(_) | Content::Xml(_)
            if options.range.is_some() || options.transpose == Some(true) =>
        {
            Err(Error::malformed("this file is no table, so it cannot be cut or transposed"))
        }
        Content::Json(_) if options.sheet.is_some() => Err(no_sheets()),
        Content::Json(text) if native::is_native(&text)? => {
            Ok(vec![LoadedMap::new(json::read_map(&text)?, Vec::new())])
        }
        Content::Json(text) => Ok(vec![mmp::read_json(&text, options.weights)?]),
        Content::Xml(text) => read_xml(&text, request),
        text => grid::read_table(&table::read_text(text, size)?, request),
    }
}

fn read_xml(text: &str, request: Request) -> Result<Vec<LoadedMap>> {
    let (document, options) = (xml::parse(text)?, request.choices.options);
    let root = document.root_element();
    match root.tag_name().name() {
        "graphml" => graphml::read(root, request),
        _ if options.sheet.is_some() => Err(no_sheets()),
        name if name.eq_ignore_ascii_case("mentalmodeler") => {
            Ok(vec![mmp::read_xml(root, options.weights)?])
        }
        name => Err(Error::malformed(format!(
            "this XML holds <{name}>, and is neither GraphML nor a Mental Modeler map"
        ))),
    }
}
