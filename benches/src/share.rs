//! A site's summary of a long table, beside Polars and NumPy; and the merging of many summaries.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use fcm_learn::Setup;
use fcm_learn::synthetic::{Sampling, map_with_causes, sample};

use crate::measure::{Peers, ROUNDS, print_header};

const SIZE: usize = 20;
const SITES: usize = 1000;

pub fn run(peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name).display().to_string();
    let (table, ranges, summary) = (path("rows.csv"), path("ranges.csv"), path("summary.json"));
    fs::write(
        &ranges,
        (1..=SIZE).fold("concept,low,high\n".to_owned(), |text, at| text + &format!("x{at},0,1\n")),
    )?;
    let share = |more: &[&str]| {
        let flags = [
            "share",
            &table,
            "--ranges",
            &ranges,
            "--run",
            "patient",
            "--time",
            "visit",
            "--threads",
            "1",
            "-o",
        ];
        peers.measure_fcm(&[&flags, more].concat())
    };
    print_header(
        "`fcm share` on 20 concepts, one thread",
        &[
            "Rows",
            "fcm, s",
            "Polars and NumPy, s",
            "Speed-up",
            "fcm, MB",
            "Theirs, MB",
            "With `--epsilon`, s",
        ],
    );
    for rows in [100_000, 1_000_000, 10_000_000] {
        write_table(table.as_ref(), rows / 4, 0)?;
        let mut best = [f64::INFINITY; 4];
        for _ in 0..ROUNDS {
            let ([seconds, bytes, _], report) =
                (share(&[&summary])?, peers.run("share.py", [&table])?);
            let (theirs, their_bytes) = report.split_once(' ').context("two numbers")?;
            let figures =
                [seconds, theirs.parse()?, bytes / 1e6, their_bytes.parse::<f64>()? / 1e6];
            best.iter_mut().zip(figures).for_each(|(best, figure)| *best = best.min(figure));
        }
        let ([ours, theirs, memory, their_memory], [private, ..]) =
            (best, share(&[&summary, "--epsilon", "1"])?);
        println!(
            "| {rows} | {ours:.2} | {theirs:.2} | {:.2}× | {memory:.0} | {their_memory:.0} | {private:.2} |",
            theirs / ours
        );
    }

    let summaries: Vec<_> = (0..SITES).map(|site| path(&format!("{site}.json"))).collect();
    for (seed, summary) in (0..).zip(&summaries) {
        write_table(table.as_ref(), 200, seed)?;
        share(&[summary])?;
    }
    let learn: Vec<_> = ["learn", "--threads", "1"]
        .into_iter()
        .chain(summaries.iter().map(String::as_str))
        .collect();
    let times =
        (0..ROUNDS).map(|_| Ok(peers.measure_fcm(&learn)?[0])).collect::<Result<Vec<_>>>()?;
    print_header(
        "`fcm learn` reads, checks and merges summaries of five folds, and learns the map, on one thread",
        &["Sites", "Seconds"],
    );
    println!("| {SITES} | {:.2} |", times.into_iter().fold(f64::INFINITY, f64::min));
    Ok(())
}

fn write_table(path: &Path, people: usize, first_seed: u64) -> Result<()> {
    let (map, mut out) = (map_with_causes(SIZE, 3, 1)?, BufWriter::new(File::create(path)?));
    writeln!(out, "patient,visit{}", (1..=SIZE).map(|at| format!(",x{at}")).collect::<String>())?;
    for (seed, first) in (first_seed..).zip((0..people).step_by(25_000)) {
        let sampling = Sampling { runs: (people - first).min(25_000), steps: 3, noise: 0.01, seed };
        for (person, run) in
            (first + 1..).zip(sample(&map, &Setup::default().settings, sampling)?.runs())
        {
            for (visit, row) in (1..).zip(run.values.chunks(SIZE)) {
                write!(out, "{person},{visit}")?;
                row.iter().try_for_each(|value| {
                    write!(out, ",0.{:04}", (value.clamp(0.0, 0.9999) * 1e4) as u32)
                })?;
                writeln!(out)?;
            }
        }
    }
    Ok(out.flush()?)
}
