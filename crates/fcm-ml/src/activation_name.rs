//! An activation among settings, as text: its name or, if it has parameters, its JSON.

use fcm_core::{Named, activation};
use serde::{Deserialize, Deserializer, Serializer, de, ser};

pub(crate) fn serialize<S: Serializer>(named: &Named, out: S) -> Result<S::Ok, S::Error> {
    match named.parameters.is_empty() {
        true => out.serialize_str(&named.name),
        false => out.serialize_str(&serde_json::to_string(named).map_err(ser::Error::custom)?),
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Named, D::Error> {
    let text = String::deserialize(input)?;
    let named = serde_json::from_str(&text).unwrap_or_else(|_| Named::new(text));
    activation::built_in(&named).map(|_| named).map_err(de::Error::custom)
}
