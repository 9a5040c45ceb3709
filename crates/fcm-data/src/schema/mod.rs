//! What each column of a table is, and how its cells are written.
//!
//! [`Schema::infer`] is the one place where that is guessed. A model stores its schema, and
//! [reads](Schema::read) new rows by it.
//!
//! ```
//! use fcm_data::schema::{Hints, Role, Schema, Spelling};
//! use fcm_data::{Frame, Values};
//!
//! let cells = |texts: &[&str]| Values::Cells(texts.iter().collect());
//! let training = Frame::new([("Area", cells(&["756 m²", "2 061 m²", "980,5 m²"]))])?;
//! let schema = Schema::infer(&training, &Hints::default())?.schema;
//! assert_eq!(schema.fields[0].role, Role::Number);
//!
//! // The training rows had a decimal comma, so this point separates thousands.
//! let new = Frame::new([("Area", cells(&["1.200"]))])?;
//! let read = schema.read(&new, &Spelling::default())?.frame;
//! assert_eq!(read.columns()[0].values.numbers(), Some(&[1200.0][..]));
//! # Ok::<(), fcm_data::Error>(())
//! ```

mod amount;
mod column;
mod dates;
mod field;
mod groups;
mod hints;
mod infer;
mod labels;
mod missing;
mod notation;
mod numbers;
mod read;
pub(crate) mod roles;
mod statistic;
mod subjects;
mod summaries;
mod target;
mod totals;

pub use amount::looks_like_amount;
pub use dates::DateFormat;
pub use field::{Field, Notation, Range};
pub(crate) use groups::Together;
pub use hints::{ColumnChoice, Hints, PlainUnit, Spelling, Totals};
pub use infer::Inferred;
pub(crate) use labels::fold_label;
pub use labels::{Case, LabelIndex, loose_key};
pub use missing::{Missing, is_error_mark, is_like_code, is_missing_mark};
pub use numbers::NumberFormat;
pub(crate) use read::FAR;
pub use read::Reading;
pub use roles::Role;
use serde::{Deserialize, Serialize};
pub use summaries::is_remark;
pub use totals::RunningTotals;

/// What each column of a table is, and how its cells are written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Schema {
    /// One for each column, from the left.
    pub fields: Vec<Field>,
}

impl Schema {
    /// The field with exactly this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Each column's role, by its name.
    pub fn roles(&self) -> std::collections::BTreeMap<String, Role> {
        self.fields.iter().map(|field| (field.name.clone(), field.role)).collect()
    }

    /// The fields with these names, in that order.
    #[must_use]
    pub fn only<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let by_name: std::collections::HashMap<_, _> =
            self.fields.iter().map(|field| (field.name.as_str(), field)).collect();
        Self {
            fields: names
                .into_iter()
                .filter_map(|name| Some((*by_name.get(name)?).clone()))
                .collect(),
        }
    }

    /// Makes each range [`Range::blurred`].
    pub fn blur_ranges(&mut self) {
        for range in self.fields.iter_mut().filter_map(|field| field.range.as_mut()) {
            *range = range.blurred();
        }
    }

    /// Whether it has no field, as in a model of format version 1.
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }
}
