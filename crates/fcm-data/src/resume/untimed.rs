//! Finds known rows that have no time, by their agreeing with a ledger far more than chance allows.

use std::collections::HashMap;

use super::{Ledger, LedgerEntry};

/// So many rows are compared at each place in the ledger.
const COMPARED: usize = 500;
/// In the log of a likelihood, so about 150 to 1.
const MARGIN: f64 = 5.0;
/// Where a larger share of rows have a twin, one that is in the ledger may well be new.
const MOST_TWINS: f64 = 0.05;

/// How many learned rows a table begins with. `counts` are those of the ledger's latest fingerprints.
pub(super) fn known_rows(
    ledger: &Ledger,
    counts: &HashMap<u32, u32>,
    head: &[LedgerEntry],
) -> usize {
    let latest = Vec::from(ledger.latest.clone());
    let size = latest.len() as f64;
    let is_sure = |surprise: f64| surprise > size.ln().max(0.0) + MARGIN;

    // In their order, from any place on.
    let chance =
        counts.values().map(|&count| u64::from(count).pow(2)).sum::<u64>() as f64 / (size * size);
    let in_order = |known: &[u32]| {
        let pairs = known.iter().zip(head).take(COMPARED);
        let rows = pairs.len();
        surprise(
            pairs.filter(|(fingerprint, entry)| **fingerprint == entry.fingerprint).count(),
            rows,
            chance,
        )
    };
    let all = usize::try_from(ledger.older.rows).unwrap_or(usize::MAX).saturating_add(latest.len());
    let stretches =
        (0..latest.len()).map(|start| (in_order(&latest[start..]), latest.len() - start));
    let ordered = best(stretches.chain([(in_order(&ledger.first), all)]));

    // In any order, as after a row was put in among them.
    let twins =
        (f64::from(counts.values().filter(|&&count| count > 1).sum::<u32>()) + 1.0) / (size + 2.0);
    let members = (1..).zip(head).filter(|(_, entry)| counts.contains_key(&entry.fingerprint));
    let beginnings: Vec<_> =
        (1..).zip(members).map(|(known, (rows, _))| (surprise(known, rows, twins), rows)).collect();
    let most = best(beginnings.iter().copied()).map_or(0.0, |(surprise, _)| surprise);
    // The longest beginning that is about as sure as any.
    let unordered = beginnings.into_iter().rfind(|(surprise, _)| *surprise > most - MARGIN);
    let unordered = unordered
        .filter(|_| twins <= MOST_TWINS.max(1.0 / (size + 2.0)))
        .map(|(_, rows)| (most, rows));
    ordered
        .into_iter()
        .chain(unordered)
        .filter(|&(surprise, _)| is_sure(surprise))
        .map(|(_, rows)| rows)
        .max()
        .unwrap_or(0)
}

fn best(candidates: impl Iterator<Item = (f64, usize)>) -> Option<(f64, usize)> {
    candidates.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
}

/// The log of how unlikely so many agreements are by chance, from Chernoff's bound. 0 unless most rows agree.
fn surprise(agreeing: usize, rows: usize, chance: f64) -> f64 {
    let (agreeing, rows) = (agreeing as f64, rows as f64);
    let part = |count: f64, chance: f64| {
        if count > 0.0 { count * (count / rows / chance).ln() } else { 0.0 }
    };
    if 2.0 * agreeing >= (1.0 + chance) * rows {
        part(agreeing, chance) + part(rows - agreeing, 1.0 - chance)
    } else {
        0.0
    }
}
