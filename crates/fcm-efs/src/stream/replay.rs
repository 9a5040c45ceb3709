//! Gives new inputs to a learner that cannot take them: it begins again on the last rows.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::vector::rows_with_gaps;
use crate::{Dimensions, Online, OnlineModel};

const MOST_ROWS: usize = 1000;
/// Once beginning again loses rows, the new inputs must have shown in so many.
const LEAST_NOVEL_ROWS: usize = 10;
/// Between two beginnings, the kept rows are renewed by at least one part in so many.
const PARTS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Replay {
    /// The inputs of each row, and its outputs.
    inputs: VecDeque<Vec<f64>>,
    #[serde(deserialize_with = "rows_with_gaps")]
    outputs: VecDeque<Vec<f64>>,
    /// The rows since the last beginning, and those of them that differ from the row before in a new input.
    fresh: usize,
    novel: usize,
}

impl Replay {
    pub(super) fn fits(&self, Dimensions { inputs, outputs }: Dimensions) -> bool {
        self.inputs.len() == self.outputs.len()
            && self.inputs.iter().all(|row| row.len() == inputs)
            && self.outputs.iter().all(|row| row.len() == outputs)
    }

    pub(super) fn add_input(&mut self, earlier: f64) {
        self.inputs.iter_mut().for_each(|inputs| inputs.push(earlier));
    }

    pub(super) fn add_output(&mut self) {
        self.outputs.iter_mut().for_each(|outputs| outputs.push(0.0));
    }

    /// Keeps a row, of whose inputs the model has only the first `known`. Returns whether it should begin
    /// again, if it has `learned` so many rows in all.
    pub(super) fn push(
        &mut self,
        [inputs, outputs]: [&[f64]; 2],
        known: usize,
        learned: u64,
    ) -> bool {
        let is_novel = |last: &Vec<f64>| last[known..] != inputs[known..];
        self.novel = self
            .novel
            .saturating_add(usize::from(self.inputs.back().map_or(known < inputs.len(), is_novel)));
        self.fresh = self.fresh.saturating_add(1);
        for (rows, row) in [(&mut self.inputs, inputs), (&mut self.outputs, outputs)] {
            rows.drain(..(rows.len() + 1).saturating_sub(MOST_ROWS));
            rows.push_back(row.to_vec());
        }
        let is_whole = learned <= self.inputs.len() as u64;
        let has_enough = if is_whole {
            self.novel > 0
        } else {
            self.novel >= LEAST_NOVEL_ROWS && self.inputs.len() == MOST_ROWS
        };
        has_enough && self.fresh >= self.inputs.len() / PARTS
    }

    pub(super) fn teach(&mut self, model: &mut OnlineModel) {
        (self.fresh, self.novel) = (0, 0);
        self.inputs
            .iter()
            .zip(&self.outputs)
            .for_each(|(inputs, outputs)| model.evolve(inputs, outputs));
    }
}
