//! A model's settings as data: their names, meanings and ranges, read off the type that holds them.
//!
//! A field's doc comment and its `#[schemars(range(..))]` are written once. Validation, help and saving all
//! come from them.
//!
//! ```
//! use fcm_data::params;
//!
//! #[derive(serde::Serialize, schemars::JsonSchema)]
//! struct Neighbours {
//!     /// How many rows vote.
//!     #[schemars(range(min = 1, max = 1000))]
//!     k: usize,
//! }
//!
//! assert_eq!(params::describe::<Neighbours>()[0].about, "How many rows vote.");
//! let error = params::check(&Neighbours { k: 0 }).unwrap_err();
//! assert_eq!(error.to_string(), "k is 0; it must be a whole number from 1 to 1000");
//! ```

mod domain;
mod named;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

pub use domain::{Domain, Limits};
pub use named::{NamedModel, StoredModel};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{Error, Result};

/// Values of settings, by their names.
pub type Params = serde_json::Map<String, Value>;

/// One setting. Those of a nested struct stand beside the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// Its field's name or, where two fields share that, their path with dots.
    pub name: String,
    /// The fields that lead to it.
    pub path: Vec<String>,
    /// Its doc comment.
    pub about: String,
    /// The values that it takes.
    pub domain: Domain,
}

impl Param {
    /// Its value among serialised settings.
    pub fn value_in<'a>(&self, settings: &'a Value) -> &'a Value {
        self.path.iter().fold(settings, |value, field| &value[field])
    }

    /// A value, or the text of one, in the form that the settings' type reads.
    ///
    /// # Errors
    /// [`Error::Setting`] if it is not in the setting's domain.
    pub fn admit(&self, value: &Value) -> Result<Value> {
        self.domain.admit(value).ok_or_else(|| Error::Setting {
            name: self.name.clone(),
            value: as_typed(value).chars().take(60).collect(),
            allowed: self.domain.to_string(),
        })
    }
}

/// The settings of a type.
pub fn describe<S: JsonSchema + 'static>() -> &'static [Param] {
    described(TypeId::of::<S>(), S::json_schema)
}

/// Checks every setting against its range. Call it before fitting.
///
/// # Errors
/// [`Error::Setting`] for the first that is outside, or is not finite.
pub fn check<S: Serialize + JsonSchema + 'static>(settings: &S) -> Result<()> {
    check_values(describe::<S>(), serde_json::to_value(settings))
}

/// For `serialize_with` on an `Option<f64>`. JSON would turn a NaN into `None`, which [`check`] allows.
///
/// # Errors
/// Those of the serialiser.
pub fn optional_number<S: Serializer>(number: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    match number {
        Some(number) if !number.is_finite() => out.collect_str(number),
        _ => number.serialize(out),
    }
}

/// A value as a person would type it.
pub fn as_typed(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_string) => {
            items.iter().map(as_typed).collect::<Vec<_>>().join(",")
        }
        _ => value.to_string(),
    }
}

fn check_values(params: &[Param], settings: serde_json::Result<Value>) -> Result<()> {
    let settings = settings.map_err(|error| Error::Unsupported(error.to_string()))?;
    params.iter().try_for_each(|param| param.admit(param.value_in(&settings)).map(drop))
}

/// A validation fits a model hundreds of times, so each type is described once.
fn described(id: TypeId, schema_of: fn(&mut SchemaGenerator) -> Schema) -> &'static [Param] {
    static KNOWN: Mutex<BTreeMap<TypeId, &'static [Param]>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(id).or_insert_with(|| {
        let inline = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let mut params = fields(schema_of(&mut inline.into_generator()).as_value(), &[]);
        let names: Vec<_> = params.iter().map(|param| param.name.clone()).collect();
        for param in &mut params {
            if names.iter().filter(|&name| *name == param.name).count() > 1 {
                param.name = param.path.join(".");
            }
        }
        params.leak()
    })
}

fn fields(schema: &Value, parents: &[String]) -> Vec<Param> {
    let params_of = |(name, field): (&String, &Value)| {
        let path = [parents, std::slice::from_ref(name)].concat();
        if field["type"] == "object" && field["properties"].is_object() {
            return fields(field, &path);
        }
        let about = field["description"].as_str().unwrap_or_default().replace('\n', " ");
        vec![Param { name: name.clone(), path, about, domain: Domain::of(field) }]
    };
    schema["properties"].as_object().into_iter().flatten().flat_map(params_of).collect()
}
