//! The stored form of a map. Concepts are referred to by id.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;

use fcm_core::curves::{Curves, Response};
use fcm_core::{Concept, Map, Matrix, Parameters, Scaling, Scenario, SettingsSpec, Weights};
use serde::{Deserialize, Serialize};

use crate::error::{Within, quoted};
use crate::map::file::is_default;
use crate::{
    ConceptDetails, Details, EdgeDetails, Error, MapFile, Result, StoredScenario, limits, native,
};

const KIND: &str = "map";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredMap {
    #[serde(default, skip_serializing_if = "is_default")]
    info: BTreeMap<String, String>,
    #[serde(default)]
    settings: SettingsSpec,
    concepts: Vec<StoredConcept>,
    /// By lag from 1, and then by part: `weight`, or `lower`, perhaps `mode`, and `upper`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    lags: BTreeMap<usize, BTreeMap<String, StoredMatrix>>,
    /// In place of the lags, so that no reader can take the map for one of weights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    curves: Option<StoredCurves>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scenarios: Vec<StoredRun>,
    #[serde(default, skip_serializing_if = "is_default")]
    group_names: BTreeMap<u32, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edge_details: Vec<(String, String, EdgeDetails)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredConcept {
    id: String,
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    bias: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    activation: Parameters,
    #[serde(default, skip_serializing_if = "is_default")]
    scaling: Scaling,
    #[serde(default, skip_serializing_if = "is_default")]
    details: ConceptDetails,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredCurves {
    lags: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    period: Option<usize>,
    /// By the concept that responds.
    responses: BTreeMap<String, Response<String>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredMatrix {
    Rows(Vec<Vec<f64>>),
    Edges(Vec<(String, String, f64)>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredRun {
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    clamps: Vec<(String, f64)>,
    #[serde(default, skip_serializing_if = "is_default")]
    starts: Vec<(String, f64)>,
    #[serde(default, skip_serializing_if = "is_default")]
    hidden: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    settings: Option<SettingsSpec>,
}

pub(crate) fn write_map(file: &MapFile) -> Result<Vec<u8>> {
    let id = |index: usize| file.map.concepts()[index].id.clone();
    let by_id =
        |values: &[(usize, f64)]| values.iter().map(|&(at, value)| (id(at), value)).collect();
    let concept = |(index, concept): (usize, &Concept)| {
        let Concept { id, name, bias, activation, scaling } = concept.clone();
        let details = file.details.concepts.get(&index).cloned().unwrap_or_default();
        StoredConcept { id, name, bias, activation, scaling, details }
    };
    let matrix = |matrix: &Matrix| {
        let size = matrix.size();
        if 3 * matrix.edge_count() > size * size {
            let row = |from| (0..size).map(|to| matrix.get(from, to)).collect();
            StoredMatrix::Rows((0..size).map(row).collect())
        } else {
            StoredMatrix::Edges(matrix.edges().map(|(from, to, w)| (id(from), id(to), w)).collect())
        }
    };
    let parts = |weights: &Weights| {
        let names = weights.part_names().iter().map(|&name| name.to_owned());
        names.zip(weights.parts().into_iter().map(matrix)).collect()
    };
    let run = |stored: &StoredScenario| StoredRun {
        name: stored.scenario.name.clone(),
        clamps: by_id(&stored.scenario.clamps),
        starts: by_id(&stored.scenario.starts),
        hidden: stored.hidden.iter().copied().map(id).collect(),
        settings: stored.settings.clone(),
    };
    let curves = |curves: &Curves| {
        let response = |(to, response): (usize, &Response)| {
            let Ok(renamed) = response.clone().renamed(|from| Ok::<_, Infallible>(id(from)));
            (id(to), renamed)
        };
        let responses = curves.responses.iter().enumerate().map(response).collect();
        StoredCurves { lags: curves.lags, period: curves.period, responses }
    };
    let edge_details = file.details.edges.iter();
    let stored = StoredMap {
        info: file.details.info.clone(),
        settings: file.settings.clone(),
        concepts: file.map.concepts().iter().enumerate().map(concept).collect(),
        lags: (1..).zip(file.map.straight_lags().unwrap_or_default().iter().map(parts)).collect(),
        curves: file.map.curves().map(curves),
        scenarios: file.scenarios.iter().map(run).collect(),
        group_names: file.details.group_names.clone(),
        edge_details: edge_details
            .map(|(&(from, to), edge)| (id(from), id(to), edge.clone()))
            .collect(),
    };
    native::save(KIND, &stored)
}

pub(crate) fn read_map(text: &str) -> Result<MapFile> {
    let stored: StoredMap = native::from_text(KIND, text)?;
    limits::check("concepts", stored.concepts.len(), limits::CONCEPTS)?;
    limits::check("lags", stored.lags.len(), limits::LAGS)?;
    if !stored.lags.keys().copied().eq(1..=stored.lags.len()) {
        return Err(Error::malformed("lags must be numbered 1, 2, 3 and so on, without gaps"));
    }
    let mut details =
        Details { info: stored.info, group_names: stored.group_names, ..Details::default() };
    let mut concepts = Vec::new();
    for (index, concept) in stored.concepts.into_iter().enumerate() {
        let StoredConcept { id, name, bias, activation, scaling, details: described } = concept;
        concepts.push(Concept { id, name, bias, activation, scaling });
        details.concepts.extend((!is_default(&described)).then_some((index, described)));
    }
    let ids = Ids {
        size: concepts.len(),
        indices: concepts.iter().map(|c| c.id.clone()).zip(0..).collect(),
    };
    let lags = stored
        .lags
        .into_iter()
        .map(|(lag, parts)| ids.weights(parts).within(format_args!("lag {lag}")));
    let map = match (lags.collect::<Result<Vec<_>>>()?, stored.curves) {
        (lags, None) => Map::new(concepts, lags)?,
        (lags, Some(curves)) if lags.is_empty() => ids.curved(concepts, curves).within("curves")?,
        _ => return Err(Error::malformed("a map has \"lags\" or \"curves\", and not both")),
    };
    for (from, to, edge) in stored.edge_details {
        details.edges.insert((ids.index(&from)?, ids.index(&to)?), edge);
    }
    let scenarios = stored.scenarios.into_iter().map(|run| {
        let place = format!("scenario {}", quoted(&run.name));
        ids.scenario(run).within(place)
    });
    Ok(MapFile {
        map,
        settings: stored.settings,
        scenarios: scenarios.collect::<Result<_>>()?,
        details,
    })
}

struct Ids {
    size: usize,
    indices: HashMap<String, usize>,
}

impl Ids {
    fn index(&self, id: &str) -> Result<usize> {
        let unknown = || Error::malformed(format!("no concept has the id {}", quoted(id)));
        self.indices.get(id).copied().ok_or_else(unknown)
    }

    fn weights(&self, parts: BTreeMap<String, StoredMatrix>) -> Result<Weights> {
        // The parts' names sort in the order of the parts.
        let (names, matrices): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let matrices = matrices.into_iter().map(|matrix| self.matrix(matrix));
        Weights::from_parts(matrices.collect::<Result<_>>()?)
            .filter(|weights| weights.part_names() == names)
            .ok_or_else(|| Error::malformed("it needs \"weight\", or \"lower\" and \"upper\""))
    }

    fn curved(&self, concepts: Vec<Concept>, stored: StoredCurves) -> Result<Map> {
        let StoredCurves { lags, period, responses: by_id } = stored;
        let mut responses = vec![Response::default(); self.size];
        for (id, response) in by_id {
            responses[self.index(&id)?] = response.renamed(|from| self.index(&from))?;
        }
        Ok(Map::curved(concepts, Curves { lags, period, responses })?)
    }

    fn matrix(&self, matrix: StoredMatrix) -> Result<Matrix> {
        Ok(match matrix {
            StoredMatrix::Rows(rows) => Matrix::from_rows(&rows)?,
            StoredMatrix::Edges(edges) => {
                let edges =
                    edges.iter().map(|(from, to, w)| Ok((self.index(from)?, self.index(to)?, *w)));
                Matrix::sparse(self.size, edges.collect::<Result<Vec<_>>>()?)?
            }
        })
    }

    fn scenario(&self, run: StoredRun) -> Result<StoredScenario> {
        let by_index = |values: &[(String, f64)]| {
            values.iter().map(|(id, value)| Ok((self.index(id)?, *value))).collect::<Result<_>>()
        };
        let (starts, clamps) = (by_index(&run.starts)?, by_index(&run.clamps)?);
        Ok(StoredScenario {
            scenario: Scenario { name: run.name, starts, clamps },
            settings: run.settings,
            hidden: run.hidden.iter().map(|id| self.index(id)).collect::<Result<_>>()?,
        })
    }
}
