//! `raw = past * M + bias` on a tile, for dense and for sparse matrices.
//!
//! Both start from the bias and add the causes in order, so they give the same bits.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// The most effects whose sums share one pass over the causes. With four vectors each, they fill
/// 24 of AVX-512's 32 registers.
const PANEL: usize = 6;

/// A dense matrix, cut into panels of a few effects whose weights lie in the order of use.
#[derive(Debug)]
pub(crate) struct Panels {
    /// The number of effects in each panel.
    sizes: Vec<usize>,
    weights: Vec<f64>,
}

/// A sparse matrix, as the incoming edges of each effect.
#[derive(Debug)]
pub(crate) struct Incoming {
    /// Where each effect's edges end.
    ends: Vec<usize>,
    /// The row of the tile that each edge reads.
    causes: Vec<u32>,
    weights: Vec<f64>,
}

impl Panels {
    pub(crate) fn new(lags: &[Matrix], size: usize) -> Self {
        // Nearly equal panels, since a narrow last one would leave the processor waiting.
        let count = size.div_ceil(PANEL);
        let sizes: Vec<_> = (0..count).map(|panel| (size + panel) / count).collect();
        let mut weights = Vec::with_capacity(lags.len() * size * size);
        let mut first = 0;
        for &effects in &sizes {
            for (matrix, from) in lags.iter().flat_map(|m| (0..size).map(move |from| (m, from))) {
                weights.extend((first..first + effects).map(|to| matrix.get(from, to)));
            }
            first += effects;
        }
        Self { sizes, weights }
    }

    pub(crate) fn multiply(&self, past: &[f64], bias: &[f64], raw: &mut [f64]) {
        Arch::new().dispatch(Multiply { matrix: self, past, bias, raw });
    }
}

impl Incoming {
    pub(crate) fn new(lags: &[Matrix], size: usize) -> Self {
        // A counting sort: `ends` holds each effect's start, and grows to its end while filling.
        let mut ends = vec![0; size];
        lags.iter().flat_map(Matrix::edges).for_each(|(_, to, _)| ends[to] += 1);
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let (mut causes, mut weights) = (vec![0; total], vec![0.0; total]);
        for (lag, matrix) in lags.iter().enumerate() {
            for (from, to, weight) in matrix.edges() {
                (causes[ends[to]], weights[ends[to]]) = ((lag * size + from) as u32, weight);
                ends[to] += 1;
            }
        }
        Self { ends, causes, weights }
    }

    pub(crate) fn multiply(&self, past: &[f64], bias: &[f64], raw: &mut [f64]) {
        Arch::new().dispatch(Multiply { matrix: self, past, bias, raw });
    }
}

struct Multiply<'a, M> {
    matrix: &'a M,
    past: &'a [f64],
    bias: &'a [f64],
    raw: &'a mut [f64],
}

impl WithSimd for Multiply<'_, Panels> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (past, raw) = (S::as_simd_f64s(self.past).0, S::as_mut_simd_f64s(self.raw).0);
        let vectors = raw.len() / self.bias.len();
        let causes = past.len() / vectors;
        let mut first = 0;
        for &effects in &self.matrix.sizes {
            let weights = &self.matrix.weights[first * causes..][..effects * causes];
            let bias = &self.bias[first..first + effects];
            let raw = &mut raw[first * vectors..][..effects * vectors];
            match effects {
                1 => panel::<S, 1>(simd, weights, past, bias, raw),
                2 => panel::<S, 2>(simd, weights, past, bias, raw),
                3 => panel::<S, 3>(simd, weights, past, bias, raw),
                4 => panel::<S, 4>(simd, weights, past, bias, raw),
                5 => panel::<S, 5>(simd, weights, past, bias, raw),
                _ => panel::<S, PANEL>(simd, weights, past, bias, raw),
            }
            first += effects;
        }
    }
}

#[inline(always)]
fn panel<S: Simd, const EFFECTS: usize>(
    simd: S,
    weights: &[f64],
    past: &[S::f64s],
    bias: &[f64],
    raw: &mut [S::f64s],
) {
    let (weights, vectors) = (weights.as_chunks::<EFFECTS>().0, raw.len() / EFFECTS);
    let mut at = 0;
    while at < vectors {
        at += match vectors - at {
            4.. if S::REGISTER_COUNT >= 32 => {
                block::<S, EFFECTS, 4>(simd, weights, past, bias, raw, at)
            }
            2.. => block::<S, EFFECTS, 2>(simd, weights, past, bias, raw, at),
            _ => block::<S, EFFECTS, 1>(simd, weights, past, bias, raw, at),
        };
    }
}

/// Fills vectors `at..at + VECTORS` of a panel's rows, with every sum in a register.
#[inline(always)]
fn block<S: Simd, const EFFECTS: usize, const VECTORS: usize>(
    simd: S,
    weights: &[[f64; EFFECTS]],
    past: &[S::f64s],
    bias: &[f64],
    raw: &mut [S::f64s],
    at: usize,
) -> usize {
    let vectors = raw.len() / EFFECTS;
    let mut sums = [[simd.splat_f64s(0.0); VECTORS]; EFFECTS];
    for effect in 0..EFFECTS {
        sums[effect] = [simd.splat_f64s(bias[effect]); VECTORS];
    }
    for (row, weights) in past.chunks_exact(vectors).zip(weights) {
        let row = &row[at..at + VECTORS];
        for effect in 0..EFFECTS {
            let weight = simd.splat_f64s(weights[effect]);
            for (sum, &cause) in sums[effect].iter_mut().zip(row) {
                *sum = simd.mul_add_e_f64s(weight, cause, *sum);
            }
        }
    }
    for (effect, sums) in sums.iter().enumerate() {
        raw[effect * vectors + at..][..VECTORS].copy_from_slice(sums);
    }
    VECTORS
}

impl WithSimd for Multiply<'_, Incoming> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (past, raw) = (S::as_simd_f64s(self.past).0, S::as_mut_simd_f64s(self.raw).0);
        let vectors = raw.len() / self.bias.len();
        let mut at = 0;
        while at < vectors {
            at += match vectors - at {
                8.. => gather::<S, 8>(simd, self.matrix, past, self.bias, raw, at),
                4.. => gather::<S, 4>(simd, self.matrix, past, self.bias, raw, at),
                2.. => gather::<S, 2>(simd, self.matrix, past, self.bias, raw, at),
                _ => gather::<S, 1>(simd, self.matrix, past, self.bias, raw, at),
            };
        }
    }
}

/// Fills vectors `at..at + VECTORS` of every effect's row.
#[inline(always)]
fn gather<S: Simd, const VECTORS: usize>(
    simd: S,
    matrix: &Incoming,
    past: &[S::f64s],
    bias: &[f64],
    raw: &mut [S::f64s],
    at: usize,
) -> usize {
    let vectors = raw.len() / bias.len();
    let mut start = 0;
    for ((raw, &bias), &end) in raw.chunks_exact_mut(vectors).zip(bias).zip(&matrix.ends) {
        let mut sums = [simd.splat_f64s(bias); VECTORS];
        for (&cause, &weight) in matrix.causes[start..end].iter().zip(&matrix.weights[start..end]) {
            let row = &past[cause as usize * vectors + at..][..VECTORS];
            for (sum, &cause) in sums.iter_mut().zip(row) {
                *sum = simd.mul_add_e_f64s(simd.splat_f64s(weight), cause, *sum);
            }
        }
        raw[at..at + VECTORS].copy_from_slice(&sums);
        start = end;
    }
    VECTORS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{GROUP, instruction_sets};

    #[test]
    fn every_instruction_set_gives_the_plain_product() {
        // Small whole numbers make every sum exact.
        let number = |i: usize| (i * 7 % 5) as f64 - 2.0;
        for arch in instruction_sets() {
            for (size, width) in
                (1..=13).zip([1, 2, 3, 7, 15].map(|n| n * GROUP).into_iter().cycle())
            {
                let matrix = Matrix::dense(size, (0..size * size).map(number).collect()).unwrap();
                let lags = [matrix.clone(), matrix.plus_diagonal(3.0).unwrap()];
                let past: &[f64] =
                    &(0..2 * size * width).map(|i| number(i / 3)).collect::<Vec<_>>();
                let bias: &[f64] = &(0..size).map(number).collect::<Vec<_>>();
                let plain = |at: usize| {
                    let (to, lane) = (at / width, at % width);
                    let term = |row: usize| {
                        past[row * width + lane] * lags[row / size].get(row % size, to)
                    };
                    bias[to] + (0..2 * size).map(term).sum::<f64>()
                };
                let expected: Vec<_> = (0..size * width).map(plain).collect();

                let (mut dense, mut sparse) = (vec![9.0; size * width], vec![9.0; size * width]);
                let (panels, incoming) = (Panels::new(&lags, size), Incoming::new(&lags, size));
                arch.dispatch(Multiply { matrix: &panels, past, bias, raw: &mut dense });
                arch.dispatch(Multiply { matrix: &incoming, past, bias, raw: &mut sparse });
                assert_eq!(dense, expected, "{arch:?}, {size} concepts");
                assert_eq!(sparse, expected, "{arch:?}, {size} concepts");
            }
        }
    }
}
