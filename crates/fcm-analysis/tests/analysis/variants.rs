//! The quick ways to run variants of a map, against simulating each one.

use fcm_analysis::sensitivity::Sensitivity;
use fcm_analysis::{LaggedEdge, Variant, Variants};
use fcm_core::{Outcome, Scenario, Simulator};
use fcm_data::Random;

use crate::{assert_close, map_of, random_weights, settings};

#[test]
fn variants_of_a_large_dense_map_end_as_their_own_maps_do() {
    let (size, random) = (75, &mut Random::new(5));
    let edges: Vec<_> =
        (0..size * size).map(|at| LaggedEdge { lag: 0, from: at / size, to: at % size }).collect();
    let scenarios =
        [Scenario::default().clamp(3, 1.0), Scenario::default().clamp(74, 0.0).set(0, 0.9)];
    let mut outcomes = Vec::new();
    for (rule, activation, lambda) in
        [("quasi", "sigmoid", 1.0), ("rescaled", "sigmoid", 0.2), ("classic", "tanh", 2.0)]
    {
        let all: Vec<_> = (0..3).map(|_| random_weights(size, 0.9, random)).collect();
        let (map, settings) = (map_of(vec![all[0].clone()]), settings(rule, activation, lambda));
        let fill = |number: usize, variant: &mut Variant| variant.weights.clone_from(&all[number]);
        let found =
            Variants::new(&map, &settings, &edges, &scenarios).unwrap().run(3, fill).unwrap();
        for (runs, weights) in found.iter().zip(&all) {
            let map = map_of(vec![weights.clone()]);
            let simulator = Simulator::new(&map, &settings).unwrap();
            let expected =
                [vec![simulator.baseline().clone()], simulator.run_all(&scenarios).unwrap()]
                    .concat();
            assert_eq!(runs.len(), 3);
            for (run, expected) in runs.iter().zip(expected) {
                assert_eq!(run.outcome, expected.outcome);
                assert_close(&run.state, &expected.state, 1e-8);
                outcomes.push(run.outcome);
            }
        }
    }
    assert!(
        outcomes.contains(&Outcome::FixedPoint)
            && outcomes.iter().any(|&outcome| outcome != Outcome::FixedPoint)
    );
}

#[test]
fn an_edges_influence_is_what_deleting_it_changes() {
    let (size, random, scenario) = (7, &mut Random::new(8), Scenario::default().clamp(0, 1.0));
    for rule in ["classic", "extended", "rescaled", "quasi"] {
        for activation in ["sigmoid", "tanh"] {
            let (weights, settings) =
                (random_weights(size, 0.9, random), settings(rule, activation, 0.2));
            let result = |weights: &[f64]| {
                let map = map_of(vec![weights.to_vec()]);
                let simulator = Simulator::new(&map, &settings).unwrap();
                simulator.run(&scenario).unwrap().change_from(simulator.baseline())[2]
            };
            let found =
                Sensitivity::of(&map_of(vec![weights.clone()]), &settings, &scenario, Some(2))
                    .unwrap();
            assert!(found.edges.len() > 10);
            for edge in found.edges {
                let mut fewer = weights.clone();
                fewer[edge.from * size + edge.to] = 0.0;
                assert_close(&[edge.influence], &[result(&weights) - result(&fewer)], 1e-8);
            }
        }
    }
}
