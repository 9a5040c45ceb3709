//! The layered ensemble beside one of its members, and merged models beside their parts.

use anyhow::Result;
use fcm_data::Samples;
use fcm_data::numeric::Errors;
use fcm_efs::evolving::{Merging, System, Unmergeable};
use fcm_efs::learners::{Almmo, Linear, Meefis, Safl};
use fcm_efs::{Method, Online, OnlineModel};

use super::protocol::{Case, Data, Score};
use crate::repro::grid::Grid;
use crate::repro::{Experiment, Output, Report};

pub const LAYERS: Experiment = Experiment {
    name: "layered-ensemble",
    about: "MEEFIS beside one of its members alone, under the protocols of [evolving-systems](#evolving-systems). The mean\n\
        is that of the training targets. These streams have two to five inputs, and at the default share of 0.5 the layers lose\n\
        to one member more often than they win.",
    is_quick: false,
    run: layers,
};

pub const MERGING: Experiment = Experiment {
    name: "merging",
    about: "Three sites each learn a third of Mackey-Glass's 3,000 training rows, and their models are merged. The figures\n\
        are the NDEI on the 500 test rows. *Alike* sites get consecutive rows. Sites that are *apart* get the rows whose first\n\
        input is low, middling or high. *One site* is the mean of the three sites' own figures. The table has every\n\
        regressor that can be merged. Sites that are apart each measure distances by their own, smaller spread. They make finer\n\
        rules, so the joint model often beats the one of all rows.",
    is_quick: false,
    run: merging,
};

const SITES: usize = 3;

fn layers(_: &Output) -> Result<Report> {
    let cases = [Case::mackey_glass()?, Case::ailerons()?, Case::gas_furnace()?, Case::plant()];
    let columns =
        [("Mackey-Glass NDEI", 3), ("Ailerons RMSE", 4), ("Furnace RMSE", 4), ("Plant RMSE", 4)];
    let measures = [Errors::ndei, Errors::rmse, Errors::rmse, Errors::rmse];
    let figures = |method: &Method| -> Result<Vec<f64>> {
        let each = cases.iter().zip(measures);
        each.map(|(case, measure)| Ok(measure(&case.score(method, Data::Scaled)?.errors))).collect()
    };
    let mut grid = Grid::new(LAYERS.name, "Learner", &columns);
    for (name, member) in [
        ("safl", Method::new(Safl::default())),
        ("almmo", Method::new(Almmo::default())),
        ("flexfis", Method::new(System::flexfis())),
    ] {
        grid.push(format!("`{name}` alone"), figures(&member)?);
        for input_share in [0.5, 0.75] {
            let ensemble = Method::new(Meefis { member: member.clone(), input_share });
            grid.push(format!("layers of `{name}`, share {input_share}"), figures(&ensemble)?);
        }
    }
    grid.push("plain RLS", figures(&Method::new(Linear::default()))?);
    let each = cases.iter().zip(measures);
    grid.push("the mean", each.map(|(case, measure)| measure(&errors_of_mean(case))));
    Ok(grid.into())
}

fn errors_of_mean(case: &Case) -> Errors {
    let mean = case.training.means()[case.inputs()];
    Errors::of(case.test.iter().flat_map(|test| test.column(case.inputs())).map(|y| (y, mean)))
}

fn merging(_: &Output) -> Result<Report> {
    let case = Case::mackey_glass()?;
    let columns = [
        ("All rows", 3),
        ("Rules", 0),
        ("Alike: one site", 3),
        ("merged", 3),
        ("Rules", 0),
        ("Apart: one site", 3),
        ("merged", 3),
        ("Rules", 0),
    ];
    let mut grid = Grid::new(MERGING.name, "System", &columns);
    let systems =
        System::all().into_iter().map(|system| (system.name.clone(), Method::new(system)));
    let methods = systems.chain([("rls".into(), Method::new(Linear::default()))]);
    let divisions = divisions(&case.training);
    for (name, method) in methods.filter(|(_, method)| !method.needs_classes()) {
        let [alike, apart] = divisions.each_ref().map(|sites| merge(&case, &method, sites));
        if let (Some(alike), Some(apart)) = (alike?, apart?) {
            let whole = figures(&case.score(&method, Data::Scaled)?);
            grid.push(format!("`{name}`"), whole.into_iter().chain(alike).chain(apart));
        }
    }
    let mean = [errors_of_mean(&case).ndei()].into_iter().chain(std::iter::repeat(f64::NAN));
    grid.push("the mean", mean);
    Ok(grid.into())
}

/// Each site's rows in their order: where the sites are alike, and where they are apart.
fn divisions(rows: &Samples) -> [Vec<Samples>; 2] {
    let by_time: Vec<_> = (0..rows.len()).collect();
    let mut by_input = by_time.clone();
    by_input.sort_by(|&a, &b| rows.row(a)[0].total_cmp(&rows.row(b)[0]));
    [by_time, by_input].map(|mut order| {
        let site = |part: &mut [usize]| {
            part.sort_unstable();
            rows.pick(part)
        };
        order.chunks_mut(rows.len() / SITES).map(site).collect()
    })
}

/// The sites' mean NDEI, and the joint model's with its rules. `None` if the method cannot be merged.
fn merge(case: &Case, method: &Method, sites: &[Samples]) -> Result<Option<[f64; 3]>> {
    let learn = |rows: &Samples| -> Result<OnlineModel> {
        let mut model = method.regressor(case.inputs(), 1)?;
        for (inputs, target) in rows.rows().map(|row| row.split_at(case.inputs())) {
            model.learn(inputs, target)?;
        }
        Ok(model)
    };
    let models = sites.iter().map(learn).collect::<Result<Vec<_>>>()?;
    let joint = match Merging::default().models(&models) {
        Err(Unmergeable::Unsuitable { .. }) => return Ok(None),
        joint => joint?,
    };
    let own = models.into_iter().map(|model| Ok(case.follow(model, false)?.errors.ndei()));
    let [ndei, rules] = figures(&case.follow(joint, false)?);
    Ok(Some([own.sum::<Result<f64>>()? / SITES as f64, ndei, rules]))
}

fn figures(score: &Score) -> [f64; 2] {
    [score.errors.ndei(), score.rules as f64]
}
