use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::activation::{self, Sigmoid, Tanh};
use crate::error::check_finite;
use crate::rule::{self, Quasi};
use crate::{Activation, Error, Named, Result, Rule, Stop};

/// The seed that is used when none is given.
pub const DEFAULT_SEED: u64 = 0;

/// How a map runs.
///
/// The default is the quasi-nonlinear rule with phi = 0.8 and a sigmoid with lambda = 1.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How one state leads to the next.
    pub rule: Arc<dyn Rule>,
    /// The activation that concepts share, unless they have parameters of their own.
    pub activation: Arc<dyn Activation>,
    /// Where runs start and stop, and what they hold.
    pub conventions: Conventions,
}

/// The settings other than the rule and the activation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    /// Where every concept starts, in the user's units. By default, and if `None`, it is the middle
    /// of the activation's range.
    pub start: Option<f64>,
    /// A run has settled when no activation moves by more than this; 1e-9 by default.
    pub tolerance: f64,
    /// A run that has not settled after this many steps is undecided; 1,000 by default.
    pub max_steps: usize,
    /// Whether clamps replace start values, as by default, or first act after one step.
    pub clamp_at_start: bool,
    /// Whether concepts without incoming edges keep their start value; off by default.
    pub hold_sources: bool,
    /// Edges whose magnitude is at most this are left out; 0 by default.
    pub weight_threshold: f64,
    /// Seeds the nudge away from a default start that is an unstable fixed point.
    pub seed: u64,
    /// Before scaling, a start value or clamp may lie this far from 0, even outside the activation's range. By
    /// default that is 1; a map of standardised values needs more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reach: Option<f64>,
}

/// [`Settings`] as plain data, to save, compare or edit. It can name rules and activations that
/// this crate does not know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SettingsSpec {
    /// The rule's name and parameters.
    pub rule: Named,
    /// The activation's name and parameters.
    pub activation: Named,
    /// Everything else.
    #[serde(default)]
    pub conventions: Conventions,
}

/// Rules and activations are compared by their names and parameters.
impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.spec() == other.spec()
    }
}

impl Settings {
    /// A rule and an activation, with the default conventions.
    pub fn new(rule: impl Rule + 'static, activation: impl Activation + 'static) -> Self {
        let conventions = Conventions::default();
        Self { rule: Arc::new(rule), activation: Arc::new(activation), conventions }
    }

    /// These settings as plain data.
    pub fn spec(&self) -> SettingsSpec {
        SettingsSpec {
            rule: self.rule.named(),
            activation: self.activation.named(),
            conventions: self.conventions,
        }
    }

    /// Refuses any setting that is out of range.
    pub fn check(&self) -> Result<()> {
        self.rule.check()?;
        self.activation.check()?;
        let Conventions { start, tolerance, max_steps, weight_threshold, .. } = self.conventions;
        check_finite(|| "start".into(), start.unwrap_or_default())?;
        let reach = ("reach", self.conventions.reach.unwrap_or_default());
        for (what, value) in
            [("tolerance", tolerance), ("weight threshold", weight_threshold), reach]
        {
            if !(value.is_finite() && value >= 0.0) {
                return Err(Error::invalid(what, value, "a finite number, 0 or more"));
            }
        }
        if max_steps > Conventions::MAX_STEPS {
            let allowed = format!("at most {}", Conventions::MAX_STEPS);
            return Err(Error::invalid("the step limit", max_steps as f64, allowed));
        }
        Ok(())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Quasi::default(), Sigmoid::new(1.0))
    }
}

impl Conventions {
    /// The largest step limit.
    pub const MAX_STEPS: usize = 10_000_000;

    /// When a run ends under these conventions.
    pub fn stop(&self) -> Stop {
        Stop { tolerance: self.tolerance, max_steps: self.max_steps }
    }
}

impl Default for Conventions {
    fn default() -> Self {
        let Stop { tolerance, max_steps } = Stop::default();
        Self {
            start: None,
            tolerance,
            max_steps,
            clamp_at_start: true,
            hold_sources: false,
            weight_threshold: 0.0,
            seed: DEFAULT_SEED,
            reach: None,
        }
    }
}

impl SettingsSpec {
    /// The rule of a map whose states and edges are pairs of membership and non-membership. No
    /// [`Rule`] steps pairs, so settings that name it do not resolve.
    pub const INTUITIONISTIC_RULE: &str = "intuitionistic";

    /// The settings of such a map. Concepts without causes are held, since tanh alone would wear
    /// them down to nothing.
    pub fn intuitionistic() -> Self {
        let (rule, activation) = (Named::new(Self::INTUITIONISTIC_RULE), Tanh::new(1.0).named());
        Self {
            rule,
            activation,
            conventions: Conventions { hold_sources: true, ..Conventions::default() },
        }
    }

    /// Whether the rule is [`INTUITIONISTIC_RULE`](Self::INTUITIONISTIC_RULE).
    pub fn is_intuitionistic(&self) -> bool {
        self.rule.name == Self::INTUITIONISTIC_RULE
    }

    /// The settings, if both the rule and the activation are built in.
    ///
    /// # Errors
    /// If a name or a parameter is unknown, or a number is out of range.
    pub fn resolve(&self) -> Result<Settings> {
        self.resolve_with(rule::built_in, activation::built_in)
    }

    /// The settings, with names looked up by the caller, who can fall back on [`rule::built_in`]
    /// and [`activation::built_in`].
    pub fn resolve_with(
        &self,
        rule: impl FnOnce(&Named) -> Result<Arc<dyn Rule>>,
        activation: impl FnOnce(&Named) -> Result<Arc<dyn Activation>>,
    ) -> Result<Settings> {
        if self.is_intuitionistic() {
            return Err(Error::StatesArePairs);
        }
        let settings = Settings {
            rule: rule(&self.rule)?,
            activation: activation(&self.activation)?,
            conventions: self.conventions,
        };
        settings.check()?;
        Ok(settings)
    }
}

impl Default for SettingsSpec {
    fn default() -> Self {
        Settings::default().spec()
    }
}

impl fmt::Display for SettingsSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conventions = &self.conventions;
        write!(f, "rule {}, activation {}, ", self.rule, self.activation)?;
        match conventions.start {
            Some(start) => write!(f, "start {start}")?,
            None => f.write_str("start mid-range")?,
        }
        write!(f, ", tolerance {:e}", conventions.tolerance)?;
        write!(f, ", at most {} steps", conventions.max_steps)?;
        if !conventions.clamp_at_start {
            f.write_str(", clamps from step 1")?;
        }
        if conventions.hold_sources {
            f.write_str(", concepts without causes held")?;
        }
        if conventions.weight_threshold > 0.0 {
            write!(f, ", weights up to {} left out", conventions.weight_threshold)?;
        }
        Ok(())
    }
}
