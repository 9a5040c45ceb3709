//! Which columns of a table go with a protected one, beside what shuffling that column gives.
//!
//! It describes association in the data. It shows no cause, and says nothing of any model's fairness.
//!
//! ```
//! use fcm_data::{Frame, Values};
//! use fcm_tasks::{Context, bias::BiasRequest};
//!
//! let sex = (0..60).map(|row| ["f", "m"][row % 2]).collect();
//! let height = (0..60).map(|row| f64::from(160 + row % 2 * 15 + row % 7)).collect();
//! let frame = Frame::new([("Sex", Values::Labels(sex)), ("Height", Values::Numbers(height))])?;
//! let request = BiasRequest { protected: vec!["Sex".into()], ..Default::default() };
//! let found = request.run(&frame, &mut Context::default())?;
//! assert!(found.protected[0].features[0].stands_out());
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod result;

use fcm_data::observer::{part, step};
use fcm_data::schema::{Hints, Inferred, Role, Schema, Spelling};
use fcm_data::{Column, Frame, Note, Timeline, Values, params};
use fcm_io::ColumnKind;
use fcm_ml::bias::{Bias, Feature, MOST_CATEGORIES, Probe};
pub use result::{BiasResult, CAVEAT, ProtectedColumn, Tie};
use serde::{Deserialize, Serialize};

use crate::scenario::Assignment;
use crate::{About, Context, ErrorKind, Misuse, Result, TableSource};

/// Which columns are protected, and how the bias map is made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BiasRequest {
    /// The columns that should not matter, such as sex or age.
    pub protected: Vec<String>,
    /// A start of several unprotected columns, each from 0 to 1. It runs besides each of them alone at 1.
    pub set: Vec<Assignment>,
    /// The run and its control.
    pub settings: Bias,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to use, though they look like IDs.
    pub keep: Vec<String>,
    /// Columns whose numbers are categories.
    pub categorical: Vec<String>,
    /// How the table is written.
    pub spelling: Spelling,
}

/// The columns that are concepts.
struct Concepts {
    names: Vec<String>,
    features: Vec<Feature>,
    rows: usize,
}

impl BiasRequest {
    /// Builds the map, and scores each protected column from each other one.
    ///
    /// # Errors
    /// A [`Misuse`] for a setting or a start that is out of range. Otherwise if a column is missing or unclear,
    /// a protected one never varies, or no other is left.
    pub fn run<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<BiasResult> {
        let data = data.into();
        self.under_headings(&data)?.measure(data, context)
    }

    fn measure(&self, data: TableSource<'_>, context: &mut Context<'_>) -> Result<BiasResult> {
        params::check(&self.settings)
            .map_err(|error| Misuse::BadParam { model: "the bias map".into(), error })?;
        let Concepts { names, features, rows } = self.read(data, context)?;
        let (protected, others): (Vec<_>, Vec<_>) =
            (0..names.len()).partition(|&at| self.protected.contains(&names[at]));
        if others.is_empty() {
            return Err(fcm_data::Error::Empty("column that is not protected")).about("data");
        }
        // Beside a category, each column of numbers is first cut into groups, which takes most of the time.
        let has_categories =
            features.iter().any(|feature| matches!(feature, Feature::Categories(_)));
        let fitting = if has_categories { 0.85 } else { 0.0 };
        let map = self
            .settings
            .fit_watched(&features, &mut part(context.watch(), 0.0..fitting))
            .about("data")?;
        let starts = self.starts(&names, &others);
        let mut found = Vec::new();
        for (turn, &at) in protected.iter().enumerate() {
            let probing = &mut part(context.watch(), fitting..1.0);
            let watch = &mut step(probing, turn, protected.len());
            let Probe { scores, edges } = map.probe(at, &starts, watch).about("data")?;
            let tie = |(&other, &score): (&usize, _)| {
                Some(Tie { column: names[other].clone(), association: edges[other]?, score })
            };
            let mut features: Vec<_> = others.iter().zip(&scores).filter_map(tie).collect();
            features.sort_by(|a, b| b.association.value.total_cmp(&a.association.value));
            let scenario = scores.get(others.len()).copied();
            found.push(ProtectedColumn { column: names[at].clone(), features, scenario });
        }
        let weights = map.weights().rows().map(<[f64]>::to_vec).collect();
        let (settings, caveat) = (self.settings, CAVEAT);
        Ok(BiasResult { caveat, rows, settings, protected: found, concepts: names, weights })
    }

    /// The same request, with every column under its heading.
    fn under_headings(&self, data: &TableSource<'_>) -> Result<Self> {
        let mut request = self.clone();
        let Self { protected, set, ignore, keep, categorical, .. } = &mut request;
        let started = set.iter_mut().map(|start| &mut start.name);
        let mut taken = Vec::new();
        for name in protected.iter_mut().chain(started).chain(ignore.iter_mut()) {
            *name = data.heading(name)?;
            if taken.contains(name) {
                return Err(Misuse::TwoUses(name.clone()).into());
            }
            taken.push(name.clone());
        }
        for names in [keep, categorical] {
            *names = names.iter().map(|name| data.heading(name)).collect::<Result<_>>()?;
            names.retain(|name| !ignore.contains(name));
        }
        if self.protected.is_empty() {
            return Err(Misuse::MustBe("one column or more")).about("protected");
        } else if self.set.iter().any(|start| !(0.0..=1.0).contains(&start.value)) {
            return Err(Misuse::MustBe("from 0 to 1")).about("set");
        }
        Ok(request)
    }

    fn read(&self, data: TableSource<'_>, context: &mut Context<'_>) -> Result<Concepts> {
        let started = self.set.iter().map(|start| start.name.clone());
        let mut keep = [&self.protected[..], &self.keep, &self.categorical].concat();
        keep.extend(started);
        let mut hints = Hints { spelling: self.spelling.clone(), keep, ..Hints::default() };
        let infer = |frame: &Frame, hints: &Hints| Schema::infer(frame, hints).about("data");
        let table = match data {
            TableSource::Frame(frame) => {
                infer(&*frame.declaring(&self.ignore, &self.categorical).about("data")?, &hints)?
            }
            TableSource::Reader(mut reader) => {
                reader.declare(&self.categorical, ColumnKind::Labels)?;
                reader.declare(&self.ignore, ColumnKind::Skipped)?;
                hints.spelling = reader.named_in(&self.spelling)?;
                let loaded = reader.read_cells()?;
                context.notes_about("data", loaded.notes);
                infer(&loaded.frame, &hints)?
            }
        };
        let mut notes = table.notes.clone();
        let concepts = self.concepts(&table, &mut notes).about("data")?;
        context.notes_about("data", notes);
        Ok(concepts)
    }

    fn concepts(&self, table: &Inferred, notes: &mut Vec<Note>) -> Result<Concepts> {
        let rows = table.frame.rows();
        let mut concepts = Concepts { names: Vec::new(), features: Vec::new(), rows };
        for (index, column) in table.frame.columns().iter().enumerate() {
            let (name, role) = (column.name.clone(), table.schema.fields[index].role);
            // A column of slips alone seems empty.
            if role.is_informative() || role == Role::Empty {
                notes.extend_from_slice(table.check(index)?);
            }
            let is_started = self.set.iter().any(|start| start.name == name);
            if (is_started || self.protected.contains(&name))
                && column.values.as_labels().levels().len() < 2
            {
                return Err(ErrorKind::NeverVaries(name).into());
            } else if !role.is_informative() {
                notes.extend((!name.is_empty()).then_some(Note::LeftOut { column: name, role }));
                continue;
            }
            let count = (0..rows).filter(|&row| column.values.is_missing(row)).count();
            notes.extend((count > 0).then(|| Note::Blanks { column: name.clone(), count }));
            concepts.features.push(feature(column)?);
            concepts.names.push(name);
        }
        Ok(concepts)
    }

    /// Each of the `others` alone, and then any start that was set.
    fn starts(&self, names: &[String], others: &[usize]) -> Vec<Vec<f64>> {
        let alone = |&other: &usize| (0..names.len()).map(|at| f64::from(at == other)).collect();
        let level = |name: &String| {
            self.set.iter().find(|start| start.name == *name).map_or(0.0, |start| start.value)
        };
        let set = (!self.set.is_empty()).then(|| names.iter().map(level).collect());
        others.iter().map(alone).chain(set).collect()
    }
}

fn feature(column: &Column) -> Result<Feature> {
    Ok(match &column.values {
        Values::Numbers(numbers) => Feature::Numbers(numbers.clone()),
        Values::Dates(dates) => Feature::Numbers(
            dates.iter().map(|date| date.map_or(f64::NAN, Timeline::seconds)).collect(),
        ),
        values => {
            let labels = values.as_labels();
            fcm_data::TooLarge::check("categories", labels.levels().len(), MOST_CATEGORIES)
                .map_err(|limit| {
                    ErrorKind::within(
                        format!("column {:?}", column.name),
                        fcm_data::Error::from(limit),
                    )
                })?;
            Feature::Categories(labels.codes().to_vec())
        }
    })
}
