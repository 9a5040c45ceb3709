use serde::{Deserialize, Serialize};

use super::Environment;
use super::task::{Checked, check_names};
use super::trials::mean_return;
use crate::inference::{CheckedRules, Fallback, RuleBase, Variable};
use crate::online::require;
use crate::{Error, Result};

/// A rule base whose inputs are an environment's senses, and whose outputs are its continuous controls.
///
/// It holds nothing else, so its printed rules act exactly as it does. A damaged one is refused as it is loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "RuleBase", into = "RuleBase")]
pub struct Controller(RuleBase);

impl Controller {
    /// From any rules, such as those written by hand. Each output is held to its range. Where no rule fires it takes
    /// the middle of that, unless it names a value or `interpolate`.
    ///
    /// # Errors
    /// Those of [`RuleBase::check`], or if the outputs are classes, have no range, or fall back on their last value.
    pub fn new(mut rules: RuleBase) -> Result<Self> {
        rules.check()?;
        require(rules.target.is_none(), "a controller's outputs are numbers, not classes")?;
        for output in &mut rules.outputs {
            let (name, reach) = (&output.name, output.reach().filter(|[low, high]| low < high));
            let [low, high] = reach.ok_or_else(|| {
                Error::Unsupported(format!("give {name:?} a range, as in \"from -1 to 1\""))
            })?;
            require(
                !matches!(output.fallback, Fallback::Previous(_)),
                &format!("a controller has no memory, so {name:?} cannot take its previous value"),
            )?;
            (output.range, output.is_clamped) = (Some([low, high]), true);
            if output.fallback == Fallback::Blank {
                output.fallback = Fallback::Value(middle(output));
            }
        }
        Ok(Self(rules))
    }

    /// The value of each control for a state.
    ///
    /// # Errors
    /// If the state has not one finite number for each sense.
    pub fn act(&self, state: &[f64]) -> Result<Vec<f64>> {
        self.controls(&CheckedRules::new(&self.0), state)
    }

    /// The mean sum of rewards over so many episodes.
    ///
    /// # Errors
    /// If the environment's senses and controls are not its own, or a sense or reward is not finite.
    pub fn mean_return(
        &self,
        environment: &impl Environment,
        episodes: usize,
        seed: u64,
    ) -> Result<f64> {
        let (environment, rules) = (Checked::new(environment)?, CheckedRules::new(&self.0));
        check_names(&self.0, &environment)?;
        let (ranges, mut refusal) = (environment.controls(), Ok(()));
        let mean = mean_return(&environment, episodes, seed, |state, random| {
            match self.controls(&rules, &state[..self.0.inputs.len()]) {
                Ok(mut controls) => {
                    // Rules written by hand may reach further than the environment does.
                    for (value, (_, [low, high])) in controls.iter_mut().zip(&ranges) {
                        *value = value.max(*low).min(*high);
                    }
                    environment.steer(state, &controls, random)
                }
                Err(error) => {
                    refusal = Err(error);
                    (0.0, true)
                }
            }
        });
        environment.check().and(refusal).map(|()| mean)
    }

    /// Its rules.
    pub fn rules(&self) -> &RuleBase {
        &self.0
    }

    fn controls(&self, rules: &CheckedRules<'_>, state: &[f64]) -> Result<Vec<f64>> {
        let values = rules.answer(state, &[])?.values.into_iter().zip(&self.0.outputs);
        Ok(values.map(|(value, output)| value.unwrap_or_else(|| middle(output))).collect())
    }
}

impl TryFrom<RuleBase> for Controller {
    type Error = Error;

    fn try_from(rules: RuleBase) -> Result<Self> {
        Self::new(rules)
    }
}

impl From<Controller> for RuleBase {
    fn from(controller: Controller) -> Self {
        controller.0
    }
}

fn middle(output: &Variable) -> f64 {
    output.range.map_or(0.0, |[low, high]| low.midpoint(high))
}
