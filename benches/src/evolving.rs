//! Predicting and learning a stream: beside exTS and river's forest, and through the command.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use fcm_data::{Random, Samples};
use fcm_efs::learners::{Almmo, Layered, Safl};
use fcm_efs::stream::{Layout, Stream, Truth};
use fcm_efs::{Method, Online, OnlineMethod, Prediction};
use fcm_io::{FrameReader, Input};

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const ROWS: usize = 3000;
const MANY_ROWS: usize = 200_000;
/// The forest slows as its trees grow, and would need most of an hour for `MANY_ROWS`.
const FOREST_ROWS: usize = 20_000;

pub fn run(peers: &Peers, old_peers: &Peers) -> Result<()> {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../datasets/cache/streams/MackeyGlass.xlsx");
    let frame = FrameReader::open(Input::open(&source)?, None)?.read()?.frame;
    let columns: Vec<_> =
        frame.columns().iter().filter_map(|column| column.values.numbers()).collect();
    let (rows, folder) =
        (Samples::from_fn(ROWS, 5, |row, at| columns[at][row]), tempfile::tempdir()?);
    let path = folder.path().join("rows.f64");
    write_raw(&path, &rows)?;
    let path = path.to_string_lossy();

    let mut best = [f64::INFINITY; 6];
    for _ in 0..ROUNDS {
        let times = [
            seconds(&Almmo::default().start(4, 1)?, &rows)?,
            seconds(&Safl::default().start(4, 1)?, &rows)?,
            seconds(&Method::new(Layered::default()).regressor(4, 1)?, &rows)?,
            seconds(&Method::default().regressor(4, 1)?, &rows)?,
            old_peers.run("evolving.py", [&path, "4", "exts"])?.parse()?,
            peers.run("evolving.py", [&path, "4", "forest"])?.parse()?,
        ];
        best.iter_mut().zip(times).for_each(|(best, time)| *best = time.min(*best));
    }
    let [.., exts, forest] = best;
    print_header(
        "Mackey-Glass, 4 inputs, one thread",
        &["Model", "Samples a second", "Beside exTS", "Beside the forest"],
    );
    for (name, time) in [
        "`almmo`",
        "`safl`",
        "`layered`, scaling included",
        "`short-rules`, scaling included",
        "exTS",
        "river's adaptive forest",
    ]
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
    beside_forest(peers, folder.path())?;
    print_header(
        "`short-rules` on 20,000 such rows, one thread",
        &["Inputs", "Samples a second", "Longest wait, ms"],
    );
    for inputs in [5, 30, 100] {
        let Timing { seconds, longest } = stream(&generated(20_000, inputs))?;
        println!("| {inputs} | {:.0} | {:.0} |", 20_000.0 / seconds, 1e3 * longest);
    }
    Ok(())
}

fn write_raw(path: &Path, rows: &Samples) -> Result<()> {
    Ok(fs::write(
        path,
        rows.values().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
    )?)
}

fn beside_forest(peers: &Peers, folder: &Path) -> Result<()> {
    let (raw, csv) = (folder.join("many.f64"), folder.join("many.csv"));
    write_raw(&raw, &generated(FOREST_ROWS, 10))?;
    let seconds: f64 =
        peers.run("evolving.py", [&raw.to_string_lossy(), "10", "forest"])?.parse()?;
    let forest_rate = FOREST_ROWS as f64 / seconds;
    let speed = |rows: usize, seconds: f64| {
        let rate = rows as f64 / seconds;
        format!("{rows} | {rate:.0} | {:.0}×", rate / forest_rate)
    };
    print_header(
        "Friedman's function with 10 inputs, one thread",
        &["Run", "Rows", "Samples a second", "Beside the forest", "Longest wait, ms", "Peak MB"],
    );
    println!("| river's adaptive forest | {} | | |", speed(FOREST_ROWS, seconds));
    let Timing { seconds, longest } = stream(&generated(MANY_ROWS, 10))?;
    println!("| `Stream::step` | {} | {:.0} | |", speed(MANY_ROWS, seconds), 1e3 * longest);
    for rows in [MANY_ROWS, 5 * MANY_ROWS] {
        let line = |row: &[f64]| {
            row.iter().map(|value| format!("{value:.4}")).collect::<Vec<_>>().join(",") + "\n"
        };
        fs::write(&csv, generated(rows, 10).rows().map(line).collect::<String>())?;
        let [seconds, peak, _] =
            peers.measure_fcm(&["stream", &csv.to_string_lossy(), "--target", "11"])?;
        println!("| `fcm stream` | {} | | {:.0} |", speed(rows, seconds), peak / 1e6);
    }
    Ok(())
}

struct Timing {
    seconds: f64,
    /// Of any one row.
    longest: f64,
}

/// The default learner, with its baselines and its use of the last target.
fn stream(rows: &Samples) -> Result<Timing> {
    let columns = (1..rows.width()).map(|number| format!("x{number}")).collect();
    let mut stream = Stream::new(Layout::new(columns, vec!["y".into()]), &Method::default())?;
    let mut timing = Timing { seconds: 0.0, longest: 0.0 };
    for (inputs, target) in rows.rows().map(|row| row.split_at(row.len() - 1)) {
        let start = Instant::now();
        stream.step(inputs, Truth::Values(target))?;
        let seconds = start.elapsed().as_secs_f64();
        timing = Timing { seconds: timing.seconds + seconds, longest: timing.longest.max(seconds) };
    }
    Ok(timing)
}

fn generated(rows: usize, inputs: usize) -> Samples {
    let mut random = Random::new(1);
    let mut all = Samples::from_fn(rows, inputs + 1, |_, _| random.uniform());
    for x in all.rows_mut() {
        let smooth =
            10.0 * (std::f64::consts::PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2);
        x[inputs] = smooth + 10.0 * x[3] + 5.0 * x[4] + random.normal();
    }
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
