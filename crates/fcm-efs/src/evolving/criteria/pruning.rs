//! Criteria on a rule's life, for pruning and splitting (the review's 3.1.3 and 3.1.4).

use serde::{Deserialize, Serialize};

use super::{Criterion, LocalRule, SavedCriterion, Situation};

/// The built-in criteria on a rule's life.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OnLife {
    /// The rule and the winner were made more than so many samples ago. It gives new rules time.
    Mature(f64),
    /// The rule's age, the time since the mean of its wins, is more than so many deviations above the rules' mean.
    Age(f64),
    /// The rule's mean share of the firing is below this.
    Utility(f64),
    /// The rule has won less than this share of the samples in its life.
    Population(f64),
    /// Without the rule, the squared error would have grown by less than this share of the usual one.
    Importance(f64),
    /// The rule's statistical contribution, the size of its values at its centre times its share of all rules' volume,
    /// is below this.
    Influence(f64),
    /// The rule's support and its error are both more than so many deviations above the rules' means.
    Unfit(f64),
}

impl Criterion for OnLife {
    fn holds(&self, index: usize, now: &Situation<'_>) -> bool {
        let (rule, lifetime) = (&now.rules[index], now.lifetime(index));
        match *self {
            Self::Mature(samples) => lifetime.min(now.lifetime(now.winner)) > samples,
            Self::Age(deviations) => {
                stands_out(now, index, deviations, |rule| now.number - rule.mean_win())
            }
            Self::Utility(least) => rule.firing() < least * lifetime,
            Self::Population(least) => rule.support() < least * lifetime,
            Self::Importance(least) => {
                rule.importance() < least * now.usual_error.powi(2) * lifetime
            }
            Self::Influence(least) => {
                let square: f64 = rule.values(rule.centre()).map(|value| value * value).sum();
                square.sqrt() < least * (now.log_volume() - rule.log_volume()).exp()
            }
            Self::Unfit(deviations) => {
                stands_out(now, index, deviations, LocalRule::support)
                    && stands_out(now, index, deviations, LocalRule::error)
            }
        }
    }

    fn saved(&self) -> Option<SavedCriterion> {
        Some(SavedCriterion::Life(*self))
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
    let variance = now.rules.iter().map(|other| (measure(other) - mean).powi(2)).sum::<f64>()
        / (count - 1.0).max(1.0);
    measure(&now.rules[rule]) > mean + deviations * variance.sqrt()
}
