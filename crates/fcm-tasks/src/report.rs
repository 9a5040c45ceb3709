//! One map or many, with scenarios, on one page.

use std::path::{Path, PathBuf};

use fcm_analysis::Disclosure;
use fcm_analysis::groups::GroupTest;
use fcm_analysis::report::{InputFile, Provenance, StudyReport};
use fcm_io::{LoadedMaps, checksum};
use fcm_plot::Page;
use serde::{Deserialize, Serialize};

use crate::figure::Figure;
use crate::panel::{CombinedMaps, Scenarios, Study};
use crate::scenario::{Assignment, ScenarioTable, preferred};
use crate::uncertainty::Resampling;
use crate::{Context, NoteKind, Result};

/// What a report covers.
///
/// ```
/// # use fcm_tasks::{Context, panel::PanelRequest};
/// # let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// # let files = vec![("Ann".into(), fcm_io::MapFile::new(map))];
/// # let maps = PanelRequest::default().run(files, &mut Context::default())?;
/// let request = fcm_tasks::report::ReportRequest { title: "Lake".into(), ..Default::default() };
/// let html = request.run(&maps, None, &mut Context::default())?.page.to_html();
/// assert!(html.contains("<h1>Lake</h1>"));
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReportRequest {
    /// Its heading.
    pub title: String,
    /// What is asked.
    pub scenarios: Scenarios,
    /// The concept whose result is traced. By default it is the one that each scenario changes most.
    pub target: Option<String>,
    /// How the intervals are drawn.
    pub sampling: Resampling,
    /// How often people are shuffled among their groups, if they are in any. 9,999 by default.
    pub permutations: Option<usize>,
    /// Which way concepts should go: up for a number above 0. By default it is what the maps store.
    pub prefer: Vec<Assignment>,
    /// Whether to name people, give each a row, and describe groups of fewer than three.
    pub names: bool,
    /// What is drawn. Its title is not used.
    pub figure: Figure,
    /// What the front end knows of the inputs, for the section on methods.
    pub provenance: Provenance,
}

/// A report.
#[derive(Clone, Debug)]
pub struct WrittenReport {
    /// What was run.
    pub study: Study,
    /// The page, which [`Page::to_html`] writes.
    pub page: Page,
}

impl ReportRequest {
    /// Runs every analysis.
    ///
    /// # Errors
    /// For an unknown concept, faulty or too many scenarios, or sampling that does not suit the maps.
    pub fn run(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<WrittenReport> {
        let study = Study::new(maps, &self.scenarios, table, context)?;
        if study.scenarios.is_empty() {
            context.note(NoteKind::ReportWithoutScenario);
        }
        let details = maps.details();
        let report = StudyReport {
            title: self.title.clone(),
            panel: &study.panel,
            only: &maps.request.grouping.only,
            drawing: &self.figure.drawing(&study.map, &details, &[])?,
            permutations: self.permutations.unwrap_or(GroupTest::default().permutations),
            preferred: &preferred(&study.map, &details, &self.prefer)?,
            disclosure: if self.names { Disclosure::Named } else { Disclosure::Anonymous },
            settings: &study.resolved,
            scenarios: &study.scenarios,
            uncertainty: self.sampling.resolve(&study, context),
            target: study.find_target(self.target.as_deref())?,
            provenance: &self.provenance,
        };
        let page = report.page_watched(context.watch())?;
        Ok(WrittenReport { study, page })
    }
}

/// What `program` read from the `given` files and folders. A report is passed on, so this names files
/// without their folders. The checksum of several files is that of their sorted checksums, one on each line.
pub fn provenance(program: &str, loaded: &LoadedMaps, given: &[PathBuf]) -> Provenance {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let paths: Vec<_> =
        loaded.files.iter().map(|(path, _)| path).chain(given).map(PathBuf::as_path).collect();
    let shortened = |note: &String| {
        let without =
            |path: &&Path| Some(name(path) + note.strip_prefix(&path.display().to_string())?);
        paths.iter().find_map(without).unwrap_or(note.clone())
    };
    let input =
        |(path, sum): &(PathBuf, String)| InputFile { name: name(path), sha256: sum.clone() };
    let mut sums: Vec<_> = loaded.files.iter().map(|(_, sum)| format!("{sum}\n")).collect();
    sums.sort();
    Provenance {
        checksum: match &sums[..] {
            [only] => only.trim().into(),
            all => checksum(all.concat().as_bytes()),
        },
        program: program.into(),
        inputs: loaded.files.iter().map(input).collect(),
        notes: loaded.notes.iter().map(shortened).collect(),
    }
}
