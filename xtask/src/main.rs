//! The repository's chores. Run them with `cargo xtask`.

mod bench;
mod fetch;
mod fuzz;
mod package;
mod process;
mod repro;
mod systems;
mod web;
mod wheel;

use std::path::{Path, PathBuf};

use clap::Parser;

/// The repository's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Download and verify the public data, or copy it from the folder FCM_DATA_MIRROR
    Fetch {
        /// Only the files whose path in the manifest begins with this
        prefix: Option<String>,
    },
    /// Reproduce published results, and fail if ours differ from them or have drifted
    Repro {
        /// Only these experiments [default: all, which also rewrites docs/reproduction.md]
        names: Vec<String>,
        /// Only the experiments that take a moment
        #[arg(long, conflicts_with = "names")]
        quick: bool,
    },
    /// Run the benchmarks beside their Python peers, and print the ratios
    Bench {
        /// Only these benchmarks [default: all]; their sections of docs/performance.md are rewritten
        names: Vec<String>,
    },
    /// Feed each parser to libFuzzer, and fail if one panics or hangs
    Fuzz {
        /// Only the parsers of these files in xtask/fuzz/seeds [default: all]
        names: Vec<String>,
        /// For each parser
        #[arg(long, default_value_t = 300)]
        seconds: u32,
    },
    /// Write docs/systems.md, the list of every system of the two reviews
    Systems,
    /// Package the committed crates, build each alone, and install and try the command
    Package,
    /// Make the editor as one HTML file, which needs no server and no network
    Web,
    /// Install the Python package from its sdist, its wheel and git, and try each
    Wheel,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Fetch { prefix } => {
            let folder = fetch::run(prefix.as_deref().unwrap_or_default())?;
            println!("The verified files are in {}", folder.display());
            Ok(())
        }
        Task::Repro { names, quick } => {
            repro::run(|experiment| !quick || experiment.is_quick, &names)
        }
        Task::Bench { names } => bench::run(&names),
        Task::Fuzz { names, seconds } => fuzz::run(&names, seconds),
        Task::Systems => systems::run(),
        Task::Package => package::run(),
        Task::Web => web::run(),
        Task::Wheel => wheel::run(),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}
