//! The Liang-Kleeman test of information flow, as a filter on edges.

use faer::Mat;
use fcm_core::Matrix;
use fcm_data::numeric::{Moments, RidgeSolver, Standard, product};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::error::check;
use crate::{Error, Fit, Horizon, Learner, PriorUse, Problem, Result, Watch};

/// The flow of information along each edge, with one matrix for each lag. The diagonal is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Flows {
    /// The flows, in nats for each step. Their signs are not those of the effects.
    pub rates: Vec<Matrix>,
    /// Each flow's magnitude over its standard error.
    pub scores: Vec<Matrix>,
}

/// A learner that may only use the edges whose flow is significant, those that the bounds demand, and
/// each concept's edge to itself.
///
/// The test is a z-test on linear autoregression's coefficients, with no correction for the number of
/// edges. It needs several times as many steps as inputs.
#[derive(Debug)]
pub struct Filtered {
    /// The learner of the edges that pass.
    pub learner: Box<dyn Learner>,
    /// Above 0 and below 1, such as 0.99.
    pub confidence: f64,
}

/// The flows in a problem's series.
///
/// # Errors
/// No more steps than concepts times lags.
pub fn liang_kleeman(problem: &Problem) -> Result<Flows> {
    let [rates, scores] = flows(problem)?;
    Ok(Flows { rates: problem.matrices(&rates)?, scores: problem.matrices(&scores)? })
}

impl Learner for Filtered {
    fn name(&self) -> &'static str {
        self.learner.name()
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let is_allowed = 0.0 < self.confidence && self.confidence < 1.0;
        check("the confidence", self.confidence, is_allowed, "above 0 and below 1")?;
        let least = Normal::standard().inverse_cdf(self.confidence.midpoint(1.0));
        let ([_, scores], mut narrowed) = (flows(problem)?, problem.clone());
        for (at, bounds) in narrowed.bounds.iter_mut().enumerate() {
            let is_self_loop = at / problem.inputs() == at % problem.size();
            if scores[at] < least && !is_self_loop && bounds.contains(0.0) {
                *bounds = bounds.pinned_near(0.0);
            }
        }
        self.learner.fit_watched(&narrowed, watch)
    }

    fn prior_use(&self) -> PriorUse {
        self.learner.prior_use()
    }

    fn fits_targets(&self) -> bool {
        self.learner.fits_targets()
    }

    fn learns_curves(&self) -> bool {
        self.learner.learns_curves()
    }

    fn is_random(&self) -> bool {
        self.learner.is_random()
    }
}

/// The rates and the scores, listed like the weights.
fn flows(problem: &Problem) -> Result<[Vec<f64>; 2]> {
    let (windows, size, inputs) =
        (problem.windows(Horizon::OneStep)?, problem.size(), problem.inputs());
    let rows = windows.rows();
    if rows <= inputs + 1 {
        let needed = "the Liang-Kleeman test needs more steps than concepts times lags";
        return Err(Error::Unsupported(needed));
    }
    // Neither rates nor scores depend on a column's scale.
    let mut past = windows.past().to_owned();
    let standards: Vec<_> =
        (0..inputs).map(|input| Standard::apply_to(past.col_as_slice_mut(input), None)).collect();
    let mut next = Mat::zeros(rows, size);
    // A concept whose past is constant receives no flow.
    for effect in (0..size).filter(|&effect| past.col(effect).norm_max() > 0.0) {
        let targets = windows.targets(0, effect);
        let mean = Standard::of(targets.iter().copied()).mean;
        for (scaled, target) in next.col_as_slice_mut(effect).iter_mut().zip(targets) {
            *scaled = (target - mean) / standards[effect].deviation;
        }
    }
    let Moments { gram, cross, .. } = Moments::of(past.as_ref(), next.as_ref());
    let ridge = RidgeSolver::new(gram.as_ref(), 0.0)?;
    let slopes = ridge.solve(cross.as_ref());
    let residuals = next - product(past.as_ref(), slopes.as_ref());

    let (mut rates, mut scores) = (vec![0.0; size * inputs], vec![0.0; size * inputs]);
    for effect in 0..size {
        let noise = (residuals.col(effect).squared_norm_l2() / rows as f64).max(1e-16);
        for input in (0..inputs).filter(|input| input % size != effect) {
            let error = (noise * ridge.inverse()[(input, input)] / (rows as f64 - 1.0)).sqrt();
            rates[effect * inputs + input] = slopes[(input, effect)] * gram[(input, effect)];
            scores[effect * inputs + input] = slopes[(input, effect)].abs() / error;
        }
    }
    Ok([rates, scores])
}
