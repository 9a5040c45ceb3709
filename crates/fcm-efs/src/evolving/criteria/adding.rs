//! Criteria on the sample, for adding and replacing (the review's 3.1.1).

use serde::{Deserialize, Serialize};

use super::{Criterion, LocalRule, SavedCriterion, Situation};

/// The papers' unit of distance, in ours.
const RANGE: f64 = 4.0;
/// What a decaying threshold keeps from one sample to the next.
const DECAY: f64 = 0.997;

/// The built-in criteria on the sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OnSample {
    /// The sample, with its targets, has a higher potential than every centre: it is nearer to all earlier samples.
    Potential,
    /// eTS's test for replacing: the sample's potential over the highest, less its Euclidean distance from the rule
    /// over this radius, is at least 1.
    PotentialGain(f64),
    /// The sample's density is above every centre's, or below.
    Density {
        /// Whether the targets count too.
        is_joint: bool,
    },
    /// Every centre is further than this from the sample.
    Distance(f64),
    /// The same, over the inputs and the targets.
    JointDistance(f64),
    /// No rule's ball could hold the sample without its radius passing this.
    Reach(f64),
    /// The sample is more than so many widths from every rule. A young rule is allowed more, as its shape is not yet
    /// known.
    Vigilance(f64),
    /// The sample lies outside the 95% ellipsoid of every rule.
    Outside,
    /// More of the rule's recent wins lay outside it than chance explains at 5%.
    Aroused,
    /// The sample is further than this from every rule's hyperplanes.
    Incoherence(f64),
    /// The system's error is more than so many of its usual ones.
    Error(f64),
    /// No rule fires as strongly as this.
    Firing(f64),
    /// A rule at the sample would contribute more than this: the error, times its share of all rules' volume if its
    /// width were its distance from the nearest centre.
    Contribution(f64),
    /// The same, in usual errors.
    RelativeContribution(f64),
    /// A rule at the sample, half as wide as its distance from the nearest centre, would have more than this share
    /// of all rules' volume.
    NewVolume(f64),
    /// Every centre is further than a threshold that falls by 0.3% with each sample.
    DecayingDistance {
        /// The threshold at the start.
        first: f64,
        /// The threshold in the end.
        least: f64,
    },
    /// GS-EFS's: the sample is more widths from every rule than this times the number of inputs to the power of
    /// √2. A new rule is allowed 16 times that, and less as its support grows.
    LocalVigilance(f64),
    /// The rule's [mean firing](Situation::mean_firing) is below this.
    MeanFiring(f64),
    /// The same, with a threshold that rises with the [strain](Situation::strain).
    StrainedFiring {
        /// The threshold with no strain.
        base: f64,
        /// What full strain adds to it.
        gain: f64,
    },
    /// Along some input, the sample has a membership below this in every rule's set.
    Uncovered(f64),
}

impl Criterion for OnSample {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let Situation { inputs, targets, .. } = *now;
        let (mut rules, mut indices) = (now.rules.iter(), 0..now.rules.len());
        match *self {
            Self::Potential => {
                let scatter = now.scatter(inputs, targets);
                rules.all(|other| scatter < now.scatter(other.centre(), other.targets()))
            }
            Self::PotentialGain(radius) => potential_gain(rule, radius, now) >= 1.0,
            Self::Density { is_joint } => is_extreme(if is_joint { targets.len() } else { 0 }, now),
            Self::Distance(least) => indices.all(|other| now.distance(other) > least),
            Self::JointDistance(least) => indices.all(|other| now.joint_distance(other) > least),
            Self::Reach(most) => {
                indices.all(|other| now.distance(other).midpoint(now.rules[other].radius()) > most)
            }
            Self::Vigilance(widths) => rules.all(|other| {
                (other.mahalanobis(inputs) / inputs.len() as f64).sqrt()
                    > widths * (1.0 + other.support().recip())
            }),
            Self::Outside => rules.all(|other| other.mahalanobis(inputs) > now.confidence_bound),
            Self::Aroused => now.rules[rule].arousal() > 0.95,
            Self::Incoherence(least) => {
                rules.all(|other| other.gap(inputs, targets.iter().copied()) > least)
            }
            Self::Error(factor) => now.error() > factor * now.usual_error,
            Self::Firing(least) => now.firing(now.winner) < least,
            Self::Contribution(least) => now.error() > least * volume_ratio(1.0, now),
            Self::RelativeContribution(least) => {
                now.error() > least * now.usual_error * volume_ratio(1.0, now)
            }
            Self::NewVolume(least) => {
                1.0 > least * volume_ratio(0.5 * (inputs.len() as f64).sqrt(), now)
            }
            Self::DecayingDistance { first, least } => {
                Self::Distance(least.max(first * DECAY.powf(now.number))).holds(rule, now)
            }
            Self::LocalVigilance(factor) => {
                let mature = factor * (inputs.len() as f64).powf(std::f64::consts::SQRT_2);
                rules.all(|other| {
                    other.mahalanobis(inputs).sqrt()
                        > mature * (1.0 + other.support().recip()).powi(4)
                })
            }
            Self::MeanFiring(least) => now.mean_firing(rule) < least,
            Self::StrainedFiring { base, gain } => {
                now.mean_firing(rule) < base + gain * now.strain()
            }
            Self::Uncovered(least) => inputs.iter().enumerate().any(|(input, value)| {
                let bound = -2.0 * least.ln();
                let is_outside = |other: &LocalRule| {
                    (value - other.centre()[input]).powi(2) > bound * other.variances()[input]
                };
                now.rules.iter().all(is_outside)
            }),
        }
    }

    fn saved(&self) -> Option<SavedCriterion> {
        Some(SavedCriterion::Sample(*self))
    }
}

/// The volume of all rules and a new one, over that of the new one, whose width is this share of its distance from
/// the nearest centre.
fn volume_ratio(share: f64, now: &Situation<'_>) -> f64 {
    let nearest = (0..now.rules.len()).map(|other| now.distance(other)).fold(f64::MAX, f64::min);
    1.0 + (now.log_volume() - now.inputs.len() as f64 * (share * nearest).ln()).exp()
}

fn potential_gain(rule: usize, radius: f64, now: &Situation<'_>) -> f64 {
    let potential =
        |inputs, targets| (1.0 + now.scatter(inputs, targets) / (RANGE * RANGE)).recip();
    let potentials = now.rules.iter().map(|other| potential(other.centre(), other.targets()));
    let distance =
        now.joint_distance(rule) * ((now.inputs.len() + now.targets.len()) as f64).sqrt();
    potential(now.inputs, now.targets) / potentials.fold(0.0, f64::max) - distance / radius
}

/// Whether the sample's scatter, over the inputs and so many targets, is below every centre's or above.
fn is_extreme(targets: usize, now: &Situation<'_>) -> bool {
    let scatter = now.scatter(now.inputs, &now.targets[..targets]);
    let of_rule = |rule: &LocalRule| now.scatter(rule.centre(), &rule.targets()[..targets]);
    let mut others = now.rules.iter().map(of_rule);
    others.clone().all(|other| scatter < other) || others.all(|other| scatter > other)
}
