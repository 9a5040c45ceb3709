//! Oversampling, unlabelled rows and boosting, each beside its plain form.

use anyhow::Result;
use fcm_data::model::Folds;
use fcm_data::numeric::Confusion;
use fcm_efs::learners::Sasyno;
use fcm_ml::{Dataset, Estimator};
use rayon::prelude::*;

use super::classifiers::{estimator, load, mean_of_folds};
use super::grid::Grid;
use super::{Experiment, Output, Report};

pub const OVERSAMPLING: Experiment = Experiment {
    name: "oversampling",
    about: "SASYNO on three sets with rare classes, in the folds of [classifiers](#classifiers). Only each fold's training\n\
        rows are oversampled. Balanced accuracy is the mean of the classes' recalls, and it is bought with plain accuracy.",
    is_quick: false,
    run: oversampling,
};

pub const PROTOTYPES: Experiment = Experiment {
    name: "sofis-variants",
    about: "Accuracy of boosted and semi-supervised SOFIS, in the folds of [classifiers](#classifiers). In the lower rows\n\
        a tenth of each fold's training rows keep their labels. The test rows are never among the unlabelled ones. The\n\
        settings are those of the authors' programs, which were not run, and the review gives no figures.",
    is_quick: false,
    run: prototypes,
};

/// An estimator that is told the classes of a tenth of its rows, and may see the features of the rest.
#[derive(Debug)]
struct FewLabels<E> {
    estimator: E,
    sees_the_rest: bool,
}

impl<E: Estimator> Estimator for FewLabels<E> {
    type Model = E::Model;

    fn fit(&self, data: &Dataset) -> fcm_data::Result<E::Model> {
        let (rest, labelled) = Folds::stratified(data.targets(), 10, None).split(0);
        let rest = self.sees_the_rest.then(|| data.features().pick(&rest));
        self.estimator.fit(&data.pick(&labelled)?.with_unlabelled(rest)?)
    }
}

fn oversampling(_: &Output) -> Result<Report> {
    let sets = load_all(&["yeast", "page-blocks", "bank"])?;
    let headings = ["yeast, balanced", "page-blocks, balanced", "bank, balanced"];
    let columns: Vec<_> = headings.iter().flat_map(|&name| [(name, 3), ("plain", 3)]).collect();
    let mut grid = Grid::new(OVERSAMPLING.name, "Model", &columns);
    let measures = [Confusion::balanced_accuracy, Confusion::accuracy];
    for name in ["boosted-rules", "knn", "lda", "tree"] {
        grid.push(format!("`{name}`"), scores(&estimator(name)?, &sets, measures)?);
        let balanced = estimator(name)?.oversampled(Sasyno::default());
        grid.push(format!("`{name} --oversample`"), scores(&balanced, &sets, measures)?);
    }
    grid.push("majority class", scores(&estimator("trivial")?, &sets, measures)?);
    Ok(grid.into())
}

fn prototypes(_: &Output) -> Result<Report> {
    let names = ["vehicle", "mfeat-morphological", "segment", "banana", "optdigits"];
    let sets = load_all(&names)?;
    let accuracy: [fn(&Confusion) -> f64; 1] = [Confusion::accuracy];
    let mut grid = Grid::new(PROTOTYPES.name, "Model", &names.map(|name| (name, 3)));
    for (name, model) in [
        ("`fwadaboost`", "fwadaboost"),
        ("`fwadaboost`, one member", "fwadaboost members=1"),
        ("`sofis`", "sofis"),
        ("`knn`", "knn"),
    ] {
        grid.push(name, scores(&estimator(model)?, &sets, accuracy)?);
    }
    for (name, model, sees_the_rest) in [
        ("a tenth labelled: `s3ofis`", "s3ofis", true),
        ("a tenth labelled: `s3ofis` without the other rows", "s3ofis", false),
        ("a tenth labelled: `sofis`", "sofis", false),
    ] {
        let method = FewLabels { estimator: estimator(model)?, sees_the_rest };
        grid.push(name, scores(&method, &sets, accuracy)?);
    }
    grid.push("majority class", scores(&estimator("trivial")?, &sets, accuracy)?);
    Ok(grid.into())
}

fn load_all(names: &[&str]) -> Result<Vec<Dataset>> {
    names.iter().map(|name| load(name)).collect()
}

/// Each measure on each set.
fn scores<const N: usize>(
    method: &impl Estimator,
    sets: &[Dataset],
    measures: [fn(&Confusion) -> f64; N],
) -> Result<Vec<f64>> {
    let each = sets.par_iter().map(|data| mean_of_folds(method, data, measures));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}
