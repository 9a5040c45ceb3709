//! Vector kernels. pulp picks AVX-512, AVX2, NEON or scalar code when the program runs.
//!
//! A tile has one row for each concept, and each row one lane for each run. Every kernel does the
//! same operations on each lane, so a run's result does not depend on its neighbours.

mod compare;
mod logit;
mod pack;
mod product;
mod squash;

use std::ops::{Deref, DerefMut};

pub(crate) use compare::close_lanes;
pub(crate) use logit::logit;
pub(crate) use product::{Incoming, Panels};
use pulp::{Arch, Simd, WithSimd};
pub(crate) use squash::{sigmoid, tanh};

/// A tile's width is a multiple of this, which fills the widest vector and one cache line.
pub(crate) const GROUP: usize = 8;

/// Zeroed values that begin on a cache line, so that no vector load straddles two.
#[derive(Debug)]
pub(crate) struct Aligned {
    values: Vec<f64>,
    start: usize,
}

impl Aligned {
    pub(crate) fn zeros(len: usize) -> Self {
        let mut values = vec![0.0; len + GROUP];
        let start = values.as_ptr().align_offset(GROUP * size_of::<f64>()).min(GROUP);
        values.truncate(start + len);
        Self { values, start }
    }
}

impl Deref for Aligned {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values[self.start..]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.values[self.start..]
    }
}

/// `tile = phi * tile + (1 - phi) * anchor`.
pub(crate) fn blend(tile: &mut [f64], anchor: &[f64], phi: f64) {
    struct Blend<'a>(&'a mut [f64], &'a [f64], f64);

    impl WithSimd for Blend<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(tile, anchor, phi) = self;
            let (phi, rest) = (simd.splat_f64s(phi), simd.splat_f64s(1.0 - phi));
            let anchor = S::as_simd_f64s(anchor).0;
            for (value, &anchor) in S::as_mut_simd_f64s(tile).0.iter_mut().zip(anchor) {
                *value = simd.mul_add_e_f64s(phi, *value, simd.mul_f64s(rest, anchor));
            }
        }
    }

    Arch::new().dispatch(Blend(tile, anchor, phi));
}

/// Every instruction set that this processor has, so that tests reach more than the best one.
#[cfg(test)]
fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets
}
