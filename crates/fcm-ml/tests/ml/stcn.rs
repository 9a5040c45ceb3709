//! Filling in blanks.

use std::ops::ControlFlow;

use fcm_data::Random;
use fcm_data::numeric::root_mean_square;
use fcm_ml::stcn::{Filled, MAX_COLUMNS, Stcn, Weights};
use fcm_ml::{Error, Samples};

use crate::uniform;

fn blanked(truth: &Samples, mut is_blank: impl FnMut(usize, usize) -> bool) -> Samples {
    let cell = |row, at| if is_blank(row, at) { f64::NAN } else { truth.row(row)[at] };
    Samples::from_fn(truth.len(), truth.width(), cell)
}

/// Of one column, where it was blank.
fn true_error(truth: &Samples, table: &Samples, filled: &Filled, at: usize) -> f64 {
    let rows = (0..truth.len()).filter(|&row| table.row(row)[at].is_nan());
    root_mean_square(rows.map(|row| filled.values.row(row)[at] - truth.row(row)[at]))
}

#[test]
fn the_activation_bends_where_the_fixed_weight_cannot() {
    let causes = uniform(400, 1, 1);
    let truth = Samples::from_fn(400, 2, |row, at| {
        [causes.row(row)[0], (5.0 * causes.row(row)[0]).tanh()][at]
    });
    let table = blanked(&truth, |row, at| at == 1 && row % 5 == 0);
    let filled = Stcn { weights: Some(Weights::Pairwise), ..Stcn::default() }.fill(&table).unwrap();
    // The best line misses by 0.3.
    let error = true_error(&truth, &table, &filled, 1);
    assert!(error < 0.05, "{error}");
}

#[test]
fn the_reported_error_comes_true_and_noise_gets_its_mean() {
    for seed in 0..3 {
        let mut random = Random::new(seed);
        let shared: Vec<_> = (0..600).map(|_| random.normal()).collect();
        let truth = Samples::from_fn(600, 4, |row, at| {
            [1.0, -300.0, 1e-3, 0.0][at] * shared[row]
                + [0.3, 90.0, 3e-4, 1.0][at] * random.normal()
        });
        let table = blanked(&truth, |_, _| random.uniform() < 0.2);
        let filled = Stcn::default().fill(&table).unwrap();
        for (at, held_out) in filled.columns.iter().enumerate() {
            let ratio = true_error(&truth, &table, &filled, at) / held_out.error();
            assert!((0.7..1.3).contains(&ratio), "{seed}, {at}: {ratio}");
            assert_eq!(held_out.beats_mean, at < 3);
            assert!(at == 3 || held_out.rmse < 0.55 * held_out.mean_rmse, "{held_out:?}");
        }
    }
}

#[test]
fn columns_that_fail_together_promise_nothing_of_each_other() {
    let readings = uniform(400, 2, 1);
    let truth = Samples::from_fn(400, 3, |row, at| readings.row(row)[at / 2]);
    let filled = Stcn::default().fill(&blanked(&truth, |row, at| at < 2 && row % 4 == 0)).unwrap();
    assert!(!filled.columns[0].beats_mean && !filled.columns[1].beats_mean, "{:?}", filled.columns);
}

#[test]
fn any_table_keeps_its_known_cells_and_is_filled_within_its_ranges() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let (rows, width, share) = (1 + random.below(40), 1 + random.below(4), random.uniform());
        let units: Vec<_> =
            (0..width).map(|_| [0.0, 1e-100, 1.0, 1e100][random.below(4)]).collect();
        let truth =
            Samples::from_fn(rows, width, |row, at| units[at] * (row as f64 + random.normal()));
        let table = blanked(&truth, |row, _| row > 0 && random.uniform() < share);
        let (filled, ranges) = (Stcn::default().fill(&table).unwrap(), truth.ranges());
        for (at, (&given, &value)) in table.values().iter().zip(filled.values.values()).enumerate()
        {
            let ([low, high], slack) = (ranges[at % width], 1e-9 * units[at % width]);
            assert!(given == value || given.is_nan(), "{seed}");
            assert!((low - slack..=high + slack).contains(&value), "{seed}: {value}");
        }
    }
}

#[test]
fn bad_tables_are_refused_and_a_fill_can_be_cancelled() {
    let (network, table) = (Stcn::default(), uniform(20, 2, 1));
    assert!(matches!(network.fill(&blanked(&table, |_, at| at == 1)), Err(Error::Empty(_))));
    assert!(matches!(network.fill(&uniform(2, MAX_COLUMNS + 1, 1)), Err(Error::TooLarge(_))));
    assert_eq!(network.fill(&Samples::from_fn(2, 2, |_, _| f64::INFINITY)), Err(Error::Numerical));
    assert_eq!(
        network.fill_watched(&table, &mut |_| ControlFlow::Break(())),
        Err(Error::Cancelled)
    );
}
