use std::ops::ControlFlow;

use fcm_learn::optimise::CmaEs;
use fcm_learn::regression::Ridge;
use fcm_learn::search::Search;
use fcm_learn::synthetic::random_map;
use fcm_learn::{
    Drawn, Error, LearnedMap, Learner, Prior, Problem, Progress, Remark, Series, Setup, Undrawn,
    learn, learn_watched,
};

use crate::constraints::all_learners;
use crate::{runs, unscaled, weights};

fn learned(series: &Series, learner: &dyn Learner) -> LearnedMap {
    learn(series, &Setup::default(), learner).unwrap()
}

fn with_free_prior(series: &Series) -> Setup {
    let map = random_map(series.width(), 0.5, 9).unwrap();
    Setup {
        prior: Some(Prior { map, drawn: Drawn::Free, undrawn: Undrawn::Free }),
        ..Setup::default()
    }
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
fn poor_data_gives_every_learner_a_finite_map_and_a_remark() {
    let few = Series::from_runs(["1", "2", "3"], [vec![0.1, 5.0, 0.3, 0.7, 5.0, 0.2]]).unwrap();
    for learner in all_learners() {
        let fit = learn(&few, &with_free_prior(&few), learner.as_ref()).unwrap().fit;
        assert!(weights(&fit.map).iter().all(|weight| weight.abs() < 100.0), "{}", learner.name());
        let expected = [
            Remark::Constant { concept: "2".into() },
            Remark::TooFewSteps { steps: 1, unknowns: 3 },
        ];
        assert!(!learner.needs_steps() || fit.remarks.starts_with(&expected), "{:?}", fit.remarks);
        assert!(fit.remarks.contains(&Remark::NothingHeldOut));
    }
    let settled = runs(&random_map(8, 0.5, 1).unwrap(), &unscaled(), 1, 100, 0.0);
    assert_eq!(learned(&settled, &Ridge::default()).fit.remarks, [Remark::Collinear]);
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
fn cancelling_keeps_the_best_map_so_far() {
    let series = runs(&random_map(3, 1.0, 1).unwrap(), &unscaled(), 10, 3, 0.01);
    let problem = Problem::new(&series, &with_free_prior(&series)).unwrap();
    let mut cancelled = 0;
    for learner in all_learners() {
        let mut calls = 0;
        let watch = &mut |_| {
            calls += 1;
            if calls < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let fit = learner.fit_watched(&problem, watch).unwrap();
        assert!(calls <= 2 && fit.is_cancelled == (calls == 2), "{}: {calls}", learner.name());
        cancelled += usize::from(fit.is_cancelled);
    }
    // All but the three regressions that are one solve.
    assert_eq!(cancelled, all_learners().len() - 3);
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
fn the_number_of_threads_changes_no_bit() {
    let series = runs(&random_map(16, 0.3, 1).unwrap(), &unscaled(), 30, 4, 0.01);
    for horizon in [fcm_learn::Horizon::OneStep, fcm_learn::Horizon::FreeRunning] {
        let problem =
            Problem::new(&series, &Setup { horizon, ..with_free_prior(&series) }).unwrap();
        let maps = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                all_learners()
                    .iter()
                    .map(|learner| learner.fit(&problem).unwrap().map)
                    .collect::<Vec<_>>()
            })
        };
        assert!(maps(1) == maps(3));
    }
}
