//! Blind federation: each site learns a map of its own concepts by any method, and only maps are exchanged. It is
//! built from a description. Summaries are exact and take one round, so this is for what they cannot do: differing
//! concepts, other methods, and sites that may lie.
//!
//! ```
//! use fcm_core::{Map, Settings};
//! use fcm_learn::federation::blind::{Federation, SiteMap};
//!
//! let north = Map::from_rows(["Rain", "Harvest"], &[[0.0, 0.8], [0.0, 0.0]])?;
//! let south = Map::from_rows(["Harvest", "Price"], &[[0.0, -0.5], [0.0, 0.0]])?;
//! let sites = [SiteMap::new("north", &north), SiteMap::new("south", &south)];
//! let joint = Federation::default().combine(&sites, &Settings::default())?;
//! assert_eq!(joint.map.labels(), ["Rain", "Harvest", "Price"]);
//! assert_eq!(joint.unknown().collect::<Vec<_>>(), [(0, 2), (2, 0)]);
//! # Ok::<(), fcm_learn::Error>(())
//! ```

use std::collections::HashMap;

use fcm_core::rule::Lowering;
use fcm_core::{Concept, Map, Matrix, Settings, name_key};
use fcm_data::Series;
use fcm_data::observer::{report, unwatched};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::error::{check, check_size};
use crate::problem::learnable;
use crate::problem::start::are_alike;
use crate::{Error, Learner, Problem, Result, Setup, Watch};

const MOST_CONCEPTS: usize = 1000;

/// How the sites' maps become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Federation {
    /// The rule for each edge.
    pub by: Aggregation,
    /// How many sites may be bad, for the trimmed mean and Krum. By default a fifth, and at least one.
    pub bad_sites: Option<usize>,
}

/// How an edge's weights are combined, among the sites that have both of its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregation {
    /// Their mean, in which each site counts by its weight. One bad site can move it anywhere.
    #[default]
    Mean,
    /// Their median.
    Median,
    /// Their mean without as many of the highest, and of the lowest, as there are bad sites. Where that would leave
    /// none, their median.
    Trimmed,
    /// The one whole map that lies nearest to its neighbours. All sites must have the same concepts.
    Krum,
}

/// What one site sends.
#[derive(Clone, Copy, Debug)]
pub struct SiteMap<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// A concept that several sites have must be scaled alike, by an [agreed range](Setup::ranges).
    pub map: &'a Map,
    /// How much it counts in the mean. A score that serves for this must not come from test rows.
    pub weight: f64,
}

/// The map of all sites' concepts.
#[derive(Clone, Debug, PartialEq)]
pub struct FederatedMap {
    /// It lacks the edges that are [unknown](Self::unknown).
    pub map: Map,
    /// For each cause and effect, how many sites have both.
    pub support: Vec<Vec<usize>>,
    /// The site that Krum chose.
    pub chosen: Option<usize>,
}

/// The rounds of a federation whose sites are all at hand, as in an experiment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounds {
    /// How each round's maps become one.
    pub federation: Federation,
    /// 20 by default.
    pub count: usize,
    /// Whether a site goes on from the midpoint of the joint map and its own, and not from the joint map.
    pub blends: bool,
}

/// The sites' maps over the union of their concepts.
struct Union<'a> {
    sites: &'a [SiteMap<'a>],
    concepts: Vec<Concept>,
    /// For each site, its place for each of those concepts.
    places: Vec<Vec<Option<usize>>>,
    lags: Vec<Vec<&'a Matrix>>,
}

impl<'a> SiteMap<'a> {
    /// A map that counts 1.
    pub fn new(name: &'a str, map: &'a Map) -> Self {
        Self { name, map, weight: 1.0 }
    }
}

impl FederatedMap {
    /// The causes and effects that no site holds together. Nothing is known of their edges, not even that they are 0.
    pub fn unknown(&self) -> impl Iterator<Item = (usize, usize)> {
        let size = self.support.len();
        let pairs = (0..size).flat_map(move |from| (0..size).map(move |to| (from, to)));
        pairs.filter(|&(from, to)| self.support[from][to] == 0)
    }
}

impl Federation {
    /// Combines maps that all run under these settings. Concepts are matched by name.
    ///
    /// # Errors
    /// A [`Refusal`] that names a map which is scaled otherwise, or of too few sites for the rule.
    pub fn combine(&self, sites: &[SiteMap<'_>], settings: &Settings) -> Result<FederatedMap> {
        let (bad, union) = (self.checked_bad_sites(sites)?, Union::new(sites)?);
        let size = union.concepts.len();
        let count = |from, to| union.holders(from, to).count();
        let support = (0..size)
            .into_par_iter()
            .map(|from| (0..size).map(|to| count(from, to)).collect())
            .collect();
        let chosen = (self.by == Aggregation::Krum).then(|| union.krum(bad)).transpose()?;
        let combined = |votes: &mut dyn Iterator<Item = (usize, f64)>| match chosen {
            Some(chosen) => votes.filter(|&(site, _)| site == chosen).map(|(_, value)| value).sum(),
            None => {
                self.combined(votes.map(|(site, value)| (value, sites[site].weight)).collect(), bad)
            }
        };
        let matrix = |lag: usize| {
            let weight = |cell: usize| combined(&mut union.weights(lag, cell / size, cell % size));
            Matrix::dense(size, (0..size * size).into_par_iter().map(weight).collect())
        };
        let lags: Vec<_> = (0..union.order()).map(matrix).collect::<Result<_, _>>()?;
        let mut concepts = union.concepts.clone();
        if sites.iter().flat_map(|site| site.map.concepts()).any(|concept| concept.bias != 0.0) {
            // A bias makes up for its own site's weights. What they give together in the middle is comparable.
            let (Lowering { gain, shift, .. }, (low, high)) =
                (learnable(settings, lags.len())?, settings.activation.range());
            let in_middle = |lags: &[&Matrix], effect: usize| {
                let incoming =
                    lags.iter().flat_map(|lag| (0..lag.size()).map(|cause| lag.get(cause, effect)));
                gain * (low.midpoint(high) - shift) * incoming.sum::<f64>()
            };
            for (at, concept) in concepts.iter_mut().enumerate() {
                let level = |(site, own, _): (usize, usize, _)| {
                    (site, sites[site].map.concepts()[own].bias + in_middle(&union.lags[site], own))
                };
                concept.bias = combined(&mut union.holders(at, at).map(level))
                    - in_middle(&Vec::from_iter(&lags), at);
            }
        }
        Ok(FederatedMap {
            map: Map::new(concepts, lags.into_iter().map(Into::into).collect())?,
            support,
            chosen,
        })
    }

    /// How many of so many sites may be bad.
    pub fn bad_sites_among(&self, sites: usize) -> usize {
        self.bad_sites.unwrap_or((sites / 5).max(1))
    }

    fn checked_bad_sites(&self, sites: &[SiteMap<'_>]) -> Result<usize> {
        check("the number of sites", sites.len() as f64, sites.len() >= 2, "at least 2")?;
        for SiteMap { name, weight, .. } in sites {
            check(
                &format!("the weight of {name}"),
                *weight,
                *weight > 0.0 && *weight < 1e100,
                "above 0",
            )?;
            if self.by != Aggregation::Mean && *weight != 1.0 {
                return Err(Error::Unsupported(
                    "only the mean takes weights, since a bad site would claim a great one",
                ));
            }
        }
        let bad = self.bad_sites_among(sites.len());
        let (rule, spare) = match self.by {
            Aggregation::Mean if self.bad_sites.is_some_and(|bad| bad > 0) => {
                return Err(Error::Unsupported(
                    "the mean withstands no bad site; take the median, the trimmed mean or Krum",
                ));
            }
            Aggregation::Mean => return Ok(0),
            Aggregation::Median => ("the median", 1),
            Aggregation::Trimmed => ("the trimmed mean", 1),
            Aggregation::Krum => ("Krum", 3),
        };
        match bad.saturating_mul(2).saturating_add(spare) {
            needed if needed > sites.len() => {
                Err(Refusal::TooManyBadSites { rule, sites: sites.len(), bad, needed }.into())
            }
            _ => Ok(bad),
        }
    }

    /// Of values with their weights. It is 0 if there are none.
    fn combined(&self, mut votes: Vec<(f64, f64)>, bad: usize) -> f64 {
        votes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let to_median = votes.len().saturating_sub(1) / 2;
        let cut = if self.by == Aggregation::Median { to_median } else { bad.min(to_median) };
        let kept = &votes[cut..votes.len() - cut];
        let total: f64 = kept.iter().map(|(_, weight)| weight).sum();
        // Rounding must not carry a weight past a bound that every site kept.
        let mean = kept.iter().map(|(value, weight)| value * (weight / total)).sum::<f64>();
        kept.first().zip(kept.last()).map_or(0.0, |(least, most)| mean.clamp(least.0, most.0))
    }
}

impl Default for Rounds {
    fn default() -> Self {
        Self { federation: Federation::default(), count: 20, blends: false }
    }
}

impl Rounds {
    /// Has each site learn from its own series, combines their maps, and lets each go on from there. The setup needs
    /// ranges or no scaling, and its constraints by index hold at each site.
    ///
    /// # Errors
    /// Those of the learner and of [`Federation::combine`].
    pub fn learn(
        &self,
        sites: &[Series],
        setup: &Setup,
        learner: &dyn Learner,
    ) -> Result<FederatedMap> {
        self.learn_watched(sites, setup, learner, unwatched())
    }

    /// As [`learn`](Self::learn), with an observer.
    ///
    /// # Errors
    /// Also [`fcm_data::Error::Cancelled`].
    pub fn learn_watched(
        &self,
        sites: &[Series],
        setup: &Setup,
        learner: &dyn Learner,
        watch: Watch<'_>,
    ) -> Result<FederatedMap> {
        let names: Vec<_> = (1..=sites.len()).map(|number| format!("site {number}")).collect();
        let (mut maps, mut joint) = (Vec::<Map>::new(), None::<FederatedMap>);
        for round in 0..self.count {
            let learn = |(site, series): (usize, &Series)| {
                let own = maps.get(site).filter(|_| self.blends);
                let mut setup = Setup {
                    starts: joint.iter().map(|joint| &joint.map).chain(own).cloned().collect(),
                    ..setup.clone()
                };
                let seed = &mut setup.settings.conventions.seed;
                *seed = seed.wrapping_add((round * sites.len() + site) as u64);
                Ok::<_, Error>(learner.fit(&Problem::new(series, &setup)?)?.map)
            };
            maps = sites.iter().enumerate().map(learn).collect::<Result<_>>()?;
            let sent: Vec<_> =
                names.iter().zip(&maps).map(|(name, map)| SiteMap::new(name, map)).collect();
            joint = Some(self.federation.combine(&sent, &setup.settings)?);
            report(watch, (round + 1) as f64 / self.count as f64)?;
        }
        joint.ok_or(Error::Unsupported("there must be at least one round"))
    }
}

impl<'a> Union<'a> {
    fn new(sites: &'a [SiteMap<'a>]) -> Result<Self> {
        let (mut concepts, mut places, mut known) =
            (Vec::<Concept>::new(), Vec::new(), HashMap::new());
        for SiteMap { name, map, .. } in sites {
            let mut own_places = Vec::new();
            for (own, (label, concept)) in map.labels().iter().zip(map.concepts()).enumerate() {
                let (at, first) = *known.entry(name_key(label)).or_insert((concepts.len(), *name));
                if at == concepts.len() {
                    concepts.push(Concept {
                        scaling: concept.scaling,
                        ..Concept::new((at + 1).to_string(), label)
                    });
                    check_size("concepts", [concepts.len(), MOST_CONCEPTS], "federate fewer")?;
                }
                own_places.resize(own_places.len().max(at + 1), None);
                if !concept.activation.is_empty() {
                    return Err(Error::Unsupported(
                        "maps whose concepts have activations of their own cannot be combined",
                    ));
                } else if own_places[at].replace(own).is_some() {
                    return Err(fcm_core::Error::SetTwice {
                        what: "concept",
                        concept: label.clone(),
                    }
                    .into());
                } else if !are_alike(concepts[at].scaling, concept.scaling) {
                    let difference = format!("it scales {label:?} by another range");
                    return Err(Refusal::Mismatch {
                        first: first.into(),
                        other: (*name).into(),
                        difference,
                    }
                    .into());
                }
            }
            places.push(own_places);
        }
        places.iter_mut().for_each(|own| own.resize(concepts.len(), None));
        let lags = sites.iter().map(|site| site.map.crisp_lags()).collect::<Result<_, _>>()?;
        Ok(Self { sites, concepts, places, lags })
    }

    fn order(&self) -> usize {
        self.lags.iter().map(Vec::len).max().unwrap_or(1)
    }

    /// The sites that have both concepts, with their own places for them.
    fn holders(&self, from: usize, to: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        self.places
            .iter()
            .enumerate()
            .filter_map(move |(site, own)| Some((site, own[from]?, own[to]?)))
    }

    fn weights(&self, lag: usize, from: usize, to: usize) -> impl Iterator<Item = (usize, f64)> {
        let weight = move |(site, from, to): (usize, _, _)| {
            (site, self.lags[site].get(lag).map_or(0.0, |weights| weights.get(from, to)))
        };
        self.holders(from, to).map(weight)
    }

    /// The site with the least summed squared distance to all others but the `bad + 1` furthest.
    fn krum(&self, bad: usize) -> Result<usize> {
        let (size, count) = (self.concepts.len(), self.sites.len());
        if self.places.iter().flatten().any(Option::is_none) {
            return Err(Error::Unsupported(
                "Krum chooses one whole map, so all sites must have the same concepts",
            ));
        }
        let mut maps = vec![Vec::new(); count];
        for cell in 0..self.order() * size * size {
            let weights = self.weights(cell / (size * size), cell / size % size, cell % size);
            weights.for_each(|(site, weight)| maps[site].push(weight));
        }
        let score = |own: &Vec<f64>| {
            let distance = |other: &Vec<f64>| {
                own.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
            };
            let mut distances: Vec<_> = maps.iter().map(distance).collect();
            distances.sort_by(f64::total_cmp);
            distances[..count - bad - 1].iter().sum::<f64>()
        };
        let scores: Vec<_> = maps.par_iter().map(score).collect();
        Ok((0..count).min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0))
    }
}
