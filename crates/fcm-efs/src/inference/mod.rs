//! Fuzzy sets, and rule bases of the Mamdani, Takagi-Sugeno and AnYa kinds (the review's Eqs. 1 to 13).
//! `parse` reads our own text form and the [other tools' formats](RuleFormat).
//!
//! ```
//! use fcm_efs::inference::RuleBase;
//!
//! let rules: RuleBase = "
//!     input Temperature
//!       cold: falling 10 20
//!       warm: rising 10 20
//!     output Heating
//!     IF Temperature is cold THEN Heating = 30 - Temperature
//!     IF Temperature is warm THEN Heating = 0
//! ".parse()?;
//! assert_eq!(rules.infer(&[15.0])?, [Some(7.5)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod base;
mod builder;
mod clause;
mod evaluation;
mod formats;
mod formula;
mod interpolation;
mod operators;
mod outline;
mod parse;
mod rule;
mod sentence;
mod set;
mod tokens;
mod variable;
mod words;
mod write;

pub use base::RuleBase;
pub(crate) use builder::MOST_OUTPUT_SETS;
pub use builder::ParseError;
pub use clause::{Clause, Hedge, MOST_DEPTH, Side, Statement};
pub use evaluation::{Answer, CheckedRules};
pub use formats::{Export, ExportError, RuleFormat, RuleLoss};
pub use formula::Formula;
pub use operators::{Aggregation, Combination, Defuzzifier, Operators, OwnOperators, TNorm};
pub use rule::{Conclusion, Condition, FuzzyRule, Premise, Prototype};
pub use set::FuzzySet;
pub use variable::{DateSource, Fallback, Indicator, Variable};
pub(crate) use words::{MOST_TERMS, partition};
pub(crate) use write::short_number;
