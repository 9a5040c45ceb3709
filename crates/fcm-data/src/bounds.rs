use std::fmt;

/// The values that a number may take, ends included. An end may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    low: f64,
    high: f64,
}

impl Bounds {
    /// Any number.
    pub const FREE: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    /// Only 0.
    pub const ZERO: Self = Self { low: 0.0, high: 0.0 };
    /// 0 or more.
    pub const POSITIVE: Self = Self { low: 0.0, high: f64::INFINITY };
    /// 0 or less.
    pub const NEGATIVE: Self = Self { low: f64::NEG_INFINITY, high: 0.0 };

    /// From `low` to `high`. `None` if no finite number lies there.
    pub fn new(low: f64, high: f64) -> Option<Self> {
        (low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY)
            .then_some(Self { low, high })
    }

    /// Only `value`. `None` if that is not finite.
    pub fn exactly(value: f64) -> Option<Self> {
        Self::new(value, value)
    }

    /// The least value.
    pub fn low(self) -> f64 {
        self.low
    }

    /// The greatest value.
    pub fn high(self) -> f64 {
        self.high
    }

    /// Whether there is only one value.
    pub fn is_fixed(self) -> bool {
        self.low == self.high
    }

    /// Whether `value` lies within.
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// The value within that is nearest to `value`.
    pub fn nearest(self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }

    /// Only the value within that is nearest to `value`.
    #[must_use]
    pub fn pinned_near(self, value: f64) -> Self {
        Self::exactly(self.nearest(value)).unwrap_or(self)
    }

    /// The values that both allow, if there are any.
    pub fn intersect(self, other: Self) -> Option<Self> {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The bounds of the number times `factor`, which must be finite and above 0.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self::new(self.low * factor, self.high * factor).unwrap_or(self)
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { low, high } = self;
        match (low.is_finite(), high.is_finite()) {
            _ if self.is_fixed() => write!(f, "{low}"),
            (true, true) => write!(f, "from {low} to {high}"),
            (true, false) => write!(f, "at least {low}"),
            (false, true) => write!(f, "at most {high}"),
            (false, false) => f.write_str("any number"),
        }
    }
}
