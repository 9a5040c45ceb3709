//! Criteria on a rule's life, for pruning and splitting (the review's 3.1.3 and 3.1.4).

use super::{Criterion, LocalRule, Situation};

/// The rule and the winner were made more than so many samples ago. It gives new rules time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mature(pub f64);

impl Criterion for Mature {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.lifetime(rule).min(now.lifetime(now.winner)) > self.0
    }
}

/// The rule's age, the time since the mean of its wins, is more than so many deviations above the rules' mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Age(pub f64);

impl Criterion for Age {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        stands_out(now, rule, self.0, |own| now.number - own.mean_win())
    }
}

/// The rule's mean share of the firing is below this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Utility(pub f64);

impl Criterion for Utility {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.rules[rule].firing() < self.0 * now.lifetime(rule)
    }
}

/// The rule has won less than this share of the samples in its life.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Population(pub f64);

impl Criterion for Population {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.rules[rule].support() < self.0 * now.lifetime(rule)
    }
}

/// Without the rule, the squared error would have grown by less than this share of the usual one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Importance(pub f64);

impl Criterion for Importance {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.rules[rule].importance() < self.0 * now.usual_error.powi(2) * now.lifetime(rule)
    }
}

/// The rule's statistical contribution, the size of its values at its centre times its share of all rules' volume, is
/// below this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence(pub f64);

impl Criterion for Influence {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let own = &now.rules[rule];
        let (size, volume) =
            (own.values(own.centre()).map(|own| own * own).sum::<f64>().sqrt(), own.log_volume());
        size < self.0 * (now.log_volume() - volume).exp()
    }
}

/// The rule's support and its error are both more than so many deviations above the rules' means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unfit(pub f64);

impl Criterion for Unfit {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        stands_out(now, rule, self.0, LocalRule::support)
            && stands_out(now, rule, self.0, LocalRule::error)
    }
}

fn stands_out(
    now: &Situation<'_>,
    rule: usize,
    deviations: f64,
    measure: impl Fn(&LocalRule) -> f64,
) -> bool {
    let count = now.rules.len() as f64;
    let mean = now.rules.iter().map(&measure).sum::<f64>() / count;
    let variance = now.rules.iter().map(|own| (measure(own) - mean).powi(2)).sum::<f64>()
        / (count - 1.0).max(1.0);
    measure(&now.rules[rule]) > mean + deviations * variance.sqrt()
}
