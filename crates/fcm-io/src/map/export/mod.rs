//! Writes a map in any format.

mod graph;
mod loss;
mod spreadsheet;

use std::path::Path;

use fcm_core::{Preset, SettingsSpec, Weights};
pub use loss::ExportLoss;

use super::{json, mmp};
use crate::{Error, MapFile, Result, limits};

/// A format that maps can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// fcm's JSON, which holds everything.
    Json,
    /// A labelled matrix with commas.
    Csv,
    /// A labelled matrix with tabs.
    Tsv,
    /// A labelled matrix in a workbook, with a sheet for each part of an interval or triangle.
    Xlsx,
    /// An edge list with commas.
    EdgesCsv,
    /// An edge list with tabs.
    EdgesTsv,
    /// An edge list in a workbook.
    EdgesXlsx,
    /// Mental Modeler's XML.
    Mmp,
    /// GraphML, for Gephi, yEd, igraph and NetworkX.
    GraphMl,
    /// Graphviz's language.
    Dot,
}

const EXTENSIONS: [(&str, Format); 8] = [
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("tsv", Format::Tsv),
    ("xlsx", Format::Xlsx),
    ("mmp", Format::Mmp),
    ("graphml", Format::GraphMl),
    ("dot", Format::Dot),
    ("gv", Format::Dot),
];

impl Format {
    /// The format for a file name's extension, in any letter case.
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_extension(path.extension()?.to_str()?)
    }

    /// The format for an extension without its dot, in any letter case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        EXTENSIONS.iter().find(|known| known.0.eq_ignore_ascii_case(extension)).map(|known| known.1)
    }

    /// The extensions that are known.
    pub fn extensions() -> [&'static str; 8] {
        EXTENSIONS.map(|(extension, _)| extension)
    }

    /// The edge list in the same kind of file, if there is one.
    pub fn as_edge_list(self) -> Option<Self> {
        match self {
            Self::Csv | Self::EdgesCsv => Some(Self::EdgesCsv),
            Self::Tsv | Self::EdgesTsv => Some(Self::EdgesTsv),
            Self::Xlsx | Self::EdgesXlsx => Some(Self::EdgesXlsx),
            _ => None,
        }
    }

    /// The settings that `file` has once it is written in this format and read again. `None` if
    /// the format cannot be read.
    pub fn settings_on_reading(self, file: &MapFile) -> Option<SettingsSpec> {
        match self {
            Self::Json => Some(file.settings.clone()),
            Self::Mmp => Some(Preset::MentalModeler.settings().spec()),
            Self::Dot => None,
            _ => Some(SettingsSpec::default()),
        }
    }

    /// The file's bytes. What the format cannot hold is left out: see [`losses`](Self::losses).
    ///
    /// # Errors
    /// If the map is past a [limit](crate::limits) of the format, a stored index names no concept, or
    /// the format's feature is off. Only JSON takes a map whose edges are curves.
    pub fn write(self, file: &MapFile) -> Result<Vec<u8>> {
        file.check_indices()?;
        limits::check("concepts", file.map.size(), limits::CONCEPTS)?;
        limits::check("lags", file.map.lags().len(), limits::LAGS)?;
        let (map, mut text) = (&file.map, String::new());
        let first_lag = &if self == Self::Json { map.lags() } else { map.straight_lags()? }[0];
        let written = match self {
            Self::Json => return json::write_map(file),
            Self::Csv => {
                return spreadsheet::matrix_text(map, &first_lag.collapse(Weights::centre)?, b',');
            }
            Self::Tsv => {
                return spreadsheet::matrix_text(map, &first_lag.collapse(Weights::centre)?, b'\t');
            }
            Self::Xlsx => return spreadsheet::matrix_workbook(map, first_lag),
            Self::EdgesCsv => return spreadsheet::edges_text(map, b','),
            Self::EdgesTsv => return spreadsheet::edges_text(map, b'\t'),
            Self::EdgesXlsx => return spreadsheet::edges_workbook(map),
            Self::Mmp => mmp::write(&mut text, file, &first_lag.collapse(Weights::centre)?),
            Self::GraphMl => graph::graphml(&mut text, file),
            Self::Dot => graph::dot(&mut text, map),
        };
        written.map_err(Error::malformed)?;
        if self == Self::Mmp {
            limits::check("bytes in the file", text.len(), limits::MARKUP_BYTES)?;
        }
        Ok(text.into_bytes())
    }
}

/// One edge of any lag.
struct Edge {
    lag: usize,
    from: usize,
    to: usize,
    parts: Vec<f64>,
}

fn edges(map: &fcm_core::Map) -> impl Iterator<Item = Edge> {
    (1..).zip(map.lags()).flat_map(|(lag, weights)| {
        let edge = move |(from, to)| Edge { lag, from, to, parts: weights.get(from, to) };
        weights.pairs().into_iter().map(edge)
    })
}
