//! Benchmarks beside Python peers. Each prints a section of docs/performance.md.

mod boosting;
mod bootstrap;
mod check;
mod classify;
mod compare;
mod editor;
mod engine;
mod evolving;
mod fixed_points;
mod forecast;
mod learn;
mod measure;
mod peak;
mod share;
mod streaming;
mod survey;

use std::path::PathBuf;

use anyhow::{Context, Result};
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
    Survey,
    Dense,
    Overheads,
    Sparse,
    Streaming,
    Check,
    FixedPoints,
    Learn,
    Searches,
    Share,
    Boosting,
    Classify,
    LargeFits,
    Forecast,
    Evolving,
    Bootstrap,
    Compare,
    Python,
    Cluster,
    Editor,
}

impl Benchmark {
    /// What a reader must know beyond the tables' titles.
    fn method(self) -> &'static str {
        match self {
            Self::Survey => {
                "Every task and every entry of the registry runs on one thread, on generated inputs of a usual size: tables of 1,000 × 10,\n\
                 series of 200 × 10 to learn from and of 500 × 3 to forecast, 30 whole series, maps of 40 concepts and 120 edges, 30 people\n\
                 and 5,000 scenarios. A map's *rows* are its edges, and its *columns* its concepts. Rust and Python start from memory, and the\n\
                 command from files. A job is stopped after 6 seconds, and then counts with its own estimate of the rest. It may grow as its\n\
                 input does, or as the square of the columns where its result has a figure for each pair. All times go into `target/release/survey.csv`.\n\
                 Python's `fit` puts off the columns' relevance. Beside scikit-learn, which only fits and predicts, ours also infers the schema and scores a baseline."
            }
            Self::Dense => {
                "The rule is the classic one, with weights uniform in [-1, 1] and starts in [0, 1]. We check each run's outcome, and end it at\n\
                 its fixed point. The peers check nothing, and are told how many steps the slowest run took. NumPy works in preallocated\n\
                 arrays, and JAX is compiled beforehand; both compute in f64, and must reach our states. The *peak* is the processor's rate\n\
                 of fused multiply-adds in registers, and our share of it counts those of the product alone."
            }
            Self::FixedPoints => {
                "Weights are uniform in [-1, 1], and each time includes reading the file. At λ = 1 nothing is proved of the dense maps, and the larger\n\
                 never settles, so every run takes its plain steps. The *slow* map is proved to converge, and takes the shortcuts."
            }
            Self::Overheads => {
                "*Checks* is the extra time per step for finding fixed points and cycles. Under tanh the runs keep\n\
                 *moving*, so that is the cost of the checks alone. Under the sigmoid the small maps are *settling*, after\n\
                 about 19 and 33 steps; that adds the cost of retiring runs, and of carrying them until their tile narrows."
            }
            Self::Sparse => "SciPy gets the best of three block sizes.",
            Self::Streaming => {
                "`fcm simulate` reads a CSV file. *Printing* is its time less that of reading and running the same scenarios in Rust.\n\
                 Polars has our CSV's numbers in memory, and only writes them."
            }
            Self::Check => {
                "Each density has a λ that is easy to prove, one at the edge, and one far past it."
            }
            Self::Learn => "The rows are sampled from a generated map.",
            Self::Searches => "Each metaheuristic has its default budget.",
            Self::Share => {
                "The table is generated CSV, with a person, a visit and 20 values of four decimals in each row, and four rows for each\n\
                 person. Polars reads it whole, and NumPy takes one product of the 20 columns with themselves. The command also checks the\n\
                 order of the rows, inverts the activation, and sums over 41 columns. Its times include starting the process."
            }
            Self::Boosting => {
                "The features are uniform. Ten make Friedman's first function, a box and a product, with noise of variance 1,\n\
                 and the classes are its two halves. Our fit includes its own validation and its explanation."
            }
            Self::Classify => "The rows are generated, and the peer is the `ltcn` package.",
            Self::LargeFits => "The rows are generated, except those of the public occupancy data.",
            Self::Forecast => {
                "The `lstcn` package gets its windows ready cut. Our default shares one small network among the\n\
                 columns, so it is a smaller model."
            }
            Self::Evolving => {
                "Each sample is predicted and then learned. exTS is from the `evolvingfuzzysystems` package, on NumPy 1.\n\
                 The forest slows as its trees grow, so giving it fewer rows favours it."
            }
            Self::Bootstrap => {
                "Each sample draws the people anew, combines their maps, and runs the baseline and one scenario.\n\
                 NumPy does so in batches. The maps are as dense as fcmconfr's large ones, and the intervals must agree."
            }
            Self::Python => {
                "Each side begins with its data in memory, and ends with its table. FCMpy is installed without its dependencies, and\n\
                 must reach the same state. NumPy works in preallocated arrays, and either tests whether its runs have settled,\n\
                 as we do, or is told how many steps they need. A map keeps its engine between calls; \"a new map\" also reads the frame and prepares it.\n\
                 The forest of river 0.28 is about three times as fast as that of 0.27."
            }
            Self::Cluster => {
                "The workers generate their partitions, and that counts in the times. They share two cores with the scheduler and\n\
                 the client, and no network lies between them."
            }
            Self::Editor => {
                "The maps are generated, and the browser is headless, at 1366 × 768 and without a graphics card. A browser hands over a slider's\n\
                 move as a frame begins. *To layout* ends when the answer is laid out, so below 16.7 the very next frame shows it; *to paint* ends when\n\
                 the page has handed that frame on to be shown. *Frames* are the gaps between them, where 16.7 is 60 a second. Seen *whole*, 500 concepts\n\
                 are patches of colour without text."
            }
            Self::Compare => {
                "Two groups of 150 draw from one pool of edges. Both sides test the edges, the concepts and the maps' sizes,\n\
                 and the overall p must agree. NumPy takes matrix products, in its usual double precision and, as we do, in\n\
                 single. The command also reads an edge list, places the people, and uses all threads."
            }
        }
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let peers = Peers::new(args.python);
    let versions = peers.run("versions.py", [""; 0])?;
    let (hardware, libraries) = versions.split_once('\n').context("no hardware is named")?;
    println!("{libraries}");
    for benchmark in if args.names.is_empty() { Benchmark::value_variants() } else { &args.names } {
        let name = benchmark.to_possible_value().context("a benchmark has a name")?;
        println!("\n## {}\n\n{}\n{hardware}", name.get_name(), benchmark.method());
        match benchmark {
            Benchmark::Survey => survey::run(&peers)?,
            Benchmark::FixedPoints => fixed_points::run()?,
            Benchmark::Dense => engine::dense(&peers)?,
            Benchmark::Overheads => engine::overheads()?,
            Benchmark::Sparse => engine::sparse(&peers)?,
            Benchmark::Streaming => streaming::run(&peers)?,
            Benchmark::Check => check::run()?,
            Benchmark::Learn => learn::regressions(&peers)?,
            Benchmark::Searches => learn::searches()?,
            Benchmark::Share => share::run(&peers)?,
            Benchmark::Boosting => boosting::run(&peers)?,
            Benchmark::Classify => classify::beside_ltcn(&peers)?,
            Benchmark::LargeFits => classify::large_files(&peers)?,
            Benchmark::Forecast => forecast::run(&peers)?,
            Benchmark::Bootstrap => bootstrap::run(&peers)?,
            Benchmark::Compare => compare::run(&peers)?,
            Benchmark::Python => println!("\n{}", peers.run("binding_peers.py", [""; 0])?),
            Benchmark::Cluster => println!("\n{}", peers.run("cluster.py", [""; 0])?),
            Benchmark::Editor => editor::run()?,
            Benchmark::Evolving => evolving::run(&peers, &Peers::new(args.old_python.clone()))?,
        }
    }
    Ok(())
}
