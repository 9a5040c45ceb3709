//! The systems that add a rule by the error on a sample.

use super::*;

named_systems! {
    BY_ERROR;

    /// SOFNN (Leng, McGinnity and Prasad, 2004): adds a rule for a large error, from the sets that exist where they are
    /// near, and widens a set where the firing is poor. Equal premises are one rule. It prunes by importance, which it sums
    /// as samples pass, where the paper ranks rules on stored rows.
    Sofnn, sofnn, max_rules = 30 {
        /// The least width of a new set, in units.
        width = 1.0,
        /// A set whose centre is this near is shared.
        near = 0.4,
        /// A sample makes a rule only if its error is more than so many usual ones.
        least_error = 1.5,
        /// A sample makes a rule only if it is further than this from every centre.
        distance = 0.5,
        /// The factor by which a set widens.
        #[schemars(range(min = 1))]
        widening = 1.12,
        /// A rule goes when the squared error would be greater without it by less than this share.
        least_importance = 0.01,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::SharedByDistance { near, least: width },
        movement: Movement::Widening(widening),
        adding: both(Error(least_error), Distance(distance)),
        pruning: Some(both(Mature(grace), Importance(least_importance))),
        consequents: Consequents::Global,
    }

    /// SCFNN (Lin, Lin and Shen, 2001): constant consequents, added for poor firing with a large error, and gradient descent
    /// on constants, centres and widths. The firing is normalised, where the paper's is not.
    Scfnn, scfnn, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.5,
        /// A sample makes a rule if the winner's mean firing is below this.
        least_firing = 0.7,
        /// A sample makes a rule only if its error is more than so many usual ones.
        least_error = 1.0,
        /// The rate of descent. That of centres and widths is a tenth of it.
        #[schemars(range(max = 1))]
        rate = 0.1,
    } => {
        width: Width::Fixed(width),
        movement: Movement::None,
        adding: both(MeanFiring(least_firing), Error(least_error)),
        consequents: Consequents::Backpropagation(rate),
        is_first_order: false,
    }

    /// EFS-SLAT (Ge and Zeng, 2020): its thresholds follow the recent error, so that a struggling system adds readily, and
    /// merges and prunes reluctantly. The thresholds' formulas and the cap on widths are ours.
    EfsSlat, efs_slat, max_rules = 30 {
        /// The width of a new rule, in units.
        width = 0.5,
        /// No rule grows wider than this.
        max_width = 0.4,
        /// With no strain, a sample makes a rule if the winner's mean firing is below this.
        least_firing = 0.3,
        /// What full strain adds to that.
        firing_gain = 0.4,
        /// A sample makes a rule only if its error is more than so many usual ones.
        least_error = 1.0,
        /// With no strain, rules merge when each fires this strongly at the other's centre.
        mutual_firing = 0.8,
        /// What full strain adds to that.
        merging_gain = 0.1,
        /// With no strain, a rule goes when its mean share of the firing is below this.
        least_utility = 0.01,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        max_width: Some(max_width),
        premises: Premises::Ellipsoid,
        adding: both(Error(least_error), StrainedFiring { base: least_firing, gain: firing_gain }),
        merging: Some(Arc::new(MutualFiring { base: mutual_firing, gain: merging_gain })),
        pruning: Some(both(Mature(grace), StrainedUtility(least_utility))),
        consequents: Consequents::Global,
    }

    /// InFuR (Blažič and Škrjanc, 2020): a sample goes to the rule whose hyperplane and ellipsoid fit it best, and only that
    /// rule learns. One that no hyperplane comes near is discarded. The measure of fit and the cap on widths are ours.
    Infur, infur, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.5,
        /// No rule grows wider than this.
        max_width = 0.5,
        /// A sample makes a rule if it misfits the best one by more than this, for each axis.
        misfit = 1.2,
        /// A sample makes a rule only if the best one has won so many for each coefficient.
        least_support = 2.0,
        /// A sample is discarded if every rule misses it by more than so many usual errors.
        outlier = 8.0,
    } counts {
        /// The most samples in a row that are discarded.
        most_discarded = 3,
    } => {
        width: Width::Fixed(width),
        max_width: Some(max_width),
        premises: Premises::Ellipsoid,
        winner: Winner::Fit,
        discarding: Some(both(Outlier(outlier), Not(Discarded(most_discarded)))),
        adding: both(Seasoned(least_support), Misfit(misfit)),
        consequents: Consequents::Winner,
    }

    /// SEFIS (Yang and others, 2022): adds a rule for a large error that is no outlier, and removes the winner when the
    /// error is tiny even without it. One RLS, weighted by correntropy, stands in for the paper's correntropy Kalman filter.
    Sefis, sefis, max_rules = 30 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.7,
        /// A sample makes a rule only if it is further than this from every centre.
        distance = 0.5,
        /// A sample makes a rule only if its error is more than so many usual ones.
        least_error = 1.5,
        /// A sample with an error of more than so many usual ones makes no rule.
        outlier = 5.0,
        /// The winner goes when the error, with it and without, is below so many usual ones.
        redundancy = 0.02,
        /// The width of the correntropy's kernel, in usual errors.
        kernel_width = 3.0,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::LaterReach(width),
        premises: Premises::Cloud,
        movement: Movement::None,
        adding: all_three(Error(least_error), Not(Error(outlier)), Distance(distance)),
        retiring: Some(all_three(Mature(grace), Not(Error(redundancy)), Redundant(redundancy))),
        consequents: Consequents::GlobalCorrentropy(kernel_width),
    }
}
