//! The columns of a Gaussian kernel matrix, computed when they are asked for, and kept while there is room.

use fcm_core::Activation;
use fcm_core::activation::Sigmoid;
use fcm_data::Samples;
use fcm_data::numeric::vectorised;

pub(super) const LANES: usize = 16;
const CACHE_BYTES: usize = 200 << 20;

/// A value for each row of a block.
pub(super) type Lanes = [f64; LANES];
type Column = Vec<[f32; LANES]>;

pub(super) struct Kernel {
    /// For each block of rows, each feature's values.
    blocks: Vec<Lanes>,
    features: usize,
    factor: f64,
    exponents: Vec<Lanes>,
    /// For each row; empty unless it is kept.
    columns: Vec<Column>,
    /// The rows whose columns are kept, each with when it was last asked for.
    kept: Vec<usize>,
    last_uses: Vec<u64>,
    uses: u64,
}

impl Kernel {
    pub(super) fn new(all: &Samples, rows: &[usize], factor: f64) -> Self {
        let (features, count) = (all.width(), rows.len().div_ceil(LANES));
        let lanes = |at: usize| {
            std::array::from_fn(|lane| {
                rows.get(at / features * LANES + lane)
                    .map_or(0.0, |&row| all.row(row)[at % features])
            })
        };
        Self {
            blocks: (0..count * features).map(lanes).collect(),
            features,
            factor,
            exponents: vec![[0.0; LANES]; count],
            columns: vec![Vec::new(); rows.len()],
            kept: Vec::new(),
            last_uses: vec![0; rows.len()],
            uses: 0,
        }
    }

    pub(super) fn column(&mut self, row: usize) -> &[[f32; LANES]] {
        self.uses += 1;
        self.last_uses[row] = self.uses;
        if self.columns[row].is_empty() {
            let mut column = self.make_room();
            self.fill(row, &mut column);
            self.columns[row] = column;
            self.kept.push(row);
        }
        &self.columns[row]
    }

    pub(super) fn columns(&mut self, rows: [usize; 2]) -> [&[[f32; LANES]]; 2] {
        rows.into_iter().for_each(|row| _ = self.column(row));
        rows.map(|row| &self.columns[row][..])
    }

    /// New memory, or that of the column which has gone unused longest.
    fn make_room(&mut self) -> Column {
        let is_full =
            self.kept.len() * self.exponents.len() * size_of::<[f32; LANES]>() > CACHE_BYTES;
        let oldest = || (0..self.kept.len()).min_by_key(|&at| self.last_uses[self.kept[at]]);
        match is_full.then(oldest).flatten() {
            Some(at) => std::mem::take(&mut self.columns[self.kept.swap_remove(at)]),
            None => vec![[0.0; LANES]; self.exponents.len()],
        }
    }

    fn fill(&mut self, row: usize, column: &mut Column) {
        let own_block = &self.blocks[row / LANES * self.features..][..self.features];
        let point: Vec<_> = own_block.iter().map(|lanes| lanes[row % LANES]).collect();
        vectorised(
            #[inline(always)]
            || {
                for (block, exponents) in
                    self.blocks.chunks_exact(self.features).zip(&mut self.exponents)
                {
                    let mut squares = [0.0; LANES];
                    for (values, centre) in block.iter().zip(&point) {
                        for lane in 0..LANES {
                            squares[lane] += (values[lane] - centre) * (values[lane] - centre);
                        }
                    }
                    *exponents = squares;
                }
                // The engine's sigmoid s is in vectors, and the exponential is s / (1 - s).
                let exponents = self.exponents.as_flattened_mut();
                exponents.iter_mut().for_each(|square| *square *= -self.factor);
                Sigmoid::new(1.0).apply(exponents);
                for (entry, &share) in column.as_flattened_mut().iter_mut().zip(&*exponents) {
                    // Tiny values would be subnormal in single precision, which is slow.
                    *entry = if share > 1e-30 { share / (1.0 - share) } else { 0.0 } as f32;
                }
            },
        );
    }
}
