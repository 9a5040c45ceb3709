//! Criteria on the sample, for adding and replacing (the review's 3.1.1).

use super::{Criterion, Situation};

/// The papers' unit of distance, in deviations.
const RANGE: f64 = 4.0;

/// The sample, with its targets, has a higher potential than every centre: it is nearer to all earlier samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Potential;

impl Criterion for Potential {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        let own = now.scatter(now.inputs, now.targets);
        now.rules.iter().all(|other| own < now.scatter(other.centre(), other.targets()))
    }
}

/// eTS's test for replacing: the sample's potential over the highest, less its Euclidean distance from the rule over this
/// radius, is at least 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PotentialGain(pub f64);

impl Criterion for PotentialGain {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let potential =
            |inputs, targets| (1.0 + now.scatter(inputs, targets) / (RANGE * RANGE)).recip();
        let highest =
            now.rules.iter().map(|own| potential(own.centre(), own.targets())).fold(0.0, f64::max);
        let distance =
            now.joint_distance(rule) * ((now.inputs.len() + now.targets.len()) as f64).sqrt();
        potential(now.inputs, now.targets) / highest - distance / self.0 >= 1.0
    }
}

/// The sample's density is above every centre's, or below.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Density {
    /// Whether the targets count too.
    pub is_joint: bool,
}

impl Criterion for Density {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        let kept = if self.is_joint { now.targets.len() } else { 0 };
        let (own, mut others) = (
            now.scatter(now.inputs, &now.targets[..kept]),
            now.rules.iter().map(|own| now.scatter(own.centre(), &own.targets()[..kept])),
        );
        others.clone().all(|other| own < other) || others.all(|other| own > other)
    }
}

/// Every centre is further than this from the sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distance(pub f64);

impl Criterion for Distance {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.all(|other| now.distance(other) > self.0)
    }
}

/// The same, over the inputs and the targets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointDistance(pub f64);

impl Criterion for JointDistance {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.all(|other| now.joint_distance(other) > self.0)
    }
}

/// No rule's ball could hold the sample without its radius passing this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach(pub f64);

impl Criterion for Reach {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.all(|other| now.distance(other).midpoint(now.rules[other].radius()) > self.0)
    }
}

/// The sample is more than so many widths from every rule. A young rule is allowed more, as its shape is not yet known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vigilance(pub f64);

impl Criterion for Vigilance {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.rules.iter().all(|own| {
            (own.mahalanobis(now.inputs) / now.inputs.len() as f64).sqrt()
                > self.0 * (1.0 + own.support().recip())
        })
    }
}

/// The sample lies outside the 95% ellipsoid of every rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outside;

impl Criterion for Outside {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.rules.iter().all(|own| own.mahalanobis(now.inputs) > now.rim)
    }
}

/// More of the rule's recent wins lay outside it than chance explains at 5%.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aroused;

impl Criterion for Aroused {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.rules[rule].arousal() > 0.95
    }
}

/// The sample is further than this from every rule's hyperplanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Incoherence(pub f64);

impl Criterion for Incoherence {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.rules.iter().all(|own| own.gap(now.inputs, now.targets.iter().copied()) > self.0)
    }
}

/// The system misses by more than so many of its usual errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Error(pub f64);

impl Criterion for Error {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.error() > self.0 * now.usual_error
    }
}

/// No rule fires as strongly as this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Firing(pub f64);

impl Criterion for Firing {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.firing(now.winner) < self.0
    }
}

/// A rule at the sample would contribute more than this: the error, times its share of all rules' volume if its width
/// were its distance from the nearest centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contribution(pub f64);

impl Criterion for Contribution {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        let nearest =
            (0..now.rules.len()).map(|other| now.distance(other)).fold(f64::MAX, f64::min);
        let volume = now.inputs.len() as f64 * nearest.ln();
        now.error() > self.0 * (1.0 + (now.log_volume() - volume).exp())
    }
}
