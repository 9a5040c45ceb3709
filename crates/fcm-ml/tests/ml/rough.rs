//! The streamlined and the crisp rough networks.

use fcm_ml::{Dataset, Error, Estimator, Frcn, Predictor, Rcn, Samples, StreamlinedFrcn};

use crate::{accuracy, classes, gap, uniform};

fn line(points: &[f64]) -> Samples {
    Samples::new(1, points.to_vec()).unwrap()
}

#[test]
fn the_streamlined_network_scores_the_inclusion_of_positive_regions() {
    // The rows' memberships are 0.6, 0.2, 0.2 and 0.6. At 0.45 they have 0.15, 0.15, 0.05 and 0.05 left.
    let data = Dataset::classes(line(&[0.0, 0.4, 0.6, 1.0]), vec![0, 0, 1, 1]).unwrap();
    let scores = StreamlinedFrcn.fit(&data).unwrap().predict(&line(&[0.45, 0.9])).unwrap();
    assert!(gap(scores.values(), &[0.75, 0.25, 0.0, 1.0]) < 1e-12);
}

#[test]
fn the_streamlined_network_decides_as_the_whole_map_does() {
    for seed in 0..24 {
        let (count, width) = (2 + seed as usize % 4, 2 + seed as usize % 3);
        let stripe = |row: &[f64]| (3.0 * (row[0] + row[1] * row[1] + 1.0)) as usize % count;
        let (data, queries) = (classes(uniform(120, width, seed), stripe), uniform(100, width, 99));
        let whole = Frcn::default().fit(&data).unwrap().classify(&queries).unwrap();
        let streamlined = StreamlinedFrcn.fit(&data).unwrap().classify(&queries).unwrap();
        assert_eq!(streamlined, whole, "{seed}");
    }
}

#[test]
fn positive_neighbours_count_twice_as_much_as_boundary_ones() {
    // The radius is 1. The rows at 2 and 3 are in both boundaries, and the others are positive.
    let rows = line(&[0.0, 1.0, 2.0, 3.0, 4.0, 20.0]);
    let data = Dataset::classes(rows, vec![0, 0, 0, 1, 1, 0]).unwrap();
    let model = Rcn { k: 1, ..Rcn::default() }.fit(&data).unwrap();
    let scores = model.predict(&line(&[0.5, 1.5, 2.5, 3.5, 9.0, 15.0])).unwrap();
    // A neighbour's own class adds 1/14, which only settles ties. The last two have no neighbours.
    let own = 1.0 / 14.0;
    let second = [0.0, 0.5 / (2.0 + 2.0 * own), 0.5, 1.0 - 0.5 / (2.0 + 2.0 * own), 1.0, 0.0];
    assert!(gap(&scores.column(1).collect::<Vec<_>>(), &second) < 1e-12, "{scores:?}");
}

#[test]
fn the_reduct_leaves_out_features_of_noise() {
    for seed in 0..3 {
        let disc =
            |seed| classes(uniform(300, 8, seed), |row| usize::from(row[2].hypot(row[5]) < 0.8));
        let model = Rcn { selects_features: true, ..Rcn::default() }.fit(&disc(seed)).unwrap();
        assert!(matches!(model.selected(), [2, 5] | [5, 2]), "{:?}", model.selected());
        let with_all = accuracy(&Rcn::default().fit(&disc(seed)).unwrap(), &disc(9));
        assert!(accuracy(&model, &disc(9)) > with_all + 0.1);
    }
}

#[test]
fn too_many_rows_are_refused() {
    let data = classes(uniform(50_001, 1, 1), |row| usize::from(row[0] > 0.0));
    assert!(matches!(Rcn::default().fit(&data), Err(Error::TooLarge(_))));
    assert!(matches!(StreamlinedFrcn.fit(&data), Err(Error::TooLarge(_))));
}
