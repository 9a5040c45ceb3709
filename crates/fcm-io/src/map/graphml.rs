//! Reads GraphML. Its edges become an edge list, so that their attributes are judged as columns are.

use std::collections::{HashMap, HashSet};

use fcm_core::{Concept, Scaling};
use fcm_data::Row;
use roxmltree::Node;

use crate::error::{Within, quoted};
use crate::headings::heading_key;
use crate::map::grid;
use crate::map::request::{ConceptList, Listed, Request};
use crate::table::Sheet;
use crate::{Error, LoadedMap, Result, limits};

/// The attributes that a file declares for its nodes, or for its edges.
#[derive(Default)]
struct Keys<'a> {
    names: Vec<String>,
    defaults: Vec<&'a str>,
    by_id: HashMap<&'a str, usize>,
    by_name: HashMap<&'a str, usize>,
}

/// Counts lines on from the last element asked for, since the parser counts from the top each time.
struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

pub(crate) fn read(root: Node<'_, '_>, request: Request) -> Result<Vec<LoadedMap>> {
    let [graph] = children(root, "graph").collect::<Vec<_>>()[..] else {
        return Err(Error::malformed("the file must hold exactly one graph"));
    };
    if descendants(graph, "hyperedge").next().is_some() {
        return Err(Error::malformed("a map cannot have hyperedges"));
    }
    let concepts = concepts(graph, &Keys::new(root, "node"))?;
    let sheet = edge_table(graph, &Keys::new(root, "edge"), &concepts)?;
    grid::read_table(&sheet, Request { concepts: Some(&concepts), is_only_table: true, ..request })
}

fn concepts(graph: Node<'_, '_>, keys: &Keys) -> Result<ConceptList> {
    let ends: HashSet<_> = descendants(graph, "edge")
        .flat_map(|edge| ["source", "target"].map(|end| edge.attribute(end)))
        .collect();
    let (mut list, mut lines) = (ConceptList::default(), Lines::of(graph));
    for node in descendants(graph, "node") {
        // A node that holds a graph is a box drawn around a group.
        if children(node, "graph").next().is_none() || ends.contains(&node.attribute("id")) {
            let line = lines.at(node);
            let added = concept(node, keys).and_then(|listed| list.push(listed));
            added.within(format_args!("line {line}"))?;
        }
    }
    Ok(list)
}

fn concept(node: Node<'_, '_>, keys: &Keys) -> Result<Listed> {
    let id = node.attribute("id").filter(|id| !id.trim().is_empty());
    let id = id.ok_or_else(|| Error::malformed("a node has no id"))?;
    let values = keys.values(node);
    let value = |name| keys.find(name).and_then(|key| values[key]);
    let number = |name| -> Result<Option<f64>> {
        let Some(text) = value(name) else { return Ok(None) };
        let wrong = || Error::malformed(format!("the {name} {} is not a number", quoted(text)));
        finite(text).map(Some).ok_or_else(wrong)
    };
    let name = value("label").or(value("name")).or_else(|| drawn_label(node, "NodeLabel"));
    let scaling = Scaling {
        offset: number("scaling offset")?.unwrap_or(0.0),
        factor: number("scaling factor")?.unwrap_or(1.0),
    };
    let bias = number("bias")?.unwrap_or(0.0);
    let [x, y] = ["x", "y"].map(|axis| value(axis).and_then(finite));
    Ok(Listed {
        concept: Concept { bias, scaling, ..Concept::new(id, name.unwrap_or(id)) },
        position: x.zip(y).map(<[f64; 2]>::from),
    })
}

/// A row for each edge, at its line of the file, and a column for each attribute that some edge has.
fn edge_table(graph: Node<'_, '_>, keys: &Keys, concepts: &ConceptList) -> Result<Sheet> {
    let edges: Vec<_> = descendants(graph, "edge").collect();
    let cells = edges.len().saturating_mul(keys.names.len());
    limits::check("attributes of edges", cells, limits::TABLE_CELLS)?;
    let mut values: Vec<_> = edges.iter().map(|&edge| keys.values(edge)).collect();
    let mut names = keys.names.clone();
    complete_ranges(keys, &mut names, &mut values);
    let is_used =
        |&key: &usize| edges.is_empty() || values.iter().any(|values| values[key].is_some());
    let used: Vec<_> = (0..names.len()).filter(is_used).collect();

    let (mut sheet, mut lines) = (Sheet::default(), Lines::of(graph));
    let mut header =
        Row::from_cells(lines.at(graph), ["from", "to", "edge direction", "edge label"]);
    used.iter().for_each(|&key| header.push_text(&names[key]));
    if edges.is_empty() && keys.find("weight").is_none() {
        header.push_text("weight");
    }
    sheet.push(header)?;
    for (&edge, values) in edges.iter().zip(&values) {
        let mut row = edge_row(edge, lines.at(edge), concepts)?;
        for text in used.iter().map(|&key| values[key].unwrap_or_default()) {
            match finite(text) {
                Some(number) => row.push_number(number),
                None => row.push_text(text),
            }
        }
        sheet.push(row)?;
    }
    Ok(sheet)
}

/// An edge's ends, direction and drawn label.
fn edge_row(edge: Node<'_, '_>, line: usize, concepts: &ConceptList) -> Result<Row> {
    let [from, to] = ["source", "target"].map(|end| edge.attribute(end).unwrap_or_default());
    if let Some(end) = [from, to].into_iter().find(|end| concepts.find(end).is_none()) {
        let message = format!("an edge ends at {}, which is no node", quoted(end));
        return Err(Error::malformed(message).within(format_args!("line {line}")));
    }
    let is_undirected = match edge.attribute("directed") {
        Some(directed) => ["false", "0"].contains(&directed),
        None => {
            edge.parent().and_then(|graph| graph.attribute("edgedefault")) == Some("undirected")
        }
    };
    let direction = if is_undirected { "undirected" } else { "" };
    let label = drawn_label(edge, "EdgeLabel").unwrap_or_default();
    Ok(Row::from_cells(line, [from, to, direction, label]))
}

/// Beside `lower` and `upper`, `weight` is a crisp edge's only value, an interval's middle, or else
/// a triangle's mode.
fn complete_ranges(keys: &Keys, names: &mut [String], edges: &mut [Vec<Option<&str>>]) {
    let [Some(lower), Some(weight), Some(upper)] =
        ["lower", "weight", "upper"].map(|n| keys.find(n))
    else {
        return;
    };
    if edges.iter().all(|values| values[lower].is_none() && values[upper].is_none()) {
        return;
    }
    let mode = keys.find("mode").filter(|&key| edges.iter().any(|values| values[key].is_some()));
    let mut is_interval = true;
    for values in edges.iter_mut() {
        for part in [lower, upper].into_iter().chain(mode) {
            values[part] = values[part].or(values[weight]);
        }
        let [low, middle, high] = [lower, weight, upper].map(|key| values[key].and_then(finite));
        is_interval &= middle.is_none() || low.zip(high).map(|(a, b)| a.midpoint(b)) == middle;
    }
    if mode.is_none() && !is_interval {
        names[weight] = "mode".into();
    } else {
        edges.iter_mut().for_each(|values| values[weight] = None);
    }
}

impl<'a> Keys<'a> {
    fn new(root: Node<'a, '_>, element: &str) -> Self {
        let mut keys = Self::default();
        for key in children(root, "key") {
            let is_for = key.attribute("for").is_none_or(|kind| kind == element || kind == "all");
            // yEd's keys for shapes and colours have a type of their own in place of a name.
            let is_drawing = key.has_attribute("yfiles.type");
            if let Some(id) = key.attribute("id").filter(|_| is_for && !is_drawing) {
                let default = children(key, "default").next().and_then(|node| node.text());
                keys.declare(id, key.attribute("attr.name").unwrap_or(id), default);
            }
        }
        keys
    }

    /// NetworkX declares an attribute once for each type that its values have, as for 1 and 0.5.
    fn declare(&mut self, id: &'a str, name: &'a str, default: Option<&'a str>) {
        let key = *self.by_name.entry(name).or_insert(self.names.len());
        if key == self.names.len() {
            self.names.push(name.to_owned());
            self.defaults.push("");
        }
        self.defaults[key] = default.unwrap_or(self.defaults[key]);
        self.by_id.insert(id, key);
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|other| heading_key(other) == name)
    }

    fn values(&self, element: Node<'a, '_>) -> Vec<Option<&'a str>> {
        let given = |&default: &&'a str| (!default.trim().is_empty()).then_some(default);
        let mut values: Vec<_> = self.defaults.iter().map(given).collect();
        for data in children(element, "data") {
            if let Some(&key) = data.attribute("key").and_then(|id| self.by_id.get(id)) {
                values[key] = Some(data.text().unwrap_or_default());
            }
        }
        values
    }
}

impl<'a> Lines<'a> {
    fn of(node: Node<'_, 'a>) -> Self {
        Self { text: node.document().input_text(), offset: 0, line: 1 }
    }

    fn at(&mut self, node: Node<'_, '_>) -> usize {
        let start = node.range().start;
        self.line += self.text[self.offset..start].matches('\n').count();
        self.offset = start;
        self.line
    }
}

/// The text that yEd draws on a node or an edge.
fn drawn_label<'a>(element: Node<'a, '_>, tag: &'static str) -> Option<&'a str> {
    let labels = children(element, "data").flat_map(|data| descendants(data, tag));
    labels.filter_map(|label| label.text()).map(str::trim).find(|text| !text.is_empty())
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn children<'a, 'i>(node: Node<'a, 'i>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.tag_name().name() == tag)
}

fn descendants<'a, 'i>(
    node: Node<'a, 'i>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |child| child.tag_name().name() == tag)
}
