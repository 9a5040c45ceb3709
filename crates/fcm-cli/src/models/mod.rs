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
use fcm_io::native::Document;
use fcm_ml::Model;

use crate::failure::Failure;
use crate::text::counted;

/// The `kind` of a saved model's file.
const KIND: &str = "model";

fn load(document: &Document, path: &Path) -> Result<Pipeline<Model>, Failure> {
    if document.is(crate::forecast::KIND) {
        let advice = "this is a forecaster; give it to: fcm forecast SERIES --resume MODEL";
        return Err(Failure::at(path.display(), advice));
    }
    let pipeline: Pipeline<Model> = document.content(KIND)?;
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
