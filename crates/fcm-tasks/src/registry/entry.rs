//! What a model's author tells the registry.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Kind, Listing};

/// Settings that are serde data with a schema. Deriving `Serialize`, `Deserialize` and `JsonSchema` gives this.
pub trait ModelSettings: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {}

impl<S: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static> ModelSettings for S {}

/// What shows that a model is the one whose name it bears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// It matches its authors' program.
    Program,
    /// It matches a published figure.
    Figure,
    /// It was built from a description.
    Description,
    /// It is this project's, or its registrar's, design.
    Ours,
}

/// A model's name and default settings, ready for one of the [`Registry`](super::Registry)'s `add_` methods.
pub struct Entry<S> {
    listing: Listing,
    settings: PhantomData<S>,
}

impl<S: ModelSettings> Entry<S> {
    /// `name` is lower case with hyphens, and `about` is one line.
    pub fn new(name: &'static str, evidence: Evidence, defaults: S, about: &'static str) -> Self {
        let describe = fcm_data::params::describe::<S>;
        let listing = Listing::new(name, evidence, Box::new(defaults), about, describe);
        Self { listing, settings: PhantomData }
    }

    /// Other names by which it is found.
    #[must_use]
    pub fn also_called(mut self, names: &'static [&'static str]) -> Self {
        self.listing.other_names = names;
        self
    }

    /// Settings that keep their defaults, since with other values it would be another model.
    #[must_use]
    pub fn fixing(mut self, params: &'static [&'static str]) -> Self {
        self.listing.fixed = params;
        self
    }

    /// Other defaults, which the setting `preset` chooses by this name.
    #[must_use]
    pub fn with_preset(mut self, name: &'static str, settings: S) -> Self {
        self.listing.presets.push((name, Box::new(settings)));
        self
    }

    pub(super) fn name(&self) -> &'static str {
        self.listing.name()
    }

    pub(super) fn listed_as(mut self, kinds: &'static [Kind]) -> Listing {
        self.listing.kinds = kinds;
        self.listing
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
