//! Whatever is proved must survive simulation.

use fcm_core::{Batch, Concept, Engine, Map, Matrix, Settings, Weights, activation, rule};
use fcm_theory::{
    System, Test, certify, certify_for_any_clamps, feasible_bounds, safe_lambda, with_lambda,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::settings;

const SMOOTH: [&str; 3] = ["sigmoid", "tanh", "generalised-sigmoid"];

struct Case {
    /// Its weights may be intervals.
    map: Map,
    /// The same with one weight from each interval.
    member: Map,
    settings: Settings,
    clamps: Vec<(usize, f64)>,
    random: ChaCha8Rng,
}

impl Case {
    fn new(seed: u64, rule: &str, activation: &str) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let size = random.random_range(1..9);
        let (is_ternary, is_uncertain) = (random.random_bool(0.3), random.random_bool(0.1));
        let mut concepts = Concept::numbered(vec![""; size]);
        if random.random_bool(0.3) {
            for concept in &mut concepts {
                concept.bias = random.random_range(-1.0..1.0);
                concept.activation.insert("lambda".into(), random.random_range(0.2..3.0));
                concept.activation.insert("offset".into(), random.random_range(-0.5..0.5));
            }
        }
        for concept in concepts.iter_mut().filter(|_| activation == "generalised-sigmoid") {
            concept.activation.insert("skew".into(), random.random_range(0.2..5.0));
        }
        let (mut lags, mut members) = (Vec::new(), Vec::new());
        for _ in 0..1 + usize::from(random.random_bool(0.15)) {
            let mut weight =
                |_| f64::from(random.random_bool(0.7)) * random.random_range(-1.0..1.0);
            let weights = Matrix::dense(size, (0..size * size).map(&mut weight).collect()).unwrap();
            let member = if is_ternary { weights.map(f64::signum).unwrap() } else { weights };
            let parts =
                [member.map(|w| w - 0.2 * w.abs()).unwrap(), member.map(|w| w.max(0.0)).unwrap()];
            lags.push(if is_uncertain {
                Weights::from_parts(parts.into()).unwrap()
            } else {
                member.clone().into()
            });
            members.push(member.into());
        }
        let scale = if activation == "tanh" { 0.3 } else { 1.0 }
            * if rule == "rescaled" { 0.5 } else { 1.0 };
        let settings = settings(rule, activation, scale * random.random_range(0.5..6.0));
        let (map, member) =
            (Map::new(concepts.clone(), lags).unwrap(), Map::new(concepts, members).unwrap());
        let mut case = Self { map, member, settings, clamps: Vec::new(), random };
        case.draw_clamps();
        case
    }

    fn draw_clamps(&mut self) {
        let levels = (0..self.map.size()).map(|at| {
            self.random.random_bool(0.15).then(|| (at, self.random.random_range(-1.0..1.0)))
        });
        self.clamps = levels.flatten().collect();
    }

    fn system(&self) -> System {
        System::new(&self.map, &self.settings, &self.clamps).unwrap()
    }

    /// A corner of the range, or a point inside it.
    fn state(&mut self) -> Vec<f64> {
        let ((low, high), is_corner) = (self.settings.activation.range(), self.random.random());
        let shares = (0..self.map.size()).map(|_| self.random.random::<f64>());
        let mut state: Vec<_> =
            shares.map(|s| low + (high - low) * if is_corner { s.round() } else { s }).collect();
        self.clamps.iter().for_each(|&(at, level)| state[at] = level);
        state
    }

    /// Runs from many starts, all with one random a⁰.
    fn batch(&mut self) -> Batch {
        let (anchor, mut batch) = (self.state(), Batch::new(self.map.size()));
        (0..32).for_each(|_| batch.push_anchored(&self.state(), &anchor, &self.clamps).unwrap());
        batch
    }

    /// Whether all runs come to rest at one point. Near a bifurcation that takes very long.
    fn has_one_attractor(&mut self) -> bool {
        let (engine, batch) = (Engine::new(&self.member, &self.settings).unwrap(), self.batch());
        [300, 3000, 100_000].into_iter().any(|steps| {
            let states =
                [steps, steps + 1].map(|steps| engine.advance(&batch, steps).unwrap()).concat();
            states
                .chunks(self.map.size())
                .all(|state| state.iter().zip(&states).all(|(a, b)| (a - b).abs() < 1e-6))
        })
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_certified_map_has_one_attractor(
        seed: u64,
        rule in select(&rule::NAMES[..]),
        activation in prop_oneof![4 => select(&SMOOTH[..]), 1 => select(&activation::NAMES[..])],
    ) {
        let mut case = Case::new(seed, rule, activation);
        if certify(&case.system()).proof.is_some() {
            prop_assert!(case.has_one_attractor());
        }
        case.clamps.clear();
        if certify_for_any_clamps(&case.system()).is_some() {
            case.draw_clamps();
            prop_assert!(case.has_one_attractor());
        }
    }

    #[test]
    fn no_trajectory_leaves_its_bounds(
        seed: u64,
        rule in select(&rule::NAMES[..]),
        activation in prop_oneof![2 => select(&SMOOTH[..]), 1 => select(&activation::NAMES[..])],
    ) {
        let mut case = Case::new(seed, rule, activation);
        let (system, batch) = (case.system(), case.batch());
        let engine = Engine::new(&case.member, &case.settings).unwrap();
        let boxes = feasible_bounds(&system, 12).into_iter().enumerate();
        for (step, bounds) in boxes.chain([(2500, certify(&system).bounds)]) {
            for (value, bounds) in engine.advance(&batch, step).unwrap().into_iter().zip(bounds.iter().cycle()) {
                prop_assert!(bounds.low - 1e-14 <= value && value <= bounds.high + 1e-14, "step {step}: {value} in {bounds:?}");
            }
        }
    }
}

#[test]
fn the_safe_lambda_is_safe_under_any_clamps() {
    for seed in 0..200 {
        let mut case =
            Case::new(seed, rule::NAMES[seed as usize % 4], SMOOTH[seed as usize / 4 % 3]);
        let safe = safe_lambda(&case.map, &case.settings).unwrap().unwrap();
        (case.member, case.settings) = with_lambda(&case.member, &case.settings, safe).unwrap();
        assert!(case.has_one_attractor(), "seed {seed}: {safe} on {:?}", case.map);
    }
}

/// The boundary is where a wrong proof would show, and it also makes sure that each test is reached.
#[test]
fn every_test_is_sound_at_the_edge_of_what_it_proves() {
    let mut proofs = std::collections::BTreeSet::new();
    for seed in 0..240 {
        let mut case =
            Case::new(seed, rule::NAMES[seed as usize % 4], SMOOTH[seed as usize / 4 % 3]);
        let (mut proved, mut failed) = (0.01_f64, 8.0);
        for _ in 0..8 {
            let trial = proved.midpoint(failed);
            (case.map, case.settings) = with_lambda(&case.map, &case.settings, trial).unwrap();
            let proof = certify(&case.system()).proof;
            *(if proof.is_some() { &mut proved } else { &mut failed }) = trial;
            proofs.extend(proof);
        }
        (case.member, case.settings) = with_lambda(&case.member, &case.settings, proved).unwrap();
        assert!(case.has_one_attractor(), "seed {seed}");
    }
    for test in
        [Test::NoLoops, Test::LoopGain, Test::BalancedNorm, Test::Sector, Test::SecantSector]
    {
        assert!(proofs.iter().any(|proof| proof.test == test), "{test:?} was never needed");
    }
    assert!(proofs.iter().any(|proof| proof.needs_affine_bounds));
}
