use anyhow::Result;
use fcm_data::Scaler;
use fcm_data::model::Folds;
use fcm_data::numeric::Errors;
use fcm_ml::{Dataset, Estimator, Predictor, Samples, Targets};

use super::claim::{Claim, Measured};
use super::classifiers::estimator;
use super::{Experiment, Output, Report, numbers};

pub const EXPERIMENT: Experiment = Experiment {
    name: "regressors",
    about: "RMSE on the multi-target sets enb / jura / wq of the Mulan collection, as the mean of five folds: row r is\n\
        in fold r mod 5. Targets count on a scale where the training rows run from 0.1 to 0.9. On the same folds,\n\
        the `fcm-mp` package has 0.0651 / 0.0862 / 0.2000, and a random forest 0.0296 / 0.0860 / 0.1862.\n\
        These sets were among those on which the default's settings were chosen.",
    is_quick: false,
    run,
};

const SETS: [(&str, usize); 3] = [("enb", 2), ("jura", 3), ("wq", 14)];

fn run(_: &Output) -> Result<Report> {
    let (folder, mut sets) = (crate::fetch::run("regression")?.join("regression"), Vec::new());
    for (name, targets) in SETS {
        let all = numbers(&folder.join(format!("{name}.arff")))?;
        let (features, values) = all.view().split_at_col(all.width() - targets);
        sets.push(Dataset::new(
            Samples::from_view(features),
            Targets::Values(Samples::from_view(values)),
        )?);
    }
    let methods = [
        ("`boosted-rules`, the default", estimator("boosted-rules")?, [0.0208, 0.0805, 0.1862]),
        ("`rltcn`", estimator("rltcn")?, [0.0288, 0.0860, 0.1925]),
        ("`ltcn`", estimator("ltcn")?, [0.0650, 0.0869, 0.1972]),
        ("`fcm-mp`", estimator("fcm-mp")?, [0.0651, 0.0862, 0.2000]),
        ("`svm-fcm`", estimator("svm-fcm")?, [0.0672, 0.0869, 0.2146]),
        ("`linear`", estimator("linear")?, [0.0661, 0.0879, 0.1974]),
        ("`knn`", estimator("knn")?, [0.0521, 0.0909, 0.1904]),
        ("`tree`", estimator("tree")?, [0.0344, 0.1163, 0.2154]),
        ("the mean", estimator("trivial")?, [0.2116, 0.1387, 0.2086]),
    ];
    let mut claims = Vec::new();
    for (name, method, recorded) in methods {
        let errors = sets.iter().map(|data| rmse(&method, data)).collect::<Result<Vec<_>>>()?;
        // LTCN's descent ends elsewhere on another processor.
        let share = if name == "`ltcn`" { 0.15 } else { 0.02 };
        claims.push(Claim::new(name, "", Measured::roughly(&errors, &recorded, 4, share), None));
    }
    Ok(claims.into())
}

fn rmse(method: &impl Estimator, data: &Dataset) -> Result<f64> {
    let (folds, mut sum) = (Folds::stratified(data.targets(), 5, None), 0.0);
    for fold in 0..folds.count() {
        let (training, test) = folds.split(fold);
        let (training, test) = (data.pick(&training)?, data.pick(&test)?);
        let scaler = Scaler::min_max(&training.outputs(), [0.1, 0.9]);
        let [truth, predicted] = [test.outputs(), method.fit(&training)?.predict(test.features())?]
            .map(|rows| scaler.scaled(&rows));
        sum += Errors::of(truth.values().iter().copied().zip(predicted.values().iter().copied()))
            .rmse();
    }
    Ok(sum / folds.count() as f64)
}
