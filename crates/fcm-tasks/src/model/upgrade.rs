//! Models of format version 1, which are tagged by their type and not by their name.

use fcm_data::params::StoredModel;
use fcm_data::pipeline::Pipeline;
use fcm_io::native::Document;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Model;
use crate::{About, ErrorKind, Result};

/// The kind under which fuzzy models were saved.
pub(super) const FUZZY_KIND: &str = "fuzzy-model";

/// The fields that tell apart two models with one tag.
#[derive(Deserialize)]
struct Marks {
    #[serde(default)]
    thresholds: Vec<IgnoredAny>,
    kernel: Option<IgnoredAny>,
}

/// A file's pipeline, with its model under the registry's name.
pub(super) fn stored_pipeline(document: &Document) -> Result<Pipeline<StoredModel>> {
    if document.is(FUZZY_KIND) {
        let old: Pipeline<Value> = document.content(FUZZY_KIND)?;
        let named = crate::stream::upgrade::named_model(old.model().clone()).about("saved")?;
        let unreadable = |error| ErrorKind::Unreadable { name: FUZZY_KIND.into(), error };
        return Ok(
            old.with_model(serde_json::from_value(named).map_err(unreadable).about("saved")?)
        );
    }
    let stored: Pipeline<StoredModel> = document.content(Model::KIND)?;
    Ok(match name_for_tag(stored.model()) {
        Some(name) => {
            stored.with_model(StoredModel { name: name.into(), ..stored.model().clone() })
        }
        None => stored,
    })
}

/// The other tags are their models' names.
fn name_for_tag(model: &StoredModel) -> Option<&'static str> {
    // A damaged state is reported when it is loaded.
    let marks = || serde_json::from_str::<Marks>(model.state.get()).ok();
    match (model.name.as_str(), &model.params) {
        ("low-level", None) if marks().is_some_and(|marks| marks.thresholds.is_empty()) => {
            Some("class-per-output")
        }
        ("low-level", None) => Some("thresholds"),
        ("svm", None) if marks().is_some_and(|marks| marks.kernel.is_none()) => Some("linear-svm"),
        ("svm", None) => Some("kernel-svm"),
        _ => None,
    }
}
