//! The whole `fcm` command line, with this crate's models beside the built-in ones.

use std::process::ExitCode;

use fcm_extension_example::{Compass, Drift, NearestCentroid};
use fcm_tasks::Registry;
use fcm_tasks::registry::{Entry, Evidence::Ours};

fn main() -> Result<ExitCode, fcm_tasks::Error> {
    let mut registry = Registry::built_in();
    let centroid = NearestCentroid { power: 2.0 };
    registry.add_estimator(Entry::new("nearest-centroid", Ours, centroid, "The nearest mean"))?;
    registry.add_forecaster(Entry::new("drift", Ours, Drift { span: 12 }, "The latest slope"))?;
    registry.add_map_learner(Entry::new("compass", Ours, Compass { rounds: 60 }, "Pattern search"))?;
    Ok(fcm_cli::run(&registry))
}
