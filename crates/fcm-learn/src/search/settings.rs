use std::sync::Arc;

use fcm_data::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Budget, Search};
use crate::error::check;
use crate::objective::{
    Bic, Combined, Consonant, Elastic, Mae, Mse, Objective, Regularised, ScaledMae,
};
use crate::optimise::{Genetic, Strategy};
use crate::{Error, Fit, Learner, NamedRange, Problem, Remark, Result, Watch};

/// A [`Search`] as data: any strategy whose settings are data, with one of the built-in objectives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchSettings<S> {
    /// The metaheuristic.
    pub strategy: S,
    /// What the search minimises.
    pub objective: ObjectiveName,
    /// The factor that density, scaled-mae, ridge and elastic-net need. For consonance it is 0.1 by default.
    #[serde(serialize_with = "params::optional_number")]
    #[schemars(range(min = 0))]
    pub penalty: Option<f64>,
    /// The share of elastic-net's penalty that is on magnitudes; with none, half.
    #[serde(serialize_with = "params::optional_number")]
    #[schemars(range(min = 0, max = 1))]
    pub l1_share: Option<f64>,
    /// Under mae and consonance, how much some concepts count, as NAME=V. The others count 1.
    pub importance: Vec<NamedRange>,
    /// Whether weights can be exactly 0 under any objective, and not only under those that count edges.
    pub selects_edges: bool,
    /// How much to search, and how.
    pub budget: Budget,
}

/// One of the [built-in objectives](crate::objective).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectiveName {
    /// [`Mse`].
    #[default]
    Mse,
    /// [`Mae`].
    Mae,
    /// [`Bic`].
    Bic,
    /// [`Combined`]: the mean squared error plus the penalty times the density.
    Density,
    /// [`ScaledMae`], with the penalty for both density and weak edges.
    ScaledMae,
    /// [`Regularised`].
    Ridge,
    /// [`Elastic`].
    ElasticNet,
    /// [`Consonant`], with the penalty for each of its three terms.
    Consonance,
}

impl SearchSettings<Genetic> {
    /// The settings of [`Search::soga`].
    pub fn soga() -> Self {
        Self { objective: ObjectiveName::Bic, selects_edges: true, ..Self::default() }
    }

    /// A genetic algorithm that minimises the survey's Eq. 17.
    pub fn consonance() -> Self {
        Self { objective: ObjectiveName::Consonance, ..Self::default() }
    }
}

impl<S> SearchSettings<S> {
    /// Without exact zeros, the density could not fall.
    fn selects_edges(&self) -> bool {
        use ObjectiveName::{Bic, Consonance, Density, ScaledMae};
        self.selects_edges || matches!(self.objective, Bic | Consonance | Density | ScaledMae)
    }

    fn objective(&self, importance: Vec<f64>) -> Result<Arc<dyn Objective>> {
        let penalty =
            self.penalty.ok_or(Error::NeedsSetting { what: "objective", name: "penalty" });
        Ok(match self.objective {
            ObjectiveName::Mse => Arc::new(Mse),
            ObjectiveName::Mae => Arc::new(Mae { importance }),
            ObjectiveName::Bic => Arc::new(Bic),
            ObjectiveName::Density => {
                Arc::new(Combined { error: 1.0, density: penalty?, weakness: 0.0 })
            }
            ObjectiveName::ScaledMae => {
                let share = penalty?;
                check("the penalty of scaled-mae", share, share < 0.5, "below 0.5")?;
                Arc::new(ScaledMae { density: share, weakness: share })
            }
            ObjectiveName::Consonance => {
                let share = penalty.unwrap_or(0.1);
                check("the penalty of consonance", share, 3.0 * share < 1.0, "below a third")?;
                let error = Mae { importance };
                Arc::new(Consonant { error, density: share, weakness: share, dissonance: share })
            }
            ObjectiveName::Ridge => Arc::new(Regularised { error: 1.0, size: penalty? }),
            ObjectiveName::ElasticNet => {
                Arc::new(Elastic { penalty: penalty?, l1_share: self.l1_share.unwrap_or(0.5) })
            }
        })
    }

    fn idle_settings(&self) -> impl Iterator<Item = Remark> {
        use ObjectiveName::{Bic, Consonance, ElasticNet, Mae, Mse};
        let settings = [
            ("penalty", self.penalty.is_some() && matches!(self.objective, Mse | Mae | Bic)),
            ("l1_share", self.l1_share.is_some() && self.objective != ElasticNet),
            (
                "importance",
                !self.importance.is_empty() && !matches!(self.objective, Mae | Consonance),
            ),
        ];
        let remark = |(setting, is_idle): (_, bool)| is_idle.then_some(Remark::Idle { setting });
        settings.into_iter().filter_map(remark)
    }
}

impl<S: Strategy + Clone + Serialize + JsonSchema + 'static> Learner for SearchSettings<S> {
    fn name(&self) -> &'static str {
        match super::name(&self.strategy, self.selects_edges()) {
            "soga" if self.objective == ObjectiveName::Consonance => "consonance",
            name => name,
        }
    }

    fn check(&self) -> Result<()> {
        params::check(self)?;
        for NamedRange { bounds, .. } in &self.importance {
            let is_allowed = bounds.is_fixed() && bounds.low() > 0.0;
            check("an importance", bounds.low(), is_allowed, "one number above 0")?;
        }
        self.objective(Vec::new()).map(drop)
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        self.check()?;
        let mut importance = vec![1.0; problem.size()];
        for NamedRange { name, bounds } in &self.importance {
            importance[problem.find(name)?] = bounds.low();
        }
        let search = Search {
            strategy: Arc::new(self.strategy.clone()),
            objective: self.objective(importance)?,
            selects_edges: self.selects_edges(),
            budget: self.budget,
        };
        let mut fit = search.fit_watched(problem, watch)?;
        fit.remarks.extend(self.idle_settings());
        Ok(fit)
    }

    fn is_random(&self) -> bool {
        true
    }
}
