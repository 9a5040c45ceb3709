//! Reads the fuzzy models of older files, whose learners stand under a tag and not under a name of the registry.
//!
//! What is damaged is left for the loader to refuse.

use serde_json::{Value, json};

use crate::Result;

/// The parts that each evolving system had. Those files name only the system, whose parts have changed since.
const SYSTEMS: &str = include_str!("systems_of_version_1.json");

/// Brings a saved stream to the present form.
pub(super) fn stream(content: &mut Value) -> Result<()> {
    if content["model"].get("learner").is_some() {
        content["model"] = named_model(content["model"].take())?;
        content.get_mut("plain").into_iter().for_each(untag_all);
    }
    Ok(())
}

/// A scaled model with tagged learners, as its name and its state.
pub(crate) fn named_model(mut model: Value) -> Result<Value> {
    let name = name_of(&model["learner"]).ok_or(fcm_data::Error::Damaged)?;
    untag_all(&mut model);
    Ok(json!({"name": name, "params": null, "state": model}))
}

fn name_of(learner: &Value) -> Option<String> {
    let (tag, state) = tagged(learner)?;
    let name = match tag {
        "almmo" if state["density"] != "cauchy" => "almmo-gaussian",
        "almmo0" => "almmo-0",
        "evolving" => state["name"].as_str()?,
        "refitted" => match tagged(&state["method"])? {
            ("evolutionary", settings) if settings["steps"] == json!([]) => "wang-mendel",
            ("evolutionary", _) => "genetic",
            (method, _) => method,
        },
        same => same,
    };
    Some(name.into())
}

/// A scaled model keeps up to three learners: the present one, a blank one, and those from before a shift.
fn untag_all(model: &mut Value) {
    for path in ["/learner", "/warm_up/blank"] {
        if let Some(learner) = model.pointer_mut(path) {
            *learner = untagged(learner).unwrap_or_default();
        }
    }
    model.get_mut("before_shift").into_iter().for_each(untag_all);
}

fn untagged(learner: &Value) -> Option<Value> {
    let (tag, state) = tagged(learner)?;
    let mut state = state.as_object()?.clone();
    match tag {
        // Only the built-in systems could be opened, and always with their default thresholds.
        "evolving" => {
            let name = state.remove("name")?;
            let systems: Vec<Value> = serde_json::from_str(SYSTEMS).ok()?;
            let system = systems.into_iter().find(|system| system["name"] == name)?;
            return Some(json!({"system": system, "state": state}));
        }
        "refitted" => {
            state["method"] = tagged(state.get("method")?)?.1.clone();
            if let ("almmo" | "fixed", fitted) = tagged(state.get("model")?)? {
                state["model"] = json!({"fitted": fitted});
            }
        }
        _ => {}
    }
    Some(state.into())
}

fn tagged(value: &Value) -> Option<(&str, &Value)> {
    let (tag, content) = value.as_object().filter(|fields| fields.len() == 1)?.iter().next()?;
    Some((tag, content))
}
