//! Each task through Python beside the same in Rust, and the Python package beside its peers.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use fcm_data::{Column, Frame, Values};
use fcm_io::{
    ColumnRole, Format, FrameReader, Input, LoadedMaps, MapFile, MapRole, ReadOptions, StreamReader,
};
use fcm_tasks::check::CheckRequest;
use fcm_tasks::compare::CompareRequest;
use fcm_tasks::convert::ConvertRequest;
use fcm_tasks::describe::DescribeRequest;
use fcm_tasks::elicit::ElicitRequest;
use fcm_tasks::evaluate::EvaluateRequest;
use fcm_tasks::explain::ExplainRequest;
use fcm_tasks::forecast::ForecastRequest;
use fcm_tasks::learn::{LearnInput, LearnRequest};
use fcm_tasks::panel::{CombinedMaps, PanelRequest, PanelTables};
use fcm_tasks::report::ReportRequest;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::sensitivity::SensitivityRequest;
use fcm_tasks::simulate::{PreparedMap, SimulateRequest};
use fcm_tasks::solve::SolveRequest;
use fcm_tasks::stream::StreamRequest;
use fcm_tasks::uncertainty::UncertaintyRequest;
use fcm_tasks::{Context, Model, aggregate};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const TASKS: [(&str, &str); 18] = [
    ("simulate", "50,000 scenarios, 150 concepts"),
    ("check", "that map, with a sweep"),
    ("solve", "that map, 3 levers"),
    ("convert", "that map, to .mmp"),
    ("describe", "200 maps, 60 concepts"),
    ("aggregate", "those, learned"),
    ("uncertainty", "those"),
    ("sensitivity", "those"),
    ("compare", "those"),
    ("report", "those"),
    ("elicit", "300 experts, 1,000 edges"),
    ("learn", "200,000 × 20"),
    ("fit", "200,000 × 20"),
    ("predict", "200,000 × 20"),
    ("evaluate", "20,000 × 20"),
    ("explain", "20,000 × 20"),
    ("stream", "20,000 × 20"),
    ("forecast", "500 series of 120"),
];

/// What `peers/binding.py` has in memory too.
struct Inputs<'a> {
    folder: &'a Path,
    map: MapFile,
    panel: LoadedMaps,
    grouped: PanelRequest,
    rows: Frame,
    features: Frame,
    some_rows: Arc<Frame>,
    clamps: Arc<Frame>,
    sales: Frame,
    survey: Arc<Frame>,
    model: Model,
}

pub fn run(peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let place = folder.path().to_string_lossy();
    peers.run("binding.py", ["inputs", &place])?;
    let inputs = Inputs::read(folder.path())?;
    print_header(
        "Each task, on one thread",
        &["Task", "Input", "Rust, ms", "Python, ms", "Difference"],
    );
    for (task, size) in TASKS {
        let (mut rust, mut python) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            rust = rust.min(best_time(1, || inputs.perform(task))?.0);
            python = python.min(peers.run("binding.py", [task, &place])?.parse()?);
        }
        println!(
            "| `{task}` | {size} | {:.0} | {:.0} | {:+.0}% |",
            1e3 * rust,
            1e3 * python,
            100.0 * (python / rust - 1.0)
        );
    }
    println!("\n{}", peers.run("binding_peers.py", [""; 0])?);
    Ok(())
}

impl<'a> Inputs<'a> {
    fn read(folder: &'a Path) -> Result<Self> {
        let frame = |name: &str| {
            let frame = FrameReader::open(Input::open(&folder.join(name))?, None)?.read()?.frame;
            anyhow::Ok(frame.with_declared_types())
        };
        let column_roles = vec![ColumnRole { column: "team".into(), role: MapRole::Group }];
        let panel = fcm_io::read_maps(
            &[folder.join("panel.csv")],
            &[],
            &ReadOptions { column_roles, ..ReadOptions::default() },
        )?;
        let (rows, tables) =
            (frame("rows.csv")?, PanelTables { has_group_column: true, ..PanelTables::default() });
        let some_rows = corner(&rows, 20_000, 21)?;
        Ok(Self {
            map: fcm_io::read_map(Input::open(&folder.join("map.csv"))?, &ReadOptions::default())?
                .file,
            grouped: PanelRequest::default().with_tables(tables, &panel)?,
            features: corner(&rows, rows.rows(), 20)?,
            clamps: corner(&rows, 50_000, 20)?.into(),
            model: Model::fit(&some_rows, "y")?,
            sales: frame("sales.csv")?,
            survey: frame("survey.csv")?.into(),
            some_rows: some_rows.into(),
            folder,
            panel,
            rows,
        })
    }

    fn perform(&self, task: &str) -> Result<()> {
        let (context, asked) = (
            &mut Context::default(),
            json!({"scenarios": {"clamp": [{"name": "c0", "value": 1}]}}),
        );
        let (input, some_rows) =
            (|frame: &Arc<Frame>| Input::from_frame("frame", Arc::clone(frame)), &*self.some_rows);
        match task {
            "simulate" => {
                let table = ScenarioTable::of_clamps(input(&self.clamps));
                let map = PreparedMap::new(self.map.clone());
                keep(map.run_states(&SimulateRequest::default(), Some(table), context)?)
            }
            "check" => {
                keep(request::<CheckRequest>(json!({"sweep": 5}))?.run(&self.map, context)?.table())
            }
            "solve" => {
                let fields = json!({"goal": ["c1=0.99"], "lever": ["c2=..", "c3=..", "c4=.."]});
                keep(request::<SolveRequest>(fields)?.run(&self.map, context)?.table())
            }
            "convert" => {
                let export =
                    ConvertRequest::default().run(self.map.clone(), Format::Mmp, context)?;
                fcm_io::replace_file(&self.folder.join("rust.mmp"), &export.bytes)?
            }
            "describe" => keep(DescribeRequest::default().run(&self.maps()?, context)?.table()),
            "aggregate" => {
                let mut maps = self.maps()?;
                aggregate::learn(&mut maps, None, context)?;
                keep(aggregate::run(&maps, context)?)
            }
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
                    .run(&fcm_io::read_survey(input(&self.survey))?, context)?
                    .table(),
            ),
            "learn" => {
                let series = LearnInput::from_frame(&self.features, &Default::default(), context)?;
                keep(LearnRequest::default().run(series, context)?.table())
            }
            "fit" => keep(Model::fit(&self.rows, "y")?),
            "predict" => keep(self.model.predict(&self.features)?),
            "evaluate" => {
                let fields = json!({"training": {"target": ["y"]}, "baselines": ["linear"]});
                keep(request::<EvaluateRequest>(fields)?.run(some_rows, context)?.table())
            }
            "explain" => {
                keep(ExplainRequest::default().run(&self.model, some_rows, context)?.table())
            }
            "stream" => {
                let rows = &mut StreamReader::open(input(&self.some_rows), None)?;
                keep(
                    request::<StreamRequest>(json!({"targets": ["y"]}))?
                        .run(rows, None, context)?,
                )
            }
            "forecast" => {
                let found = request::<ForecastRequest>(json!({"horizon": 12}))?
                    .run_on_frame(&self.sales, context)?;
                keep(found.tables().collect::<Vec<_>>())
            }
            _ => bail!("there is no task {task}"),
        }
        Ok(())
    }

    fn maps(&self) -> Result<CombinedMaps> {
        Ok(self.grouped.run(self.panel.maps.clone(), &mut Context::default())?)
    }
}

/// The first rows of the first columns, which hold numbers.
fn corner(frame: &Frame, rows: usize, columns: usize) -> Result<Frame> {
    let head = |Column { name, values, .. }: &Column| {
        (name.clone(), Values::Numbers(values.numbers().unwrap_or_default()[..rows].into()))
    };
    Ok(Frame::new(frame.columns()[..columns].iter().map(head))?.with_declared_types())
}

fn request<T: DeserializeOwned>(fields: serde_json::Value) -> Result<T> {
    Ok(serde_json::from_value(fields)?)
}

fn keep<T>(result: T) {
    std::hint::black_box(result);
}
