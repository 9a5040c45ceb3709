//! The `fcm` command on a file of a million scenarios.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use fcm_io::{Format, Input, MapFile};
use fcm_tasks::Context;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::simulate::SimulateRequest;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::measure::{Peers, ROUNDS, best_time, command_time, fcm, print_header};

const SCENARIOS: usize = 1_000_000;

pub fn run(peers: &Peers) -> Result<()> {
    let (folder, random) = (tempfile::tempdir()?, &mut ChaCha8Rng::seed_from_u64(1));
    let (map, scenarios) = (folder.path().join("map.csv"), folder.path().join("scenarios.csv"));
    let file = MapFile::new(crate::engine::random_map(20, 5, random)?);
    fs::write(&map, Format::Csv.write(&file)?)?;
    let mut out = BufWriter::new(File::create(&scenarios)?);
    writeln!(out, "name,1,2,3,4,5")?;
    for row in 0..SCENARIOS {
        let mut cell = |_| {
            if random.random() { format!("{:.3}", random.random::<f64>()) } else { String::new() }
        };
        writeln!(out, "s{row},{}", [(); 5].map(&mut cell).join(","))?;
    }
    out.flush()?;

    let (running, _) = best_time(1, || {
        let table = ScenarioTable::of_clamps(Input::open(&scenarios)?);
        let ignore = &mut |_: &_, _: &_| ControlFlow::Continue(());
        anyhow::Ok(SimulateRequest::default().run_each(
            &file,
            Some(table),
            &mut Context::default(),
            ignore,
        )?)
    })?;
    let [map, scenarios] = [&map, &scenarios].map(|path| path.to_string_lossy());
    let args = |format| ["simulate", &map, "--scenarios", &scenarios, "--format", format];
    let written = folder.path().join("results.csv");
    ensure!(
        fcm()?.args(args("csv")).stdout(File::create(&written)?).status()?.success(),
        "fcm failed"
    );
    let columns = ["Output", "One thread, s", "Of that printing, s", "All cores, s", "Peak MB"];
    print_header("A million scenarios from a file, 20 concepts", &columns);
    for format in ["csv", "json", "table"] {
        let [_, peak, lines] = peers.measure_fcm(&args(format))?;
        ensure!(lines > SCENARIOS as f64, "only {lines} lines came out");
        let (mut one, mut all) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            one = one.min(command_time(fcm()?.args(args(format)).args(["--threads", "1"]))?);
            all = all.min(command_time(fcm()?.args(args(format)))?);
        }
        println!("| {format} | {one:.2} | {:.2} | {all:.2} | {:.0} |", one - running, peak / 1e6);
    }
    let polars: f64 = peers.run("write_csv.py", [written])?.parse()?;
    println!("| csv, by Polars | | {polars:.2} | | |");
    Ok(())
}
