//! One stream model from those that sites have learned, each on its own rows.
//!
//! ```
//! use fcm_efs::stream::{Truth, Value};
//! use fcm_tasks::{Registry, merge::MergeRequest, stream::NamedStream};
//!
//! let (registry, mut sites) = (Registry::built_in(), Vec::new());
//! for (name, start) in [("north", 0.0), ("south", 10.0)] {
//!     let (record, truth) = (|flow| [("Flow", Value::Number(flow))], Truth::Values(&[0.0]));
//!     let mut stream = NamedStream::start("flexfis", &Default::default(), None, &record(0.0), truth, &registry)?;
//!     for flow in (0..50).map(|row| start + f64::from(row % 7)) {
//!         stream.learn(&record(flow), Truth::Values(&[flow * flow]))?;
//!     }
//!     sites.push((name.to_owned(), stream.checkpoint().clone()));
//! }
//! assert_eq!(MergeRequest::default().run(&sites)?.rows, 100);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

use fcm_data::params::as_typed;
use fcm_efs::Online;
use fcm_efs::evolving::{Merging, Unmergeable};
use fcm_learn::federation::Refusal;
use fcm_plot::numbers::counted;
use fcm_plot::{Block, ResultTable, cells};
use serde::{Deserialize, Serialize};

use crate::stream::Checkpoint;
use crate::{About, Error, ErrorKind, Misuse, Result};

/// How the sites' models become one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MergeRequest {
    /// Two sites' rules become one if their volumes add up to so many times that of the one. Equal rules have 2, and
    /// the default is 1.5.
    pub overlap: Option<f64>,
}

/// The joint model.
#[derive(Clone, Debug, Serialize)]
pub struct MergeResult {
    /// Ready to be saved, to predict, or to learn on.
    #[serde(skip)]
    pub checkpoint: Checkpoint,
    /// The learner's name.
    pub model: String,
    /// What went into it.
    pub sites: Vec<MergedSite>,
    /// The rows of all sites.
    pub rows: u64,
    /// Its rules.
    pub rules: usize,
}

/// One site's model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MergedSite {
    /// What the site is called.
    pub name: String,
    /// The rows that it learned.
    pub rows: u64,
    /// Its rules.
    pub rules: usize,
}

impl MergeRequest {
    /// Merges models, each of which comes with its site's name.
    ///
    /// # Errors
    /// A model that is given twice, is of a learner that cannot be merged, or has other settings, columns or units
    /// than the first.
    pub fn run(&self, sites: &[(String, Checkpoint)]) -> Result<MergeResult> {
        let overlap = self.overlap.unwrap_or(Merging::default().overlap);
        if !(overlap >= 0.0 && overlap.is_finite()) {
            return Err(Misuse::MustBe("at least 0")).about("overlap");
        }
        let (_, first) = sites.first().ok_or(fcm_data::Error::Empty("model"))?;
        check_alike(sites).map_err(|why| named(why, sites))?;
        check_distinct(sites)?;
        let streams: Vec<_> = sites.iter().map(|(_, saved)| saved.stream().clone()).collect();
        let stream = Merging { overlap }.streams(&streams).map_err(|why| named(why, sites))?;
        let site = |(name, saved): &(String, Checkpoint)| MergedSite {
            name: name.clone(),
            rows: saved.stream().learned(),
            rules: saved.stream().model().rule_count(),
        };
        let mut checkpoint = first.clone();
        let (rows, rules) = (stream.learned(), stream.model().rule_count());
        checkpoint.stream = stream;
        let (model, sites) = (first.name().into(), sites.iter().map(site).collect());
        Ok(MergeResult { checkpoint, model, sites, rows, rules })
    }
}

impl MergeResult {
    /// A row for each site.
    pub fn table(&self) -> ResultTable {
        self.sites_under(["site", "rows", "rules"])
    }

    /// For people: the joint model's size, and each site's.
    pub fn blocks(&self) -> Vec<Block> {
        let (sites, rows) = (counted(self.sites.len(), "site"), counted(self.rows as usize, "row"));
        let (model, rules) = (&self.model, counted(self.rules, "rule"));
        vec![
            Block::Text(format!("{sites}: the joint {model} knows {rows}, and has {rules}")),
            Block::Table(self.sites_under(["Site", "Rows", "Rules"])),
        ]
    }

    fn sites_under(&self, headings: [&str; 3]) -> ResultTable {
        let rows = self.sites.iter().map(|site| cells![&site.name, site.rows as usize, site.rules]);
        ResultTable::from_rows(headings, rows)
    }
}

/// Refuses another learner or setting than the first's. An older file's settings show only in its system.
fn check_alike(sites: &[(String, Checkpoint)]) -> Result<(), Unmergeable> {
    let first = &sites[0].1;
    for (model, (_, saved)) in sites.iter().enumerate() {
        let setting = || {
            let wanted = first.params()?;
            saved.params()?.iter().find_map(|(name, value)| {
                let other = wanted.get(name).filter(|&other| other != value)?;
                Some(format!("its {name} is {}, not {}", as_typed(value), as_typed(other)))
            })
        };
        let difference = match saved.name() == first.name() {
            true => setting(),
            false => Some(format!("its learner is {}, not {}", saved.name(), first.name())),
        };
        if let Some(difference) = difference {
            return Err(Unmergeable::Unlike { model, difference });
        }
    }
    Ok(())
}

/// By their rules, which a model's two files share.
fn check_distinct(sites: &[(String, Checkpoint)]) -> Result<()> {
    let rules: Vec<_> = sites.iter().map(|(_, saved)| saved.stream().model().rules()).collect();
    for (at, base) in rules.iter().enumerate().filter(|(_, base)| !base.rules.is_empty()) {
        if let Some(earlier) = rules[..at].iter().position(|other| other == base) {
            return Err(Refusal::Twice(sites[earlier].0.clone(), sites[at].0.clone()).into());
        }
    }
    Ok(())
}

fn named(why: Unmergeable, sites: &[(String, Checkpoint)]) -> Error {
    let name = |model: usize| sites[model].0.clone();
    match why {
        Unmergeable::NoModel => fcm_data::Error::Empty("model").into(),
        Unmergeable::Unsuitable { model, reason } => {
            ErrorKind::Unmergeable { name: name(model), reason }.into()
        }
        Unmergeable::Unlike { model, difference } => {
            Refusal::Mismatch { first: name(0), other: name(model), difference }.into()
        }
    }
}
