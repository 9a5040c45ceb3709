use fcm_core::Settings;
use fcm_data::Bounds;
use fcm_io::MapFile;
use fcm_learn::revise::{Edit, Obstacle, PROVED_FROM_STEP, Proof, Revised, Revision, Verdict};
use fcm_plot::Style::{Figures, Fixed, Label, Plain, Signed};
use fcm_plot::numbers::counted;
use fcm_plot::{BarChart, Block, ResultTable, cells};
use serde::Serialize;

use crate::present::{title, weight_bars};
use crate::reasoning::StatedSettings;

const MOST_EDITS: usize = 30;

/// The edited map, and what it does.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReviseResult {
    /// With its settings, and with what it meets kept for later revisions.
    #[serde(skip)]
    pub file: MapFile,
    /// The map's concepts.
    pub concepts: Vec<String>,
    /// How it ran.
    pub settings: StatedSettings,
    /// Whether every statement is met and every target proved.
    pub met: bool,
    /// Those that were kept from earlier revisions, and then the request's.
    pub statements: Vec<StatementResult>,
    /// Likewise.
    pub targets: Vec<TargetResult>,
    /// The step from which the targets' ranges hold.
    pub proved_from_step: usize,
    /// The weights that changed, the largest change first.
    pub edges: Vec<EditedEdge>,
}

/// How one statement fares.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StatementResult {
    /// As it was written.
    pub statement: String,
    /// The change or the level that it speaks of, in the map as it was.
    pub before: f64,
    /// The same in the edited map.
    pub after: f64,
    /// Whether it held before.
    pub was_met: bool,
    /// Whether it holds now.
    pub met: bool,
    /// If not, why.
    pub why: Option<String>,
}

/// What is proved of one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(
    missing_docs,
    reason = "`low` and `high` are the target, and the concept provably stays from `least` to `most`"
)]
pub struct TargetResult {
    pub concept: String,
    pub low: f64,
    pub high: f64,
    pub least: f64,
    pub most: f64,
    /// Whether that is within the target.
    pub proved: bool,
}

/// One changed weight.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(
    missing_docs,
    reason = "the edge from cause to effect, with its weight as it was and as it is"
)]
pub struct EditedEdge {
    pub from: String,
    pub to: String,
    /// From 1.
    pub lag: usize,
    pub before: f64,
    pub weight: f64,
}

impl ReviseResult {
    pub(super) fn new(
        file: MapFile,
        settings: &Settings,
        (texts, revision): (&[String], &Revision),
        revised: Revised,
    ) -> Self {
        let Revised { map, edits, verdicts, proofs } = revised;
        let name = |concept: usize| map.labels()[concept].clone();
        let statement =
            |(text, Verdict { before, after, was_met, is_met, obstacle }): (&String, Verdict)| {
                let why = obstacle.map(|obstacle| in_words(obstacle, texts));
                StatementResult {
                    statement: text.trim().into(),
                    before,
                    after,
                    was_met,
                    met: is_met,
                    why,
                }
            };
        let target =
            |(&(concept, wanted), Proof { range, is_proved }): (&(usize, Bounds), Proof)| {
                let (low, high, least, most) =
                    (wanted.low(), wanted.high(), range.low(), range.high());
                TargetResult { concept: name(concept), low, high, least, most, proved: is_proved }
            };
        let edge = |Edit { lag, from, to, before, after }| EditedEdge {
            from: name(from),
            to: name(to),
            lag: lag + 1,
            before,
            weight: after,
        };
        let statements: Vec<_> = texts.iter().zip(verdicts).map(statement).collect();
        let targets: Vec<_> = revision.targets.iter().zip(proofs).map(target).collect();
        Self {
            concepts: map.labels().to_vec(),
            settings: StatedSettings::new(&map, settings),
            met: statements.iter().all(|statement| statement.met)
                && targets.iter().all(|target| target.proved),
            proved_from_step: PROVED_FROM_STEP * map.lags().len(),
            edges: edits.into_iter().map(edge).collect(),
            file: MapFile { map, ..file },
            statements,
            targets,
        }
    }

    /// How much is met, and by how many edits.
    pub fn verdict(&self) -> String {
        let met = self.statements.iter().filter(|statement| statement.met).count();
        let proved = self.targets.iter().filter(|target| target.proved).count();
        let shares = [
            (met, self.statements.len(), "statement", "met"),
            (proved, self.targets.len(), "target", "proved"),
        ];
        let shares = shares
            .iter()
            .filter(|share| share.1 > 0)
            .map(|(some, all, what, how)| format!("{some} of {} {how}", counted(*all, what)));
        let edits = if self.edges.is_empty() {
            "no edit".into()
        } else {
            counted(self.edges.len(), "edit")
        };
        format!(
            "{}: {}, with {edits}.",
            if self.met { "All holds" } else { "Not all holds" },
            shares.collect::<Vec<_>>().join(" and ")
        )
    }

    /// A row for each edit.
    pub fn table(&self) -> ResultTable {
        let row =
            |edge: &EditedEdge| cells![&edge.from, &edge.to, edge.lag, edge.before, edge.weight];
        ResultTable::from_rows(["from", "to", "lag", "before", "after"], self.edges.iter().map(row))
    }

    /// For people: the verdict, each statement and target, and the edits.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![
            Block::Text(format!("Settings: {}", self.settings)),
            Block::Finding(self.verdict()),
        ];
        if !self.statements.is_empty() {
            let row = |StatementResult { statement, before, after, was_met, why, .. }: &StatementResult| {
                let met = if *was_met { "met, as before" } else { "met" };
                cells![statement, *before, *after, why.as_ref().map_or(met.into(), |why| format!("unmet: {why}"))]
            };
            let table = ResultTable::from_rows(
                ["Statement", "Before", "After", ""],
                self.statements.iter().map(row),
            );
            blocks.push(Block::Table(table.styled([Label, Signed(4), Signed(4), Plain])));
        }
        if !self.targets.is_empty() {
            // Rounded outward, so that what is shown is proved too.
            let row = |target: &TargetResult| {
                let wanted = Bounds::new(target.low, target.high).map(|wanted| wanted.to_string());
                let ends = [(target.least * 1e4).floor() / 1e4, (target.most * 1e4).ceil() / 1e4];
                cells![
                    &target.concept,
                    wanted,
                    ends[0],
                    ends[1],
                    if target.proved { "proved" } else { "not proved" }
                ]
            };
            let table = ResultTable::from_rows(
                ["Concept", "Target", "Least", "Most", ""],
                self.targets.iter().map(row),
            );
            blocks.push(Block::Heading(format!(
                "By interval arithmetic, where every run lies from step {} on:",
                self.proved_from_step
            )));
            blocks.push(Block::Table(table.styled([Label, Figures, Fixed(4), Fixed(4), Plain])));
        }
        if !self.edges.is_empty() {
            let heading = if self.edges.len() > MOST_EDITS {
                format!("The largest {MOST_EDITS} edits:")
            } else {
                "The edits:".into()
            };
            let rows = self
                .edges
                .iter()
                .take(MOST_EDITS)
                .map(|edge| cells![&edge.from, &edge.to, edge.lag, edge.before, edge.weight]);
            let mut table = ResultTable::from_rows(["From", "To", "Lag", "Before", "After"], rows)
                .styled([Label, Label, Plain, Signed(3), Signed(3)]);
            table.columns.retain(|column| column.name != "Lag" || self.file.map.lags().len() > 1);
            blocks.extend([Block::Heading(heading), Block::Table(table)]);
        }
        blocks
    }

    /// The edits.
    pub fn chart(&self, source: &str) -> BarChart {
        let edits = self
            .edges
            .iter()
            .map(|edge| ([&*edge.from, &*edge.to], edge.lag, edge.weight - edge.before));
        weight_bars(
            title("The edits", source),
            vec![self.verdict(), format!("With {}.", self.settings)],
            "change of the weight",
            edits,
        )
    }
}

fn in_words(obstacle: Obstacle, statements: &[String]) -> String {
    match obstacle {
        Obstacle::Held => "the scenario holds that concept".into(),
        Obstacle::NoPath => "no path leads there".into(),
        Obstacle::OtherSign => "every path moves it the other way".into(),
        Obstacle::OutOfRange => "the activation cannot give that".into(),
        Obstacle::Contradicts(other) => format!("it contradicts {:?}", statements[other].trim()),
        Obstacle::Unsettled => "the run does not settle".into(),
        Obstacle::NotFound => "no weights were found for it".into(),
    }
}
