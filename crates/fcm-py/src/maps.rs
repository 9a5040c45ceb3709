//! One map, and the tasks that take one.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use fcm_cli::embedding::Use;
use fcm_core::Weights;
use fcm_io::{Format, Input, LoadedMap, MapFile, ReadOptions, ScenarioColumns, TextOptions};
use fcm_plot::{Block, Cell, ResultTable, cells};
use fcm_tasks::check::CheckRequest;
use fcm_tasks::convert::{ConvertRequest, Override};
use fcm_tasks::elicit::ElicitRequest;
use fcm_tasks::reasoning::StatedSettings;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::simulate::{
    ImpreciseRequest, ImpreciseSimulation, PreparedMap, RunTables, SimulateRequest, Simulation,
};
use fcm_tasks::solve::SolveRequest;
use fcm_tasks::{About, Context, FileKind};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::answer::Answer;
use crate::calls::{Call, guarded, perform, perform_here};
use crate::failure::{Failure, Result};
use crate::files::write;
use crate::options::{Options, to_json};
use crate::reading::parse;
use crate::tables::{Source, to_columns, to_matrix};

/// People are shown the tables of so many scenarios.
const MOST_SHOWN: usize = 10;

/// A map with all that its file holds, and what results call it.
#[pyclass(frozen, from_py_object, module = "fcmkit._native")]
#[derive(Clone)]
pub struct Map {
    pub file: Arc<MapFile>,
    #[pyo3(get)]
    pub source: String,
    prepared: Arc<PreparedMap>,
}

/// Where the baseline and each scenario ended.
#[pyclass(frozen, module = "fcmkit._native")]
pub struct States {
    found: fcm_tasks::simulate::States,
    #[pyo3(get)]
    states: Py<PyArray2<f64>>,
}

/// A table of scenarios that can be read again.
#[derive(Clone)]
pub struct Scenarios {
    source: Source,
    sheet: Option<String>,
    columns: ScenarioColumns,
    text: TextOptions,
}

impl Scenarios {
    /// It takes the keywords `scenario_sheet` and `are_starts`.
    pub fn of(source: Option<Source>, options: &mut Options) -> Result<Option<Self>> {
        let are_starts = options.take_one("are_starts")?.unwrap_or(false);
        let Some(source) = source else { return Ok(None) };
        let columns = if are_starts { ScenarioColumns::Starts } else { ScenarioColumns::Clamps };
        Ok(Some(Self {
            source: source.kept()?,
            sheet: options.parsed("scenario_sheet")?,
            columns,
            text: options.text()?,
        }))
    }

    pub fn open(table: &Option<Self>) -> Result<Option<ScenarioTable>> {
        let Some(Self { source, sheet, columns, text }) = table else { return Ok(None) };
        Ok(Some(ScenarioTable {
            input: source.open(*text)?,
            sheet: sheet.clone(),
            columns: *columns,
        }))
    }
}

impl Map {
    pub fn named(file: MapFile, source: impl Into<String>) -> Self {
        let file = Arc::new(file);
        Self { prepared: PreparedMap::new(Arc::clone(&file)).into(), file, source: source.into() }
    }

    fn loaded(loaded: LoadedMap, source: String, call: &Call<'_>) -> Self {
        call.notes(loaded.notes.iter().map(|note| format!("{source}: {note}")));
        call.notes(
            loaded
                .is_first_of_several
                .then_some("choose another with `sheet`, or read all as a Panel"),
        );
        Self::named(
            loaded.file,
            loaded.sheet.map_or(source.clone(), |sheet| format!("{source} ({sheet})")),
        )
    }

    fn of_json(bytes: Vec<u8>, source: String) -> Result<Self> {
        Ok(Self::named(
            fcm_io::read_map(Input::from_bytes("map.json", bytes), &ReadOptions::default())?.file,
            source,
        ))
    }
}

#[pymethods]
impl Map {
    #[new]
    fn new(json: Vec<u8>, source: String) -> PyResult<Self> {
        Ok(guarded(|| Self::of_json(json, source))?)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>, &str)> {
        Ok((guarded(|| Ok(Format::Json.write(&self.file)?))?, &self.source))
    }

    #[staticmethod]
    fn read(
        py: Python<'_>,
        source: Source,
        nodes: Option<Source>,
        mut options: Options,
    ) -> PyResult<Self> {
        perform(py, Use::NewRows, move |call| {
            let text = options.text()?;
            let reading = options.map_reading(nodes.as_ref(), text)?;
            options.finish()?;
            Ok(Self::loaded(fcm_io::read_map(source.open(text)?, &reading)?, source.name(), call))
        })
    }

    #[staticmethod]
    fn from_edges(
        names: Vec<String>,
        causes: PyReadonlyArray1<'_, usize>,
        effects: PyReadonlyArray1<'_, usize>,
        weights: PyReadonlyArray1<'_, f64>,
        mut options: Options,
    ) -> PyResult<Self> {
        let ends = causes.as_array().into_iter().zip(effects.as_array());
        let edges: Vec<_> = ends
            .zip(weights.as_array())
            .map(|((&from, &to), &weight)| (from, to, weight))
            .collect();
        perform(weights.py(), Use::NewRows, move |call| {
            let range = options.weight_range()?;
            options.finish()?;
            Ok(Self::loaded(fcm_io::map_from_edges(&names, &edges, range)?, "map".into(), call))
        })
    }

    fn is_same(&self, other: &Self) -> bool {
        self.file == other.file
    }

    fn labels(&self) -> &[String] {
        self.file.map.labels()
    }

    fn scenario_names(&self) -> Vec<&str> {
        self.file.scenarios.iter().map(|stored| stored.scenario.name.as_str()).collect()
    }

    fn settings(&self) -> PyResult<Vec<u8>> {
        Ok(guarded(|| to_json(&StatedSettings::of_spec(&self.file.map, &self.file.settings)?))?)
    }

    fn edge_count(&self) -> usize {
        self.file.map.lags().iter().map(|weights| weights.pairs().len()).sum()
    }

    fn edges<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let (lags, labels) = (self.file.map.straight_lags(), self.file.map.labels());
        let lags = lags.map_err(Failure::from)?;
        let rows = (1_usize..).zip(lags).flat_map(|(lag, weights)| {
            weights.pairs().into_iter().map(move |(from, to)| {
                let parts = weights.get(from, to);
                let ends = [parts[0], parts[parts.len() - 1]].map(Cell::from);
                cells![&labels[from], &labels[to], Weights::centre(&parts), lag]
                    .into_iter()
                    .chain(ends)
            })
        });
        let mut table =
            ResultTable::from_rows(["from", "to", "weight", "lag", "lower", "upper"], rows);
        table.columns.truncate(if self.file.map.crisp_lags().is_ok() { 4 } else { 6 });
        table.columns.retain(|column| column.name != "lag" || lags.len() > 1);
        to_columns(py, table)
    }

    fn with_settings(&self, py: Python<'_>, options: Options) -> PyResult<Self> {
        let Self { file, source, .. } = self.clone();
        perform(py, Use::NewRows, move |call| {
            let request = ConvertRequest { force: false, reasoning: options.into_request()? };
            Self::of_json(
                request.run(MapFile::clone(&file), Format::Json, &mut call.context)?.bytes,
                source,
            )
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf, mut options: Options) -> PyResult<()> {
        let file = Arc::clone(&self.file);
        perform(py, Use::NewRows, move |call| {
            let refusal = |why: String| Failure::Value(format!("{}: {why}", path.display()));
            let format = Format::from_path(&path);
            let mut format = format.ok_or_else(|| {
                refusal(format!("end it in one of {}", Format::extensions().join(", ")))
            })?;
            if options.take_one("edges")?.unwrap_or(false) {
                format = format
                    .as_edge_list()
                    .ok_or_else(|| refusal("an edge list is csv, tsv or xlsx".into()))?;
            }
            let request: ConvertRequest = options.into_request()?;
            let export = request.run(MapFile::clone(&file), format, &mut call.context)?;
            write(&path, FileKind::Map, request.force, &export.bytes)?;
            let losses =
                (!export.losses.is_empty()).then(|| fcm_tasks::present::listed(&export.losses));
            call.notes(losses.map(|losses| format!("{} cannot hold {losses}", path.display())));
            let keyword = |Override { name, value }: &Override| {
                format!("{name}={}", value.as_deref().unwrap_or("True"))
            };
            let keywords = export.overrides.iter().map(keyword).collect::<Vec<_>>().join(", ");
            call.notes(
                (!keywords.is_empty()).then(|| {
                    format!("for the same results, use {} with: {keywords}", path.display())
                }),
            );
            Ok(())
        })
    }

    /// Only the states are kept. Whatever else is asked for runs the scenarios again.
    fn simulate(
        &self,
        py: Python<'_>,
        table: Option<Source>,
        mut options: Options,
    ) -> PyResult<(States, Answer)> {
        let (map, table) = (self.clone(), Scenarios::of(table, &mut options)?);
        // With these taken, a loop over scenarios has no whole request to fill in each time.
        let [clamp, set] = ["clamp", "set"].map(|name| options.take_one(name));
        let (clamp, set) = (clamp?.unwrap_or_default(), set?.unwrap_or_default());
        let request = SimulateRequest { clamp, set, ..options.into_request()? };
        let is_quick = table.is_none() && map.prepared.is_quick(&request);
        let work = move |call: &mut Call<'_>| {
            let found =
                map.prepared.run_states(&request, Scenarios::open(&table)?, &mut call.context)?;
            let count = found.outcomes.len();
            Ok((found, Repeatable { map, table, request, count }.into_answer()))
        };
        let (mut found, answer) = match is_quick {
            true => perform_here(py, Use::NewRows, work)?,
            false => perform(py, Use::NewRows, work)?,
        };
        let states =
            to_matrix(py, std::mem::take(&mut found.states), found.baseline.state.len())?.unbind();
        Ok((States { found, states }, answer))
    }

    fn simulate_imprecise(
        &self,
        py: Python<'_>,
        table: Option<Source>,
        mut options: Options,
    ) -> PyResult<Answer> {
        let Self { file, source, .. } = self.clone();
        let table = Scenarios::of(table, &mut options)?;
        perform(py, Use::NewRows, move |call| {
            let request: ImpreciseRequest = options.into_request()?;
            let found = request.run(&file, Scenarios::open(&table)?, &mut call.context)?;
            let forms =
                Answer::of(found, ImpreciseSimulation::table).blocks(ImpreciseSimulation::blocks);
            Ok(forms.chart(move |found, options| Ok(found.chart(&options.take()?, &source)?)))
        })
    }

    fn check(&self, py: Python<'_>, options: Options) -> PyResult<Answer> {
        let Self { file, source, .. } = self.clone();
        perform(py, Use::NewRows, move |call| {
            let found = options.into_request::<CheckRequest>()?.run(&file, &mut call.context)?;
            let forms = Answer::of(found, fcm_tasks::check::Convergence::table).blocks(|found| {
                let parts = found
                    .paragraphs()
                    .into_iter()
                    .map(|part| format!("{}: {}", part.heading, part.text));
                let words =
                    [format!("Settings: {}", found.settings_in_words())].into_iter().chain(parts);
                words.map(Block::Text).chain(found.blocks()).collect()
            });
            Ok(forms.chart(move |found, _| Ok(found.chart(&source)?)))
        })
    }

    fn solve(&self, py: Python<'_>, options: Options) -> PyResult<Answer> {
        let Self { file, source, .. } = self.clone();
        perform(py, Use::NewRows, move |call| {
            let found = options.into_request::<SolveRequest>()?.run(&file, &mut call.context)?;
            let forms =
                Answer::of(found, fcm_tasks::solve::SolveResult::table).blocks(move |found| {
                    let words = [
                        Block::Text(format!("Settings: {}", found.settings)),
                        Block::Finding(found.verdict.to_string()),
                    ];
                    words.into_iter().chain(found.blocks(&file.map)).collect()
                });
            Ok(forms.chart(move |found, _| Ok(found.chart(&source).to_svg())))
        })
    }
}

#[pymethods]
impl States {
    fn baseline<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, &self.found.baseline.state)
    }

    fn names(&self) -> Vec<&str> {
        (0..self.found.outcomes.len()).map(|at| self.found.names.get(at)).collect()
    }

    /// Of the baseline, and then of each scenario.
    fn outcomes<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyString>> {
        let all = [&self.found.baseline.outcome].into_iter().chain(&self.found.outcomes);
        all.map(|outcome| PyString::intern(py, outcome.name())).collect()
    }

    /// In the same order.
    fn steps(&self) -> Vec<usize> {
        [&[self.found.baseline.steps], &self.found.steps[..]].concat()
    }
}

/// All that a simulation is made from.
struct Repeatable {
    map: Map,
    table: Option<Scenarios>,
    request: SimulateRequest,
    count: usize,
}

impl Repeatable {
    fn into_answer(self) -> Answer {
        let shared = Arc::new(self);
        let [json, table, blocks, chart] = [(); 4].map(|()| Arc::clone(&shared));
        Answer {
            json: Arc::new(move || to_json(&json.whole()?)),
            table: Arc::new(move || Ok(table.whole()?.table())),
            blocks: Arc::new(move || blocks.blocks()),
            chart: Some(Arc::new(move |options| {
                Ok(chart.first(false)?.chart(&options.take()?, &chart.map.source)?)
            })),
        }
    }

    fn whole(&self) -> Result<Simulation> {
        Ok(self.request.run(
            &self.map.file,
            Scenarios::open(&self.table)?,
            &mut Context::default(),
        )?)
    }

    /// With as many scenarios as a chart has. The others run only to be ranked.
    fn first(&self, ranks_all: bool) -> Result<Simulation> {
        let mut kept = None;
        let each = &mut |simulation: &Simulation, _: &[fcm_tasks::simulate::ScenarioRun]| {
            let is_full = kept.replace(simulation.runs.len()) == Some(simulation.runs.len());
            if is_full && !(ranks_all && simulation.baseline.score.is_some()) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        Ok(self.request.run_each(
            &self.map.file,
            Scenarios::open(&self.table)?,
            &mut Context::default(),
            each,
        )?)
    }

    fn blocks(&self) -> Result<Vec<Block>> {
        let (simulation, mut tables) = (self.first(true)?, RunTables::new(&self.map.file.map));
        let mut blocks = vec![Block::Text(format!("Settings: {}", simulation.settings))];
        blocks.extend(simulation.ranges_in_words.clone().map(Block::Text));
        blocks.push(Block::Text(format!("Baseline: {}", simulation.baseline.outcome_in_words())));
        if simulation.runs.is_empty() {
            blocks.push(Block::Table(tables.levels(&simulation.baseline)));
        }
        for run in simulation.runs.iter().take(MOST_SHOWN) {
            blocks.push(Block::Subheading(format!(
                "{}: {}",
                run.scenario.name,
                run.outcome_in_words()
            )));
            blocks.push(Block::Table(tables.changes(run)));
        }
        let more = format!("These are the first {MOST_SHOWN} of {} scenarios.", self.count);
        blocks.extend((self.count > MOST_SHOWN).then_some(Block::Text(more)));
        blocks.extend(simulation.ranking());
        Ok(blocks)
    }
}

#[pyfunction]
pub fn elicit(py: Python<'_>, survey: Source, mut options: Options) -> PyResult<(Map, Answer)> {
    perform(py, Use::NewRows, move |call| {
        let terms = options.take_one::<BTreeMap<String, String>>("term")?.unwrap_or_default();
        let terms = terms
            .into_iter()
            .map(|(name, set)| Ok((name, parse("term", &set)?)))
            .collect::<Result<_>>()?;
        let (text, mut reading) = (options.text()?, options.survey_reading()?);
        let request = ElicitRequest { terms, ..options.into_request()? };
        reading.na = reading.na.or(request.na_answer());
        let (source, survey) =
            (survey.name(), fcm_io::read_survey_with(survey.open(text)?, &reading)?);
        call.notes(&survey.notes);
        let found = request.run(&survey, &mut call.context).about("survey")?;
        let map = Map::named(MapFile::new(found.map.clone()), &source);
        let forms =
            Answer::of(found, fcm_tasks::elicit::ElicitedMap::table).blocks(|found| found.blocks());
        Ok((map, forms.chart(move |found, options| Ok(found.chart(&options.take()?, &source)?))))
    })
}
