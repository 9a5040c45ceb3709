use anyhow::Result;
use fcm_data::observer::unwatched;
use fcm_data::{Random, Samples};
use fcm_ml::bias::{Bias, Feature, Probe};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "bias",
    about: "[The bias map](bias.md) on 1,000 generated tables of 200 rows, each with a protected column and five others, all standard normal.\n\
        In one version all are independent, and in the other one column is a proxy, with a correlation of 0.4. Scores are means,\n\
        as they are / with the protected column shuffled. An independent column's score rises too once there is a proxy, so only\n\
        the association tells which column that is.",
    is_quick: false,
    run,
};

const TABLES: u64 = 1000;
const COLUMNS: usize = 6;

fn run(_: &Output) -> Result<Report> {
    let probes =
        |correlation| (0..TABLES).map(|seed| probe(correlation, seed)).collect::<Result<Vec<_>>>();
    let (independent, tied) = (probes(0.0)?, probes(0.4)?);
    let mean = |all: &[Probe], figure: &dyn Fn(&Probe) -> f64| {
        all.iter().map(figure).sum::<f64>() / all.len() as f64
    };
    let score = |what: &str, all: &[Probe], start: usize, recorded: [f64; 2]| {
        let ours = [
            mean(all, &|found| found.scores[start].value),
            mean(all, &|found| found.scores[start].shuffled),
        ];
        Claim::new(format!("Score from {what}"), "", Measured::exact(&ours, &recorded, 3), None)
    };
    let share = |what: &str, all: &[Probe], columns: std::ops::Range<usize>, recorded: f64| {
        let stands_out = |found: &Probe| {
            f64::from(found.edges[columns.clone()].iter().flatten().any(|edge| edge.p <= 0.05))
        };
        let ours = Measured::percentages(&[100.0 * mean(all, &stands_out)], &[recorded]);
        Claim::new(format!("Percentage of tables in which {what}"), "", ours, None)
    };
    let claims = vec![
        score("a column, where all are independent", &independent, 1, [0.217, 0.214]),
        score("the proxy", &tied, 0, [0.472, 0.214]),
        score("an independent column beside the proxy", &tied, 1, [0.382, 0.214]),
        share("the proxy's association stands out", &tied, 1..2, 99.9),
        share("another column's does, beside the proxy", &tied, 2..COLUMNS, 5.1),
        share("any column's does, where all are independent", &independent, 1..COLUMNS, 5.3),
    ];
    Ok(claims.into())
}

/// Column 0 is protected, and column 1 has this correlation with it. The starts are columns 1 and 2.
fn probe(correlation: f64, seed: u64) -> Result<Probe> {
    let mut random = Random::new(seed);
    let mut rows = Samples::from_fn(200, COLUMNS, |_, _| random.normal());
    for row in rows.rows_mut() {
        row[1] = correlation * row[0] + (1.0 - correlation * correlation).sqrt() * row[1];
    }
    let features: Vec<_> =
        (0..COLUMNS).map(|at| Feature::Numbers(rows.column(at).collect())).collect();
    let starts = [1, 2].map(|column| (0..COLUMNS).map(|at| f64::from(at == column)).collect());
    Ok(Bias::default().fit(&features)?.probe(0, &starts, unwatched())?)
}
