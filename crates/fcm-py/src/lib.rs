//! `fcmkit._native`: it converts Python's values, calls `fcm-tasks`, and decides nothing.
//!
//! `python/fcmkit/_native.pyi` declares what is here.

mod answer;
mod bias;
mod calls;
mod failure;
mod files;
mod filling;
mod maps;
mod models;
mod options;
mod panels;
mod partitions;
mod policies;
mod reading;
mod records;
mod series;
mod sites;
mod tables;
mod whole_series;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::answer::Answer;
    #[pymodule_export]
    use crate::bias::bias_map;
    #[pymodule_export]
    use crate::calls::panic;
    #[pymodule_export]
    use crate::files::{example, load, run_command, save_chart};
    #[pymodule_export]
    use crate::filling::fill;
    #[pymodule_export]
    use crate::maps::{Map, States, elicit};
    #[pymodule_export]
    use crate::models::{Model, evaluate, fit, list_models, stream};
    #[pymodule_export]
    use crate::panels::Panel;
    #[pymodule_export]
    use crate::partitions::{
        answer_job, find_columns, learn_partitioned, merge_answers, summarise,
    };
    #[pymodule_export]
    use crate::policies::{Policy, policy_learner, train};
    #[pymodule_export]
    use crate::records::RecordStream;
    #[pymodule_export]
    use crate::series::{Forecaster, backtest, forecast, learn};
    #[pymodule_export]
    use crate::sites::{checked_summary, deal, federate, key, merge, revise, save_shared, share};
    #[pymodule_export]
    use crate::tables::{FileContent, Frame};
    #[pymodule_export]
    use crate::whole_series::{SeriesModel, cluster, evaluate_series, fit_series};

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        fcm_cli::embedding::hide_contained_panics();
        Ok(())
    }
}
