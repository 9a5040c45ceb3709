//! The review's systems. Each has the mechanisms that the review describes for it; the thresholds are ours.

use std::sync::Arc;

use super::criteria::{
    Age, All, Angle, Any, Aroused, Compatible, Contribution, Density, Distance, Error, Firing,
    Incoherence, Influence, JointDistance, Mature, Not, Outside, Overlap, Population, Potential,
    PotentialGain, Proximity, Reach, Unfit, Utility, Vigilance,
};
use super::{Consequents, Criterion, Movement, Premises, Reduction, System, Width};

/// A rule is judged only after so many samples.
const GRACE: Mature = Mature(200.0);
/// A Gaussian's firing at one width in each of two inputs, which the papers call the one-sigma condition.
const CLOSE: f64 = 0.368;

impl System {
    /// The built-in systems.
    pub fn all() -> [Self; 15] {
        [
            Self::ets(),
            Self::simpl_ets(),
            Self::simpl_ets_plus(),
            Self::eclass0(),
            Self::eclass1(),
            Self::denfis(),
            Self::flexfis(),
            Self::gs_efs(),
            Self::emg(),
            Self::safis(),
            Self::panfis(),
            Self::cefns(),
            Self::sofmls(),
            Self::palm(),
            Self::jecfs(),
        ]
    }

    /// The built-in system with this name, such as `gs-efs`.
    pub fn built_in(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|own| own.name == name)
    }

    /// eTS (Angelov and Filev, 2004): a sample with the highest potential becomes a focal point, or replaces a near
    /// one. The radius is 0.3 of the range. Potentials come from the running mean and scatter, which gives the
    /// values of the paper's recursion.
    pub fn ets() -> Self {
        Self {
            width: Width::Fixed(1.2 / 8_f64.sqrt()),
            movement: Movement::None,
            adding: Arc::new(Potential),
            replacing: Some(Arc::new(PotentialGain(1.2))),
            ..named("ets")
        }
    }

    /// Simpl_eTS (Angelov and Filev, 2005): scatter in place of potential, Cauchy sets, and pruning below 1% of the
    /// samples.
    ///
    /// Only a more central sample replaces a near focal point, since one would otherwise follow a smooth series for
    /// ever. The 1% counts from a rule's birth, after a grace period.
    pub fn simpl_ets() -> Self {
        Self {
            premises: Premises::Cauchy,
            width: Width::Fixed(0.4),
            movement: Movement::None,
            adding: both(
                Density { is_joint: true },
                Any(vec![Arc::new(Potential), Arc::new(JointDistance(0.4))]),
            ),
            replacing: Some(Arc::new(Not(JointDistance(0.4)))),
            pruning: Some(both(GRACE, Population(0.01))),
            ..named("simpl-ets")
        }
    }

    /// Simpl_eTS+ (Angelov, 2011): adds by the distance from the global mean, replaces a rule that fires strongly,
    /// learns its spreads, prunes by utility, and selects inputs for each rule. It replaces as
    /// [`simpl_ets`](Self::simpl_ets) does.
    pub fn simpl_ets_plus() -> Self {
        Self {
            movement: Movement::Spread,
            adding: both(
                Density { is_joint: true },
                Any(vec![Arc::new(Potential), Arc::new(Firing(CLOSE))]),
            ),
            replacing: Some(Arc::new(Not(Firing(CLOSE)))),
            pruning: Some(both(GRACE, Utility(0.01))),
            reduction: Reduction::PerRule,
            ..named("simpl-ets-plus")
        }
    }

    /// eClass0 (Angelov and Zhou, 2008): [`eclass1`](Self::eclass1) for each class alone, where the strongest rule names
    /// the class.
    pub fn eclass0() -> Self {
        Self {
            name: "eclass0".into(),
            consequents: Consequents::Classes,
            is_first_order: false,
            ..Self::eclass1()
        }
    }

    /// eClass1 (Angelov and Zhou, 2008): adds by potential, replaces a rule that fires strongly, and prunes by age. Its
    /// distance is Euclidean, where the paper also has the cosine.
    pub fn eclass1() -> Self {
        Self {
            movement: Movement::Spread,
            adding: Arc::new(Potential),
            replacing: Some(Arc::new(Not(Firing(CLOSE)))),
            pruning: Some(both(GRACE, Age(1.0))),
            ..named("eclass1")
        }
    }

    /// DENFIS (Kasabov and Song, 2002): the evolving clustering method with a threshold of a tenth of the range, and
    /// triangular sets. Every rule that fires takes part, where the paper takes a fixed number of the nearest.
    pub fn denfis() -> Self {
        Self {
            premises: Premises::Triangular,
            width: Width::Fixed(1.2),
            movement: Movement::Enclosing,
            adding: Arc::new(Reach(0.4)),
            ..named("denfis")
        }
    }

    /// FLEXFIS (Lughofer, 2008 and 2011): adds by a vigilance of 0.3·√(d/2) of the range in the joint space of d axes,
    /// and merges by overlap. A centre moves to its samples' mean, where the paper takes half that step.
    pub fn flexfis() -> Self {
        Self {
            adding: Arc::new(JointDistance(1.2 / 2_f64.sqrt())),
            merging: Some(Arc::new(Overlap(0.95))),
            ..named("flexfis")
        }
    }

    /// GS-EFS (Lughofer and others, 2015 and 2018): ellipsoids with a vigilance of their own, merging and splitting.
    /// Merging needs both overlap and like hyperplanes, where the review says either. A split is along an input.
    pub fn gs_efs() -> Self {
        Self {
            premises: Premises::Ellipsoid,
            width: Width::Fixed(0.35),
            adding: Arc::new(Vigilance(1.8)),
            merging: Some(both(Compatible(0.7), Angle(30.0))),
            splitting: Some(both(GRACE, Unfit(1.0))),
            ..named("gs-efs")
        }
    }

    /// eMG (Lemos, Caminhas and Gomide, 2011): participatory learning, which adds a rule only when samples keep falling
    /// outside the winner. Merged rules get the covariance of their mixture, where the paper starts afresh.
    pub fn emg() -> Self {
        Self {
            premises: Premises::Ellipsoid,
            width: Width::Fixed(0.35),
            movement: Movement::Participatory(0.01),
            adding: both(Aroused, Outside),
            merging: Some(Arc::new(Compatible(1.0))),
            ..named("emg")
        }
    }

    /// SAFIS (Rong and others, 2006): constant consequents, added and pruned by their statistical contribution, and a
    /// Kalman filter on the winner. The filter is decoupled, and the distance threshold does not decay.
    pub fn safis() -> Self {
        Self {
            premises: Premises::Cloud,
            width: Width::Reach(0.4),
            movement: Movement::None,
            adding: both(Distance(0.4), Contribution(0.002)),
            pruning: Some(both(GRACE, Influence(0.0002))),
            consequents: Consequents::Kalman(1e-4),
            is_first_order: false,
            ..named("safis")
        }
    }

    /// PANFIS (Pratama and others, 2014): ellipsoids, added and pruned by their statistical contribution and merged by
    /// their sets' similarity, with one global RLS. Centres follow their samples' mean, where the paper has a
    /// self-organising map.
    pub fn panfis() -> Self {
        Self {
            premises: Premises::Ellipsoid,
            adding: Arc::new(Contribution(0.3)),
            merging: Some(Arc::new(Overlap(0.9))),
            pruning: Some(both(GRACE, Influence(0.0002))),
            consequents: Consequents::Global,
            max_rules: 30,
            ..named("panfis")
        }
    }

    /// CEFNS (Bao and others, 2018): adds a rule for a far sample whose error is no outlier, and weighs samples by
    /// correntropy. Both are measured in usual errors, where the paper has fixed widths.
    pub fn cefns() -> Self {
        Self {
            premises: Premises::Cloud,
            width: Width::Reach(0.35),
            movement: Movement::None,
            adding: both(Distance(0.6), Not(Error(5.0))),
            consequents: Consequents::Correntropy(3.0),
            ..named("cefns")
        }
    }

    /// SOFMLS (Rubio, 2009): constant consequents, added when no rule fires enough and pruned by population. The winner's
    /// parameters follow our Kalman filter, in place of the paper's modified least squares.
    pub fn sofmls() -> Self {
        Self {
            premises: Premises::Cloud,
            width: Width::Fixed(0.4),
            movement: Movement::None,
            adding: Arc::new(Firing(0.02)),
            pruning: Some(both(GRACE, Population(0.002))),
            consequents: Consequents::Kalman(1e-4),
            is_first_order: false,
            ..named("sofmls")
        }
    }

    /// PALM (Ferdaus and others, 2019), of type 1: rules fire by their hyperplanes, and are merged by those hyperplanes'
    /// angle and proximity.
    ///
    /// Coherence is the distance from a hyperplane, where the paper has an index of compression. The paper's firing uses
    /// the target; see [`Premises::Hyperplane`]. That needs centres, so a new rule must also lie apart from the others.
    pub fn palm() -> Self {
        Self {
            premises: Premises::Hyperplane,
            adding: both(Distance(0.6), Incoherence(0.01)),
            merging: Some(Arc::new(All(vec![
                Arc::new(GRACE),
                Arc::new(Angle(3.0)),
                Arc::new(Proximity(0.03)),
            ]))),
            ..named("palm")
        }
    }

    /// JECFS (Huang and others, 2021): data clouds that are added as in ALMMo and never removed, on compressed inputs.
    /// All rules share one projection, and the clouds are Gaussian.
    pub fn jecfs() -> Self {
        Self {
            premises: Premises::Cloud,
            adding: Arc::new(Density { is_joint: false }),
            reduction: Reduction::Projection(0),
            ..named("jecfs")
        }
    }
}

fn named(name: &str) -> System {
    System { name: name.into(), ..System::default() }
}

fn both(first: impl Criterion + 'static, second: impl Criterion + 'static) -> Arc<dyn Criterion> {
    Arc::new(All(vec![Arc::new(first), Arc::new(second)]))
}
