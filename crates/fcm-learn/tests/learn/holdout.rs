use std::ops::ControlFlow;

use fcm_learn::optimise::CmaEs;
use fcm_learn::regression::Ridge;
use fcm_learn::search::Search;
use fcm_learn::synthetic::random_map;
use fcm_learn::{
    Error, LearnedMap, Learner, Progress, Remark, Series, Setup, learn, learn_watched,
};

use crate::{runs, unscaled, weights};

fn learned(series: &Series, learner: &dyn Learner) -> LearnedMap {
    learn(series, &Setup::default(), learner).unwrap()
}

#[test]
fn held_out_rows_shape_neither_the_scaling_nor_the_tested_map() {
    for (count, steps, first) in [(1, 50, (0, 41)), (10, 5, (8, 1))] {
        let series = runs(&random_map(3, 1.0, 1).unwrap(), &unscaled(), count, steps, 0.02);
        let mut changed: Vec<_> = series.runs().iter().map(|run| run.values.clone()).collect();
        *changed[count - 1].last_mut().unwrap() = 1000.0;
        let changed = Series::from_runs(series.names(), changed).unwrap();
        let [a, b] =
            [&series, &changed].map(|series| learned(series, &Ridge::default()).held_out.unwrap());
        assert_eq!((a.one_step.rows.len(), a.one_step.rows[0]), (10, first));
        assert_eq!(a.one_step.predicted, b.one_step.predicted);
        assert_eq!(a.free_running.predicted, b.free_running.predicted);
    }
}

#[test]
fn the_trivial_errors_are_those_of_standing_still() {
    let series =
        Series::from_runs(["A"], [(0..11).map(|step| 3.0 * f64::from(step)).collect()]).unwrap();
    let held_out = learned(&series, &Ridge::default()).held_out.unwrap();
    assert!((held_out.one_step.errors()[0].last_step - 3.0).abs() < 1e-12);
    assert!((held_out.free_running.errors()[0].last_step - 22.5_f64.sqrt()).abs() < 1e-12);
}

#[test]
fn only_a_search_keeps_the_map_that_was_tested() {
    let series = runs(&random_map(2, 1.0, 1).unwrap(), &unscaled(), 10, 2, 0.01);
    assert!(learned(&series, &Ridge::default()).is_refitted);
    assert!(!learned(&series, &Search::new(CmaEs)).is_refitted);
}

#[test]
fn a_constant_column_gets_no_edges_and_is_predicted() {
    let series = runs(&random_map(2, 1.0, 1).unwrap(), &unscaled(), 10, 3, 0.01);
    let widened =
        |values: &[f64]| values.chunks(2).flat_map(|row| [row[0], row[1], 42.0]).collect();
    let series =
        Series::from_runs(["A", "B", "C"], series.runs().iter().map(|run| widened(&run.values)))
            .unwrap();
    let LearnedMap { fit, held_out, .. } = learned(&series, &Ridge::default());
    assert_eq!([2, 5, 6, 7, 8].map(|at| weights(&fit.map)[at]), [0.0; 5]);
    assert!(held_out.unwrap().one_step.errors()[2].map < 1e-9);
}

#[test]
fn a_cancelled_call_fails_and_carries_the_map_that_was_tested() {
    let series = runs(&random_map(3, 1.0, 1).unwrap(), &unscaled(), 10, 3, 0.01);
    let watch = &mut |progress: Progress| match progress.done > 0.5 {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let found = learn_watched(&series, &Setup::default(), &Ridge::default(), watch);
    let Err(Error::Cancelled { best }) = found else { panic!("{found:?}") };
    assert!(best.fit.is_cancelled && !best.is_refitted);
    assert_eq!(best.held_out, learned(&series, &Ridge::default()).held_out);
}

#[test]
fn a_run_that_has_settled_is_remarked_on() {
    let settled = runs(&random_map(8, 0.5, 1).unwrap(), &unscaled(), 1, 100, 0.0);
    assert_eq!(learned(&settled, &Ridge::default()).fit.remarks, [Remark::Collinear]);
}
