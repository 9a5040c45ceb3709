//! Mental Modeler's `.mmp` files: one tree, in XML or in JSON.

mod node;
mod read;
mod write;

use node::Node;
pub(crate) use write::{can_hold_scenario, write};

use crate::{Error, LoadedMap, Result, WeightRange, limits, xml};

pub(crate) fn read_xml(text: &str, range: WeightRange) -> Result<LoadedMap> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    match root.tag_name().name() {
        name if name.eq_ignore_ascii_case("mentalmodeler") => read::read(Node::Xml(root), range),
        "graphml" => Err(Error::malformed("GraphML can be written but not read; use an edge list")),
        name => Err(Error::malformed(format!("this XML holds <{name}>, not a Mental Modeler map"))),
    }
}

pub(crate) fn read_json(text: &str, range: WeightRange) -> Result<LoadedMap> {
    limits::check("bytes in the file", text.len(), limits::MARKUP_BYTES)?;
    let tree: serde_json::Value = crate::native::parse(text)?;
    if !tree["concepts"].is_array() {
        return Err(Error::malformed("this JSON is neither fcm's nor a Mental Modeler map"));
    }
    read::read(Node::Json(&tree), range)
}
