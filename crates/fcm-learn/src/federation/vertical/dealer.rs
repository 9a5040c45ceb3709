use std::collections::HashMap;

use fcm_core::name_key;

use super::{Deal, Hand, Pad, column, dot};
use crate::error::{check, check_size};
use crate::federation::noise::{Stream, fresh_secret};
use crate::federation::sealed::{Sealed, hex};
use crate::federation::{Blocks, Refusal, Terms};
use crate::{ConceptRange, Error, Result};

/// The most inputs and targets of all sites, times steps.
const MOST_VALUES: usize = 10_000_000;

/// A pad for each site, given its name and its concepts, for rows that make so many steps. The ranges of the `terms`
/// are not read.
///
/// # Errors
/// Fewer than two sites, a concept at two of them, too few steps to hide a row or too many to send, or privacy.
pub fn deal(
    terms: &Terms,
    sites: &[(String, Vec<ConceptRange>)],
    steps: usize,
    blocks: Blocks,
) -> Result<Vec<Pad>> {
    let deal = checked_deal(terms, sites, steps, blocks)?;
    let hand =
        |site| Ok::<_, Error>(Hand { deal: deal.clone(), site, seed: hex(&fresh_secret()?) });
    let (hands, layout): (Vec<_>, _) =
        ((0..sites.len()).map(hand).collect::<Result<_>>()?, deal.layout()?);
    let random: Vec<_> =
        hands.iter().map(|hand| hand.random_columns(&layout)).collect::<Result<_>>()?;
    let mut rest = Vec::new();
    for steps in deal.folds() {
        let random = |(site, own): (usize, usize)| column(&random[site], own, &deal, &steps);
        rest.extend(
            layout.pairs().map(|[a, b]| if a.0 == b.0 { 0 } else { dot(random(a), random(b)) }),
        );
        rest.push(0);
    }
    rest.push(0);
    // Every share but the last is random, and the last is what remains.
    let mut stream = Stream::new(fresh_secret()?);
    let pad = |hand: Hand| {
        let mut take = |rest: &mut i128| {
            let share = if hand.site + 1 < sites.len() { stream.word() } else { *rest };
            *rest = rest.wrapping_sub(share);
            share
        };
        let shares = rest.iter_mut().map(&mut take).collect();
        Pad { dealt: Sealed::new(hand, shares), used_for: None }
    };
    Ok(hands.into_iter().map(pad).collect())
}

fn checked_deal(
    terms: &Terms,
    sites: &[(String, Vec<ConceptRange>)],
    steps: usize,
    blocks: Blocks,
) -> Result<Deal> {
    blocks.check()?;
    check("the number of sites", sites.len() as f64, sites.len() >= 2, "at least 2")?;
    if terms.privacy.is_some() {
        return Err(Error::Unsupported(
            "no site has all of a person's values, so none can bound them for noise",
        ));
    }
    let (mut owners, mut names) = (HashMap::new(), HashMap::new());
    for (site, ranges) in sites {
        if let Some(other) = names.insert(name_key(site), site) {
            return Err(Refusal::SameSite(other.clone(), site.clone()).into());
        }
        for ConceptRange { concept, .. } in ranges {
            if let Some(first) =
                owners.insert(name_key(concept), site).filter(|&first| first != site)
            {
                let (concept, first, second) = (concept.clone(), first.clone(), site.clone());
                return Err(Refusal::SharedConcept { concept, first, second }.into());
            }
        }
    }
    let terms = Terms {
        ranges: sites.iter().flat_map(|(_, ranges)| ranges.clone()).collect(),
        ..terms.clone()
    };
    let values =
        terms.ranges.len().saturating_mul(terms.order.saturating_add(1)).saturating_mul(steps);
    check_size(
        "inputs and targets times steps",
        [values, MOST_VALUES],
        "use fewer rows or concepts",
    )?;
    let (needed, Blocks { folds, may_reveal }) = (terms.least_steps(), blocks);
    let folds = folds.min(if may_reveal { steps } else { steps / needed });
    if folds == 0 {
        return Err(Refusal::TooFewSteps { steps, needed }.into());
    }
    let sites = sites.iter().map(|(name, ranges)| (name.clone(), ranges.len())).collect();
    Ok(Deal { salt: hex(&fresh_secret()?), terms, sites, steps, folds, may_reveal })
}
