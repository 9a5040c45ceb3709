//! A fitted model as a file holds it.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::Params;

/// A fitted model with the name and the settings that it was made by.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NamedModel<M> {
    /// Its name in the registry.
    pub name: String,
    /// `None` if its file does not hold them, as in format version 1.
    pub params: Option<Params>,
    /// What it has learned.
    pub state: M,
}

/// A model whose state stays JSON until its name has told its type. It also reads `{NAME: STATE}`, the form
/// of format version 1.
pub type StoredModel = NamedModel<Box<RawValue>>;

impl<M> NamedModel<M> {
    /// The same name and settings around another state.
    pub fn with_state<N>(&self, state: N) -> NamedModel<N> {
        NamedModel { name: self.name.clone(), params: self.params.clone(), state }
    }
}

impl<'de> Deserialize<'de> for StoredModel {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut fields = BTreeMap::<String, Box<RawValue>>::deserialize(input)?;
        let model = match [fields.remove("name"), fields.remove("params"), fields.remove("state")] {
            [Some(name), Some(params), Some(state)] => Some(Self {
                name: serde_json::from_str(name.get()).map_err(D::Error::custom)?,
                params: serde_json::from_str(params.get()).map_err(D::Error::custom)?,
                state,
            }),
            [None, None, None] => {
                fields.pop_first().map(|(name, state)| Self { name, params: None, state })
            }
            _ => None,
        };
        (model.filter(|_| fields.is_empty()))
            .ok_or_else(|| D::Error::custom("a model must have a name, params and a state"))
    }
}
