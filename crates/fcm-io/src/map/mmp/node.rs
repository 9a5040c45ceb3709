//! One view of an XML element and of a JSON value.

use fcm_data::{Decimal, parse_number};
use serde_json::Value;

use crate::error::quoted;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    Json(&'a Value),
}

impl<'a> Node<'a> {
    pub(super) fn child(self, name: &str) -> Option<Self> {
        match self {
            Self::Xml(node) => {
                node.children().find(|child| child.has_tag_name(name)).map(Self::Xml)
            }
            Self::Json(value) => value.get(name).filter(|value| !value.is_null()).map(Self::Json),
        }
    }

    /// The items of the list called `name`; none if it is absent.
    pub(super) fn items(self, name: &str) -> Result<Vec<Self>> {
        match self.child(name) {
            None => Ok(Vec::new()),
            Some(Self::Xml(list)) => {
                Ok(list.children().filter(|n| n.is_element()).map(Self::Xml).collect())
            }
            Some(Self::Json(Value::Array(list))) => Ok(list.iter().map(Self::Json).collect()),
            Some(_) => Err(Error::malformed(format!("\"{name}\" must be a list"))),
        }
    }

    /// The texts under the child `name` that are not empty, by their key, tag or `index`.
    pub(super) fn entries(self, name: &str) -> Vec<(String, String)> {
        let entries: Vec<(&str, Self)> = match self.child(name) {
            Some(Self::Xml(parent)) => (parent.children().filter(|node| node.is_element()))
                .map(|n| (n.attribute("index").unwrap_or(n.tag_name().name()), Self::Xml(n)))
                .collect(),
            Some(Self::Json(Value::Object(fields))) => {
                fields.iter().map(|(key, value)| (key.as_str(), Self::Json(value))).collect()
            }
            _ => Vec::new(),
        };
        let entries = entries.into_iter().map(|(key, node)| (key.to_owned(), node.own_text()));
        entries.filter(|(_, text)| !text.is_empty()).collect()
    }

    /// The text of a field; empty if it is absent.
    pub(super) fn text(self, name: &str) -> String {
        self.child(name).map(Self::own_text).unwrap_or_default()
    }

    /// A field as a number, whether it is stored as one or as text. `None` if it is blank.
    pub(super) fn number(self, name: &str) -> Result<Option<f64>> {
        let text = self.text(name);
        if text.trim().is_empty() {
            return Ok(None);
        }
        let number = parse_number(&text, Decimal::Unknown);
        number.map(Some).map_err(|e| Error::malformed(format!("the {name} {} {e}", quoted(&text))))
    }

    fn own_text(self) -> String {
        match self {
            Self::Xml(node) => {
                node.children().filter(|n| n.is_text()).filter_map(|n| n.text()).collect()
            }
            Self::Json(Value::String(text)) => text.clone(),
            Self::Json(Value::Null) => String::new(),
            Self::Json(other) => other.to_string(),
        }
    }
}
