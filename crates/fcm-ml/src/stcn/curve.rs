//! A concept's activation at one step: a generalised sigmoid, and its fit.

use fcm_data::numeric::Standard;
use fcm_data::observer::unwatched;
use fcm_data::{Bounds, Result};
use fcm_learn::gradient::LossFunction;

use crate::support::minimise;

/// Neighbouring points are pooled into so many, so that a fit takes the same time for any table.
const MOST_BINS: usize = 64;
const ITERATIONS: usize = 25;
/// The first sigmoid has a slope of 0.5 for each deviation of its input, and so is almost straight.
const FIRST_SHAPE: [f64; 3] = [0.0, -std::f64::consts::LN_2, 0.0];
/// How firmly the shape is held to that first one, in the squared errors of so many points.
const STIFFNESS: f64 = 0.1;
/// The most that a logarithm of the slope or the power may be, either way.
const MOST_LOGARITHM: f64 = 5.0;
/// A sigmoid that varies less over the points is flat.
const LEAST_VARIANCE: f64 = 1e-12;

/// `floor + span * σ(slope * (x - centre))^power`, of a standardised input `x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Curve {
    input: Standard,
    /// The centre, and the logarithms of the slope and the power.
    shape: [f64; 3],
    line: Line,
}

/// From a sigmoid's value to the curve's.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Line {
    floor: f64,
    span: f64,
}

struct Sigmoid {
    value: f64,
    by_shape: [f64; 3],
}

/// The mean of some neighbouring points, and their share of all.
struct Bin {
    input: f64,
    output: f64,
    share: f64,
}

struct SquaredError {
    bins: Vec<Bin>,
    stiffness: f64,
}

impl Curve {
    /// Always 0, which is a standardised column's mean.
    pub(super) const FLAT: Self = Self {
        input: Standard { mean: 0.0, deviation: 1.0 },
        shape: FIRST_SHAPE,
        line: Line { floor: 0.0, span: 0.0 },
    };

    /// The curve of least squared error through `(input, output)` points, whose outputs are standardised.
    pub(super) fn fit(mut points: Vec<(f64, f64)>) -> Result<Self> {
        if points.len() < 2 {
            return Ok(Self::FLAT);
        }
        let (input, count) = (Standard::of(points.iter().map(|point| point.0)), points.len());
        points.iter_mut().for_each(|(x, _)| *x = (*x - input.mean) / input.deviation);
        points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mean = |points: &[(f64, f64)], of: fn(&(f64, f64)) -> f64| {
            points.iter().map(of).sum::<f64>() / points.len() as f64
        };
        // A long tail's points lie far apart, and pooling those would lose the curve's ends.
        let (size, width) = (count.div_ceil(MOST_BINS), 0.25);
        let pools = points.chunks(size).flat_map(|points| {
            points.chunk_by(|a, b| (a.0 / width).floor() == (b.0 / width).floor())
        });
        let bin = |points: &[(f64, f64)]| Bin {
            input: mean(points, |point| point.0),
            output: mean(points, |point| point.1),
            share: points.len() as f64 / count as f64,
        };
        let (bins, stiffness) = (pools.map(bin).collect(), STIFFNESS / count as f64);
        let mut loss = SquaredError { bins, stiffness };
        let best = minimise(&mut loss, &FIRST_SHAPE, &[Bounds::FREE; 3], ITERATIONS, unwatched())?;
        let shape = std::array::from_fn(|at| best[at]);
        Ok(Self { input, shape, line: loss.line(&loss.sigmoids(&shape)) })
    }

    pub(super) fn at(&self, raw: f64) -> f64 {
        self.line.at(sigmoid(&self.shape, (raw - self.input.mean) / self.input.deviation).value)
    }
}

impl Line {
    fn at(self, sigmoid: f64) -> f64 {
        self.floor + self.span * sigmoid
    }
}

fn sigmoid(shape: &[f64], input: f64) -> Sigmoid {
    let [slope, power] = [1, 2].map(|at| shape[at].clamp(-MOST_LOGARITHM, MOST_LOGARITHM).exp());
    let raw = (slope * (input - shape[0])).max(-500.0);
    let odds_against = (-raw).exp();
    let logarithm = -odds_against.ln_1p();
    let value = (power * logarithm).exp();
    let by_raw = value * power * odds_against / (1.0 + odds_against);
    Sigmoid { value, by_shape: [-slope * by_raw, raw * by_raw, value * power * logarithm] }
}

impl SquaredError {
    fn sigmoids(&self, shape: &[f64]) -> Vec<Sigmoid> {
        self.bins.iter().map(|bin| sigmoid(shape, bin.input)).collect()
    }

    /// By least squares. A descent would crawl along the valley in which a wider span makes up for a lesser slope.
    fn line(&self, sigmoids: &[Sigmoid]) -> Line {
        let mean = |of: &dyn Fn(f64, f64) -> f64| -> f64 {
            let each = self.bins.iter().zip(sigmoids);
            each.map(|(bin, sigmoid)| bin.share * of(sigmoid.value, bin.output)).sum()
        };
        let centre = mean(&|x, _| x);
        let variance = mean(&|x, _| (x - centre).powi(2));
        let covariance = mean(&|x, y| (x - centre) * y);
        let span = if variance > LEAST_VARIANCE { covariance / variance } else { 0.0 };
        Line { floor: mean(&|_, y| y) - span * centre, span }
    }
}

impl LossFunction for SquaredError {
    /// The line is the best for each shape, so its own change adds nothing to the gradient.
    fn evaluate(&mut self, shape: &[f64], gradient: &mut [f64]) -> f64 {
        let (sigmoids, mut loss) = (self.sigmoids(shape), 0.0);
        let line = self.line(&sigmoids);
        for ((slope, value), first) in gradient.iter_mut().zip(shape).zip(FIRST_SHAPE) {
            loss += self.stiffness * (value - first).powi(2);
            *slope = 2.0 * self.stiffness * (value - first);
        }
        for (bin, sigmoid) in self.bins.iter().zip(&sigmoids) {
            let miss = line.at(sigmoid.value) - bin.output;
            loss += bin.share * miss * miss;
            for (sum, slope) in gradient.iter_mut().zip(sigmoid.by_shape) {
                *sum += 2.0 * bin.share * miss * line.span * slope;
            }
        }
        loss
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_exact() {
        let bin = |at: i32| Bin { input: f64::from(at), output: f64::from(at).sin(), share: 0.2 };
        let mut loss = SquaredError { bins: (-2..3).map(bin).collect(), stiffness: 0.1 };
        crate::support::assert_gradient(&mut loss, vec![0.3, 0.4, -0.6]);
    }

    #[test]
    fn it_finds_a_lopsided_sigmoid() {
        let truth = |x: f64| -1.0 + 2.5 / (1.0 + 2.0 * (-3.0 * (x - 0.2)).exp()).powf(0.6);
        let inputs = || (-500..500).map(|at| f64::from(at) / 200.0);
        let curve = Curve::fit(inputs().map(|x| (x, truth(x))).collect()).unwrap();
        let worst = inputs().map(|x| (curve.at(x) - truth(x)).abs()).fold(0.0, f64::max);
        assert!(worst < 0.04, "{worst}");
    }
}
