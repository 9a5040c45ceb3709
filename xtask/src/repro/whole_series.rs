use anyhow::{Context as _, Result, bail};
use fcm_io::{FrameReader, Input};
use fcm_ml::whole_series::SeriesClustering;
use fcm_tasks::Context;
use fcm_tasks::evaluate::Metrics;
use fcm_tasks::whole_series::{ClusterRequest, SeriesEvaluateRequest, SeriesFitRequest};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "whole-series",
    about: "[Classes and clusters of whole series](whole-series.md), on BasicMotions / GunPoint, under the default settings. Accuracy is\n\
        on the archives' own test series, and then by five folds of their training series alone. The clusters are of both files\n\
        together, and never see the classes. GunPoint's clusters do not follow its classes. No figure here is a published one;\n\
        our own trial in NumPy, with one map of eight concepts, had indices of 1.00 / 0.18. The defaults were developed with these\n\
        two sets at hand, so expect less elsewhere.",
    is_quick: false,
    run,
};

/// Each with its number of classes.
const DATA: [(&str, usize); 2] = [("BasicMotions", 4), ("GunPoint", 2)];

/// The recorded accuracies on the test series, and in cross-validation.
const MODELS: [(&str, [[f64; 2]; 2]); 6] = [
    ("map-weights", [[1.0, 0.973], [1.0, 0.98]]),
    ("nearest-map", [[1.0, 0.973], [1.0, 0.96]]),
    ("class-maps", [[1.0, 0.8], [1.0, 0.82]]),
    ("series-maps", [[1.0, 0.933], [1.0, 0.96]]),
    ("nearest-series", [[0.6, 0.913], [0.55, 0.92]]),
    ("majority", [[0.25, 0.493], [0.25, 0.52]]),
];

/// The recorded indices by maps and by values, and the number of clusters: left free, and at most the classes'.
const CLUSTERS: [[[f64; 2]; 3]; 2] =
    [[[1.0, 0.2], [0.12, 0.15], [4.0, 8.0]], [[1.0, -0.01], [0.16, -0.01], [4.0, 2.0]]];

fn run(_: &Output) -> Result<Report> {
    let folder = crate::fetch::run("series-classes")?.join("series-classes");
    let read =
        |name: &str, part: &str| std::fs::read_to_string(folder.join(format!("{name}_{part}.ts")));
    let (mut accuracies, mut indices) = (Vec::new(), Vec::new());
    for (name, classes) in DATA {
        let (training, test) = (read(name, "TRAIN")?, read(name, "TEST")?);
        accuracies.push([accuracy(&training, Some(&test))?, accuracy(&training, None)?]);
        let both = training + "\n" + test.split_once("@data").context("a .ts file has @data")?.1;
        indices.push([agreement(&both, None)?, agreement(&both, Some(classes))?]);
    }
    let mut claims = Vec::new();
    for (split, what) in ["Test series", "Folds"].into_iter().enumerate() {
        for (at, (model, recorded)) in MODELS.iter().enumerate() {
            let ours: Vec<_> = accuracies.iter().map(|found| found[split][at]).collect();
            claims.push(Claim::new(
                format!("{what}: `{model}`"),
                "",
                Measured::exact(&ours, &recorded[split], 3),
                None,
            ));
        }
    }
    for (limit, what) in
        ["As many clusters as are found", "No more clusters than classes"].into_iter().enumerate()
    {
        let figures = [
            ("adjusted Rand index", 2),
            ("the same by Euclidean distance", 2),
            ("their number", 0),
        ];
        for (at, (figure, decimals)) in figures.into_iter().enumerate() {
            let ours: Vec<_> = indices.iter().map(|found| found[limit][at]).collect();
            let ours = Measured::exact(&ours, &CLUSTERS[limit][at], decimals);
            claims.push(Claim::new(format!("{what}: {figure}"), "", ours, None));
        }
    }
    Ok(claims.into())
}

fn open(text: &str) -> Result<FrameReader> {
    Ok(FrameReader::open(Input::from_bytes("series.ts", text), None)?)
}

/// Of each of the models.
fn accuracy(training: &str, test: Option<&str>) -> Result<Vec<f64>> {
    let request = SeriesEvaluateRequest {
        training: SeriesFitRequest { target: "class".into(), ..SeriesFitRequest::default() },
        folds: None,
        baselines: MODELS.map(|(name, _)| name.to_owned()).to_vec(),
    };
    let test = test.map(open).transpose()?.map(Into::into);
    let found = request.run(open(training)?.into(), test, &mut Context::default())?;
    let of_model = |(name, _): &(&str, _)| match found
        .scores
        .iter()
        .find(|score| score.model == *name)
        .map(|score| score.metrics)
    {
        Some(Metrics::Classes { accuracy, .. }) => Ok(accuracy),
        _ => bail!("{name} has no accuracy"),
    };
    MODELS.iter().map(of_model).collect()
}

fn agreement(series: &str, clusters: Option<usize>) -> Result<[f64; 3]> {
    let clustering = SeriesClustering { clusters, ..SeriesClustering::default() };
    let request =
        ClusterRequest { target: Some("class".into()), clustering, ..ClusterRequest::default() };
    let found = request.run(open(series)?, &mut Context::default())?;
    let indices = found.agreement.context("the classes were named")?;
    Ok([indices.by_maps, indices.by_values, found.clusters.len() as f64])
}
