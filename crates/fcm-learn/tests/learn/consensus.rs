use fcm_core::activation::{Sigmoid, Tanh};
use fcm_core::rule::{Classic, Extended, Quasi, Rescaled};
use fcm_core::{Map, Matrix, Scenario, Settings, Simulator};
use fcm_data::Random;
use fcm_learn::gradient::Consensus;

/// Eight people, who each draw most of ten concepts' three causes.
fn people(random: &mut Random) -> Vec<(Matrix, f64)> {
    let truth: Vec<_> =
        (0..100).map(|_| if random.uniform() < 0.3 { random.signed() } else { 0.0 }).collect();
    let mut drawn = |&weight: &f64| {
        if weight != 0.0 && random.uniform() < 0.7 { weight + 0.3 * random.normal() } else { 0.0 }
    };
    (0..8)
        .map(|_| (Matrix::dense(10, truth.iter().map(&mut drawn).collect()).unwrap(), 1.0))
        .collect()
}

fn trajectories(weights: &Matrix, settings: &Settings) -> Vec<f64> {
    let (map, mut random) = (Map::unnamed(weights.clone()).unwrap(), Random::new(99));
    let (simulator, (low, high)) =
        (Simulator::new(&map, settings).unwrap(), settings.activation.range());
    let run = |_| {
        let starts = (0..10).map(|at| (at, low + (high - low) * random.uniform())).collect();
        simulator.trajectory(&Scenario { starts, ..Scenario::default() }, 10).unwrap()[1..].concat()
    };
    (0..200).flat_map(run).collect()
}

#[test]
fn the_learned_map_runs_more_as_people_s_do_than_their_mean_and_keeps_to_their_weights() {
    let mut random = Random::new(1);
    for (settings, gain) in [
        (Settings::new(Classic, Sigmoid::new(1.0)), 0.6),
        (Settings::new(Classic, Tanh::new(1.0)), 0.97),
        (Settings::new(Quasi::default(), Sigmoid::new(1.0)), 0.6),
        (Settings::new(Extended::default(), Sigmoid::new(1.0)), 0.6),
        (Settings::new(Rescaled, Sigmoid::new(1.0)), 0.97),
    ] {
        let maps = people(&mut random);
        let [mean, learned] =
            [0.0, 0.5].map(|balance| Consensus { balance }.learn(&maps, &settings).unwrap());
        for (from, to) in (0..100).map(|at| (at / 10, at % 10)) {
            let given = || maps.iter().map(|(matrix, _)| matrix.get(from, to));
            assert!((mean.weights.get(from, to) - given().sum::<f64>() / 8.0).abs() < 1e-12);
            let weight = learned.weights.get(from, to);
            assert!(given().any(|own| own <= weight) && given().any(|own| own >= weight));
        }
        let all: Vec<_> = maps.iter().map(|(matrix, _)| trajectories(matrix, &settings)).collect();
        let [before, after] = [&mean, &learned].map(|found| {
            let states = trajectories(&found.weights, &settings).into_iter().enumerate();
            fcm_data::numeric::root_mean_square(
                states.map(|(at, state)| state - all.iter().map(|own| own[at]).sum::<f64>() / 8.0),
            )
        });
        println!("{}: {before:.4} to {after:.4}", settings.spec());
        assert!(after < gain * before && (learned.error / after - 1.0).abs() < 0.15);
    }
}
