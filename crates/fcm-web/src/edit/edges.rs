//! Edits of one edge. An edge is drawn if it has a weight or details.

use fcm_io::{EdgeDetails, MapFile};

use super::{update, weight};
use crate::{Error, Result};

type Pair = (usize, usize);

pub(super) fn set(file: &mut MapFile, ends: [&str; 2], lag: usize, typed: &str) -> Result<()> {
    let parts = weight::parse(typed)?;
    weight::check_range(&file.map, parts.iter().copied())?;
    file.set_edge(ends[0], ends[1], lag, weight::from_parts(&parts))?;
    let pair = pair(file, ends)?;
    let details = file.details.edges.remove(&pair).unwrap_or_default();
    keep_drawn(file, pair, details);
    Ok(())
}

pub(super) fn describe(
    file: &mut MapFile,
    ends: [&str; 2],
    confidence: Option<f64>,
    notes: Option<String>,
) -> Result<()> {
    let pair = drawn_pair(file, ends)?;
    let mut details = file.details.edges.remove(&pair).unwrap_or_default();
    update(&mut details.confidence, confidence);
    update(&mut details.notes, notes);
    keep_drawn(file, pair, details);
    Ok(())
}

pub(super) fn reverse(file: &mut MapFile, [from, to]: [&str; 2], lag: usize) -> Result<()> {
    let (cause, effect) = drawn_pair(file, [from, to])?;
    if drawn_pair(file, [to, from]).is_ok() {
        return Err(Error::ReverseExists);
    }
    let weights = file.map.lags().get(lag.wrapping_sub(1)).ok_or(Error::NoEdge)?;
    let weight = weight::from_parts(&weights.get(cause, effect));
    let details = file.details.edges.get(&(cause, effect)).cloned().unwrap_or_default();
    file.set_edge(to, from, lag, weight)?;
    file.remove_edge(from, to, lag)?;
    keep_drawn(file, (effect, cause), details);
    Ok(())
}

fn pair(file: &MapFile, [from, to]: [&str; 2]) -> Result<Pair> {
    Ok((file.map.index_of(from)?, file.map.index_of(to)?))
}

fn drawn_pair(file: &MapFile, ends: [&str; 2]) -> Result<Pair> {
    let pair = pair(file, ends)?;
    let is_drawn = has_weight(file, pair) || file.details.edges.contains_key(&pair);
    is_drawn.then_some(pair).ok_or(Error::NoEdge)
}

pub(super) fn has_weight(file: &MapFile, (from, to): Pair) -> bool {
    file.map.lags().iter().flat_map(|weights| weights.get(from, to)).any(|part| part != 0.0)
}

/// Empty details are stored only where nothing else shows the edge.
fn keep_drawn(file: &mut MapFile, pair: Pair, details: EdgeDetails) {
    if details != EdgeDetails::default() || !has_weight(file, pair) {
        file.details.edges.insert(pair, details);
    }
}
