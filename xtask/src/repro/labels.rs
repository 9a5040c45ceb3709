use anyhow::Result;
use fcm_io::{FrameReader, Input};
use fcm_tasks::Context;
use fcm_tasks::evaluate::EvaluateRequest;

use super::grid::Grid;
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "labels",
    about: "Six moods of 593 pieces of music, from 72 features: the Mulan collection's `emotions`, on its own split of 391\n\
        training rows and 202 test rows. Every model has its default settings. `ml-ltcn` and `pgcm` choose their penalty and their\n\
        cut within the training rows, and the others give a label from a score of 0.5 on. Their default sizes were first\n\
        tried on this set, so expect a little less elsewhere. The last two columns are the least and\n\
        the greatest micro F1 under the seeds 1 to 5. On the same split, scikit-learn 1.9's untuned Gaussian SVM has a Hamming\n\
        loss of 0.190 and a micro F1 of 0.683, its random forest 0.194 and 0.658, and logistic regression 0.221 and 0.641.",
    is_quick: false,
    run,
};

const LABELS: [&str; 6] = ["73", "74", "75", "76", "77", "78"];
/// Each with any topology, and whether a seed moves it.
const MODELS: [(&str, Option<&str>, bool); 10] = [
    ("ml-ltcn", None, true),
    ("pgcm", Some("direct"), true),
    ("pgcm", Some("linked-labels"), true),
    ("pgcm", Some("linked-prototypes"), true),
    ("boosted-rules", None, false),
    ("kernel-svm", None, false),
    ("knn", None, false),
    ("linear", None, false),
    ("tree", None, false),
    ("majority", None, false),
];

fn run(_: &Output) -> Result<Report> {
    let folder = crate::fetch::run("multilabel")?.join("multilabel");
    let open = |part: &str| {
        FrameReader::open(Input::open(&folder.join(format!("emotions-{part}.arff")))?, None)
    };
    let headings = ["Micro F1", "Macro F1", "Hamming loss", "Least", "Greatest"];
    let mut grid = Grid::new(EXPERIMENT.name, "Model", &headings.map(|heading| (heading, 3)));
    for (model, topology, is_seeded) in MODELS {
        let scores = |seed: Option<u64>| -> Result<Vec<f64>> {
            let mut request =
                EvaluateRequest { baselines: vec!["trivial".into()], ..Default::default() };
            let training = &mut request.training;
            (training.model, training.target, training.seed) =
                (model.into(), LABELS.map(String::from).into(), seed);
            training.params.extend(topology.map(|topology| ("topology".into(), topology.into())));
            let found =
                request.run_with_test(open("train")?, open("test")?, &mut Context::default())?;
            let metrics = found.scores[0].metrics.each();
            Ok(metrics[..3].iter().map(|metric| metric.value.unwrap_or(f64::NAN)).collect())
        };
        let seeds = (1..=5).filter(|_| is_seeded).map(|seed| Ok(scores(Some(seed))?[0]));
        let seeds = seeds.collect::<Result<Vec<_>>>()?;
        let ends = [f64::min, f64::max].map(|end| seeds.iter().copied().fold(f64::NAN, end));
        let name =
            topology.map_or_else(|| format!("`{model}`"), |name| format!("`{model}`, {name}"));
        grid.push(name, scores(None)?.into_iter().chain(ends));
    }
    Ok(grid.into())
}
