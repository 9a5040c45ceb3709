use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Criterion;
use super::criteria::{Distance, saved};
use crate::Result;
use crate::online::require;

/// The parts of an evolving system.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct System {
    /// What it is called.
    pub name: String,
    /// How rules fire.
    pub premises: Premises,
    /// How wide a new rule is.
    pub width: Width,
    /// How the winning rule's premise follows a sample that makes no rule.
    pub movement: Movement,
    /// Whether the sample makes a rule. It is asked of the winner.
    #[serde(with = "saved")]
    pub adding: Arc<dyn Criterion>,
    /// Whether that rule takes the winner's place instead, and keeps its consequents.
    #[serde(with = "saved")]
    pub replacing: Option<Arc<dyn Criterion>>,
    /// Whether a rule is merged with the winner.
    #[serde(with = "saved")]
    pub merging: Option<Arc<dyn Criterion>>,
    /// Whether a rule is removed. The winner and the last rule never are.
    #[serde(with = "saved")]
    pub pruning: Option<Arc<dyn Criterion>>,
    /// Whether the winner is split along its widest axis.
    #[serde(with = "saved")]
    pub splitting: Option<Arc<dyn Criterion>>,
    /// How inputs are left out.
    pub reduction: Reduction,
    /// How the consequents learn.
    pub consequents: Consequents,
    /// Whether they have slopes, or only a constant.
    pub is_first_order: bool,
    /// At the cap, a sample that would make a rule is treated as any other.
    pub max_rules: usize,
    /// The weight of each sample beside the next, from 0.5 to 1.
    pub forgetting: f64,
}

/// How a rule fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Premises {
    /// A product of Gaussians, one for each input.
    Gaussian,
    /// A product of Cauchy sets.
    Cauchy,
    /// A product of triangles that reach one width. Where none fires, the nearest rule does.
    Triangular,
    /// A Gaussian with a full covariance.
    Ellipsoid,
    /// A data cloud: a Gaussian with one scatter for all inputs.
    Cloud,
    /// By the distance of a sample from the rule's own hyperplane. The target is not known when predicting, so
    /// the value of the rule with the nearest centre stands in for it.
    Hyperplane,
}

/// A new rule's width along each input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Width {
    /// This.
    Fixed(f64),
    /// This share of the distance to the nearest centre.
    Reach(f64),
}

/// How a premise follows a sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Movement {
    /// Not at all.
    None,
    /// The centre stays, and the spread is that of the samples around it.
    Spread,
    /// The centre and the spread are the samples' mean and covariance. The first width counts as one sample's.
    Mean,
    /// The evolving clustering method: a ball grows just enough to hold the sample.
    Enclosing,
    /// Participatory learning at this rate, which a sample that fits badly slows unless the rule is aroused.
    Participatory(f64),
}

/// How inputs are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reduction {
    /// They are not.
    None,
    /// Each rule drops from its consequents those whose slopes stay below 5% of its steepest.
    PerRule,
    /// The whole system does, also from the premises.
    PerSystem,
    /// More than eight inputs are compressed by a very sparse random matrix with this seed, to twice the root of
    /// their number and at least eight.
    Projection(u64),
}

/// How consequents learn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Consequents {
    /// Fuzzily weighted RLS for each rule (the review's Eqs. 17 and 18).
    Local,
    /// One RLS for all (Eqs. 15 and 16). The cap on rules keeps it within 400 terms.
    Global,
    /// As `Local`, with each sample weighted by a Gaussian of the system's error, of this width in usual errors.
    Correntropy(f64),
    /// A decoupled extended Kalman filter on the winner's consequents, centre and width, whose parameters take
    /// random steps of this variance. It needs [`Premises::Cloud`].
    Kalman(f64),
    /// Normalised gradient descent at this rate, from 0 to 2.
    Gradient(f64),
    /// Each class has its own rules, and the strongest rule names the class.
    Classes,
}

impl Default for System {
    /// Gaussian rules that are added by distance, follow their samples' mean, and learn by local RLS.
    fn default() -> Self {
        Self {
            name: "evolving".into(),
            premises: Premises::Gaussian,
            width: Width::Fixed(0.5),
            movement: Movement::Mean,
            adding: Arc::new(Distance(0.8)),
            replacing: None,
            merging: None,
            pruning: None,
            splitting: None,
            reduction: Reduction::None,
            consequents: Consequents::Local,
            is_first_order: true,
            max_rules: 100,
            forgetting: 1.0,
        }
    }
}

impl System {
    pub(super) fn has_classes(&self) -> bool {
        self.consequents == Consequents::Classes
    }

    pub(super) fn has_kalman_filter(&self) -> bool {
        matches!(self.consequents, Consequents::Kalman(_))
    }

    pub(super) fn can_be_saved(&self) -> bool {
        let optional = [&self.replacing, &self.merging, &self.pruning, &self.splitting];
        optional.into_iter().flatten().chain([&self.adding]).all(|stage| stage.saved().is_some())
    }

    pub(super) fn check(&self) -> Result<()> {
        let (Width::Fixed(width) | Width::Reach(width)) = self.width;
        let is_valid = match self.consequents {
            Consequents::Correntropy(kernel_width) => kernel_width > 0.0,
            Consequents::Kalman(noise) => {
                (0.0..=1.0).contains(&noise) && self.premises == Premises::Cloud
            }
            Consequents::Gradient(rate) => (0.0..=2.0).contains(&rate),
            _ => true,
        };
        let selects = matches!(self.reduction, Reduction::PerRule | Reduction::PerSystem);
        require(self.max_rules > 0, "the cap on rules must be at least 1")?;
        require(
            (0.5..=1.0).contains(&self.forgetting),
            "the forgetting factor must be from 0.5 to 1",
        )?;
        require(width > 0.0 && is_valid, "a width or a consequent's setting is out of range")?;
        require(
            !matches!(self.movement, Movement::Participatory(rate) if !(0.0..1.0).contains(&rate)),
            "a rate is from 0 to below 1",
        )?;
        require(
            !selects
                || (self.is_first_order
                    && !matches!(self.consequents, Consequents::Global | Consequents::Classes)),
            "inputs are selected by the slopes of local consequents",
        )
    }
}
