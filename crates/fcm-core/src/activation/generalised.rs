use std::sync::Arc;

use super::Activation;
use super::smooth::{bell_range, check_shape};

use crate::{Error, Named, Parameters, Result, simd};

/// `lower + (1 - lower) * sigmoid(x)^(1 / skew)`, the activation of long-term cognitive networks.
///
/// The published form has one more parameter, q, which only shifts the offset by `ln(q) / lambda`.
/// Its bounds for each concept are a concept's scaling here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeneralisedSigmoid {
    /// The sigmoid's steepness; above 0.
    pub lambda: f64,
    /// The sigmoid's offset.
    pub offset: f64,
    /// From 0.02 to 25. At 1 the curve is symmetric; above, it leaves its lower end slowly.
    pub skew: f64,
    /// The least value, from -1 to 0. All concepts share it.
    pub lower: f64,
}

impl GeneralisedSigmoid {
    /// This function with another `[ln lambda, offset, ln skew]`, the form in which it is learned.
    #[must_use]
    pub fn with_logarithms(self, [lambda, offset, skew]: [f64; 3]) -> Self {
        Self { lambda: lambda.exp(), offset, skew: skew.exp(), ..self }
    }

    /// Turns a loss's derivatives by the values at `raws` into those by the raw inputs. Returns its
    /// derivatives by the three [logarithmic parameters](Self::with_logarithms).
    pub fn pull_back(&self, raws: &[f64], pulls: &mut [f64]) -> [f64; 3] {
        let (mut sums, mut buffer) = ([0.0; 3], [0.0; 64]);
        for (raws, pulls) in raws.chunks(buffer.len()).zip(pulls.chunks_mut(buffer.len())) {
            let sigmoids = &mut buffer[..raws.len()];
            sigmoids.copy_from_slice(raws);
            simd::sigmoid(sigmoids, self.lambda, self.offset);
            for ((raw, pull), sigmoid) in
                raws.iter().zip(pulls).zip(sigmoids).filter(|((_, pull), _)| **pull != 0.0)
            {
                let power = sigmoid.ln() / self.skew;
                let by_power = *pull * (1.0 - self.lower) * power.exp();
                *pull = by_power * self.lambda / self.skew * (1.0 - *sigmoid);
                sums = [
                    sums[0] + *pull * (raw - self.offset),
                    sums[1] - *pull,
                    sums[2] - by_power * power,
                ];
            }
        }
        sums
    }

    /// Written with decaying exponentials, which keep their precision in both tails.
    fn slope(&self, raw: f64) -> f64 {
        let x = self.lambda * (raw - self.offset);
        (1.0 - self.lower) * self.lambda / self.skew
            * (-softplus(-x) / self.skew - softplus(x)).exp()
    }
}

impl Activation for GeneralisedSigmoid {
    fn named(&self) -> Named {
        let shape = Named::new("generalised-sigmoid").with("lambda", self.lambda);
        shape.with("offset", self.offset).with("skew", self.skew).with("lower", self.lower)
    }

    fn range(&self) -> (f64, f64) {
        (self.lower, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn apply(&self, values: &mut [f64]) {
        simd::sigmoid(values, self.lambda, self.offset);
        let power = self.skew.recip();
        values.iter_mut().for_each(|level| {
            *level = (self.lower + (1.0 - self.lower) * level.powf(power)).min(1.0)
        });
    }

    fn check(&self) -> Result<()> {
        check_shape(self.lambda, self.offset)?;
        if !(0.02..=25.0).contains(&self.skew) {
            return Err(Error::invalid("skew", self.skew, "from 0.02 to 25"));
        }
        match (-1.0..=0.0).contains(&self.lower) {
            true => Ok(()),
            false => Err(Error::invalid("lower", self.lower, "from -1 to 0")),
        }
    }

    fn for_concept(&self, overrides: &Parameters, _: f64) -> Option<Arc<dyn Activation>> {
        let get = |name: &str, shared: f64| overrides.get(name).copied().unwrap_or(shared);
        let (lambda, offset) = (get("lambda", self.lambda), get("offset", self.offset));
        let shaped = Self { lambda, offset, skew: get("skew", self.skew), ..*self };
        (shaped != *self).then(|| Arc::new(shaped) as _)
    }

    fn derivative(&self, values: &mut [f64]) -> Option<()> {
        values.iter_mut().for_each(|value| *value = self.slope(*value));
        Some(())
    }

    fn inverse(&self, values: &mut [f64]) -> Option<()> {
        for value in values {
            let depth = -self.skew * ((*value - self.lower) / (1.0 - self.lower)).ln();
            *value = self.offset - depth.exp_m1().ln() / self.lambda;
        }
        Some(())
    }

    fn slope_range(&self, low: f64, high: f64) -> Option<(f64, f64)> {
        let peak = self.offset - self.skew.ln() / self.lambda;
        Some(bell_range(|raw| self.slope(raw), peak, low, high))
    }
}

/// `ln(1 + exp(x))`, without overflow.
fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}
