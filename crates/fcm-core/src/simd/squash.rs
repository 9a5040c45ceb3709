//! The sigmoid and tanh, each with one division.
//!
//! Both write `2^x` as `2^k * (even + odd) / (even - odd)`, where `x = k + r` and the two
//! polynomials make the degree-5 Padé approximant of `2^r`. Its division merges with theirs.

use std::f64::consts::LOG2_E;

use pulp::{Arch, Simd, WithSimd};

use super::pack::Pack;

/// Exponents stop here. The result is then below 1e-258, and still far from the slow subnormals.
const MAX_EXPONENT: f64 = 860.0;
/// Adding this rounds to a whole number, since it leaves no bits for a fraction. The low bits
/// of the sum then hold that number plus 1023, as a double's exponent field does.
const ROUNDER: f64 = 6_755_399_441_055_744.0 + 1023.0;
/// The approximant's coefficients of r⁰ to r⁴, scaled so that the one of r⁵ is 1.
const PADE: [f64; 5] = [
    30_240.0 * LOG2_E * LOG2_E * LOG2_E * LOG2_E * LOG2_E,
    15_120.0 * LOG2_E * LOG2_E * LOG2_E * LOG2_E,
    3_360.0 * LOG2_E * LOG2_E * LOG2_E,
    420.0 * LOG2_E * LOG2_E,
    30.0 * LOG2_E,
];

pub(crate) fn sigmoid(values: &mut [f64], lambda: f64, offset: f64) {
    Arch::new().dispatch(Squash::<false> { values, lambda, offset });
}

pub(crate) fn tanh(values: &mut [f64], lambda: f64, offset: f64) {
    Arch::new().dispatch(Squash::<true> { values, lambda, offset });
}

struct Squash<'a, const TANH: bool> {
    values: &'a mut [f64],
    lambda: f64,
    offset: f64,
}

impl<const TANH: bool> WithSimd for Squash<'_, TANH> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { values, lambda, offset } = self;
        let (vectors, tail) = S::as_mut_simd_f64s(values);
        let (packs, singles) = vectors.as_chunks_mut::<4>();
        for vectors in packs {
            *vectors = Self::squash(Pack { simd, vectors: *vectors }, lambda, offset);
        }
        for vector in singles {
            [*vector] = Self::squash(Pack { simd, vectors: [*vector] }, lambda, offset);
        }
        if !tail.is_empty() {
            let vectors = [simd.partial_load_f64s(tail)];
            simd.partial_store_f64s(tail, Self::squash(Pack { simd, vectors }, lambda, offset)[0]);
        }
    }
}

impl<const TANH: bool> Squash<'_, TANH> {
    #[inline(always)]
    fn squash<S: Simd, const N: usize>(raw: Pack<S, N>, lambda: f64, offset: f64) -> [S::f64s; N] {
        let (centred, floor) = (raw - raw.splat(offset), raw.splat(-MAX_EXPONENT));
        if TANH {
            // Working on -|x| makes the function exactly odd, and 1 - scale is exact near 0.
            let x = centred * raw.splat((2.0 * LOG2_E * lambda).min(f64::MAX));
            let (sign, one) = (raw.splat(-0.0), raw.splat(1.0));
            let [scale, even, odd] = power_parts(floor.zip(x.zip(sign, S::or_f64s), S::max_f64s));
            let (less, more) = (one - scale, one + scale);
            let above = (less * even).minus_product(more, odd);
            let below = (more * even).minus_product(less, odd);
            above.over(below).zip(x.zip(sign, S::and_f64s), S::or_f64s).vectors
        } else {
            let x = floor.zip(centred * raw.splat(-(LOG2_E * lambda).min(f64::MAX)), S::max_f64s);
            let [scale, even, odd] = power_parts(raw.splat(MAX_EXPONENT).zip(x, S::min_f64s));
            let above = even - odd;
            above.over(scale.mul_add(even + odd, above)).vectors
        }
    }
}

/// `[2^k, even, odd]` for `2^x`.
#[inline(always)]
fn power_parts<S: Simd, const N: usize>(x: Pack<S, N>) -> [Pack<S, N>; 3] {
    let rounded = x + x.splat(ROUNDER);
    let r = x - (rounded - x.splat(ROUNDER));
    let square = r * r;
    let even = square.mul_add(x.splat(PADE[4]), x.splat(PADE[2])).mul_add(square, x.splat(PADE[0]));
    let odd = (square + x.splat(PADE[3])).mul_add(square, x.splat(PADE[1])) * r;
    [rounded.low_bits_as_exponent(), even, odd]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::instruction_sets;

    fn inputs() -> Vec<f64> {
        let grid = (-60_000..=60_000).map(|i| f64::from(i) * 0.000_731);
        let wide = (-300..=2).flat_map(|power| [5.9 * 10f64.powi(power), -(10f64.powi(power))]);
        grid.chain(wide).collect()
    }

    fn squashed<const TANH: bool>(arch: Arch, mut values: Vec<f64>, lambda: f64) -> Vec<f64> {
        arch.dispatch(Squash::<TANH> { values: &mut values, lambda, offset: 0.0 });
        values
    }

    #[test]
    fn both_functions_match_the_standard_library_to_a_few_ulps() {
        for arch in instruction_sets() {
            for (x, found) in inputs().into_iter().zip(squashed::<false>(arch, inputs(), 1.0)) {
                let expected = 1.0 / (1.0 + (-x).exp());
                // Rounding the exponent costs precision in proportion to its size.
                let allowed = (1.5e-15 + 2e-16 * x.abs()) * expected;
                assert!((found - expected).abs() <= allowed.min(5e-16), "{arch:?} sigmoid({x})");
                assert!((0.0..=1.0).contains(&found));
            }
            for (x, found) in inputs().into_iter().zip(squashed::<true>(arch, inputs(), 1.0)) {
                assert!((found - x.tanh()).abs() <= 3e-15 * x.tanh().abs(), "{arch:?} tanh({x})");
                assert!(found.abs() <= 1.0, "{arch:?} tanh({x})");
            }
        }
    }

    #[test]
    fn extreme_slopes_saturate() {
        for arch in instruction_sets() {
            for lambda in [400.0, f64::MAX] {
                let raw = vec![-1e300, -2.0, 0.0, 2.0, f64::INFINITY];
                assert_eq!(squashed::<true>(arch, raw.clone(), lambda), [-1., -1., 0., 1., 1.]);
                let sigmoid = squashed::<false>(arch, raw, lambda);
                assert!(sigmoid[0] < 1e-250 && sigmoid[1] < 1e-250);
                assert_eq!(sigmoid[2..], [0.5, 1.0, 1.0]);
            }
        }
    }
}
