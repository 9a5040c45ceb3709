//! The learners. Each has its settings, an [`OnlineMethod`](crate::OnlineMethod) that starts its model.
//!
//! They take their data as it is. [`Scaled`](crate::Scaled) and [`Method`](crate::Method) scale it.

mod almmo;
mod almmo0;
mod efunn;
mod fixed;
mod fwadaboost;
mod layered;
mod linear;
mod meefis;
mod prototypes;
mod pso_almmo;
mod refitted;
mod s3ofis;
mod safl;
mod sasyno;
pub(crate) mod selection;
mod shares;
mod short_rules;
mod sofis;

pub use almmo::{Almmo, AlmmoModel, CloudDensity};
pub use almmo0::{Almmo0, Almmo0Model};
pub use efunn::{Efunn, EfunnModel};
pub use fixed::FixedRules;
pub use fwadaboost::{FwAdaBoost, FwAdaBoostModel};
pub use layered::{Layered, LayeredModel};
pub use linear::{Linear, LinearModel};
pub use meefis::{Meefis, MeefisModel};
pub use pso_almmo::PsoAlmmo;
pub use refitted::{OfflineMethod, Refitted};
pub use s3ofis::{S3ofis, S3ofisModel};
pub use safl::{Safl, SaflModel};
pub use sasyno::{Oversampled, Sasyno};
pub use short_rules::{ShortRules, ShortRulesModel};
pub use sofis::{Sofis, SofisModel};
