use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::criteria::{Distance, saved};
use super::{
    Consequents, Criterion, Inheritance, Movement, Premises, Reduction, Unit, Width, Winner,
};
use crate::Result;
use crate::online::require;

/// The parts of an evolving system.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct System {
    /// What it is called.
    pub name: String,
    /// The unit of its distances and widths.
    #[serde(default = "older_files_unit")]
    pub unit: Unit,
    /// How rules fire.
    pub premises: Premises,
    /// The share of each rule's weight that it keeps from the last sample that was learned, as far as it still
    /// fires. Predicting does not advance this memory.
    #[serde(default)]
    pub recurrence: f64,
    /// Which rule wins a sample.
    #[serde(default)]
    pub winner: Winner,
    /// How wide a new rule is.
    pub width: Width,
    /// A rule is scaled down whenever the root of its mean variance passes this, so that it cannot swallow a
    /// smooth series by following it.
    #[serde(default)]
    pub max_width: Option<f64>,
    /// How the winning rule's premise follows a sample that makes no rule.
    pub movement: Movement,
    /// Whether the sample is dropped unlearned. It is asked of the winner, before all else.
    #[serde(default, with = "saved")]
    pub discarding: Option<Arc<dyn Criterion>>,
    /// Whether the sample makes a rule. It is asked of the winner.
    #[serde(with = "saved")]
    pub adding: Arc<dyn Criterion>,
    /// For how many samples in a row that must have held before, for it to count.
    #[serde(default)]
    pub patience: usize,
    /// Whether a sample that makes no rule is set aside. A fit to rows that are all at hand offers such samples
    /// once more at the end; a stream drops them.
    #[serde(default, with = "saved")]
    pub reserving: Option<Arc<dyn Criterion>>,
    /// Whether that rule takes the winner's place instead, and keeps its consequents.
    #[serde(with = "saved")]
    pub replacing: Option<Arc<dyn Criterion>>,
    /// Whether a rule is merged with the winner.
    #[serde(with = "saved")]
    pub merging: Option<Arc<dyn Criterion>>,
    /// Whether a rule is removed. The winner and the last rule never are.
    #[serde(with = "saved")]
    pub pruning: Option<Arc<dyn Criterion>>,
    /// Whether the winner is removed, unless it is the last rule.
    #[serde(default, with = "saved")]
    pub retiring: Option<Arc<dyn Criterion>>,
    /// Whether the winner is split along its widest axis.
    #[serde(with = "saved")]
    pub splitting: Option<Arc<dyn Criterion>>,
    /// Whether it sums how rules fire together, which [`Correlation`](super::criteria::OnPair::Correlation) needs.
    #[serde(default)]
    pub tracks_cofiring: bool,
    /// How inputs are left out.
    pub reduction: Reduction,
    /// How the consequents learn.
    pub consequents: Consequents,
    /// What a new rule's begin as.
    #[serde(default)]
    pub inheritance: Inheritance,
    /// Whether they have slopes, or only a constant.
    pub is_first_order: bool,
    /// At the cap, a sample that would make a rule is treated as any other.
    pub max_rules: usize,
    /// The weight of each sample beside the next, from 0.5 to 1.
    pub forgetting: f64,
}

impl Default for System {
    /// Gaussian rules that are added by distance, follow their samples' mean, and learn by local RLS.
    fn default() -> Self {
        Self {
            name: "evolving".into(),
            unit: Unit::QuarterRange,
            premises: Premises::Gaussian,
            recurrence: 0.0,
            winner: Winner::Firing,
            max_width: None,
            discarding: None,
            patience: 0,
            reserving: None,
            retiring: None,
            tracks_cofiring: false,
            inheritance: Inheritance::Blend,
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
        matches!(self.consequents, Consequents::Kalman(_) | Consequents::AdaptiveKalman(_))
    }

    pub(super) fn can_be_saved(&self) -> bool {
        let Self {
            discarding, reserving, replacing, merging, pruning, retiring, splitting, ..
        } = self;
        let optional = [discarding, reserving, replacing, merging, pruning, retiring, splitting];
        optional.into_iter().flatten().chain([&self.adding]).all(|stage| stage.saved().is_some())
    }

    pub(super) fn check(&self) -> Result<()> {
        require(self.max_rules > 0, "the cap on rules must be at least 1")?;
        require(
            (0.5..=1.0).contains(&self.forgetting),
            "the forgetting factor must be from 0.5 to 1",
        )?;
        require((0.0..1.0).contains(&self.recurrence), "the recurrence is from 0 to below 1")?;
        self.check_premises().and(self.check_consequents())
    }

    fn check_premises(&self) -> Result<()> {
        let (width, shares_sets) = match self.width {
            Width::Fixed(width)
            | Width::Reach(width)
            | Width::LaterReach(width)
            | Width::Inherited(width) => (width, false),
            Width::SharedByDistance { least: width, .. }
            | Width::SharedByMembership { width, .. } => (width, true),
        };
        require(
            width > 0.0 && self.max_width.is_none_or(|most| most > 0.0),
            "a width must be above 0",
        )?;
        require(self.premises != Premises::Nearest(0), "at least one rule must fire")?;
        let widens_sets = matches!(self.movement, Movement::Widening(_));
        require(
            !(shares_sets || widens_sets)
                || matches!(
                    self.premises,
                    Premises::Gaussian | Premises::Cauchy | Premises::Triangular
                ),
            "only premises with a set for each input can share or widen their sets",
        )?;
        match self.movement {
            Movement::Participatory(rate) => {
                require((0.0..1.0).contains(&rate), "a rate is from 0 to below 1")
            }
            Movement::Widening(factor) => require(factor >= 1.0, "a set widens by at least 1"),
            _ => Ok(()),
        }
    }

    fn check_consequents(&self) -> Result<()> {
        let is_valid = match self.consequents {
            Consequents::Correntropy(width) | Consequents::GlobalCorrentropy(width) => width > 0.0,
            Consequents::Kalman(noise) | Consequents::AdaptiveKalman(noise) => {
                (0.0..=1.0).contains(&noise) && self.premises == Premises::Cloud
            }
            Consequents::Gradient(rate) => (0.0..=2.0).contains(&rate),
            Consequents::Backpropagation(rate) => {
                (0.0..=1.0).contains(&rate) && self.premises == Premises::Gaussian
            }
            _ => true,
        };
        require(is_valid, "a consequent's setting is out of range, or does not suit the premises")?;
        match self.reduction {
            Reduction::PerRule | Reduction::PerSystem => require(
                self.is_first_order && !self.consequents.is_global() && !self.has_classes(),
                "inputs are selected by the slopes of local consequents",
            ),
            Reduction::RuleProjection(_) => require(
                self.is_first_order && self.consequents == Consequents::Local,
                "a rule's own projection needs local consequents with slopes",
            ),
            Reduction::None | Reduction::Projection(_) => Ok(()),
        }
    }
}

fn older_files_unit() -> Unit {
    Unit::Deviation
}
