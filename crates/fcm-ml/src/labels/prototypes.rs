//! Fuzzy c-means prototypes of rows.

use fcm_data::observer::{Watch, report};
use fcm_data::{Random, Result, Samples};
use serde::{Deserialize, Serialize};

use crate::support::by_rows;

const MOST_ROUNDS: usize = 50;
/// Centres that move less than this, in squared standard deviations, have settled.
const SETTLED: f64 = 1e-6;
/// A centre is the mean of at least so many rows, so that it gives none away.
const LEAST_ROWS: usize = 5;

/// The centres of fuzzy clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Prototypes {
    pub(super) centres: Samples,
    fuzzifier: f64,
}

impl Prototypes {
    /// At most `clusters` of them.
    pub(super) fn fit(
        rows: &Samples,
        clusters: usize,
        fuzzifier: f64,
        seed: u64,
        watch: Watch<'_>,
    ) -> Result<Self> {
        let mut first = Random::new(seed).permutation(rows.len());
        first.truncate(clusters.min(rows.len() / LEAST_ROWS).max(1));
        // A centre on a row has all of that row and little of any other, and in many dimensions would stay there.
        let means = rows.means();
        let centres = Samples::from_fn(first.len(), rows.width(), |cluster, at| {
            rows.row(first[cluster])[at].midpoint(means[at])
        });
        let (mut prototypes, mut sizes) = (Self { centres, fuzzifier }, Vec::new());
        for round in 0..MOST_ROUNDS {
            report(watch, round as f64 / MOST_ROUNDS as f64)?;
            let before = prototypes.centres.clone();
            sizes = prototypes.update(rows);
            let moves = before.rows().zip(prototypes.centres.rows());
            if moves.map(|(from, to)| squared_distance(from, to)).all(|moved| moved < SETTLED) {
                break;
            }
        }
        let kept: Vec<_> = (0..sizes.len()).filter(|&at| sizes[at] >= LEAST_ROWS as f64).collect();
        let centres = match kept.is_empty() {
            true => Samples::from_fn(1, means.len(), |_, at| means[at]),
            false => prototypes.centres.pick(&kept),
        };
        Ok(Self { centres, fuzzifier })
    }

    /// Each row's membership in each cluster. They add up to 1.
    pub(super) fn memberships(&self, rows: &Samples) -> Samples {
        let power = (self.fuzzifier - 1.0).recip();
        by_rows(rows, self.centres.len(), |row, grades| {
            for (grade, centre) in grades.iter_mut().zip(self.centres.rows()) {
                *grade = squared_distance(row, centre).max(1e-300);
            }
            let nearest = grades.iter().copied().fold(f64::MAX, f64::min);
            grades.iter_mut().for_each(|grade| *grade = (nearest / *grade).powf(power));
            let total: f64 = grades.iter().sum();
            grades.iter_mut().for_each(|grade| *grade /= total);
        })
    }

    /// Moves each centre to its weighted mean, and gives how many equal rows that mean is worth.
    fn update(&mut self, rows: &Samples) -> Vec<f64> {
        let mut weights = self.memberships(rows);
        weights.values_mut().iter_mut().for_each(|grade| *grade = grade.powf(self.fuzzifier));
        let sums = fcm_data::numeric::product(weights.view().transpose(), rows.view());
        let update = |(cluster, centre): (usize, &mut [f64])| {
            let total: f64 = weights.column(cluster).sum();
            if total < 1e-100 {
                return 0.0;
            }
            (0..).zip(centre).for_each(|(at, value)| *value = sums[(cluster, at)] / total);
            total * total / weights.column(cluster).map(|weight| weight * weight).sum::<f64>()
        };
        self.centres.rows_mut().enumerate().map(update).collect()
    }
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

#[test]
fn memberships_follow_the_formula_and_a_lone_row_is_no_centre() {
    let centres = Samples::from_rows(&[[0.0], [3.0]]).unwrap();
    let one = Samples::from_rows(&[[1.0]]).unwrap();
    assert_eq!(Prototypes { centres, fuzzifier: 2.0 }.memberships(&one).values(), [0.8, 0.2]);

    let rows = Samples::from_fn(21, 1, |row, _| if row == 20 { 100.0 } else { row as f64 / 19.0 });
    let found = Prototypes::fit(&rows, 2, 1.2, 1, fcm_data::observer::unwatched()).unwrap();
    assert!(found.centres.len() == 1 && (found.centres.row(0)[0] - 0.5).abs() < 1e-6, "{found:?}");
}
