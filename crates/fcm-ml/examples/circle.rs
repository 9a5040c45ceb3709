//! Cross-validates three models on a table with a useless column, and explains one prediction.

use fcm_data::pipeline::{Pipeline, Tally, Task, TaskOptions, cross_validate};
use fcm_data::{Frame, Values};
use fcm_learn::optimise::Random;
use fcm_ml::baselines::Trivial;
use fcm_ml::svm::Svm;
use fcm_ml::{Estimator, Result, Rltcn};

fn main() -> Result<()> {
    let mut random = Random::new(1);
    let [x, y, noise]: [Vec<f64>; 3] =
        [(); 3].map(|()| (0..500).map(|_| random.signed()).collect());
    let place = x.iter().zip(&y).map(|(x, &y)| if x.hypot(y) < 0.8 { "inside" } else { "outside" });
    let place = Values::Labels(place.collect());
    let numbers = [("x", x), ("y", y), ("noise", noise)]
        .map(|(name, column)| (name, Values::Numbers(column)));
    let frame = Frame::new(numbers.into_iter().chain([("place", place)]))?;
    let task = Task::new(
        &frame,
        &TaskOptions { targets: vec!["place".into()], ..TaskOptions::default() },
    )?;

    println!("rltcn      accuracy {:.3}", accuracy(&task, &Rltcn::default())?);
    println!("linear SVM accuracy {:.3}", accuracy(&task, &Svm::default())?);
    println!("majority   accuracy {:.3}", accuracy(&task, &Trivial)?);

    let pipeline = Pipeline::fit(&task, &Rltcn::default())?;
    let shares = pipeline.contributions(&[0.9, 0.1, 0.7])?;
    for ((column, _), share) in pipeline.columns().zip(shares.column(1)) {
        println!("{column:5} adds {share:+.2} to the score of \"outside\"");
    }
    Ok(())
}

fn accuracy(task: &Task, estimator: &impl Estimator) -> Result<f64> {
    match cross_validate(task, &task.folds(5, None), estimator)?.overall {
        Tally::Classes { confusion, .. } => Ok(confusion.accuracy()),
        Tally::Values(_) => unreachable!("the target holds classes"),
    }
}
