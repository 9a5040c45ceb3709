//! Benchmarks beside Python peers. Each prints a Markdown table.

mod bootstrap;
mod check;
mod classify;
mod engine;
mod evolving;
mod forecast;
mod learn;
mod measure;
mod streaming;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use measure::Peers;

#[derive(Parser)]
struct Args {
    /// A Python that has the peers installed
    #[arg(long)]
    python: PathBuf,
    /// A Python that has the peers which need NumPy 1
    #[arg(long)]
    old_python: PathBuf,
    /// Only these benchmarks [default: all]
    names: Vec<Benchmark>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    Dense,
    Overheads,
    Sparse,
    Streaming,
    Check,
    Learn,
    Searches,
    Classify,
    LargeFits,
    Forecast,
    Evolving,
    Bootstrap,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let peers = Peers::new(args.python);
    println!("{}", peers.run("versions.py", [""; 0])?);
    for benchmark in if args.names.is_empty() { Benchmark::value_variants() } else { &args.names } {
        match benchmark {
            Benchmark::Dense => engine::dense(&peers)?,
            Benchmark::Overheads => engine::overheads()?,
            Benchmark::Sparse => engine::sparse(&peers)?,
            Benchmark::Streaming => streaming::run(&peers)?,
            Benchmark::Check => check::run()?,
            Benchmark::Learn => learn::regressions(&peers)?,
            Benchmark::Searches => learn::searches()?,
            Benchmark::Classify => classify::beside_ltcn(&peers)?,
            Benchmark::LargeFits => classify::large_files(&peers)?,
            Benchmark::Forecast => forecast::run(&peers)?,
            Benchmark::Bootstrap => bootstrap::run(&peers)?,
            Benchmark::Evolving => evolving::run(&peers, &Peers::new(args.old_python.clone()))?,
        }
    }
    Ok(())
}
