//! The training rows, fold after fold, in chunks.

use std::ops::Range;

use fcm_data::Random;
use fcm_data::model::Dataset;
use rayon::prelude::*;

use super::chunk::{Chunk, ROWS};
use super::column::{BINS, Column};

/// So many features are read from each row at once, which saves passes through memory.
const FEATURES_AT_ONCE: usize = 4;

pub(super) struct Table {
    pub(super) columns: Vec<Column>,
    /// The row at each place. Each fold's last chunk is padded.
    pub(super) rows: Vec<Option<usize>>,
    /// 1 for a row, and 0 for padding.
    pub(super) presence: Vec<Chunk>,
    /// The chunks that each fold holds out.
    pub(super) folds: Vec<Range<usize>>,
    /// Without the padding.
    pub(super) row_count: usize,
    /// For each column: 1 if its effect must rise, -1 if it must fall, or 0.
    pub(super) directions: Vec<i8>,
}

impl Table {
    /// Its columns are the features in this `order`.
    pub(super) fn new(data: &Dataset, order: &[usize], held_out: &[Vec<usize>], seed: u64) -> Self {
        let (mut rows, mut folds, mut random) = (Vec::new(), Vec::new(), Random::new(seed));
        for fold in held_out {
            // A chunk is then a fair sample of its fold.
            let start = rows.len() / ROWS;
            rows.extend(random.permutation(fold.len()).into_iter().map(|at| Some(fold[at])));
            rows.resize(rows.len().next_multiple_of(ROWS), None);
            folds.push(start..rows.len() / ROWS);
        }
        let is_row: Vec<_> = rows.iter().map(Option::is_some).collect();
        let (width, row_count) = (order.len(), held_out.iter().map(Vec::len).sum::<usize>());
        let most_knots = ((row_count as f64).sqrt() * 3.0).clamp(16.0, (BINS - 1) as f64) as usize;
        let prepare = |features: &[usize]| {
            let mut cells = vec![vec![f64::NAN; rows.len()]; features.len()];
            for (place, row) in
                rows.iter().enumerate().filter_map(|(place, row)| Some((place, (*row)?)))
            {
                let values = data.features().row(row);
                cells
                    .iter_mut()
                    .zip(features)
                    .for_each(|(cells, &feature)| cells[place] = values[feature]);
            }
            let column = |(cells, &feature): (Vec<f64>, &usize)| match data
                .level_counts()
                .and_then(|counts| counts[feature])
            {
                Some(count) => Column::levels(&cells, &is_row, count),
                None => Column::numbers(&cells, &is_row, most_knots),
            };
            cells.into_iter().zip(features).map(column).collect::<Vec<_>>()
        };
        let columns = order.par_chunks(FEATURES_AT_ONCE).flat_map_iter(prepare).collect();
        let mut table = Self {
            columns,
            rows,
            presence: Vec::new(),
            folds,
            row_count,
            directions: vec![0; width],
        };
        table.presence = table.chunks_of(|_| 1.0);
        table
    }

    /// A number for each row, and 0 for padding.
    pub(super) fn chunks_of(&self, value: impl Fn(usize) -> f64) -> Vec<Chunk> {
        let chunk =
            |rows: &[Option<usize>; ROWS]| rows.map(|row| row.map_or(0.0, |row| value(row) as f32));
        self.rows.as_chunks().0.iter().map(chunk).collect()
    }

    /// The chunks that a fold trains on.
    pub(super) fn training_chunks(&self, fold: usize) -> Vec<usize> {
        (0..self.presence.len()).filter(|chunk| !self.folds[fold].contains(chunk)).collect()
    }
}
