//! Fuzzy sets, and rule bases of the Mamdani, Takagi-Sugeno and AnYa kinds (the review's Eqs. 1 to 13).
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
mod operators;
mod parse;
mod rule;
mod set;
mod tokens;
mod words;
mod write;

pub use base::{CheckedRules, DateSource, Operators, RuleBase, Variable};
pub use operators::{Aggregation, Combination, Defuzzifier, TNorm};
pub use parse::ParseError;
pub use rule::{Conclusion, Condition, FuzzyRule, Premise, Prototype};
pub use set::FuzzySet;
pub(crate) use words::{MOST_TERMS, partition};
pub(crate) use write::short_number;
