//! What one row of a stream holds.

use fcm_efs::stream::{Truth, Value};

/// What one row holds.
#[derive(Default)]
pub(crate) struct Record {
    /// For each input, its number, and otherwise NaN.
    pub(super) inputs: Vec<f64>,
    /// For each input, its label, and otherwise nothing.
    pub(super) labels: Vec<String>,
    /// NaN for one that is unknown. Empty for classes.
    pub(super) targets: Vec<f64>,
    pub(super) class: Option<String>,
    pub(super) time: Option<f64>,
}

impl Record {
    pub(crate) fn values(&self) -> Vec<Value<'_>> {
        let each = self.inputs.iter().zip(&self.labels);
        each.map(
            |(&number, label)| if label.is_empty() { number.into() } else { Value::Label(label) },
        )
        .collect()
    }

    pub(crate) fn truth(&self) -> Truth<'_> {
        match &self.class {
            Some(class) => Truth::Class(class),
            None if self.targets.iter().all(|target| target.is_nan()) => Truth::Unknown,
            None => Truth::Values(&self.targets),
        }
    }

    /// The inputs, and then any targets that are numbers.
    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.inputs.iter().chain(&self.targets).copied()
    }
}
