//! Checks the sites' summaries against each other, and adds them up.

use std::collections::HashMap;

use rayon::prelude::*;

use super::coding::{Coding, FRACTION_BITS, UNIT};
use super::mask::Cover;
use super::people::HEAD;
use super::slices::add_exactly;
use super::summary::{Header, MOST_FOLDS};
use super::{Refusal, Summary, Terms};
use crate::Result;
use crate::summed::{edges_of, grouped};

/// The sites' folds are joined into at most so many stretches, which resampling draws from.
const MOST_STRETCHES: usize = 20;

/// The sum of the sites' summaries. It does not depend on their order.
#[derive(Clone, Debug)]
pub struct Total {
    pub(super) terms: Terms,
    pub(super) coding: Coding,
    sites: usize,
    is_masked: bool,
    /// Blocks of sums. Each site's latest steps are in the last.
    pub(super) stretches: Vec<Vec<i128>>,
    sums: Vec<i128>,
}

/// A summary, and what messages call it.
type Named = (String, Summary);

impl Total {
    /// Adds up summaries, each of which comes with what messages call it. The concepts are listed as the first has them.
    ///
    /// # Errors
    /// A [`Refusal`] that names a summary which is damaged, given twice, made on other terms, or missing from a
    /// masked round.
    pub fn of(summaries: &[Named]) -> Result<Self> {
        let (first_name, first) = summaries.first().ok_or(fcm_data::Error::Empty("summary"))?;
        let checks: Vec<_> =
            summaries.par_iter().map(|(name, summary)| summary.0.check(name)).collect();
        checks.into_iter().collect::<Result<(), _>>()?;
        let (header, coding) = (&first.0.about, Coding::new(first.terms())?);
        let mut seen = HashMap::new();
        for (name, Summary(summary)) in summaries {
            if let Some(difference) = difference(&summary.about, header) {
                return Err(Refusal::Mismatch {
                    first: first_name.clone(),
                    other: name.clone(),
                    difference,
                }
                .into());
            }
            check_shape(name, &summary.about, &summary.numbers, &coding)?;
            let site = summary.about.mask.as_ref().map(|cover| cover.site).ok_or(&summary.checksum);
            if let Some(earlier) = seen.insert(site, name) {
                return Err(Refusal::Twice(earlier.clone(), name.clone()).into());
            }
        }
        let unmasked =
            header.mask.as_ref().map(|cover| unmasked(cover, summaries, &coding)).transpose()?;
        let blocks = match &unmasked {
            Some(numbers) => numbers.chunks_exact(coding.block_len()).collect(),
            None => in_turn(summaries, &coding),
        };
        let groups = match header.terms.privacy {
            Some(_) => std::iter::once(0..blocks.len()).collect(),
            None => grouped(&edges_of(blocks.iter().map(|block| steps_of(block))), MOST_STRETCHES),
        };
        let stretches: Vec<_> =
            groups.into_iter().map(|group| sum_of(&blocks[group])).collect::<Result<_>>()?;
        let (terms, sums) = (header.terms.clone(), sum_of(&stretches)?);
        Ok(Self {
            terms,
            coding,
            sites: summaries.len(),
            is_masked: unmasked.is_some(),
            stretches,
            sums,
        })
    }

    /// What the sites agreed on.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The number of summaries.
    pub fn sites(&self) -> usize {
        self.sites
    }

    /// Whether they could only be read together.
    pub fn is_masked(&self) -> bool {
        self.is_masked
    }

    /// All sums, as integers that count in 2⁻⁸⁰ths.
    pub fn sums(&self) -> &[i128] {
        &self.sums
    }

    /// The number of steps, unless privacy hides it.
    pub fn steps(&self) -> Option<usize> {
        self.terms.privacy.is_none().then(|| steps_of(&self.sums))
    }

    /// The number of runs. Under privacy it is that of the people, with noise.
    pub fn runs(&self) -> usize {
        let each = if self.terms.privacy.is_some() { HEAD } else { 1.0 };
        self.sums.last().map_or(0, |&runs| (runs as f64 / UNIT / each).round() as usize)
    }
}

pub(super) fn steps_of(block: &[i128]) -> usize {
    usize::try_from(block[0] >> FRACTION_BITS).unwrap_or(0)
}

pub(super) fn sum_of(blocks: &[impl AsRef<[i128]>]) -> Result<Vec<i128>> {
    let mut sums = vec![0; blocks.first().map_or(0, |first| first.as_ref().len())];
    blocks.iter().try_for_each(|block| add_exactly(&mut sums, block.as_ref())).map(|()| sums)
}

/// The first way in which a summary does not go with the first one, in words.
fn difference(own: &Header, first: &Header) -> Option<String> {
    own.terms.difference(&first.terms).or_else(|| match (&own.mask, &first.mask) {
        (None, None) => None,
        (None, Some(_)) => Some("it is not masked".into()),
        (Some(_), None) => Some("it is masked".into()),
        (Some(cover), Some(wanted)) if cover.round != wanted.round => {
            Some(format!("it is of the round {:?}, not {:?}", cover.round, wanted.round))
        }
        (Some(cover), Some(wanted)) if cover.sites != wanted.sites => {
            let mut all = cover.sites.iter().chain(&wanted.sites);
            let odd = all.find(|site| !(cover.sites.contains(site) && wanted.sites.contains(site)));
            Some(format!(
                "they were not masked with the same key for {:?}",
                odd.map_or("", |site| &site.name)
            ))
        }
        _ => (own.folds != first.folds)
            .then(|| format!("it has {} folds, not {}", own.folds, first.folds)),
    })
}

fn check_shape(
    name: &str,
    header: &Header,
    numbers: &[i128],
    coding: &Coding,
) -> Result<(), Refusal> {
    let most = if header.terms.privacy.is_some() { 1 } else { MOST_FOLDS };
    let is_sound = (1..=most).contains(&header.folds)
        && numbers.len() == header.folds * coding.block_len() + 1
        && match &header.mask {
            Some(cover) => cover.site < cover.sites.len(),
            None => is_readable(numbers, header, coding),
        };
    if is_sound { Ok(()) } else { Err(Refusal::Damaged(name.into())) }
}

/// Whether no mask is left on these numbers: the last is 0, and each block without noise counts some steps.
fn is_readable(numbers: &[i128], header: &Header, coding: &Coding) -> bool {
    let counts = |block: &[i128]| steps_of(block) > 0 && block[0].trailing_zeros() >= FRACTION_BITS;
    numbers.last() == Some(&0)
        && (header.terms.privacy.is_some() || numbers.chunks_exact(coding.block_len()).all(counts))
}

fn unmasked(cover: &Cover, summaries: &[Named], coding: &Coding) -> Result<Vec<i128>, Refusal> {
    let mut missing: Vec<_> = cover.sites.iter().map(|site| Some(site.name.clone())).collect();
    let Summary(first) = &summaries[0].1;
    let mut total = vec![0_i128; first.numbers.len()];
    for (_, Summary(summary)) in summaries {
        summary.about.mask.iter().for_each(|own| missing[own.site] = None);
        total
            .iter_mut()
            .zip(&summary.numbers)
            .for_each(|(sum, term)| *sum = sum.wrapping_add(*term));
    }
    match Vec::from_iter(missing.into_iter().flatten()) {
        missing if !missing.is_empty() => Err(Refusal::MissingSites(missing)),
        _ if is_readable(&total, &first.about, coding) => Ok(total),
        _ => Err(Refusal::MasksRemain(summaries.iter().map(|(name, _)| name.clone()).collect())),
    }
}

/// All sites' blocks, by how late each comes at its site.
fn in_turn<'a>(summaries: &'a [Named], coding: &Coding) -> Vec<&'a [i128]> {
    let mut blocks = Vec::new();
    for (_, Summary(summary)) in summaries {
        for (at, block) in summary.numbers.chunks_exact(coding.block_len()).enumerate() {
            blocks.push(((at as f64 + 0.5) / summary.about.folds as f64, block));
        }
    }
    blocks.sort_by(|(a, first), (b, second)| a.total_cmp(b).then_with(|| first.cmp(second)));
    blocks.into_iter().map(|(_, block)| block).collect()
}
