//! Scoring a candidate allocates nothing. This is a binary of its own because it replaces the allocator.

use fcm_learn::optimise::DifferentialEvolution;
use fcm_learn::search::{Budget, Search};
use fcm_learn::synthetic::{Sampling, random_map, sample};
use fcm_learn::{Horizon, Learner, Problem, Setup};

#[test]
fn more_candidates_make_no_more_allocations() {
    let setup = Setup { horizon: Horizon::FreeRunning, ..Setup::default() };
    let sampling = Sampling { runs: 20, steps: 4, noise: 0.01, seed: 1 };
    let series = sample(&random_map(20, 0.3, 1).unwrap(), &setup.settings, sampling).unwrap();
    let problem = Problem::new(&series, &setup).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let allocations = |evaluations| {
        let budget = Budget { evaluations: Some(evaluations), ..Budget::default() };
        let search = Search { budget, ..Search::new(DifferentialEvolution { population: 500 }) };
        pool.install(|| {
            allocation_counter::measure(|| drop(search.fit(&problem).unwrap())).count_total
        })
    };
    // Each of the ten further generations hands argmin a copy of its best point.
    let (few, many) = (allocations(1000), allocations(6000));
    assert!(few > 500 && many < few + 50, "{few} and {many}");
}
