//! Settings that make a system, and how a system's model is saved and loaded.

use std::fmt::Debug;

use fcm_data::observer::Watch;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{EvolvingModel, EvolvingState, System};
use crate::{OnlineMethod, Result, Samples};

/// Settings from which a [`System`] is made. They are an [`OnlineMethod`], and can be registered under a name.
///
/// Its models are saved even if a criterion cannot be, since [`OnlineMethod::load`] makes that again.
pub trait SystemSettings: Serialize + JsonSchema + Debug + Send + Sync + 'static {
    /// The system with these settings.
    fn system(&self) -> System;
}

/// The file of an [`EvolvingModel`]. It lacks the system only where settings must make that again.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved<Parts, State> {
    system: Option<Parts>,
    state: State,
}

impl<S: SystemSettings> OnlineMethod for S {
    type Learner = EvolvingModel;

    fn depends_on_order(&self) -> bool {
        self.system().depends_on_order()
    }

    fn needs_classes(&self) -> bool {
        self.system().has_classes()
    }

    fn start(&self, inputs: usize, outputs: usize) -> Result<EvolvingModel> {
        fcm_data::params::check(self)?;
        self.system().start(inputs, outputs).map(with_settings)
    }

    fn fit_rows(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<EvolvingModel> {
        fcm_data::params::check(self)?;
        self.system().fit_rows(rows, inputs, watch).map(with_settings)
    }

    fn load(&self, saved: &RawValue) -> serde_json::Result<EvolvingModel> {
        load_with(self.system(), saved).map(with_settings)
    }
}

impl Serialize for EvolvingModel {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let is_left_to_settings = self.has_settings && !self.system.can_be_saved();
        let system = (!is_left_to_settings).then_some(&self.system);
        Saved { system, state: self.state() }.serialize(out)
    }
}

impl<'de> Deserialize<'de> for EvolvingModel {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Saved::<System, EvolvingState>::deserialize(input)?.resume(None)
    }
}

impl Saved<System, EvolvingState> {
    fn resume<E: serde::de::Error>(self, remade: Option<System>) -> Result<EvolvingModel, E> {
        let lacks_parts =
            || E::custom("this system has a criterion that only its settings can make");
        self.system.or(remade).ok_or_else(lacks_parts)?.resume(self.state).map_err(E::custom)
    }
}

/// A system that can be saved always is, so it never stands in for one that was left out.
fn load_with(system: System, saved: &RawValue) -> serde_json::Result<EvolvingModel> {
    let saved: Saved<System, EvolvingState> = serde_json::from_str(saved.get())?;
    saved.resume(Some(system).filter(|system| !system.can_be_saved()))
}

fn with_settings(mut model: EvolvingModel) -> EvolvingModel {
    model.has_settings = true;
    model
}
