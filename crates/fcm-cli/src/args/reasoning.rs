//! The flags that say how a map runs. They override what its file states or implies.

use clap::Args;
use fcm_core::{Named, Preset, SettingsSpec, activation, rule};
use fcm_tasks::reasoning::{self, Lambda};

use super::number;
use crate::failure::Failure;

#[derive(Args)]
#[command(next_help_heading = "Reasoning (the defaults come from the map's file)")]
pub struct Reasoning {
    /// Begin from a tool's conventions: mental-modeler, fcmpy, fcmconfr, fcmapper, or default for ours
    #[arg(long, value_name = "TOOL")]
    preset: Option<Preset>,

    /// classic, extended, rescaled, quasi or intuitionistic
    #[arg(long, value_parser = rule_name)]
    rule: Option<String>,

    /// sigmoid, tanh, bivalent, step, trivalent, k-valued, unit-norm, exp-norm or generalised-sigmoid
    #[arg(long, value_parser = |name: &str| activation::built_in(&Named::new(name)).map(|found| found.named().name))]
    activation: Option<String>,

    /// The steepness of sigmoid and tanh; "auto" is nearly linear, and proved to converge
    #[arg(long, value_name = "L|auto", value_parser = lambda, allow_negative_numbers = true)]
    lambda: Option<Lambda>,

    /// The input at which sigmoid and tanh are at their middle
    #[arg(long, value_name = "H", value_parser = number, allow_hyphen_values = true)]
    offset: Option<f64>,

    /// The input above which the step activation gives 1
    #[arg(long, value_name = "T", value_parser = number, allow_hyphen_values = true)]
    threshold: Option<f64>,

    /// The exponent of exp-norm
    #[arg(long, value_name = "B", value_parser = number, allow_negative_numbers = true)]
    beta: Option<f64>,

    /// How many even levels k-valued rounds to
    #[arg(long, value_name = "K")]
    levels: Option<u32>,

    /// The lowest value of k-valued and generalised-sigmoid; -1 to 0
    #[arg(long, value_name = "L", value_parser = number, allow_hyphen_values = true)]
    lower: Option<f64>,

    /// Under quasi, the share of each step that does not come from the start; 0 to 1
    #[arg(long, value_parser = number, allow_negative_numbers = true)]
    phi: Option<f64>,

    /// Under extended, the weight of the other concepts; 0 to 1
    #[arg(long, value_parser = number, allow_negative_numbers = true)]
    k1: Option<f64>,

    /// Under extended, the weight of a concept's own last value; 0 to 1
    #[arg(long, value_parser = number, allow_negative_numbers = true)]
    k2: Option<f64>,

    /// Where every concept starts, in the baseline too
    #[arg(long, value_name = "V", value_parser = number, allow_hyphen_values = true)]
    start: Option<f64>,

    /// A run has settled when no concept moves by more than this
    #[arg(long, value_name = "T", value_parser = number, allow_negative_numbers = true)]
    tolerance: Option<f64>,

    /// A run that has not settled after this many steps is undecided
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,

    /// Whether clamps hold at step 0 already, or first act after one step
    #[arg(long, value_name = "BOOL")]
    clamp_at_start: Option<bool>,

    /// Whether concepts without incoming edges keep their start value
    #[arg(long, value_name = "BOOL")]
    hold_sources: Option<bool>,

    /// Leave out edges whose magnitude is at most this
    #[arg(long, value_name = "W", value_parser = number, allow_negative_numbers = true)]
    weight_threshold: Option<f64>,

    /// Seeds any search, and the nudge away from an unstable default start
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

fn rule_name(name: &str) -> fcm_core::Result<String> {
    if name.eq_ignore_ascii_case(SettingsSpec::INTUITIONISTIC_RULE) {
        return Ok(SettingsSpec::INTUITIONISTIC_RULE.into());
    }
    rule::built_in(&Named::new(name)).map(|found| found.named().name)
}

fn lambda(text: &str) -> Result<Lambda, String> {
    if text.eq_ignore_ascii_case("auto") {
        Ok(Lambda::Auto)
    } else {
        number(text).map(Lambda::Given)
    }
}

impl Reasoning {
    /// The overrides. Values that are out of range are refused, before any file is read.
    pub fn request(&self) -> Result<reasoning::Reasoning, Failure> {
        let reasoning = reasoning::Reasoning {
            preset: self.preset,
            rule: self.rule.clone(),
            activation: self.activation.clone(),
            lambda: self.lambda,
            offset: self.offset,
            threshold: self.threshold,
            beta: self.beta,
            levels: self.levels.map(f64::from),
            lower: self.lower,
            phi: self.phi,
            k1: self.k1,
            k2: self.k2,
            start: self.start,
            tolerance: self.tolerance,
            max_steps: self.max_steps,
            clamp_at_start: self.clamp_at_start,
            hold_sources: self.hold_sources,
            weight_threshold: self.weight_threshold,
            seed: self.seed,
        };
        reasoning.check().map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(reasoning)
    }
}
