use anyhow::Result;
use fcm_data::model::Folds;
use fcm_efs::evolutionary::{Evolutionary, ParetoPoint};
use fcm_efs::{Dataset, Samples};

use super::grid::Grid;
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "linguistic-rules",
    about: "Accuracy and the mean number of rules over five stratified folds, for the genetic classifier and for Wang and Mendel's\n\
        method alone, both with three terms for each input. The rules include the faint one that always fires. On iris, from\n\
        linfa-datasets, they are capped at six; elsewhere at the default of 15. Iris's front of error against rules is left in\n\
        the experiment's folder. These few rules are for reading: [the default classifier](#classifiers) is more accurate.",
    is_quick: false,
    run,
};

fn run(output: &Output) -> Result<Report> {
    let iris = linfa_datasets::iris();
    let features = Samples::from_fn(iris.records.nrows(), 4, |row, at| iris.records[(row, at)]);
    let iris = Dataset::classes(features, iris.targets.to_vec())?
        .named(iris.feature_names().to_vec(), vec!["species".into()])?;
    let front = Evolutionary::default().front(&iris)?;
    output.write(
        "iris-front.txt",
        &front
            .iter()
            .map(|ParetoPoint { rules, error }| {
                format!("# Training error {error:.3}\n{rules:.3}\n")
            })
            .collect::<String>(),
    )?;

    let mut grid = Grid::new(
        EXPERIMENT.name,
        "Set",
        &[("`genetic`", 3), ("Rules", 0), ("`wang-mendel`", 3), ("Rules", 0), ("Majority", 3)],
    );
    grid.push("iris", figures(&iris, &Evolutionary { max_rules: 6, ..Evolutionary::default() })?);
    for name in super::classifiers::SETS {
        grid.push(name, figures(&super::classifiers::load(name)?, &Evolutionary::default())?);
    }
    Ok(grid.into())
}

fn figures(data: &Dataset, genetic: &Evolutionary) -> Result<[f64; 5]> {
    let (folds, labels, mut sums) =
        (Folds::stratified(data.targets(), 5, None), data.labels_for("genetic")?, [0.0; 5]);
    for (training, test) in (0..folds.count()).map(|fold| folds.split(fold)) {
        let training = data.pick(&training)?;
        for (at, method) in [genetic, &Evolutionary::wang_mendel()].into_iter().enumerate() {
            let rules = method.rule_base(&training)?;
            for &row in &test {
                let found = rules
                    .classify(data.features().row(row))?
                    .map(|class| &rules.outputs[class].name);
                sums[2 * at] += f64::from(found == Some(&data.output_names()[labels[row]]))
                    / data.rows() as f64;
            }
            sums[2 * at + 1] += rules.rules.len() as f64 / folds.count() as f64;
        }
    }
    sums[4] = data.outputs().means().into_iter().fold(0.0, f64::max);
    Ok(sums)
}
