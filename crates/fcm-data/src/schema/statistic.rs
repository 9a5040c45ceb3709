//! The statistics that people put below a table.

use super::Range;
use crate::statistics::median;

const TITLES: [(&str, Statistic); 13] = [
    ("total", Statistic::Sum),
    ("totals", Statistic::Sum),
    ("subtotal", Statistic::Sum),
    ("sum", Statistic::Sum),
    ("mean", Statistic::Mean),
    ("average", Statistic::Mean),
    ("avg", Statistic::Mean),
    ("median", Statistic::Median),
    ("sd", Statistic::Deviation),
    ("std", Statistic::Deviation),
    ("min", Statistic::Least),
    ("max", Statistic::Greatest),
    ("count", Statistic::Count),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Statistic {
    Sum,
    Mean,
    Median,
    Deviation,
    StandardError,
    Least,
    Greatest,
    Count,
}

impl Statistic {
    pub(super) const ALL: [Self; 8] = [
        Self::Sum,
        Self::Mean,
        Self::Median,
        Self::Deviation,
        Self::StandardError,
        Self::Least,
        Self::Greatest,
        Self::Count,
    ];

    /// The one that a row's label names, if any.
    pub(super) fn titled(text: &str) -> Option<Self> {
        let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|_| text.len() <= 40);
        words.find_map(|word| {
            Some(TITLES.iter().find(|(title, _)| title.eq_ignore_ascii_case(word))?.1)
        })
    }

    pub(super) fn of(self, values: &[f64]) -> f64 {
        let (sum, count) = (values.iter().sum::<f64>(), values.len() as f64);
        let end = |pick: fn(Range) -> f64| Range::of(values).map_or(f64::NAN, pick);
        match self {
            Self::Sum => sum,
            Self::Mean => sum / count,
            Self::Median => {
                let (lower, upper) =
                    (median(values.iter().copied()), median(values.iter().map(|value| -value)));
                lower.zip(upper).map_or(f64::NAN, |(lower, upper)| (lower - upper) / 2.0)
            }
            Self::Deviation => {
                (values.iter().map(|value| (value - sum / count).powi(2)).sum::<f64>()
                    / (count - 1.0))
                    .sqrt()
            }
            Self::StandardError => Self::Deviation.of(values) / count.sqrt(),
            Self::Least => end(|range| range.low),
            Self::Greatest => end(|range| range.high),
            Self::Count => count,
        }
    }
}
