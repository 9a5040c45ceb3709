use anyhow::Result;
use cpu_time::ProcessTime;
use fcm_core::{Map, Matrix};
use fcm_learn::gradient::{Gradient, LevenbergMarquardt, Nonsynaptic};
use fcm_learn::hebbian::{Active, Differential, Goals, Nonlinear};
use fcm_learn::optimise::{
    AntColony, BeeColony, CatSwarm, CmaEs, DifferentialEvolution, Directional, Genetic, Glowworms,
    Harmony, Jaya, Memetic, MultiAgent, Multitask, Niching, ParticleSwarm,
};
use fcm_learn::regression::{
    AdaptiveLoss, BayesianRidge, BoundedLeastSquares, ElasticNet, MaximumEntropy, MinimaxConcave,
    Pseudoinverse, Ridge,
};
use fcm_learn::search::{Budget, Front, Search, SearchSettings};
use fcm_learn::synthetic::{Sampling, random_map, sample};
use fcm_learn::{
    Bounds, Drawn, Horizon, Learner, NamedRange, Prior, Problem, Scale, Series, Setup, predict,
};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "learners",
    about: "Every learner, with its defaults and without scaling, on one random map each of 5, 20 and 100 concepts\n\
        (classic rule, sigmoid, about three edges into a concept). It learns from 40, 80 and 200 runs of three\n\
        steps, with noise of 0.01 on every value. The weight error is the mean absolute one. The held-out error\n\
        is the one-step RMSE on as many fresh runs. The methods marked * adjust a sketch that has the true edges\n\
        at ±0.5, so they know more than the rest. `consonance` must search the whole map at once, and is held to 15,000\n\
        candidates, since each takes time in the cube of the concepts. Times vary from run to run and are not checked.",
    is_quick: false,
    run,
};

const CASES: [(usize, usize); 3] = [(5, 40), (20, 80), (100, 200)];
const BASELINE: &str = "no edges; same as the last step";

/// The weight errors, and then the held-out errors.
const RECORDED: &[(&str, [f64; 6])] = &[
    ("`ridge`", [0.0128, 0.0021, 0.0003, 0.0105, 0.0105, 0.0103]),
    ("`lasso`", [0.0203, 0.0074, 0.0013, 0.0106, 0.0108, 0.0106]),
    ("`elastic-net`", [0.0204, 0.0075, 0.0017, 0.0106, 0.0108, 0.0105]),
    ("`mcp`", [0.0200, 0.0032, 0.0004, 0.0106, 0.0105, 0.0103]),
    ("`adaptive-loss`", [0.0117, 0.0023, 0.0003, 0.0105, 0.0105, 0.0103]),
    ("`bayesian-ridge`", [0.0208, 0.0134, 0.0110, 0.0106, 0.0109, 0.0117]),
    ("`pseudoinverse`", [0.0211, 0.0137, 0.0116, 0.0106, 0.0109, 0.0118]),
    ("`bounded-least-squares`", [0.0211, 0.0137, 0.0116, 0.0106, 0.0109, 0.0118]),
    ("`max-entropy`", [0.0200, 0.0140, 0.0117, 0.0106, 0.0110, 0.0118]),
    ("`lbfgs`", [0.0192, 0.0137, 0.0115, 0.0106, 0.0109, 0.0118]),
    ("`adam`", [0.0192, 0.0137, 0.0115, 0.0106, 0.0109, 0.0118]),
    ("`levenberg-marquardt`", [0.0192, 0.0137, 0.0115, 0.0106, 0.0109, 0.0118]),
    ("`rcga`", [0.0192, 0.0137, 0.0174, 0.0106, 0.0110, 0.0138]),
    ("`de`", [0.0192, 0.0137, 0.0194, 0.0106, 0.0109, 0.0143]),
    ("`pso`", [0.0192, 0.0137, 0.0219, 0.0106, 0.0109, 0.0159]),
    ("`cma-es`", [0.0192, 0.0137, 0.0115, 0.0106, 0.0109, 0.0118]),
    ("`abc`", [0.0192, 0.0137, 0.0263, 0.0106, 0.0109, 0.0186]),
    ("`ant-colony`", [0.0192, 0.0137, 0.0210, 0.0106, 0.0109, 0.0151]),
    ("`jaya`", [0.0192, 0.0137, 0.0197, 0.0106, 0.0109, 0.0144]),
    ("`harmony`", [0.0192, 0.0137, 0.0118, 0.0106, 0.0110, 0.0118]),
    ("`glowworm`", [0.0196, 0.0144, 0.1117, 0.0106, 0.0109, 0.0616]),
    ("`cat-swarm`", [0.0192, 0.0185, 0.0647, 0.0106, 0.0114, 0.0350]),
    ("`multi-agent-ga`", [0.0189, 0.0146, 0.0269, 0.0106, 0.0110, 0.0174]),
    ("`idea`", [0.0192, 0.0137, 0.0102, 0.0106, 0.0109, 0.0116]),
    ("`memetic`", [0.0192, 0.0137, 0.0115, 0.0106, 0.0109, 0.0118]),
    ("`multitask`", [0.0192, 0.0137, 0.0121, 0.0106, 0.0109, 0.0121]),
    ("`niching`", [0.0192, 0.0137, 0.0181, 0.0106, 0.0109, 0.0140]),
    ("`soga`", [0.0123, 0.0026, 0.0006, 0.0105, 0.0105, 0.0106]),
    ("`consonance`", [0.0867, 0.0556, 0.0158, 0.0146, 0.0349, 0.0457]),
    ("`nsga2`", [0.0136, 0.0039, 0.0018, 0.0106, 0.0113, 0.0130]),
    ("`dhl`", [0.2236, 0.1562, 0.1252, 0.0677, 0.0449, 0.0863]),
    ("`nonsynaptic` *", [0.1852, 0.0330, 0.0063, 0.0191, 0.0208, 0.0181]),
    ("`nhl` *", [0.2625, 0.0414, 0.0063, 0.1531, 0.1014, 0.0574]),
    ("`ahl` *", [0.3615, 0.0784, 0.0064, 0.1906, 0.0958, 0.0584]),
    ("the true map", [0.0000, 0.0000, 0.0000, 0.0104, 0.0104, 0.0102]),
    (BASELINE, [0.3891, 0.0833, 0.0158, 0.2006, 0.1888, 0.1918]),
];

struct Case {
    truth: Map,
    training: Series,
    test: Series,
}

/// How one learner does on one case.
struct Figures {
    weight_error: f64,
    held_out_error: f64,
    seconds: f64,
}

fn run(_: &Output) -> Result<Report> {
    let setup = Setup { scale: Scale::None, ..Setup::default() };
    let mut rows: Vec<(String, Vec<Figures>)> = Vec::new();
    for (size, runs) in CASES {
        let truth = random_map(size, 3.0 / (size - 1) as f64, 1)?;
        let draw =
            |seed| sample(&truth, &setup.settings, Sampling { runs, steps: 3, noise: 0.01, seed });
        let case = Case { training: draw(1)?, test: draw(2)?, truth };
        let mut results = Vec::new();
        let sketch =
            Map::unnamed(case.truth.crisp_lags()?[0].map(|weight| 0.5_f64.copysign(weight))?)?;
        let sketched = Setup {
            prior: Some(Prior { drawn: Drawn::Free, ..Prior::new(sketch) }),
            ..setup.clone()
        };
        for learner in from_data() {
            results.push((format!("`{}`", learner.name()), case.score(learner.as_ref(), &setup)?));
        }
        for learner in from_a_sketch(&case.training) {
            results.push((
                format!("`{}` *", learner.name()),
                case.score(learner.as_ref(), &sketched)?,
            ));
        }
        let trivial = predict(&case.truth, &setup.settings, &case.test, Horizon::OneStep, &[])?
            .overall_errors();
        results.push((
            "the true map".into(),
            Figures { weight_error: 0.0, held_out_error: trivial.map, seconds: 0.0 },
        ));
        results.push((
            BASELINE.into(),
            Figures {
                weight_error: weight_error(&Map::unnamed(Matrix::sparse(size, [])?)?, &case.truth)?,
                held_out_error: trivial.last_step,
                seconds: 0.0,
            },
        ));
        rows.resize_with(results.len(), Default::default);
        for ((heading, by_case), (name, figures)) in rows.iter_mut().zip(results) {
            *heading = name;
            by_case.push(figures);
        }
    }

    let mut table =
        "| Learner | Weight error | Held-out error | CPU seconds |\n|---|---|---|---|\n".to_owned();
    let mut claims = Vec::new();
    for (name, figures) in rows {
        let column = |figure: fn(&Figures) -> f64| figures.iter().map(figure).collect::<Vec<_>>();
        let shown = |values: &[f64], decimals| {
            values.iter().map(|value| format!("{value:.decimals$}")).collect::<Vec<_>>().join(" / ")
        };
        let (weights, held_out) =
            (column(|case| case.weight_error), column(|case| case.held_out_error));
        let seconds = shown(&column(|case| case.seconds), 2);
        table +=
            &format!("| {name} | {} | {} | {seconds} |\n", shown(&weights, 4), shown(&held_out, 4));
        let recorded = RECORDED
            .iter()
            .find(|(learner, _)| *learner == name)
            .map_or(&[][..], |(_, errors)| errors);
        let values = [weights, held_out].concat();
        // A search on another processor takes another path.
        claims.push(Claim::new(name, "", Measured::roughly(&values, recorded, 4, 0.3), None));
    }
    Ok(Report { claims, table })
}

fn from_data() -> [Box<dyn Learner>; 31] {
    let budget = Budget { evaluations: Some(15_000), ..Budget::default() };
    [
        Box::new(Ridge::default()),
        Box::new(ElasticNet::LASSO),
        Box::new(ElasticNet::default()),
        Box::new(MinimaxConcave::default()),
        Box::new(AdaptiveLoss::default()),
        Box::new(BayesianRidge),
        Box::new(Pseudoinverse),
        Box::new(BoundedLeastSquares::default()),
        Box::new(MaximumEntropy::default()),
        Box::new(Gradient::default()),
        Box::new(Gradient::adam()),
        Box::new(LevenbergMarquardt::default()),
        Box::new(Search::new(Genetic::default())),
        Box::new(Search::new(DifferentialEvolution::default())),
        Box::new(Search::new(ParticleSwarm::default())),
        Box::new(Search::new(CmaEs)),
        Box::new(Search::new(BeeColony::default())),
        Box::new(Search::new(AntColony::default())),
        Box::new(Search::new(Jaya::default())),
        Box::new(Search::new(Harmony::default())),
        Box::new(Search::new(Glowworms::default())),
        Box::new(Search::new(CatSwarm::default())),
        Box::new(Search::new(MultiAgent::default())),
        Box::new(Search::new(Directional::default())),
        Box::new(Search::new(Memetic::default())),
        Box::new(Search::new(Multitask::default())),
        Box::new(Search::new(Niching::default())),
        Box::new(Search::soga()),
        Box::new(SearchSettings { budget, ..SearchSettings::consonance() }),
        Box::new(Front::default()),
        Box::new(Differential::default()),
    ]
}

/// The Hebbian goal is to keep the first concept near where the first run ends.
fn from_a_sketch(training: &Series) -> [Box<dyn Learner>; 3] {
    let end = training.runs()[0].values[3 * training.width()];
    let goal = |bounds| NamedRange::new(&training.names()[0], bounds);
    let ranges = Bounds::new(end - 0.05, end + 0.05).map(goal).into_iter().collect();
    let goals = Goals { ranges, ..Goals::default() };
    [
        Box::new(Nonsynaptic::default()),
        Box::new(Nonlinear { goals: goals.clone(), ..Nonlinear::default() }),
        Box::new(Active { goals, ..Active::default() }),
    ]
}

impl Case {
    fn score(&self, learner: &dyn Learner, setup: &Setup) -> Result<Figures> {
        let began = ProcessTime::try_now()?;
        let fit = learner.fit(&Problem::new(&self.training, setup)?)?;
        let seconds = began.try_elapsed()?.as_secs_f64();
        let held_out_error = predict(&fit.map, &fit.settings, &self.test, Horizon::OneStep, &[])?
            .overall_errors()
            .map;
        let weight_error = weight_error(&fit.map, &self.truth)?;
        Ok(Figures { weight_error, held_out_error, seconds })
    }
}

/// The mean absolute one, between maps of the same concepts.
pub(super) fn weight_error(found: &Map, truth: &Map) -> Result<f64> {
    let (found, truth, size) = (found.crisp_lags()?[0], truth.crisp_lags()?[0], truth.size());
    let misses = (0..size * size)
        .map(|at| (found.get(at / size, at % size) - truth.get(at / size, at % size)).abs());
    Ok(misses.sum::<f64>() / (size * size) as f64)
}
