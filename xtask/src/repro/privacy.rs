use anyhow::{Context, Result};
use fcm_core::Matrix;
use fcm_data::ranking::auroc;
use fcm_learn::federation::{Blocks, Privacy, Summing, Terms, Total};
use fcm_learn::regression::Ridge;
use fcm_learn::synthetic::{Sampling, map_with_causes, sample};
use fcm_learn::{ConceptRange, Series, Setup};

use super::claim::{Claim, Measured};
use super::dream4::{edge_cases, network};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "privacy",
    about: "What differential privacy costs. Each figure is the AUROC of the edges, ranked by standardised weight, without noise /\n\
        at ε = 1 / 3 / 8, with δ = 1e-6 and one site. Chance is 0.5. It is the mean of five maps and four draws of noise.\n\
        In a generated map each concept has three causes, and a person is a run of three steps from a random start, which is\n\
        the best case. In DREAM4 a person is one of its five or ten runs, and **nothing is learned at any of these ε**; its last rows\n\
        repeat the runs. The noise comes from the operating system, so the figures vary a little from run to run.",
    is_quick: false,
    run,
};

const EPSILONS: [f64; 3] = [1.0, 3.0, 8.0];
const DRAWS: usize = 4;

/// Concepts, people, and the recorded figures.
const GENERATED: [(usize, usize, [f64; 4]); 9] = [
    (10, 100, [1.00, 0.50, 0.53, 0.65]),
    (10, 1000, [1.00, 0.80, 0.98, 1.00]),
    (10, 10_000, [1.00, 1.00, 1.00, 1.00]),
    (20, 100, [1.00, 0.51, 0.52, 0.57]),
    (20, 1000, [1.00, 0.67, 0.92, 0.99]),
    (20, 10_000, [1.00, 1.00, 1.00, 1.00]),
    (50, 100, [1.00, 0.50, 0.50, 0.52]),
    (50, 1000, [1.00, 0.56, 0.73, 0.95]),
    (50, 10_000, [1.00, 0.99, 1.00, 1.00]),
];
const DREAM4: [(usize, usize, [f64; 4]); 4] = [
    (10, 5, [0.80, 0.51, 0.47, 0.47]),
    (100, 10, [0.72, 0.50, 0.50, 0.50]),
    (10, 1000, [0.79, 0.61, 0.67, 0.73]),
    (10, 10_000, [0.79, 0.76, 0.78, 0.78]),
];

fn run(_: &Output) -> Result<Report> {
    let (folder, mut claims) = (crate::fetch::run("dream4")?.join("dream4"), Vec::new());
    for (size, people, recorded) in GENERATED {
        let case = |seed| {
            let map = map_with_causes(size, 3, seed)?;
            let series = sample(
                &map,
                &Setup::default().settings,
                Sampling { runs: people, steps: 3, noise: 0.01, seed },
            )?;
            Ok((series, map.crisp_lags()?[0].clone()))
        };
        claims.push(claim(format!("{size} concepts, {people} people"), case, recorded)?);
    }
    for (size, people, recorded) in DREAM4 {
        let case = |number| {
            let (series, truth) = network(&folder, size, number as usize)?;
            let runs = series.runs().iter().cycle().take(people).cloned().collect();
            Ok((Series::new(series.names().to_vec(), runs)?, truth))
        };
        claims.push(claim(format!("DREAM4, {size} genes, {people} people"), case, recorded)?);
    }
    Ok(claims.into())
}

fn claim(
    what: String,
    case: impl Fn(u64) -> Result<(Series, Matrix)>,
    recorded: [f64; 4],
) -> Result<Claim> {
    let mut means = [0.0; 4];
    for number in 1..=5 {
        let (series, truth) = case(number)?;
        let ranges =
            series.names().iter().map(|name| ConceptRange::new(name, [0.0, 1.0])).collect();
        let plain = Terms::new(ranges);
        for (mean, privacy) in
            means.iter_mut().zip([None].into_iter().chain(EPSILONS.map(Privacy::new).map(Some)))
        {
            let (terms, draws) =
                (Terms { privacy, ..plain.clone() }, if privacy.is_some() { DRAWS } else { 1 });
            let summing = Summing::of(&series, &terms)?;
            for _ in 0..draws {
                let summary = summing
                    .clone()
                    .finish(Blocks { may_reveal: true, ..Blocks::default() }, None)?
                    .0;
                let joint = Total::of(&[(what.clone(), summary)])?
                    .learn(&Setup { holdout: 0.0, ..terms.setup()? }, &Ridge::default())?;
                *mean += auroc(&edge_cases(&joint.fit.strengths[0], &truth))
                    .context("the map has no edge")?
                    / (5 * draws) as f64;
            }
        }
    }
    Ok(Claim::new(what, "", Measured::within(&means, &recorded, 2, 0.1), None))
}
