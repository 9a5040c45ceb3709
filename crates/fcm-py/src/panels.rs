//! Many people's maps, and the tasks that take them. A lone map is a panel of one.

use std::path::PathBuf;
use std::sync::Arc;

use fcm_analysis::Disclosure;
use fcm_analysis::report::Provenance;
use fcm_cli::embedding::Use;
use fcm_io::{ColumnRole, LoadedMaps, MapFile, MapRole};
use fcm_plot::{Block, ResultTable};
use fcm_tasks::compare::{CompareRequest, Comparison};
use fcm_tasks::curves::CurvedEdges;
use fcm_tasks::describe::DescribeRequest;
use fcm_tasks::figure::Figure;
use fcm_tasks::panel::{CombinedMaps, PanelRequest, PanelTables, Study};
use fcm_tasks::reference::{self, ReferenceScores};
use fcm_tasks::report::{ReportRequest, provenance};
use fcm_tasks::sensitivity::{
    ConceptImportance, Drivers, ImportanceRequest, InterventionEffect, InterventionRequest,
    SensitivityRequest,
};
use fcm_tasks::simulate::{EachRequest, EachSimulation};
use fcm_tasks::tabulate::TableRequest;
use fcm_tasks::uncertainty::{Estimates, UncertaintyRequest};
use fcm_tasks::{Context, FileKind, aggregate};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::calls::{Call, guarded, perform};
use crate::failure::{Failure, Result};
use crate::files::write;
use crate::maps::{Map, Scenarios};
use crate::options::{Options, from_json, to_json};
use crate::tables::Source;

const PROGRAM: &str = concat!("fcmkit ", env!("CARGO_PKG_VERSION"));

/// Named maps, and how to combine them. Each task combines them anew, since its settings have a say in that.
#[pyclass(frozen, module = "fcmkit._native")]
#[derive(Clone)]
pub struct Panel {
    #[pyo3(get)]
    maps: Vec<(String, Map)>,
    request: PanelRequest,
    provenance: Provenance,
    source: String,
}

#[derive(FromPyObject)]
enum Maps {
    Named(Vec<(String, Map)>),
    Paths(Vec<PathBuf>),
    Table(Source),
}

/// What a task on a panel begins with.
struct Asked<'a, 'b> {
    maps: Arc<CombinedMaps>,
    source: String,
    table: Option<Scenarios>,
    options: Options,
    call: &'a mut Call<'b>,
}

type Pickled = (Vec<(String, Map)>, Vec<u8>);

impl Panel {
    fn files(&self) -> Vec<(String, MapFile)> {
        self.maps.iter().map(|(name, map)| (name.clone(), MapFile::clone(&map.file))).collect()
    }

    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        table: Option<Source>,
        mut options: Options,
        task: impl FnOnce(Asked<'_, '_>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let panel = self.clone();
        perform(py, Use::NewRows, move |call| {
            let table = Scenarios::of(table, &mut options)?;
            let reasoning = options.take_over(panel.request.reasoning.clone())?;
            // Its notes were told when the panel was read.
            let maps = PanelRequest { reasoning, ..panel.request.clone() }
                .run(panel.files(), &mut Context::default())?;
            task(Asked { maps: maps.into(), source: panel.source, table, options, call })
        })
    }
}

#[pymethods]
impl Panel {
    #[new]
    fn new(maps: Vec<(String, Map)>, state: &[u8]) -> PyResult<Self> {
        let (request, provenance, source) = guarded(|| from_json(state))?;
        Ok(Self { maps, request, provenance, source })
    }

    fn __getnewargs__(&self) -> PyResult<Pickled> {
        Ok((self.maps.clone(), to_json(&(&self.request, &self.provenance, &self.source))?))
    }

    #[staticmethod]
    fn of_one(map: Map) -> Self {
        let (request, source) = (PanelRequest::default(), map.source.clone());
        let name =
            std::path::Path::new(&source).file_stem().unwrap_or_default().to_string_lossy().into();
        Self {
            provenance: provenance(PROGRAM, &LoadedMaps::default(), &[]),
            maps: vec![(name, map)],
            request,
            source,
        }
    }

    /// The tables are those of synonyms, weights, people and nodes.
    #[staticmethod]
    fn read(
        py: Python<'_>,
        maps: Maps,
        tables: [Option<Source>; 4],
        mut options: Options,
    ) -> PyResult<Self> {
        perform(py, Use::NewRows, move |call| {
            let ([synonyms, weights, people, nodes], text) = (&tables, options.text()?);
            let (by, mut paths): (Option<String>, _) = (options.parsed("by")?, Vec::new());
            let column = by.clone().filter(|_| people.is_none());
            let has_group_column = column.is_some();
            let reading = |options: &mut Options| {
                let mut reading = options.map_reading(nodes.as_ref(), text)?;
                reading
                    .column_roles
                    .extend(column.map(|column| ColumnRole { column, role: MapRole::Group }));
                Ok::<_, Failure>(reading)
            };
            let (mut loaded, source) = match maps {
                Maps::Named(_) if has_group_column => {
                    return Err(Failure::Value(
                        "by: it names a column of an edge list, or of `people`".into(),
                    ));
                }
                Maps::Named(maps) => {
                    let mut loaded = LoadedMaps::default();
                    loaded.maps.extend(
                        maps.into_iter().map(|(name, map)| (name, Arc::unwrap_or_clone(map.file))),
                    );
                    (loaded, "maps".into())
                }
                Maps::Table(table) => (
                    fcm_io::read_maps_in(table.open(text)?, &reading(&mut options)?)?,
                    table.name(),
                ),
                Maps::Paths(given) => {
                    let others: Vec<_> = tables.iter().flatten().filter_map(Source::path).collect();
                    paths = given;
                    // One of several files may be named after a person.
                    let source = if let [only] = &paths[..] {
                        only.display().to_string()
                    } else {
                        "maps".into()
                    };
                    (
                        fcm_io::read_maps_with(&paths, &others, &reading(&mut options)?, text)?,
                        source,
                    )
                }
            };
            let mut open = |table: &Option<Source>| {
                let open = |table: &Source| {
                    table.path().map_or_else(|| table.open(text), |path| loaded.open(path))
                };
                table.as_ref().map(open).transpose()
            };
            let (synonyms, weights, people) = (open(synonyms)?, open(weights)?, open(people)?);
            let merge_into = options.parsed("merge_into")?;
            let tables =
                PanelTables { synonyms, merge_into, weights, people, by, has_group_column };
            let request = options.into_request::<PanelRequest>()?.with_tables(tables, &loaded)?;
            request.run(loaded.maps.clone(), &mut call.context)?;
            call.notes(&loaded.notes);
            let provenance = provenance(PROGRAM, &loaded, &paths);
            let maps = loaded
                .maps
                .into_iter()
                .map(|(name, file)| (name.clone(), Map::named(file, name)))
                .collect();
            Ok(Self { maps, request, provenance, source })
        })
    }

    /// The concepts, how many people count, and how their weights are combined.
    fn outline(&self, py: Python<'_>, options: Options) -> PyResult<(Vec<String>, usize, String)> {
        self.ask(py, None, options, |Asked { maps, .. }| {
            Ok((
                maps.map().labels().to_vec(),
                maps.panel().people().len(),
                maps.pooling_in_words(Disclosure::Named),
            ))
        })
    }

    fn chart(&self, py: Python<'_>, options: Options) -> PyResult<String> {
        self.ask(py, None, options, |asked| {
            Ok(asked.maps.chart(&[], &asked.options.into_request()?, &asked.source)?)
        })
    }

    /// What describes and draws a lone map whose edges bend.
    fn curves(&self, py: Python<'_>) -> PyResult<Option<Answer>> {
        let panel = self.clone();
        perform(py, Use::NewRows, move |_| {
            let found = DescribeRequest::default().curves(&panel.request, &panel.files())?;
            let Some(found) = found else { return Ok(None) };
            let (forms, source) = (Answer::of(found, CurvedEdges::table), panel.source);
            let forms = forms.blocks(CurvedEdges::blocks);
            Ok(Some(forms.chart(move |found, options| Ok(found.chart(&options.take()?, &source)?))))
        })
    }

    fn aggregate(&self, py: Python<'_>, options: Options) -> PyResult<Map> {
        self.ask(py, None, options, |Asked { maps, source, mut options, call, .. }| {
            let mut maps = Arc::unwrap_or_clone(maps);
            if options.take_one("learn")?.unwrap_or(false) {
                let balance = options.take_one("balance")?;
                let fit = aggregate::learn(&mut maps, balance, &mut call.context)?;
                call.notes([fit]);
            }
            options.finish()?;
            Ok(Map::named(aggregate::run(&maps, &mut call.context)?, source))
        })
    }

    fn describe(&self, py: Python<'_>, options: Options) -> PyResult<Answer> {
        self.ask(py, None, options, |Asked { maps, source, mut options, call, .. }| {
            if let Some(table) = options.take_one("table")? {
                let request = TableRequest { table, distance: options.take_one("distance")? };
                options.finish()?;
                let forms = Answer::of(request.run(&maps)?, ResultTable::clone);
                return Ok(forms.chart(move |_, options| {
                    Ok(request.chart(&maps, &options.take()?, &source)?)
                }));
            }
            let request: DescribeRequest = options.into_request()?;
            if request.from.is_some() != request.to.is_some() {
                return Err(Failure::Type("give both from_ and to, or neither".into()));
            }
            let found = request.run(&maps, &mut call.context)?;
            let (json, table, blocks) = (to_json(&found)?, found.table(), found.blocks());
            Ok(Answer {
                json: Arc::new(move || Ok(json.clone())),
                table: Arc::new(move || Ok(table.clone())),
                blocks: Arc::new(move || Ok(blocks.clone())),
                // A description borrows its maps, so it cannot be kept beside them.
                chart: Some(Arc::new(move |options| {
                    Ok(request
                        .run(&maps, &mut Context::default())?
                        .chart(&options.take()?, &source)?)
                })),
            })
        })
    }

    fn simulate(
        &self,
        py: Python<'_>,
        table: Option<Source>,
        options: Options,
    ) -> PyResult<Answer> {
        self.ask(py, table, options, |Asked { maps, source, table, options, call }| {
            let request: EachRequest = options.into_request()?;
            let found = request.run(&maps, Scenarios::open(&table)?, &mut call.context)?;
            let forms = Answer::of(found, EachSimulation::table)
                .blocks(|found| stated(&found.study, found.blocks()));
            Ok(forms.chart(move |found, options| {
                match options.take_over(request.figure.clone())? {
                    figure if figure == request.figure => Ok(found.chart(&source)),
                    figure => {
                        let request = EachRequest { figure, ..request.clone() };
                        Ok(request
                            .run(&maps, Scenarios::open(&table)?, &mut Context::default())?
                            .chart(&source))
                    }
                }
            }))
        })
    }

    /// The samples are drawn here, unless they come as `parts`.
    fn uncertainty(
        &self,
        py: Python<'_>,
        table: Option<Source>,
        parts: Option<Vec<Vec<u8>>>,
        options: Options,
    ) -> PyResult<Answer> {
        self.ask(py, table, options, |Asked { maps, source, table, options, call }| {
            let (request, table) =
                (options.into_request::<UncertaintyRequest>()?, Scenarios::open(&table)?);
            let found = match parts {
                None => request.run(&maps, table, &mut call.context)?,
                Some(parts) => {
                    let parts = parts
                        .iter()
                        .map(|part| from_json::<Vec<_>>(part))
                        .collect::<Result<Vec<_>>>()?;
                    request.join(
                        &maps,
                        table,
                        &Vec::from_iter(parts.into_iter().flatten()),
                        &mut call.context,
                    )?
                }
            };
            let forms = Answer::of(found, Estimates::table).blocks(|found| {
                stated(
                    &found.study,
                    [vec![Block::Text(found.method_in_words())], found.blocks()].concat(),
                )
            });
            Ok(forms.chart(move |found, options| Ok(found.chart(&options.take()?, &source)?)))
        })
    }

    fn draw_part(
        &self,
        py: Python<'_>,
        table: Option<Source>,
        part: [usize; 2],
        options: Options,
    ) -> PyResult<Vec<u8>> {
        self.ask(py, table, options, move |Asked { maps, table, options, .. }| {
            // Its notes are told when the parts are joined.
            let request: UncertaintyRequest = options.into_request()?;
            to_json(&request.draw_part(
                &maps,
                Scenarios::open(&table)?,
                part,
                &mut Context::default(),
            )?)
        })
    }

    fn sensitivity(
        &self,
        py: Python<'_>,
        table: Option<Source>,
        options: Options,
    ) -> PyResult<Answer> {
        self.ask(py, table, options, |Asked { maps, source, table, options, call }| {
            let found = options.into_request::<SensitivityRequest>()?.run(
                &maps,
                Scenarios::open(&table)?,
                &mut call.context,
            )?;
            let forms = Answer::of(found, Drivers::table)
                .blocks(|found| stated(&found.study, found.blocks()));
            Ok(forms.chart(move |found, options| Ok(found.chart(&options.take()?, &source))))
        })
    }

    fn intervention(&self, py: Python<'_>, options: Options) -> PyResult<Answer> {
        self.ask(py, None, options, |Asked { maps, source, options, call, .. }| {
            let found =
                options.into_request::<InterventionRequest>()?.run(&maps, &mut call.context)?;
            let forms = Answer::of(found, InterventionEffect::table)
                .blocks(|found| stated(&found.study, found.blocks()));
            Ok(forms.chart(move |found, options| Ok(found.chart(&options.take()?, &source))))
        })
    }

    fn importance(&self, py: Python<'_>, options: Options) -> PyResult<Answer> {
        self.ask(py, None, options, |Asked { maps, source, options, call, .. }| {
            let found =
                options.into_request::<ImportanceRequest>()?.run(&maps, &mut call.context)?;
            let forms = Answer::of(found, ConceptImportance::table)
                .blocks(|found| stated(&found.study, found.blocks()));
            Ok(forms.chart(move |found, options| Ok(found.chart(&options.take()?, &source)?)))
        })
    }

    fn compare(&self, py: Python<'_>, table: Option<Source>, options: Options) -> PyResult<Answer> {
        self.ask(py, table, options, |Asked { maps, source, table, options, call }| {
            let request: CompareRequest = options.into_request()?;
            let found = request.run(&maps, Scenarios::open(&table)?, &mut call.context)?;
            Ok(Answer::of(found, Comparison::table).blocks(Comparison::blocks).chart(
                move |found, options| {
                    let chart = options.take_one("chart")?.unwrap_or_default();
                    match options.take_over(request.figure.clone())? {
                        figure if figure == request.figure => Ok(found.chart(chart, &source)?),
                        figure => {
                            let request = CompareRequest { figure, ..request.clone() };
                            Ok(request
                                .run(&maps, Scenarios::open(&table)?, &mut Context::default())?
                                .chart(chart, &source)?)
                        }
                    }
                },
            ))
        })
    }

    fn score(&self, py: Python<'_>, reference: Map, options: Options) -> PyResult<Answer> {
        self.ask(py, None, options, move |Asked { maps, source, options, .. }| {
            options.finish()?;
            let forms = Answer::of(
                reference::run(&maps, reference.file.map.clone())?,
                ReferenceScores::table,
            );
            Ok(forms
                .blocks(ReferenceScores::blocks)
                .chart(move |found, options| Ok(found.chart(&options.take()?, &source))))
        })
    }

    /// Gives the page, and writes it to any path.
    fn report(
        &self,
        py: Python<'_>,
        path: Option<PathBuf>,
        table: Option<Source>,
        options: Options,
    ) -> PyResult<String> {
        let provenance = self.provenance.clone();
        self.ask(py, table, options, move |Asked { maps, source, table, mut options, call }| {
            let (is_forced, figure) =
                (options.take_one("force")?.unwrap_or(false), options.take::<Figure>()?);
            let title = figure
                .title
                .clone()
                .unwrap_or_else(|| fcm_tasks::present::title("Fuzzy cognitive map", &source));
            let request = ReportRequest { title, figure, provenance, ..options.into_request()? };
            let page =
                request.run(&maps, Scenarios::open(&table)?, &mut call.context)?.page.to_html();
            path.iter()
                .try_for_each(|path| write(path, FileKind::Page, is_forced, page.as_bytes()))?;
            Ok(page)
        })
    }
}

fn stated(study: &Study, blocks: Vec<Block>) -> Vec<Block> {
    [Block::Text(format!("Settings: {}", study.settings))].into_iter().chain(blocks).collect()
}
