//! An environment as the learners meet it: checked, and in units that suit any task.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use fcm_data::Random;

use super::trials::mean_return;
use super::{Controller, Environment};
use crate::inference::{RuleBase, Variable};
use crate::online::require;
use crate::{Affine, Error, MAX_VALUE, Rescaling, Result};

const MOST_SENSES: usize = 64;
const MOST_CONTROLS: usize = 32;
/// So many episodes of random actions show the size of the rewards.
const PROBES: usize = 5;

type Ranges = Vec<(String, [f64; 2])>;

/// It notes an environment's first fault, and ends the episode there, so that no learner sees a NaN.
pub(super) struct Checked<'a> {
    environment: &'a dyn Environment,
    senses: Ranges,
    fault: OnceLock<String>,
}

impl<'a> Checked<'a> {
    pub(super) fn new(environment: &'a dyn Environment) -> Result<Self> {
        let senses = environment.senses();
        check_ranges(&senses)?;
        require(environment.max_steps() > 0, "the environment's episodes have no steps")?;
        Ok(Self { environment, senses, fault: OnceLock::new() })
    }

    pub(super) fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Unsupported(fault.clone())))
    }

    fn screen(&self, state: &mut [f64], (reward, is_over): (f64, bool)) -> (f64, bool) {
        let senses = self.senses.iter().map(|(name, _)| name.as_str()).zip(state.iter().copied());
        let is_unfit = |&(_, value): &(&str, f64)| value.is_nan() || value.abs() > MAX_VALUE;
        if let Some((name, value)) = senses.chain([("the reward", reward)]).find(is_unfit) {
            self.fault.get_or_init(|| {
                format!("the environment gave {value:e} for {name}; it must be within ±1e100")
            });
            state.iter_mut().take(self.senses.len()).for_each(|value| *value = 0.0);
            return (0.0, true);
        }
        (reward, is_over)
    }
}

impl Environment for Checked<'_> {
    fn senses(&self) -> Ranges {
        self.senses.clone()
    }

    fn actions(&self) -> Vec<String> {
        self.environment.actions()
    }

    fn max_steps(&self) -> usize {
        if self.fault.get().is_some() { 0 } else { self.environment.max_steps() }
    }

    fn start(&self, random: &mut Random) -> Vec<f64> {
        let (mut state, senses) = (self.environment.start(random), self.senses.len());
        if state.len() < senses {
            self.fault.get_or_init(|| {
                format!("the environment has {senses} senses, but a state of {}", state.len())
            });
            state.resize(senses, 0.0);
        }
        self.screen(&mut state, (0.0, false));
        state
    }

    fn step(&self, state: &mut [f64], action: usize, random: &mut Random) -> (f64, bool) {
        let outcome = self.environment.step(state, action, random);
        self.screen(state, outcome)
    }

    fn controls(&self) -> Ranges {
        self.environment.controls()
    }

    fn steer(&self, state: &mut [f64], controls: &[f64], random: &mut Random) -> (f64, bool) {
        let outcome = self.environment.steer(state, controls, random);
        self.screen(state, outcome)
    }
}

/// Rewards in units where values are about 1 in size, so that one set of rates suits any task.
///
/// A value of 0 stands for the usual reward for ever, or for none if that is more. A critic that starts at 0 is then
/// hopeful, which makes its actor explore. On the pole this gives the early papers' signal: 0, and about -1 on failure.
#[derive(Clone, Copy)]
pub(super) struct RewardScale {
    hope: f64,
    size: f64,
    discount: f64,
}

impl RewardScale {
    /// `step` takes a random action.
    pub(super) fn probe(
        environment: &Checked<'_>,
        discount: f64,
        seed: u64,
        step: impl Fn(&mut [f64], &mut Random) -> (f64, bool),
    ) -> Result<Self> {
        let (mut steps, mut sum, mut sizes) = (0.0, 0.0, 0.0);
        mean_return(environment, PROBES, !seed, |state, random| {
            let (reward, is_over) = step(state, random);
            (steps, sum, sizes) = (steps + 1.0, sum + reward, sizes + reward.abs());
            (reward, is_over)
        });
        environment.check()?;
        // If no reward was seen, it comes seldom, and is taken to be about 1.
        let size = if sizes > MAX_VALUE.recip() { sizes / steps } else { 1.0 - discount };
        Ok(Self { hope: f64::max(sum / steps, 0.0), size, discount })
    }

    /// The end of an episode costs what was still hoped for.
    pub(super) fn apply(&self, (reward, is_over): (f64, bool)) -> f64 {
        let lost = if is_over { self.discount * self.hope } else { 0.0 };
        ((1.0 - self.discount) * (reward - self.hope) - lost) / self.size
    }
}

/// An environment whose senses and controls each run from -1 to 1.
pub(super) struct UnitTask<'a> {
    pub(super) environment: Checked<'a>,
    pub(super) controls: Ranges,
    /// From the unit ranges to the environment's.
    sense_units: Vec<Affine>,
    control_units: Vec<Affine>,
}

impl<'a> UnitTask<'a> {
    pub(super) fn new(environment: &'a dyn Environment) -> Result<Self> {
        let (controls, environment) = (environment.controls(), Checked::new(environment)?);
        require(!controls.is_empty(), "the environment lists no action and no control")?;
        require(
            (1..=MOST_SENSES).contains(&environment.senses.len())
                && controls.len() <= MOST_CONTROLS,
            "a controller has from 1 to 64 senses, and at most 32 controls",
        )?;
        check_ranges(&controls)?;
        let mut names = BTreeSet::new();
        for (name, _) in environment.senses.iter().chain(&controls) {
            require(
                !name.trim().is_empty() && names.insert(name.to_lowercase()),
                &format!("each sense and control needs a name of its own, and {name:?} is not one"),
            )?;
        }
        let from_unit = |(_, [low, high]): &(String, [f64; 2])| Affine {
            origin: 0.0,
            gain: (high - low) / 2.0,
            image: (high + low) / 2.0,
        };
        Ok(Self {
            sense_units: environment.senses.iter().map(from_unit).collect(),
            control_units: controls.iter().map(from_unit).collect(),
            environment,
            controls,
        })
    }

    pub(super) fn senses(&self) -> usize {
        self.sense_units.len()
    }

    /// A sense that has left its range counts as the nearer end.
    pub(super) fn sensed(&self, state: &[f64]) -> Vec<f64> {
        let unit = |(&value, units): (&f64, &Affine)| units.inverse().apply(value).clamp(-1.0, 1.0);
        state.iter().zip(&self.sense_units).map(unit).collect()
    }

    pub(super) fn steer(
        &self,
        state: &mut [f64],
        unit: &[f64],
        random: &mut Random,
    ) -> (f64, bool) {
        let each = unit.iter().zip(&self.control_units).zip(&self.controls);
        // Unlike `clamp`, this gives no NaN to the environment from a learner that has diverged.
        let controls =
            each.map(|((&value, units), (_, ends))| units.apply(value).max(ends[0]).min(ends[1]));
        self.environment.steer(state, &controls.collect::<Vec<_>>(), random)
    }

    pub(super) fn reward_scale(&self, discount: f64, seed: u64) -> Result<RewardScale> {
        RewardScale::probe(&self.environment, discount, seed, |state, random| {
            let controls: Vec<_> = self.controls.iter().map(|_| random.signed()).collect();
            self.steer(state, &controls, random)
        })
    }

    /// Rules in the environment's units, as rules in these. Their variables must be its senses and controls.
    pub(super) fn unit_rules(&self, rules: &RuleBase) -> Result<RuleBase> {
        check_names(rules, &self.environment)?;
        rules.check()?;
        let inverse = |units: &[Affine]| units.iter().map(Affine::inverse).collect::<Vec<_>>();
        let (inputs, outputs) = (&inverse(&self.sense_units), &inverse(&self.control_units));
        Ok(rules.clone().rescaled(Rescaling { inputs, outputs }))
    }

    /// From rules in these units.
    pub(super) fn controller(&self, rules: RuleBase) -> Result<Controller> {
        let mut rules =
            rules.rescaled(Rescaling { inputs: &self.sense_units, outputs: &self.control_units });
        let inputs = rules.inputs.iter_mut().zip(&self.environment.senses);
        for (variable, (name, range)) in inputs.chain(rules.outputs.iter_mut().zip(&self.controls))
        {
            let terms = std::mem::take(&mut variable.terms);
            *variable =
                Variable { terms, range: Some(*range), is_clamped: true, ..Variable::new(name) };
        }
        Controller::new(rules)
            .map_err(|_| Error::Unsupported("the rules have diverged; lower the rates".into()))
    }
}

/// Refuses rules whose inputs are not the environment's senses, or whose outputs are not its controls.
pub(super) fn check_names(rules: &RuleBase, environment: &impl Environment) -> Result<()> {
    let sides = [
        ("inputs", &rules.inputs, "senses", environment.senses()),
        ("outputs", &rules.outputs, "controls", environment.controls()),
    ];
    sides.iter().try_for_each(|(side, variables, kind, ranges)| {
        let found: Vec<_> = variables.iter().map(|variable| &variable.name).collect();
        let wanted: Vec<_> = ranges.iter().map(|(name, _)| name).collect();
        require(
            found
                .iter()
                .map(|name| name.to_lowercase())
                .eq(wanted.iter().map(|name| name.to_lowercase())),
            &format!(
                "the rules' {side} are {found:?}, but the environment's {kind} are {wanted:?}"
            ),
        )
    })
}

fn check_ranges(ranges: &Ranges) -> Result<()> {
    ranges.iter().try_for_each(|(name, [low, high])| {
        require(
            (MAX_VALUE.recip()..=MAX_VALUE).contains(&(high - low)),
            &format!("the range of {name:?} is {low:?} to {high:?}; it must rise, and be finite"),
        )
    })
}
