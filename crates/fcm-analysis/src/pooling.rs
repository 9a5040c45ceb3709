//! One weight for each edge, from many people's.

use std::fmt;

use fcm_core::Map;
use serde::{Deserialize, Serialize};

use crate::panel::{CENTRE, Parts};
use crate::{Panel, Result};

/// How people's weights are combined. Intervals and triangles are combined end by end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pooling {
    /// Which average.
    pub average: Average,
    /// What an edge that someone did not draw counts as.
    pub absent: Absent,
}

/// An average, in which each person counts by their weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Average {
    /// The mean.
    #[default]
    Mean,
    /// The median; of two middle values, their mean.
    Median,
}

/// What an edge that someone did not draw counts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Absent {
    /// As 0. An edge is then only as strong as the group's support for it, and the result does not grow
    /// denser with each new person.
    #[default]
    Zero,
    /// As nothing: only those who drew it count, however few. This is fcmconfr's default.
    Skip,
}

/// A panel's weights edge by edge, ready to be pooled many times.
pub(crate) struct Pool {
    pooling: Pooling,
    /// For each edge and part, sorted by value.
    votes: Vec<[Vec<Vote>; 3]>,
}

/// What one person drew.
#[derive(Clone, Copy)]
pub(crate) struct Vote {
    pub(crate) value: f64,
    pub(crate) person: usize,
}

impl Panel {
    /// The combined map.
    ///
    /// # Errors
    /// If the combined weights are no valid map.
    pub fn aggregate(&self, pooling: Pooling) -> Result<Map> {
        let (pool, shares) = (Pool::new(self, pooling), self.shares());
        let weights = (0..self.edges().len()).map(|edge| pool.parts(edge, &shares, 1.0));
        self.map(&weights.collect::<Vec<_>>())
    }

    /// How the combined map comes about, with the people who count more or less than 1.
    pub fn pooling_in_words(&self, pooling: Pooling) -> String {
        let unusual = self.people().iter().filter(|person| person.weight != 1.0);
        let weighted: Vec<_> =
            unusual.map(|person| format!("{} counts {}", person.name(), person.weight)).collect();
        if weighted.is_empty() {
            pooling.to_string()
        } else {
            format!("{pooling}, weighted so that {}", weighted.join(", "))
        }
    }

    /// Each person's weight, as a share of all.
    pub(crate) fn shares(&self) -> Vec<f64> {
        let total: f64 = self.people().iter().map(|person| person.weight).sum();
        self.people().iter().map(|person| person.weight / total).collect()
    }
}

impl Pool {
    pub(crate) fn new(panel: &Panel, pooling: Pooling) -> Self {
        let mut votes = vec![<[Vec<_>; 3]>::default(); panel.edges().len()];
        for (person, drawn) in panel.people().iter().enumerate() {
            for (edge, parts) in &drawn.edges {
                for (all, &value) in votes[*edge].iter_mut().zip(parts) {
                    all.push(Vote { value, person });
                }
            }
        }
        votes.iter_mut().flatten().for_each(|all| all.sort_by(|a, b| a.value.total_cmp(&b.value)));
        Self { pooling, votes }
    }

    /// Each centre that was drawn for an edge.
    pub(crate) fn centres(&self, edge: usize) -> &[Vote] {
        &self.votes[edge][CENTRE]
    }

    pub(crate) fn parts(&self, edge: usize, weights: &[f64], total: f64) -> Parts {
        let [low, centre, high] = [0, 1, 2].map(|part| self.part(edge, part, weights, total));
        // The parts are summed in different orders, so rounding could swap two that are equal.
        [low.min(centre), centre, high.max(centre)]
    }

    /// `weights` are the people's, and sum to `total`.
    #[inline]
    pub(crate) fn part(&self, edge: usize, part: usize, weights: &[f64], total: f64) -> f64 {
        let votes = &self.votes[edge][part];
        let (sum, drawn) = votes.iter().fold((0.0, 0.0), |(sum, drawn), vote| {
            (sum + vote.value * weights[vote.person], drawn + weights[vote.person])
        });
        let total = if self.pooling.absent == Absent::Zero { total } else { drawn };
        match self.pooling.average {
            _ if drawn == 0.0 => 0.0,
            Average::Mean => sum / total,
            Average::Median => {
                let (below, above) = votes.split_at(votes.partition_point(|vote| vote.value < 0.0));
                let weighted = |vote: &Vote| (vote.value, weights[vote.person]);
                let (below, above) = (below.iter().map(weighted), above.iter().map(weighted));
                let all = below.chain([(0.0, total - drawn)]).chain(above);
                halfway(all.clone(), total).midpoint(halfway(all.rev(), total))
            }
        }
    }
}

/// The first value at which the weights reach half of their total.
fn halfway(mut all: impl Iterator<Item = (f64, f64)>, total: f64) -> f64 {
    let mut sum = 0.0;
    let reaches = |&(_, weight): &(f64, f64)| {
        sum += weight;
        sum >= total * (0.5 - 1e-12)
    };
    all.find(reaches).map_or(0.0, |(value, _)| value)
}

impl Pooling {
    /// With the other choice for absent edges.
    #[must_use]
    pub fn with_other_absent(self) -> Self {
        let absent = if self.absent == Absent::Zero { Absent::Skip } else { Absent::Zero };
        Self { absent, ..self }
    }
}

impl fmt::Display for Pooling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let average = if self.average == Average::Mean { "mean" } else { "median" };
        match self.absent {
            Absent::Zero => write!(
                f,
                "the {average} of everyone, where an edge that someone did not draw counts as 0"
            ),
            Absent::Skip => write!(f, "the {average} of only those who drew each edge"),
        }
    }
}
