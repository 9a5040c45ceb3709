//! Gives new inputs to a learner that cannot take them: it begins again on the last rows.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::{Dimensions, Online, OnlineModel, Result};

const MOST_ROWS: usize = 1000;
/// Once beginning again loses rows, the new inputs must have shown in so many.
const LEAST_NOVEL_ROWS: usize = 10;
/// Between two beginnings, the kept rows are renewed by at least one part in so many.
const PARTS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Replay {
    /// The inputs and the outputs of each.
    rows: VecDeque<[Vec<f64>; 2]>,
    /// The rows since the last beginning, and those of them that differ from the row before in a new input.
    fresh: usize,
    novel: usize,
}

impl Replay {
    pub(super) fn fits(&self, Dimensions { inputs, outputs }: Dimensions) -> bool {
        self.rows.iter().all(|row| [row[0].len(), row[1].len()] == [inputs, outputs])
    }

    pub(super) fn add_input(&mut self, earlier: f64) {
        self.rows.iter_mut().for_each(|[inputs, _]| inputs.push(earlier));
    }

    pub(super) fn add_output(&mut self) {
        self.rows.iter_mut().for_each(|[_, outputs]| outputs.push(0.0));
    }

    /// Keeps a row, of whose inputs the model has only the first `known`. Returns whether it should begin
    /// again, if it has `learned` so many rows in all.
    pub(super) fn push(
        &mut self,
        [inputs, outputs]: [&[f64]; 2],
        known: usize,
        learned: u64,
    ) -> bool {
        let is_novel = |last: &[Vec<f64>; 2]| last[0][known..] != inputs[known..];
        self.novel = self
            .novel
            .saturating_add(usize::from(self.rows.back().map_or(known < inputs.len(), is_novel)));
        self.fresh = self.fresh.saturating_add(1);
        self.rows.drain(..(self.rows.len() + 1).saturating_sub(MOST_ROWS));
        self.rows.push_back([inputs.to_vec(), outputs.to_vec()]);
        let is_whole = learned <= self.rows.len() as u64;
        let has_enough = if is_whole {
            self.novel > 0
        } else {
            self.novel >= LEAST_NOVEL_ROWS && self.rows.len() == MOST_ROWS
        };
        has_enough && self.fresh >= self.rows.len() / PARTS
    }

    pub(super) fn teach(&mut self, model: &mut OnlineModel) -> Result<()> {
        (self.fresh, self.novel) = (0, 0);
        self.rows.iter().try_for_each(|[inputs, outputs]| model.learn(inputs, outputs))
    }
}
