//! Predicting and learning a stream: beside exTS and river's forest, and through the command.

use std::fs;
use std::path::Path;

use anyhow::Result;
use fcm_data::{Random, Samples};
use fcm_efs::learners::{Almmo, Safl};
use fcm_efs::{Method, Online, OnlineMethod, Prediction};
use fcm_io::{FrameReader, Input};

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const ROWS: usize = 3000;

pub fn run(peers: &Peers, old_peers: &Peers) -> Result<()> {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../datasets/cache/streams/MackeyGlass.xlsx");
    let frame = FrameReader::open(Input::open(&source)?, None)?.read()?.frame;
    let columns: Vec<_> =
        frame.columns().iter().filter_map(|column| column.values.numbers()).collect();
    let (rows, folder) =
        (Samples::from_fn(ROWS, 5, |row, at| columns[at][row]), tempfile::tempdir()?);
    let path = folder.path().join("rows.f64");
    fs::write(
        &path,
        rows.values().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    let path = path.to_string_lossy();

    let mut best = [f64::INFINITY; 5];
    for _ in 0..ROUNDS {
        let times = [
            seconds(&Almmo::default().start(4, 1)?, &rows)?,
            seconds(&Safl::default().start(4, 1)?, &rows)?,
            seconds(&Method::default().regressor(4, 1)?, &rows)?,
            old_peers.run("evolving.py", [&path, "exts"])?.parse()?,
            peers.run("evolving.py", [&path, "forest"])?.parse()?,
        ];
        best.iter_mut().zip(times).for_each(|(best, time)| *best = time.min(*best));
    }
    let [.., exts, forest] = best;
    print_header(
        "Mackey-Glass, 4 inputs, one thread",
        &["Model", "Samples a second", "Beside exTS", "Beside the forest"],
    );
    for (name, time) in
        ["`almmo`", "`safl`", "`layered`, scaling included", "exTS", "river's adaptive forest"]
            .iter()
            .zip(best)
    {
        println!(
            "| {name} | {:.0} | {:.1}× | {:.1}× |",
            ROWS as f64 / time,
            exts / time,
            forest / time
        );
    }
    print_header("`layered` on 20,000 normal rows, one thread", &["Inputs", "Samples a second"]);
    for inputs in [4, 12, 50] {
        let rows = generated(20_000, inputs);
        println!(
            "| {inputs} | {:.0} |",
            rows.len() as f64 / seconds(&Method::default().regressor(inputs, 1)?, &rows)?
        );
    }
    command(peers, &folder.path().join("rows.csv"))
}

fn command(peers: &Peers, path: &Path) -> Result<()> {
    print_header("`fcm stream` on such rows with 4 inputs", &["Rows", "Seconds", "Peak MB"]);
    for count in [100_000, 1_000_000] {
        let line = |row: &[f64]| {
            row.iter().map(|value| format!("{value:.4}")).collect::<Vec<_>>().join(",") + "\n"
        };
        fs::write(path, generated(count, 4).rows().map(line).collect::<String>())?;
        let [seconds, peak, _] =
            peers.measure_fcm(&["stream", &path.to_string_lossy(), "--target", "5"])?;
        println!("| {count} | {seconds:.1} | {:.0} |", peak / 1e6);
    }
    Ok(())
}

fn generated(rows: usize, inputs: usize) -> Samples {
    let mut random = Random::new(1);
    let mut all = Samples::from_fn(rows, inputs + 1, |_, _| random.normal());
    all.rows_mut().for_each(|row| row[inputs] = 0.1 * row[inputs] + row[0].sin() + row[1] * row[2]);
    all
}

fn seconds(blank: &(impl Online + Clone), rows: &Samples) -> Result<f64> {
    let pass = || {
        let (mut model, mut prediction) = (blank.clone(), Prediction::default());
        for (inputs, target) in rows.rows().map(|row| row.split_at(row.len() - 1)) {
            std::hint::black_box(model.predict(inputs, &mut prediction)?);
            model.learn(inputs, target)?;
        }
        anyhow::Ok(model)
    };
    Ok(best_time(1, pass)?.0)
}
