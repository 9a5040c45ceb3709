use fcm_core::activation::{Bivalent, Tanh};
use fcm_core::rule::Classic;
use fcm_core::{Concept, Map, Matrix, Outcome, Run, Scenario, Settings, Simulator};

use crate::{assert_close, unnamed};

fn from_ones(map: &Map, lambda: f64, tolerance: f64, max_steps: usize) -> Run {
    let mut settings = Settings::new(Classic, Tanh::new(lambda));
    settings.conventions.start = Some(1.0);
    settings.conventions.tolerance = tolerance;
    settings.conventions.max_steps = max_steps;
    Simulator::new(map, &settings).unwrap().baseline().clone()
}

#[test]
fn an_oscillating_map_ends_with_its_period() {
    let map = unnamed(&[[0.0, 1.0, 1.0], [-1.0, 0.0, 1.0], [-1.0, -1.0, 0.0]]);
    assert_eq!(from_ones(&map, 1.0, 1e-9, 1000).outcome, Outcome::Cycle { period: 4 });
}

#[test]
fn a_cycle_is_reported_by_its_mean_and_range() {
    // One token goes round a ring.
    for period in [2, 3, 7, 12, 31, 120] {
        let ring = Matrix::sparse(period, (0..period).map(|i| (i, (i + 1) % period, 1.0)));
        let map = Map::unnamed(ring.unwrap()).unwrap();
        let mut settings = Settings::new(Classic, Bivalent);
        settings.conventions.start = Some(0.0);
        let simulator = Simulator::new(&map, &settings).unwrap();
        let run = simulator.run(&Scenario::default().set(0, 1.0)).unwrap();
        assert_eq!(run.outcome, Outcome::Cycle { period });
        assert_close(&run.state, &vec![1.0 / period as f64; period], 1e-15);
        let range = run.range.unwrap();
        assert_eq!((range.low, range.high), (vec![0.0; period], vec![1.0; period]));
    }
}

#[test]
fn a_damped_oscillation_is_never_called_a_cycle() {
    let map = unnamed(&[[-1.0]]);
    for tolerance in [1e-3, 1e-5, 1e-9] {
        assert_eq!(from_ones(&map, 0.999, tolerance, 100_000).outcome, Outcome::FixedPoint);
    }
    assert_eq!(from_ones(&map, 1.0, 1e-5, 100_000).outcome, Outcome::Undecided);
    assert_eq!(from_ones(&map, 1.1, 1e-5, 100_000).outcome, Outcome::Cycle { period: 2 });
}

#[test]
fn a_fading_slower_swing_does_not_lengthen_the_period() {
    // The first concept flips for ever; the other two turn with period 4 and slowly die away.
    let map = unnamed(&[[-2.0, 0.0, 0.0], [0.0, 0.0, 0.97], [0.0, -0.97, 0.0]]);
    assert_eq!(from_ones(&map, 1.0, 1e-9, 2000).outcome, Outcome::Cycle { period: 2 });
}

#[test]
fn a_run_that_is_cut_short_is_undecided() {
    let map = unnamed(&[[1.0]]);
    let run = from_ones(&map, 0.9, 1e-9, 2);
    assert_eq!((run.outcome, run.steps), (Outcome::Undecided, 2));
    assert_close(&run.state, &[(0.9 * 0.9_f64.tanh()).tanh()], 1e-15);
    assert_eq!(from_ones(&map, 0.9, 1e-9, 0).state, [1.0]);
}

#[test]
fn a_pause_shorter_than_the_lag_is_no_fixed_point() {
    // The concept takes the opposite of its value two steps back: 1, 1, -1, -1.
    let lags = [0.0, -1.0].map(|weight| Matrix::from_rows(&[[weight]]).unwrap().into());
    let map = Map::new(Concept::numbered(["A"]), lags.into()).unwrap();
    assert_eq!(from_ones(&map, 400.0, 1e-9, 100).outcome, Outcome::Cycle { period: 4 });
}
