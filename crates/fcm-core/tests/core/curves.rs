use fcm_core::activation::{Sigmoid, Tanh};
use fcm_core::curves::{CurvedEdge, Curves, HiddenUnit, Response, TskRule};
use fcm_core::rule::Classic;
use fcm_core::{
    Concept, Error, Map, Matrix, Named, Outcome, Scenario, Settings, Simulator, Step, rule,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_close, sigmoid};

fn curved(lags: usize, period: Option<usize>, responses: Vec<Response>) -> Result<Map, Error> {
    let concepts = Concept::numbered((0..responses.len()).map(|at| format!("C{at}")));
    Map::curved(concepts, Curves { lags, period, responses })
}

fn classic() -> Settings {
    Settings::new(Classic, Sigmoid::new(1.0))
}

/// The first concept acts on the second by two rules, and both on the third through one unit.
fn responses() -> Vec<Response> {
    let rule = |centre, slope, intercept| TskRule { centre, deviation: 0.5, slope, intercept };
    let rules = CurvedEdge::new(0, 1, vec![rule(0.0, 4.0, 0.0), rule(1.0, -4.0, 3.0)]);
    let joint = Response {
        edges: vec![CurvedEdge::new(0, 1, Vec::new()), CurvedEdge::new(1, 1, Vec::new())],
        network: vec![HiddenUnit { weights: vec![2.0, -1.0], bias: 0.5, output: 3.0 }],
        ..Response::default()
    };
    vec![Response::default(), Response { edges: vec![rules], ..Response::default() }, joint]
}

#[test]
fn a_clamped_run_ends_where_a_calculation_by_hand_does() {
    let map = curved(1, None, responses()).unwrap();
    let run = Simulator::new(&map, &classic()).unwrap().run(&Scenario::new("").clamp(0, 0.5));
    // Both rules fire alike at 0.5. At 0, from which the edge counts, they fire as 1 to exp(-2).
    let second = sigmoid((2.0 + 1.0) / 2.0 - 3.0 / (1.0 + 2_f64.exp()));
    let third = sigmoid(3.0 * ((1.0 - second + 0.5).tanh() - 0.5_f64.tanh()));
    assert_close(&run.unwrap().state, &[0.5, second, third], 1e-12);
}

#[test]
fn outside_causes_give_a_cycle_of_their_period_until_a_clamp_holds_them() {
    let mut responses = responses();
    responses[0].outside = vec![[2.0, 0.0]];
    let map = curved(1, Some(12), responses).unwrap();
    let simulator = Simulator::new(&map, &classic()).unwrap();
    assert_eq!(simulator.baseline().outcome, Outcome::Cycle { period: 12 });
    let states = simulator.trajectory(&Scenario::default(), 15).unwrap();
    assert_close(&[1, 9, 15].map(|step| states[step][0]), &[1.0, -2.0, 2.0].map(sigmoid), 1e-12);
    // Runs that end at different steps share a tile, which narrows around its clock.
    let held = |at: u32| Scenario::new("").clamp(usize::from(at > 30), f64::from(at) / 40.0);
    let scenarios: Vec<_> = (0..40).map(held).collect();
    for (at, run) in simulator.run_all(&scenarios).unwrap().into_iter().enumerate() {
        assert_eq!(run.outcome == Outcome::FixedPoint, at <= 30);
        assert_eq!(run, simulator.run(&scenarios[at]).unwrap());
    }
}

#[test]
fn whatever_needs_weights_refuses_curves() {
    let mut map = curved(1, None, responses()).unwrap();
    let refusals = [
        map.crisp_lags().err(),
        map.centred().err(),
        Step::new(&map, &classic()).err(),
        map.set_edge("1", "2", 1, 0.5).err(),
        map.add_concept(Concept::new("4", "")).err(),
        map.remove_concept("1").err(),
    ];
    assert!(refusals.into_iter().all(|error| error == Some(Error::Curved)));
    let mut settings = classic();
    settings.conventions.weight_threshold = 0.1;
    assert!(matches!(Simulator::new(&map, &settings), Err(Error::NeedsWeights(_))));

    let (concepts, mut lags) = map.clone().into_parts();
    assert_eq!(Map::new(concepts.clone(), lags.clone()).unwrap(), map);
    lags.push(Matrix::sparse(3, []).unwrap().into());
    assert!(Map::new(concepts, lags).is_err());
    assert_eq!(serde_json::from_value::<Map>(serde_json::json!(map)).unwrap(), map);
}

#[test]
fn curves_that_could_not_run_are_refused() {
    let faults: [fn(&mut Vec<Response>); 7] = [
        |all| all[1].edges[0].from = 3,
        |all| all[1].edges[0].lag = 2,
        |all| all[1].edges[0].rules[0].deviation = 0.0,
        |all| all[1].edges[0].rules[0].slope = f64::NAN,
        |all| all[2].edges[1].from = 0,
        |all| all[2].network[0].weights.clear(),
        |all| all[0].outside.push([1.0, 0.0]),
    ];
    for (at, fault) in faults.into_iter().enumerate() {
        let mut responses = responses();
        fault(&mut responses);
        assert!(curved(1, None, responses).is_err(), "{at}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn straight_curves_run_as_their_weights_do(
        weights in prop::collection::vec(-1.0..1.0_f64, 18),
        name in prop::sample::select(&rule::NAMES[..]),
        level in -1.0..1.0,
    ) {
        let edge = |to: usize, input: usize| {
            CurvedEdge::new(input % 3, input / 3 + 1, vec![TskRule::straight(weights[3 * input + to])])
        };
        let response = |to| Response { edges: (0..6).map(|at| edge(to, at)).collect(), ..Response::default() };
        let bent = curved(2, None, (0..3).map(response).collect()).unwrap();
        let lags = weights.chunks(9).map(|lag| Matrix::dense(3, lag.to_vec()).unwrap().into());
        let plain = Map::new(bent.concepts().to_vec(), lags.collect()).unwrap();
        let rule = rule::built_in(&Named::new(name)).unwrap();
        let mut settings = Settings { rule, ..Settings::new(Classic, Tanh::new(1.0)) };
        settings.conventions.start = Some(0.3);
        let [found, expected] = [&bent, &plain].map(|map| {
            let simulator = Simulator::new(map, &settings).unwrap();
            simulator.trajectory(&Scenario::new("").clamp(1, level), 5).unwrap().concat()
        });
        assert_close(&found, &expected, 1e-9);
    }

    #[test]
    fn slopes_agree_with_differences(causes in prop::array::uniform2(-3.0..3.0_f64)) {
        for response in responses() {
            let slopes = response.slopes(|edge| causes[edge.from]);
            let difference = |moved: &CurvedEdge| {
                let at = |by: f64| response.input(|edge| causes[edge.from] + by * f64::from(edge == moved));
                (at(1e-6) - at(-1e-6)) / 2e-6
            };
            assert_close(&slopes, &Vec::from_iter(response.edges.iter().map(difference)), 1e-7);
        }
    }
}
