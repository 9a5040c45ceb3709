//! Mental Modeler's `.mmp` files: one tree, in XML or in JSON.

mod node;
mod read;
mod write;

use node::Node;
pub(crate) use write::{can_hold_scenario, write};

use crate::{Error, LoadedMap, Result, WeightRange, limits};

pub(crate) fn read_xml<'a>(root: roxmltree::Node<'a, 'a>, range: WeightRange) -> Result<LoadedMap> {
    read::read(Node::Xml(root), range)
}

pub(crate) fn read_json(text: &str, range: WeightRange) -> Result<LoadedMap> {
    limits::check("bytes in the file", text.len(), limits::MARKUP_BYTES)?;
    let tree: serde_json::Value = crate::native::parse(text)?;
    if !tree["concepts"].is_array() {
        return Err(Error::malformed("this JSON is neither fcm's nor a Mental Modeler map"));
    }
    read::read(Node::Json(&tree), range)
}
