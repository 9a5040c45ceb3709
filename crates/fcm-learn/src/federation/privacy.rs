use std::fmt;

use serde::{Deserialize, Serialize};
use statrs::function::erf::erfc;

use crate::Result;
use crate::error::check;

/// (ε, δ) differential privacy for each person, against adding or removing all of that person's rows.
///
/// ```
/// let privacy = fcm_learn::federation::Privacy::new(1.0);
/// assert!((privacy.deviation()? - 4.2246789).abs() < 1e-6);
/// # Ok::<(), fcm_learn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Privacy {
    /// From 0.01 to 100. Less is more private.
    pub epsilon: f64,
    /// From 1e-15 to 0.01.
    pub delta: f64,
}

impl Privacy {
    /// With a δ of 1e-6.
    pub fn new(epsilon: f64) -> Self {
        Self { epsilon, delta: 1e-6 }
    }

    /// Refuses a value out of range.
    pub fn check(self) -> Result<()> {
        check("epsilon", self.epsilon, (0.01..=100.0).contains(&self.epsilon), "from 0.01 to 100")?;
        check("delta", self.delta, (1e-15..=0.01).contains(&self.delta), "from 1e-15 to 0.01")
    }

    /// The least deviation of Gaussian noise that gives this guarantee to a sum which one person moves by at most 1.
    /// This is the analytic Gaussian mechanism of Balle and Wang.
    ///
    /// # Errors
    /// Those of [`check`](Self::check).
    pub fn deviation(self) -> Result<f64> {
        self.check()?;
        // The margin covers the error of the normal distribution's tail.
        Ok(least(|deviation| delta_of(deviation, self.epsilon) <= self.delta) * (1.0 + 1e-8))
    }

    /// What releases with these deviations guarantee together, to a person who is in all of them.
    pub fn composed(deviations: &[f64], delta: f64) -> Self {
        let deviation = deviations.iter().map(|each| each.powi(-2)).sum::<f64>().powf(-0.5);
        Self { epsilon: least(|epsilon| delta_of(deviation, epsilon) <= delta), delta }
    }

    /// About how many people it takes to find edges among so many inputs, where so many sites each add their noise.
    /// It is a rule of thumb from maps with three causes for each concept and random starts, which is the best case.
    pub fn least_people(self, inputs: usize, sites: usize) -> usize {
        (200.0 * inputs as f64 * (sites as f64).sqrt() / self.epsilon).ceil() as usize
    }
}

impl fmt::Display for Privacy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ε = {}, δ = {:e}", self.epsilon, self.delta)
    }
}

fn delta_of(deviation: f64, epsilon: f64) -> f64 {
    let above = |z: f64| erfc(z / std::f64::consts::SQRT_2) / 2.0;
    let (shift, reach) = (0.5 / deviation, epsilon * deviation);
    above(reach - shift) - (epsilon + above(reach + shift).ln()).exp()
}

/// By bisection, the least value above 0 of which something holds that also holds of all greater ones.
fn least(holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (0.0_f64, 1e9);
    for _ in 0..100 {
        let middle = low.midpoint(high);
        *(if holds(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}
