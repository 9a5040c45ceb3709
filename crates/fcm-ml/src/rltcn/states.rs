use faer::{Mat, MatRef};
use fcm_data::numeric::add_product;
use fcm_data::{Samples, Scaler};
use serde::{Deserialize, Serialize};

use crate::network::{Network, columns};

/// What turns a row's features into the states that the read-out sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct States {
    pub(super) scaler: Scaler,
    pub(super) network: Network,
    /// A column of weights for each hidden concept, with its bias in a last row.
    pub(super) hidden: Option<Samples>,
}

impl States {
    /// How many there are, if the parts fit each other.
    pub(super) fn count(&self) -> Option<usize> {
        let width = self.network.size().filter(|&size| size == self.scaler.width())?;
        let hidden = self.hidden.as_ref().map_or([width + 1, 0], Samples::shape);
        (hidden[0] == width + 1).then_some(self.len())
    }

    pub(super) fn len(&self) -> usize {
        self.scaler.width() * (self.network.steps + 1)
            + self.hidden.as_ref().map_or(0, Samples::width)
    }

    /// The states of some rows, followed by so many columns of zeros.
    pub(super) fn of(&self, rows: MatRef<'_, f64>, spare: usize) -> Mat<f64> {
        let mut states = Mat::zeros(rows.nrows(), self.len() + spare);
        self.fill(rows, &mut states);
        states
    }

    /// Fills the first columns.
    pub(super) fn fill(&self, rows: MatRef<'_, f64>, states: &mut Mat<f64>) {
        let (width, function) = (self.scaler.width(), self.network.function());
        for at in 0..width {
            let pairs = states.col_as_slice_mut(at).iter_mut().zip(rows.col(at).iter());
            pairs.for_each(|(state, &value)| *state = self.scaler.scale(at, value));
        }
        for step in 1..=self.network.steps {
            let (done, rest) = states.split_at_col_mut(step * width);
            let [start, last] =
                [0, step - 1].map(|earlier| done.as_ref().subcols(earlier * width, width));
            self.network.step(function.as_ref(), [start, last], rest.subcols_mut(0, width));
        }
        if let Some(hidden) = &self.hidden {
            let (done, rest) = states.split_at_col_mut((self.network.steps + 1) * width);
            let mut layer = rest.subcols_mut(0, hidden.width());
            columns(layer.as_mut()).zip(hidden.row(width)).for_each(|(raw, &bias)| raw.fill(bias));
            let (start, weights) =
                (done.as_ref().subcols(0, width), hidden.view().subrows(0, width));
            add_product(layer.as_mut(), start, weights);
            columns(layer).for_each(|raw| function.apply(raw));
        }
    }
}
