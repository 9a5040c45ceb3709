use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Numeric parameters by name, such as `lambda`.
pub type Parameters = BTreeMap<String, f64>;

/// A rule or an activation as plain data: what is saved, and what a result states.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Named {
    /// Lower case with hyphens, such as `unit-norm`.
    pub name: String,
    /// Parameters that are left out take their defaults.
    #[serde(default, skip_serializing_if = "Parameters::is_empty")]
    pub parameters: Parameters,
}

impl Named {
    /// A name without parameters.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), parameters: Parameters::new() }
    }

    /// Sets one parameter.
    #[must_use]
    pub fn with(mut self, parameter: impl Into<String>, value: f64) -> Self {
        self.parameters.insert(parameter.into(), value);
        self
    }

    /// A parameter's value, or `default` if it is not set.
    pub fn get_or(&self, parameter: &str, default: f64) -> f64 {
        self.parameters.get(parameter).copied().unwrap_or(default)
    }

    /// The name in the spelling that the built-in lists use.
    pub(crate) fn canonical_name(&self) -> String {
        self.name.trim().to_lowercase().replace([' ', '_'], "-")
    }

    /// Refuses a parameter that `built` lacks, since a misspelt one would otherwise do nothing.
    pub(crate) fn check_parameters_of(&self, built: &Named) -> Result<()> {
        match self.parameters.keys().find(|key| !built.parameters.contains_key(*key)) {
            Some(key) => {
                Err(Error::UnknownParameter { owner: built.name.clone(), name: key.clone() })
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> =
            self.parameters.iter().map(|(name, value)| format!("{name} {value}")).collect();
        if parameters.is_empty() {
            f.write_str(&self.name)
        } else {
            write!(f, "{} ({})", self.name, parameters.join(", "))
        }
    }
}
