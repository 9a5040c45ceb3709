use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::Formula;
use crate::Affine;

/// A membership function or, for an output, one value. `z` is the distance from a centre in widths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FuzzySet {
    /// `exp(-z² / 2)`, from `[centre, width]`.
    Gaussian([f64; 2]),
    /// `1 / (1 + z²)`, likewise.
    Cauchy([f64; 2]),
    /// Its left foot, peak and right foot. A side may be upright.
    Triangle([f64; 3]),
    /// Its left foot, the ends of its top, and its right foot.
    Trapezoid([f64; 4]),
    /// 0 up to the first value, and 1 from the second on.
    Rising([f64; 2]),
    /// 1 up to the first value, and 0 from the second on.
    Falling([f64; 2]),
    /// 1 for the levels of a category that have these indices, which are in rising order.
    Among(Vec<u32>),
    /// 1 where the value is missing, which is NaN.
    Blank,
    /// `1 / (1 + |z|^2p)`, from `[centre, width, p]`.
    Bell([f64; 3]),
    /// `(1 + cos 2πz) / 2`, up to half a width from the centre.
    Cosine([f64; 2]),
    /// `exp(-10 |z|)`.
    Spike([f64; 2]),
    /// The left half of one Gaussian times the right half of another, each as `[centre, width]`.
    TwoSidedGaussian([f64; 4]),
    /// `1 / (1 + exp(-slope (x - centre)))`, from `[centre, slope]`.
    Sigmoid([f64; 2]),
    /// The product of two sigmoids.
    SigmoidProduct([f64; 4]),
    /// The distance between two sigmoids.
    SigmoidDifference([f64; 4]),
    /// As [`Rising`](Self::Rising), along two parabolas.
    SCurve([f64; 2]),
    /// As [`Falling`](Self::Falling), along two parabolas.
    ZCurve([f64; 2]),
    /// An S-curve times a Z-curve.
    PiCurve([f64; 4]),
    /// A hyperbola that has ½ at the first value, and 1 from the second on.
    Concave([f64; 2]),
    /// Values in rising order, each followed by its degree. It is straight between them, and level beyond.
    Points(Vec<f64>),
    /// 1 less another set.
    Complement(Box<Self>),
    /// An output's value: an intercept, and then slopes for the first inputs.
    Value(Vec<f64>),
    /// An output's value by a formula.
    Formula(Formula),
}

impl FuzzySet {
    /// Each shape's name, and how many numbers it takes. 0 stands for pairs.
    pub(super) const SHAPES: [(&str, usize); 18] = [
        ("gaussian", 2),
        ("cauchy", 2),
        ("triangle", 3),
        ("trapezoid", 4),
        ("rising", 2),
        ("falling", 2),
        ("bell", 3),
        ("cosine", 2),
        ("spike", 2),
        ("two-sided-gaussian", 4),
        ("sigmoid", 2),
        ("sigmoid-product", 4),
        ("sigmoid-difference", 4),
        ("s-curve", 2),
        ("z-curve", 2),
        ("pi-curve", 4),
        ("concave", 2),
        ("points", 0),
    ];

    /// The degree, from 0 to 1, to which a value belongs. An output's [value](Self::is_value) has none.
    pub fn membership(&self, value: f64) -> f64 {
        let gaussian = |z: f64| (-0.5 * z * z).exp();
        let sigmoid = |centre: f64, slope: f64| (1.0 + (slope * (centre - value)).exp()).recip();
        match *self {
            Self::Gaussian([centre, width]) => gaussian((value - centre) / width),
            Self::Cauchy([centre, width]) => (1.0 + ((value - centre) / width).powi(2)).recip(),
            Self::Triangle([a, b, c]) => rise(a, b, value).min(rise(-c, -b, -value)),
            Self::Trapezoid([a, b, c, d]) => rise(a, b, value).min(rise(-d, -c, -value)),
            Self::Rising([a, b]) => rise(a, b, value),
            Self::Falling([a, b]) => rise(-b, -a, -value),
            Self::Among(ref levels) => f64::from(
                levels.binary_search_by(|&level| f64::from(level).total_cmp(&value)).is_ok(),
            ),
            Self::Blank => f64::from(value.is_nan()),
            Self::Bell([centre, width, power]) => {
                (1.0 + ((value - centre) / width).abs().powf(2.0 * power)).recip()
            }
            Self::Cosine([centre, width]) => {
                0.5 + 0.5 * (TAU * ((value - centre) / width).abs().min(0.5)).cos()
            }
            Self::Spike([centre, width]) => (-10.0 * ((value - centre) / width).abs()).exp(),
            Self::TwoSidedGaussian([left, left_width, right, right_width]) => {
                gaussian((value - left).min(0.0) / left_width)
                    * gaussian((value - right).max(0.0) / right_width)
            }
            Self::Sigmoid([centre, slope]) => sigmoid(centre, slope),
            Self::SigmoidProduct([a, b, c, d]) => sigmoid(a, b) * sigmoid(c, d),
            Self::SigmoidDifference([a, b, c, d]) => (sigmoid(a, b) - sigmoid(c, d)).abs(),
            Self::SCurve([a, b]) => intensify(rise(a, b, value)),
            Self::ZCurve([a, b]) => intensify(rise(-b, -a, -value)),
            Self::PiCurve([a, b, c, d]) => {
                intensify(rise(a, b, value)) * intensify(rise(-d, -c, -value))
            }
            Self::Concave([half, full]) => {
                (1.0 + ((full - value) / (full - half)).max(0.0)).recip()
            }
            Self::Points(ref numbers) => along(numbers.as_chunks().0, value),
            Self::Complement(ref set) => 1.0 - set.membership(value),
            Self::Value(_) | Self::Formula(_) => 0.0,
        }
    }

    /// Whether its numbers are finite, with corners in order or a width above 0.
    pub fn is_valid(&self) -> bool {
        let numbers = self.parts().1;
        let is_shaped = match self {
            Self::Gaussian(_) | Self::Cauchy(_) | Self::Cosine(_) | Self::Spike(_) => {
                numbers[1] > 0.0
            }
            Self::Bell([_, width, _]) => *width > 0.0,
            Self::TwoSidedGaussian([_, left, _, right]) => left.min(*right) > 0.0,
            Self::Among(levels) => levels.is_sorted(),
            Self::Sigmoid(_) | Self::SigmoidProduct(_) | Self::SigmoidDifference(_) => true,
            Self::PiCurve([a, b, c, d]) => a <= b && c <= d,
            Self::Concave([half, full]) => half != full,
            Self::Points(numbers) => {
                let (points, rest) = numbers.as_chunks::<2>();
                rest.is_empty()
                    && !points.is_empty()
                    && points.is_sorted_by(|a, b| a[0] <= b[0])
                    && points.iter().all(|[_, degree]| (0.0..=1.0).contains(degree))
            }
            Self::Complement(set) => {
                set.is_valid() && Self::SHAPES.iter().any(|&(name, _)| name == set.parts().0)
            }
            Self::Value(coefficients) => !coefficients.is_empty(),
            _ => numbers.is_sorted(),
        };
        is_shaped && numbers.iter().all(|number| number.is_finite())
    }

    /// Whether it is one value of an output, and no set.
    pub fn is_value(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Formula(_))
    }

    /// Tsukamoto's value: where a set that only rises or only falls has this degree.
    pub(super) fn place_of(&self, degree: f64) -> Option<f64> {
        let degree = degree.min(1.0);
        Some(match *self {
            Self::Rising([a, b]) => a + degree * (b - a),
            Self::Falling([a, b]) => b - degree * (b - a),
            Self::SCurve([a, b]) => a + soften(degree) * (b - a),
            Self::ZCurve([a, b]) => b - soften(degree) * (b - a),
            Self::Sigmoid([centre, slope]) if slope != 0.0 => {
                centre - (degree.recip() - 1.0).ln() / slope
            }
            Self::Concave([half, full]) => full - (degree.recip() - 1.0) * (full - half),
            _ => return None,
        })
    }

    pub(super) fn is_point(&self) -> bool {
        matches!(self, Self::Triangle([a, _, b]) | Self::Trapezoid([a, _, _, b]) if a == b)
    }

    pub(super) fn from_parts(name: &str, numbers: &[f64]) -> Option<Self> {
        Some(match (name, numbers) {
            ("gaussian", &[a, b]) => Self::Gaussian([a, b]),
            ("cauchy", &[a, b]) => Self::Cauchy([a, b]),
            ("triangle", &[a, b, c]) => Self::Triangle([a, b, c]),
            ("trapezoid", &[a, b, c, d]) => Self::Trapezoid([a, b, c, d]),
            ("rising", &[a, b]) => Self::Rising([a, b]),
            ("falling", &[a, b]) => Self::Falling([a, b]),
            ("bell", &[a, b, c]) => Self::Bell([a, b, c]),
            ("cosine", &[a, b]) => Self::Cosine([a, b]),
            ("spike", &[a, b]) => Self::Spike([a, b]),
            ("two-sided-gaussian", &[a, b, c, d]) => Self::TwoSidedGaussian([a, b, c, d]),
            ("sigmoid", &[a, b]) => Self::Sigmoid([a, b]),
            ("sigmoid-product", &[a, b, c, d]) => Self::SigmoidProduct([a, b, c, d]),
            ("sigmoid-difference", &[a, b, c, d]) => Self::SigmoidDifference([a, b, c, d]),
            ("s-curve", &[a, b]) => Self::SCurve([a, b]),
            ("z-curve", &[a, b]) => Self::ZCurve([a, b]),
            ("pi-curve", &[a, b, c, d]) => Self::PiCurve([a, b, c, d]),
            ("concave", &[a, b]) => Self::Concave([a, b]),
            ("points", _) if numbers.len().is_multiple_of(2) => Self::Points(numbers.to_vec()),
            _ => return None,
        })
    }

    pub(super) fn parts(&self) -> (&'static str, &[f64]) {
        match self {
            Self::Gaussian(numbers) => ("gaussian", numbers),
            Self::Cauchy(numbers) => ("cauchy", numbers),
            Self::Triangle(numbers) => ("triangle", numbers),
            Self::Trapezoid(numbers) => ("trapezoid", numbers),
            Self::Rising(numbers) => ("rising", numbers),
            Self::Falling(numbers) => ("falling", numbers),
            Self::Among(_) => ("among", &[]),
            Self::Blank => ("blank", &[]),
            Self::Bell(numbers) => ("bell", numbers),
            Self::Cosine(numbers) => ("cosine", numbers),
            Self::Spike(numbers) => ("spike", numbers),
            Self::TwoSidedGaussian(numbers) => ("two-sided-gaussian", numbers),
            Self::Sigmoid(numbers) => ("sigmoid", numbers),
            Self::SigmoidProduct(numbers) => ("sigmoid-product", numbers),
            Self::SigmoidDifference(numbers) => ("sigmoid-difference", numbers),
            Self::SCurve(numbers) => ("s-curve", numbers),
            Self::ZCurve(numbers) => ("z-curve", numbers),
            Self::PiCurve(numbers) => ("pi-curve", numbers),
            Self::Concave(numbers) => ("concave", numbers),
            Self::Points(numbers) => ("points", numbers),
            Self::Complement(_) => ("not", &[]),
            Self::Value(numbers) => ("value", numbers),
            Self::Formula(_) => ("formula", &[]),
        }
    }

    /// The points between which it is nearly straight.
    pub fn corners(&self) -> Vec<f64> {
        let around = |centre: f64, width: f64| {
            (-40..=40).map(move |step| centre + 0.1 * f64::from(step) * width)
        };
        let between =
            |a: f64, b: f64| (0..=40).map(move |step| a + (b - a) * f64::from(step) / 40.0);
        let sigmoid =
            |centre: f64, slope: f64| around(centre, 2.0 / slope).filter(|at| at.is_finite());
        match *self {
            Self::Gaussian([centre, width])
            | Self::Cauchy([centre, width])
            | Self::Bell([centre, width, _]) => around(centre, width).collect(),
            Self::Cosine([centre, width]) => around(centre, width / 8.0).collect(),
            Self::Spike([centre, width]) => around(centre, width / 5.0).collect(),
            Self::TwoSidedGaussian([a, b, c, d]) => {
                around(a, b).take(41).chain(around(c, d).skip(40)).collect()
            }
            Self::Sigmoid([centre, slope]) => sigmoid(centre, slope).collect(),
            Self::SigmoidProduct([a, b, c, d]) | Self::SigmoidDifference([a, b, c, d]) => {
                sigmoid(a, b).chain(sigmoid(c, d)).collect()
            }
            Self::SCurve([a, b]) | Self::ZCurve([a, b]) => between(a, b).collect(),
            Self::PiCurve([a, b, c, d]) => between(a, b).chain(between(c, d)).collect(),
            Self::Concave([half, full]) => between(full, full - 8.0 * (full - half)).collect(),
            Self::Points(ref numbers) => numbers.iter().step_by(2).copied().collect(),
            Self::Complement(ref set) => set.corners(),
            Self::Value(_) => Vec::new(),
            _ => self.parts().1.to_vec(),
        }
    }

    pub(super) fn rescale(&mut self, change: &Affine) {
        let corners: &mut [f64] = match self {
            Self::Gaussian([centre, width]) | Self::Cauchy([centre, width]) => {
                *width *= change.gain;
                std::slice::from_mut(centre)
            }
            Self::Sigmoid([centre, slope]) => {
                *slope /= change.gain;
                std::slice::from_mut(centre)
            }
            Self::Triangle(corners) => corners,
            Self::Trapezoid(corners) | Self::PiCurve(corners) => corners,
            Self::Rising(corners)
            | Self::Falling(corners)
            | Self::SCurve(corners)
            | Self::ZCurve(corners)
            | Self::Concave(corners) => corners,
            Self::Bell([centre, width, _])
            | Self::Cosine([centre, width])
            | Self::Spike([centre, width]) => {
                *width *= change.gain;
                std::slice::from_mut(centre)
            }
            Self::TwoSidedGaussian([a, b, c, d]) => {
                [*a, *b, *c, *d] =
                    [change.apply(*a), *b * change.gain, change.apply(*c), *d * change.gain];
                &mut []
            }
            Self::SigmoidProduct([a, b, c, d]) | Self::SigmoidDifference([a, b, c, d]) => {
                [*a, *b, *c, *d] =
                    [change.apply(*a), *b / change.gain, change.apply(*c), *d / change.gain];
                &mut []
            }
            Self::Points(numbers) => {
                return numbers.iter_mut().step_by(2).for_each(|at| *at = change.apply(*at));
            }
            Self::Complement(set) => return set.rescale(change),
            Self::Among(_) | Self::Blank | Self::Value(_) | Self::Formula(_) => &mut [],
        };
        corners.iter_mut().for_each(|corner| *corner = change.apply(*corner));
    }
}

fn rise(foot: f64, top: f64, at: f64) -> f64 {
    match at {
        _ if at >= top => 1.0,
        _ if at <= foot => 0.0,
        _ => (at - foot) / (top - foot),
    }
}

/// Zadeh's contrast intensifier: two parabolas that meet at ½.
pub(super) fn intensify(degree: f64) -> f64 {
    if degree <= 0.5 { 2.0 * degree * degree } else { 1.0 - 2.0 * (1.0 - degree).powi(2) }
}

/// The inverse of [`intensify`].
pub(super) fn soften(degree: f64) -> f64 {
    if degree <= 0.5 { (degree / 2.0).sqrt() } else { 1.0 - ((1.0 - degree) / 2.0).sqrt() }
}

/// At an upright side, the greatest degree holds.
fn along(points: &[[f64; 2]], value: f64) -> f64 {
    let (before, after) = points.split_at(points.partition_point(|point| point[0] < value));
    match (before.last(), after.first()) {
        (_, Some(next)) if next[0] == value => after
            .iter()
            .take_while(|point| point[0] == value)
            .map(|point| point[1])
            .fold(0.0, f64::max),
        (Some(&[a, left]), Some(&[b, right])) => left + (right - left) * rise(a, b, value),
        (Some(end), None) | (None, Some(end)) => end[1],
        (None, None) => 0.0,
    }
}
