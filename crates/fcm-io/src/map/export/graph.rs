//! GraphML and DOT, for graph tools.

use std::fmt::{self, Write};

use fcm_core::Map;

use super::edges;
use crate::MapFile;
use crate::map::grid::PART_SHEETS;
use crate::xml::{self, Escaped};

/// `(element, name, type)` of each attribute.
const GRAPHML_KEYS: [(&str, &str, &str); 11] = [
    ("node", "label", "string"),
    ("node", "bias", "double"),
    ("node", "scaling_offset", "double"),
    ("node", "scaling_factor", "double"),
    ("node", "x", "double"),
    ("node", "y", "double"),
    ("edge", "weight", "double"),
    ("edge", "lower", "double"),
    ("edge", "mode", "double"),
    ("edge", "upper", "double"),
    ("edge", "lag", "int"),
];

pub(super) fn graphml(out: &mut String, file: &MapFile) -> fmt::Result {
    let data =
        |out: &mut String, key: &str, value: f64| write!(out, "<data key=\"{key}\">{value}</data>");
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>")?;
    writeln!(out, "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">")?;
    let is_needed = |name: &str| {
        !PART_SHEETS.contains(&name)
            || file.map.lags().iter().any(|weights| weights.part_names().contains(&name))
    };
    for (element, name, kind) in GRAPHML_KEYS.into_iter().filter(|(_, name, _)| is_needed(name)) {
        writeln!(
            out,
            "  <key id=\"{name}\" for=\"{element}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>"
        )?;
    }
    writeln!(out, "  <graph edgedefault=\"directed\">")?;
    for (index, concept) in file.map.concepts().iter().enumerate() {
        let label = Escaped(&concept.name);
        write!(out, "    <node id=\"n{index}\"><data key=\"label\">{label}</data>")?;
        if concept.bias != 0.0 {
            data(out, "bias", concept.bias)?;
        }
        if !concept.scaling.is_identity() {
            data(out, "scaling_offset", concept.scaling.offset)?;
            data(out, "scaling_factor", concept.scaling.factor)?;
        }
        if let Some([x, y]) = file.details.concepts.get(&index).and_then(|details| details.position)
        {
            data(out, "x", x)?;
            data(out, "y", y)?;
        }
        writeln!(out, "</node>")?;
    }
    for edge in edges(&file.map) {
        write!(out, "    <edge source=\"n{}\" target=\"n{}\">", edge.from, edge.to)?;
        data(out, "weight", fcm_core::Weights::centre(&edge.parts))?;
        if let [lower, .., upper] = edge.parts[..] {
            data(out, "lower", lower)?;
            data(out, "upper", upper)?;
        }
        if let [_, mode, _] = edge.parts[..] {
            data(out, "mode", mode)?;
        }
        if file.map.lags().len() > 1 {
            data(out, "lag", edge.lag as f64)?;
        }
        writeln!(out, "</edge>")?;
    }
    writeln!(out, "  </graph>\n</graphml>")
}

pub(super) fn dot(out: &mut String, map: &Map) -> fmt::Result {
    writeln!(out, "digraph map {{\n  rankdir=LR;")?;
    writeln!(out, "  node [shape=box, style=rounded, fontname=\"Helvetica\"];")?;
    writeln!(out, "  edge [fontname=\"Helvetica\", fontsize=10];")?;
    for (index, concept) in map.concepts().iter().enumerate() {
        writeln!(out, "  n{index} [label=\"{}\"];", dot_text(&concept.name))?;
    }
    // Graphviz's own `weight` steers the layout and cannot be negative, so weights are labels.
    for edge in edges(map) {
        let parts: Vec<_> = edge.parts.iter().map(f64::to_string).collect();
        let lag = if edge.lag > 1 { format!(" (lag {})", edge.lag) } else { String::new() };
        let weight = fcm_core::Weights::centre(&edge.parts);
        let (colour, style) =
            if weight < 0.0 { ("#d55e00", "dashed") } else { ("#0072b2", "solid") };
        writeln!(
            out,
            "  n{} -> n{} [label=\"{}{lag}\", color=\"{colour}\", style={style}, penwidth={:.2}];",
            edge.from,
            edge.to,
            parts.join(" .. "),
            0.5 + 2.0 * weight.abs().min(1.0)
        )?;
    }
    writeln!(out, "}}")
}

/// In a label Graphviz expands both backslash escapes and HTML entities.
fn dot_text(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace('\r', "&#13;").replace('\n', "\\n").replace(|c| !xml::can_hold(c), "\u{fffd}")
}
