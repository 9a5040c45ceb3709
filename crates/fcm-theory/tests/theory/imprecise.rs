//! Grey and intuitionistic maps.

use fcm_core::{
    Concept, Error, Map, Matrix, Named, Scaling, Scenario, Settings, SettingsSpec, Simulator,
    Weight, Weights, rule,
};
use fcm_theory::Interval;
use fcm_theory::imprecise::{GreySimulator, ImpreciseScenario, IntuitionisticSimulator, Pair};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{assert_close, settings, unnamed};

const MONOTONE: [&str; 5] = ["sigmoid", "tanh", "trivalent", "k-valued", "generalised-sigmoid"];
const STEPS: usize = 12;

struct GreyCase {
    map: Map,
    settings: Settings,
    scenario: ImpreciseScenario<Interval>,
    random: ChaCha8Rng,
}

impl GreyCase {
    /// No interval is wider than `width`.
    fn new(seed: usize, width: f64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
        let size = random.random_range(2..7);
        let mut concepts = Concept::numbered(vec![""; size]);
        concepts[0].scaling = Scaling { offset: -3.0, factor: 10.0 };
        concepts[1].bias = if random.random() { 0.3 } else { 0.0 };
        let mut lags = Vec::new();
        for _ in 0..random.random_range(1..3) {
            let (mut lower, mut upper) = (vec![0.0; size * size], vec![0.0; size * size]);
            for cell in 0..size * size {
                if random.random_bool(0.4) {
                    lower[cell] = random.random_range(-1.0..0.7);
                    upper[cell] = lower[cell] + width * random.random::<f64>();
                }
            }
            let [lower, upper] = [lower, upper].map(|part| Matrix::dense(size, part).unwrap());
            lags.push(Weights::Interval { lower, upper });
        }
        let mut settings =
            settings(rule::NAMES[seed % 4], MONOTONE[seed / 4 % 5], random.random_range(0.5..3.0));
        settings.conventions.hold_sources = random.random();
        settings.conventions.clamp_at_start = random.random();
        settings.conventions.weight_threshold = if random.random() { 0.2 } else { 0.0 };
        let mut given = |at| {
            Vec::from_iter(
                random.random_bool(0.6).then_some((at, Interval { low: 0.4, high: 0.4 + width })),
            )
        };
        let scenario = ImpreciseScenario { starts: given(0), clamps: given(1) };
        Self { map: Map::new(concepts, lags).unwrap(), settings, scenario, random }
    }

    /// A crisp map and scenario from within the intervals, often from their ends.
    fn sample(&mut self) -> (Map, Scenario) {
        let mut within = |low: f64, high: f64| {
            low + (high - low) * self.random.random_range(-0.5..1.5_f64).clamp(0.0, 1.0)
        };
        let mut lags = Vec::new();
        for weights in self.map.lags() {
            let edge =
                |(from, to)| (from, to, within(weights.get(from, to)[0], weights.get(from, to)[1]));
            let edges: Vec<_> = weights.pairs().into_iter().map(edge).collect();
            lags.push(Matrix::sparse(self.map.size(), edges).unwrap().into());
        }
        let [starts, clamps] = [&self.scenario.starts, &self.scenario.clamps].map(|values| {
            values.iter().map(|&(at, value)| (at, within(value.low, value.high))).collect()
        });
        (
            Map::new(self.map.concepts().to_vec(), lags).unwrap(),
            Scenario { starts, clamps, ..Scenario::default() },
        )
    }

    fn grey_states(&self) -> Vec<Interval> {
        GreySimulator::new(&self.map, &self.settings)
            .unwrap()
            .trajectory(&self.scenario, STEPS)
            .unwrap()
            .concat()
    }

    fn sampled_states(&mut self) -> Vec<f64> {
        let (map, scenario) = self.sample();
        Simulator::new(&map, &self.settings).unwrap().trajectory(&scenario, STEPS).unwrap().concat()
    }
}

#[test]
fn zero_widths_give_the_crisp_run() {
    for seed in 0..80 {
        let mut case = GreyCase::new(seed, 0.0);
        let (lows, highs): (Vec<_>, Vec<_>) =
            case.grey_states().iter().map(|value| (value.low, value.high)).unzip();
        assert_eq!(lows, highs, "seed {seed}");
        assert_close(&lows, &case.sampled_states(), 1e-7);
    }
}

#[test]
fn sampled_maps_stay_inside_at_every_step() {
    for seed in 0..120 {
        let mut case = GreyCase::new(seed, 0.3);
        let intervals = case.grey_states();
        for _ in 0..8 {
            for (Interval { low, high }, value) in intervals.iter().zip(case.sampled_states()) {
                assert!(
                    (low - 1e-9..=high + 1e-9).contains(&value),
                    "seed {seed}: {value} outside {low}..{high}"
                );
            }
        }
    }
}

#[test]
fn a_grey_product_spans_its_corners() {
    let mut map = unnamed(&[[0.0; 2]; 2]);
    map.set_edge("1", "2", 1, Weight::Interval { lower: -0.8, upper: 0.2 }).unwrap();
    let simulator = GreySimulator::new(&map, &settings("classic", "tanh", 1.0)).unwrap();
    let clamps = vec![(0, Interval { low: -0.5, high: 1.0 })];
    let effect = simulator.run(&ImpreciseScenario { clamps, starts: vec![] }).unwrap().state[1];
    let (low, high) = ((-0.8_f64).tanh(), 0.4_f64.tanh());
    let found = [effect.low, effect.high, simulator.greyness(1, effect), effect.whitened(0.25)];
    assert_close(&found, &[low, high, (high - low) / 2.0, 0.25 * low + 0.75 * high], 1e-12);

    let starts = vec![(0, Interval { low: 0.6, high: 0.2 })];
    assert!(simulator.run(&ImpreciseScenario { clamps: vec![], starts }).is_err());
    for activation in ["unit-norm", "exp-norm"] {
        let refused = GreySimulator::new(&map, &settings("classic", activation, 1.0));
        assert!(matches!(refused, Err(Error::NotGrey(_))), "{activation}");
    }
}

fn pair(membership: f64, non_membership: f64) -> Pair {
    Pair { membership, non_membership }
}

#[test]
fn an_intuitionistic_step_matches_a_hand_calculation() {
    // The edges are (0.6, 0.2), and (0.5, 0.3) with a minus.
    let mut map = unnamed(&[[0.0; 3]; 3]);
    map.set_edge("1", "3", 1, Weight::Interval { lower: 0.6, upper: 0.8 }).unwrap();
    map.set_edge("2", "3", 1, Weight::Interval { lower: -0.7, upper: -0.5 }).unwrap();
    let simulator = IntuitionisticSimulator::new(&map, &SettingsSpec::intuitionistic()).unwrap();
    let starts = vec![(0, pair(0.5, 0.25)), (1, pair(0.1, 0.8)), (2, pair(0.2, 0.5))];
    let next = &simulator.trajectory(&ImpreciseScenario { starts, clamps: vec![] }, 1).unwrap()[1];
    // s = 1 - 0.7 * 0.6 and r = 0.4 * 0.37.
    assert_close(
        &[next[2].membership, next[2].non_membership],
        &[0.664_f64.tanh(), 0.074_f64.tanh()],
        1e-12,
    );
    assert_eq!(next[..2], [pair(0.5, 0.25), pair(0.1, 0.8)]);
}

#[test]
fn membership_and_non_membership_never_pass_one() {
    for seed in 0..200 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (size, mut spec) = (random.random_range(2..7), SettingsSpec::intuitionistic());
        spec.activation = Named::new("tanh").with("lambda", [1.0, 0.7][seed as usize % 2]);
        spec.conventions.hold_sources = random.random();
        let mut map = Map::unnamed(Matrix::sparse(size, []).unwrap()).unwrap();
        // Half of the pairs lie on the bound.
        let draw = |random: &mut ChaCha8Rng| {
            let membership = random.random_range(-0.2..1.2_f64).clamp(0.0, 1.0);
            pair(membership, (1.0 - membership) * random.random_range(0.0..2.0_f64).min(1.0))
        };
        for _ in 0..2 * size {
            let ([from, to], edge) =
                ([(); 2].map(|()| random.random_range(1..=size).to_string()), draw(random));
            let (least, most) = (edge.membership, edge.membership + edge.hesitancy());
            let (lower, upper) = if random.random() { (least, most) } else { (-most, -least) };
            map.set_edge(&from, &to, 1, Weight::Interval { lower, upper }).unwrap();
        }
        let starts = (0..size).map(|at| (at, draw(random))).collect();
        let scenario = ImpreciseScenario { starts, clamps: vec![(0, draw(random))] };
        let states =
            IntuitionisticSimulator::new(&map, &spec).unwrap().trajectory(&scenario, 30).unwrap();
        for Pair { membership, non_membership } in states.concat() {
            assert!(membership >= 0.0 && non_membership >= 0.0, "seed {seed}");
            assert!(membership + non_membership <= 1.0 + 1e-12, "seed {seed}");
        }
    }
}

#[test]
fn what_could_break_that_is_refused() {
    let (mut map, usual) = (crate::pair(0.5), SettingsSpec::intuitionistic());
    let tanh = Named::new("tanh");
    for activation in
        [Named::new("sigmoid"), tanh.clone().with("lambda", 1.1), tanh.with("offset", -0.1)]
    {
        let refused =
            IntuitionisticSimulator::new(&map, &SettingsSpec { activation, ..usual.clone() });
        assert!(matches!(refused, Err(Error::NotForPairs(_))));
    }
    let simulator = IntuitionisticSimulator::new(&map, &usual).unwrap();
    for faulty in [pair(0.7, 0.4), pair(-0.1, 0.4), pair(0.5, f64::NAN)] {
        assert!(
            simulator
                .run(&ImpreciseScenario { clamps: vec![(0, faulty)], starts: vec![] })
                .is_err()
        );
    }
    for (lower, upper) in [(-0.1, 0.3), (0.5, 1.5)] {
        map.set_edge("1", "2", 1, Weight::Interval { lower, upper }).unwrap();
        assert!(matches!(IntuitionisticSimulator::new(&map, &usual), Err(Error::NotForPairs(_))));
    }
    assert_eq!(usual.resolve().unwrap_err(), Error::StatesArePairs);
}
