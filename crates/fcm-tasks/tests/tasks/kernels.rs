//! Every specialised form of the map's step, against the rules' and activations' plain formulas.

use fcm_analysis::{LaggedEdge, Variant, Variants};
use fcm_core::{
    Batch, Concept, Engine, Map, Matrix, Named, Outcome, Product, Scenario, Settings, Step,
    activation, rule,
};
use fcm_data::{Bounds, Random, Samples, Series, SeriesRun};
use fcm_learn::hebbian::{Goals, Nonlinear};
use fcm_learn::{Horizon, Learner, NamedRange, Prior, Problem, Scale, Setup};
use fcm_ml::{Dataset, Estimator, InnerMap, Ltcn, Predictor, Szwed, Targets};

const STEPS: usize = 6;

/// The state at each step from 0. `past` ends with step 0, and begins with the a⁰.
fn plain_run(
    map: &Map,
    settings: &Settings,
    past: &[Vec<f64>],
    clamps: &[(usize, f64)],
    steps: usize,
) -> Vec<Vec<f64>> {
    let (rule, mut states) = (settings.rule.named(), past.to_vec());
    let parameter = |name: &str, default| rule.parameters.get(name).copied().unwrap_or(default);
    let (k1, k2, phi) = (parameter("k1", 1.0), parameter("k2", 0.0), parameter("phi", 1.0));
    for _ in 0..steps {
        let next = |(effect, concept): (usize, &Concept)| {
            let input =
                |level: f64| if rule.name == "rescaled" { 2.0 * level - 1.0 } else { level };
            let memory = if rule.name == "rescaled" { 1.0 } else { k2 };
            let mut raw = concept.bias + memory * input(states[states.len() - 1][effect]);
            for (weights, state) in map.lags().iter().zip(states.iter().rev()) {
                for (cause, &level) in state.iter().enumerate() {
                    raw += k1 * weights.get(cause, effect)[0] * input(level);
                }
            }
            let free =
                phi * plain_activation(settings, concept, raw) + (1.0 - phi) * past[0][effect];
            clamps.iter().find(|clamp| clamp.0 == effect).map_or(free, |clamp| clamp.1)
        };
        states.push(map.concepts().iter().enumerate().map(next).collect());
    }
    states.split_off(past.len() - 1)
}

fn plain_activation(settings: &Settings, concept: &Concept, raw: f64) -> f64 {
    let Named { name, mut parameters } = settings.activation.named();
    parameters.extend(concept.activation.clone());
    let input = parameters["lambda"] * (raw - parameters["offset"]);
    let sigmoid = 1.0 / (1.0 + (-input).exp());
    match name.as_str() {
        "sigmoid" => sigmoid,
        "tanh" => input.tanh(),
        "generalised-sigmoid" => {
            let lower = parameters["lower"];
            lower + (1.0 - lower) * sigmoid.powf(1.0 / parameters["skew"])
        }
        other => panic!("no plain formula for {other}"),
    }
}

fn random_settings(rule: &str, activation: &str, random: &mut Random) -> Settings {
    let mut share = || 0.2 + 0.7 * random.uniform();
    let rule = match rule {
        "extended" => Named::new(rule).with("k1", share()).with("k2", share()),
        "quasi" => Named::new(rule).with("phi", share()),
        _ => Named::new(rule),
    };
    let mut shape = Named::new(activation).with("lambda", share()).with("offset", share() - 0.5);
    if activation == "generalised-sigmoid" {
        shape = shape.with("skew", 0.5 + share());
    }
    Settings {
        rule: rule::built_in(&rule).unwrap(),
        activation: activation::built_in(&shape).unwrap(),
        ..Settings::default()
    }
}

/// With biases, and about two thirds of the possible edges.
fn random_map(size: usize, lags: usize, random: &mut Random) -> Map {
    let mut concepts = Concept::numbered((0..size).map(|index| format!("C{index}")));
    concepts.iter_mut().for_each(|concept| concept.bias = 0.3 * random.signed());
    let mut weight = |_| if random.below(3) == 0 { 0.0 } else { random.signed() };
    let lag = |_| Matrix::dense(size, (0..size * size).map(&mut weight).collect()).unwrap().into();
    Map::new(concepts, (0..lags).map(lag).collect()).unwrap()
}

fn random_state(size: usize, random: &mut Random) -> Vec<f64> {
    (0..size).map(|_| 0.1 + 0.8 * random.uniform()).collect()
}

fn one_run(map: &Map, states: &[Vec<f64>]) -> Series {
    let run = SeriesRun { name: "run".into(), values: states.concat() };
    Series::new(map.labels().to_vec(), vec![run]).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], settings: &Settings) {
    assert_eq!(found.len(), expected.len());
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11);
    assert!(is_close, "under {settings:?}\nfound {found:?}\nexpected {expected:?}");
}

/// Both of the engine's products.
fn check_engine(map: &Map, settings: &Settings, random: &mut Random) {
    let (mut start, clamps) = (random_state(map.size(), random), [(random.below(map.size()), 0.3)]);
    start[clamps[0].0] = clamps[0].1;
    let mut batch = Batch::new(map.size());
    batch.push(&start, &clamps).unwrap();
    let expected = plain_run(map, settings, &vec![start; map.lags().len()], &clamps, STEPS);
    for product in [Product::Dense, Product::Sparse] {
        let engine = Engine::with_product(&Step::new(map, settings).unwrap(), product);
        assert_close(&engine.advance(&batch, STEPS).unwrap(), &expected[STEPS], settings);
    }
}

/// The learners' rollout along a series.
fn check_rollout(map: &Map, settings: &Settings, random: &mut Random) {
    let lags = map.lags().len();
    let rows: Vec<_> = (0..lags + STEPS).map(|_| random_state(map.size(), random)).collect();
    let series = one_run(map, &rows);
    let found = fcm_learn::predict(map, settings, &series, Horizon::FreeRunning, &[]).unwrap();
    let expected = plain_run(map, settings, &rows[..lags], &[], STEPS);
    assert_close(&found.predicted, &expected[1..].concat(), settings);
}

/// The lanes that run variants of a map side by side. Gives how many runs reached a fixed point.
fn check_lanes(map: &Map, settings: &Settings) -> usize {
    let matrix = map.crisp_lags().unwrap()[0];
    let edges: Vec<_> =
        matrix.edges().map(|(from, to, _)| LaggedEdge { lag: 0, from, to }).collect();
    let scenarios = [Scenario::new("Held").clamp(0, 0.9)];
    let factor = |variant: usize| 1.0 - variant as f64 / 20.0;
    let variants = Variants::new(map, settings, &edges, &scenarios).unwrap();
    let fill = |number, variant: &mut Variant| {
        variant.weights = matrix.edges().map(|(_, _, weight)| factor(number) * weight).collect();
    };
    let runs = variants.run(18, fill).unwrap();
    let (low, high) = settings.activation.range();
    let mut settled = 0;
    for (number, runs) in runs.iter().enumerate() {
        let weights = matrix.map(|weight| factor(number) * weight).unwrap();
        let variant = Map::new(map.concepts().to_vec(), vec![weights.into()]).unwrap();
        for (run, clamps) in runs.iter().zip([&[][..], &scenarios[0].clamps]) {
            let mut start = vec![low.midpoint(high); map.size()];
            clamps.iter().for_each(|&(concept, level)| start[concept] = level);
            if run.outcome == Outcome::FixedPoint {
                let expected = plain_run(&variant, settings, &[start], clamps, run.steps);
                assert_close(&run.state, &expected[run.steps], settings);
                settled += 1;
            }
        }
    }
    settled
}

/// A Hebbian rule that changes no weight only runs the map, and its loss is a goal concept's distance.
fn check_hebbian(map: &Map, settings: &Settings, random: &mut Random) {
    let start = [random_state(map.size(), random)];
    let prior = Some(Prior::new(map.clone()));
    let setup = Setup { settings: settings.clone(), scale: Scale::None, prior, ..Setup::default() };
    let problem = Problem::new(&one_run(map, &start), &setup).unwrap();
    let expected = plain_run(map, settings, &start, &[], STEPS);
    for concept in 0..map.size() {
        let ranges =
            vec![NamedRange::new(&map.labels()[concept], Bounds::new(-3.0, -1.0).unwrap())];
        let goals = Goals { ranges, rounds: STEPS, ..Goals::default() };
        let fit = Nonlinear { rate: 0.0, decay: 0.0, goals }.fit(&problem).unwrap();
        let distances: Vec<_> = expected[1..].iter().map(|state| state[concept] + 2.0).collect();
        assert_close(&fit.losses, &distances, settings);
    }
}

/// The states of a model's map from a row's features, with all other concepts at 0.
fn plain_inner_run(inner: &InnerMap, row: &[f64]) -> Vec<Vec<f64>> {
    let mut start = vec![0.0; inner.map.size()];
    for ((level, &value), concept) in start.iter_mut().zip(row).zip(inner.map.concepts()) {
        *level = (value - concept.scaling.offset) / concept.scaling.factor;
    }
    plain_run(&inner.map, &inner.settings, &[start], &[], inner.steps)
}

/// The step on many rows at once that the classifiers share, and LTCN's with a shape for each concept.
fn check_networks(random: &mut Random) {
    let features = Samples::from_fn(40, 3, |_, _| random.signed());
    let values =
        Samples::from_fn(40, 1, |row, _| features.row(row)[0] - features.row(row)[1].powi(2));
    let labels = values.values().iter().map(|&value| usize::from(value > -0.3)).collect();
    let classes = Dataset::classes(features.clone(), labels).unwrap();
    let numbers = Dataset::new(features.clone(), Targets::Values(values)).unwrap();
    let (steps, phi) = (2 + random.below(3), 0.3 + 0.6 * random.uniform());

    let szwed = Szwed { steps, iterations: 10, ..Szwed::default() }.fit(&classes).unwrap();
    let inner = szwed.inner_map(&classes.names()).unwrap();
    for (row, state) in features.rows().zip(szwed.transform(&features).unwrap().rows()) {
        assert_close(state, &plain_inner_run(&inner, row)[steps - 1], &inner.settings);
    }

    let ltcn = Ltcn { steps, phi, iterations: 10, ..Ltcn::default() }.fit(&numbers).unwrap();
    let inner = ltcn.inner_map(&numbers.names()).unwrap();
    for (row, score) in features.rows().zip(ltcn.scores(&features).rows()) {
        let mut last = plain_inner_run(&inner, row).remove(steps);
        inner.map.to_user_units(&mut last);
        assert_close(score, &last[3..], &inner.settings);
    }
}

#[test]
fn every_step_kernel_follows_the_plain_formulas() {
    for seed in 0..4 {
        let random = &mut Random::new(seed);
        for rule in rule::NAMES {
            for activation in ["sigmoid", "tanh", "generalised-sigmoid"] {
                let settings = random_settings(rule, activation, random);
                let mut lagged = random_map(2 + random.below(12), 1 + random.below(3), random);
                lagged.set_activation("2", [("lambda".into(), 1.5)].into()).unwrap();
                check_engine(&lagged, &settings, random);
                check_rollout(&lagged, &settings, random);

                let plain = random_map(2 + random.below(5), 1, random);
                assert!(check_lanes(&plain, &settings) > 0, "nothing settled under {settings:?}");
                check_hebbian(&plain, &settings, random);
            }
        }
        check_networks(random);
    }
}
