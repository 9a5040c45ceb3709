//! What each column adds to a row's scores.

use super::Pipeline;
use super::prediction::add_share;
use crate::error::check_len;
use crate::model::{self, Predictor};
use crate::{Error, Result, Samples, spread_indices};

/// A background has so many rows, or for a wide table as few as the least.
const BACKGROUND_ROWS: [usize; 2] = [16, 128];
/// About so many rows are predicted to explain one.
const PREDICTIONS: usize = 4096;
/// A background is chosen among so many rows.
const CANDIDATE_ROWS: usize = 4096;

/// The rows with which a row is compared, and their mean scores.
#[derive(Clone, Debug, PartialEq)]
pub struct Background {
    rows: Reference,
    base: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Reference {
    /// The model knows its training rows' mean, and each column's exact part.
    Exact,
    Cells(Samples),
    /// A model of format version 1 knows only the mean of its features.
    AverageRow(Samples),
}

impl Background {
    /// The scores from which contributions count.
    pub fn base(&self) -> &[f64] {
        &self.base
    }
}

impl<M: Predictor> Pipeline<M> {
    /// Whether the model gives its contributions itself, and so needs no rows to compare with.
    pub fn explains_itself(&self) -> bool {
        self.model.mean_scores().is_some()
    }

    /// Whether it knows each column's usual values. A model of format version 1 does not.
    pub fn knows_usual_values(&self) -> bool {
        !self.profiles.is_empty()
    }

    /// The background of these rows of [cells](super::Records::cells), or of a sample that has their mean
    /// score. Without any, rows are made up of the columns' usual values, in which near-copies agree. A
    /// model that [explains itself](Self::explains_itself) always starts from its training rows.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn background(&self, real: Option<&Samples>) -> Result<Background> {
        if let Some(base) = self.model.mean_scores() {
            return Ok(Background { rows: Reference::Exact, base });
        }
        let count =
            (PREDICTIONS / self.columns.len().max(1)).clamp(BACKGROUND_ROWS[0], BACKGROUND_ROWS[1]);
        let cells = match real.filter(|real| !real.is_empty()) {
            Some(real) => self.spread_by_score(real, count)?,
            None if self.knows_usual_values() => {
                let (blank, every) =
                    (vec![f64::NAN; self.columns.len()], Vec::from_iter(0..self.columns.len()));
                Samples::with_gaps(blank.len(), self.fillings(&blank, &every, count))
            }
            None => {
                let rows = Samples::from_rows(&vec![&self.reference; BACKGROUND_ROWS[0]])?;
                let base = self.model.predict(&rows)?.row(0).to_vec();
                return Ok(Background { rows: Reference::AverageRow(rows), base });
            }
        };
        Ok(Background { base: self.predict(&cells)?.scores.means(), rows: Reference::Cells(cells) })
    }

    /// What each column adds to the scores for one row of cells, beyond those of the usual
    /// [`background`](Self::background).
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn contributions(&self, row: &[f64]) -> Result<Samples> {
        let rows = Samples::with_gaps(row.len(), row.to_vec());
        self.contributions_beyond(&self.background(None)?, &rows)?
            .pop()
            .ok_or(Error::Empty("column"))
    }

    /// For each row of cells, what each column adds to each of the background's scores.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn contributions_beyond(
        &self,
        background: &Background,
        cells: &Samples,
    ) -> Result<Vec<Samples>> {
        check_len("columns", self.columns.len(), cells.width())?;
        let sampled = |rows: &Samples, row: &[f64]| {
            let groups = self.near_copies();
            let scores = |rows: &Samples| Ok(self.predict(rows)?.scores);
            Ok(shared(&model::contributions(&scores, &groups, rows, row)?, &groups))
        };
        match &background.rows {
            Reference::Exact => self.exact_contributions(cells),
            Reference::Cells(rows) => cells.rows().map(|row| sampled(rows, row)).collect(),
            Reference::AverageRow(rows) => {
                let (groups, scores) =
                    (self.features_of_groups(&self.near_copies()), |rows: &Samples| {
                        self.model.predict(rows)
                    });
                self.features_of(cells)
                    .rows()
                    .map(|row| model::contributions(&scores, &groups, rows, row))
                    .collect()
            }
        }
    }

    /// A row with unknown cells gets the mean of its completions', as its scores do.
    fn exact_contributions(&self, cells: &Samples) -> Result<Vec<Samples>> {
        let completed = |row: &[f64]| match self.averages_itself(row) {
            true => (row.to_vec(), vec![1.0]),
            false => self.completions(row),
        };
        let (rows, shares): (Vec<_>, Vec<_>) = cells.rows().map(completed).unzip();
        let features = self.features_of(&Samples::with_gaps(cells.width(), rows.concat()));
        let (mut each, owners) =
            (self.model.contributions(&features).ok_or(Error::Damaged)?.into_iter(), self.owners());
        let mean = |shares: Vec<f64>| {
            let mut sums = Samples::zeros(self.columns.len(), self.output_names().len());
            for (share, parts) in shares.into_iter().zip(each.by_ref()) {
                add_share(
                    sums.values_mut(),
                    share,
                    self.by_column(&parts, &owners).values().iter().copied(),
                );
            }
            sums
        };
        Ok(shares.into_iter().map(mean).collect())
    }

    pub(super) fn by_column(&self, by_feature: &Samples, owners: &[usize]) -> Samples {
        let mut sums = Samples::zeros(self.columns.len(), by_feature.width());
        by_feature
            .rows()
            .zip(owners)
            .for_each(|(parts, &owner)| add_share(sums.row_mut(owner), 1.0, parts.iter().copied()));
        sums
    }

    /// At most `count` rows, at equal steps through the order of their first scores.
    fn spread_by_score(&self, cells: &Samples, count: usize) -> Result<Samples> {
        let cells = cells.pick(&spread_indices(cells.len(), CANDIDATE_ROWS));
        let (scores, mut order) = (self.predict(&cells)?.scores, Vec::from_iter(0..cells.len()));
        order.sort_by(|&a, &b| scores.row(a)[0].total_cmp(&scores.row(b)[0]));
        let count = count.min(order.len());
        Ok(cells.pick(
            &(0..count)
                .map(|at| order[(2 * at + 1) * order.len() / (2 * count)])
                .collect::<Vec<_>>(),
        ))
    }

    /// The columns, in groups of those that almost copy each other.
    pub(super) fn near_copies(&self) -> Vec<Vec<usize>> {
        let mut leaders: Vec<_> = (0..self.columns.len()).collect();
        for (at, profile) in self.profiles.iter().enumerate() {
            if let Some(other) = profile.near_copy() {
                let (first, second) =
                    (leaders[at].min(leaders[other]), leaders[at].max(leaders[other]));
                leaders
                    .iter_mut()
                    .filter(|leader| **leader == second)
                    .for_each(|leader| *leader = first);
            }
        }
        let mut groups = vec![Vec::new(); leaders.len()];
        leaders.iter().enumerate().for_each(|(at, &leader)| groups[leader].push(at));
        groups.retain(|group| !group.is_empty());
        groups
    }

    pub(super) fn features_of_groups(&self, groups: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut of_column = vec![Vec::new(); self.columns.len()];
        self.owners()
            .into_iter()
            .enumerate()
            .for_each(|(feature, owner)| of_column[owner].push(feature));
        groups
            .iter()
            .map(|group| group.iter().flat_map(|&column| of_column[column].clone()).collect())
            .collect()
    }
}

/// A row for each column, with an equal part of its group's.
pub(super) fn shared(of_groups: &Samples, groups: &[Vec<usize>]) -> Samples {
    let mut parts = Samples::zeros(groups.iter().map(Vec::len).sum(), of_groups.width());
    for (group, whole) in groups.iter().zip(of_groups.rows()) {
        let share = (group.len() as f64).recip();
        group
            .iter()
            .for_each(|&column| add_share(parts.row_mut(column), share, whole.iter().copied()));
    }
    parts
}
