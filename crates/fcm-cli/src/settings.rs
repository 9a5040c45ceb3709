//! How every result states its settings.

use fcm_core::{Map, Settings};
use serde_json::{Value, json};

pub fn settings_in_words(map: &Map, settings: &Settings) -> String {
    let has_own = map.concepts().iter().any(|concept| !concept.activation.is_empty());
    settings.spec().to_string() + if has_own { ", concepts' own activation parameters" } else { "" }
}

/// One key for each reasoning flag that applies.
pub fn settings_as_json(map: &Map, settings: &Settings) -> Value {
    let spec = settings.spec();
    let mut json = json!(spec.conventions);
    for (key, named) in [("rule", spec.rule), ("activation", spec.activation)] {
        json[key] = named.name.into();
        named.parameters.into_iter().for_each(|(name, value)| json[name] = value.into());
    }
    if map.concepts().iter().all(|concept| concept.scaling.is_identity()) {
        let (low, high) = settings.activation.range();
        json["start"] = spec.conventions.start.unwrap_or(low.midpoint(high)).into();
    }
    json
}
