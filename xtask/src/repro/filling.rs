use anyhow::Result;
use fcm_data::numeric::{Standard, root_mean_square};
use fcm_data::{Random, Samples};
use fcm_ml::stcn::{Stcn, Weights};

use super::grid::Grid;
use super::{Experiment, Output, Report, numbers};

pub const EXPERIMENT: Experiment = Experiment {
    name: "filling",
    about: "A tenth of the numbers in each table are blanked at random, and filled in. The figure is the RMSE on those cells, in\n\
        standard deviations of their columns. The classifiers' sets go without their class. *Reported* is the held-out error\n\
        that `fcm fill` gives beforehand, without seeing those cells. The description's weights are the pairwise ones.",
    is_quick: false,
    run,
};

/// Each file, and how many of its last columns are classes.
const SETS: [(&str, usize); 6] = [
    ("classification/vehicle.csv", 1),
    ("classification/segment.csv", 1),
    ("classification/wine-quality-white.csv", 1),
    ("classification/yeast.csv", 1),
    ("regression/enb.arff", 0),
    ("regression/jura.arff", 0),
];
const BLANKED: f64 = 0.1;

fn run(_: &Output) -> Result<Report> {
    let headings = ["Column means", "STCN, pairwise weights", "STCN, the default", "Reported"];
    let mut grid = Grid::new(EXPERIMENT.name, "Table", &headings.map(|heading| (heading, 3)));
    for (file, classes) in SETS {
        let path = crate::fetch::run(file)?.join(file);
        let all = numbers(&path)?;
        let truth = Samples::from_view(all.view().subcols(0, all.width() - classes));
        grid.push(path.file_stem().unwrap_or_default().to_string_lossy(), errors(&truth)?);
    }
    Ok(grid.into())
}

fn errors(truth: &Samples) -> Result<[f64; 4]> {
    let (mut random, mut table, mut blanks) = (Random::new(1), truth.clone(), Vec::new());
    for (row, at) in (0..truth.len()).flat_map(|row| (0..truth.width()).map(move |at| (row, at))) {
        if random.uniform() < BLANKED {
            table.row_mut(row)[at] = f64::NAN;
            blanks.push((row, at));
        }
    }
    let known = |at| Standard::of(table.column(at).filter(|value| !value.is_nan()));
    let standards: Vec<_> = (0..table.width()).map(known).collect();
    let rmse = |miss: &dyn Fn(usize, usize) -> f64| {
        root_mean_square(blanks.iter().map(|&(row, at)| miss(row, at) / standards[at].deviation))
    };
    let pairwise = Stcn { weights: Some(Weights::Pairwise), ..Stcn::default() }.fill(&table)?;
    let default = Stcn::default().fill(&table)?;
    Ok([
        rmse(&|row, at| standards[at].mean - truth.row(row)[at]),
        rmse(&|row, at| pairwise.values.row(row)[at] - truth.row(row)[at]),
        rmse(&|row, at| default.values.row(row)[at] - truth.row(row)[at]),
        rmse(&|_, at| default.columns[at].error()),
    ])
}
