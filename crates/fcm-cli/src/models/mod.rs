//! The commands for classifiers and regressors.

pub mod any;
pub mod by_rules;
pub mod evaluate;
pub mod explain;
pub mod fit;
mod method;
pub mod predict;
mod relevance;
mod tables;

use crate::text::counted;

/// What a model predicts, such as `Bloom (2 classes)`.
fn targets_in_words(targets: &[String], classes: Option<usize>) -> String {
    let kind = match classes {
        Some(count) => format!("{count} classes"),
        None => counted(targets.len(), "number"),
    };
    format!("{} ({kind})", crate::console::printable(&targets.join(", ")))
}
