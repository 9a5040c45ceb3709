//! A word for a curve.

use serde::{Serialize, Serializer};

/// A turn counts once the curve has come back by this share of its whole height.
const LEAST_TURN: f64 = 0.1;

/// How an effect follows a cause that rises through its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The edge is a plain weight.
    Straight,
    /// It does not move.
    Flat,
    /// It rises.
    Rising,
    /// It falls.
    Falling,
    /// It rises and then falls.
    Peak,
    /// It falls and then rises.
    Trough,
    /// It turns more than once.
    Winding,
}

impl Shape {
    /// In lower case.
    pub fn name(self) -> &'static str {
        ["straight", "flat", "rising", "falling", "peak", "trough", "winding"][self as usize]
    }

    pub(super) fn of(points: &[[f64; 2]]) -> Self {
        let values = || points.iter().map(|point| point[1]);
        let height = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
        // Whether each stretch rises, and the least and greatest value since the last one was seen to begin.
        let (mut rises, mut low, mut high) = (Vec::new(), f64::MAX, f64::MIN);
        for value in values() {
            (low, high) = (low.min(value), high.max(value));
            for (is_up, moved) in [(true, value - low), (false, high - value)] {
                if moved > LEAST_TURN * height && rises.last() != Some(&is_up) {
                    rises.push(is_up);
                    (low, high) = (value, value);
                }
            }
        }
        match rises[..] {
            [] => Self::Flat,
            [true] => Self::Rising,
            [false] => Self::Falling,
            [true, false] => Self::Peak,
            [false, true] => Self::Trough,
            _ => Self::Winding,
        }
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}
