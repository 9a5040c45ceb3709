//! Applies a fitted [`Model`] to new rows. See there for an example.

use fcm_data::model::HeldOutErrors;
use fcm_data::pipeline::{Answers, LABEL_THRESHOLD, Predicted};
use fcm_data::schema::{Case, LabelIndex, Spelling};
use fcm_data::{Column, Samples, argmax};
use fcm_plot::{Cell, ResultColumn, ResultTable, Style};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::model::Also;
use crate::{About, Context, ErrorKind, Misuse, Model, NoteKind, Result, TableSource};

/// A class with less than this share of the training rows is clearly the one to look out for.
const RARE: f64 = 1.0 / 3.0;

/// How to read the new rows, and what to pass through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictRequest {
    /// Columns to copy into the result, such as an ID.
    pub copy: Vec<String>,
    /// When to say one class, in place of whenever it is the likeliest.
    pub threshold: Option<Threshold>,
    /// The percentage of true values that an interval around each number should hold, from 50 to 99.5.
    pub interval: Option<f64>,
    /// How the table is written.
    pub spelling: Spelling,
}

/// A class is predicted wherever its probability is at least this. Other rows get the likeliest other class.
/// Of several labels, one is given from this score on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Threshold {
    /// Of two classes, it may be left out for `yes`, `true` or `1`, or for one that was rare in training.
    /// Of several labels, it is a target's name, or is left out for all of them.
    pub class: Option<String>,
    /// From 0 to 1.
    pub probability: f64,
}

/// What a model says of each row. It serialises as its [`table`](Self::table), under the key `rows`.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// The target columns.
    pub targets: Vec<String>,
    /// Empty for a regressor.
    pub classes: Vec<String>,
    /// For each row, a score for each class, each target's predicted value, or each label's score from 0 to 1.
    pub scores: Samples,
    /// For each row, each class's probability, if the model has those.
    pub probabilities: Option<Samples>,
    /// For each row, the low and the high end of each target's interval, if those were asked for.
    pub intervals: Option<[Samples; 2]>,
    /// A class's index, and the probability from which it is said.
    threshold: Option<(usize, f64)>,
    /// For each label, its two answers and the score from which it is given.
    label_cuts: Vec<(Answers, f64)>,
    copied: Vec<ResultColumn>,
    /// For each record without any value, the number of rows above it.
    blanks: Vec<usize>,
}

impl PredictRequest {
    /// Predicts every record. Columns are matched by name or, without a header, by position.
    ///
    /// # Errors
    /// If one of the model's columns is missing, or a cell cannot be read as in training.
    pub fn run<'a>(
        &self,
        model: &Model,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Predictions> {
        self.predict(model, data.into(), context)
    }

    fn predict(
        &self,
        model: &Model,
        data: TableSource<'_>,
        context: &mut Context<'_>,
    ) -> Result<Predictions> {
        let pipeline = model.pipeline();
        let label_cuts = label_cuts(model, self.threshold.as_ref()).about("threshold")?;
        let threshold = self
            .threshold
            .as_ref()
            .filter(|_| label_cuts.is_empty())
            .map(|threshold| threshold.resolve(model, context))
            .transpose()
            .about("threshold")?;
        let errors = self
            .interval
            .map(|percent| held_out_errors(model, percent))
            .transpose()
            .about("interval")?;
        let copied =
            self.copy.iter().map(|name| data.position(name)).collect::<Result<Vec<_>>>()?;
        let rows =
            data.new_rows(pipeline, Also::Copies(&copied), &self.spelling, "data", context)?;
        let records = rows.records(pipeline, "data", context)?;
        let (columns, lines) = (records.frame.columns(), records.frame.lines());
        let gap = lines.windows(2).find(|pair| pair[1] > pair[0] + 1);
        context.notes_about("data", gap.map(|pair| NoteKind::NoRecord { line: pair[1] - 1 }));

        let Predicted { mut scores, probabilities, spreads } =
            pipeline.predict_watched(&records.cells, context.watch())?;
        if !label_cuts.is_empty() {
            scores.values_mut().iter_mut().for_each(|score| *score = score.clamp(0.0, 1.0));
        }
        let intervals = errors.map(|(errors, coverage)| {
            let schema = pipeline.schema();
            let floor = |name: &String| match schema.field(name).and_then(|field| field.range) {
                Some(range) if range.low >= 0.0 => 0.0,
                _ => f64::MIN,
            };
            let floors: Vec<_> = pipeline.target_names().iter().map(floor).collect();
            let interval = |row: usize, at: usize| {
                let predicted = scores.row(row)[at];
                let [low, high] = errors[at].interval(predicted, spreads.row(row)[at], coverage);
                [low.max(floors[at].min(predicted)), high]
            };
            [0, 1].map(|end| {
                Samples::from_fn(scores.len(), scores.width(), |row, at| interval(row, at)[end])
            })
        });
        let at_position =
            |&position: &usize| columns.iter().find(|column| column.position == position);
        let rows_above = |blank: &usize| lines.partition_point(|line| line <= blank);
        Ok(Predictions {
            targets: pipeline.target_names().to_vec(),
            classes: pipeline.classes().unwrap_or_default().to_vec(),
            scores,
            probabilities,
            intervals,
            threshold,
            label_cuts,
            copied: copied.iter().filter_map(at_position).map(copy).collect(),
            blanks: rows.blank_records.iter().map(rows_above).collect(),
        })
    }
}

impl Threshold {
    fn resolve(&self, model: &Model, context: &mut Context<'_>) -> Result<(usize, f64)> {
        let (classes, shares) =
            (model.pipeline().classes().unwrap_or_default(), model.pipeline().class_shares());
        if !(0.0..=1.0).contains(&self.probability) {
            return Err(Misuse::ThresholdOutOfRange(self.probability).into());
        } else if !model.pipeline().has_probabilities() {
            return Err(Misuse::NoProbabilities(model.name().into()).into());
        }
        let find = |name: &str| position(classes, name);
        let class = match (&self.class, classes.len()) {
            (Some(name), _) => find(name),
            (None, 2) => {
                let pairs = [["no", "yes"], ["false", "true"], ["0", "1"], ["-1", "1"]];
                let affirmed = pairs.into_iter().find_map(|[no, yes]| find(no).and(find(yes)));
                affirmed.or(shares.iter().position(|&share| share < RARE))
            }
            (None, _) => None,
        };
        let class = class
            .ok_or_else(|| Misuse::ThresholdClass(classes.iter().take(20).cloned().collect()))?;
        if self.class.is_none() {
            context.note(NoteKind::ThresholdClass(classes[class].clone()));
        }
        Ok((class, self.probability))
    }
}

/// Empty unless the targets are labels.
fn label_cuts(model: &Model, threshold: Option<&Threshold>) -> Result<Vec<(Answers, f64)>> {
    let (answers, names) = (model.pipeline().answers(), model.pipeline().target_names());
    let mut cuts = vec![LABEL_THRESHOLD; names.len()];
    if let Some(Threshold { class, probability }) = threshold.filter(|_| answers.is_some()) {
        if !(0.0..=1.0).contains(probability) {
            return Err(Misuse::ThresholdOutOfRange(*probability).into());
        }
        let unknown = || Misuse::ThresholdClass(names.iter().take(20).cloned().collect());
        match class {
            Some(name) => cuts[position(names, name).ok_or_else(unknown)?] = *probability,
            None => cuts.fill(*probability),
        }
    }
    Ok(answers.into_iter().flatten().cloned().zip(cuts).collect())
}

/// An exact match wins over one in another letter case.
fn position(names: &[String], name: &str) -> Option<usize> {
    let loose = || LabelIndex::new(names.iter().map(String::as_str), Case::Ignore).find(name);
    names.iter().position(|other| other == name).or_else(loose)
}

/// With the share that an interval should hold.
fn held_out_errors(model: &Model, percent: f64) -> Result<(&[HeldOutErrors], f64)> {
    let [least, most] = HeldOutErrors::COVERAGES;
    if model.pipeline().classes().is_some() || model.pipeline().answers().is_some() {
        return Err(Misuse::IntervalOfClasses.into());
    } else if !(least..=most).contains(&(percent / 100.0)) {
        return Err(Misuse::IntervalOutOfRange(percent).into());
    }
    let errors = model
        .pipeline()
        .held_out_errors()
        .ok_or_else(|| ErrorKind::NoHeldOutErrors(model.name().into()))?;
    Ok((errors, percent / 100.0))
}

impl Predictions {
    /// Each row's class. A regressor has none; its values are the [`scores`](Self::scores).
    pub fn labels(&self) -> Vec<String> {
        let class = |ranks: &[f64]| match self.threshold {
            Some((class, least)) if ranks[class] >= least => class,
            Some((class, _)) => argmax(
                &(0..)
                    .zip(ranks)
                    .map(|(at, &rank)| if at == class { -1.0 } else { rank })
                    .collect::<Vec<_>>(),
            ),
            None => argmax(ranks),
        };
        let ranking = self.probabilities.as_ref().unwrap_or(&self.scores);
        ranking.rows().filter_map(|ranks| self.classes.get(class(ranks)).cloned()).collect()
    }

    /// Each label's answers, and then each one's scores.
    fn label_columns(&self) -> impl Iterator<Item = ResultColumn> {
        let each = || self.targets.iter().zip(&self.label_cuts).enumerate();
        let answers = each().map(|(at, (name, (Answers { no, yes }, cut)))| {
            let said = self.scores.column(at).map(|score| if score >= *cut { yes } else { no });
            ResultColumn::new(format!("prediction {name}"), said).styled(Style::Significant)
        });
        answers.chain(each().map(|(at, (name, _))| {
            ResultColumn::new(format!("score {name}"), self.scores.column(at))
                .styled(Style::Fixed(3))
        }))
    }

    /// The copied columns, the predictions, and any intervals or probabilities. A record without any value gets an empty
    /// row, so that the others keep their places.
    pub fn table(&self) -> ResultTable {
        let numbers = |name: String, all: &Samples, at: usize| {
            ResultColumn::new(name, all.column(at).map(number))
        };
        let mut columns = self.copied.clone();
        if !self.label_cuts.is_empty() {
            columns.extend(self.label_columns());
        } else if self.classes.is_empty() {
            let ends = self.intervals.iter().flat_map(|ends| ["low", "high"].into_iter().zip(ends));
            let figures: Vec<_> = [("prediction", &self.scores)].into_iter().chain(ends).collect();
            for (at, target) in self.targets.iter().enumerate() {
                for &(figure, all) in &figures {
                    let name = if self.targets.len() == 1 {
                        figure.into()
                    } else {
                        format!("{figure} {target}")
                    };
                    columns.push(numbers(name, all, at).styled(Style::Significant));
                }
            }
        } else {
            columns.push(ResultColumn::new("prediction", self.labels()).styled(Style::Significant));
        }
        if let Some(shares) = &self.probabilities {
            let of_class = |(at, class)| {
                numbers(format!("probability {class}"), shares, at).styled(Style::Fixed(3))
            };
            columns.extend(self.classes.iter().enumerate().map(of_class));
        }
        for column in columns.iter_mut().filter(|_| !self.blanks.is_empty()) {
            let blanks = self.blanks.iter().map(|&row| (row, Cell::Empty));
            let mut cells: Vec<_> = blanks.chain(column.cells.drain(..).enumerate()).collect();
            cells.sort_by_key(|&(row, _)| row);
            column.cells.extend(cells.into_iter().map(|(_, cell)| cell));
        }
        ResultTable::new(columns)
    }
}

impl Serialize for Predictions {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Predictions", 1)?;
        fields.serialize_field("rows", &self.table())?;
        fields.end()
    }
}

pub(crate) fn copy(Column { name, values, .. }: &Column) -> ResultColumn {
    let cell =
        |row| values.numbers().map_or_else(|| values.text(row).into(), |all| number(all[row]));
    ResultColumn::new(name, (0..values.len()).map(cell)).styled(Style::Label)
}

fn number(value: f64) -> Cell {
    value.is_finite().then_some(value).into()
}

/// A table of predictions as people are shown it: classes stand to the left, and a missing one is spelt out.
pub fn for_people(mut table: ResultTable) -> ResultTable {
    for column in table.columns.iter_mut().filter(|column| column.style == Style::Significant) {
        if column.cells.iter().any(|cell| matches!(cell, Cell::Text(_))) {
            column.style = Style::Label;
        }
        column
            .cells
            .iter_mut()
            .filter(|cell| **cell == Cell::Empty)
            .for_each(|cell| *cell = "none".into());
    }
    table
}
