use fcm_data::Scaler;
use fcm_ml::baselines::Neighbours;
use fcm_ml::{Estimator, Predictor, Samples};
use linfa_nn::distance::L2Dist;
use linfa_nn::{KdTree, NearestNeighbour};
use ndarray::{ArrayView1, ArrayView2};

use crate::{gap, uniform, values};

/// Rounded features tie often, and stored models must go on settling that as the tree does.
#[test]
fn the_scan_finds_the_rows_that_the_tree_does() {
    for (rows, width, k, is_rounded) in
        [(700, 20, 10, false), (600, 3, 1, false), (600, 14, 10, true), (9, 2, 9, true)]
    {
        let draw = |rows, seed| {
            let drawn = uniform(rows, width, seed);
            Samples::from_fn(rows, width, |row, at| {
                if is_rounded { drawn.row(row)[at].round() } else { drawn.row(row)[at] }
            })
        };
        let (data, queries) = (values(draw(rows, 1), |row| [row[0] - 3.0 * row[1]]), draw(150, 2));
        let found = Neighbours { k }.fit(&data).unwrap().scores(&queries);

        let scaler = Scaler::standard(data.features(), 1.0);
        let scaled = scaler.scaled(data.features());
        let view = ArrayView2::from_shape(scaled.shape(), scaled.values()).unwrap();
        let tree = KdTree::new().from_batch(&view, L2Dist).unwrap();
        let mean = |query: &[f64]| {
            let (mut sum, mut total) = (0.0, 0.0);
            for (row, at) in tree.k_nearest(ArrayView1::from(query), k).unwrap() {
                let weight = 1.0
                    / (row.iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum::<f64>() + 1e-12);
                (sum, total) = (sum + weight * data.output(at, 0), total + weight);
            }
            sum / total
        };
        let expected: Vec<_> = scaler.scaled(&queries).rows().map(mean).collect();
        assert!(gap(found.values(), &expected) < 1e-12, "{rows} × {width}");
    }
}
