//! What `fcm check` computes, on large random maps.

use anyhow::Result;
use fcm_core::Settings;
use fcm_core::activation::Sigmoid;
use fcm_core::rule::Quasi;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::measure::{best_time, print_header};

pub fn run() -> Result<()> {
    let columns = ["Edges from each", "Lambda", "Verdict", "Seconds"];
    print_header(
        "A verdict and the safe lambda for 1,000 concepts, default rule, two threads",
        &columns,
    );
    // For each density: a slope that is easy to prove, one at the edge, and one far past it.
    for (edges, lambdas) in [(10, [1.0, 1.9, 5.0]), (1000, [0.1, 0.2, 1.0])] {
        let map = crate::engine::random_map(1000, edges, &mut ChaCha8Rng::seed_from_u64(1))?;
        for lambda in lambdas {
            let settings = Settings::new(Quasi::default(), Sigmoid::new(lambda));
            let (seconds, report) = best_time(2, || {
                fcm_theory::safe_lambda(&map, &settings)?;
                fcm_theory::check(&map, &settings, &[])
            })?;
            println!("| {edges} | {lambda} | {} | {seconds:.1} |", report.verdict.name());
        }
    }
    Ok(())
}
