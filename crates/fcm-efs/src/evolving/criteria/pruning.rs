//! Criteria on a rule's life, for pruning and splitting (the review's 3.1.3 and 3.1.4).

use serde::{Deserialize, Serialize};

use super::{Criterion, LocalRule, SavedCriterion, Situation};
use crate::evolving::history::ERROR_MEMORY;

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
    /// The rule's support is more than this.
    Support(f64),
    /// The rule's support is more than this for each coefficient of a hyperplane.
    Seasoned(f64),
    /// The rule's squared error is more than so many times the usual one.
    Inaccurate(f64),
    /// The rule wins less than this share of what the rules win on average, for each sample of their lives.
    RelativePopulation(f64),
    /// The rule's mean share of the firing is below this times 1 less the [strain](Situation::strain).
    StrainedUtility(f64),
    /// The rule's potential, which begins at 1, gains its part of the mean firing and fades by 0.3% with each sample, is below this.
    Dormant(f64),
    /// The size of the rule's values times its share, over about the last 500 samples, is below this.
    RecentInfluence(f64),
    /// The summed sizes of the rule's coefficients, times its share of all rules' volume, are below this.
    Significance(f64),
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
            Self::Support(least) => rule.support() > least,
            Self::Seasoned(least) => rule.support() > least * (now.inputs.len() + 1) as f64,
            Self::Inaccurate(factor) => rule.error() > factor * now.usual_error.powi(2),
            // Sums over all rules, since a newborn has won every sample of its life and would swamp a mean of ratios.
            Self::RelativePopulation(least) => {
                let supports = || now.rules.iter().map(LocalRule::support).sum::<f64>();
                let lives = || (0..now.rules.len()).map(|other| now.lifetime(other)).sum::<f64>();
                rule.support()
                    < least * lifetime * now.mean_population.get_or_init(|| supports() / lives())
            }
            Self::StrainedUtility(least) => {
                rule.firing() < least * lifetime
                    && rule.firing() < least * (1.0 - now.strain()) * lifetime
            }
            Self::Dormant(least) => rule.activity < least,
            // The fading sum of a young rule has had only this share of its full weight.
            Self::RecentInfluence(least) => {
                rule.influence < least
                    && rule.influence < least * (1.0 - (-lifetime / ERROR_MEMORY).exp())
            }
            Self::Significance(least) => {
                let size: f64 =
                    rule.consequents().coefficients().flatten().map(|own| own.abs()).sum();
                size < least * (now.log_volume() - rule.log_volume()).exp()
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
