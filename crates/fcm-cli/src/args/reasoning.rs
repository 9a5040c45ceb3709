//! The flags that say how a map runs. They override what its file states or implies.

use clap::Args;
use fcm_core::{Map, Named, Preset, SettingsSpec, activation, rule};
use fcm_tasks::reasoning::{self, Lambda};

use super::number;
use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
#[command(next_help_heading = "Reasoning (the defaults come from the map's file)")]
pub struct Reasoning {
    /// Begin from a tool's conventions: mental-modeler, fcmpy, fcmconfr, or default for ours
    #[arg(long, value_name = "TOOL")]
    preset: Option<Preset>,

    /// classic, extended, rescaled or quasi
    #[arg(long, value_parser = |name: &str| rule::built_in(&Named::new(name)).map(|r| r.named()))]
    rule: Option<Named>,

    /// sigmoid, tanh, bivalent, step, trivalent, unit-norm, exp-norm or generalised-sigmoid
    #[arg(long, value_parser = |name: &str| activation::built_in(&Named::new(name)).map(|a| a.named()))]
    activation: Option<Named>,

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
    pub start: Option<f64>,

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
            rule: self.rule.clone().map(|rule| rule.name),
            activation: self.activation.clone().map(|activation| activation.name),
            lambda: self.lambda,
            offset: self.offset,
            threshold: self.threshold,
            beta: self.beta,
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

    pub fn check(&self) -> Result<(), Failure> {
        self.request().map(drop)
    }

    /// The file's settings, or the preset's, with the flags applied.
    pub fn apply(&self, from_file: &SettingsSpec) -> SettingsSpec {
        let mut spec = self.preset.map_or_else(|| spelt_out(from_file), |p| p.settings().spec());
        for (named, chosen) in
            [(&mut spec.rule, &self.rule), (&mut spec.activation, &self.activation)]
        {
            if let Some(chosen) = chosen {
                // A slope survives a change from sigmoid to tanh.
                let before = std::mem::replace(named, chosen.clone());
                named
                    .parameters
                    .iter_mut()
                    .for_each(|(key, value)| *value = before.get_or(key, *value));
            }
        }
        self.override_numbers(&mut spec);
        spec
    }

    /// Lets the flags override the concepts' own parameters too, names those that do nothing, and
    /// works out an automatic slope.
    pub fn impose(
        &self,
        map: &mut Map,
        spec: &mut SettingsSpec,
        console: &Console,
    ) -> Result<(), Failure> {
        let shared =
            self.parameters().filter(|(name, _)| spec.activation.parameters.contains_key(*name));
        shared.for_each(|(name, _)| map.share_parameter(name));
        self.note_unused(spec, console);
        self.choose_lambda(map, spec)
    }

    pub fn note_unused(&self, spec: &SettingsSpec, console: &Console) {
        let SettingsSpec { rule, activation, .. } = spec;
        for (name, _) in self.parameters() {
            if !rule.parameters.contains_key(name) && !activation.parameters.contains_key(name) {
                let (rule, activation) = (&rule.name, &activation.name);
                console.note(format!(
                    "--{name} has no effect under the {rule} rule with {activation}"
                ));
            }
        }
    }

    pub fn has_automatic_lambda(&self) -> bool {
        self.lambda == Some(Lambda::Auto)
    }

    /// Puts the slope for this map in place, if `--lambda auto` was given.
    pub fn choose_lambda(&self, map: &Map, spec: &mut SettingsSpec) -> Result<(), Failure> {
        if self.has_automatic_lambda() {
            let lambda = fcm_theory::auto_lambda(map, &spec.resolve()?)?;
            spec.activation.parameters.extend(lambda.map(|lambda| ("lambda".to_owned(), lambda)));
        }
        Ok(())
    }

    fn parameters(&self) -> impl Iterator<Item = (&'static str, f64)> {
        // Until the map is known, any valid slope stands in for the automatic one.
        let lambda = |lambda| if let Lambda::Given(value) = lambda { value } else { 1.0 };
        let flags = [
            ("lambda", self.lambda.map(lambda)),
            ("offset", self.offset),
            ("threshold", self.threshold),
            ("beta", self.beta),
            ("phi", self.phi),
            ("k1", self.k1),
            ("k2", self.k2),
        ];
        flags.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    fn override_numbers(&self, spec: &mut SettingsSpec) {
        for (name, value) in self.parameters() {
            for named in [&mut spec.rule, &mut spec.activation] {
                named.parameters.entry(name.to_owned()).and_modify(|old| *old = value);
            }
        }
        let own = &mut spec.conventions;
        own.start = self.start.or(own.start);
        own.tolerance = self.tolerance.unwrap_or(own.tolerance);
        own.max_steps = self.max_steps.unwrap_or(own.max_steps);
        own.clamp_at_start = self.clamp_at_start.unwrap_or(own.clamp_at_start);
        own.hold_sources = self.hold_sources.unwrap_or(own.hold_sources);
        own.weight_threshold = self.weight_threshold.unwrap_or(own.weight_threshold);
        own.seed = self.seed.unwrap_or(own.seed);
    }
}

/// The settings with each built-in name in its usual spelling, and with all its parameters.
fn spelt_out(spec: &SettingsSpec) -> SettingsSpec {
    SettingsSpec {
        rule: rule::built_in(&spec.rule).map_or_else(|_| spec.rule.clone(), |rule| rule.named()),
        activation: activation::built_in(&spec.activation)
            .map_or_else(|_| spec.activation.clone(), |activation| activation.named()),
        conventions: spec.conventions,
    }
}
