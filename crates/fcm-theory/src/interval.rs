use std::ops::{Add, Mul};

/// The numbers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The least of them.
    pub low: f64,
    /// The greatest of them.
    pub high: f64,
}

impl Interval {
    pub(crate) const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// `high - low`.
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// Whether `value` lies in it, ends included.
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// The grey number's whitening, `share * low + (1 - share) * high`.
    pub fn whitened(self, share: f64) -> f64 {
        (self.high - share * self.width()).max(self.low)
    }

    pub(crate) fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub(crate) fn between(a: f64, b: f64) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    pub(crate) fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub(crate) fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The common part of two enclosures of one set, which therefore overlap.
    pub(crate) fn meet(self, other: Self) -> Self {
        Self::between(self.low.max(other.low), self.high.min(other.high))
    }

    pub(crate) fn widened(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self::between(factor * self.low, factor * self.high)
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let by_low = other.scaled(self.low);
        if self.low == self.high { by_low } else { by_low.hull(other.scaled(self.high)) }
    }
}
