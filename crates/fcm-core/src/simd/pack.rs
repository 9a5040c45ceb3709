//! Arithmetic on several vectors at once.
//!
//! The sigmoid is one long chain of dependent operations. Running a few chains side by side keeps
//! the processor busy while each waits for its last result.

use std::ops::{Add, Mul, Sub};

use pulp::{Simd, bytemuck};

#[derive(Clone, Copy)]
pub(super) struct Pack<S: Simd, const N: usize> {
    pub(super) simd: S,
    pub(super) vectors: [S::f64s; N],
}

impl<S: Simd, const N: usize> Pack<S, N> {
    /// A pack of the same shape, filled with `value`.
    #[inline(always)]
    pub(super) fn splat(self, value: f64) -> Self {
        Self { vectors: [self.simd.splat_f64s(value); N], ..self }
    }

    /// Applies one of [`Simd`]'s binary operations.
    #[inline(always)]
    pub(super) fn zip(mut self, other: Self, op: impl Fn(S, S::f64s, S::f64s) -> S::f64s) -> Self {
        for (vector, other) in self.vectors.iter_mut().zip(other.vectors) {
            *vector = op(self.simd, *vector, other);
        }
        self
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub(super) fn mul_add(mut self, factor: Self, term: Self) -> Self {
        for (at, vector) in self.vectors.iter_mut().enumerate() {
            *vector = self.simd.mul_add_e_f64s(*vector, factor.vectors[at], term.vectors[at]);
        }
        self
    }

    /// `self - a * b`.
    #[inline(always)]
    pub(super) fn minus_product(mut self, a: Self, b: Self) -> Self {
        for (at, vector) in self.vectors.iter_mut().enumerate() {
            *vector = self.simd.negate_mul_add_e_f64s(a.vectors[at], b.vectors[at], *vector);
        }
        self
    }

    /// Moves each value's lowest bits into its exponent field, and clears the rest.
    #[inline(always)]
    pub(super) fn low_bits_as_exponent(mut self) -> Self {
        // pulp has no portable 64-bit shift. The compiler turns the loop below into one, but for AVX2 into
        // two of half the width.
        #[cfg(target_arch = "x86_64")]
        if let Some(v3) = (&self.simd as &dyn std::any::Any).downcast_ref::<pulp::x86::V3>() {
            for vector in &mut self.vectors {
                *vector = bytemuck::cast(v3.avx2._mm256_slli_epi64::<52>(bytemuck::cast(*vector)));
            }
            return self;
        }
        for bits in bytemuck::cast_slice_mut::<_, u64>(&mut self.vectors) {
            *bits <<= 52;
        }
        self
    }

    /// `self / below`, for a `below` that is neither 0 nor near the ends of `f64`'s range.
    #[inline(always)]
    pub(super) fn over(self, below: Self) -> Self {
        // AVX-512's divider takes longer than the rest of a sigmoid. Its 14-bit reciprocal, refined
        // once, gives a quotient that one correction by the remainder takes to full precision.
        #[cfg(target_arch = "x86_64")]
        if let Some(v4) = (&self.simd as &dyn std::any::Any).downcast_ref::<pulp::x86::V4>() {
            let mut rough = below;
            for vector in &mut rough.vectors {
                *vector = bytemuck::cast(v4.avx512f._mm512_rcp14_pd(bytemuck::cast(*vector)));
            }
            let inverse = self.splat(1.0).minus_product(below, rough).mul_add(rough, rough);
            let quotient = self * inverse;
            return self.minus_product(below, quotient).mul_add(inverse, quotient);
        }
        self.zip(below, S::div_f64s)
    }
}

impl<S: Simd, const N: usize> Add for Pack<S, N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, S::add_f64s)
    }
}

impl<S: Simd, const N: usize> Sub for Pack<S, N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, S::sub_f64s)
    }
}

impl<S: Simd, const N: usize> Mul for Pack<S, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.zip(other, S::mul_f64s)
    }
}
