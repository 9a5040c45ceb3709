//! Sites that hold different columns of the same rows.
//!
//! Each site can sum the products of its own columns, but not those with another's. So a dealer, who sees no data,
//! gives each a [`Pad`]: random columns, and a share of their products. The sites swap their columns with the pads
//! added. From those each makes a [`Summary`] that is random alone, and all summaries add up to the pooled sums.
//! The dealer must see no masked columns and no summary.
//!
//! ```
//! use fcm_learn::federation::vertical::{Rows, deal};
//! use fcm_learn::federation::{Blocks, Terms, Total};
//! use fcm_learn::{ConceptRange, Series};
//!
//! let waves = |pace: f64| (0..100).map(|step| (pace * f64::from(step)).sin()).collect();
//! let rows = [("Rain", 0.3), ("Harvest", 0.7)].map(|(name, pace)| Series::from_runs([name], [waves(pace)]).unwrap());
//! let range = |name| vec![ConceptRange::new(name, [-1.0, 1.0])];
//! let sites = [("station".into(), range("Rain")), ("farm".into(), range("Harvest"))];
//! let mut pads = deal(&Terms::new(Vec::new()), &sites, 99, Blocks::default())?;
//!
//! let mut swapped = Vec::new();
//! for (pad, series) in pads.iter_mut().zip(&rows) {
//!     swapped.push((pad.site().to_owned(), pad.mask_columns(Rows::unnamed(series))?));
//! }
//! let mut summaries = Vec::new();
//! for (pad, series) in pads.iter_mut().zip(&rows) {
//!     summaries.push((pad.site().to_owned(), pad.summarise(Rows::unnamed(series), &swapped)?));
//! }
//! assert_eq!(Total::of(&summaries)?.steps(), Some(99));
//! # Ok::<(), fcm_learn::Error>(())
//! ```

mod dealer;
mod site;

use std::fmt;
use std::ops::Range;

pub use dealer::deal;
use fcm_data::Series;
use serde::{Deserialize, Serialize};

#[cfg(doc)]
use super::Summary;
use super::coding::Coding;
use super::noise::Stream;
use super::sealed::{Sealed, from_hex};
use super::{Refusal, Terms};
use crate::{ConceptRange, Result};

/// One site's secret part of a deal. It is serde data, and must be saved again after each use.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pad {
    /// The numbers are its share of the products of all pads, laid out as a summary's.
    dealt: Sealed<Hand>,
    /// A digest of the values that it has masked.
    used_for: Option<String>,
}

/// A site's columns with its pad added, for the other sites. It is serde data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MaskedColumns(Sealed<Sender>);

/// A site's rows. The sites' runs are matched in the order in which they stand.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// Its concepts.
    pub series: &'a Series,
    /// What all sites call each run, if they do. Only a salted digest is sent.
    pub run_names: &'a [String],
    /// The time at which each run begins, if that is known. Only a salted digest is sent.
    pub first_times: &'a [f64],
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Hand {
    deal: Deal,
    site: usize,
    /// The key of its random columns.
    seed: String,
}

/// What all sites know.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Deal {
    /// Random. It tells this deal from others.
    salt: String,
    terms: Terms,
    /// Each site's name, and how many of the ranges, in their order, are its own.
    sites: Vec<(String, usize)>,
    steps: usize,
    folds: usize,
    may_reveal: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sender {
    round: String,
    site: usize,
    /// Digests of the runs' lengths, names and first times.
    rows: [Option<String>; 3],
}

/// Which site has each column of a step, and where among its own.
struct Layout {
    coding: Coding,
    sites: Vec<Coding>,
    /// The first column belongs to the first site.
    owners: Vec<(usize, usize)>,
}

impl Pad {
    /// The name of its site.
    pub fn site(&self) -> &str {
        let Hand { deal, site, .. } = &self.dealt.about;
        deal.sites.get(*site).map_or("", |(name, _)| name)
    }

    /// The names of all sites.
    pub fn sites(&self) -> Vec<&str> {
        self.dealt.about.deal.sites.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// The terms of the deal, with just the concepts of its site.
    pub fn terms(&self) -> Terms {
        self.dealt.about.deal.terms_of(self.dealt.about.site)
    }
}

impl fmt::Debug for Pad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pad").field("site", &self.site()).finish_non_exhaustive()
    }
}

impl<'a> Rows<'a> {
    /// Rows that nothing but the lengths of their runs can be checked by.
    pub fn unnamed(series: &'a Series) -> Self {
        Self { series, run_names: &[], first_times: &[] }
    }
}

impl Deal {
    fn terms_of(&self, site: usize) -> Terms {
        let before = self.sites.iter().take(site).map(|(_, count)| count).sum();
        let count = self.sites.get(site).map_or(0, |(_, count)| *count);
        let ranges: Vec<ConceptRange> =
            self.terms.ranges.iter().skip(before).take(count).cloned().collect();
        Terms { ranges, ..self.terms.clone() }
    }

    fn layout(&self) -> Result<Layout> {
        let coding = Coding::new(&self.terms)?;
        let sites: Vec<_> = (0..self.sites.len())
            .map(|site| Coding::new(&self.terms_of(site)))
            .collect::<Result<_>>()?;
        let (mut owners, mut places) = (vec![(0, 0); coding.width()], coding.places.iter());
        for (site, own) in sites.iter().enumerate() {
            for (own_place, place) in own.places.iter().zip(&mut places) {
                for group in 0..coding.order + 2 {
                    owners[1 + group * coding.size() + place] =
                        (site, 1 + group * own.size() + own_place);
                }
            }
        }
        Ok(Layout { coding, sites, owners })
    }

    fn folds(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let Self { steps, folds, .. } = *self;
        (0..folds).map(move |fold| fold * steps / folds..(fold + 1) * steps / folds)
    }
}

impl Hand {
    /// One for each of its site's inputs and targets, end to end.
    fn random_columns(&self, layout: &Layout) -> Result<Vec<i128>> {
        let mut stream =
            Stream::new(from_hex(&self.seed).ok_or_else(|| Refusal::Damaged("the pad".into()))?);
        Ok((0..layout.sent_len(self.site, &self.deal)).map(|_| stream.word()).collect())
    }
}

impl Layout {
    /// The numbers in a site's inputs and targets.
    fn sent_len(&self, site: usize, deal: &Deal) -> usize {
        self.sites.get(site).map_or(0, |own| (own.changes() - 1) * deal.steps)
    }

    /// For each sum of a block, its two columns as their sites have them, the earlier site's first. The column of
    /// ones is at the site of the other.
    fn pairs(&self) -> impl Iterator<Item = [(usize, usize); 2]> {
        self.coding.pairs().map(|(a, b)| {
            let (first, second) =
                (if a == 0 { (self.owners[b].0, 0) } else { self.owners[a] }, self.owners[b]);
            [first.min(second), first.max(second)]
        })
    }
}

/// Some steps of one input or target, among those that lie end to end.
fn column<'a>(all: &'a [i128], column: usize, deal: &Deal, steps: &Range<usize>) -> &'a [i128] {
    &all[(column - 1) * deal.steps..][steps.clone()]
}

fn dot(a: &[i128], b: &[i128]) -> i128 {
    a.iter().zip(b).fold(0, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)))
}
