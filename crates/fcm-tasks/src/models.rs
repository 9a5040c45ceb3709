//! What the registry holds.

use fcm_plot::{ResultTable, cells};
use serde::{Deserialize, Serialize};

use crate::registry::Listing;
use crate::{Context, Result};

/// Lists the registry.
///
/// ```
/// use fcm_tasks::Context;
/// use fcm_tasks::models::ListModels;
///
/// let found = ListModels { name: Some("knn".into()) }.run(&Context::default())?;
/// assert!(found.models[0].param("k").is_some());
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListModels {
    /// Only the entries with this name.
    pub name: Option<String>,
}

/// Entries of the registry.
#[derive(Serialize)]
pub struct ModelList<'a> {
    /// Kind by kind.
    pub models: Vec<&'a Listing>,
}

impl ListModels {
    /// Finds the entries.
    ///
    /// # Errors
    /// [`Misuse::UnknownModel`](crate::Misuse::UnknownModel), with the nearest name.
    pub fn run<'a>(&self, context: &Context<'a>) -> Result<ModelList<'a>> {
        let models = match &self.name {
            Some(name) => context.registry().find_all(name)?,
            None => context.registry().listings().collect(),
        };
        Ok(ModelList { models })
    }
}

impl ModelList<'_> {
    /// A row for each entry.
    pub fn table(&self) -> ResultTable {
        let row = |model: &&Listing| {
            cells![model.name(), model.commands(), model.evidence().to_string(), model.about()]
        };
        ResultTable::from_rows(["name", "kinds", "evidence", "about"], self.models.iter().map(row))
    }

    /// A row for each setting of each entry.
    pub fn params_table(&self) -> ResultTable {
        let rows = self.models.iter().flat_map(|model| {
            model.params().into_iter().map(move |param| {
                let default = model.default_text(&param);
                let values = param.domain.to_string();
                cells![model.name(), model.commands(), param.name, default, values, param.about]
            })
        });
        ResultTable::from_rows(["name", "kinds", "param", "default", "values", "about"], rows)
    }
}
