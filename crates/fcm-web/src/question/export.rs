//! Files, pictures and the report.

use fcm_analysis::report::Provenance;
use fcm_io::{Format, MapFile, checksum};
use fcm_tasks::figure::Figure;
use fcm_tasks::layout::shift_into_view;
use fcm_tasks::report::ReportRequest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::context;
use crate::document::Document;
use crate::{Bytes, Error, Result};

/// With more edges than this, their weights would hide the drawing.
const MOST_WEIGHTS_SHOWN: usize = 60;

const OFFERED: [(&str, &str, bool); 8] = [
    ("fcm's own file", "json", false),
    ("Mental Modeler", "mmp", false),
    ("Excel matrix", "xlsx", false),
    ("Excel list of edges", "xlsx", true),
    ("CSV matrix", "csv", false),
    ("CSV list of edges", "csv", true),
    ("GraphML, for Gephi and yEd", "graphml", false),
    ("Graphviz", "dot", false),
];

/// A format, as a file's name and layout tell it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileFormat {
    /// Without its dot.
    pub extension: String,
    /// Whether a table lists the edges, in place of a matrix.
    pub is_edge_list: bool,
}

impl FileFormat {
    /// `None` unless it can be written.
    pub(crate) fn resolve(&self) -> Option<Format> {
        let format = Format::from_extension(&self.extension)?;
        Some(format.as_edge_list().filter(|_| self.is_edge_list).unwrap_or(format))
    }
}

pub(super) fn formats(file: &MapFile) -> Value {
    let offer = |(title, extension, is_edge_list): (&str, &str, bool)| {
        let format = FileFormat { extension: extension.into(), is_edge_list };
        let losses = format.resolve().map(|format| losses(format, file));
        json!({"title": title, "format": format, "losses": losses})
    };
    OFFERED.into_iter().map(offer).collect()
}

pub(super) fn file(file: &MapFile, format: &FileFormat) -> Result<Value> {
    let format = format.resolve().ok_or_else(|| Error::NoFormat(format.extension.clone()))?;
    let mut file = file.clone();
    if format == Format::Mmp {
        shift_into_view(&mut file);
    }
    Ok(json!({"bytes": Bytes(format.write(&file)?), "losses": losses(format, &file)}))
}

fn losses(format: Format, file: &MapFile) -> Vec<String> {
    format.losses(file).iter().map(ToString::to_string).collect()
}

pub(super) fn drawing(document: &Document, file: &MapFile, title: String) -> Result<Value> {
    let edges: usize = file.map.lags().iter().map(|weights| weights.pairs().len()).sum();
    let figure = Figure {
        title: Some(title),
        show_weights: edges <= MOST_WEIGHTS_SHOWN,
        show_all: true,
        ..Figure::default()
    };
    Ok(document.with_people(file)?.chart(&[], &figure, "")?.into())
}

/// For a chart without the `hidden` concepts.
pub(super) fn figure(file: &MapFile, hidden: &[usize], title: String) -> Figure {
    let shown = (0..file.map.size()).filter(|at| !hidden.is_empty() && !hidden.contains(at));
    let show = shown.map(|at| file.map.labels()[at].clone()).collect();
    Figure { title: Some(title), show, ..Figure::default() }
}

pub(super) fn report(document: &Document, file: &MapFile, title: String) -> Result<Value> {
    let provenance = Provenance {
        program: concat!("the editor of fcm ", env!("CARGO_PKG_VERSION")).into(),
        checksum: checksum(document.text.as_bytes()),
        ..Provenance::default()
    };
    let (request, mut context) =
        (ReportRequest { title, provenance, ..Default::default() }, context());
    let page = request.run(&document.with_people(file)?, None, &mut context)?.page;
    let notes: Vec<_> = context.notes().iter().map(|note| note.kind.to_string()).collect();
    Ok(json!({"html": page.to_html(), "notes": notes}))
}
