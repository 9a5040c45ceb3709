//! The repository's chores. Run them with `cargo xtask`.

mod bench;
mod fetch;

use std::path::Path;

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
    /// Run the benchmarks beside their Python peers, and print the ratios
    Bench {
        /// Only these benchmarks [default: all]
        names: Vec<String>,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Fetch { prefix } => fetch::run(prefix.as_deref().unwrap_or_default()),
        Task::Bench { names } => bench::run(&names),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}
