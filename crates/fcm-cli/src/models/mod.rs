//! The commands for classifiers and regressors.

pub mod evaluate;
pub mod explain;
pub mod fit;
mod method;
pub mod predict;
mod relevance;
mod tables;

use std::path::Path;

use fcm_data::pipeline::Pipeline;
use fcm_io::{Input, native};
use fcm_ml::Model;

use crate::failure::Failure;
use crate::text::counted;

/// The `kind` of a saved model's file.
const KIND: &str = "model";

fn load(path: &Path) -> Result<Pipeline<Model>, Failure> {
    let pipeline: Pipeline<Model> = native::load(KIND, Input::open(path)?)?;
    pipeline.check().map_err(|error| Failure::at(path.display(), error))?;
    Ok(pipeline)
}

/// What a model predicts, such as `Bloom (2 classes)`.
fn targets_in_words(targets: &[String], classes: Option<usize>) -> String {
    let kind = match classes {
        Some(count) => format!("{count} classes"),
        None => counted(targets.len(), "number"),
    };
    format!("{} ({kind})", crate::console::printable(&targets.join(", ")))
}
