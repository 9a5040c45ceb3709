//! What the user asks of a map's reader, and what every reader gives back.

mod concepts;
mod roles;

use std::cell::RefCell;
use std::collections::HashSet;

pub(crate) use concepts::Listed;
pub use concepts::{ConceptList, read_concept_list};
use fcm_core::{Map, Weights, name_key};
use fcm_data::Row;
pub use roles::{ColumnRole, MapRole};

use crate::error::quoted;
use crate::{CellRange, Error, FileProblem, MapFile, Result, WordScale};

/// Choices that a file cannot make for itself.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The sheet of a workbook, by name or by number from 1, or the value in an edge list's `map`
    /// column. By default, the first that holds a map.
    pub sheet: Option<String>,
    /// What to do with weights outside [-1, 1]. fcm's JSON may always hold them.
    pub weights: WeightRange,
    /// The sheets, values of a `map` column, or files without their extension, to leave out.
    pub skipped_sheets: Vec<String>,
    /// The cells that hold the map, in each table. By default, all.
    pub range: Option<CellRange>,
    /// Whether a matrix's columns are its causes. By default its rows are, unless words around it
    /// say otherwise; then it is refused.
    pub transpose: Option<bool>,
    /// The weights that words, letters or signs stand for.
    pub weight_words: WordScale,
    /// The signs that words stand for, in an edge list's column of signs.
    pub sign_words: WordScale,
    /// What columns hold, where their headings and values leave it open or mislead.
    pub column_roles: Vec<ColumnRole>,
    /// The concepts that an edge list's ends refer to. By default, a workbook's sheet of nodes.
    pub concepts: Option<ConceptList>,
    /// Whether a lone map would be a surprise. A lone edge list is then refused if any of its
    /// columns could name people.
    pub expects_several_maps: bool,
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
    /// Divide all weights by the largest magnitude among them, in all maps that are read together.
    Largest,
}

/// A map that has been read.
#[derive(Clone, Debug)]
pub struct LoadedMap {
    /// What the file holds.
    pub file: MapFile,
    /// Which of the file's maps this is, if it has several.
    pub sheet: Option<String>,
    /// Its author's group, if a column has the role [`MapRole::Group`] and says it.
    pub group: Option<String>,
    /// Whether it was taken only for being the first, since none was asked for.
    pub is_first_of_several: bool,
    /// If it was an edge list, each `(lag, cause, effect)` that has a weight there, even one of 0.
    pub listed: Option<Vec<(usize, usize, usize)>>,
    /// Whatever the reader skipped or assumed, for the user to see.
    pub notes: Vec<String>,
}

/// Which of a file's maps to read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted<'a> {
    First,
    Named(&'a str),
    All,
}

/// The options under which files are read, and which of the names in them have been found.
pub(crate) struct Choices<'a> {
    pub(crate) options: &'a ReadOptions,
    found_sheets: RefCell<HashSet<String>>,
    found_columns: RefCell<HashSet<String>>,
}

/// What is asked of one table.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) choices: &'a Choices<'a>,
    pub(crate) wanted: Wanted<'a>,
    pub(crate) concepts: Option<&'a ConceptList>,
    /// Whether no other sheet or file is read with it.
    pub(crate) is_only_table: bool,
}

impl LoadedMap {
    pub(crate) fn new(file: MapFile, notes: Vec<String>) -> Self {
        Self { file, sheet: None, group: None, is_first_of_several: false, listed: None, notes }
    }
}

impl WeightRange {
    pub(crate) fn check(self, weight: f64) -> Result<f64> {
        // A sum or a mean in a spreadsheet can end a rounding error past the bound.
        let is_past = |bound: f64| weight.abs() > bound * (1.0 + 1e-12);
        match self {
            Self::Unit if is_past(1.0) => Err(FileProblem::WeightOutOfRange(weight).into()),
            Self::Scale(scale) if is_past(scale) => {
                let allowed = format!("from -{scale} to {scale} on the given scale");
                Err(fcm_core::Error::invalid("the weight", weight, allowed).into())
            }
            _ => Ok(weight),
        }
    }

    /// Divides all these maps by one number, if any, and gives a note of it.
    pub(crate) fn rescale(self, maps: &mut [&mut Map]) -> Result<Option<String>> {
        let divisor = match self {
            Self::Unit | Self::Any => None,
            Self::Scale(scale) => Some(scale),
            Self::Largest => largest_weight(maps.iter().map(|map| &**map)),
        };
        let Some(divisor) = divisor else { return Ok(None) };
        for map in maps {
            **map = divided(map, divisor)?;
        }
        Ok(Some(format!("every weight was divided by {divisor}")))
    }
}

impl<'a> Choices<'a> {
    pub(crate) fn new(options: &'a ReadOptions) -> Result<Self> {
        if let WeightRange::Scale(scale) = options.weights
            && !(scale.is_finite() && scale > 0.0)
        {
            return Err(fcm_core::Error::invalid("the weight scale", scale, "above 0").into());
        }
        Ok(Self { options, found_sheets: RefCell::default(), found_columns: RefCell::default() })
    }

    /// Whether the user leaves out the sheet or map of this name.
    pub(crate) fn leaves_out(&self, name: &str) -> bool {
        let skipped = self.options.skipped_sheets.iter().map(String::as_str);
        let found: Vec<_> = skipped.filter(|skipped| name_key(skipped) == name_key(name)).collect();
        self.found_sheets.borrow_mut().extend(found.iter().map(|&name| name.to_owned()));
        !found.is_empty()
    }

    /// The roles that the user gives to the columns under this header.
    pub(crate) fn roles_in(&self, header: &Row) -> Vec<(usize, MapRole)> {
        let mut roles = Vec::new();
        for ColumnRole { column: wanted, role } in &self.options.column_roles {
            let is_wanted = |&column: &usize| match header.text(column) {
                "" => wanted.parse() == Ok(column + 1),
                heading => name_key(heading) == name_key(wanted),
            };
            for column in (0..header.width()).filter(is_wanted) {
                self.found_columns.borrow_mut().insert(wanted.clone());
                roles.push((column, *role));
            }
        }
        roles
    }

    /// A misspelt name would otherwise do nothing.
    pub(crate) fn check_names_were_found(&self) -> Result<()> {
        let (sheets, columns) = (self.found_sheets.borrow(), self.found_columns.borrow());
        let ReadOptions { skipped_sheets, column_roles, .. } = self.options;
        if let Some(name) = skipped_sheets.iter().find(|name| !sheets.contains(name.as_str())) {
            let message = format!("there is no sheet or map {} to leave out", quoted(name));
            return Err(Error::malformed(message));
        }
        match column_roles.iter().find(|given| !columns.contains(given.column.as_str())) {
            Some(given) => {
                Err(Error::malformed(format!("there is no column {}", quoted(&given.column))))
            }
            None => Ok(()),
        }
    }
}

/// The largest magnitude, if there is any edge.
pub(crate) fn largest_weight<'a>(maps: impl Iterator<Item = &'a Map>) -> Option<f64> {
    let parts = maps.flat_map(Map::lags).flat_map(Weights::parts);
    parts.flat_map(|part| part.edges()).map(|(_, _, weight)| weight.abs()).max_by(f64::total_cmp)
}

fn divided(map: &Map, divisor: f64) -> Result<Map> {
    let mut scaled = Vec::new();
    for weights in map.straight_lags()? {
        let parts = weights.parts().into_iter().map(|part| part.map(|weight| weight / divisor));
        scaled.extend(Weights::from_parts(parts.collect::<Result<_, _>>()?));
    }
    Ok(Map::new(map.concepts().to_vec(), scaled)?)
}
