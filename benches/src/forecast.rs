//! Fitting forecasters: beside the `lstcn` package, and on a large file.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use fcm_data::Scaler;
use fcm_io::{HistoryOptions, Input, read_history};
use fcm_learn::optimise::Random;
use fcm_ml::Samples;
use fcm_ml::forecast::{AnyForecaster, Lstcn};

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const TRAINING: usize = 8640;
const STEPS: usize = 96;

pub fn run(peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    beside_lstcn(peers, &folder.path().join("rows.f64"))?;
    large_file(peers, &folder.path().join("rows.csv"))
}

fn beside_lstcn(peers: &Peers, path: &Path) -> Result<()> {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../datasets/cache/forecasting/ETTh1.csv");
    let all = read_history(Input::open(&source)?, &HistoryOptions::default())?.history.values;
    let series = Samples::from_view(all.view().subrows(0, TRAINING));
    let series = Scaler::min_max(&series, [0.01, 0.99]).scaled(&series);
    fs::write(
        path,
        series.values().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    let arguments = [path.display().to_string(), series.width().to_string(), STEPS.to_string()];
    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        for (best, settings) in best.iter_mut().zip([Lstcn::new(STEPS), Lstcn::package(STEPS)]) {
            let forecaster = AnyForecaster::new("lstcn", settings);
            *best = best.min(best_time(1, || forecaster.fit(&series, TRAINING, STEPS))?.0);
        }
        best[2] = best[2].min(peers.run("forecast.py", &arguments)?.parse()?);
    }
    print_header(
        "Fitting ETTh1's training rows, 96 in and 96 out, one thread",
        &["Model", "Seconds", "Speed-up"],
    );
    for (name, seconds) in
        ["fcm's LSTCN", "fcm with the package's settings", "lstcn"].iter().zip(best)
    {
        println!("| {name} | {seconds:.2} | {:.1}× |", best[2] / seconds);
    }
    Ok(())
}

fn large_file(peers: &Peers, path: &Path) -> Result<()> {
    let (mut out, mut random) = (BufWriter::new(File::create(path)?), Random::new(1));
    writeln!(out, "time,a,b,c,d,e,f,g,h,i,j")?;
    for row in 0..1_000_000 {
        write!(out, "{row}")?;
        for column in 0..10 {
            write!(out, ",{:.3}", (f64::from(row + column) / 3.82).sin() + 0.3 * random.normal())?;
        }
        writeln!(out)?;
    }
    out.flush()?;
    print_header(
        "`fcm forecast --horizon 24` on a million rows of 10 columns, all cores",
        &["Model", "Seconds", "Peak MB"],
    );
    let path = path.to_string_lossy();
    for (name, flags) in [
        ("automatic", &[][..]),
        ("lstcn, look-back 96", &["--model", "lstcn", "--look-back", "96"]),
    ] {
        let [seconds, peak, _] =
            peers.measure_fcm(&[&["forecast", &path, "--horizon", "24"], flags].concat())?;
        println!("| {name} | {seconds:.1} | {:.0} |", peak / 1e6);
    }
    Ok(())
}
