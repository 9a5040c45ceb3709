use serde::{Deserialize, Serialize};

use crate::Affine;

/// A membership function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FuzzySet {
    /// `exp(-z² / 2)`, where `z` is the distance from `[centre, width]` in widths.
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
}

impl FuzzySet {
    /// Each shape's name, and how many numbers it takes.
    pub(super) const SHAPES: [(&str, usize); 6] = [
        ("gaussian", 2),
        ("cauchy", 2),
        ("triangle", 3),
        ("trapezoid", 4),
        ("rising", 2),
        ("falling", 2),
    ];

    /// The degree, from 0 to 1, to which a value belongs.
    pub fn membership(&self, value: f64) -> f64 {
        let rise = |foot: f64, top: f64, at: f64| match at {
            _ if at >= top => 1.0,
            _ if at <= foot => 0.0,
            _ => (at - foot) / (top - foot),
        };
        match *self {
            Self::Gaussian([centre, width]) => (-0.5 * ((value - centre) / width).powi(2)).exp(),
            Self::Cauchy([centre, width]) => (1.0 + ((value - centre) / width).powi(2)).recip(),
            Self::Triangle([a, b, c]) => rise(a, b, value).min(rise(-c, -b, -value)),
            Self::Trapezoid([a, b, c, d]) => rise(a, b, value).min(rise(-d, -c, -value)),
            Self::Rising([a, b]) => rise(a, b, value),
            Self::Falling([a, b]) => rise(-b, -a, -value),
            Self::Among(ref levels) => f64::from(
                levels.binary_search_by(|&level| f64::from(level).total_cmp(&value)).is_ok(),
            ),
            Self::Blank => f64::from(value.is_nan()),
        }
    }

    /// Whether its numbers are finite, with corners in order or a width above 0.
    pub fn is_valid(&self) -> bool {
        let is_shaped = match self {
            Self::Gaussian([_, width]) | Self::Cauchy([_, width]) => *width > 0.0,
            Self::Among(levels) => levels.is_sorted(),
            _ => self.parts().1.is_sorted(),
        };
        is_shaped && self.parts().1.iter().all(|number| number.is_finite())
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
        }
    }

    /// The points, in order, between which it is nearly straight.
    pub(super) fn corners(&self) -> Vec<f64> {
        match *self {
            Self::Gaussian([centre, width]) | Self::Cauchy([centre, width]) => {
                (-40..=40).map(|step| centre + 0.1 * f64::from(step) * width).collect()
            }
            _ => self.parts().1.to_vec(),
        }
    }

    pub(super) fn rescale(&mut self, change: &Affine) {
        let corners: &mut [f64] = match self {
            Self::Gaussian([centre, width]) | Self::Cauchy([centre, width]) => {
                *width *= change.gain;
                std::slice::from_mut(centre)
            }
            Self::Triangle(corners) => corners,
            Self::Trapezoid(corners) => corners,
            Self::Rising(corners) | Self::Falling(corners) => corners,
            Self::Among(_) | Self::Blank => &mut [],
        };
        corners.iter_mut().for_each(|corner| *corner = change.apply(*corner));
    }
}
