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
        let gain = (if TANH { 2.0 } else { 1.0 } * LOG2_E * lambda).min(f64::MAX);
        let stages = Stages::<S, TANH> { simd, gain, offset };
        let (vectors, tail) = S::as_mut_simd_f64s(values);
        let singles = match S::REGISTER_COUNT {
            32.. => stages.overlapped::<4>(vectors),
            _ => stages.overlapped::<2>(vectors),
        };
        for vector in singles {
            [*vector] = stages.all([*vector]);
        }
        if !tail.is_empty() {
            simd.partial_store_f64s(tail, stages.all([simd.partial_load_f64s(tail)])[0]);
        }
    }
}

/// The function in three stages, each a chain of dependent operations.
#[derive(Clone, Copy)]
struct Stages<S, const TANH: bool> {
    simd: S,
    gain: f64,
    offset: f64,
}

impl<S: Simd, const TANH: bool> Stages<S, TANH> {
    /// Each turn takes three packs one stage further, so that no stage waits for the one before.
    /// Returns the vectors that are left.
    #[inline(always)]
    fn overlapped<const N: usize>(self, vectors: &mut [S::f64s]) -> &mut [S::f64s] {
        if vectors.len() < 2 * N {
            return vectors;
        }
        let (packs, singles) = vectors.as_chunks_mut::<N>();
        let mut fraction = self.fraction(self.split(packs[0]), packs[0]);
        let mut split = self.split(packs[1]);
        for at in 2..packs.len() {
            packs[at - 2] = fraction[0].over(fraction[1]).vectors;
            fraction = self.fraction(split, packs[at - 1]);
            split = self.split(packs[at]);
        }
        let last = packs.len() - 1;
        packs[last - 1] = fraction[0].over(fraction[1]).vectors;
        let [above, below] = self.fraction(split, packs[last]);
        packs[last] = above.over(below).vectors;
        singles
    }

    #[inline(always)]
    fn all(self, raw: [S::f64s; 1]) -> [S::f64s; 1] {
        let [above, below] = self.fraction(self.split(raw), raw);
        above.over(below).vectors
    }

    /// `[2^k, r]` for the exponent of these raw inputs.
    #[inline(always)]
    fn split<const N: usize>(self, raw: [S::f64s; N]) -> [Pack<S, N>; 2] {
        let raw = Pack { simd: self.simd, vectors: raw };
        let (centred, floor) = (raw - raw.splat(self.offset), raw.splat(-MAX_EXPONENT));
        let x = if TANH {
            // Working on -|x| makes the function exactly odd, and 1 - scale is exact near 0.
            floor
                .zip((centred * raw.splat(self.gain)).zip(raw.splat(-0.0), S::or_f64s), S::max_f64s)
        } else {
            let x = floor.zip(centred * raw.splat(-self.gain), S::max_f64s);
            raw.splat(MAX_EXPONENT).zip(x, S::min_f64s)
        };
        let rounded = x + x.splat(ROUNDER);
        [rounded.low_bits_as_exponent(), x - (rounded - x.splat(ROUNDER))]
    }

    /// The result's numerator and denominator.
    #[inline(always)]
    fn fraction<const N: usize>(
        self,
        [scale, r]: [Pack<S, N>; 2],
        raw: [S::f64s; N],
    ) -> [Pack<S, N>; 2] {
        let square = r * r;
        let even =
            square.mul_add(r.splat(PADE[4]), r.splat(PADE[2])).mul_add(square, r.splat(PADE[0]));
        let odd = (square + r.splat(PADE[3])).mul_add(square, r.splat(PADE[1])) * r;
        if TANH {
            let centred = Pack { simd: self.simd, vectors: raw } - r.splat(self.offset);
            let sign = centred.zip(r.splat(-0.0), S::and_f64s);
            let (less, more) = (r.splat(1.0) - scale, r.splat(1.0) + scale);
            let above = (less * even).minus_product(more, odd);
            [above.zip(sign, S::or_f64s), (more * even).minus_product(less, odd)]
        } else {
            let above = even - odd;
            [above, scale.mul_add(even + odd, above)]
        }
    }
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
