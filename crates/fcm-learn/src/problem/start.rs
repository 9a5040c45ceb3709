//! Maps from which learning goes on.

use fcm_core::{Concept, Map, Scaling};

use crate::{Error, Result};

/// For each weight, its mean among the maps that have both of its ends. Empty without any map.
pub(super) fn mean_weights(
    maps: &[Map],
    concepts: &[Concept],
    order: usize,
) -> Result<Vec<Option<f64>>> {
    let size = concepts.len();
    let mut sums = vec![(0.0, 0.0); if maps.is_empty() { 0 } else { size * size * order }];
    for map in maps {
        let (lags, shared) = (map.crisp_lags()?, shared_concepts(map, concepts)?);
        if lags.len() > order {
            return Err(Error::UnsuitedStart(format!(
                "has {} lags, where the order is {order}",
                lags.len()
            )));
        }
        for (lag, weights) in lags.iter().enumerate() {
            for (&(cause, from), &(effect, to)) in
                shared.iter().flat_map(|a| shared.iter().map(move |b| (a, b)))
            {
                let (sum, count) = &mut sums[(effect * order + lag) * size + cause];
                (*sum, *count) = (*sum + weights.get(from, to), *count + 1.0);
            }
        }
    }
    Ok(sums.into_iter().map(|(sum, count)| (count > 0.0).then(|| sum / count)).collect())
}

/// The place of each concept that the map has too: among these, and in the map.
fn shared_concepts(map: &Map, concepts: &[Concept]) -> Result<Vec<(usize, usize)>> {
    let mut shared = Vec::new();
    for (column, concept) in concepts.iter().enumerate() {
        let &[place] = map.matches(&concept.name) else { continue };
        if !are_alike(map.concepts()[place].scaling, concept.scaling) {
            return Err(Error::UnsuitedStart(format!(
                "scales {:?} by another range",
                concept.name
            )));
        }
        shared.push((column, place));
    }
    if shared.is_empty() {
        Err(Error::UnsuitedStart("has none of the columns".into()))
    } else {
        Ok(shared)
    }
}

/// Whether weights mean the same under both.
pub(crate) fn are_alike(a: Scaling, b: Scaling) -> bool {
    (a.offset - b.offset).abs().max((a.factor - b.factor).abs()) <= 1e-9 * a.factor
}
