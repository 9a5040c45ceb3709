use std::path::Path;

use anyhow::{Context, Result};
use fcm_core::Matrix;
use fcm_data::Series;
use fcm_data::ranking::{auroc, average_precision};
use fcm_io::{Input, SeriesOptions, TableReader, read_series};
use fcm_learn::flow::liang_kleeman;
use fcm_learn::regression::{ElasticNet, Pseudoinverse, Ridge};
use fcm_learn::{Learner, Problem, Setup};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "dream4",
    about: "Recovering the gene networks of the DREAM4 in-silico challenge (Marbach and others, 2009) from their\n\
        time series alone, with one setting for both sizes. Each figure is AUROC / AUPR, as the mean of five\n\
        networks and without self-edges. Regressions rank the edges by standardised weight, before pruning.\n\
        The default's recipe was chosen with these networks in view, so expect a little less elsewhere.",
    is_quick: true,
    run,
};

const ROWS_IN_A_RUN: usize = 21;

type Ranking = fn(&Problem) -> fcm_learn::Result<Vec<Matrix>>;

/// Each with its recorded figures at both sizes.
const RANKINGS: [(&str, Ranking, [[f64; 2]; 2]); 5] = [
    (
        "the default, `ridge`",
        |problem| Ok(Ridge::default().fit(problem)?.strengths),
        [[0.799, 0.584], [0.718, 0.108]],
    ),
    (
        "`lasso`",
        |problem| Ok(ElasticNet::LASSO.fit(problem)?.strengths),
        [[0.732, 0.501], [0.616, 0.124]],
    ),
    (
        "`pseudoinverse`",
        |problem| Ok(Pseudoinverse.fit(problem)?.strengths),
        [[0.786, 0.583], [0.585, 0.031]],
    ),
    (
        "Liang-Kleeman scores",
        |problem| Ok(liang_kleeman(problem)?.scores),
        [[0.784, 0.593], [0.580, 0.052]],
    ),
    (
        "no ranking",
        |problem| Ok(vec![Matrix::sparse(problem.size(), [])?]),
        [[0.5, 0.158], [0.5, 0.021]],
    ),
];

fn run(_: &Output) -> Result<Report> {
    let (folder, mut claims) = (crate::fetch::run("dream4")?.join("dream4"), Vec::new());
    for (at, size) in [10, 100].into_iter().enumerate() {
        let networks =
            (1..=5).map(|number| network(&folder, size, number)).collect::<Result<Vec<_>>>()?;
        for (name, rank, recorded) in RANKINGS {
            let mut means = [0.0; 2];
            for (series, truth) in &networks {
                let cases = edge_cases(&rank(&Problem::new(series, &Setup::default())?)?[0], truth);
                for (mean, area) in means.iter_mut().zip([auroc(&cases), average_precision(&cases)])
                {
                    *mean += area.context("the network has no edge")? / 5.0;
                }
            }
            let ours = Measured::within(&means, &recorded[at], 3, 0.002);
            claims.push(Claim::new(format!("{size} genes, {name}"), "", ours, None));
        }
    }
    Ok(claims.into())
}

/// Its runs, and its true edges.
pub(super) fn network(folder: &Path, size: usize, number: usize) -> Result<(Series, Matrix)> {
    let open =
        |part: &str| Input::open(&folder.join(format!("insilico_size{size}_{number}_{part}.tsv")));
    // The files stack their runs, and mark no beginning.
    let stacked = read_series([open("timeseries")], &SeriesOptions::default())?.series;
    let runs = stacked.runs()[0].values.chunks(ROWS_IN_A_RUN * size).map(<[f64]>::to_vec);
    let series = Series::from_runs(stacked.names(), runs)?;
    let mut edges = Vec::new();
    for row in TableReader::open(open("goldstandard")?, None)?.into_table()?.rows() {
        let gene = |column| {
            series.names().iter().position(|name| name == row.text(column)).context("unknown gene")
        };
        edges.push((gene(0)?, gene(1)?, row.text(2).parse()?));
    }
    Ok((series, Matrix::sparse(size, edges)?))
}

/// For each pair of different concepts, the magnitude of its score and whether it has an edge.
pub(super) fn edge_cases(scores: &Matrix, truth: &Matrix) -> Vec<(f64, bool)> {
    let size = truth.size();
    let pairs = (0..size * size).map(|cell| (cell / size, cell % size)).filter(|(a, b)| a != b);
    pairs.map(|(a, b)| (scores.get(a, b).abs(), truth.get(a, b) != 0.0)).collect()
}
