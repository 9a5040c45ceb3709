//! Every learner by name, for front ends, tests and tables.

use fcm_data::params::{self, Param, Params};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::task::Checked;
use super::{
    ActorCritic, AntColony, Aric, Controller, Environment, Facrln, Garic, Ifrl, Learning, Policy,
    QLearning, Rfalcon,
};
use crate::inference::RuleBase;
use crate::{Error, Result};

/// The reinforcement learners.
pub const LEARNERS: &[Listing] = &[
    Listing::of::<QLearning, _>("q-learning"),
    Listing::of::<ActorCritic, _>("actor-critic"),
    #[cfg(feature = "evolutionary")]
    Listing::of::<super::SwarmSearch, _>("swarm"),
    Listing::of::<AntColony, _>("ant-colony"),
    Listing::of::<Aric, _>("aric")
        .tuning(|settings, rules, environment| read::<Aric>(settings)?.tune(rules, environment)),
    Listing::of::<Garic, _>("garic")
        .tuning(|settings, rules, environment| read::<Garic>(settings)?.tune(rules, environment)),
    Listing::of::<Rfalcon, _>("rfalcon"),
    Listing::of::<Facrln, _>("facrln"),
    Listing::of::<Ifrl, _>("ifrl"),
];

type Tune = fn(&Params, &RuleBase, &Checked<'_>) -> Result<Controller>;

/// A learner's name, and the way to run it with settings that are data.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// In lower case, with hyphens.
    pub name: &'static str,
    /// Whether it learns a [`Controller`], and not a [`Policy`].
    pub is_continuous: bool,
    describe: fn() -> &'static [Param],
    defaults: fn() -> Params,
    train: fn(&Params, &Checked<'_>) -> Result<AnyPolicy>,
    tune: Option<Tune>,
}

impl Listing {
    /// The learner with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn find(name: &str) -> Result<&'static Self> {
        LEARNERS.iter().find(|listing| listing.name == name).ok_or_else(|| {
            let names: Vec<_> = LEARNERS.iter().map(|listing| listing.name).collect();
            Error::Unsupported(format!("there is no method {name:?}; choose {}", names.join(", ")))
        })
    }

    /// Its settings, with their meanings and ranges.
    pub fn settings(&self) -> &'static [Param] {
        (self.describe)()
    }

    /// The default of each setting.
    pub fn defaults(&self) -> Params {
        (self.defaults)()
    }

    /// Learns with these settings, and the defaults of the others.
    ///
    /// # Errors
    /// As [`Learning::train`], or if it has no such setting.
    pub fn train(&self, settings: &Params, environment: &impl Environment) -> Result<AnyPolicy> {
        let environment = Checked::new(environment)?;
        let learned = (self.train)(settings, &environment);
        environment.check().and(learned)
    }

    /// Learns from given rules.
    ///
    /// # Errors
    /// As [`Garic::tune`], or if it is neither that nor [`Aric`].
    pub fn tune(
        &self,
        settings: &Params,
        rules: &RuleBase,
        environment: &impl Environment,
    ) -> Result<Controller> {
        let refusal =
            || format!("{} makes its own rules; aric and garic tune given ones", self.name);
        let tune = self.tune.ok_or_else(|| Error::Unsupported(refusal()))?;
        let environment = Checked::new(environment)?;
        let tuned = tune(settings, rules, &environment);
        environment.check().and(tuned)
    }

    const fn of<L, P>(name: &'static str) -> Self
    where
        L: Learning<P> + Default + Serialize + DeserializeOwned + JsonSchema + 'static,
        P: Learned,
    {
        Self {
            name,
            is_continuous: P::IS_CONTINUOUS,
            describe: params::describe::<L>,
            defaults: || match serde_json::to_value(L::default()) {
                Ok(Value::Object(defaults)) => defaults,
                _ => Params::new(),
            },
            train: |settings, environment| read::<L>(settings)?.train(environment).map(P::erase),
            tune: None,
        }
    }

    const fn tuning(self, tune: Tune) -> Self {
        Self { tune: Some(tune), ..self }
    }
}

/// What any learner gives. It is saved as the policy or controller that it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a policy or a controller whose parts fit each other")]
pub enum AnyPolicy {
    /// It chooses among listed actions.
    Listed(Policy),
    /// It sets continuous controls.
    Continuous(Controller),
}

impl AnyPolicy {
    /// Whether its parts fit each other. Ask this of one that was loaded.
    pub fn is_consistent(&self) -> bool {
        match self {
            Self::Listed(policy) => policy.is_consistent(),
            Self::Continuous(_) => true,
        }
    }

    /// The mean sum of rewards over so many episodes.
    ///
    /// # Errors
    /// As [`Controller::mean_return`].
    pub fn mean_return(
        &self,
        environment: &impl Environment,
        episodes: usize,
        seed: u64,
    ) -> Result<f64> {
        match self {
            Self::Listed(policy) => {
                let environment = Checked::new(environment)?;
                policy.check_fit(&environment)?;
                let mean = policy.mean_return(&environment, episodes, seed);
                environment.check().map(|()| mean)
            }
            Self::Continuous(controller) => controller.mean_return(environment, episodes, seed),
        }
    }

    /// A rule base that acts as it does.
    pub fn rules(&self) -> RuleBase {
        match self {
            Self::Listed(policy) => policy.rules(),
            Self::Continuous(controller) => controller.rules().clone(),
        }
    }
}

trait Learned {
    const IS_CONTINUOUS: bool;

    fn erase(self) -> AnyPolicy;
}

impl Learned for Policy {
    const IS_CONTINUOUS: bool = false;

    fn erase(self) -> AnyPolicy {
        AnyPolicy::Listed(self)
    }
}

impl Learned for Controller {
    const IS_CONTINUOUS: bool = true;

    fn erase(self) -> AnyPolicy {
        AnyPolicy::Continuous(self)
    }
}

/// Each value is checked against its range first, as that refusal names the setting.
fn read<L: DeserializeOwned + JsonSchema + 'static>(settings: &Params) -> Result<L> {
    let mut settings = settings.clone();
    for param in params::describe::<L>() {
        if let Some(value) = settings.get_mut(&param.name) {
            *value = param.admit(value)?;
        }
    }
    serde_json::from_value(settings.into()).map_err(|error| Error::Unsupported(error.to_string()))
}
