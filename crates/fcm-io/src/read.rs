//! Reads a map in any format.

use fcm_core::{Map, Weights};

use crate::error::Within;
use crate::input::Content;
use crate::table::{self, Workbook};
use crate::{Error, Input, MapFile, Problem, Result, grid, mmp, native};

/// Choices that a file cannot make for itself.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The sheet of a workbook, by name or by number from 1, or the value in an edge list's `map`
    /// column. By default, the first that holds a map.
    pub sheet: Option<String>,
    /// What to do with weights outside [-1, 1]. fcm's JSON may always hold them.
    pub weights: WeightRange,
}

/// What to do with weights outside [-1, 1].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum WeightRange {
    /// Refuse them.
    #[default]
    Unit,
    /// Take them as they are.
    Any,
    /// The weights run from minus this to this: divide them by it, and refuse larger ones.
    Scale(f64),
    /// Divide all weights by the largest magnitude among them.
    Largest,
}

/// A map that has been read.
#[derive(Clone, Debug)]
pub struct LoadedMap {
    /// What the file holds.
    pub file: MapFile,
    /// Which of the file's maps this is, if it has several.
    pub sheet: Option<String>,
    /// Whether it was taken only for being the first, since none was asked for.
    pub is_first_of_several: bool,
    /// Whatever the reader skipped or assumed, for the user to see.
    pub notes: Vec<String>,
}

/// Reads a map. The format is told from the content.
pub fn read_map(input: Input, options: &ReadOptions) -> Result<LoadedMap> {
    let name = input.name.clone();
    read(input, options).within(name)
}

impl LoadedMap {
    pub(crate) fn new(file: MapFile, notes: Vec<String>) -> Self {
        Self { file, sheet: None, is_first_of_several: false, notes }
    }
}

impl WeightRange {
    pub(crate) fn check(self, weight: f64) -> Result<f64> {
        // A sum or a mean in a spreadsheet can end a rounding error past the bound.
        let is_past = |bound: f64| weight.abs() > bound * (1.0 + 1e-12);
        match self {
            Self::Unit if is_past(1.0) => Err(Problem::WeightOutOfRange(weight).into()),
            Self::Scale(scale) if is_past(scale) => {
                let allowed = format!("from -{scale} to {scale} on the given scale");
                Err(fcm_core::Error::invalid("the weight", weight, allowed).into())
            }
            _ => Ok(weight),
        }
    }

    fn divisor(self, map: &Map) -> Option<f64> {
        match self {
            Self::Unit | Self::Any => None,
            Self::Scale(scale) => Some(scale),
            Self::Largest => {
                let parts = map.lags().iter().flat_map(Weights::parts);
                parts.flat_map(|part| part.edges()).map(|edge| edge.2.abs()).max_by(f64::total_cmp)
            }
        }
    }
}

fn read(input: Input, options: &ReadOptions) -> Result<LoadedMap> {
    if let WeightRange::Scale(scale) = options.weights
        && !(scale.is_finite() && scale > 0.0)
    {
        return Err(fcm_core::Error::invalid("the weight scale", scale, "above 0").into());
    }
    input.check_size()?;
    let size = input.size;
    let mut loaded = match input.content()? {
        Content::Workbook(bytes) => grid::read_workbook(Workbook::open(bytes)?, options)?,
        Content::Json(_) | Content::Xml(_) if options.sheet.is_some() => return Err(no_sheets()),
        Content::Json(text) if native::is_native(&text)? => {
            LoadedMap::new(native::read_map(&text)?, Vec::new())
        }
        Content::Json(text) => mmp::read_json(&text, options.weights)?,
        Content::Xml(text) => mmp::read_xml(&text, options.weights)?,
        text => grid::read_table(&table::read_text(text, size)?, options)?,
    };
    if let Some(divisor) = options.weights.divisor(&loaded.file.map) {
        loaded.file.map = divided(loaded.file.map, divisor)?;
        loaded.notes.push(format!("every weight was divided by {divisor}"));
    }
    Ok(loaded)
}

pub(crate) fn no_sheets() -> Error {
    Error::malformed("a sheet was asked for, but this file has none")
}

fn divided(map: Map, divisor: f64) -> Result<Map> {
    let (concepts, lags) = map.into_parts();
    let mut scaled = Vec::new();
    for weights in lags {
        let parts = weights.parts().into_iter().map(|part| part.map(|weight| weight / divisor));
        scaled.extend(Weights::from_parts(parts.collect::<Result<_, _>>()?));
    }
    Ok(Map::new(concepts, scaled)?)
}
