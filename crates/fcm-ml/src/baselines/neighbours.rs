use std::sync::OnceLock;

use faer::{Mat, MatRef};
use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::numeric::{set_product, vectorised};
use fcm_data::{Result, Samples, Scaler, params};
use linfa_nn::distance::L2Dist;
use linfa_nn::{KdTree, NearestNeighbour};
use ndarray::{ArrayView1, ArrayView2};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The queries and the training rows whose distances are taken in one product.
const QUERIES_AT_ONCE: usize = 128;
const ROWS_AT_ONCE: usize = 512;
/// A scan keeps its nearest rows in a sorted list, which suits only a few.
const MOST_SCANNED_NEIGHBOURS: usize = 200;

/// Weighted k-nearest neighbours on standardised features. Each counts with 1 over
/// its squared distance. The model keeps its training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Neighbours {
    /// How many of the nearest rows count; 10 by default.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub k: usize,
}

/// A fitted [`Neighbours`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NeighboursModel {
    count: usize,
    scaler: Scaler,
    rows: Samples,
    outputs: Samples,
}

impl Default for Neighbours {
    fn default() -> Self {
        Self { k: 10 }
    }
}

impl Estimator for Neighbours {
    type Model = NeighboursModel;

    fn fit(&self, data: &Dataset) -> Result<NeighboursModel> {
        params::check(self)?;
        let scaler = Scaler::standard(data.features(), 1.0);
        let (count, rows) = (self.k.min(data.rows()), scaler.scaled(data.features()));
        Ok(NeighboursModel { count, scaler, rows, outputs: data.outputs() })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.k, 1, 4, 30].map(|k| Self { k }).into()
    }
}

impl Predictor for NeighboursModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.outputs.width());
        let is_consistent = self.rows.shape() == [self.outputs.len(), features]
            && (1..=self.rows.len()).contains(&self.count);
        is_consistent.then_some(Shape { features, outputs })
    }

    fn holds_rows(&self) -> bool {
        true
    }

    /// A scan and linfa-nn's tree find the same rows, so the quicker is taken. The tree settles any tie.
    fn scores(&self, features: &Samples) -> Samples {
        let rows = ArrayView2::from_shape(self.rows.shape(), self.rows.values())
            .expect("the shape is the rows' own");
        let (queries, tree) = (self.scaler.scaled(features), OnceLock::new());
        let by_tree = |query: &[f64]| {
            let tree = tree.get_or_init(|| {
                KdTree::new().from_batch(&rows, L2Dist).expect("there is a feature")
            });
            let found = tree.k_nearest(ArrayView1::from(query), self.count).unwrap_or_default();
            found.into_iter().map(|(_, at)| at).collect()
        };
        let lengths = self
            .is_scan_quicker(queries.len())
            .then(|| Vec::from_iter(self.rows.rows().map(squared_length)));
        let (outputs, mut scores) =
            (self.outputs.width(), Samples::zeros(queries.len(), self.outputs.width()));
        let blocks = scores.values_mut().par_chunks_mut(QUERIES_AT_ONCE * outputs).enumerate();
        blocks.for_each(|(block, scores)| {
            let first = block * QUERIES_AT_ONCE;
            let block = queries.view().subrows(first, scores.len() / outputs);
            let scanned = lengths.as_ref().map(|lengths| self.scan(block, lengths));
            for (at, scores) in scores.chunks_exact_mut(outputs).enumerate() {
                let query = queries.row(first + at);
                let nearest =
                    scanned.as_ref().and_then(|scanned| self.unless_tied(query, &scanned[at]));
                self.vote(query, &nearest.unwrap_or_else(|| by_tree(query)), scores);
            }
        });
        scores
    }
}

impl NeighboursModel {
    /// By rough nanoseconds. A tree prunes less with each feature, and must be built first.
    fn is_scan_quicker(&self, queries: usize) -> bool {
        let [rows, features, queries] =
            [self.rows.len(), self.rows.width(), queries].map(|count| count as f64);
        let search = (2000.0 * 1.8_f64.powf(features)).min(20.0 * rows);
        self.count <= MOST_SCANNED_NEIGHBOURS
            && (features > 12.0
                || queries * rows * (0.4 + 0.05 * features) < 500.0 * rows + queries * search)
    }

    /// For each query, one row more than count, nearest first. Each comes with its squared distance, less the
    /// query's squared length.
    fn scan(&self, queries: MatRef<'_, f64>, lengths: &[f64]) -> Vec<Vec<(f64, usize)>> {
        let mut nearest = vec![vec![(f64::INFINITY, usize::MAX); self.count + 1]; queries.nrows()];
        let mut products = Mat::zeros(ROWS_AT_ONCE.min(lengths.len()), queries.nrows());
        for (first, lengths) in (0..).step_by(ROWS_AT_ONCE).zip(lengths.chunks(ROWS_AT_ONCE)) {
            let rows = self.rows.view().subrows(first, lengths.len());
            set_product(products.subrows_mut(0, lengths.len()), rows, queries.transpose());
            vectorised(
                #[inline(always)]
                || {
                    for (query, nearest) in nearest.iter_mut().enumerate() {
                        keep_nearest(
                            nearest,
                            first,
                            lengths,
                            &products.col_as_slice(query)[..lengths.len()],
                        );
                    }
                },
            );
        }
        nearest
    }

    /// The rows that count, unless the first that does not is as near as one of them, to rounding.
    fn unless_tied(&self, query: &[f64], scanned: &[(f64, usize)]) -> Option<Vec<usize>> {
        let (last, next) = (scanned[self.count - 1].0, scanned[self.count].0);
        (next - last > 1e-11 * (squared_length(query) + last.abs()))
            .then(|| scanned[..self.count].iter().map(|&(_, row)| row).collect())
    }

    fn vote(&self, query: &[f64], nearest: &[usize], scores: &mut [f64]) {
        let mut total = 0.0;
        for &at in nearest {
            let squares = self.rows.row(at).iter().zip(query).map(|(a, b)| (a - b) * (a - b));
            let weight = (squares.sum::<f64>() + 1e-12).recip();
            scores
                .iter_mut()
                .zip(self.outputs.row(at))
                .for_each(|(sum, output)| *sum += weight * output);
            total += weight;
        }
        scores.iter_mut().for_each(|score| *score /= total.max(f64::MIN_POSITIVE));
    }
}

/// Hardly any row is near, so they are dismissed sixteen at a time.
#[inline(always)]
fn keep_nearest(nearest: &mut [(f64, usize)], first: usize, lengths: &[f64], products: &[f64]) {
    let (last, distance) =
        (nearest.len() - 1, |(length, product): (&f64, &f64)| length - 2.0 * product);
    let mut offer = |first: usize, lengths: &[f64], products: &[f64]| {
        let bound = nearest[last].0;
        if !lengths.iter().zip(products).fold(false, |any, pair| any | (distance(pair) < bound)) {
            return;
        }
        for (row, distance) in (first..).zip(lengths.iter().zip(products).map(distance)) {
            if distance < nearest[last].0 {
                let mut place = last;
                while place > 0 && nearest[place - 1].0 > distance {
                    (nearest[place], place) = (nearest[place - 1], place - 1);
                }
                nearest[place] = (distance, row);
            }
        }
    };
    let ((whole, rest), (whole_products, rest_products)) =
        (lengths.as_chunks::<16>(), products.as_chunks::<16>());
    for (at, (lengths, products)) in whole.iter().zip(whole_products).enumerate() {
        offer(first + 16 * at, lengths, products);
    }
    offer(first + 16 * whole.len(), rest, rest_products);
}

fn squared_length(row: &[f64]) -> f64 {
    row.iter().map(|value| value * value).sum()
}
