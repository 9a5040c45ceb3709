use std::sync::LazyLock;

use anyhow::{Context, Result};
use fcm_data::model::Folds;
use fcm_data::numeric::Confusion;
use fcm_ml::{Dataset, Estimator, Predictor, Rltcn, Samples};
use fcm_tasks::Registry;
use fcm_tasks::registry::AnyEstimator;
use rayon::prelude::*;

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report, numbers};

pub const EXPERIMENT: Experiment = Experiment {
    name: "classifiers",
    about: "Accuracy on the 12 data sets that come with the `ltcn` package, as the mean of five stratified folds: the\n\
        r-th row of each class is in fold r mod 5. The default's settings were chosen on other tables. Those of `rltcn`\n\
        were chosen with these sets in view, so expect a little less elsewhere. On the same folds, the package\n\
        averages 0.784 (0.846 with its pseudoinverse), and scikit-learn 1.9's untuned Gaussian SVM and random\n\
        forest 0.846 and 0.860.",
    is_quick: false,
    run,
};

pub(super) const SETS: [&str; 12] = [
    "vehicle",
    "yeast",
    "banana",
    "mfeat-morphological",
    "segment",
    "page-blocks",
    "wine-quality-white",
    "bank",
    "pendigits",
    "waveform",
    "spambase",
    "optdigits",
];

/// Each with its recorded mean.
fn methods() -> Result<[(&'static str, AnyEstimator<'static>, f64); 16]> {
    Ok([
        ("`boosted-rules`, the default", estimator("boosted-rules")?, 0.8630),
        ("`rltcn`", estimator("rltcn")?, 0.8460),
        ("`rltcn --hidden 300`", estimator("rltcn hidden=300")?, 0.8573),
        ("`rltcn --package`", estimator("rltcn preset=package")?, 0.7844),
        ("`szwed`", estimator("szwed")?, 0.8407),
        ("`frcn`", estimator("frcn")?, 0.8304),
        ("`class-per-output`", estimator("class-per-output")?, 0.7675),
        ("`thresholds`", estimator("thresholds")?, 0.5653),
        ("`svm-fcm`", estimator("svm-fcm")?, 0.8127),
        ("`correlation-map`", estimator("correlation-map")?, 0.6314),
        ("`linear-svm`", estimator("linear-svm")?, 0.8117),
        ("`kernel-svm`", estimator("kernel-svm")?, 0.8451),
        ("`knn`", estimator("knn")?, 0.8409),
        ("`lda`", estimator("lda")?, 0.7943),
        ("`tree`", estimator("tree")?, 0.8152),
        ("majority class", estimator("trivial")?, 0.3953),
    ])
}

/// A built-in estimator, from its name and any settings, as in `knn k=3`.
pub(super) fn estimator(words: &str) -> Result<AnyEstimator<'static>> {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::built_in);
    let (name, settings) = words.split_once(' ').unwrap_or((words, ""));
    let pairs = settings.split(' ').filter_map(|pair| pair.split_once('='));
    let params = pairs.map(|(setting, value)| (setting.into(), value.into())).collect();
    Ok(REGISTRY.estimator(name, &params)?)
}

fn run(_: &Output) -> Result<Report> {
    let sets = SETS.iter().map(|name| load(name)).collect::<Result<Vec<_>>>()?;
    let headings = SETS.map(|name| name.split('-').next().unwrap_or(name)).join(" | ");
    let mut table = format!("| Model | Mean | {headings} |\n|---|{}\n", "---:|".repeat(13));
    let mut claims = Vec::new();
    for (name, method, recorded) in methods()? {
        let each =
            sets.par_iter().map(|data| accuracy(&method, data)).collect::<Result<Vec<_>>>()?;
        let mean = each.iter().sum::<f64>() / each.len() as f64;
        table += &format!(
            "| {name} | **{mean:.3}** |{}\n",
            each.iter().map(|accuracy| format!(" {accuracy:.3} |")).collect::<String>()
        );
        claims.push(Claim::new(name, "", Measured::within(&[mean], &[recorded], 4, 0.003), None));
    }
    let change =
        sets.iter().map(sensitivity).collect::<Result<Vec<_>>>()?.into_iter().fold(0.0, f64::max);
    table += &format!(
        "\nMoving every training and test value by up to 1e-9 moves no score of `rltcn` by more than {change:.0e}.\n"
    );
    claims.push(Claim::new(
        "The largest change of a score",
        "",
        Measured::within(&[change], &[0.0], 7, 1e-5),
        None,
    ));
    Ok(Report { claims, table })
}

/// A table without a header, whose last column is the class.
pub(super) fn load(name: &str) -> Result<Dataset> {
    labelled(&format!("classification/{name}.csv"))
}

/// A file of the manifest, whose last column of numbers is the class.
pub(super) fn labelled(name: &str) -> Result<Dataset> {
    let path = &crate::fetch::run(name)?.join(name);
    let all = numbers(path)?;
    let mut names: Vec<_> = all.column(all.width() - 1).collect();
    names.sort_by(f64::total_cmp);
    names.dedup();
    let labels = all
        .column(all.width() - 1)
        .map(|label| names.partition_point(|&name| name < label))
        .collect();
    Ok(Dataset::classes(Samples::from_view(all.view().subcols(0, all.width() - 1)), labels)?)
}

pub(super) fn accuracy(method: &impl Estimator, data: &Dataset) -> Result<f64> {
    Ok(mean_of_folds(method, data, [Confusion::accuracy])?[0])
}

/// Each measure's mean over five stratified folds.
pub(super) fn mean_of_folds<const N: usize>(
    method: &impl Estimator,
    data: &Dataset,
    measures: [fn(&Confusion) -> f64; N],
) -> Result<[f64; N]> {
    let (folds, labels, mut sums) = (
        Folds::stratified(data.targets(), 5, None),
        data.labels().context("no classes")?,
        [0.0; N],
    );
    for fold in 0..folds.count() {
        let (training, test) = folds.split(fold);
        let predicted =
            method.fit(&data.pick(&training)?)?.classify(&data.features().pick(&test))?;
        let confusion = Confusion::of(test.iter().map(|&row| labels[row]).zip(predicted));
        sums.iter_mut().zip(measures).for_each(|(sum, measure)| *sum += measure(&confusion));
    }
    Ok(sums.map(|sum| sum / folds.count() as f64))
}

fn sensitivity(data: &Dataset) -> Result<f64> {
    let (features, mut random) = (data.features(), fcm_learn::optimise::Random::new(1));
    let moved = Samples::from_fn(features.len(), features.width(), |row, at| {
        features.row(row)[at] + 1e-9 * random.signed()
    });
    let scores = |data: &Dataset| Rltcn::default().fit(data)?.predict(data.features());
    let (before, after) = (scores(data)?, scores(&data.with_features(moved)?)?);
    Ok(before.values().iter().zip(after.values()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max))
}
