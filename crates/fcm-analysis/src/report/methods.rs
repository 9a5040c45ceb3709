//! A report's account of how it was made.

use fcm_plot::Block;
use fcm_plot::numbers::counted;
use serde::{Deserialize, Serialize};

use super::StudyReport;
use crate::Disclosure;

/// Where a report comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Provenance {
    /// The program and its version.
    pub program: String,
    /// What it read. Files are often named after people, so an anonymous report does not list them.
    pub inputs: Vec<InputFile>,
    /// One SHA-256 for all of them, which it gives instead.
    pub checksum: String,
    /// What was assumed in reading that. An anonymous report only counts these.
    pub notes: Vec<String>,
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    /// Without its folders.
    pub name: String,
    /// In hexadecimal.
    pub sha256: String,
}

impl StudyReport<'_> {
    pub(super) fn methods(&self, has_comparison: bool) -> Vec<Block> {
        let Self { panel, settings, scenarios, uncertainty, provenance, disclosure, .. } = *self;
        let (program, spec, seed) =
            (&provenance.program, settings.spec(), settings.conventions.seed);
        let mut text =
            format!("Made with {program}. The maps ran with {spec}; the seed is {seed}.");
        if panel.people().len() > 1 {
            let weights = panel.pooling_in_words(uncertainty.pooling, disclosure);
            text += &format!(" Concepts were matched by name, and the weights are {weights}.");
            text += " Similarity is the cosine of two maps' weights.";
        }
        if !panel.is_crisp() {
            text += " Weights that are ranges count as their centres, \
                     and are drawn within their ranges for the intervals.";
        }
        if !scenarios.is_empty() && uncertainty.caveat(panel).is_none() {
            text += &format!(" The results have {}.", uncertainty.in_words(panel));
            if uncertainty.varies_people {
                text += " These are percentile intervals, widened for the panel's size and for skew. They are for \
                         the result of everyone whom the panel stands for, not for one person's.";
            }
        }
        if has_comparison {
            text += &format!(
                " Groups were compared by shuffling whole people among them {} times. Each p is corrected by the \
                 largest statistic of its kind in each shuffle. Scenario results were tested on people's own maps.",
                self.permutations
            );
        }
        text += " An edge's influence is what the result loses without it. A loop's gain is the product of its weights.";
        [Block::Text(text)].into_iter().chain(self.inputs()).collect()
    }

    fn inputs(&self) -> Vec<Block> {
        let Provenance { inputs, checksum, notes, .. } = self.provenance;
        let files = Block::table(
            &["Input", "SHA-256"],
            0..0,
            inputs.iter().map(|input| [&input.name, &input.sha256]),
        );
        if self.disclosure == Disclosure::Named {
            return vec![
                Block::table(&["Notes on the inputs"], 0..0, notes.iter().map(|note| [note])),
                files,
            ];
        }
        let left_out = format!(
            "Notes on the inputs can name people, so {} left out.",
            match notes.len() {
                1 => "one is".into(),
                count => format!("{count} are"),
            }
        );
        let source = format!(
            "It was made from {}, with the SHA-256 {checksum}.",
            counted(inputs.len(), "file")
        );
        let mut blocks = vec![match self.panel.people().len() {
            1 => files,
            2 => Block::Text(format!(
                "This report names nobody, but each of the two can work out the other's map. {source}"
            )),
            _ => Block::Text(format!(
                "This report names nobody, and describes no group of fewer than three. {source}"
            )),
        }];
        blocks.extend((!notes.is_empty()).then_some(Block::Text(left_out)));
        blocks
    }
}
