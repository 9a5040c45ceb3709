//! The systems that add a rule by the distance of a sample.

use super::*;

named_systems! {
    BY_DISTANCE;

    /// DENFIS (Kasabov and Song, 2002), as its authors' program has it: the evolving clustering method with a threshold of
    /// a tenth of the range. Only the nearest rules predict and learn, by RLS with forgetting, and a new rule copies the
    /// nearest. Their values stay near the targets' range. The paper's sets are triangles, and the program's Gaussians.
    Denfis, denfis, max_rules = 100, forgetting = 0.98 {
        /// The width of a new rule, in units.
        width = 0.435,
        /// A sample makes a rule if no ball could hold it within this radius.
        max_radius = 0.44,
    } counts {
        /// How many of the nearest rules take part.
        nearest = 3,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Nearest(nearest),
        movement: Movement::Enclosing,
        adding: Arc::new(Reach(max_radius)),
        consequents: Consequents::Nearness,
        inheritance: Inheritance::Winner,
    }

    /// FLEXFIS (Lughofer, 2008 and 2011): adds by a vigilance of 0.3·√(d/2) of the range in the joint space of d axes,
    /// and merges by overlap. A centre moves to its samples' mean, where the paper takes half that step.
    Flexfis, flexfis, max_rules = 100 {
        /// The width of a new rule, in units.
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

    /// eMG (Lemos, Caminhas and Gomide, 2011): participatory learning, which adds a rule only when samples keep falling
    /// outside the winner. Merged rules get the covariance of their mixture, where the paper starts afresh. The
    /// cap on widths is ours.
    Emg, emg, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.35,
        /// No rule grows wider than this.
        max_width = 0.5,
        /// How far a centre moves towards a sample that fits it.
        #[schemars(extend("exclusiveMaximum" = 1))]
        rate = 0.01,
        /// Rules merge only if one's centre lies within so many widths of the other's.
        compatibility = 1.0,
    } => {
        width: Width::Fixed(width),
        max_width: Some(max_width),
        premises: Premises::Ellipsoid,
        movement: Movement::Participatory(rate),
        adding: both(Aroused, Outside),
        merging: Some(Arc::new(Compatible(compatibility))),
    }

    /// GS-EFS (Lughofer and others, 2015 and 2018): ellipsoids with a vigilance of their own, merging and splitting. A
    /// new rule takes the others' mean shape, and the winner's consequents.
    ///
    /// Merging needs both overlap and like hyperplanes, where the review says either. A split is along an input. The
    /// cap on widths is ours.
    GsEfs, gs_efs, max_rules = 100 {
        /// The width of the first rule, in units.
        width = 0.35,
        /// No rule grows wider than this.
        max_width = 0.4,
        /// A sample makes a rule if it is more widths from every rule than this times N^√2, for N inputs.
        vigilance = 0.5,
        /// Rules merge only if one's centre lies within so many widths of the other's.
        compatibility = 0.7,
        /// Rules merge only if their hyperplanes meet at less than so many degrees.
        angle = 30.0,
        /// A rule splits when its support and error are so many deviations above the rules' means.
        splitting = 1.0,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Inherited(width),
        max_width: Some(max_width),
        inheritance: Inheritance::Winner,
        premises: Premises::Ellipsoid,
        adding: Arc::new(LocalVigilance(vigilance)),
        merging: Some(both(Compatible(compatibility), Angle(angle))),
        splitting: Some(both(Mature(grace), Unfit(splitting))),
    }

    /// EFuMo (Dovžan, Logar and Škrjanc, 2015): adds an ellipsoid only after a run of far samples. It merges by distance,
    /// by the correlation of firing and by angle, prunes by relative population, and splits an inaccurate rule.
    ///
    /// Merging by angle needs near hyperplanes too. A split is along an input. Clusters are of the inputs, and only the
    /// winner moves, where the paper's include the target and move by their shares.
    Efumo, efumo, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.35,
        /// A sample is far if it is more than so many widths from every rule.
        vigilance = 1.5,
        /// Rules merge when each one's centre lies within so many widths of the other's.
        compatibility = 0.7,
        /// Rules merge when their firing correlates by more than this.
        correlation = 0.9,
        /// Neighbours merge when their hyperplanes meet at less than so many degrees.
        angle = 2.0,
        /// Rules merge by their angle only if their hyperplanes are nearer than this at both centres.
        proximity = 0.02,
        /// A rule goes when it wins less than this share of the rules' mean.
        least_population = 0.1,
        /// A rule splits when its squared error is so many times the usual one.
        splitting = 1.5,
        /// The support that a rule needs to split.
        least_support = 50.0,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } counts {
        /// So many far samples in a row make a rule.
        run = 3,
    } => {
        width: Width::Fixed(width),
        premises: Premises::Ellipsoid,
        adding: Arc::new(Vigilance(vigilance)),
        patience: run.saturating_sub(1),
        merging: Some(both(Mature(grace), Any(vec![
            Arc::new(Mutual(compatibility)),
            Arc::new(Correlation(correlation)),
            all_three(Angle(angle), Proximity(proximity), Mutual(2.0 * vigilance)),
        ]))),
        tracks_cofiring: true,
        pruning: Some(both(Mature(grace), RelativePopulation(least_population))),
        splitting: Some(all_three(Mature(grace), Support(least_support), Inaccurate(splitting))),
    }

    /// ePFM (Maciel, Ballini and Gomide, 2017): possibilistic clustering of ellipsoids, which adds one outside the 95%
    /// bound of a winner with enough samples, and prunes by utility. The cap on widths is ours.
    Epfm, epfm, max_rules = 100 {
        /// The width of a new rule, in units.
        width = 0.35,
        /// No rule grows wider than this.
        max_width = 0.4,
        /// A sample makes a rule only if the winner has more support than this.
        least_support = 10.0,
        /// A rule goes when its mean share of the firing is below this.
        least_utility = 0.01,
        /// The samples that a rule lives before it is judged.
        grace = GRACE,
    } => {
        width: Width::Fixed(width),
        max_width: Some(max_width),
        premises: Premises::Ellipsoid,
        movement: Movement::Possibilistic,
        adding: both(Support(least_support), Outside),
        pruning: Some(both(Mature(grace), Utility(least_utility))),
    }

    /// PALM (Ferdaus and others, 2019), of type 1: rules fire by their hyperplanes, and are merged by those hyperplanes'
    /// angle and proximity.
    ///
    /// Coherence is the distance from a hyperplane, where the paper has an index of compression. The paper's firing uses
    /// the target; see [`Premises::Hyperplane`]. That needs centres, so a new rule must also lie apart from the others.
    Palm, palm, max_rules = 100 {
        /// The width of a new rule, in units.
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

    /// RMCEFS (Rong, Yang and Wong, 2019): as [`Cefns`], but a small error makes no rule either, and one RLS for all rules
    /// weighs samples by correntropy.
    Rmcefs, rmcefs, max_rules = 30 {
        /// The width of a new rule, as a share of its distance from the nearest centre.
        width = 0.5,
        /// A sample makes a rule only if it is further than this from every centre.
        distance = 0.6,
        /// A sample makes a rule only if its error is more than so many usual ones.
        least_error = 0.5,
        /// A sample with an error of more than so many usual ones makes no rule.
        outlier = 3.0,
        /// The width of the correntropy's kernel, in usual errors.
        kernel_width = 3.0,
    } => {
        width: Width::LaterReach(width),
        premises: Premises::Cloud,
        movement: Movement::None,
        adding: all_three(Error(least_error), Not(Error(outlier)), Distance(distance)),
        consequents: Consequents::GlobalCorrentropy(kernel_width),
    }
}
