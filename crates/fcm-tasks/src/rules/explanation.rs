//! A fuzzy system's rules, and which of them fire on a row.

use fcm_efs::inference::{Export, RuleBase, RuleFormat};
use fcm_plot::numbers::{fixed, significant};
use fcm_plot::{Block, Cell, ResultTable, cells};
use serde::Serialize;

use crate::{Context, ErrorKind, NoteKind, Result};

/// The most rules that people are shown at once.
pub const MOST_SHOWN: usize = 50;
/// The digits of the numbers in those rules.
pub const DIGITS_SHOWN: usize = 4;
/// The most rules that are shown for one row.
const MOST_FIRED: usize = 3;

/// The rules of a model or of a rule base.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleListing {
    /// The name of the model that learned them, if one did.
    pub model: Option<String>,
    /// Each in words, with every digit.
    pub rules: Vec<String>,
    /// The same as data.
    pub rule_base: RuleBase,
    /// Whether they alone give the model's predictions. If not, their premises are outlines.
    #[serde(skip)]
    pub is_exact: bool,
}

/// The rules that fire on some rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Firings {
    /// Each rule in words.
    pub rules: Vec<String>,
    /// The rows.
    pub rows: Vec<RowFiring>,
}

/// What the rules make of one row.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RowFiring {
    /// Its number among the records, from 1.
    pub row: usize,
    /// A class, or a value for each output. Empty where there is none.
    pub prediction: Vec<Cell>,
    /// Each class's probability, if the model has those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub probabilities: Vec<f64>,
    /// Each rule's weight. There are none if the row could not be used.
    pub weights: Vec<f64>,
}

impl RuleListing {
    /// Puts rules into words. They must pass their [`check`](RuleBase::check).
    pub fn new(model: Option<&str>, rule_base: RuleBase, is_exact: bool) -> Self {
        let rules = rule_base.rules.iter().map(|rule| rule_base.sentence(rule, None)).collect();
        Self { model: model.map(Into::into), rules, rule_base, is_exact }
    }

    /// The text of a rule file that predicts as the model does. A note names any case in which it would not.
    ///
    /// # Errors
    /// If the rules are only outlines, or the format cannot hold them.
    pub fn export(&self, format: RuleFormat, context: &mut Context<'_>) -> Result<String> {
        match &self.model {
            Some(model) if !self.is_exact => {
                Err(ErrorKind::InexactRules { model: model.clone() }.into())
            }
            _ => export(&self.rule_base, format, context),
        }
    }

    /// The rule base, with only the [`MOST_SHOWN`] rules that won most rows if it has more.
    pub fn abridged(&self) -> RuleBase {
        let mut base = self.rule_base.clone();
        if base.rules.len() > MOST_SHOWN {
            base.rules.sort_by_key(|rule| std::cmp::Reverse(rule.support));
            base.rules.truncate(MOST_SHOWN);
        }
        base
    }

    /// Each rule's number, the rows that it has won, and its words.
    pub fn table(&self) -> ResultTable {
        let rules = (1_usize..).zip(&self.rule_base.rules).zip(&self.rules);
        let rows = rules.map(|((number, rule), text)| cells![number, rule.support, text]);
        ResultTable::from_rows(["rule", "rows", "text"], rows)
    }
}

pub(crate) fn export(
    base: &RuleBase,
    format: RuleFormat,
    context: &mut Context<'_>,
) -> Result<String> {
    let Export { text, losses } = base.export(format).map_err(ErrorKind::from)?;
    losses.into_iter().for_each(|loss| context.note(NoteKind::ExportLoss(format, loss)));
    Ok(text)
}

impl Firings {
    /// For people: each row's prediction, and the strongest of the `listing`'s rules on it.
    pub fn blocks(&self, listing: &RuleListing) -> Vec<Block> {
        let word = |cell: &Cell| match cell {
            Cell::Number(number) => significant(*number),
            Cell::Text(class) => class.clone(),
            _ => "none".into(),
        };
        let (base, mut lines) = (&listing.rule_base, Vec::new());
        for firing in &self.rows {
            let prediction: Vec<_> = firing.prediction.iter().map(word).collect();
            lines.push(format!("Row {}: {}", firing.row, prediction.join(", ")));
            for rule in firing.fired().into_iter().take(MOST_FIRED) {
                let sentence = base.sentence(&base.rules[rule], Some(DIGITS_SHOWN));
                lines.push(format!("  {}  {sentence}", fixed(firing.weights[rule], 3, "")));
            }
        }
        lines.into_iter().map(Block::Text).collect()
    }

    /// A line for each rule that fires on each row, the strongest first.
    pub fn table(&self) -> ResultTable {
        let lines = self.rows.iter().flat_map(|firing| {
            firing
                .fired()
                .into_iter()
                .map(|rule| cells![firing.row, rule + 1, firing.weights[rule]])
        });
        ResultTable::from_rows(["row", "rule", "weight"], lines)
    }
}

impl RowFiring {
    /// The indices of the rules that fire, the strongest first.
    pub fn fired(&self) -> Vec<usize> {
        let mut rules: Vec<_> =
            (0..self.weights.len()).filter(|&rule| self.weights[rule] > 0.0).collect();
        rules.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        rules
    }
}
