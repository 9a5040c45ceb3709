//! The inputs that `peers/jobs.py` wrote, in memory, and each job on them in Rust.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use fcm_data::Frame;
use fcm_io::{
    ColumnRole, Format, FrameReader, Input, LoadedMaps, MapFile, MapRole, ReadOptions, StreamReader,
};
use fcm_tasks::bias::BiasRequest;
use fcm_tasks::check::CheckRequest;
use fcm_tasks::compare::CompareRequest;
use fcm_tasks::convert::ConvertRequest;
use fcm_tasks::describe::DescribeRequest;
use fcm_tasks::elicit::ElicitRequest;
use fcm_tasks::evaluate::EvaluateRequest;
use fcm_tasks::explain::ExplainRequest;
use fcm_tasks::federate::FederateRequest;
use fcm_tasks::fill::FillRequest;
use fcm_tasks::fit::FitRequest;
use fcm_tasks::forecast::ForecastRequest;
use fcm_tasks::learn::{LearnInput, LearnRequest};
use fcm_tasks::panel::{CombinedMaps, PanelRequest, PanelTables};
use fcm_tasks::report::ReportRequest;
use fcm_tasks::revise::ReviseRequest;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::sensitivity::SensitivityRequest;
use fcm_tasks::share::{ShareInput, ShareRequest};
use fcm_tasks::simulate::SimulateRequest;
use fcm_tasks::solve::SolveRequest;
use fcm_tasks::stream::StreamRequest;
use fcm_tasks::uncertainty::UncertaintyRequest;
use fcm_tasks::whole_series::{ClusterRequest, SeriesFitRequest};
use fcm_tasks::{Context, Model, aggregate};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::job::{Form, GOAL, Job, STATEMENT};

const TABLES: [&str; 10] = [
    "scenarios",
    "survey",
    "numbers",
    "classes",
    "test",
    "blanks",
    "run",
    "ranges",
    "history",
    "trips",
];

pub struct Inputs {
    pub folder: PathBuf,
    pub sites: Vec<(String, MapFile)>,
    tables: HashMap<&'static str, Arc<Frame>>,
    map: MapFile,
    sparse: MapFile,
    prior: MapFile,
    panel: LoadedMaps,
    grouped: PanelRequest,
    model: Model,
}

impl Inputs {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut tables = HashMap::new();
        for name in TABLES {
            let frame = FrameReader::open(Input::open(&folder.join(format!("{name}.csv")))?, None)?
                .read()?
                .frame;
            tables.insert(name, Arc::new(frame.with_declared_types()));
        }
        let map = |name: &str| {
            anyhow::Ok(
                fcm_io::read_map(Input::open(&folder.join(name))?, &ReadOptions::default())?.file,
            )
        };
        let sites = (0..)
            .map(|site| format!("site{site}.csv"))
            .take_while(|name| folder.join(name).exists());
        let column_roles = vec![ColumnRole { column: "team".into(), role: MapRole::Group }];
        let panel = fcm_io::read_maps(
            &[folder.join("panel.csv")],
            &[],
            &ReadOptions { column_roles, ..ReadOptions::default() },
        )?;
        let has_groups = PanelTables { has_group_column: true, ..PanelTables::default() };
        let model = Model::fit(&tables["classes"], "y")?;
        model.save(folder.join("model.json"))?;
        Ok(Self {
            folder: folder.into(),
            sites: sites.map(|name| map(&name).map(|file| (name, file))).collect::<Result<_>>()?,
            map: map("map.csv")?,
            sparse: map("sparse.csv")?,
            prior: map("prior.csv")?,
            grouped: PanelRequest::default().with_tables(has_groups, &panel)?,
            tables,
            panel,
            model,
        })
    }

    pub fn perform(&self, job: &Job, context: &mut Context<'_>) -> Result<()> {
        let asked = json!({"scenarios": {"clamp": [{"name": "c0", "value": 1}]}});
        match job.task {
            "simulate" => {
                let table = ScenarioTable::of_clamps(self.input("scenarios"));
                keep(SimulateRequest::default().run(&self.sparse, Some(table), context)?.table())
            }
            "check" => keep(CheckRequest::default().run(&self.map, context)?.table()),
            "solve" => {
                let fields = json!({"goal": ["c1=0.99"], "lever": ["c0=..", "c3=..", "c4=.."]});
                keep(request::<SolveRequest>(fields)?.run(&self.map, context)?.table())
            }
            "revise" => keep(
                request::<ReviseRequest>(json!({"expect": [STATEMENT]}))?
                    .run(Some(self.map.clone()), context)?,
            ),
            "convert" => {
                keep(ConvertRequest::default().run(self.map.clone(), Format::Xlsx, context)?)
            }
            "describe" => keep(DescribeRequest::default().run(&self.maps()?, context)?.table()),
            "aggregate" => keep(aggregate::run(&self.maps()?, context)?),
            "uncertainty" => keep(
                request::<UncertaintyRequest>(asked)?.run(&self.maps()?, None, context)?.table(),
            ),
            "sensitivity" => keep(
                request::<SensitivityRequest>(asked)?.run(&self.maps()?, None, context)?.table(),
            ),
            "compare" => {
                keep(request::<CompareRequest>(asked)?.run(&self.maps()?, None, context)?.table())
            }
            "report" => keep(
                request::<ReportRequest>(asked)?.run(&self.maps()?, None, context)?.page.to_html(),
            ),
            "elicit" => keep(
                ElicitRequest::default()
                    .run(&fcm_io::read_survey(self.input("survey"))?, context)?
                    .table(),
            ),
            "federate" => keep(FederateRequest::default().run(&self.sites)?),
            _ => return self.perform_on_table(job, context),
        }
        Ok(())
    }

    fn perform_on_table(&self, job: &Job, context: &mut Context<'_>) -> Result<()> {
        let name = if job.form == Form::Numbers { "numbers" } else { "classes" };
        let (table, test, trips) =
            (&*self.tables[name], &*self.tables["test"], &*self.tables["trips"]);
        let named = |mut fields: Value| {
            if let Some(entry) = job.entry {
                fields[if job.task == "learn" { "method" } else { "model" }] = entry.into();
            }
            fields
        };
        let training =
            named(json!({"target": ["y"], "blocked": (job.form == Form::Ordered).then_some(true)}));
        let of_trips = named(json!({"target": "y", "columns": {"series": ["trip"]}}));
        match job.task {
            "learn" => {
                let mut input =
                    LearnInput::from_frame(&self.tables["run"], &Default::default(), context)?;
                input.prior =
                    matches!(job.form, Form::Prior | Form::Goal).then(|| self.prior.clone());
                let params =
                    if job.form == Form::Goal { json!({"goal": [GOAL]}) } else { json!({}) };
                keep(
                    request::<LearnRequest>(named(json!({"params": params})))?
                        .run(input, context)?
                        .table(),
                )
            }
            "share" => {
                let ranges = fcm_tasks::share::read_ranges(self.input("ranges"))?;
                keep(request::<ShareRequest>(json!({"form": {"reveal_rows": true}}))?.run(
                    ShareInput::new(vec![Box::new(|| Ok(self.input("run")))], ranges),
                    context,
                )?)
            }
            "fit" => keep(request::<FitRequest>(training)?.run(table, context)?),
            "predict" => keep(self.model.predict(test)?.table()),
            "evaluate" => keep(
                request::<EvaluateRequest>(json!({"training": training}))?
                    .run(table, context)?
                    .table(),
            ),
            "test" => {
                let fields = json!({"training": training, "baselines": ["trivial"]});
                keep(request::<EvaluateRequest>(fields)?.run_with_test(table, test, context)?)
            }
            "explain" => keep(ExplainRequest::default().run(&self.model, test, context)?.table()),
            "fill" => keep(FillRequest::default().run(&*self.tables["blanks"], context)?.table()),
            "bias" => keep(
                request::<BiasRequest>(json!({"protected": ["y"]}))?.run(table, context)?.table(),
            ),
            "series" => keep(request::<SeriesFitRequest>(of_trips)?.run(trips, context)?),
            "cluster" => keep(request::<ClusterRequest>(of_trips)?.run(trips, context)?.table()),
            "forecast" => {
                let found = request::<ForecastRequest>(named(json!({"horizon": 12})))?
                    .run_on_frame(&self.tables["history"], context)?;
                keep(found.tables().collect::<Vec<_>>())
            }
            "stream" => {
                let rows = &mut StreamReader::open(self.input(name), None)?;
                keep(
                    request::<StreamRequest>(named(json!({"targets": ["y"]})))?
                        .run(rows, None, context)?,
                )
            }
            task => bail!("there is no task {task}"),
        }
        Ok(())
    }

    fn input(&self, name: &str) -> Input {
        Input::from_frame(name, Arc::clone(&self.tables[name]))
    }

    fn maps(&self) -> Result<CombinedMaps> {
        Ok(self.grouped.run(self.panel.maps.clone(), &mut Context::default())?)
    }
}

fn request<T: DeserializeOwned>(fields: Value) -> Result<T> {
    Ok(serde_json::from_value(fields)?)
}

fn keep<T>(result: T) {
    std::hint::black_box(result);
}
