//! The choices for each part of a system, other than its criteria.

use serde::{Deserialize, Serialize};

/// The unit in which a model that scales its data measures each column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// The standard deviation.
    Deviation,
    /// The greater of that and a quarter of the range. The papers' thresholds are shares of the range, and long
    /// tails would otherwise fill the cap on rules.
    QuarterRange,
}

/// How a rule fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Premises {
    /// A product of Gaussians, one for each input.
    Gaussian,
    /// A product of Cauchy sets.
    Cauchy,
    /// A product of triangles that reach one width. Where none fires, the nearest rule does.
    Triangular,
    /// A Gaussian with a full covariance.
    Ellipsoid,
    /// A data cloud: a Gaussian with one scatter for all inputs.
    Cloud,
    /// By the distance of a sample from the rule's own hyperplane. The target is not known when predicting, so
    /// the value of the rule with the nearest centre stands in for it.
    Hyperplane,
    /// DENFIS's: only so many rules with the nearest centres fire, by Gaussians of their distance, or by their
    /// nearness where those vanish. Each rule's values are held to the targets' range, widened by 5% at both ends.
    Nearest(usize),
}

/// A new rule's width along each input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Width {
    /// This.
    Fixed(f64),
    /// This share of the distance to the nearest centre. The first rule takes that distance as 1.
    Reach(f64),
    /// The same, but the first rule is one unit wide.
    LaterReach(f64),
    /// That of the mean of the other rules' inverse covariances. The first rule has this.
    Inherited(f64),
    /// Along each input it takes over the set with the nearest centre, if that is near. Otherwise it gets a set as
    /// wide as the gap. No two rules get the same sets.
    SharedByDistance {
        /// The greatest distance of a set that is shared.
        near: f64,
        /// The least width of a new set.
        least: f64,
    },
    /// Along each input it takes over the set that holds the sample best, if that is good enough. No two rules get
    /// the same sets.
    SharedByMembership {
        /// The least membership in a set that is shared.
        membership: f64,
        /// The width of a new set.
        width: f64,
    },
}

/// How a premise follows a sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Movement {
    /// Not at all.
    None,
    /// The centre stays, and the spread is that of the samples around it.
    Spread,
    /// The centre and the spread are the samples' mean and covariance. The first width counts as one sample's.
    Mean,
    /// The evolving clustering method: a ball grows just enough to hold the sample.
    Enclosing,
    /// Participatory learning at this rate, which a sample that fits badly slows unless the rule is aroused.
    Participatory(f64),
    /// As `Mean`, but a sample counts by the mean of its squared share and its squared typicality, so that one far
    /// from all rules moves little.
    Possibilistic,
    /// Gath and Geva's: every rule follows as by `Mean`, and the sample counts by its squared posterior share.
    Posterior,
    /// As `Mean`, after a winner with more than this share of the volume of four or more rules has shrunk a little.
    Shrinking(f64),
    /// The centre stays. If the winner fires poorly, its worst set widens by this factor, in all rules that have it.
    Widening(f64),
}

/// How inputs are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reduction {
    /// They are not.
    None,
    /// Each rule drops from its consequents those whose slopes stay below 5% of its steepest.
    PerRule,
    /// The whole system does, also from the premises.
    PerSystem,
    /// More than eight inputs are compressed by a very sparse random matrix with this seed, to twice the root of
    /// their number and at least eight.
    Projection(u64),
    /// Each rule's consequents see more than eight inputs through a very sparse matrix of its own, which gradient
    /// descent tunes. It halves their number, to at least eight. The premises see them all.
    RuleProjection(u64),
}

/// How consequents learn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Consequents {
    /// Fuzzily weighted RLS for each rule (the review's Eqs. 17 and 18).
    Local,
    /// One RLS for all (Eqs. 15 and 16). The cap on rules keeps it within 400 terms.
    Global,
    /// As `Local`, with each sample weighted by a Gaussian of the system's error, of this width in usual errors.
    Correntropy(f64),
    /// As `Global`, weighted in the same way.
    GlobalCorrentropy(f64),
    /// RLS for the winner alone.
    Winner,
    /// RLS for each rule that fires, weighted by its nearness, before the premises move.
    Nearness,
    /// A decoupled extended Kalman filter on the winner's consequents, centre and width, whose parameters take
    /// random steps of this variance. The targets' noise has a variance of 1. It needs [`Premises::Cloud`].
    Kalman(f64),
    /// The same, with the usual squared error as the variance of the noise.
    AdaptiveKalman(f64),
    /// Gradient descent at this rate, and on the centres and widths at a tenth of it. It needs
    /// [`Premises::Gaussian`].
    Backpropagation(f64),
    /// Normalised gradient descent at this rate, from 0 to 2.
    Gradient(f64),
    /// Each class has its own rules, and the strongest rule names the class.
    Classes,
}

/// Which rule wins a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Winner {
    /// The one that fires most.
    #[default]
    Firing,
    /// The one with the greatest support times firing over volume.
    Posterior,
    /// The one that fits it best, target included: see [`Situation::misfit`](super::Situation::misfit).
    Fit,
}

/// What a new rule's consequents begin as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inheritance {
    /// The system's hyperplane at the sample, or the targets if it has no slopes.
    #[default]
    Blend,
    /// The winner's, with their covariance.
    Winner,
    /// Constants that make the system exact at the sample, within one unit of the targets.
    Exact,
}

impl Consequents {
    pub(super) fn is_global(self) -> bool {
        matches!(self, Self::Global | Self::GlobalCorrentropy(_))
    }
}
