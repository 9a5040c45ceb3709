//! Whether a map converges, to what, and at which lambda.

mod advice;
mod basins;
mod chart;
mod result;
mod tables;

pub use advice::{Paragraph, Remedy, short_lambda};
use fcm_data::observer::{Progress, report};
use fcm_io::MapFile;
pub use fcm_theory::Unlisted;
pub use result::{AttractorCounts, Convergence, LambdaLimits};
use serde::{Deserialize, Serialize};

use crate::reasoning::Reasoning;
use crate::scenario::{Assignment, resolve};
use crate::{About, Context, Misuse, Result};

const SWEEP_POINTS: u32 = 50;

/// What to check a map under.
///
/// ```
/// use fcm_tasks::{Context, check::CheckRequest};
///
/// let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.5, 0.0]])?;
/// let found = CheckRequest::default().run(&fcm_io::MapFile::new(map), &mut Context::default())?;
/// assert!(found.report.proof.is_some());
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckRequest {
    /// Concepts to hold.
    pub clamp: Vec<Assignment>,
    /// Also checks 50 values of lambda, up to this one.
    pub sweep: Option<f64>,
    /// Whether to follow every state, and refuse a map for which that cannot be done. The table and the chart
    /// are then those of the attractors.
    pub basins: bool,
    /// Whether to search from sampled starts, even where every state could be followed. `basins` overrules it.
    pub sample: bool,
    /// How the map runs.
    pub reasoning: Reasoning,
}

impl CheckRequest {
    /// Looks for a proof of convergence, or else for the attractors. Under a discrete activation it finds them all.
    ///
    /// # Errors
    /// For an unknown concept, a value out of range, a sweep of an activation without a lambda, or a
    /// k-valued map with too many states.
    pub fn run(&self, file: &MapFile, context: &mut Context<'_>) -> Result<Convergence> {
        let (map, settings) = self.reasoning.configure(file, context)?;
        let activation = settings.activation.named();
        if self.sweep.is_some() && !activation.parameters.contains_key("lambda") {
            return Err(Misuse::NoLambda(activation.name)).about("sweep");
        }
        let clamps = resolve(&map, "clamp", &self.clamp)?;
        let basins = self.find_basins(&map, &settings, &clamps, context)?;
        let share = if self.sweep.is_some() { 1.0 / f64::from(SWEEP_POINTS) } else { 0.9 };
        let watch = &mut |done| context.watch()(Progress { done: share * done, loss: None });
        let found = fcm_theory::check_watched(&map, &settings, &clamps, watch).about("map")?;
        let mut found = found.ok_or(fcm_data::Error::Cancelled)?;
        report(context.watch(), share)?;
        let rests_on_basins = basins.as_ref().is_some_and(|basins| basins.conclude(&mut found));
        let near_linear = fcm_theory::near_linear_lambda(&map, &settings)?;
        let safe = fcm_theory::safe_lambda(&map, &settings)?;
        let auto = near_linear.zip(safe).map(|(near_linear, safe)| near_linear.min(safe));

        let (mut sweep, points) = (Vec::new(), f64::from(SWEEP_POINTS));
        let up_to = |end: f64| (1..=SWEEP_POINTS).map(move |point| end * f64::from(point) / points);
        let lambdas = self.sweep.into_iter().flat_map(up_to);
        for point in fcm_theory::sweep(&map, &settings, &clamps, lambdas) {
            sweep.push(point?);
            report(context.watch(), sweep.len() as f64 / points)?;
        }
        let (map, lambda) = (map.into_owned(), LambdaLimits { near_linear, safe, auto });
        Ok(Convergence {
            map,
            settings,
            clamps,
            report: found,
            lambda,
            sweep,
            basins,
            lists_basins: self.basins,
            rests_on_basins,
        })
    }
}
