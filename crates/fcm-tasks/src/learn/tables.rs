//! What was learned, for people.

use fcm_learn::{Fit, FrontPoint, HeldOut, Horizon, Rmse};
use fcm_plot::Style::{Fixed, Label, Percent, Plain, Signed, Significant};
use fcm_plot::numbers::{counted, significant};
use fcm_plot::{Block, ResultTable, cells};

use super::LearnResult;

const MOST_CONCEPTS: usize = 30;
const MOST_EDGES: usize = 20;

impl LearnResult {
    /// For people: the data, which `source` names, the method, its errors and the strongest edges.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let Self { series, learned, .. } = self;
        let concepts = counted(series.width(), "concept");
        let (runs, rows) =
            (counted(series.runs().len(), "run"), counted(series.rows().count(), "row"));
        let mut blocks = vec![
            Block::Text(format!("{source}: {concepts}, {runs}, {rows}")),
            Block::Text(format!("Method: {}", method_in_words(self))),
            Block::Text(format!("Settings: {}", self.settings())),
        ];
        if let Some(held_out) = &learned.held_out {
            blocks.extend(errors(learned.fit.map.labels(), held_out));
        }
        if self.beats_last_step() == Some(false) {
            blocks
                .push(Block::Finding("The map predicts no better than the last step does.".into()));
        }
        if !learned.fit.front.is_empty() {
            blocks.extend(front(&learned.fit));
        }
        blocks.extend(edges(self));
        blocks
    }
}

fn method_in_words(result: &LearnResult) -> String {
    let (fit, order) = (&result.learned.fit, result.setup.order);
    let penalty = fit.penalty.map(|penalty| format!(" (penalty {})", significant(penalty)));
    let error = match result.setup.horizon {
        Horizon::OneStep => String::new(),
        Horizon::Steps(steps) => format!(", error over {steps} free steps"),
        Horizon::FreeRunning => ", free-running error".to_owned(),
    };
    let has_bias = fit.map.concepts().iter().any(|concept| concept.bias != 0.0);
    let is_plain = fit.map.concepts().iter().all(|concept| concept.scaling.is_identity());
    let bias = if has_bias { "with a bias" } else { "no bias" };
    let scale = if is_plain { "not scaled" } else { "scaled" };
    format!(
        "{}{}, order {order}{error}, {bias}, {scale}",
        result.method,
        penalty.unwrap_or_default()
    )
}

fn errors(concepts: &[String], held_out: &HeldOut) -> [Block; 2] {
    let HeldOut { one_step, free_running } = held_out;
    let each = concepts.iter().map(String::as_str).zip(one_step.errors());
    let rows = each.filter(|_| concepts.len() <= MOST_CONCEPTS).chain([
        ("All, in activation units", one_step.overall_errors()),
        ("All, running freely", free_running.overall_errors()),
    ]);
    let rows = rows.map(|(name, Rmse { map, last_step })| {
        cells![name, map, last_step, (last_step > 0.0).then_some(map / last_step)]
    });
    let count = counted(one_step.rows.len(), "held-out row");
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

fn edges(result: &LearnResult) -> Vec<Block> {
    // A further lag only completes the edges from changes.
    let edges = result.edges().into_iter().filter(|edge| edge.lag <= result.setup.order);
    let (loops, mut between): (Vec<_>, Vec<_>) = edges.partition(|edge| edge.from == edge.to);
    let is_as_tested = result.learned.held_out.is_some() && !result.learned.is_refitted;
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
    table.columns.truncate(4 + usize::from(!result.learned.fit.confidence.is_empty()));
    table.columns.retain(|column| column.name != "Lag" || result.setup.order > 1);
    let mut blocks = vec![Block::Heading(heading), Block::Table(table)];
    let further = "An edge between columns that wander acts by its cause's change: the map has its opposite one lag later.";
    blocks.extend(
        (result.learned.fit.map.lags().len() > result.setup.order)
            .then(|| Block::Text(further.into())),
    );
    blocks
}
