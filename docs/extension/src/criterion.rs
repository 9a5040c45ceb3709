use fcm_efs::evolving::{Criterion, Situation};

/// Holds for a rule that does not fire, and whose wins lie, on average, more than so many samples back.
#[derive(Debug)]
pub struct Forgotten(pub f64);

impl Criterion for Forgotten {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.number - now.rules[rule].mean_win() > self.0 && now.firing(rule) < 0.01
    }
}
