//! Fuzzy c-means prototypes, of which none gives a row away.

use fcm_data::observer::{Watch, report};
use fcm_data::{Random, Result, Samples};

use crate::c_means::FuzzyClusters;

const MOST_ROUNDS: usize = 50;
/// Centres that move less than this along every axis, in standard deviations, have settled.
const SETTLED: f64 = 1e-4;
/// A centre is the mean of at least so many rows.
const LEAST_ROWS: usize = 5;

/// At most `clusters` of them.
pub(super) fn prototypes(
    rows: &Samples,
    clusters: usize,
    fuzzifier: f64,
    seed: u64,
    watch: Watch<'_>,
) -> Result<FuzzyClusters> {
    let mut first = Random::new(seed).permutation(rows.len());
    first.truncate(clusters.min(rows.len() / LEAST_ROWS).max(1));
    // A centre on a row has all of that row and little of any other, and in many dimensions would stay there.
    let means = rows.means();
    let centres = Samples::from_fn(first.len(), rows.width(), |cluster, at| {
        rows.row(first[cluster])[at].midpoint(means[at])
    });
    let (mut found, mut sizes) = (FuzzyClusters::new(centres, fuzzifier), Vec::new());
    for round in 0..MOST_ROUNDS {
        report(watch, round as f64 / MOST_ROUNDS as f64)?;
        let update = found.update(rows.values());
        sizes = update.effective_rows;
        if update.moved < SETTLED {
            break;
        }
    }
    let kept: Vec<_> = (0..sizes.len()).filter(|&at| sizes[at] >= LEAST_ROWS as f64).collect();
    let centres = match kept.is_empty() {
        true => Samples::from_fn(1, means.len(), |_, at| means[at]),
        false => found.centres().pick(&kept),
    };
    Ok(FuzzyClusters::new(centres, fuzzifier))
}

#[test]
fn memberships_follow_the_formula_and_a_lone_row_is_no_centre() {
    let centres = Samples::from_rows(&[[0.0], [3.0]]).unwrap();
    let one = Samples::from_rows(&[[1.0]]).unwrap();
    assert_eq!(FuzzyClusters::new(centres, 2.0).memberships(&one).values(), [0.8, 0.2]);

    let rows = Samples::from_fn(21, 1, |row, _| if row == 20 { 100.0 } else { row as f64 / 19.0 });
    let found = prototypes(&rows, 2, 1.2, 1, fcm_data::observer::unwatched()).unwrap();
    let centres = found.centres();
    assert!(centres.len() == 1 && (centres.row(0)[0] - 0.5).abs() < 1e-6, "{found:?}");
}
