use fcm_core::{
    Concept, Map, Matrix, Outcome, Preset, Scaling, Scenario, Simulator, Step, Weights,
};
use fcm_theory::theorems::{e_stability, knight_bound_holds, recover_start, size_bound_holds};
use fcm_theory::{System, Test, Verdict, check, sweep};

use crate::{assert_close, pair, settings, unnamed};

#[test]
fn a_clamp_that_breaks_the_loop_makes_the_point_unique() {
    let tanh = settings("classic", "tanh", 3.0);
    let free = check(&pair(1.0), &tanh, &[]).unwrap();
    assert_eq!((free.verdict, free.unproved), (Verdict::Multiple, vec![0, 1]));
    assert_close(&[free.search.attractors.iter().map(|found| found.share).sum()], &[1.0], 1e-12);
    let clamped = check(&pair(1.0), &tanh, &[(0, 0.5)]).unwrap();
    assert_eq!((clamped.verdict, clamped.proof.unwrap().test), (Verdict::Unique, Test::NoLoops));
    assert!(check(&pair(1.0), &tanh, &[(0, 50.0)]).is_err());
}

#[test]
fn a_start_that_keeps_acting_makes_a_map_convergent_and_not_unique() {
    let chain = unnamed(&[[0.0, 1.0], [0.0, 0.0]]);
    for settings in [Preset::Default.settings(), Preset::Fcmpy.settings()] {
        assert_eq!(check(&chain, &settings, &[]).unwrap().verdict, Verdict::Convergent);
    }
    assert_eq!(
        check(&chain, &Preset::Fcmpy.settings(), &[(0, 1.0)]).unwrap().verdict,
        Verdict::Unique
    );
}

#[test]
fn witnesses_can_be_run_again() {
    let (map, settings) = (pair(1.0), settings("classic", "tanh", 2.0));
    let simulator = Simulator::new(&map, &settings).unwrap();
    let attractors = check(&map, &settings, &[]).unwrap().search.attractors;
    assert_eq!(attractors.len(), 3);
    for found in attractors {
        let starts = found.start.into_iter().enumerate().collect();
        let run = simulator.run(&Scenario { starts, ..Scenario::default() }).unwrap();
        assert_eq!(run.outcome, found.run.outcome);
        assert_close(&run.state, &found.run.state, 1e-8);
    }
}

#[test]
fn activations_without_a_bounded_slope_borrow_no_bound() {
    for activation in ["bivalent", "trivalent", "unit-norm"] {
        let report = check(&pair(0.01), &settings("classic", activation, 1.0), &[]).unwrap();
        assert_eq!((report.verdict, report.proof), (Verdict::Multiple, None), "{activation}");
    }
    let flipping =
        check(&unnamed(&[[0.0, 0.1], [-0.1, 0.0]]), &settings("classic", "trivalent", 1.0), &[])
            .unwrap();
    assert_eq!(
        (flipping.verdict, flipping.search.attractors[0].run.outcome),
        (Verdict::Cycle, Outcome::Cycle { period: 4 })
    );
    let edgeless =
        |activation| check(&pair(0.0), &settings("classic", activation, 1.0), &[]).unwrap().verdict;
    assert_eq!(["sigmoid", "step", "exp-norm"].map(edgeless), [Verdict::Unique; 3]);
}

#[test]
fn a_verdict_on_uncertain_weights_covers_their_whole_range() {
    let parts =
        [0.0, 1.0].map(|weight| Matrix::from_rows(&[[0.0, weight], [weight, 0.0]]).unwrap());
    let map =
        Map::new(Concept::numbered(["A", "B"]), vec![Weights::from_parts(parts.into()).unwrap()])
            .unwrap();
    let verdict = |lambda| check(&map, &settings("classic", "tanh", lambda), &[]).unwrap().verdict;
    assert_eq!(
        [0.9, 1.3, 2.5].map(verdict),
        [Verdict::Unique, Verdict::Undecided, Verdict::Multiple]
    );
}

#[test]
fn reports_are_in_the_users_units() {
    let (mut concepts, lags) = pair(0.0).into_parts();
    concepts[0].scaling = Scaling { offset: 10.0, factor: 20.0 };
    concepts[1].scaling = concepts[0].scaling;
    let report = check(
        &Map::new(concepts, lags).unwrap(),
        &settings("classic", "sigmoid", 1.0),
        &[(1, 25.0)],
    )
    .unwrap();
    assert_close(&[report.bounds[0].low, report.bounds[1].high], &[20.0, 25.0], 1e-12);
    assert_eq!(report.search.attractors[0].run.state, [20.0, 25.0]);
}

#[test]
fn a_sweep_finds_the_pitchfork() {
    let (map, tanh) = (unnamed(&[[0.5]]), settings("classic", "tanh", 1.0));
    let verdicts: Vec<_> =
        sweep(&map, &tanh, &[], [1.9, 2.1]).map(|point| point.unwrap().verdict).collect();
    assert_eq!(verdicts, [Verdict::Unique, Verdict::Multiple]);
    assert!(sweep(&map, &settings("classic", "step", 1.0), &[], [1.0]).all(|point| point.is_err()));
}

#[test]
fn a_quasi_nonlinear_fixed_point_gives_its_start_back() {
    let (map, quasi) = (unnamed(&[[0.0, 0.7], [-0.9, 0.2]]), settings("quasi", "tanh", 1.0));
    let run = Simulator::new(&map, &quasi)
        .unwrap()
        .run(&Scenario::default().set(0, 0.3).set(1, -0.8))
        .unwrap();
    assert_close(
        &recover_start(&Step::new(&map, &quasi).unwrap(), &run.state).unwrap(),
        &[0.3, -0.8],
        1e-7,
    );
    assert!(
        recover_start(&Step::new(&map, &settings("classic", "tanh", 1.0)).unwrap(), &run.state)
            .is_err()
    );
}

#[test]
fn the_bounds_by_size_apply_to_small_weights_only() {
    let holds = |weight, rule, lambda| {
        let system = System::new(&pair(weight), &settings(rule, "sigmoid", lambda), &[]).unwrap();
        [knight_bound_holds(&system), size_bound_holds(&system)]
    };
    assert_eq!(holds(1.0, "classic", 1.9), [Some(true); 2]);
    assert_eq!(holds(1.0, "classic", 3.9), [Some(false), Some(true)]);
    assert_eq!(holds(1.0, "extended", 2.1), [Some(false); 2]);
    assert_eq!([holds(-12.0, "classic", 1.0), holds(0.5, "rescaled", 1.0)], [[None; 2]; 2]);
}

#[test]
fn e_stability_can_prove_either_answer() {
    let system =
        System::new(&unnamed(&[[0.0, 1.0], [0.0, 0.0]]), &settings("classic", "sigmoid", 1.0), &[])
            .unwrap();
    let answer = |target: f64| {
        e_stability(&system, &[0.5, target], &[0.1, 0.05])
            .map(|stability| (stability.is_stable, stability.is_unstable))
    };
    assert_eq!([answer(0.62), answer(0.9)], [Ok((true, false)), Ok((false, true))]);
    assert!(answer(f64::NAN).is_err() && e_stability(&system, &[0.5], &[0.1]).is_err());
}
