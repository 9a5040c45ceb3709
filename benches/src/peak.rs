//! The most arithmetic that one core can do.

use std::hint::black_box;
use std::time::Instant;

use pulp::{Arch, Simd, WithSimd};

/// Enough independent sums to hide the latency of each.
const SUMS: usize = 12;
const TURNS: usize = 20_000_000;

/// In f64, with the widest vectors that the engine would use.
pub fn multiply_adds_a_second() -> f64 {
    (0..10).map(|_| Arch::new().dispatch(InRegisters)).fold(0.0, f64::max)
}

struct InRegisters;

impl WithSimd for InRegisters {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let (mut sums, factor) =
            (black_box([simd.splat_f64s(0.0); SUMS]), black_box(simd.splat_f64s(1e-3)));
        let start = Instant::now();
        for _ in 0..TURNS {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f64s(factor, factor, *sum);
            }
        }
        black_box(sums);
        (TURNS * SUMS * S::F64_LANES) as f64 / start.elapsed().as_secs_f64()
    }
}
