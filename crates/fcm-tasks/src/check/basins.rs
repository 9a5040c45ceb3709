//! Every attractor of a discrete map: when they are sought, and how they are shown.

use fcm_core::{Map, Settings};
use fcm_plot::numbers::{counted, fixed};
use fcm_plot::{Bar, BarChart, Block, Caption, Cell, Panel, ResultTable, Style, cells};
use fcm_theory::{Basin, Basins, Unlisted};
use serde::{Serialize, Serializer};

use super::tables::kind;
use super::{CheckRequest, Convergence};
use crate::figure::MOST_ROWS;
use crate::present::decimals;
use crate::{About, Context, ErrorKind, NoteKind, Result};

/// The most states that people are shown.
const MOST_SHOWN: usize = 100;
/// The rows in one piece of a table. There can be millions in all.
const PIECE: usize = 4096;

/// One state of an attractor.
pub(super) struct Row<'a> {
    /// The attractor's, from 1.
    number: usize,
    basin: Basin<'a>,
    step: usize,
    state: Vec<f64>,
}

/// Serialises one state at a time.
pub(super) struct BasinRecords<'a>(pub(super) &'a Basins);

#[derive(Serialize)]
struct BasinRecord<'a> {
    outcome: &'static str,
    period: Option<usize>,
    size: usize,
    share: f64,
    #[serde(serialize_with = "serialize_states")]
    states: Basin<'a>,
}

impl CheckRequest {
    pub(super) fn find_basins(
        &self,
        map: &Map,
        settings: &Settings,
        clamps: &[(usize, f64)],
        context: &mut Context<'_>,
    ) -> Result<Option<Basins>> {
        if self.sample && !self.basins {
            return Ok(None);
        }
        // Under the other discrete activations, a map of any size gets a verdict.
        let is_k_valued = settings.activation.named().name == "k-valued";
        match fcm_theory::find_basins(map, settings, clamps) {
            Ok(basins) => Ok(Some(basins)),
            Err(Unlisted::Map(error)) => Err(error).about("map"),
            Err(why)
                if self.basins
                    || (is_k_valued && matches!(why, Unlisted::TooManyStates { .. })) =>
            {
                Err(ErrorKind::Unlisted(why)).about("map")
            }
            Err(Unlisted::Continuous) => Ok(None),
            Err(why) => {
                context.note(NoteKind::Sampled(why));
                Ok(None)
            }
        }
    }
}

impl Convergence {
    /// The [`table`](Self::table) in pieces, so that any number of attractors fits in memory.
    pub fn tables(&self) -> impl Iterator<Item = ResultTable> {
        let mut listed = self.listed_basins().map(|basins| rows(basins).peekable());
        let whole = listed.is_none().then(|| self.table());
        whole.into_iter().chain(std::iter::from_fn(move || {
            let rows = listed.as_mut()?;
            rows.peek()?;
            Some(self.basin_table(rows.take(PIECE)))
        }))
    }

    pub(super) fn listed_basins(&self) -> Option<&Basins> {
        self.basins.as_ref().filter(|_| self.lists_basins)
    }

    /// The basins, unless the verdict rests on a cycle under another a⁰ than theirs.
    pub(super) fn conclusive_basins(&self) -> Option<&Basins> {
        self.basins.as_ref().filter(|_| self.rests_on_basins)
    }

    pub(super) fn basin_table<'a>(&self, rows: impl Iterator<Item = Row<'a>>) -> ResultTable {
        let rows = rows.map(|Row { number, basin, step, state }| {
            cells![number, basin.period(), basin.size(), basin.share(), step]
                .into_iter()
                .chain(state.into_iter().map(Cell::from))
        });
        ResultTable::from_rows(
            self.headings(&["attractor", "period", "basin", "share", "step"]),
            rows,
        )
    }

    pub(super) fn basin_blocks(&self, basins: &Basins) -> Vec<Block> {
        let decimals = decimals(&self.map);
        let shown = rows(basins).take(MOST_SHOWN).map(|Row { number, basin, step, state }| {
            let leading = cells![number, kind(basin.outcome()), basin.size(), basin.share()];
            let values =
                state.into_iter().zip(&decimals).map(|(value, &decimals)| short(value, decimals));
            leading
                .into_iter()
                .map(move |cell| if step == 0 { cell } else { "".into() })
                .chain(values)
        });
        let styles = [Style::Figures, Style::Label, Style::Figures, Style::Percent(1)];
        let table =
            ResultTable::from_rows(self.headings(&["Attractor", "Kind", "Basin", "Share"]), shown)
                .styled(styles.into_iter().chain(vec![Style::Figures; self.map.size()]));
        let mut blocks = vec![Block::Table(table)];
        if basins.recurrent_states() > MOST_SHOWN {
            blocks.push(Block::Text(format!(
                "  These are the first {MOST_SHOWN} of the {} states on {}. The JSON has them all.",
                basins.recurrent_states(),
                counted(basins.iter().len(), "attractor")
            )));
        }
        blocks
    }

    fn headings<'a>(&'a self, leading: &[&'a str]) -> Vec<&'a str> {
        leading.iter().copied().chain(self.map.labels().iter().map(String::as_str)).collect()
    }
}

impl Serialize for BasinRecords<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(|basin| BasinRecord {
            outcome: basin.outcome().name(),
            period: basin.outcome().period(),
            size: basin.size(),
            share: basin.share(),
            states: basin,
        }))
    }
}

pub(super) fn rows(basins: &Basins) -> impl Iterator<Item = Row<'_>> {
    (1..).zip(basins.iter()).flat_map(|(number, basin)| {
        basin.states().enumerate().map(move |(step, state)| Row { number, basin, step, state })
    })
}

pub(super) fn chart(basins: &Basins, mut caption: Caption) -> BarChart {
    let count = basins.iter().len();
    caption.notes.extend(
        (count > MOST_ROWS)
            .then(|| format!("The {MOST_ROWS} largest of {count} basins are drawn.")),
    );
    let bar = |(number, basin): (usize, Basin<'_>)| {
        (format!("{number}: {}", kind(basin.outcome())), Bar::Value(basin.share()))
    };
    let (labels, bars) = (1..=MOST_ROWS).zip(basins.iter()).map(bar).unzip();
    let measure = format!("share of {}", counted(basins.states(), "state"));
    BarChart { caption, labels, panels: vec![Panel::new("", measure, bars)] }
}

/// Levels are mostly short numbers, which trailing zeros would hide.
fn short(value: f64, decimals: u32) -> Cell {
    let text = fixed(value, decimals, "");
    if decimals == 0 {
        text.into()
    } else {
        text.trim_end_matches('0').trim_end_matches('.').into()
    }
}

fn serialize_states<S: Serializer>(basin: &Basin<'_>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(basin.states())
}
