//! One weight for each edge, from many people's.

use std::fmt;

use fcm_core::{Map, Matrix, Weights};
use serde::{Deserialize, Serialize};

use crate::mentions::Mentions;
use crate::panel::{CENTRE, Parts};
use crate::{Panel, Person, Result};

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

/// Whether words and tables may tell of single people.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Disclosure {
    /// No names, no row for one person, and nothing on fewer than [`Disclosure::FEWEST`] people.
    #[default]
    Anonymous,
    /// Everything.
    Named,
}

/// A panel's weights edge by edge, ready to be pooled many times.
pub(crate) struct Pool {
    pooling: Pooling,
    /// For each edge and part, sorted by value. Crisp weights have only their centres.
    votes: Vec<[Vec<Vote>; 3]>,
    is_crisp: bool,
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
        self.map(&Pool::new(self, pooling).all_parts(&self.shares()))
    }

    /// How the combined map comes about, with whoever counts more or less than 1.
    pub fn pooling_in_words(&self, pooling: Pooling, disclosure: Disclosure) -> String {
        let unusual = self.people().iter().filter(|person| person.weight != 1.0);
        let mut clauses: Vec<_> =
            unusual.map(|person| format!("{} counts {}", person.name(), person.weight)).collect();
        if disclosure == Disclosure::Anonymous && !clauses.is_empty() {
            clauses = vec!["some people count more than others".into()];
        }
        clauses.extend(self.are_groups_equal.then(|| "each group counts the same".into()));
        match clauses.is_empty() {
            true => pooling.to_string(),
            false => format!("{pooling}, weighted so that {}", clauses.join(", ")),
        }
    }

    /// Each person's share of the combined map. They sum to 1.
    pub fn shares(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.groups.len().max(1)];
        self.people().iter().for_each(|person| totals[person.group] += person.weight);
        let everyone: f64 = totals.iter().sum();
        let share = |person: &Person| match self.are_groups_equal {
            true => person.weight / totals[person.group] / totals.len() as f64,
            false => person.weight / everyone,
        };
        self.people().iter().map(share).collect()
    }
}

/// The map without the edges whose centre is at most this far from 0, as a run leaves them out.
///
/// # Errors
/// None for a valid map.
pub fn thinned(map: &Map, threshold: f64) -> Result<Map> {
    if threshold <= 0.0 {
        return Ok(map.clone());
    }
    with_edges(map, |lag, from, to| {
        Weights::centre(&map.lags()[lag].get(from, to)).abs() > threshold
    })
}

/// The map with just those edges that are kept, by their lag, cause and effect.
pub(crate) fn with_edges(map: &Map, is_kept: impl Fn(usize, usize, usize) -> bool) -> Result<Map> {
    let lag = |(lag, weights): (usize, &Weights)| {
        let part = |part: &Matrix| {
            Matrix::sparse(map.size(), part.edges().filter(|&(from, to, _)| is_kept(lag, from, to)))
        };
        Ok(Weights::from_parts(weights.parts().into_iter().map(part).collect::<Result<_, _>>()?))
    };
    let lags = map.straight_lags()?.iter().enumerate().map(lag).collect::<Result<Vec<_>>>()?;
    Ok(Map::new(map.concepts().to_vec(), lags.into_iter().flatten().collect())?)
}

impl Disclosure {
    /// The smallest group that an anonymous report describes.
    pub const FEWEST: usize = 3;

    /// Whether something may be said of so few people.
    pub fn allows(self, people: usize) -> bool {
        self == Self::Named || people >= Self::FEWEST
    }
}

impl Pool {
    pub(crate) fn new(panel: &Panel, pooling: Pooling) -> Self {
        let mut pool = Self::unsorted(panel, pooling);
        pool.votes
            .iter_mut()
            .flatten()
            .for_each(|all| all.sort_by(|a, b| a.value.total_cmp(&b.value)));
        pool
    }

    /// One that is only pooled, and so is sorted only for the median.
    pub(crate) fn for_pooling(panel: &Panel, pooling: Pooling) -> Self {
        if pooling.average == Average::Mean {
            Self::unsorted(panel, pooling)
        } else {
            Self::new(panel, pooling)
        }
    }

    fn unsorted(panel: &Panel, pooling: Pooling) -> Self {
        let (is_crisp, mut votes) =
            (panel.is_crisp(), vec![<[Vec<_>; 3]>::default(); panel.edges().len()]);
        for part in (0..3).filter(|&part| part == CENTRE || !is_crisp) {
            votes
                .iter_mut()
                .zip(Mentions::of(panel).edges)
                .for_each(|(all, count)| all[part].reserve(count));
            for (person, drawn) in panel.people().iter().enumerate() {
                for &(edge, parts) in &drawn.edges {
                    votes[edge][part].push(Vote { value: parts[part], person });
                }
            }
        }
        Self { pooling, votes, is_crisp }
    }

    /// Each centre that was drawn for an edge.
    pub(crate) fn centres(&self, edge: usize) -> &[Vote] {
        &self.votes[edge][CENTRE]
    }

    /// Every edge, under these weights of the people. Weights that cancel out leave no rounding error
    /// that would count as an edge.
    pub(crate) fn all_parts(&self, weights: &[f64]) -> Vec<Parts> {
        let total = weights.iter().sum();
        let parts = |edge: usize| {
            let largest =
                self.centres(edge).iter().fold(0.0, |most, vote| vote.value.abs().max(most));
            let parts = self.parts(edge, weights, total);
            parts.map(|part| if part.abs() < 1e-14 * largest { 0.0 } else { part })
        };
        (0..self.votes.len()).map(parts).collect()
    }

    pub(crate) fn parts(&self, edge: usize, weights: &[f64], total: f64) -> Parts {
        if self.is_crisp {
            return [self.part(edge, CENTRE, weights, total); 3];
        }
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
