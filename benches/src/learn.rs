//! Learning a large map beside scikit-learn, and a small one by each metaheuristic.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use fcm_core::Settings;
use fcm_core::activation::Sigmoid;
use fcm_core::rule::Extended;
use fcm_learn::optimise::{BeeColony, CmaEs, DifferentialEvolution, Genetic, ParticleSwarm};
use fcm_learn::regression::{ElasticNet, Ridge};
use fcm_learn::search::Search;
use fcm_learn::synthetic::{Sampling, random_map, sample};
use fcm_learn::{Constraints, Horizon, Learner, Problem, Scale, Series, Setup, predict};

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const CONCEPTS: usize = 1000;
const SAMPLING: Sampling = Sampling { runs: 1000, steps: 4, noise: 0.01, seed: 1 };

pub fn regressions(peers: &Peers) -> Result<()> {
    let (folder, setup) = (tempfile::tempdir()?, Setup::default());
    let series = sample(&random_map(CONCEPTS, 0.01, 1)?, &setup.settings, SAMPLING)?;
    let (binary, text) = (folder.path().join("series.f64"), folder.path().join("series.csv"));
    fs::write(
        &binary,
        series.rows().flatten().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    write_csv(&series, &text)?;

    let cases: [(_, &dyn Learner, _); 4] = [
        ("ridge, given penalty", &Ridge { penalty: Some(0.03), prunes: false }, "ridge"),
        ("ridge, the default", &Ridge::default(), "ridge-chosen"),
        ("lasso, given penalty", &ElasticNet { penalty: Some(0.01), ..ElasticNet::LASSO }, "lasso"),
        ("lasso, chosen penalty", &ElasticNet::LASSO, "lasso-chosen"),
    ];
    print_header(
        "1,000 concepts from 5,000 rows, one thread",
        &["Method", "fcm, s", "scikit-learn, s", "Speed-up"],
    );
    for (name, learner, peer) in cases {
        let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
        for _ in (0..ROUNDS).take(if peer == "lasso-chosen" { 1 } else { ROUNDS }) {
            let (seconds, fit) = best_time(1, || learner.fit(&Problem::new(&series, &setup)?))?;
            // The peer gets the penalties that we tried, so both search alike.
            let tried = fit
                .validation
                .iter()
                .map(|trial| trial.penalty)
                .chain(fit.penalty.filter(|_| fit.validation.is_empty()));
            let fixed = [
                peer.to_owned(),
                binary.display().to_string(),
                CONCEPTS.to_string(),
                (SAMPLING.steps + 1).to_string(),
            ];
            ours = ours.min(seconds);
            theirs = theirs.min(
                peers
                    .run(
                        "learn.py",
                        fixed.into_iter().chain(tried.map(|penalty| penalty.to_string())),
                    )?
                    .parse()?,
            );
        }
        println!("| {name} | {ours:.2} | {theirs:.2} | {:.2}× |", theirs / ours);
    }

    print_header(
        "`fcm learn` on the same rows as CSV, with its held-out test, all cores",
        &["Method", "Seconds", "Peak MB"],
    );
    let [text, output] =
        [text, folder.path().join("map.json")].map(|path| path.display().to_string());
    for method in ["ridge", "lasso"] {
        let [seconds, peak, _] =
            peers.measure_fcm(&["learn", &text, "-o", &output, "--method", method])?;
        println!("| {method} | {seconds:.1} | {:.0} |", peak / 1e6);
    }
    Ok(())
}

pub fn searches() -> Result<()> {
    let setup = Setup {
        settings: Settings::new(Extended::default(), Sigmoid::new(1.0)),
        constraints: Constraints::default().within(1.0),
        horizon: Horizon::FreeRunning,
        scale: Scale::None,
        has_bias: false,
        ..Setup::default()
    };
    let sampling = Sampling { runs: 1, steps: 10, noise: 0.0, seed: 1 };
    let series = sample(&random_map(10, 0.4, 1)?, &setup.settings, sampling)?;
    let problem = Problem::new(&series, &setup)?;
    print_header(
        "One free run of 10 concepts and 10 steps, one thread",
        &["Method", "ms", "RMSE", "RMSE of standing still"],
    );
    for search in [
        Search::new(Genetic::default()),
        Search::new(DifferentialEvolution::default()),
        Search::new(ParticleSwarm::default()),
        Search::new(CmaEs),
        Search::new(BeeColony::default()),
    ] {
        let (seconds, fit) = best_time(1, || search.fit(&problem))?;
        let fcm_learn::Rmse { map: ours, last_step: trivial } =
            predict(&fit.map, &fit.settings, &series, setup.horizon, &[])?.overall_errors();
        println!("| {} | {:.0} | {ours:.5} | {trivial:.2} |", search.name(), 1e3 * seconds);
    }
    Ok(())
}

fn write_csv(series: &Series, path: &Path) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "run,C{}", series.names().join(",C"))?;
    for (at, row) in series.rows().enumerate() {
        let cells: Vec<_> = row.iter().map(|value| format!("{value:.6}")).collect();
        writeln!(out, "{},{}", at / (SAMPLING.steps + 1), cells.join(","))?;
    }
    Ok(out.flush()?)
}
