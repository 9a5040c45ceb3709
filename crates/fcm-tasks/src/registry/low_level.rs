//! The low-level classifiers, which any of the registry's map learners may train.

use fcm_data::params::Params;
use fcm_ml::{LowLevel, LowLevelModel, Outputs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shelf::read_state;
use super::{Entry, EstimatorEntry, Evidence, Registry};
use crate::{Misuse, Result};

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct LowLevelSettings {
    outputs: Outputs,
    /// The map learner that trains it: a regression, a gradient or a search.
    method: String,
    /// Seeds that learner.
    seed: u64,
}

pub(super) fn entry(
    name: &'static str,
    outputs: Outputs,
    about: &'static str,
) -> EstimatorEntry<LowLevelSettings, LowLevel> {
    let defaults =
        LowLevelSettings { outputs, method: "ridge".into(), seed: fcm_core::DEFAULT_SEED };
    let entry = Entry::new(name, Evidence::Description, defaults, about).fixing(&["outputs"]);
    EstimatorEntry::composed(entry, build, |_, stored| read_state(stored))
        .with_inner_map(LowLevelModel::inner_map)
}

fn build(
    LowLevelSettings { outputs, method, seed }: LowLevelSettings,
    registry: &Registry,
) -> Result<LowLevel> {
    let learner = registry.map_learner(&method, &Params::new())?;
    match learner.fits_targets() && !learner.learns_curves() {
        true => Ok(LowLevel { outputs, learner: learner.into(), seed }),
        false => Err(Misuse::FitsNoTargets(method).into()),
    }
}
