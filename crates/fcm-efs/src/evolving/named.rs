//! The settings of the review's systems. Each has the mechanisms that the review describes for it; the thresholds are
//! ours.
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
use super::{Consequents, Movement, Premises, Reduction, System, SystemSettings, Width};

const GRACE: f64 = 200.0;
/// A Gaussian's firing at one width in each of two inputs, which the papers call the one-sigma condition.
const CLOSE: f64 = 0.368;

/// For each system: its settings with their defaults, the parts that those make, and a constructor on [`System`].
/// Every threshold is a number above 0, and is in scope by its name among the parts.
macro_rules! named_systems {
    ($(
        $(#[doc = $about:literal])*
        $settings:ident, $constructor:ident, max_rules = $max_rules:literal {
            $($(#[$attribute:meta])* $threshold:ident = $default:expr,)*
        } => { $($part:ident: $value:expr,)* }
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
                /// The most rules. At the cap, a sample that would make one is treated as any other.
                #[schemars(range(min = 1, max = 100_000))]
                pub max_rules: usize,
                /// The weight of each sample beside the next, where RLS fits the consequents. 1 forgets nothing.
                #[schemars(range(min = 0.5, max = 1))]
                pub forgetting: f64,
            }

            impl Default for $settings {
                fn default() -> Self {
                    Self { $($threshold: $default,)* max_rules: $max_rules, forgetting: 1.0 }
                }
            }

            impl SystemSettings for $settings {
                fn system(&self) -> System {
                    let Self { $($threshold,)* max_rules, forgetting } = *self;
                    let name = stringify!($constructor).replace('_', "-");
                    System { name, max_rules, forgetting, $($part: $value,)* ..System::default() }
                }
            }
        )*

        impl System {
            /// The built-in systems, with their default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$constructor()),*]
            }

            $(
                $(#[doc = $about])*
                pub fn $constructor() -> Self {
                    $settings::default().system()
                }
            )*
        }
    };
}

named_systems! {
    /// eTS (Angelov and Filev, 2004): a sample with the highest potential becomes a focal point, or replaces a near
    /// one. The radius is 0.3 of the range. Potentials come from the running mean and scatter, which gives the
    /// values of the paper's recursion.
    Ets, ets, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 1.2 / 8_f64.sqrt(),
        /// The radius within which a sample of higher potential replaces a focal point.
        replacing_radius = 1.2,
    } => {
        width: Width::Fixed(width),
        movement: Movement::None,
        adding: Arc::new(Potential),
        replacing: Some(Arc::new(PotentialGain(replacing_radius))),
    }

    /// Simpl_eTS (Angelov and Filev, 2005): scatter in place of potential, Cauchy sets, and pruning below 1% of the
    /// samples.
    ///
    /// Only a more central sample replaces a near focal point, since one would otherwise follow a smooth series for
    /// ever. The 1% counts from a rule's birth, after a grace period.
    SimplEts, simpl_ets, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.4,
        /// A sample within this distance of a focal point takes its place.
        distance = 0.4,
        /// A rule goes when it has won less than this share of the samples in its life.
        least_population = 0.01,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Cauchy,
        movement: Movement::None,
        adding: both(Density { is_joint: true }, either(Potential, JointDistance(distance))),
        replacing: Some(Arc::new(Not(JointDistance(distance)))),
        pruning: Some(both(Mature(grace), Population(least_population))),
    }

    /// Simpl_eTS+ (Angelov, 2011): adds by the distance from the global mean, replaces a rule that fires strongly,
    /// learns its spreads, prunes by utility, and selects inputs for each rule. It replaces as
    /// [`SimplEts`] does.
    SimplEtsPlus, simpl_ets_plus, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.5,
        /// A sample that fires a rule this strongly takes its place, and makes no new one.
        closeness = CLOSE,
        /// A rule goes when its mean share of the firing is below this.
        least_utility = 0.01,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        movement: Movement::Spread,
        adding: both(Density { is_joint: true }, either(Potential, Firing(closeness))),
        replacing: Some(Arc::new(Not(Firing(closeness)))),
        pruning: Some(both(Mature(grace), Utility(least_utility))),
        reduction: Reduction::PerRule,
    }

    /// eClass0 (Angelov and Zhou, 2008): [`Eclass1`] for each class alone, where the strongest rule names
    /// the class.
    Eclass0, eclass0, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.5,
        /// A sample that fires a rule this strongly takes its place, and makes no new one.
        closeness = CLOSE,
        /// A rule goes when its age is so many deviations above the rules' mean.
        age = 1.0,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        movement: Movement::Spread,
        adding: Arc::new(Potential),
        replacing: Some(Arc::new(Not(Firing(closeness)))),
        pruning: Some(both(Mature(grace), Age(age))),
        consequents: Consequents::Classes,
        is_first_order: false,
    }

    /// eClass1 (Angelov and Zhou, 2008): adds by potential, replaces a rule that fires strongly, and prunes by age. Its
    /// distance is Euclidean, where the paper also has the cosine.
    Eclass1, eclass1, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.5,
        /// A sample that fires a rule this strongly takes its place, and makes no new one.
        closeness = CLOSE,
        /// A rule goes when its age is so many deviations above the rules' mean.
        age = 1.0,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        movement: Movement::Spread,
        adding: Arc::new(Potential),
        replacing: Some(Arc::new(Not(Firing(closeness)))),
        pruning: Some(both(Mature(grace), Age(age))),
    }

    /// DENFIS (Kasabov and Song, 2002): the evolving clustering method with a threshold of a tenth of the range, and
    /// triangular sets. Every rule that fires takes part, where the paper takes a fixed number of the nearest.
    Denfis, denfis, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 1.2,
        /// A sample makes a rule if no ball could hold it within this radius.
        max_radius = 0.4,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Triangular,
        movement: Movement::Enclosing,
        adding: Arc::new(Reach(max_radius)),
    }

    /// FLEXFIS (Lughofer, 2008 and 2011): adds by a vigilance of 0.3·√(d/2) of the range in the joint space of d axes,
    /// and merges by overlap. A centre moves to its samples' mean, where the paper takes half that step.
    Flexfis, flexfis, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.5,
        /// A sample makes a rule if, with its targets, it is further than this from every centre.
        vigilance = 1.2 / 2_f64.sqrt(),
        /// Rules merge when their sets overlap by more than this, where 1 is equal.
        overlap = 0.95,
    } => {
        width: Width::Fixed(width),
        adding: Arc::new(JointDistance(vigilance)),
        merging: Some(Arc::new(Overlap(overlap))),
    }

    /// GS-EFS (Lughofer and others, 2015 and 2018): ellipsoids with a vigilance of their own, merging and splitting.
    /// Merging needs both overlap and like hyperplanes, where the review says either. A split is along an input.
    GsEfs, gs_efs, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.35,
        /// A sample makes a rule if it is more than so many widths from every rule.
        vigilance = 1.8,
        /// Rules merge only if one's centre lies within so many widths of the other's.
        compatibility = 0.7,
        /// Rules merge only if their hyperplanes meet at less than so many degrees.
        angle = 30.0,
        /// A rule splits when its support and error are so many deviations above the rules' means.
        splitting = 1.0,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Ellipsoid,
        adding: Arc::new(Vigilance(vigilance)),
        merging: Some(both(Compatible(compatibility), Angle(angle))),
        splitting: Some(both(Mature(grace), Unfit(splitting))),
    }

    /// eMG (Lemos, Caminhas and Gomide, 2011): participatory learning, which adds a rule only when samples keep falling
    /// outside the winner. Merged rules get the covariance of their mixture, where the paper starts afresh.
    Emg, emg, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.35,
        /// How far a centre moves towards a sample that fits it.
        #[schemars(extend("exclusiveMaximum" = 1))]
        rate = 0.01,
        /// Rules merge only if one's centre lies within so many widths of the other's.
        compatibility = 1.0,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Ellipsoid,
        movement: Movement::Participatory(rate),
        adding: both(Aroused, Outside),
        merging: Some(Arc::new(Compatible(compatibility))),
    }

    /// SAFIS (Rong and others, 2006): constant consequents, added and pruned by their statistical contribution, and a
    /// Kalman filter on the winner. The filter is decoupled, and the distance threshold does not decay.
    Safis, safis, max_rules = 100 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.4,
        /// A sample makes a rule only if it is further than this from every centre.
        distance = 0.4,
        /// A sample makes a rule only if that would contribute more than this.
        least_contribution = 0.002,
        /// A rule goes when its statistical contribution is below this.
        least_influence = 0.0002,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
        /// The variance of the random step that the Kalman filter allows each parameter.
        #[schemars(range(max = 1))]
        process_noise = 1e-4,
    } => {
        width: Width::Reach(width),
        premises: Premises::Cloud,
        movement: Movement::None,
        adding: both(Distance(distance), Contribution(least_contribution)),
        pruning: Some(both(Mature(grace), Influence(least_influence))),
        consequents: Consequents::Kalman(process_noise),
        is_first_order: false,
    }

    /// PANFIS (Pratama and others, 2014): ellipsoids, added and pruned by their statistical contribution and merged by
    /// their sets' similarity, with one global RLS. Centres follow their samples' mean, where the paper has a
    /// self-organising map.
    Panfis, panfis, max_rules = 30 {
        /// The width of a new rule, in deviations.
        width = 0.5,
        /// A sample makes a rule only if that would contribute more than this.
        least_contribution = 0.3,
        /// Rules merge when their sets overlap by more than this, where 1 is equal.
        overlap = 0.9,
        /// A rule goes when its statistical contribution is below this.
        least_influence = 0.0002,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Ellipsoid,
        adding: Arc::new(Contribution(least_contribution)),
        merging: Some(Arc::new(Overlap(overlap))),
        pruning: Some(both(Mature(grace), Influence(least_influence))),
        consequents: Consequents::Global,
    }

    /// CEFNS (Bao and others, 2018): adds a rule for a far sample whose error is no outlier, and weighs samples by
    /// correntropy. Both are measured in usual errors, where the paper has fixed widths.
    Cefns, cefns, max_rules = 100 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.35,
        /// A sample makes a rule only if it is further than this from every centre.
        distance = 0.6,
        /// A sample with an error of more than so many usual ones makes no rule.
        outlier = 5.0,
        /// The width of the correntropy's kernel, in usual errors.
        kernel_width = 3.0,
    } => {
        width: Width::Reach(width),
        premises: Premises::Cloud,
        movement: Movement::None,
        adding: both(Distance(distance), Not(Error(outlier))),
        consequents: Consequents::Correntropy(kernel_width),
    }

    /// SOFMLS (Rubio, 2009): constant consequents, added when no rule fires enough and pruned by population. The winner's
    /// parameters follow our Kalman filter, in place of the paper's modified least squares.
    Sofmls, sofmls, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.4,
        /// A sample makes a rule if none fires this strongly.
        least_firing = 0.02,
        /// A rule goes when it has won less than this share of the samples in its life.
        least_population = 0.002,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
        /// The variance of the random step that the Kalman filter allows each parameter.
        #[schemars(range(max = 1))]
        process_noise = 1e-4,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Cloud,
        movement: Movement::None,
        adding: Arc::new(Firing(least_firing)),
        pruning: Some(both(Mature(grace), Population(least_population))),
        consequents: Consequents::Kalman(process_noise),
        is_first_order: false,
    }

    /// PALM (Ferdaus and others, 2019), of type 1: rules fire by their hyperplanes, and are merged by those hyperplanes'
    /// angle and proximity.
    ///
    /// Coherence is the distance from a hyperplane, where the paper has an index of compression. The paper's firing uses
    /// the target; see [`Premises::Hyperplane`]. That needs centres, so a new rule must also lie apart from the others.
    Palm, palm, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.5,
        /// A sample makes a rule only if it is further than this from every centre.
        distance = 0.6,
        /// A sample makes a rule only if it is further than this from every hyperplane.
        incoherence = 0.01,
        /// Rules merge only if their hyperplanes meet at less than so many degrees.
        angle = 3.0,
        /// Rules merge only if their hyperplanes are nearer than this at both centres.
        proximity = 0.03,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Hyperplane,
        adding: both(Distance(distance), Incoherence(incoherence)),
        merging: Some(Arc::new(All(vec![
            Arc::new(Mature(grace)),
            Arc::new(Angle(angle)),
            Arc::new(Proximity(proximity)),
        ]))),
    }

    /// JECFS (Huang and others, 2021): data clouds that are added as in ALMMo and never removed, on compressed inputs.
    /// All rules share one projection, and the clouds are Gaussian.
    Jecfs, jecfs, max_rules = 100 {
        /// The width of a new rule, in deviations.
        width = 0.5,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Cloud,
        adding: Arc::new(Density { is_joint: false }),
        reduction: Reduction::Projection(0),
    }
}

fn both(first: impl Criterion + 'static, second: impl Criterion + 'static) -> Arc<dyn Criterion> {
    Arc::new(All(vec![Arc::new(first), Arc::new(second)]))
}

fn either(first: OnSample, second: OnSample) -> Any {
    Any(vec![Arc::new(first), Arc::new(second)])
}
