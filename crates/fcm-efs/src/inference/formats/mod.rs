//! Other tools' formats for rule bases.

mod draft;
mod fcl;
mod fcl_text;
mod fis;
mod fis_export;
mod fll;
mod fll_export;
mod names;
mod portable;

use std::fmt;
use std::str::FromStr;

use super::{ParseError, RuleBase, parse};

/// A text form of rule bases. `parse` tells them apart by their content.
///
/// ```
/// use fcm_efs::inference::{RuleBase, RuleFormat};
///
/// let rules: RuleBase = "input x\n low: falling 0 4\noutput y\nIF x is low THEN y = 1 + x".parse()?;
/// let again: RuleBase = rules.export(RuleFormat::Fll)?.text.parse()?;
/// assert_eq!(again.infer(&[2.0])?, [Some(3.0)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RuleFormat {
    /// Our own, which holds any rule base.
    #[default]
    Native,
    /// MATLAB's and Octave's.
    Fis,
    /// The Fuzzy Control Language of IEC 61131-7. It is only read.
    Fcl,
    /// The FuzzyLite Language.
    Fll,
}

/// A rule base in some format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The file's text.
    pub text: String,
    /// The cases in which the file answers otherwise.
    pub losses: Vec<RuleLoss>,
}

/// A case for which a format has no words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message explains it")]
pub enum RuleLoss {
    #[error("an input is blank")]
    Blanks,
    #[error("a value lies outside its range")]
    Clamps,
    #[error("no rule fires")]
    Fallbacks,
}

/// What a format cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{format} cannot hold {what}")]
pub struct ExportError {
    /// The format.
    pub format: RuleFormat,
    /// Such as `classes`.
    pub what: String,
}

impl RuleFormat {
    /// The one that files with this ending have, in any letter case.
    pub fn of_extension(extension: &str) -> Self {
        let known = [Self::Fis, Self::Fcl, Self::Fll];
        known
            .into_iter()
            .find(|format| format.to_string().eq_ignore_ascii_case(extension))
            .unwrap_or_default()
    }

    /// The one that a text begins as.
    pub fn of_text(text: &str) -> Self {
        let lines = text.split(['\n', '\r']).map(str::trim);
        let first =
            lines.into_iter().find(|line| !line.is_empty() && !line.starts_with(['#', '%']));
        let first: String =
            first.unwrap_or_default().chars().take(30).flat_map(char::to_lowercase).collect();
        let key = first.split_once(':').map(|(key, _)| key.trim());
        match () {
            () if first.starts_with('[') => Self::Fis,
            () if ["function_block", "//", "/*", "(*", "var_input"]
                .iter()
                .any(|start| first.starts_with(start)) =>
            {
                Self::Fcl
            }
            () if matches!(
                key,
                Some("engine" | "inputvariable" | "outputvariable" | "ruleblock")
            ) =>
            {
                Self::Fll
            }
            () => Self::Native,
        }
    }
}

impl fmt::Display for RuleFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Native => "fcm's rule format",
            Self::Fis => "FIS",
            Self::Fcl => "FCL",
            Self::Fll => "FLL",
        })
    }
}

impl FromStr for RuleBase {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        match RuleFormat::of_text(&text) {
            _ if text.trim_start().starts_with('<') => Err(ParseError::Whole(
                "this is XML; FML is not supported, so save the rules as FIS, FCL or FLL".into(),
            )),
            RuleFormat::Native => parse::read(&text),
            RuleFormat::Fis => fis::read(&text),
            RuleFormat::Fcl => fcl::read(&text),
            RuleFormat::Fll => fll::read(&text),
        }
    }
}

impl RuleBase {
    /// Its text in a format. It panics on a rule base that fails its [`check`](Self::check).
    ///
    /// # Errors
    /// If the format cannot hold it.
    pub fn export(&self, format: RuleFormat) -> Result<Export, ExportError> {
        let text = match format {
            // Other tools' files may hold only sets, but ours would not be read again.
            RuleFormat::Native if self.inputs.is_empty() || self.rules.is_empty() => {
                Err("a rule base that has no input or no rule".into())
            }
            RuleFormat::Native => return Ok(Export { text: self.to_string(), losses: Vec::new() }),
            RuleFormat::Fis => portable::of(self).and_then(fis_export::write),
            RuleFormat::Fll => portable::of(self).and_then(fll_export::write),
            RuleFormat::Fcl => Err("what fcm writes, since fcm only reads that format".into()),
        };
        let text = text.map_err(|what| ExportError { format, what })?;
        Ok(Export { text, losses: portable::losses(self, format) })
    }
}
