//! The `fcm` command on a file of a million scenarios.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use fcm_io::{Format, MapFile};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::measure::{Peers, print_header};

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

    let [map, scenarios] = [&map, &scenarios].map(|path| path.to_string_lossy());
    print_header(
        "A million scenarios from a file, 20 concepts, all cores",
        &["Output", "Seconds", "Peak MB"],
    );
    for format in ["csv", "json", "table"] {
        let [seconds, peak, lines] = peers.measure_fcm(&[
            "simulate",
            &map,
            "--scenarios",
            &scenarios,
            "--format",
            format,
        ])?;
        ensure!(lines > SCENARIOS as f64, "only {lines} lines came out");
        println!("| {format} | {seconds:.1} | {:.0} |", peak / 1e6);
    }
    Ok(())
}
