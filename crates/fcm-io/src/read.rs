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

#[derive(Clone, Copy)]
enum Wanted {
    One,
    All,
}

/// Reads a map. The format is told from the content.
pub fn read_map(input: Input, options: &ReadOptions) -> Result<LoadedMap> {
    let name = input.name.clone();
    Ok(read(input, options, Wanted::One).within(name)?.remove(0))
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

/// Every map of a file, or the one that was asked for.
pub(crate) fn read_every(input: Input, options: &ReadOptions) -> Result<Vec<LoadedMap>> {
    read(input, options, if options.sheet.is_some() { Wanted::One } else { Wanted::All })
}

/// There is at least one.
fn read(input: Input, options: &ReadOptions, wanted: Wanted) -> Result<Vec<LoadedMap>> {
    if let WeightRange::Scale(scale) = options.weights
        && !(scale.is_finite() && scale > 0.0)
    {
        return Err(fcm_core::Error::invalid("the weight scale", scale, "above 0").into());
    }
    input.check_size()?;
    let size = input.size;
    let all = match (input.content()?, wanted) {
        (Content::Workbook(bytes), Wanted::One) => {
            vec![grid::read_workbook(Workbook::open(bytes)?, options)?]
        }
        (Content::Workbook(bytes), Wanted::All) => {
            grid::read_sheets(Workbook::open(bytes)?, options)?
        }
        (Content::Json(_) | Content::Xml(_), _) if options.sheet.is_some() => {
            return Err(no_sheets());
        }
        (Content::Json(text), _) if native::is_native(&text)? => {
            vec![LoadedMap::new(native::read_map(&text)?, Vec::new())]
        }
        (Content::Json(text), _) => vec![mmp::read_json(&text, options.weights)?],
        (Content::Xml(text), _) => vec![mmp::read_xml(&text, options.weights)?],
        (text, Wanted::One) => vec![grid::read_table(&table::read_text(text, size)?, options)?],
        (text, Wanted::All) => grid::read_tables(&table::read_text(text, size)?, options)?,
    };
    let rescaled = |mut loaded: LoadedMap| {
        if let Some(divisor) = options.weights.divisor(&loaded.file.map) {
            loaded.file.map = divided(loaded.file.map, divisor)?;
            loaded.notes.push(format!("every weight was divided by {divisor}"));
        }
        Ok(loaded)
    };
    all.into_iter().map(rescaled).collect()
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
