//! The stream learners on the review's benchmarks.

pub(super) mod ensembles;
pub(super) mod generated;
mod protocol;
pub(super) mod systems;

use anyhow::Result;
use fcm_data::numeric::Errors;
use fcm_efs::Method;
use fcm_efs::learners::{Almmo, Almmo0, CloudDensity, Layered, Linear, PsoAlmmo, Safl, Sofis};
use fcm_ml::{Dataset, Estimator, Predictor, Samples, Targets};
use protocol::{Case, Data};
use rayon::prelude::*;

use super::grid::Grid;
use super::{Experiment, Output, Report};

pub const REGRESSION: Experiment = Experiment {
    name: "streams",
    about: "Mackey-Glass: x(t+85) from four lags; 3,000 rows are learned once, and 500 later ones predicted by the frozen\n\
        model. Delta Ailerons: likewise, with 3,000 and 4,129 rows. S&P 500: each of the closes from 1950 to 2009 is\n\
        predicted from the last five, and then learned. NDEI is the RMSE over the targets' standard deviation. A\n\
        *raw* learner gets the data unscaled, as in its paper; the others scale it, as `fcm stream` does. On\n\
        Mackey-Glass, river's adaptive forest has 0.169. The review's own tables were not available. The constants of\n\
        `short-rules` and `layered` come from trials among whose streams these were.",
    is_quick: false,
    run: regression,
};

pub const STOCKS: Experiment = Experiment {
    name: "stocks",
    about: "The review's case study: tomorrow's close from today's high, low, open and close. The days from 2000 to 2020 are\n\
        learned, and the frozen model's NDEI is taken on 2021. As the review says, the SVM, the forest and the MLP\n\
        cannot follow a price out of its old range, and ALMMo beats them on the three stocks that leave it. How far the MLP misses depends\n\
        on its seed: others give 0.36 and 0.78 on AAPL. The review leaves out the last value, which nothing beats by 2%.",
    is_quick: false,
    run: stocks,
};

pub const CLASSES: Experiment = Experiment {
    name: "stream-classes",
    about: "Accuracy on Electricity (45,312 rows) and Weather (18,159), where each row is predicted and then learned. No\n\
        learner is given the previous label, which `fcm stream` would add to the default. river's logistic regression has\n\
        0.817 and 0.768. The constants of `short-rules` and `layered` come from trials among whose streams these were.",
    is_quick: false,
    run: classes,
};

const COLUMNS: [(&str, usize); 6] = [
    ("Mackey-Glass NDEI", 3),
    ("Rules", 0),
    ("Ailerons RMSE", 4),
    ("Rules", 0),
    ("S&P 500 NDEI", 5),
    ("Rules", 0),
];

fn first_order() -> [(&'static str, Method); 6] {
    [
        ("`short-rules`, the default", Method::default()),
        ("`layered`", Method::new(Layered::default())),
        ("`almmo`", Method::new(Almmo::default())),
        (
            "`almmo-gaussian`",
            Method::new(Almmo { density: CloudDensity::Gaussian, ..Almmo::default() }),
        ),
        ("`safl`", Method::new(Safl::default())),
        ("plain RLS", Method::new(Linear::default())),
    ]
}

fn regressors() -> Vec<(String, Method, Data)> {
    let swarm = ("`pso-almmo`", Method::new(PsoAlmmo::default()));
    let raw = first_order()
        .into_iter()
        .skip(2)
        .chain([swarm])
        .map(|(name, method)| (format!("{name}, raw"), method, Data::Raw));
    first_order()
        .into_iter()
        .map(|(name, method)| (name.to_owned(), method, Data::Scaled))
        .chain(raw)
        .collect()
}

fn regression(_: &Output) -> Result<Report> {
    let cases = [Case::mackey_glass()?, Case::ailerons()?, Case::sp500()?];
    let mut grid = Grid::new("streams", "Learner", &COLUMNS);
    for (name, method, data) in regressors() {
        grid.push(name, figures(&cases, &method, data)?);
    }
    grid.push("the last value", last_values(&cases));
    Ok(grid.into())
}

/// A figure for each of the [`COLUMNS`].
fn figures(cases: &[Case; 3], method: &Method, data: Data) -> Result<Vec<f64>> {
    let scores =
        cases.par_iter().map(|case| case.score(method, data)).collect::<Result<Vec<_>>>()?;
    let errors = [scores[0].errors.ndei(), scores[1].errors.rmse(), scores[2].errors.ndei()];
    Ok(errors
        .into_iter()
        .zip(scores)
        .flat_map(|(error, score)| [error, score.rules as f64])
        .collect())
}

fn last_values(cases: &[Case]) -> impl Iterator<Item = f64> {
    cases
        .iter()
        .flat_map(|case| [case.last_value().map_or(f64::NAN, |errors| errors.ndei()), f64::NAN])
}

fn stocks(_: &Output) -> Result<Report> {
    let names = ["WMT", "AAPL", "COKE", "MSFT"];
    let cases = names.iter().map(|name| Case::stock(name)).collect::<Result<Vec<_>>>()?;
    let mut grid = Grid::new("stocks", "Learner", &names.map(|name| (name, 4)));
    for (name, method, data) in regressors() {
        grid.push(
            name,
            cases
                .par_iter()
                .map(|case| Ok(case.score(&method, data)?.errors.ndei()))
                .collect::<Result<Vec<_>>>()?,
        );
    }
    for (name, model) in [
        ("Gaussian SVM", "kernel-svm"),
        ("tree", "tree"),
        ("forest", "forest"),
        ("MLP", "mlp stops_early=false"),
    ] {
        let method = super::classifiers::estimator(model)?;
        grid.push(
            name,
            cases.iter().map(|case| offline(&method, case)).collect::<Result<Vec<_>>>()?,
        );
    }
    grid.push(
        "the last value",
        cases.iter().filter_map(Case::last_value).map(|errors| errors.ndei()),
    );
    Ok(grid.into())
}

fn offline(method: &impl Estimator, case: &Case) -> Result<f64> {
    let split = |rows: &Samples| {
        <[_; 2]>::from(rows.view().split_at_col(case.inputs())).map(Samples::from_view)
    };
    let ([features, targets], [test, truth]) =
        (split(&case.training), split(case.test.as_ref().unwrap_or(&case.training)));
    let predicted =
        method.fit(&Dataset::new(features, Targets::Values(targets))?)?.predict(&test)?;
    Ok(Errors::of(truth.column(0).zip(predicted.column(0))).ndei())
}

fn classes(_: &Output) -> Result<Report> {
    let streams = protocol::labelled()?;
    let mut grid = Grid::new(
        "stream-classes",
        "Learner",
        &[("Electricity", 3), ("Rules", 0), ("Weather", 3), ("Rules", 0)],
    );
    let prototypes =
        [("`almmo-0`", Method::new(Almmo0::default())), ("`sofis`", Method::new(Sofis::default()))];
    let systems = fcm_efs::evolving::System::all()
        .into_iter()
        .map(|system| (format!("`{}`", system.name), Method::new(system)));
    for (name, method) in first_order()
        .into_iter()
        .chain(prototypes)
        .map(|(name, method)| (name.to_owned(), method))
        .chain(systems)
    {
        grid.push(
            name,
            streams
                .par_iter()
                .map(|rows| protocol::accuracy(&method, rows))
                .collect::<Result<Vec<_>>>()?
                .concat(),
        );
    }
    let labels = streams.map(|rows| rows.column(rows.width() - 1).collect::<Vec<_>>());
    let repeats = |all: &Vec<f64>| {
        all.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64 / (all.len() - 1) as f64
    };
    let majority = |all: &Vec<f64>| 0.5 + (all.iter().sum::<f64>() / all.len() as f64 - 0.5).abs();
    grid.push("the last label", labels.iter().flat_map(|stream| [repeats(stream), f64::NAN]));
    grid.push("the majority", labels.iter().flat_map(|stream| [majority(stream), f64::NAN]));
    Ok(grid.into())
}
