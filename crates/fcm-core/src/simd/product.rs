//! `raw = past * M + bias` on a tile, for dense and for sparse matrices.
//!
//! Both start from the bias and add the causes in order, so they give the same bits.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// The most effects whose sums share one pass over the causes. With four vectors each, they fill
/// 24 of AVX-512's 32 registers.
const PANEL: usize = 6;

/// The most causes in one pass over a tile. A panel's weights for them stay in the first-level cache, and
/// their rows in the second.
const DEPTH: usize = 192;

/// A dense matrix, cut into layers of causes and those into panels of a few effects. The weights lie in the
/// order of use.
#[derive(Debug)]
pub(crate) struct Panels {
    /// The number of causes in each layer but the last.
    depth: usize,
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
        let mut places = Vec::with_capacity(size);
        for &effects in &sizes {
            let first = places.len();
            places.extend((0..effects).map(|offset| (first, effects, offset)));
        }
        let causes = lags.len() * size;
        let depth = causes.div_ceil(causes.div_ceil(DEPTH));
        let mut weights = vec![0.0; causes * size];
        for (lag, matrix) in lags.iter().enumerate() {
            for (from, to, weight) in matrix.edges() {
                let (cause, (first, effects, offset)) = (lag * size + from, places[to]);
                let top = cause / depth * depth;
                let panel = top * size + first * depth.min(causes - top);
                weights[panel + (cause - top) * effects + offset] = weight;
            }
        }
        Self { depth, sizes, weights }
    }

    /// The length of the scratch space for a tile of this width.
    pub(crate) fn scratch_len(&self, width: usize) -> usize {
        self.depth * width
    }

    pub(crate) fn multiply(
        &self,
        past: &[f64],
        bias: &[f64],
        raw: &mut [f64],
        scratch: &mut [f64],
    ) {
        Arch::new().dispatch(Multiply { matrix: (self, scratch), past, bias, raw });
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
    matrix: M,
    past: &'a [f64],
    bias: &'a [f64],
    raw: &'a mut [f64],
}

impl WithSimd for Multiply<'_, (&Panels, &mut [f64])> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { matrix: (matrix, scratch), past, bias, raw } = self;
        let (past, raw) = (S::as_simd_f64s(past).0, S::as_mut_simd_f64s(raw).0);
        let (vectors, scratch) = (raw.len() / bias.len(), S::as_mut_simd_f64s(scratch).0);
        let layers = past.chunks(matrix.depth * vectors);
        let weights = matrix.weights.chunks(matrix.depth * bias.len());
        // For a single layer, packing costs more than it saves.
        let is_packed = layers.len() > 1;
        for (number, (rows, weights)) in layers.zip(weights).enumerate() {
            let causes = rows.len() / vectors;
            if is_packed {
                pack::<S>(rows, vectors, scratch);
            }
            let rows = if is_packed { &scratch[..rows.len()] } else { rows };
            let mut first = 0;
            for &effects in &matrix.sizes {
                let panel = Panel {
                    simd,
                    weights: &weights[first * causes..][..effects * causes],
                    rows,
                    is_packed,
                    bias: (number == 0).then(|| &bias[first..first + effects]),
                    raw: &mut raw[first * vectors..][..effects * vectors],
                };
                match effects {
                    1 => panel.fill::<1>(),
                    2 => panel.fill::<2>(),
                    3 => panel.fill::<3>(),
                    4 => panel.fill::<4>(),
                    5 => panel.fill::<5>(),
                    _ => panel.fill::<PANEL>(),
                }
                first += effects;
            }
        }
    }
}

/// How many of a row's remaining vectors go through a panel together.
#[inline(always)]
fn strip_width<S: Simd>(remaining: usize) -> usize {
    match remaining {
        4.. if S::REGISTER_COUNT >= 32 => 4,
        2.. => 2,
        _ => 1,
    }
}

/// Copies the rows strip by strip, so that each strip is read straight through.
#[inline(always)]
fn pack<S: Simd>(rows: &[S::f64s], vectors: usize, packed: &mut [S::f64s]) {
    let (causes, mut at) = (rows.len() / vectors, 0);
    while at < vectors {
        let strip = &mut packed[at * causes..];
        at += match strip_width::<S>(vectors - at) {
            4 => copy_strip::<S, 4>(rows, vectors, at, strip),
            2 => copy_strip::<S, 2>(rows, vectors, at, strip),
            _ => copy_strip::<S, 1>(rows, vectors, at, strip),
        };
    }
}

#[inline(always)]
fn copy_strip<S: Simd, const VECTORS: usize>(
    rows: &[S::f64s],
    vectors: usize,
    at: usize,
    strip: &mut [S::f64s],
) -> usize {
    for (piece, row) in
        strip.as_chunks_mut::<VECTORS>().0.iter_mut().zip(rows.chunks_exact(vectors))
    {
        piece.copy_from_slice(&row[at..at + VECTORS]);
    }
    VECTORS
}

/// What one layer of causes adds to a few effects.
struct Panel<'a, S: Simd> {
    simd: S,
    weights: &'a [f64],
    rows: &'a [S::f64s],
    is_packed: bool,
    /// The first layer starts from the bias, and the others from the sums so far.
    bias: Option<&'a [f64]>,
    raw: &'a mut [S::f64s],
}

impl<S: Simd> Panel<'_, S> {
    #[inline(always)]
    fn fill<const EFFECTS: usize>(mut self) {
        let (vectors, mut at) = (self.raw.len() / EFFECTS, 0);
        while at < vectors {
            at += match strip_width::<S>(vectors - at) {
                4 => self.fill_strip::<EFFECTS, 4>(at),
                2 => self.fill_strip::<EFFECTS, 2>(at),
                _ => self.fill_strip::<EFFECTS, 1>(at),
            };
        }
    }

    /// Fills vectors `at..at + VECTORS` of each row, with every sum in a register.
    #[inline(always)]
    fn fill_strip<const EFFECTS: usize, const VECTORS: usize>(&mut self, at: usize) -> usize {
        let (simd, vectors) = (self.simd, self.raw.len() / EFFECTS);
        let weights = self.weights.as_chunks::<EFFECTS>().0;
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; EFFECTS];
        for (effect, sums) in sums.iter_mut().enumerate() {
            match self.bias {
                Some(bias) => *sums = [simd.splat_f64s(bias[effect]); VECTORS],
                None => sums.copy_from_slice(&self.raw[effect * vectors + at..][..VECTORS]),
            }
        }
        if self.is_packed {
            let strip = self.rows[at * weights.len()..].as_chunks::<VECTORS>().0;
            for (cause, weights) in strip.iter().zip(weights) {
                add_cause(simd, &mut sums, cause, weights);
            }
        } else {
            for (row, weights) in self.rows.chunks_exact(vectors).zip(weights) {
                add_cause(simd, &mut sums, &row[at..at + VECTORS], weights);
            }
        }
        for (effect, sums) in sums.iter().enumerate() {
            self.raw[effect * vectors + at..][..VECTORS].copy_from_slice(sums);
        }
        VECTORS
    }
}

#[inline(always)]
fn add_cause<S: Simd, const EFFECTS: usize, const VECTORS: usize>(
    simd: S,
    sums: &mut [[S::f64s; VECTORS]; EFFECTS],
    cause: &[S::f64s],
    weights: &[f64; EFFECTS],
) {
    for (sums, &weight) in sums.iter_mut().zip(weights) {
        let weight = simd.splat_f64s(weight);
        for (sum, &cause) in sums.iter_mut().zip(cause) {
            *sum = simd.mul_add_e_f64s(weight, cause, *sum);
        }
    }
}

impl WithSimd for Multiply<'_, &Incoming> {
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
            for (size, width) in (1..=13)
                .chain([50, 97, 203])
                .zip([1, 2, 3, 7, 15].map(|n| n * GROUP).into_iter().cycle())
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
                let scratch = &mut vec![0.0; panels.scratch_len(width)][..];
                arch.dispatch(Multiply { matrix: (&panels, scratch), past, bias, raw: &mut dense });
                arch.dispatch(Multiply { matrix: &incoming, past, bias, raw: &mut sparse });
                assert_eq!(dense, expected, "{arch:?}, {size} concepts");
                assert_eq!(sparse, expected, "{arch:?}, {size} concepts");
            }
        }
    }
}
