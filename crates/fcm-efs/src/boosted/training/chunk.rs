//! Rows in groups of a fixed size, so that every loop over them is a vector loop.
//!
//! Each lane adds in its own fixed order and nothing is fused, so the instruction set changes no bit.

use std::array::from_fn;

/// The rows of one chunk.
pub(super) const ROWS: usize = 32;

/// One number for each of its rows.
pub(super) type Chunk = [f32; ROWS];

/// Runs `work` with the widest vectors that the processor has. All that it calls must be inlined.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Stops the compiler from vectorising the loop around this call. It would gather each lane from many turns of
/// that loop, which is several times slower than the vectors that one turn has.
#[inline(always)]
pub(crate) fn keep_lanes() {
    std::hint::black_box(());
}

/// `cell(row)` for each row.
#[inline(always)]
pub(super) fn each(cell: impl Fn(usize) -> f32) -> Chunk {
    keep_lanes();
    let mut chunk = [0.0; ROWS];
    for (row, value) in chunk.iter_mut().enumerate() {
        *value = cell(row);
    }
    chunk
}

#[inline(always)]
pub(super) fn total(chunk: &Chunk) -> f64 {
    let folded: [f32; 8] =
        from_fn(|at| (chunk[at] + chunk[at + 16]) + (chunk[at + 8] + chunk[at + 24]));
    folded.iter().map(|&sum| f64::from(sum)).sum()
}

/// `Σ a·b`.
#[inline(always)]
pub(super) fn dot(a: &[Chunk], b: &[Chunk]) -> f64 {
    let mut sums = [0.0; ROWS];
    for (a, b) in a.iter().zip(b) {
        sums = each(|row| sums[row] + a[row] * b[row]);
    }
    total(&sums)
}

/// `sums += factor * other`.
#[inline(always)]
pub(super) fn add_scaled(sums: &mut [Chunk], factor: f32, other: &[Chunk]) {
    for (sums, other) in sums.iter_mut().zip(other) {
        *sums = each(|row| sums[row] + factor * other[row]);
    }
}

#[inline(always)]
pub(super) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `exp(x)` to six digits, for `x` kept within ±30. The library's is scalar, and differs between systems.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the last bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = lesser(greater(x, -30.0), 30.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let tail = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0)));
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    power * (1.0 + rest * (1.0 + rest * (0.5 + rest * tail)))
}

/// `ln(x)` to six digits, for a normal `x` above 0.
#[inline(always)]
pub(super) fn ln(x: f32) -> f32 {
    let bits = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits());
    let exponent = bits.cast_signed() >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23).cast_unsigned()));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = 2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0)));
    exponent as f32 * std::f32::consts::LN_2 + ratio * series
}

#[test]
fn exp_and_ln_match_the_library() {
    for x in (-2900..2900).map(|step| step as f32 / 100.0) {
        assert!((exp(x) / x.exp() - 1.0).abs() < 3e-6, "{x}");
        assert!((ln(x.exp()) - x).abs() < 5e-6, "{x}");
    }
}
