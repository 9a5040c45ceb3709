//! The systems that add a rule by what it would contribute.

use super::*;

named_systems! {
    BY_CONTRIBUTION;

    /// SAFIS (Rong and others, 2006): constant consequents, added and pruned by their statistical contribution, and a
    /// Kalman filter on the winner. The distance that a new rule must keep decays. The filter is decoupled.
    Safis, safis, max_rules = 100 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.5,
        /// At first, a sample makes a rule only if it is further than this from every centre.
        first_distance = 1.2,
        /// What that distance decays to.
        distance = 0.25,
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
        adding: both(DecayingDistance { first: first_distance, least: distance }, Contribution(least_contribution)),
        pruning: Some(both(Mature(grace), Influence(least_influence))),
        consequents: Consequents::AdaptiveKalman(process_noise),
        is_first_order: false,
    }

    /// ESAFIS (Rong and others, 2011): [`Safis`] with slopes and one RLS for all rules. A rule's influence is taken from the
    /// samples themselves, with no volumes.
    Esafis, esafis, max_rules = 30 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.7,
        /// At first, a sample makes a rule only if it is further than this from every centre.
        first_distance = 1.0,
        /// What that distance decays to.
        distance = 0.5,
        /// A sample makes a rule only if its error times that rule's share is more than this.
        least_contribution = 0.05,
        /// A rule goes when the size of its values times its share has lately been below this.
        least_influence = 0.005,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::LaterReach(width),
        premises: Premises::Cloud,
        movement: Movement::None,
        adding: both(ErrorShare(least_contribution), DecayingDistance { first: first_distance, least: distance }),
        pruning: Some(both(Mature(grace), RecentInfluence(least_influence))),
        consequents: Consequents::Global,
    }

    /// PANFIS (Pratama and others, 2014): ellipsoids, added and pruned by their statistical contribution and merged by
    /// their sets' similarity, with one global RLS. Centres follow their samples' mean, where the paper has a
    /// self-organising map. The cap on widths is ours.
    Panfis, panfis, max_rules = 30 {
        /// The width of a new rule, in units.
        width = 0.5,
        /// No rule grows wider than this.
        max_width = 0.4,
        /// A sample makes a rule only if that would contribute more than so many usual errors.
        least_contribution = 0.5,
        /// Rules merge when their sets overlap by more than this, where 1 is equal.
        overlap = 0.9,
        /// A rule goes when its statistical contribution is below this.
        least_influence = 0.0002,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        max_width: Some(max_width),
        premises: Premises::Ellipsoid,
        adding: Arc::new(RelativeContribution(least_contribution)),
        merging: Some(Arc::new(Overlap(overlap))),
        pruning: Some(both(Mature(grace), Influence(least_influence))),
        consequents: Consequents::Global,
    }

    /// GENEFIS (Pratama, Anavatti and Lughofer, 2014): ellipsoids with a Bayesian winner, added by their volume while the
    /// error rises and pruned by their significance. An oversized winner shrinks, and the system drops inputs. Its RLS has
    /// no weight decay, where the paper's has a slight one. The cap on widths is ours.
    Genefis, genefis, max_rules = 100 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.5,
        /// No rule grows wider than this.
        max_width = 0.4,
        /// A sample makes a rule only if the winner's mean firing is below this.
        least_firing = CLOSE,
        /// A sample makes a rule only if that would have more than this share of all volume.
        least_volume = 0.01,
        /// A winner with more than this share of all volume shrinks.
        most_volume = 0.3,
        /// Rules merge when each one's centre lies within so many widths of the other's.
        compatibility = 0.5,
        /// A rule goes when its coefficients' size times its share of all volume is below this.
        least_significance = 0.001,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Reach(width),
        max_width: Some(max_width),
        premises: Premises::Ellipsoid,
        winner: Winner::Posterior,
        movement: Movement::Shrinking(most_volume),
        adding: all_three(MeanFiring(least_firing), RisingError, NewVolume(least_volume)),
        merging: Some(Arc::new(Mutual(compatibility))),
        pruning: Some(both(Mature(grace), Significance(least_significance))),
        reduction: Reduction::PerSystem,
    }
}
