//! The systems that add a rule by the potential or density of a sample.

use super::*;

named_systems! {
    BY_DENSITY;

    /// eTS (Angelov and Filev, 2004): a sample with the highest potential becomes a focal point, or replaces a near
    /// one. The radius is 0.3 of the range. Potentials come from the running mean and scatter, which gives the
    /// values of the paper's recursion.
    Ets, ets, max_rules = 100 {
        /// The width of a new rule, in units.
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
        /// The width of a new rule, in units.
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
        /// The width of a new rule, in units.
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
        /// The width of a new rule, in units.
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
        /// The width of a new rule, in units.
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

    /// McFIS (Subramanian and Suresh, 2012): constant consequents, and a meta-cognition that discards a sample that it
    /// knows, adds a rule for a novel one, filters the winner for a fairly new one, and reserves the rest. Its thresholds
    /// follow the errors that pass them. Low firing stands in for the paper's spherical potential.
    Mcfis, mcfis, max_rules = 100 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.5,
        /// A sample with a smaller error is discarded.
        known_error = 0.01,
        /// The first threshold on the error for adding a rule.
        adding_error = 0.3,
        /// The first threshold on the error for learning.
        learning_error = 0.05,
        /// A sample makes a rule only if none fires this strongly.
        least_firing = 0.5,
        /// A rule goes when the size of its values times its share has lately been below this.
        least_influence = 0.001,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
        /// The variance of the random step that the Kalman filter allows each parameter.
        #[schemars(range(max = 1))]
        process_noise = 1e-4,
    } => {
        width: Width::Reach(width),
        premises: Premises::Cloud,
        movement: Movement::None,
        discarding: Some(Arc::new(Not(AbsoluteError(known_error)))),
        adding: both(AddingError(adding_error), Firing(least_firing)),
        reserving: Some(Arc::new(Not(LearningError(learning_error)))),
        pruning: Some(both(Mature(grace), RecentInfluence(least_influence))),
        consequents: Consequents::AdaptiveKalman(process_noise),
        inheritance: Inheritance::Exact,
        is_first_order: false,
    }

    /// JECFS (Huang and others, 2021): data clouds that are added and replaced as in ALMMo, and never removed. With more
    /// than eight inputs, each rule's consequents see them through a sparse matrix of its own. The clouds are Gaussian.
    Jecfs, jecfs, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.5,
        /// A sample with this mean firing takes the winner's place, and makes no new rule.
        closeness = 0.95,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Cloud,
        adding: Arc::new(Density { is_joint: false }),
        replacing: Some(Arc::new(Not(MeanFiring(closeness)))),
        reduction: Reduction::RuleProjection(0),
    }
}
