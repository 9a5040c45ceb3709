//! A stream that takes one dictionary at a time. A row is too little work to give up the interpreter's lock for.

use fcm_data::params::Params;
use fcm_efs::stream::{Truth, Value};
use fcm_tasks::stream::NamedStream;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyString};

use crate::calls::{REGISTRY, guarded};
use crate::failure::{Failure, Result};
use crate::models::Model;
use crate::options::Options;

#[pyclass(module = "fcmkit._native")]
pub struct RecordStream(NamedStream);

/// A dictionary's names and values, which own their text.
struct Record(Vec<(PyBackedStr, Cell)>);

enum Cell {
    Number(f64),
    Label(PyBackedStr),
}

impl Record {
    fn of(features: &Bound<'_, PyDict>) -> PyResult<Self> {
        let entry = |(name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            let name: PyBackedStr = name.str()?.try_into()?;
            let cell = Cell::of(&value, &name)?;
            Ok((name, cell))
        };
        features.iter().map(entry).collect::<PyResult<_>>().map(Self)
    }

    fn values(&self) -> Vec<(&str, Value<'_>)> {
        self.0.iter().map(|(name, cell)| (&**name, cell.value())).collect()
    }
}

impl Cell {
    fn of(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        if let Ok(label) = value.cast::<PyString>() {
            return Ok(Self::Label(label.clone().try_into()?));
        } else if value.is_none() {
            return Ok(Self::Number(f64::NAN));
        }
        value.extract().map(Self::Number).or_else(|_: PyErr| {
            let kind = value.get_type().name()?;
            Err(Failure::Type(format!("{name:?} holds a {kind}; give a number, a text or None"))
                .into())
        })
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::from(*number),
            Self::Label(label) => Value::Label(label),
        }
    }

    /// A text is a class.
    fn truth(&self) -> Truth<'_> {
        match self {
            Self::Number(number) => Truth::Values(std::slice::from_ref(number)),
            Self::Label(label) => Truth::Class(label),
        }
    }
}

impl RecordStream {
    fn predicted<T>(
        &mut self,
        x: &Bound<'_, PyDict>,
        read: impl FnOnce(&fcm_efs::stream::Stream) -> T,
    ) -> PyResult<T> {
        let record = Record::of(x)?;
        Ok(guarded(|| Ok(read(self.0.predict(&record.values())?)))?)
    }
}

#[pymethods]
impl RecordStream {
    #[new]
    fn new(model: Model) -> PyResult<Self> {
        Ok(Self(NamedStream::resume(model.checkpoint()?.clone())))
    }

    fn __getnewargs__(&self) -> (Model,) {
        (self.model(),)
    }

    /// `None` if the record has no value to begin with.
    #[staticmethod]
    fn start(
        x: &Bound<'_, PyDict>,
        y: &Bound<'_, PyAny>,
        mut options: Options,
    ) -> PyResult<Option<Self>> {
        let (record, target) = (Record::of(x)?, Cell::of(y, "y")?);
        let start = || -> Result<_> {
            let (model, seed) = (options.take_one::<String>("model")?, options.take_one("seed")?);
            let mut params: Params = options.take_one("params")?.unwrap_or_default();
            options.into_params(&mut params)?;
            let (model, values) =
                (model.unwrap_or(fcm_tasks::stream::DEFAULT_MODEL.into()), record.values());
            let has_value = values.iter().any(|(_, value)| *value != Value::Missing);
            let stream = has_value.then(|| {
                NamedStream::start(&model, &params, seed, &values, target.truth(), &REGISTRY)
            });
            Ok(stream.transpose()?.map(Self))
        };
        Ok(guarded(start)?)
    }

    fn model(&self) -> Model {
        Model::of_stream(self.0.checkpoint().clone())
    }

    fn has_class(&self, name: &str) -> bool {
        self.0.checkpoint().stream().class(name).is_some()
    }

    fn has_probabilities(&self) -> bool {
        self.0.has_probabilities()
    }

    fn learn(&mut self, x: &Bound<'_, PyDict>, y: &Bound<'_, PyAny>) -> PyResult<()> {
        let (record, target) = (Record::of(x)?, Cell::of(y, "y")?);
        Ok(guarded(|| Ok(self.0.learn(&record.values(), target.truth())?))?)
    }

    fn predict_value(&mut self, x: &Bound<'_, PyDict>) -> PyResult<Option<f64>> {
        self.predicted(x, |stream| {
            stream.prediction().map(|values| values[0]).filter(|value| !value.is_nan())
        })
    }

    /// Its place among the classes, which are in the order in which they came.
    fn predict_class(&mut self, x: &Bound<'_, PyDict>) -> PyResult<Option<usize>> {
        self.predicted(x, |stream| stream.prediction().map(fcm_data::argmax))
    }

    /// In the order of the classes.
    fn predict_probabilities(&mut self, x: &Bound<'_, PyDict>) -> PyResult<Option<Vec<f64>>> {
        self.predicted(x, fcm_efs::stream::Stream::probabilities)
    }
}
