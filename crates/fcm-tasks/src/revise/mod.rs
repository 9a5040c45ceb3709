//! Edits a map as little as it takes to meet an expert's statements, or to stay within target intervals.
//!
//! ```
//! use fcm_core::Map;
//! use fcm_io::MapFile;
//! use fcm_tasks::{Context, revise::ReviseRequest};
//!
//! let map = Map::from_rows(["Rain", "Pests", "Harvest"], &[[0.0, 0.9, 0.1], [0.0, 0.0, -0.9], [0.0; 3]])?;
//! let request = ReviseRequest { expect: vec!["Rain=1: Harvest rises".into()], ..Default::default() };
//! assert!(request.run(Some(MapFile::new(map)), &mut Context::default())?.met);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod result;
mod sentence;

use fcm_core::{Map, name_key};
use fcm_data::Bounds;
use fcm_io::{Input, MapFile};
use fcm_learn::revise::Revision;
use fcm_learn::{Drawn, NamedRange, Undrawn, columns_as_map};
pub use result::{EditedEdge, ReviseResult, StatementResult, TargetResult};
use serde::{Deserialize, Serialize};

use crate::learn::constraints;
use crate::reasoning::Reasoning;
use crate::{About, Context, ErrorKind, Misuse, NoteKind, Result};

/// The keys under which a file keeps what its map has been made to meet, a line for each.
const STATEMENTS: &str = "statements";
const TARGETS: &str = "targets";
const START_RANGES: &str = "start ranges";

/// What a map should do, and what may be changed for that. Values are in the user's units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviseRequest {
    /// Statements such as `Fishing=0 and Wetlands=1: Algae falls`. Before the colon stand clamps, or the name of a
    /// stored scenario. A concept `rises`, `falls`, `stays`, `changes by V`, `ends V` or `moves more than OTHER`,
    /// where V is a number, `LOW..HIGH`, `>=V` or `<=V`.
    pub expect: Vec<String>,
    /// Where concepts should stay at all late steps, from every start.
    pub target: Vec<NamedRange>,
    /// For the targets: where concepts start. `*` is every other. By default they start anywhere.
    pub start_range: Vec<NamedRange>,
    /// Whether to drop what the file keeps from earlier revisions.
    pub forget: bool,
    /// What is kept of the map's edges.
    pub drawn: Drawn,
    /// Whether edges may be added: by default only where there is no map.
    pub undrawn: Option<Undrawn>,
    /// Bounds of edges, each named `FROM->TO`. `*` is every other concept.
    pub edge: Vec<NamedRange>,
    /// The largest magnitude of a weight. By default 1, or the map's largest if that is more.
    pub max_weight: Option<f64>,
    /// How the map runs. The result keeps these settings.
    pub reasoning: Reasoning,
}

impl ReviseRequest {
    /// Adds the statements of a table with the columns `when`, `concept` and `expected`.
    ///
    /// # Errors
    /// Those of [`fcm_io::read_statements`].
    pub fn add_statements(&mut self, table: Input) -> Result<()> {
        let sentence =
            |[when, concept, expected]: [String; 3]| format!("{when}: {concept} {expected}");
        self.expect.extend(fcm_io::read_statements(table)?.into_iter().map(sentence));
        Ok(())
    }

    /// Adds the targets of a table with the columns `concept`, `low` and `high`.
    ///
    /// # Errors
    /// Those of [`fcm_io::read_ranges`].
    pub fn add_targets(&mut self, table: Input) -> Result<()> {
        let target = |(name, [low, high]): (String, [f64; 2])| {
            Some(NamedRange::new(name, Bounds::new(low, high)?))
        };
        self.target.extend(fcm_io::read_ranges(table)?.into_iter().filter_map(target));
        Ok(())
    }

    /// Revises a map. Without one, it makes a map of the targets' concepts. What stays unmet is a result, and no error.
    ///
    /// # Errors
    /// A statement that cannot be read, a name that is no concept's, or those of [`Revision::apply`].
    pub fn run(&self, file: Option<MapFile>, context: &mut Context<'_>) -> Result<ReviseResult> {
        let undrawn =
            self.undrawn.unwrap_or(if file.is_none() { Undrawn::Free } else { Undrawn::Forbidden });
        let mut file = file.map_or_else(|| self.blank_map(), Ok)?;
        self.reasoning.store_in(&mut file, context)?;
        let (all, settings) =
            (self.with_earlier(&mut file, context)?, file.settings.resolve().about("map")?);
        let read = |(at, text): (usize, &String)| {
            let argument =
                if at + self.expect.len() < all.expect.len() && !self.expect.contains(text) {
                    "map"
                } else {
                    "expect"
                };
            sentence::read(text, &file, &settings)
                .map_err(|error| ErrorKind::within(format!("the statement {text:?}"), *error.kind))
                .about(argument)
        };
        let revision = Revision {
            statements: all.expect.iter().enumerate().map(read).collect::<Result<_>>()?,
            targets: resolve(&all.target, &file.map).about("target")?,
            starts: resolve(&all.start_range, &file.map).about("start_range")?,
            constraints: constraints(&self.edge, self.max_weight, &file.map)?,
            drawn: self.drawn,
            undrawn,
        };
        if revision.statements.is_empty() && revision.targets.is_empty() {
            return Err(Misuse::NothingToMeet.into());
        }
        let revised = revision.apply_watched(&file.map, &settings, context.watch())?;
        let mut result = ReviseResult::new(file, &settings, (&all.expect, &revision), revised);
        remember(&mut result, &revision);
        Ok(result)
    }

    fn blank_map(&self) -> Result<MapFile> {
        let names: Vec<_> = self
            .target
            .iter()
            .map(|target| target.name.trim().to_owned())
            .filter(|name| name != "*")
            .collect();
        if names.is_empty() {
            Err(Misuse::NothingToRevise.into())
        } else {
            Ok(MapFile::new(columns_as_map(&names)?))
        }
    }

    /// This request, after what the file keeps. A new target or range of starts replaces its concept's earlier one.
    fn with_earlier(&self, file: &mut MapFile, context: &mut Context<'_>) -> Result<Self> {
        let [mut expect, targets, starts] = [STATEMENTS, TARGETS, START_RANGES].map(|key| {
            let kept = file.details.info.remove(key).filter(|_| !self.forget).unwrap_or_default();
            Vec::from_iter(kept.lines().map(String::from))
        });
        let earlier_statements = expect.len();
        for text in &self.expect {
            expect.extend((!expect.contains(text)).then(|| text.clone()));
        }
        let merged = |earlier: Vec<String>, given: &[NamedRange]| {
            let is_given = |old: &NamedRange| {
                given
                    .iter()
                    .any(|new| new.name.trim() == "*" || name_key(&new.name) == name_key(&old.name))
            };
            let earlier =
                earlier.iter().map(|line| line.parse().map_err(|_| fcm_data::Error::Damaged));
            let earlier = earlier.collect::<Result<Vec<NamedRange>, _>>().about("map")?;
            Ok::<_, crate::Error>(
                earlier
                    .into_iter()
                    .filter(|old| !is_given(old))
                    .chain(given.iter().cloned())
                    .collect(),
            )
        };
        let target: Vec<_> = merged(targets, &self.target)?;
        let kept = earlier_statements + target.len() - self.target.len();
        context.notes_about("map", (kept > 0).then_some(NoteKind::KeptFromEarlier(kept)));
        Ok(Self { expect, target, start_range: merged(starts, &self.start_range)?, ..self.clone() })
    }
}

/// Each range's concept. `*` stands for all that no other names.
fn resolve(ranges: &[NamedRange], map: &Map) -> Result<Vec<(usize, Bounds)>> {
    let (others, named): (Vec<_>, Vec<_>) =
        ranges.iter().partition(|range| range.name.trim() == "*");
    let named = named
        .iter()
        .map(|range| Ok((map.find(&range.name)?, range.bounds)))
        .collect::<Result<Vec<_>>>()?;
    let rest = || (0..map.size()).filter(|&concept| named.iter().all(|given| given.0 != concept));
    Ok(named
        .iter()
        .copied()
        .chain(others.iter().flat_map(|range| rest().map(|concept| (concept, range.bounds))))
        .collect())
}

/// Keeps what is met in the file, so that a later revision does not undo it.
fn remember(result: &mut ReviseResult, revision: &Revision) {
    let ReviseResult { file, statements, targets, .. } = result;
    let line = |&(concept, bounds): &(usize, Bounds)| {
        NamedRange::new(&file.map.labels()[concept], bounds).to_string()
    };
    let proved: Vec<_> = revision
        .targets
        .iter()
        .zip(targets.iter())
        .filter(|(_, target)| target.proved)
        .map(|(target, _)| line(target))
        .collect();
    let starts = revision.starts.iter().filter(|_| !proved.is_empty()).map(line).collect();
    let met = statements
        .iter()
        .filter(|statement| statement.met)
        .map(|met| met.statement.replace(['\r', '\n'], " "))
        .collect();
    let kept = [(STATEMENTS, met), (TARGETS, proved), (START_RANGES, starts)];
    file.details.info.extend(
        kept.into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(key, lines)| (key.into(), lines.join("\n"))),
    );
}
