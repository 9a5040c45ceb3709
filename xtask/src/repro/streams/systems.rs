use std::time::Instant;

use anyhow::Result;
use fcm_efs::Method;
use fcm_efs::evolving::System;

use super::protocol::{Case, Data};
use crate::repro::grid::Grid;
use crate::repro::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "evolving-systems",
    about: "The review's evolving systems, under the protocols of [streams](#streams), each with its default setting and\n\
        scaled data. Their scores for classes are under [stream-classes](#stream-classes). The speed is that of learning\n\
        Mackey-Glass on one thread, scaling included. It differs from run to run.\n\
        `eclass1`, a classifier, does no better than plain RLS: potential adds rules only near the mean, and its pruning by age\n\
        removes the oldest of any three. `safis` and `sofmls` have constant consequents, and trail a rising price.",
    is_quick: false,
    run,
};

fn run(_: &Output) -> Result<Report> {
    let cases = [Case::mackey_glass()?, Case::ailerons()?, Case::sp500()?];
    let columns: Vec<_> =
        super::COLUMNS.into_iter().chain([("Thousand samples a second", 0)]).collect();
    let mut grid = Grid::new(EXPERIMENT.name, "System", &columns);
    let systems =
        System::all().into_iter().map(|system| (format!("`{}`", system.name), Method::new(system)));
    for (name, method) in systems
        .filter(|(_, method)| !method.needs_classes())
        .chain(super::first_order().map(|(name, method)| (name.into(), method)))
    {
        let mut seconds = f64::INFINITY;
        for _ in 0..5 {
            let began = Instant::now();
            cases[0].score(&method, Data::Scaled)?;
            seconds = seconds.min(began.elapsed().as_secs_f64());
        }
        grid.push(
            name,
            super::figures(&cases, &method, Data::Scaled)?.into_iter().chain([cases[0]
                .training
                .len()
                as f64
                / seconds
                / 1e3]),
        );
    }
    grid.push("the last value", super::last_values(&cases).chain([f64::NAN]));
    Ok(grid.into())
}
