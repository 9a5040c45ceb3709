//! From a table to cells, and from cells to a model's features.

use std::collections::HashMap;

use rayon::prelude::*;

use super::encoder::{CellReader, Encoder};
use super::profile::Profile;
use super::{DatePart, Feature, Pipeline};
use crate::schema::{Case, Reading, Spelling, Totals};
use crate::{Column, Frame, Note, Result, Samples};

/// So many rows are turned into features at a time.
const BLOCK: usize = 256;

/// A table's rows, as a pipeline's columns have them.
#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    /// For each row and column: a number, the index of a level, or a date's seconds. NaN for a blank, and
    /// for a level that training did not show.
    pub cells: Samples,
    /// The records, with the model's columns read.
    pub frame: Frame,
    /// How missing, unseen and far values are treated, for the user to see.
    pub notes: Vec<Note>,
}

/// A table's rows as a model's features.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// A row for each.
    pub features: Samples,
    /// The records, with the model's columns read.
    pub frame: Frame,
    /// How missing, unseen and far values were treated, for the user to see.
    pub notes: Vec<Note>,
}

impl<M> Pipeline<M> {
    /// The cells of every record of a table, whose columns are matched by name.
    ///
    /// # Errors
    /// [`Error::NoColumn`](crate::Error::NoColumn), or [`Error::At`](crate::Error::At) for a cell that cannot
    /// be read as in training.
    pub fn read(&self, frame: &Frame, spelling: &Spelling) -> Result<Records> {
        let schema = self.schema().only(self.columns.iter().map(Encoder::name));
        let spelling =
            Spelling { totals: spelling.totals.or(Some(Totals::KeepInPlace)), ..spelling.clone() };
        let Reading { frame, mut notes } = schema.read(frame, &spelling)?;
        let rows: Vec<_> = (0..frame.rows()).collect();
        let cells = self.cells(&frame, &rows)?;
        notes.extend(
            self.odd_cells(&frame, &rows, &cells)?.into_iter().chain(schema.far_values(&frame)),
        );
        Ok(Records { cells, frame, notes })
    }

    /// The features of every record of a table. An unknown cell gets one central value here, where
    /// [`predict`](Self::predict) takes the mean over all that it may be.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn encode(&self, frame: &Frame) -> Result<Encoded> {
        let Records { cells, frame, notes } = self.read(frame, &Spelling::default())?;
        Ok(Encoded { features: self.features_of(&cells), frame, notes })
    }

    /// The model's features, in its order.
    pub fn features(&self) -> Vec<Feature> {
        self.reordered(
            self.columns.iter().flat_map(|column| column.features(self.is_raw)).collect(),
        )
    }

    /// The features of rows of [cells](Records::cells). It panics if they have another width than the
    /// pipeline has columns.
    pub(crate) fn features_of(&self, cells: &Samples) -> Samples {
        assert_eq!(cells.width(), self.columns.len());
        self.features_by(cells.len(), &|row, out| out.copy_from_slice(cells.row(row)))
    }

    /// The features of some rows of a frame that has been read by the schema.
    pub(super) fn features_in(&self, frame: &Frame, rows: &[usize]) -> Result<Samples> {
        let readers = self.readers(frame)?;
        Ok(self.features_by(rows.len(), &|row, out| {
            out.iter_mut()
                .zip(&readers)
                .for_each(|(cell, (_, reader))| *cell = reader.cell(rows[row]));
        }))
    }

    /// Their cells.
    pub(super) fn cells(&self, frame: &Frame, rows: &[usize]) -> Result<Samples> {
        crate::TooLarge::check("values", self.columns.len() * rows.len(), super::MAX_VALUES)?;
        let readers = self.readers(frame)?;
        Ok(Samples::from_fn(rows.len(), readers.len(), |row, at| readers[at].1.cell(rows[row])))
    }

    /// A note for each column that has unknown cells or far dates among these.
    pub(super) fn odd_cells(
        &self,
        frame: &Frame,
        rows: &[usize],
        cells: &Samples,
    ) -> Result<Vec<Note>> {
        let mut unknown = vec![(0, 0); self.columns.len()];
        for (row, cells) in rows.iter().zip(cells.rows()).rev() {
            for ((count, first), (column, &cell)) in
                unknown.iter_mut().zip(self.columns.iter().zip(cells))
            {
                if column.is_unknown(cell) {
                    (*count, *first) = (*count + 1, *row);
                }
            }
        }
        let (mut notes, owners) = (Vec::new(), self.owners());
        let columns: Vec<_> = self.readers(frame)?.into_iter().map(|(column, _)| column).collect();
        for (column, (count, row)) in
            columns.iter().zip(unknown).filter(|(_, (count, _))| *count > 0)
        {
            let (found, line) = (column.excerpt(row), frame.lines()[row]);
            notes.push(Note::Unknown { column: column.title(), count, found, line });
        }
        for ((feature, &at), &[low, high]) in self.features().iter().zip(&owners).zip(&self.limits)
        {
            let is_far = |&(_, cell): &(&usize, f64)| {
                !(low..=high).contains(&DatePart::Trend.of(cell)) && !cell.is_nan()
            };
            let dates = rows.iter().zip(cells.column(at));
            let mut far =
                dates.take_while(|_| feature.date_part == Some(DatePart::Trend)).filter(is_far);
            if let Some((&row, _)) = far.next() {
                let (place, found) = (frame.place(columns[at], row), columns[at].excerpt(row));
                notes.push(Note::FarDate { place, found, count: 1 + far.count() });
            }
        }
        Ok(notes)
    }

    /// For each feature, the index of its column.
    pub(super) fn owners(&self) -> Vec<usize> {
        let owner =
            |(at, column): (usize, &Encoder)| std::iter::repeat_n(at, column.width(self.is_raw));
        self.reordered(self.columns.iter().enumerate().flat_map(owner).collect())
    }

    pub(super) fn width(&self) -> usize {
        self.columns.iter().map(|column| column.width(self.is_raw)).sum()
    }

    fn reordered<T: Clone>(&self, features: Vec<T>) -> Vec<T> {
        if self.order.is_empty() {
            features
        } else {
            self.order.iter().map(|&at| features[at].clone()).collect()
        }
    }

    fn readers<'a>(&self, frame: &'a Frame) -> Result<Vec<(&'a Column, CellReader<'a>)>> {
        let by_name: HashMap<_, _> =
            frame.columns().iter().rev().map(|column| (column.name.as_str(), column)).collect();
        let reader = |(at, encoder): (usize, &Encoder)| {
            let column = by_name
                .get(encoder.name())
                .map_or_else(|| frame.column(encoder.name()), |&column| Ok(column))?;
            let case = self.schema.fields.get(at).map_or(Case::Ignore, |field| field.case());
            Ok((column, encoder.reader(column, case)?))
        };
        self.columns.iter().enumerate().map(reader).collect()
    }

    /// `fill` writes a row's cells.
    fn features_by(&self, rows: usize, fill: &(dyn Fn(usize, &mut [f64]) + Sync)) -> Samples {
        let (width, Self { columns, profiles, order, limits, is_raw, .. }) =
            (self.width().max(1), self);
        let mut all = Samples::zeros(rows, width);
        all.values_mut().par_chunks_mut(BLOCK * width).enumerate().for_each(|(block, all)| {
            let (mut cells, mut in_order) = (vec![0.0; columns.len()], vec![0.0; width]);
            for (row, features) in (block * BLOCK..).zip(all.chunks_mut(width)) {
                fill(row, &mut cells);
                write_features(columns, profiles, *is_raw, &cells, features);
                if !order.is_empty() {
                    in_order.copy_from_slice(features);
                    features
                        .iter_mut()
                        .zip(order)
                        .for_each(|(feature, &at)| *feature = in_order[at]);
                }
                for (feature, &[low, high]) in features.iter_mut().zip(limits) {
                    *feature = if *feature < low {
                        low
                    } else if *feature > high {
                        high
                    } else {
                        *feature
                    };
                }
            }
        });
        all
    }
}

fn write_features(
    columns: &[Encoder],
    profiles: &[Profile],
    is_raw: bool,
    cells: &[f64],
    mut features: &mut [f64],
) {
    for (at, (column, &cell)) in columns.iter().zip(cells).enumerate() {
        let (of_column, rest) = features.split_at_mut(column.width(is_raw));
        column.write(cell, || profiles.get(at)?.link.as_ref()?.likely(cells), is_raw, of_column);
        features = rest;
    }
}
