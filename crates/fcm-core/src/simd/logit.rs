//! The sigmoid's inverse, with one division and no branch.
//!
//! It writes `a / (1 - a)` as `2^k * (1 + s) / (1 - s)`, where `k` comes from the exponents and `|s|` is at most 0.2.
//! The logarithm is then `k * ln 2 + 2 * atanh(s)`.

use std::f64::consts::LN_2;

use pulp::{Arch, Simd, WithSimd};

/// So many terms of the series of atanh leave less than rounding.
const TERMS: usize = 11;
/// Its low bits hold a whole number that is added to them.
const TWO_TO_52: f64 = 4_503_599_627_370_496.0;

pub(crate) fn logit(values: &mut [f64], lambda: f64, offset: f64) {
    Arch::new().dispatch(Logit { values, lambda, offset });
}

struct Logit<'a> {
    values: &'a mut [f64],
    lambda: f64,
    offset: f64,
}

impl WithSimd for Logit<'_> {
    type Output = ();

    /// The loops are plain, and the compiler makes vectors of them for each instruction set.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { values, lambda, offset } = self;
        #[allow(clippy::manual_range_contains, reason = "& has no branch, so it stays in vectors")]
        let is_usual = |a: f64| (1e-300 <= a) & (a < 1.0);
        if values.iter().fold(true, |all, &a| all & is_usual(a)) {
            for a in values {
                *a = log_odds(*a) / lambda + offset;
            }
        } else {
            for a in values {
                *a = if is_usual(*a) { log_odds(*a) } else { (*a / (1.0 - *a)).ln() } / lambda
                    + offset;
            }
        }
    }
}

#[inline(always)]
fn log_odds(a: f64) -> f64 {
    let rest = 1.0 - a;
    // k + 1023, as a double's exponent field holds it.
    let field =
        (a.to_bits().wrapping_add((1023 << 52) + (1 << 51)).wrapping_sub(rest.to_bits())) >> 52;
    let (near, k) = (
        rest * f64::from_bits(field << 52),
        f64::from_bits(TWO_TO_52.to_bits() | field) - (TWO_TO_52 + 1023.0),
    );
    let s = (a - near) / (a + near);
    let (square, mut series) = (s * s, 0.0);
    for term in (0..TERMS).rev() {
        series = series * square + 2.0 / (2 * term + 1) as f64;
    }
    k * LN_2 + s * series
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::instruction_sets;

    #[test]
    fn it_matches_the_standard_library_to_a_few_ulps_on_every_instruction_set() {
        let grid = (1..100_000).map(|i| f64::from(i) / 1e5);
        let ends = (1..300)
            .map(|power| 0.1_f64.powi(power))
            .chain((1..53).map(|power| 1.0 - 0.5_f64.powi(power)));
        let usual: Vec<_> = grid.chain(ends).collect();
        for arch in instruction_sets() {
            let inverted = |mut values: Vec<f64>| {
                arch.dispatch(Logit { values: &mut values, lambda: 1.0, offset: 0.0 });
                values
            };
            let found = inverted(usual.clone());
            for (a, found) in usual.iter().zip(&found) {
                let expected = (a / (1.0 - a)).ln();
                assert!(
                    (found - expected).abs() <= 3e-16 * (1.0 + 2.0 * expected.abs()),
                    "{arch:?} logit({a})"
                );
            }
            let odd = inverted(vec![0.0, 1.0, 0.5, usual[7], -0.1]);
            assert_eq!(odd[..4], [f64::NEG_INFINITY, f64::INFINITY, 0.0, found[7]]);
            assert!(odd[4].is_nan());
        }
    }
}
