//! Brings models that were learned apart to one scale, and merges them.

use super::{INDICATOR, Monitor, Scaled, standard};
use crate::evolving::{Mergeable, Merging, Unmergeable};
use crate::vector::picked;
use crate::{Affine, Dimensions, Online, Rescaling};

#[allow(private_bounds, reason = "so are these functions")]
impl<L: Mergeable> Scaled<L> {
    pub(crate) fn merged(models: &[Self], merging: &Merging) -> Result<Self, Unmergeable> {
        Merging::check(models.iter().map(Self::learner))?;
        let mut models = models.to_vec();
        models.iter_mut().for_each(Online::forget_rows);
        // One that has learned nothing is still warming up.
        if let Some(model) = models.iter().position(|model| model.warm_up.is_some()) {
            return Err(Unmergeable::Unsuitable { model, reason: "it has learned no row" });
        }
        let mut joint = models[0].clone();
        for (model, other) in models.iter().enumerate().skip(1) {
            if (other.scale.len(), &other.indicators) != (joint.scale.len(), &joint.indicators) {
                let difference = "one has categories or classes where the other has numbers".into();
                return Err(Unmergeable::Unlike { model, difference });
            }
            joint.monitors.truncate(other.monitors.len());
            joint.monitors.iter_mut().zip(&other.monitors).for_each(|(sum, part)| sum.pool(part));
        }
        // Models that were fitted to whole tables keep no moments, and take the first one's scale.
        let max_range = joint.learner.max_range();
        let pooled = joint.scale.iter_mut().zip(&joint.monitors);
        for (scale, monitor @ Monitor { mean, .. }) in pooled {
            *scale = monitor.unit(max_range).map_or(*scale, |unit| standard(*mean, unit));
        }
        joint.indicators.iter().for_each(|&input| joint.scale[input] = INDICATOR);

        let reason = "its rules cannot be carried over to another scale";
        let carried = |(model, site): (usize, Self)| {
            site.into_scale(&joint.scale).ok_or(Unmergeable::Unsuitable { model, reason })
        };
        let learners = models.into_iter().enumerate().map(carried);
        joint.learner = merging.fold(&learners.collect::<Result<Vec<_>, _>>()?)?;
        Ok(joint)
    }

    /// Its inputs and classes become those that had these indices. It must have forgotten its rows.
    pub(crate) fn reorder(&mut self, inputs: &[usize], classes: Option<&[usize]>) {
        let Dimensions { inputs: count, outputs } = self.dimensions();
        let unchanged: Vec<_> = (0..outputs).collect();
        self.learner.reorder(inputs, classes.unwrap_or(&unchanged));
        // Classes are not scaled, so only the learner knows their order.
        let columns: Vec<_> = inputs.iter().copied().chain(count..self.scale.len()).collect();
        self.scale = picked(&self.scale, &columns);
        self.monitors = picked(&self.monitors, &columns[..self.monitors.len()]);
        self.indicators = (0..count).filter(|&at| self.indicators.contains(&inputs[at])).collect();
    }

    fn into_scale(mut self, scale: &[Affine]) -> Option<L> {
        // The learner has seen only the origin of a column that never varied, so any gain suits what it knows.
        for (at, (monitor, new)) in self.monitors.iter().zip(scale).enumerate() {
            if monitor.deviation().is_none() && !self.indicators.contains(&at) {
                self.scale[at].gain = new.gain;
            }
        }
        let changes = self.padded(self.scale.iter().zip(scale).map(|(old, new)| old.towards(new)));
        let (inputs, outputs) = changes.split_at(self.dimensions().inputs);
        self.learner.rescale(Rescaling { inputs, outputs }).then_some(self.learner)
    }
}
