//! Which edges the Liang-Kleeman test allows.

use std::collections::BTreeSet;

use faer::{Mat, MatRef};
use fcm_data::model::Dataset;
use fcm_data::numeric::gram;
use fcm_data::{Result, Scaler, Series};
use fcm_learn::flow::liang_kleeman;
use fcm_learn::{Problem, Setup};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::support::learning_failed;

/// A column is determined by others if they leave less than this share of its variance.
const LEAST_UNEXPLAINED: f64 = 1e-4;

/// The edges with a significant flow, as `(from, to)` among the features and then the classes. None joins
/// two classes, which are one column.
pub(super) fn with_flow(data: &Dataset, confidence: f64) -> Result<Vec<(usize, usize)>> {
    let width = data.features().width();
    let size = width + data.output_names().len();
    let table = data.rows_with_outputs(&Vec::from_iter(0..data.rows()));
    let table = Scaler::standard(&table, 1.0).scaled(&table);
    let products = gram(table.view());
    let (least, mut edges) =
        (Normal::standard().inverse_cdf(confidence.midpoint(1.0)), BTreeSet::new());
    // The classes' indicators add up to 1, so a test leaves out the last. A second one leaves out the first.
    for order in [(width..size).collect::<Vec<_>>(), (width..size).rev().collect()] {
        let tested = independent(products.as_ref(), order.into_iter().chain(0..width));
        let values = table.rows().flat_map(|row| tested.iter().map(|&at| row[at])).collect();
        let series = Series::from_runs(tested.iter().map(usize::to_string), [values])?;
        let flows = Problem::new(&series, &Setup::default())
            .and_then(|problem| liang_kleeman(&problem))
            .map_err(learning_failed)?;
        for (i, &from) in tested.iter().enumerate() {
            let effects = tested.iter().enumerate();
            let passed = effects
                .filter(|&(j, &to)| from.min(to) < width && flows.scores[0].get(i, j) > least);
            edges.extend(passed.map(|(_, &to)| (from, to)));
        }
    }
    Ok(edges.into_iter().collect())
}

/// Those of the columns that the ones before them do not determine. The test asks what each adds to all
/// others, so it would find no flow from either of two copies, nor from any level of a category.
fn independent(products: MatRef<'_, f64>, columns: impl Iterator<Item = usize>) -> Vec<usize> {
    // The products of what the kept columns leave of each.
    let (mut residual, mut kept): (Mat<f64>, _) = (products.to_owned(), Vec::new());
    for column in columns {
        let pivot = residual.col_as_slice(column).to_vec();
        if pivot[column] > LEAST_UNEXPLAINED * products[(column, column)] {
            for (other, product) in pivot.iter().enumerate() {
                let (share, cells) = (product / pivot[column], residual.col_as_slice_mut(other));
                cells.iter_mut().zip(&pivot).for_each(|(cell, product)| *cell -= share * product);
            }
            kept.push(column);
        }
    }
    kept
}
