use anyhow::{Context, Result};
use fcm_core::activation::{Sigmoid, Tanh};
use fcm_core::rule::{Classic, Extended};
use fcm_core::{Map, Settings};
use fcm_io::{Input, ReadOptions, read_map};
use fcm_theory::near_linear_lambda;

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "lambda-page",
    about: "The three examples on the help page of fcmconfr's `estimate_fcm_lambda`, from the package's own\n\
        workbooks. We sum incoming weights; these three maps cannot tell that from outgoing ones.",
    is_quick: true,
    run,
};

fn run(_: &Output) -> Result<Report> {
    let folder = "maps/fcmconfr/xlsx";
    let folder = crate::fetch::run(folder)?.join(folder);
    let (sigmoid, tanh) =
        (Settings::new(Classic, Sigmoid::new(1.0)), Settings::new(Classic, Tanh::new(1.0)));
    let examples = [
        ("Crisp weights, sigmoid", "sample_conventional_fcms.xlsx", &sigmoid, 2.225602, 6),
        ("Interval weights, tanh", "sample_ivfn_fcm.xlsx", &tanh, 0.9186304, 7),
        ("Triangular weights, sigmoid", "sample_tfn_fcm.xlsx", &sigmoid, 2.384574, 6),
    ];
    let mut claims = Vec::new();
    for (what, file, settings, published, decimals) in examples {
        let map = read_map(Input::open(&folder.join(file))?, &ReadOptions::default())?.file.map;
        let ours = near_linear_lambda(&map, settings)?.context("the activation has no lambda")?;
        let holds = format!("{ours:.decimals$}") == published.to_string();
        claims.push(Claim::new(
            what,
            published.to_string(),
            Measured::exact(&[ours], &[published], decimals),
            holds,
        ));
    }

    let pair = Map::from_rows(["A", "B"], &[[0.0, 0.2], [0.2, 0.0]])?;
    let lambda = near_linear_lambda(&pair, &tanh)?.context("the activation has no lambda")?;
    let points = super::theorems::fixed_points(
        &pair,
        &Settings::new(Extended::default(), Tanh::new(lambda)),
    )?;
    let what = "Fixed points at the estimate: two concepts joined by 0.2, extended rule, tanh";
    claims.push(Claim::new(
        what,
        "1, with no rule named",
        Measured::exact(&[points], &[4.0], 0),
        points == 1.0,
    ));
    Ok(claims.into())
}
