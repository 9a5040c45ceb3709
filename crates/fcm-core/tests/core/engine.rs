//! The tuned paths against the formulas, written out plainly.

use std::sync::Arc;

use fcm_core::activation::{self, Sigmoid, Tanh};
use fcm_core::rule::{self, Classic, CustomStep, Form, StepInput};
use fcm_core::{
    Batch, Concept, Engine, Error, Map, Matrix, Named, Outcome, Product, Rule, Scenario, Settings,
    SettingsSpec, Simulator, Step, Stop,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{assert_close, sigmoid, unnamed};

struct Case {
    map: Map,
    spec: SettingsSpec,
    batch: Batch,
}

fn random_case(seed: u64, rule: &str, activation: &str, gain: f64) -> Case {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let size = random.random_range(1..40);
    let density = random.random_range(0.05..1.0);
    let mut concepts = Concept::numbered(vec![""; size]);
    if random.random() {
        for concept in &mut concepts {
            concept.bias = random.random_range(-0.3..0.3);
            for parameter in ["lambda", "beta", "offset", "threshold", "skew"] {
                concept.activation.insert(parameter.into(), random.random_range(1.0..1.5));
            }
        }
    }
    let scale = gain / (density * size as f64).max(1.0).sqrt();
    let lags = (0..random.random_range(1..4)).map(|_| {
        let weight =
            |_| f64::from(random.random_bool(density)) * random.random_range(-scale..scale);
        Matrix::dense(size, (0..size * size).map(weight).collect()).unwrap().into()
    });
    let map = Map::new(concepts, lags.collect()).unwrap();

    let mut rule = rule::built_in(&Named::new(rule)).unwrap().named();
    rule.parameters.values_mut().for_each(|value| *value = random.random_range(0.1..1.0));
    let activation = activation::built_in(&Named::new(activation)).unwrap().named();
    let mut batch = Batch::new(size);
    for _ in 0..random.random_range(1..150) {
        let start: Vec<f64> = (0..size).map(|_| random.random()).collect();
        let clamps: Vec<_> = (0..random.random_range(0..3))
            .map(|_| (random.random_range(0..size), random.random()))
            .collect();
        batch.push(&start, &clamps).unwrap();
    }
    Case { map, spec: SettingsSpec { rule, activation, ..SettingsSpec::default() }, batch }
}

impl Case {
    fn step(&self) -> Step {
        Step::new(&self.map, &self.spec.resolve().unwrap()).unwrap()
    }

    /// The next state of a run, from the rule as it is published rather than its lowered form.
    fn plain_step(&self, run: usize, history: &[Vec<f64>]) -> Vec<f64> {
        let (rule, concepts) = (&self.spec.rule, self.map.concepts());
        let (k1, k2) = (rule.get_or("k1", 1.0), rule.get_or("k2", 0.0));
        let rescaled = rule.name == "rescaled";
        let read = |a: f64| if rescaled { 2.0 * a - 1.0 } else { a };
        let mut raw: Vec<_> = concepts.iter().map(|concept| concept.bias).collect();
        let mut incoming = vec![0.0; raw.len()];
        for (lag, weights) in self.map.crisp_lags().unwrap().into_iter().enumerate() {
            let past = &history[(history.len() - 1).saturating_sub(lag)];
            for to in 0..raw.len() {
                for (from, &value) in past.iter().enumerate() {
                    let memory = f64::from(lag == 0 && from == to) * (k2 + f64::from(rescaled));
                    let weight = k1 * weights.get(from, to) + memory;
                    raw[to] += read(value) * weight;
                    incoming[to] += weight.abs() * if rescaled { 2.0 } else { 1.0 };
                }
            }
        }
        let length = raw.iter().map(|x| x * x).sum::<f64>().sqrt();
        let phi = rule.get_or("phi", 1.0);
        let activate = |(i, &x): (usize, &f64)| {
            let parameter =
                |name: &str, default| *concepts[i].activation.get(name).unwrap_or(&default);
            let value = match self.spec.activation.name.as_str() {
                "sigmoid" => sigmoid(parameter("lambda", 1.0) * (x - parameter("offset", 0.0))),
                "generalised-sigmoid" => {
                    sigmoid(parameter("lambda", 1.0) * (x - parameter("offset", 0.0)))
                        .powf(parameter("skew", 1.0).recip())
                }
                "tanh" => (parameter("lambda", 1.0) * (x - parameter("offset", 0.0))).tanh(),
                "bivalent" => f64::from(x > 0.0),
                "step" => f64::from(x > parameter("threshold", 0.5)),
                "k-valued" => 0.5 * (f64::from(x > 0.25) + f64::from(x > 0.75)),
                _ if x == 0.0 => 0.0,
                "trivalent" => x.signum(),
                "unit-norm" => x / length,
                _ if incoming[i] == 0.0 => 0.0,
                _ => x.signum() * (x.abs() / incoming[i]).min(1.0).powf(parameter("beta", 1.0)),
            };
            phi * value + (1.0 - phi) * history[0][i]
        };
        let mut next: Vec<_> = raw.iter().enumerate().map(activate).collect();
        self.batch.clamps(run).iter().for_each(|&(concept, level)| next[concept] = level);
        next
    }
}

fn gap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |gap, (a, b)| (a - b).abs().max(gap))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn dense_and_sparse_products_follow_the_plain_formulas(
        seed: u64,
        rule in prop::sample::select(&rule::NAMES[..]),
        activation in prop::sample::select(&activation::NAMES[..]),
    ) {
        let case = random_case(seed, rule, activation, 1.0);
        let mut expected = Vec::new();
        for run in 0..case.batch.len() {
            let mut history = vec![case.batch.start(run).to_vec()];
            (0..4).for_each(|_| history.push(case.plain_step(run, &history)));
            expected.append(&mut history[4]);
        }
        for product in [Product::Dense, Product::Sparse] {
            let found = Engine::with_product(&case.step(), product).advance(&case.batch, 4).unwrap();
            assert_close(&found, &expected, 1e-12);
        }
    }

    /// Retiring runs and narrowing tiles must not mix runs up or change a bit.
    #[test]
    fn every_outcome_is_borne_out_by_the_runs_own_trajectory(
        seed: u64,
        rule in prop::sample::select(&rule::NAMES[..]),
        activation in prop::sample::select(&["sigmoid", "tanh", "trivalent"][..]),
        gain in 0.5..5.0,
    ) {
        let case = random_case(seed, rule, activation, gain);
        let (engine, lags) = (Engine::from_step(&case.step()), case.map.lags().len());
        let stop = Stop { tolerance: 1e-9, max_steps: 200 };
        for (index, run) in engine.settle(&case.batch, stop).unwrap().iter().enumerate() {
            let states = engine.trajectory(&case.batch, index, run.steps).unwrap();
            let repeats = |step: usize, period: usize| (0..lags).all(|lag| {
                let now = step.saturating_sub(lag);
                gap(&states[now], &states[now.saturating_sub(period)]) <= stop.tolerance
            });
            let first_fixed = (1..=run.steps).find(|&step| repeats(step, 1));
            prop_assert_eq!(first_fixed, (run.outcome == Outcome::FixedPoint).then_some(run.steps));
            if let Outcome::Cycle { period } = run.outcome {
                prop_assert_eq!((1..=period).find(|&p| repeats(run.steps, p)), Some(period));
                let lap = &states[run.steps + 1 - period..];
                let range = run.range.unwrap();
                for (concept, &mean) in run.state.iter().enumerate() {
                    let values = || lap.iter().map(|state| state[concept]);
                    let expected = [
                        values().sum::<f64>() / period as f64,
                        values().fold(f64::MAX, f64::min),
                        values().fold(f64::MIN, f64::max),
                    ];
                    assert_close(&[mean, range.low[concept], range.high[concept]], &expected, 1e-9);
                }
            } else {
                prop_assert_eq!(&run.state, &states[run.steps]);
            }
        }
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    for seed in 0..10 {
        let case = random_case(seed, "quasi", "tanh", 4.0);
        let engine = Engine::from_step(&case.step());
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| engine.settle(&case.batch, Stop::default()).unwrap())
        });
        assert_eq!(one, three);
    }
}

#[test]
fn the_blocked_product_of_a_large_dense_map_agrees_with_the_sparse_one() {
    let (size, random) = (700, &mut ChaCha8Rng::seed_from_u64(3));
    let mut values = |count| (0..count).map(|_| random.random_range(-0.1..0.1)).collect::<Vec<_>>();
    let lags = (0..3).map(|_| Matrix::dense(size, values(size * size)).unwrap().into()).collect();
    let map = Map::new(Concept::numbered(vec![""; size]), lags).unwrap();
    let step = Step::new(&map, &Settings::new(rule::Rescaled, Sigmoid::new(1.0))).unwrap();
    let batch = Batch::from_starts(size, values(11 * size)).unwrap();
    let [dense, sparse] = [Product::Dense, Product::Sparse]
        .map(|product| Engine::with_product(&step, product).advance(&batch, 3).unwrap());
    assert_close(&dense, &sparse, 1e-12);
}

#[test]
fn a_large_sparse_map_takes_the_sparse_product() {
    let ring = Matrix::sparse(50_000, (0..50_000).map(|i| (i, (i + 1) % 50_000, 0.5))).unwrap();
    let best = |map: &Map| Product::best_for(&Step::new(map, &Settings::default()).unwrap());
    assert_eq!(best(&Map::unnamed(ring).unwrap()), Product::Sparse);
    assert_eq!(best(&unnamed(&[[0.5; 3]; 3])), Product::Dense);
}

/// Each concept follows its strongest cause, which no matrix product can express.
#[derive(Debug)]
struct Strongest(Option<Matrix>);

impl Rule for Strongest {
    fn named(&self) -> Named {
        Named::new("strongest")
    }

    fn form(&self, mut lags: Vec<Matrix>) -> fcm_core::Result<Form> {
        Ok(Form::Custom(Arc::new(Self(lags.pop()))))
    }
}

impl CustomStep for Strongest {
    fn advance(&self, input: &StepInput<'_>, next: &mut [f64]) {
        for (from, to, weight) in self.0.iter().flat_map(Matrix::edges) {
            next[to] = next[to].max(input.past[from] * weight);
        }
        input.activate(next);
    }
}

#[test]
fn a_rule_that_cannot_lower_can_still_be_simulated() {
    let map = unnamed(&[[0.0, 0.0, 0.9], [0.0, 0.0, 0.5], [0.0; 3]]);
    let settings = Settings::new(Strongest(None), Tanh::new(1.0));
    let scenarios = [0.1, 1.0].map(|level| Scenario::default().clamp(0, level).clamp(1, 0.8));
    let runs = Simulator::new(&map, &settings).unwrap().run_all(&scenarios).unwrap();
    assert_close(&[runs[0].state[2], runs[1].state[2]], &[0.4_f64.tanh(), 0.9_f64.tanh()], 1e-15);
    assert_eq!(Step::new(&map, &settings).unwrap_err(), Error::NotLowerable("strongest".into()));
}

#[test]
fn a_batch_is_checked_against_the_map() {
    let engine = Engine::new(&unnamed(&[[0.5]]), &Settings::new(Classic, Tanh::new(1.0))).unwrap();
    assert_eq!(engine.advance(&Batch::new(1), 5), Ok(vec![]));
    assert!(engine.advance(&Batch::new(2), 5).is_err());
    assert!(engine.trajectory(&Batch::new(1), 0, 5).is_err());
    assert!(Batch::from_starts(2, vec![0.0; 3]).is_err());
    assert!(Batch::from_starts(1, vec![f64::NAN]).is_err());
    let one = Batch::from_starts(1, vec![0.0]).unwrap();
    assert!(matches!(engine.trajectory(&one, 0, usize::MAX), Err(Error::TrajectoryTooLong { .. })));
}
