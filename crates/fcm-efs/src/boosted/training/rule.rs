//! Rules as training has them, on knots and columns.

use std::ops::Range;

/// What a fork asks of its column.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Set {
    /// It rises between the knots with these indices.
    Ramp([u8; 2]),
    Blank,
    /// In rising order.
    Levels(Vec<u32>),
}

/// All that a path's forks ask of one column.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    /// The two ramps never overlap, so this is a trapezoid.
    Range {
        rise: Option<[u8; 2]>,
        fall: Option<[u8; 2]>,
    },
    Blank {
        is_negated: bool,
    },
    Levels {
        levels: Vec<u32>,
        is_negated: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Condition {
    pub(super) column: usize,
    pub(super) extent: Extent,
}

/// Adds `value` times the product of its conditions' degrees to one score.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// Each on another column.
    pub(super) conditions: Vec<Condition>,
    pub(super) output: usize,
    pub(super) value: f64,
    /// That product's mean on all rows.
    pub(super) support: f64,
}

impl Set {
    /// The part of `within` that is inside this set, or outside it.
    pub(super) fn narrow(&self, within: Option<&Extent>, is_inside: bool) -> Extent {
        match (self, within) {
            (Self::Blank, _) => Extent::Blank { is_negated: !is_inside },
            (&Self::Ramp(ramp), _) => {
                let (rise, fall) = if let Some(&Extent::Range { rise, fall }) = within {
                    (rise, fall)
                } else {
                    (None, None)
                };
                if is_inside {
                    Extent::Range { rise: Some(ramp), fall }
                } else {
                    Extent::Range { rise, fall: Some(ramp) }
                }
            }
            (Self::Levels(set), Some(Extent::Levels { levels, is_negated: false })) => {
                let kept =
                    levels.iter().filter(|level| set.binary_search(level).is_ok() == is_inside);
                Extent::Levels { levels: kept.copied().collect(), is_negated: false }
            }
            (Self::Levels(set), Some(Extent::Levels { levels: barred, .. })) => {
                let mut levels: Vec<_> = set
                    .iter()
                    .filter(|level| barred.binary_search(level).is_err())
                    .copied()
                    .collect();
                if !is_inside {
                    levels.extend(barred);
                    levels.sort_unstable();
                }
                Extent::Levels { levels, is_negated: !is_inside }
            }
            (Self::Levels(set), _) => {
                Extent::Levels { levels: set.clone(), is_negated: !is_inside }
            }
        }
    }
}

impl Extent {
    /// From the first to the last of so many knots between which its degree is 1. A further ramp must lie there.
    pub(super) fn plateau(&self, knots: usize) -> Range<usize> {
        let Self::Range { rise, fall } = *self else { return 0..0 };
        rise.map_or(0, |[_, end]| end.into())
            ..fall.map_or(knots.saturating_sub(1), |[start, _]| start.into())
    }
}

impl Rule {
    pub(super) fn constant(output: usize, value: f64) -> Self {
        Self { conditions: Vec::new(), output, value, support: 1.0 }
    }
}
