//! Follows a loop of three concepts as the sigmoid steepens, until it oscillates.

use fcm_core::activation::Sigmoid;
use fcm_core::rule::Rescaled;
use fcm_core::{Map, Result, Settings};

fn main() -> Result<()> {
    let weights = [[-0.5, 0.9, 0.0], [0.0, -0.5, 0.9], [-0.9, 0.0, -0.5]];
    let map = Map::from_rows(["Price", "Planting", "Harvest"], &weights)?;
    let settings = Settings::new(Rescaled, Sigmoid::new(1.0));
    for point in fcm_theory::sweep(&map, &settings, &[], [0.5, 1.0, 1.5, 3.0, 8.0]) {
        let point = point?;
        println!("lambda {}: {}", point.lambda, point.verdict.name());
    }
    Ok(())
}
