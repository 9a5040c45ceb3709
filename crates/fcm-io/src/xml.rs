//! What the XML formats share.

use std::fmt;

use roxmltree::Document;

use crate::{Error, Result, limits};

/// Parses a document. roxmltree does not recurse, and refuses document types and so entities.
pub(crate) fn parse(text: &str) -> Result<Document<'_>> {
    // roxmltree copies the namespaces in scope for each element that declares one.
    limits::check("XML namespaces", text.matches("xmlns").count(), limits::XML_NAMESPACES)?;
    let document = Document::parse(text.trim_start()).map_err(|error| match error {
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            let line = text.lines().count();
            Error::malformed(format!("line {line}: the XML ends early; the file is cut off"))
        }
        roxmltree::Error::DtdDetected => {
            Error::malformed("XML with a document type (DTD) is not read")
        }
        error => Error::malformed(format!("the XML is damaged or cut off: {error}")),
    })?;
    for node in document.descendants().filter(|node| node.is_element()) {
        let depth = node.ancestors().skip(1).take(limits::XML_DEPTH + 1).count();
        limits::check("levels of XML elements", depth, limits::XML_DEPTH)?;
    }
    Ok(document)
}

/// Whether XML 1.0 can hold this character at all.
pub(crate) fn can_hold(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// Displays text so that it stays text in an element or an attribute.
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(character)),
            _ if can_hold(character) => write!(f, "{character}"),
            _ => write!(f, "{}", char::REPLACEMENT_CHARACTER),
        })
    }
}
