//! The settings of the review's systems. Each has the mechanisms that the review describes for it; the thresholds are
//! ours. Widths and distances are in [units](super::Unit) of about one deviation.
//!
//! ```
//! use fcm_efs::Method;
//! use fcm_efs::evolving::named::Denfis;
//!
//! let model = Method::new(Denfis { max_radius: 0.2, ..Denfis::default() }).regressor(4, 1)?;
//! # Ok::<(), fcm_efs::Error>(())
//! ```

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::criteria::*;
use super::{
    Consequents, Inheritance, Movement, Premises, Reduction, System, SystemSettings, Width, Winner,
};

const GRACE: f64 = 200.0;
/// A Gaussian's firing at one width in each of two inputs, which the papers call the one-sigma condition.
const CLOSE: f64 = 0.368;

/// For a family of systems, their list. For each: its settings with their defaults, the parts that those make, and a constructor on [`System`].
/// Every threshold is a number above 0, and every count a whole one. Each is in scope by its name among the parts.
macro_rules! named_systems {
    ($family:ident; $(
        $(#[doc = $about:literal])*
        $settings:ident, $constructor:ident, max_rules = $max_rules:literal $(, forgetting = $forgetting:literal)? {
            $($(#[$attribute:meta])* $threshold:ident = $default:expr,)*
        } $(counts {
            $($(#[$count_attribute:meta])* $count:ident = $count_default:expr,)*
        })? => { $($part:ident: $value:expr,)* }
    )*) => {
        $(
            $(#[doc = $about])*
            #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
            pub struct $settings {
                $(
                    $(#[$attribute])*
                    #[schemars(extend("exclusiveMinimum" = 0))]
                    pub $threshold: f64,
                )*
                $($(
                    $(#[$count_attribute])*
                    #[schemars(range(min = 1, max = 100_000))]
                    pub $count: usize,
                )*)?
                /// The most rules. At the cap, a sample that would make one is treated as any other.
                #[schemars(range(min = 1, max = 100_000))]
                pub max_rules: usize,
                /// The weight of each sample beside the next, where RLS fits the consequents. 1 forgets nothing.
                #[schemars(range(min = 0.5, max = 1))]
                pub forgetting: f64,
            }

            impl Default for $settings {
                fn default() -> Self {
                    Self {
                        $($threshold: $default,)*
                        $($($count: $count_default,)*)?
                        max_rules: $max_rules,
                        forgetting: [$($forgetting,)? 1.0][0],
                    }
                }
            }

            impl SystemSettings for $settings {
                fn system(&self) -> System {
                    let Self { $($threshold,)* $($($count,)*)? max_rules, forgetting } = *self;
                    let name = stringify!($constructor).replace('_', "-");
                    System { name, max_rules, forgetting, $($part: $value,)* ..System::default() }
                }
            }
        )*

        pub(super) const $family: &[fn() -> System] = &[$(System::$constructor),*];

        impl System {
            $(
                $(#[doc = $about])*
                pub fn $constructor() -> Self {
                    $settings::default().system()
                }
            )*
        }
    };
}

mod by_contribution;
mod by_density;
mod by_distance;
mod by_error;
mod by_firing;

pub use by_contribution::*;
pub use by_density::*;
pub use by_distance::*;
pub use by_error::*;
pub use by_firing::*;

impl System {
    /// The built-in systems, with their default settings.
    pub fn all() -> Vec<Self> {
        let families = [BY_DENSITY, BY_DISTANCE, BY_ERROR, BY_FIRING, BY_CONTRIBUTION];
        families.into_iter().flatten().map(|system| system()).collect()
    }
}

fn both(first: impl Criterion + 'static, second: impl Criterion + 'static) -> Arc<dyn Criterion> {
    Arc::new(All(vec![Arc::new(first), Arc::new(second)]))
}

fn all_three(
    first: impl Criterion + 'static,
    second: impl Criterion + 'static,
    third: impl Criterion + 'static,
) -> Arc<dyn Criterion> {
    Arc::new(All(vec![Arc::new(first), Arc::new(second), Arc::new(third)]))
}

fn either(first: OnSample, second: OnSample) -> Any {
    Any(vec![Arc::new(first), Arc::new(second)])
}
