//! The whole `fcm` command line, with this crate's models beside the built-in ones.

use std::process::ExitCode;

use fcm_extension_example::{Compass, Drift, ForgetfulDenfis, NearestCentroid};
use fcm_tasks::Registry;
use fcm_tasks::registry::{Entry, Evidence::Ours};

fn main() -> Result<ExitCode, fcm_tasks::Error> {
    let mut registry = Registry::built_in();
    let centroid = NearestCentroid { power: 2.0 };
    registry.add_estimator(Entry::new("nearest-centroid", Ours, centroid, "The nearest mean"))?;
    registry.add_forecaster(Entry::new("drift", Ours, Drift { span: 12 }, "The latest slope"))?;
    registry.add_map_learner(Entry::new(
        "compass",
        Ours,
        Compass { rounds: 60 },
        "Pattern search",
    ))?;
    let denfis = ForgetfulDenfis { patience: 500.0 };
    registry.add_stream_learner(Entry::new("forgetful", Ours, denfis, "DENFIS that prunes"))?;
    Ok(fcm_cli::run(&registry))
}
