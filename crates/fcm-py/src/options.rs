//! Keyword arguments, and how they become the fields of a task's request.

use fcm_data::params::Params;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::failure::{Failure, Result};

/// No option is nested nearly so deeply, so a list that holds itself is refused.
const MOST_DEPTH: usize = 32;

/// Up to here a float holds every whole number.
const MOST_WHOLE: f64 = (1_u64 << 53) as f64;

/// The keywords that have not been taken yet. One that is `None` counts as not given, except as a model's setting.
#[derive(Clone)]
pub struct Options {
    given: Map<String, Value>,
    /// The fields that were looked for.
    known: Vec<String>,
}

impl<'py> FromPyObject<'_, 'py> for Options {
    type Error = PyErr;

    fn extract(keywords: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let mut given = Map::new();
        for (name, value) in keywords.cast::<PyDict>()?.iter() {
            let name: String = name.extract()?;
            // `lambda` is a word of Python's own.
            given.insert(name.trim_end_matches('_').into(), to_value(&value, &name, 0)?);
        }
        Ok(Self { given, known: Vec::new() })
    }
}

impl Options {
    /// The default request, with each field that a keyword names. Those of its parts count as its own.
    pub fn take<T: Default + Serialize + DeserializeOwned>(&mut self) -> Result<T> {
        self.take_over(T::default())
    }

    /// As [`take`](Self::take), over other values than the defaults.
    pub fn take_over<T: Serialize + DeserializeOwned>(&mut self, base: T) -> Result<T> {
        if self.given.is_empty() {
            return Ok(base);
        }
        let mut fields =
            serde_json::to_value(&base).map_err(|error| Failure::Value(error.to_string()))?;
        let mut taken = Vec::new();
        self.fill(&mut fields, &mut taken);
        if taken.is_empty() {
            return Ok(base);
        }
        serde_path_to_error::deserialize(fields).map_err(|error| {
            let path = error.path().to_string();
            let field = path.split(['.', '[']).find(|field| taken.iter().any(|name| name == field));
            refusal(field.unwrap_or(&path), error.inner())
        })
    }

    /// One keyword's value, if it was given.
    pub fn take_one<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        self.known.push(name.into());
        self.given
            .remove(name)
            .filter(|value| !value.is_null())
            .map(|value| serde_json::from_value(value).map_err(|error| refusal(name, &error)))
            .transpose()
    }

    /// Adds all that are left to a model's settings, which its entry in the registry then checks.
    pub fn into_params(self, params: &mut Params) -> Result<()> {
        for (name, value) in self.given {
            if params.insert(name.clone(), value).is_some() {
                return Err(fcm_tasks::Misuse::RepeatedParam(name).into());
            }
        }
        Ok(())
    }

    /// Refuses any that is left.
    pub fn finish(self) -> Result<()> {
        let Some(name) =
            self.given.iter().find(|(_, value)| !value.is_null()).map(|(name, _)| name)
        else {
            return Ok(());
        };
        let nearest = fcm_core::nearest_name(name, self.known.iter().map(String::as_str));
        let nearest = nearest.map(|name| if name == "lambda" { "lambda_" } else { name });
        let advice =
            nearest.map(|nearest| format!("; did you mean {nearest:?}?")).unwrap_or_default();
        Err(Failure::Type(format!("there is no keyword {name:?} here{advice}")))
    }

    /// A request that all the keywords are for.
    pub fn into_request<T: Default + Serialize + DeserializeOwned>(mut self) -> Result<T> {
        let request = self.take()?;
        self.finish().map(|()| request)
    }

    fn fill(&mut self, fields: &mut Value, taken: &mut Vec<String>) {
        for (name, field) in fields.as_object_mut().into_iter().flatten() {
            if field.as_object().is_some_and(|part| !part.is_empty()) {
                self.fill(field, taken);
            } else if let Some(value) = self.given.remove(name).filter(|value| !value.is_null()) {
                *field =
                    if field.is_array() && !value.is_array() { vec![value].into() } else { value };
                taken.push(name.clone());
            } else if !self.given.is_empty() {
                self.known.push(name.clone());
            }
        }
    }
}

fn refusal(name: &str, error: &serde_json::Error) -> Failure {
    let message = format!("{name}: {error}");
    if error.to_string().starts_with("invalid type") {
        Failure::Type(message)
    } else {
        Failure::Value(message)
    }
}

/// A whole float counts as an integer too, since R has little else.
fn to_value(object: &Bound<'_, PyAny>, name: &str, depth: usize) -> PyResult<Value> {
    let inner = |object: &Bound<'_, PyAny>| to_value(object, name, depth + 1);
    if depth > MOST_DEPTH {
        Err(Failure::Value(format!("{name}: it is nested too deeply")).into())
    } else if object.is_none() {
        Ok(Value::Null)
    } else if let Ok(text) = object.cast::<PyString>() {
        Ok(text.to_cow()?.into())
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if let (true, Ok(count)) = (object.is_instance_of::<PyInt>(), object.extract::<u64>()) {
        Ok(count.into())
    } else if object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() {
        match object.extract::<f64>()? {
            number if !number.is_finite() => {
                Err(Failure::Value(format!("{name}: {number} is not a finite number")).into())
            }
            number if number.fract() == 0.0 && number.abs() <= MOST_WHOLE => {
                Ok((number as i64).into())
            }
            number => Ok(number.into()),
        }
    } else if let Ok(entries) = object.cast::<PyDict>() {
        entries.iter().map(|(key, value)| Ok((key.str()?.to_string(), inner(&value)?))).collect()
    } else if object.hasattr("tolist")? {
        inner(&object.call_method0("tolist")?)
    } else if let (true, Ok(items)) = (object.len().is_ok(), object.try_iter()) {
        items.map(|item| inner(&item?)).collect()
    } else {
        Err(Failure::Type(format!("{name}: a {} cannot be used here", object.get_type().name()?))
            .into())
    }
}

/// What travels between processes.
pub fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Failure::Value(error.to_string()))
}

pub fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes)
        .map_err(|error| Failure::Value(format!("damaged, or from another release: {error}")))
}
