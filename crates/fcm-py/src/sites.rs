//! Learning from many sites, and without data.

use std::path::PathBuf;

use fcm_cli::embedding::Use;
use fcm_io::native::Document;
use fcm_io::{MapFile, TextOptions};
use fcm_learn::ConceptRange;
use fcm_tasks::FileKind;
use fcm_tasks::federate::{FederateRequest, FederateResult};
use fcm_tasks::merge::{MergeRequest, MergeResult};
use fcm_tasks::revise::{ReviseRequest, ReviseResult};
use fcm_tasks::share::{
    DealRequest, DealResult, KeyResult, Opener, ShareInput, ShareRequest, ShareResult, Shared,
};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::calls::perform;
use crate::failure::{Failure, Result};
use crate::files::{check, write};
use crate::maps::Map;
use crate::models::Model;
use crate::options::Options;
use crate::series::series_options;
use crate::tables::Source;

/// There are none without a table.
pub fn read_ranges(table: Option<&Source>, text: TextOptions) -> Result<Vec<ConceptRange>> {
    table.map_or(Ok(Vec::new()), |table| Ok(fcm_tasks::share::read_ranges(table.open(text)?)?))
}

/// Gives the file to send, and writes it to any `output`.
#[pyfunction]
pub fn share(
    py: Python<'_>,
    series: Vec<Source>,
    ranges: Option<Source>,
    peers: Vec<Source>,
    paths: (Option<PathBuf>, Option<PathBuf>),
    mut options: Options,
) -> PyResult<(Vec<u8>, Answer)> {
    perform(py, Use::Learning, move |call| {
        let ((key, output), force) = (paths, options.take_one("force")?.unwrap_or(false));
        let ((reading, text), request) =
            (series_options(&mut options)?, options.into_request::<ShareRequest>()?);
        let kind = Shared::expected(key.is_some(), !peers.is_empty()).kind();
        // A key's round is spent only if the file can be written.
        if let Some(path) = &output {
            fcm_io::ensure_not_input(
                path,
                series
                    .iter()
                    .chain(&ranges)
                    .chain(&peers)
                    .filter_map(Source::path)
                    .chain(key.as_deref()),
            )?;
            check(path, kind, force)?;
        }
        let input = ShareInput {
            series: series
                .iter()
                .map(|table| Box::new(move || table.open(text)) as Opener<'_>)
                .collect(),
            ranges: read_ranges(ranges.as_ref(), text)?,
            peers: peers
                .iter()
                .map(|peer| Document::open(peer.open(text)?))
                .collect::<fcm_io::Result<_>>()?,
            reading,
            key,
        };
        let found = request.run(input, &mut call.context)?;
        output.map_or(Ok(()), |path| write(&path, kind, force, &found.bytes))?;
        let (bytes, source) = (
            found.bytes.clone(),
            if let [only] = &series[..] { only.name() } else { "series".into() },
        );
        Ok((
            bytes,
            Answer::of(found, ShareResult::table)
                .blocks(move |found| found.blocks(&source))
                .without_chart(),
        ))
    })
}

#[pyfunction]
pub fn save_shared(py: Python<'_>, content: Vec<u8>, path: PathBuf, force: bool) -> PyResult<()> {
    perform(py, Use::Learning, move |_| {
        let kind = FileKind::of(&[], || Ok(fcm_io::Input::from_bytes("summary", &*content)));
        write(&path, kind.unwrap_or(FileKind::Summary), force, &content)
    })
}

#[pyfunction]
pub fn key(py: Python<'_>, name: PathBuf) -> PyResult<Answer> {
    perform(py, Use::Learning, move |_| {
        Ok(Answer::of(fcm_tasks::share::key(&name)?, KeyResult::table)
            .blocks(KeyResult::blocks)
            .without_chart())
    })
}

#[pyfunction]
pub fn deal(
    py: Python<'_>,
    sites: Vec<(String, Source)>,
    folder: PathBuf,
    mut options: Options,
) -> PyResult<Answer> {
    perform(py, Use::Learning, move |call| {
        let (text, request) = (options.text()?, options.into_request::<DealRequest>()?);
        let read = |(name, table): (String, Source)| Ok((name, read_ranges(Some(&table), text)?));
        let sites = sites.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        let found = request.run(&sites, &folder, &mut call.context)?;
        Ok(Answer::of(found, DealResult::table).blocks(DealResult::blocks).without_chart())
    })
}

#[pyfunction]
pub fn federate(
    py: Python<'_>,
    maps: Vec<(String, Map)>,
    options: Options,
) -> PyResult<(Map, Answer)> {
    perform(py, Use::Learning, move |_| {
        let files: Vec<_> =
            maps.into_iter().map(|(name, map)| (name, MapFile::clone(&map.file))).collect();
        let found = options.into_request::<FederateRequest>()?.run(&files)?;
        let map = Map::named(found.file.clone(), "joint");
        let forms = Answer::of(found, FederateResult::table).blocks(FederateResult::blocks);
        Ok((map, forms.chart(|found, _| Ok(found.chart().to_svg()))))
    })
}

#[pyfunction]
pub fn merge(
    py: Python<'_>,
    models: Vec<(String, Model)>,
    options: Options,
) -> PyResult<(Model, Answer)> {
    perform(py, Use::Stream, move |_| {
        let site = |(name, model): (String, Model)| match model.checkpoint() {
            Ok(checkpoint) => Ok((name, checkpoint.clone())),
            Err(_) => Err(Failure::Value(format!(
                "{name} is no stream's model; learn each site's with stream or partial_fit"
            ))),
        };
        let sites = models.into_iter().map(site).collect::<Result<Vec<_>>>()?;
        let found = options.into_request::<MergeRequest>()?.run(&sites)?;
        let model = Model::of_stream(found.checkpoint.clone());
        Ok((
            model,
            Answer::of(found, MergeResult::table).blocks(MergeResult::blocks).without_chart(),
        ))
    })
}

#[pyfunction]
pub fn revise(
    py: Python<'_>,
    map: Option<Map>,
    statements: Option<Source>,
    targets: Option<Source>,
    mut options: Options,
) -> PyResult<(Map, Answer)> {
    perform(py, Use::NewRows, move |call| {
        let (text, mut request) = (options.text()?, options.into_request::<ReviseRequest>()?);
        statements.map_or(Ok(()), |table| request.add_statements(table.open(text)?))?;
        targets.map_or(Ok(()), |table| request.add_targets(table.open(text)?))?;
        let (file, source) = map.map(|map| (MapFile::clone(&map.file), map.source)).unzip();
        let (found, source) =
            (request.run(file, &mut call.context)?, source.unwrap_or("map".into()));
        let map = Map::named(found.file.clone(), &source);
        let forms = Answer::of(found, ReviseResult::table).blocks(ReviseResult::blocks);
        Ok((map, forms.chart(move |found, _| Ok(found.chart(&source).to_svg()))))
    })
}

/// A file's content, if it is a summary. Whatever else lies at that path must not leave the site.
#[pyfunction]
pub fn checked_summary(py: Python<'_>, path: PathBuf) -> PyResult<Vec<u8>> {
    perform(py, Use::Learning, move |_| {
        let content = fcm_io::Input::open(&path)?.into_bytes()?;
        fcm_tasks::learn::JointInput::read([Ok(fcm_io::Input::from_bytes(
            path.display().to_string(),
            &*content,
        ))])?;
        Ok(content)
    })
}
