//! The keywords that say how a file is read. Each is written as the command's flag of that name is.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use fcm_data::schema::ColumnChoice;
use fcm_io::{
    HeaderRow, NaAnswer, ReadOptions, Selection, SurveyOptions, TableOptions, TextOptions,
    WeightRange, WordScale,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::tables::Source;

/// Where a table of observations lies in its file.
#[derive(Clone, Default)]
pub struct TableReading {
    pub text: TextOptions,
    pub table: TableOptions,
}

#[derive(Default, Serialize, Deserialize)]
struct MapKeywords {
    skip_sheet: Vec<String>,
    transpose: Option<bool>,
    column_role: BTreeMap<String, String>,
}

#[derive(Default, Serialize, Deserialize)]
struct SurveyKeywords {
    stem: Vec<String>,
    whole_headings: bool,
    skip_sheet: Vec<String>,
    skip_column: Vec<String>,
    skip_row: Vec<usize>,
}

impl Options {
    pub fn text(&mut self) -> Result<TextOptions> {
        Ok(TextOptions {
            encoding: self.parsed("encoding")?.unwrap_or_default(),
            separator: self.parsed("separator")?,
        })
    }

    pub fn table_reading(&mut self) -> Result<TableReading> {
        let header = match self.take_one::<Value>("header")? {
            None => HeaderRow::Recognised,
            Some(none) if none == false || none == "none" => HeaderRow::Absent,
            Some(line) => match line.as_u64() {
                Some(line @ 1..) => HeaderRow::Line(line as usize),
                _ => {
                    return Err(Failure::Value(
                        "header: give a row's number from 1, or False".into(),
                    ));
                }
            },
        };
        let table =
            TableOptions { sheet: self.parsed("sheet")?, selection: self.selection()?, header };
        Ok(TableReading { text: self.text()?, table })
    }

    pub fn map_reading(
        &mut self,
        nodes: Option<&Source>,
        text: TextOptions,
    ) -> Result<ReadOptions> {
        let MapKeywords { skip_sheet, transpose, column_role } = self.take()?;
        let role = |(column, role)| parse("column_role", &format!("{column}={role}"));
        Ok(ReadOptions {
            sheet: self.parsed("sheet")?,
            weights: self.weight_range()?,
            skipped_sheets: skip_sheet,
            range: self.parsed("range")?,
            transpose,
            weight_words: self.words("weight_words")?,
            sign_words: self.words("sign_words")?,
            column_roles: column_role.into_iter().map(role).collect::<Result<_>>()?,
            concepts: nodes
                .map(|nodes| fcm_io::read_concept_list(nodes.open(text)?))
                .transpose()?,
            expects_several_maps: false,
        })
    }

    pub fn weight_range(&mut self) -> Result<WeightRange> {
        match (
            self.take_one::<Value>("weight_scale")?,
            self.take_one("any_weights")?.unwrap_or(false),
        ) {
            (None, is_any) => Ok(if is_any { WeightRange::Any } else { WeightRange::Unit }),
            (Some(_), true) => {
                Err(Failure::Value("weight_scale cannot go with any_weights".into()))
            }
            (Some(scale), false) if scale == "max" => Ok(WeightRange::Largest),
            (Some(scale), false) => {
                let refusal =
                    || Failure::Value("weight_scale: give a number above 0, or \"max\"".into());
                scale.as_f64().map(WeightRange::Scale).ok_or_else(refusal)
            }
        }
    }

    pub fn survey_reading(&mut self) -> Result<SurveyOptions> {
        let na = match self.take_one::<String>("na")?.as_deref() {
            None => None,
            Some("blank") => Some(NaAnswer::Blank),
            Some("no-causality") => Some(NaAnswer::NoCausality),
            Some(_) => return Err(Failure::Value("na: give \"blank\" or \"no-causality\"".into())),
        };
        let SurveyKeywords { stem, whole_headings, skip_sheet, skip_column, skip_row } =
            self.take()?;
        Ok(SurveyOptions {
            selection: self.selection()?,
            na,
            stems: stem,
            whole_headings,
            skipped_sheets: skip_sheet,
            skipped_columns: skip_column,
            skipped_rows: skip_row,
        })
    }

    /// A column's name, or `False` or `"none"` for none.
    pub fn column_choice(&mut self, name: &str) -> Result<ColumnChoice> {
        Ok(match self.take_one::<Value>(name)? {
            None => ColumnChoice::Recognised,
            Some(none) if none == false || none == "none" => ColumnChoice::Absent,
            Some(column) => ColumnChoice::Named(as_text(&column)),
        })
    }

    /// One name, or several.
    pub fn names(&mut self, name: &str) -> Result<Option<Vec<String>>> {
        Ok(self.take_one(name)?.map(|names| match names {
            Value::Array(all) => all.iter().map(as_text).collect(),
            one => vec![as_text(&one)],
        }))
    }

    pub fn parsed<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>> {
        self.take_one(name)?.map(|value| parse(name, &as_text(&value))).transpose()
    }

    fn selection(&mut self) -> Result<Selection> {
        Ok(Selection {
            range: self.parsed("range")?,
            transpose: self.take_one("transpose")?.unwrap_or(false),
        })
    }

    fn words(&mut self, name: &str) -> Result<WordScale> {
        let Some(words) = self.take_one::<BTreeMap<String, Value>>(name)? else {
            return Ok(WordScale::default());
        };
        let pairs: Vec<_> =
            words.iter().map(|(word, value)| format!("{word}={}", as_text(value))).collect();
        parse(name, &pairs.join(","))
    }
}

pub fn parse<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| Failure::Value(format!("{name}: {error}")))
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
