//! Cross-validates three models on a table with a useless column, and explains one prediction.

use fcm_data::pipeline::{Pipeline, Tally, Task, TaskOptions, cross_validate};
use fcm_data::{Frame, Values};
use fcm_learn::optimise::Random;
use fcm_ml::svm::Svm;
use fcm_ml::{Method, Result, Rltcn};

fn main() -> Result<()> {
    let mut random = Random::new(1);
    let [x, y, noise]: [Vec<f64>; 3] =
        [(); 3].map(|()| (0..500).map(|_| random.signed()).collect());
    let place = x.iter().zip(&y).map(|(x, &y)| if x.hypot(y) < 0.8 { "inside" } else { "outside" });
    let place = Values::Labels(place.collect());
    let numbers =
        [("x", x), ("y", y), ("noise", noise)].map(|(name, own)| (name, Values::Numbers(own)));
    let frame = Frame::new(numbers.into_iter().chain([("place", place)]))?;
    let task = Task::new(
        &frame,
        &TaskOptions { targets: vec!["place".into()], ..TaskOptions::default() },
    )?;

    for (name, method) in [
        ("rltcn", Method::Rltcn(Rltcn::default())),
        ("linear SVM", Method::Svm(Svm::default())),
        ("majority", Method::Trivial),
    ] {
        let found = cross_validate(&task, &task.folds(5, None), &method)?;
        if let Tally::Classes { confusion, .. } = found.overall {
            println!("{name:10} accuracy {:.3}", confusion.accuracy());
        }
    }
    let pipeline = Pipeline::fit(&task, &Rltcn::default())?;
    let shares = pipeline.contributions(&[0.9, 0.1, 0.7])?;
    for ((column, _), share) in pipeline.columns().zip(shares.column(1)) {
        println!("{column:5} adds {share:+.2} to the score of \"outside\"");
    }
    Ok(())
}
