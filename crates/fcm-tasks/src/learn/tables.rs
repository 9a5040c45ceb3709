//! What was learned, for people.

use fcm_learn::{Fit, FrontPoint, HeldOut, Horizon, Rmse, Setup};
use fcm_plot::Style::{Fixed, Label, Percent, Plain, Signed, Significant};
use fcm_plot::numbers::{counted, significant};
use fcm_plot::{Block, ResultTable, cells};

use super::LearnResult;
use super::result::edges_of;
use crate::reasoning::StatedSettings;

const MOST_CONCEPTS: usize = 30;
const MOST_EDGES: usize = 20;

impl LearnResult {
    /// For people: the data, which `source` names, the method, its errors and the strongest edges.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let Self { series, learned, .. } = self;
        let size = size_in_words(series.runs().len(), series.rows().count());
        let mut blocks = heading(source, &size, self.method, &learned.fit, &self.setup);
        if let Some(HeldOut { one_step, free_running }) = &learned.held_out {
            let overall = [
                ("All, in activation units", one_step.overall_errors()),
                ("All, running freely", free_running.overall_errors()),
            ];
            let rows = counted(one_step.rows.len(), "held-out row");
            blocks.extend(errors(learned.fit.map.labels(), one_step.errors(), &overall, &rows));
            blocks.extend(verdict(overall[0].1));
        }
        if learned.fit.alternatives.len() > 1 {
            blocks.extend(alternatives(&learned.fit));
        }
        if !learned.fit.front.is_empty() {
            blocks.extend(front(&learned.fit));
        }
        let is_as_tested = learned.held_out.is_some() && !learned.is_refitted;
        blocks.extend(match self.curves() {
            Some(curves) => curves.blocks(),
            None => edges(&learned.fit, self.setup.order, is_as_tested),
        });
        blocks
    }
}

pub(super) fn heading(
    source: &str,
    size: &str,
    method: &str,
    fit: &Fit,
    setup: &Setup,
) -> Vec<Block> {
    let concepts = counted(fit.map.size(), "concept");
    vec![
        Block::Text(format!("{source}: {concepts}, {size}")),
        Block::Text(format!("Method: {}", method_in_words(method, fit, setup))),
        Block::Text(format!("Settings: {}", StatedSettings::new(&fit.map, &fit.settings))),
    ]
}

pub(super) fn size_in_words(runs: usize, rows: usize) -> String {
    format!("{}, {}", counted(runs, "run"), counted(rows, "row"))
}

pub(super) fn verdict(all: Rmse) -> Option<Block> {
    let is_better = all.map < all.last_step;
    (!is_better)
        .then(|| Block::Finding("The map predicts no better than the last step does.".into()))
}

/// A row for each concept, with any errors under these headings.
pub(super) fn one_step_errors(
    fit: &Fit,
    errors: Option<&[Rmse]>,
    [map, last_step]: [&str; 2],
) -> ResultTable {
    let mut rows: Vec<_> = fit.map.labels().iter().map(|name| cells![name]).collect();
    for (row, rmse) in rows.iter_mut().zip(errors.into_iter().flatten()) {
        row.extend(cells![rmse.map, rmse.last_step]);
    }
    ResultTable::from_rows(["concept", map, last_step], rows)
}

fn method_in_words(method: &str, fit: &Fit, setup: &Setup) -> String {
    let penalty = fit.penalty.map(|penalty| format!(" (penalty {})", significant(penalty)));
    let error = match setup.horizon {
        Horizon::OneStep => String::new(),
        Horizon::Steps(steps) => format!(", error over {steps} free steps"),
        Horizon::FreeRunning => ", free-running error".to_owned(),
    };
    let has_bias = fit.map.concepts().iter().any(|concept| concept.bias != 0.0);
    let is_plain = fit.map.concepts().iter().all(|concept| concept.scaling.is_identity());
    let bias = if has_bias { "with a bias" } else { "no bias" };
    let scale = if is_plain { "not scaled" } else { "scaled" };
    format!(
        "{method}{}, order {}{error}, {bias}, {scale}",
        penalty.unwrap_or_default(),
        setup.order
    )
}

pub(super) fn errors(
    concepts: &[String],
    each: Vec<Rmse>,
    overall: &[(&str, Rmse)],
    count: &str,
) -> [Block; 2] {
    let each = concepts.iter().map(String::as_str).zip(each);
    let rows = each
        .filter(|_| concepts.len() <= MOST_CONCEPTS || overall.is_empty())
        .chain(overall.iter().copied());
    let rows = rows.map(|(name, Rmse { map, last_step })| {
        cells![name, map, last_step, (last_step > 0.0).then_some(map / last_step)]
    });
    let heading = format!("RMSE on {count}, beside \"same as the last step\":");
    let errors = ResultTable::from_rows(["Concept", "Map", "Last step", "Ratio"], rows);
    [
        Block::Heading(heading),
        Block::Table(errors.styled([Label, Significant, Significant, Fixed(2)])),
    ]
}

fn front(fit: &Fit) -> [Block; 2] {
    let row = |point: &FrontPoint| {
        cells![point.edges, point.error.sqrt(), (point.map == fit.map).then_some("chosen")]
    };
    let heading = "The front, with the RMSE on the training rows in activation units:";
    let front = ResultTable::from_rows(["Edges", "RMSE", ""], fit.front.iter().map(row));
    [Block::Heading(heading.into()), Block::Table(front.styled([Plain, Significant]))]
}

fn alternatives(fit: &Fit) -> [Block; 2] {
    let row = |(number, point): (usize, &FrontPoint)| {
        cells![number, point.error.sqrt(), (point.map == fit.map).then_some("chosen")]
    };
    let heading = "Distinct maps that fit nearly as well, with the RMSE on the training rows in activation units:";
    let maps = ResultTable::from_rows(["Map", "RMSE", ""], (1..).zip(&fit.alternatives).map(row));
    [Block::Heading(heading.into()), Block::Table(maps.styled([Plain, Significant]))]
}

pub(super) fn edges(fit: &Fit, order: usize, is_as_tested: bool) -> Vec<Block> {
    // A further lag only completes the edges from changes.
    let edges = edges_of(fit).into_iter().filter(|edge| edge.lag <= order);
    let (loops, mut between): (Vec<_>, Vec<_>) = edges.partition(|edge| edge.from == edge.to);
    let rows = if is_as_tested { "as tested" } else { "fitted to all rows" };
    let (count, loops) = (counted(between.len(), "edge"), counted(loops.len(), "self-loop"));
    let heading = format!("The map, {rows}, has {loops} and {count} between concepts");
    let heading = match between.len() {
        0 => return vec![Block::Heading(heading + ".")],
        1..=MOST_EDGES => heading + ":",
        _ => format!("{heading}; the strongest {MOST_EDGES}:"),
    };
    between.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    between.truncate(MOST_EDGES);
    let rows = between
        .iter()
        .map(|edge| cells![edge.from, edge.to, edge.weight, edge.lag, edge.confidence]);
    let mut table = ResultTable::from_rows(["From", "To", "Weight", "Lag", "Confidence"], rows)
        .styled([Label, Label, Signed(3), Plain, Percent(0)]);
    table.columns.truncate(4 + usize::from(!fit.confidence.is_empty()));
    table.columns.retain(|column| column.name != "Lag" || order > 1);
    let mut blocks = vec![Block::Heading(heading), Block::Table(table)];
    let further = "An edge between columns that wander acts by its cause's change: the map has its opposite one lag later.";
    blocks.extend((fit.map.lags().len() > order).then(|| Block::Text(further.into())));
    blocks
}
