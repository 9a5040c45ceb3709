//! The systems that add a rule by how poorly the others fire.

use super::*;

named_systems! {
    BY_FIRING;

    /// SOFMLS (Rubio, 2009): constant consequents, added when no rule fires enough and pruned by population. The winner's
    /// parameters follow our Kalman filter, in place of the paper's modified least squares.
    Sofmls, sofmls, max_rules = 100 {
        /// The width of a new rule, in units.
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
        consequents: Consequents::AdaptiveKalman(process_noise),
        is_first_order: false,
    }

    /// GSETSK (Nguyen, Zhou and Quek, 2015): adds by firing, from the sets that exist where they fit, and forgets rules whose
    /// potential has faded. Sets keep their width, where the paper widens a shared one a few times.
    Gsetsk, gsetsk, max_rules = 100 {
        /// The width of a new set, in units.
        width = 0.5,
        /// A sample makes a rule if the winner's mean firing is below this.
        least_firing = 0.6,
        /// A set in which the sample has this membership is shared.
        membership = 0.8,
        /// A rule goes when its potential, which begins at 1, is below this.
        least_potential = 0.5,
    } => {
        width: Width::SharedByMembership { membership, width },
        movement: Movement::None,
        adding: Arc::new(MeanFiring(least_firing)),
        pruning: Some(Arc::new(Dormant(least_potential))),
    }

    /// LEOA (Ge and Zeng, 2018): adds by firing, merges rules that overlap along every input, and prunes by utility. Each
    /// rule minimises its local error by fuzzily weighted RLS, where the paper derives a weighting of its own.
    Leoa, leoa, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.5,
        /// A sample makes a rule if the winner's mean firing is below this.
        least_firing = CLOSE,
        /// Rules merge when their centres are nearer than this share of their mean width, along every input.
        overlap = 0.5,
        /// A rule goes when its mean share of the firing is below this.
        least_utility = 0.01,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        adding: Arc::new(MeanFiring(least_firing)),
        merging: Some(Arc::new(Touching(overlap))),
        pruning: Some(both(Mature(grace), Utility(least_utility))),
    }

    /// SEFS (Ge and Zeng, 2018): adds by a threshold on firing that follows the recent error, and merges by the L² similarity
    /// of the sets. The threshold's formula is ours.
    Sefs, sefs, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.5,
        /// With no strain, a sample makes a rule if the winner's mean firing is below this.
        least_firing = 0.2,
        /// What full strain adds to that.
        firing_gain = 0.4,
        /// Rules merge when their sets' similarity is above this, where 1 is equal.
        similarity = 0.9,
    } => {
        width: Width::Fixed(width),
        adding: Arc::new(StrainedFiring { base: least_firing, gain: firing_gain }),
        merging: Some(Arc::new(Similarity(similarity))),
    }

    /// ENFM (Soleimani-B, Lucas and Araabi, 2010): recursive Gath-Geva clustering, in which every ellipsoid moves by its
    /// posterior share. It adds by firing and merges by distance. The cap on widths is ours.
    Enfm, enfm, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.35,
        /// No rule grows wider than this.
        max_width = 0.5,
        /// A sample makes a rule if the winner's mean firing is below this.
        least_firing = 0.3,
        /// Rules merge when each one's centre lies within so many widths of the other's.
        compatibility = 0.7,
    } => {
        width: Width::Fixed(width),
        max_width: Some(max_width),
        premises: Premises::Ellipsoid,
        movement: Movement::Posterior,
        adding: Arc::new(MeanFiring(least_firing)),
        merging: Some(Arc::new(Mutual(compatibility))),
    }

    /// SPATFIS (Samanta, Pratama and Sundaram, 2019): recurrent rules, added when one input lies outside all sets, merged by
    /// their centres and widths, and pruned by their contribution.
    ///
    /// The memory is in the rules' shares alone and has a fixed weight, where the paper has two and learns theirs. Only
    /// learning advances it.
    Spatfis, spatfis, max_rules = 30 {
        /// The width of a new rule, in units.
        width = 0.6,
        /// A sample makes a rule if, along one input, it has a membership below this in every set.
        least_membership = 0.3,
        /// Rules merge when their centres and widths differ by less than this.
        likeness = 0.3,
        /// A rule goes when the size of its values times its share has lately been below this.
        least_influence = 0.005,
        /// The share of its weight that a rule keeps from the last sample.
        #[schemars(extend("exclusiveMaximum" = 1))]
        memory = 0.2,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        recurrence: memory,
        adding: Arc::new(Uncovered(least_membership)),
        merging: Some(Arc::new(Alike(likeness))),
        pruning: Some(both(Mature(grace), RecentInfluence(least_influence))),
    }
}
