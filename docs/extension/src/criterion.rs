use std::sync::Arc;

use fcm_efs::evolving::{Criterion, Situation, System, SystemSettings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Holds for a rule that does not fire, and whose wins lie, on average, more than so many samples back.
#[derive(Debug)]
pub struct Forgotten(pub f64);

impl Criterion for Forgotten {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.number - now.rules[rule].mean_win() > self.0 && now.firing(rule) < 0.01
    }
}

/// DENFIS, which also prunes its [`Forgotten`] rules.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ForgetfulDenfis {
    /// How many samples back a silent rule's wins may lie.
    #[schemars(range(min = 1))]
    pub patience: f64,
}

impl SystemSettings for ForgetfulDenfis {
    fn system(&self) -> System {
        System { pruning: Some(Arc::new(Forgotten(self.patience))), ..System::denfis() }
    }
}
