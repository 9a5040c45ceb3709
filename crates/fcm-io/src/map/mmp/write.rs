//! Writes the XML encoding, which every version of the app opens.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::f64::consts::TAU;
use std::fmt::{self, Display, Write};

use fcm_core::Matrix;

use crate::{ConceptDetails, MapFile, StoredScenario, xml};

/// The fields of `info` that the app knows.
const INFO: [&str; 6] = ["id", "name", "author", "description", "version", "date"];

/// Whether the scenario means the same in an `.mmp` file, where 0 is free and nothing is scaled.
pub(crate) fn can_hold_scenario(file: &MapFile, stored: &StoredScenario) -> bool {
    let is_plain = |&(concept, level): &(usize, f64)| {
        let is_unscaled = file.map.concepts().get(concept).is_some_and(|c| c.scaling.is_identity());
        is_unscaled && level != 0.0 && level.abs() <= 1.0
    };
    stored.scenario.starts.is_empty() && stored.scenario.clamps.iter().all(is_plain)
}

pub(crate) fn write(out: &mut String, file: &MapFile, weights: &Matrix) -> fmt::Result {
    out.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<mentalmodeler>\n<info>\n");
    for key in INFO {
        file.details.info.get(key).map_or(Ok(()), |text| field(out, key, text))?;
    }
    out.push_str("</info>\n<groupNames>\n");
    for (index, name) in &file.details.group_names {
        writeln!(out, "<groupName index=\"{index}\">{}</groupName>", Cdata(name))?;
    }
    out.push_str("</groupNames>\n<concepts>\n");
    let mut arrows: BTreeMap<_, _> = file.details.edges.keys().map(|&pair| (pair, 0.0)).collect();
    arrows.extend(weights.edges().map(|(from, to, weight)| ((from, to), weight)));
    for from in 0..file.map.size() {
        out.push_str("<concept>\n");
        concept(out, file, from)?;
        out.push_str("<relationships>\n");
        for (&(_, to), weight) in arrows.range((from, 0)..(from + 1, 0)) {
            let details = file.details.edges.get(&(from, to)).cloned().unwrap_or_default();
            out.push_str("<relationship>\n");
            identity(out, file, to)?;
            field(out, "notes", details.notes)?;
            field(out, "confidence", details.confidence)?;
            field(out, "influence", weight)?;
            out.push_str("</relationship>\n");
        }
        out.push_str("</relationships>\n</concept>\n");
    }
    out.push_str("</concepts>\n<scenarios>\n");
    for stored in file.scenarios.iter().filter(|stored| can_hold_scenario(file, stored)) {
        scenario(out, file, stored)?;
    }
    out.write_str("</scenarios>\n</mentalmodeler>\n")
}

fn concept(out: &mut String, file: &MapFile, index: usize) -> fmt::Result {
    let plain = ConceptDetails::default();
    let details = file.details.concepts.get(&index).unwrap_or(&plain);
    let [x, y] = details.position.unwrap_or_else(|| on_circle(index, file.map.size()));
    identity(out, file, index)?;
    field(out, "notes", &details.notes)?;
    field(out, "units", &details.units)?;
    field(out, "group", details.group)?;
    field(out, "x", x)?;
    field(out, "y", y)?;
    field(out, "preferredState", details.preferred)?;
    if details.actual != 0.0 { field(out, "actualState", details.actual) } else { Ok(()) }
}

/// A place for a concept that has none. The app draws straight arrows, and on a circle no concept
/// lies between two others.
fn on_circle(index: usize, count: usize) -> [f64; 2] {
    const MARGIN: f64 = 40.0;
    const SPACING: f64 = 220.0;
    let radius = (SPACING * count as f64 / TAU).max(SPACING);
    let (sine, cosine) = (TAU * index as f64 / count as f64).sin_cos();
    [1.0 - cosine, 1.0 - sine].map(|offset| (MARGIN + radius * offset).round())
}

fn scenario(out: &mut String, file: &MapFile, stored: &StoredScenario) -> fmt::Result {
    let levels: HashMap<_, _> = stored.scenario.clamps.iter().copied().collect();
    let hidden: HashSet<_> = stored.hidden.iter().collect();
    out.push_str("<scenario>\n");
    field(out, "name", &stored.scenario.name)?;
    out.push_str("<concepts>\n");
    for index in 0..file.map.size() {
        out.push_str("<concept>\n");
        field(out, "selected", !hidden.contains(&index))?;
        field(out, "influence", levels.get(&index).map(f64::to_string).unwrap_or_default())?;
        identity(out, file, index)?;
        out.push_str("</concept>\n");
    }
    out.write_str("</concepts>\n</scenario>\n")
}

fn identity(out: &mut String, file: &MapFile, index: usize) -> fmt::Result {
    field(out, "id", &file.map.concepts()[index].id)?;
    field(out, "name", &file.map.concepts()[index].name)
}

fn field(out: &mut String, tag: &str, value: impl Display) -> fmt::Result {
    writeln!(out, "<{tag}>{}</{tag}>", Cdata(&value.to_string()))
}

/// Text in a CDATA section, as the app writes it.
struct Cdata<'a>(&'a str);

impl Display for Cdata<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A section cannot hold its own end mark, and parsers turn its returns into line feeds.
        let text = self.0.replace(|c| !xml::can_hold(c), "\u{fffd}");
        let text = text.replace("]]>", "]]]]><![CDATA[>").replace('\r', "]]>&#13;<![CDATA[");
        write!(f, "<![CDATA[{text}]]>")
    }
}
