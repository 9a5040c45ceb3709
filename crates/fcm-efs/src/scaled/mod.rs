//! Scales a learner's data as it arrives.

mod merging;
mod monitor;
mod screening;

use fcm_data::{Samples, Scaler};
use monitor::Monitor;
use screening::FAR_DEVIATIONS;
use serde::{Deserialize, Serialize};

use crate::inference::RuleBase;
use crate::vector::{Scratch, rows_with_gaps};
use crate::{Affine, Dimensions, Online, Prediction, Rescaling};

const MOST_SCALED: f64 = 1e30;
/// As for a level that half of the rows have.
const INDICATOR: Affine = Affine { origin: 0.0, gain: 2.0, image: 0.0 };

/// A learner that sees standardised data, and takes, gives and prints it in the caller's units.
///
/// The first 256 rows are kept, and learned again whenever their number doubles; then they are dropped.
/// From there on the scale follows the running moments, and the learner is carried over to each new one
/// by [`Online::rescale`]. A lone value far outside its column's range is taken for a glitch, and its row
/// is not learned; five in a row are a real shift, which is undone if it ends within 1,000 rows. A far input
/// that keeps coming with new, unusual targets is real from the third time on, and so is a far target that keeps
/// coming with new values, or with an input that otherwise never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaled<L> {
    learner: L,
    /// For the inputs, and then the targets. Classes are not scaled.
    scale: Vec<Affine>,
    /// For the same columns. Empty while the scale is fixed.
    #[serde(rename = "watches")]
    monitors: Vec<Monitor>,
    warm_up: Option<WarmUp<L>>,
    /// What it was before a shift, which may yet prove to be a long glitch.
    before_shift: Option<Box<Self>>,
    /// How often a far input came with a target outside its range.
    events: u8,
    /// The inputs that are 0 or 1 for a category's level, in rising order. They keep one scale, so that a rare
    /// level does not become a far value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    indicators: Vec<usize>,
    #[serde(skip)]
    glitch: Scratch<Option<usize>>,
    #[serde(skip)]
    row: Scratch<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WarmUp<L> {
    blank: L,
    #[serde(deserialize_with = "rows_with_gaps")]
    rows: Vec<Vec<f64>>,
}

impl<L> Scaled<L> {
    /// The same around another form of each learner that it keeps.
    pub(crate) fn try_map<M, E>(self, convert: &dyn Fn(L) -> Result<M, E>) -> Result<Scaled<M>, E> {
        let Self {
            learner,
            scale,
            monitors,
            warm_up,
            before_shift,
            events,
            indicators,
            glitch,
            row,
        } = self;
        let warm_up = warm_up
            .map(|WarmUp { blank, rows }| convert(blank).map(|blank| WarmUp { blank, rows }))
            .transpose()?;
        let before_shift =
            before_shift.map(|before| before.try_map(convert).map(Box::new)).transpose()?;
        let learner = convert(learner)?;
        Ok(Scaled {
            learner,
            scale,
            monitors,
            warm_up,
            before_shift,
            events,
            indicators,
            glitch,
            row,
        })
    }
}

impl<L: Online + Clone> Scaled<L> {
    /// Wraps a regressor that has learned nothing yet.
    pub fn regressor(learner: L) -> Self {
        let mut scaled = Self::classifier(learner);
        scaled.scale.resize(scaled.dimensions().total(), Affine::IDENTITY);
        scaled
    }

    /// Wraps a classifier that has learned nothing yet.
    pub fn classifier(learner: L) -> Self {
        let scale = vec![Affine::IDENTITY; learner.dimensions().inputs];
        let warm_up = Some(WarmUp { blank: learner.clone(), rows: Vec::new() });
        Self {
            learner,
            scale,
            monitors: Vec::new(),
            warm_up,
            before_shift: None,
            events: 0,
            indicators: Vec::new(),
            glitch: Scratch::default(),
            row: Scratch::default(),
        }
    }

    /// The learner, which works in scaled units.
    pub fn learner(&self) -> &L {
        &self.learner
    }

    /// If the last row was left unlearned, the column of its glitch, among the inputs and then the targets.
    pub fn glitch(&self) -> Option<usize> {
        self.glitch.0
    }

    /// With these inputs as 0 or 1 for a category's level.
    pub(crate) fn with_indicators(self, indicators: Vec<usize>) -> Self {
        Self { indicators, ..self }
    }

    /// Each input's centre.
    pub(crate) fn origins(&self) -> impl Iterator<Item = f64> {
        self.scale.iter().map(|scale| scale.origin)
    }

    /// Adds a last input, which was `earlier` in all rows so far, or else is a level's. Returns `false`,
    /// unchanged, if the learner cannot.
    pub(crate) fn add_column(&mut self, earlier: Option<f64>) -> bool {
        let at = self.dimensions().inputs;
        if !self.learner.add_input() {
            return false;
        }
        self.scale
            .insert(at, earlier.map_or(INDICATOR, |value| standard(value, value.abs().max(1.0))));
        self.indicators.extend(earlier.is_none().then_some(at));
        if !self.monitors.is_empty() {
            self.monitors.insert(at, Monitor::default());
        }
        if let Some(WarmUp { blank, rows }) = &mut self.warm_up {
            blank.add_input();
            rows.iter_mut().for_each(|row| row.insert(at, earlier.unwrap_or(0.0)));
        }
        self.before_shift.iter_mut().for_each(|before| _ = before.add_column(earlier));
        true
    }

    /// Fixes the scale by rows of inputs and then targets, and takes the learner that `fit` makes of them, scaled.
    pub(crate) fn fitted<E>(
        self,
        rows: &Samples,
        fit: impl FnOnce(&Samples) -> Result<L, E>,
    ) -> Result<Self, E> {
        let (scale, mut scaled) =
            (measure(rows, self.scale.len(), self.learner.max_range()), rows.clone());
        scaled.rows_mut().for_each(|row| to_scaled(&scale, row));
        let mut learner = fit(&scaled)?;
        learner.forget_rows();
        Ok(Self { learner, scale, warm_up: None, ..self })
    }

    /// With no change for each class.
    fn padded(&self, changes: impl Iterator<Item = Affine>) -> Vec<Affine> {
        changes.chain(std::iter::repeat(Affine::IDENTITY)).take(self.dimensions().total()).collect()
    }

    fn teach(&mut self, row: &mut [f64]) {
        to_scaled(&self.scale, row);
        let (inputs, targets) = row.split_at_mut(self.dimensions().inputs);
        if !self.learner.takes_unknown_targets() && targets.iter().any(|target| target.is_nan()) {
            let mut own = Prediction::default();
            let values = self.learner.predict(inputs, &mut own).ok().flatten();
            for (at, target) in targets.iter_mut().enumerate().filter(|(_, own)| own.is_nan()) {
                *target = values.map_or(0.0, |values| values[at].clamp(-MOST_SCALED, MOST_SCALED));
            }
        }
        self.learner.evolve(inputs, targets);
        self.learner.adapt(inputs, targets);
    }
}

impl<L: Online + Clone> Online for Scaled<L> {
    fn dimensions(&self) -> Dimensions {
        self.learner.dimensions()
    }

    fn is_consistent(&self) -> bool {
        let Dimensions { inputs, outputs } = self.dimensions();
        let fits = |warm_up: &WarmUp<L>| {
            warm_up.blank.is_consistent()
                && warm_up.blank.dimensions() == self.dimensions()
                && warm_up.rows.iter().all(|row| row.len() == inputs + outputs)
        };
        self.dimensions().check().is_ok()
            && self.learner.is_consistent()
            && [inputs, inputs + outputs].contains(&self.scale.len())
            && [0, self.scale.len()].contains(&self.monitors.len())
            && self.indicators.iter().all(|&input| input < inputs)
            && self.warm_up.as_ref().is_none_or(fits)
            && self.before_shift.as_ref().is_none_or(|before| {
                before.is_consistent() && before.dimensions() == self.dimensions()
            })
    }

    /// Takes both of the learner's steps, since it may withhold a sample from it.
    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        let mut row = std::mem::take(&mut self.row.0);
        row.clear();
        row.extend(inputs.iter().chain(targets));
        if !(self.warm_up.is_some() && self.warm(&row)) && self.monitor(&row) {
            self.teach(&mut row);
        }
        self.row.0 = row;
    }

    fn adapt(&mut self, _: &[f64], _: &[f64]) {}

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        let mut scaled = std::mem::take(&mut prediction.scaled);
        scaled.clear();
        scaled.extend_from_slice(inputs);
        to_scaled(&self.scale, &mut scaled);
        self.learner.infer(&scaled, prediction);
        let each = prediction.values.iter_mut().zip(&self.scale[inputs.len()..]);
        each.for_each(|(value, scale)| *value = scale.inverse().apply(*value));
        prediction.scaled = scaled;
    }

    fn rule_count(&self) -> usize {
        self.learner.rule_count()
    }

    fn rules(&self) -> RuleBase {
        let changes = self.padded(self.scale.iter().map(Affine::inverse));
        let (inputs, outputs) = changes.split_at(self.dimensions().inputs);
        self.learner.rules().rescaled(Rescaling { inputs, outputs })
    }

    fn has_probabilities(&self) -> bool {
        self.learner.has_probabilities()
    }

    fn class_weight(&self, class: usize) -> f64 {
        self.learner.class_weight(class)
    }

    fn name_classes(&mut self, names: &[String]) -> crate::Result<()> {
        // These have the same settings, and so the same answer.
        self.warm_up.iter_mut().for_each(|warm_up| _ = warm_up.blank.name_classes(names));
        self.before_shift.iter_mut().for_each(|before| _ = before.name_classes(names));
        self.learner.name_classes(names)
    }

    fn takes_unknown_targets(&self) -> bool {
        true
    }

    fn add_input(&mut self) -> bool {
        self.add_column(Some(0.0))
    }

    fn forget_rows(&mut self) {
        if let Some(WarmUp { rows, .. }) = self.warm_up.take_if(|warm_up| !warm_up.rows.is_empty())
        {
            self.monitors = vec![Monitor::default(); self.scale.len()];
            for row in rows.iter().filter(|row| self.far_column(row).is_none()).collect::<Vec<_>>()
            {
                self.monitors.iter_mut().zip(row).for_each(|(monitor, &value)| monitor.add(value));
            }
        }
        self.monitors.iter_mut().for_each(Monitor::blur);
        self.before_shift = None;
        self.learner.forget_rows();
    }

    fn holds_rows(&self) -> bool {
        self.warm_up.as_ref().is_some_and(|warm_up| !warm_up.rows.is_empty())
            || self.learner.holds_rows()
    }

    fn has_exact_rules(&self) -> bool {
        self.learner.has_exact_rules()
    }

    fn add_output(&mut self) {
        self.learner.add_output();
        self.before_shift.iter_mut().for_each(|before| before.add_output());
        if self.scale.len() > self.dimensions().inputs {
            self.scale.push(Affine::IDENTITY);
            self.monitors.extend((!self.monitors.is_empty()).then(Monitor::default));
        }
        if let Some(WarmUp { blank, rows }) = &mut self.warm_up {
            blank.add_output();
            rows.iter_mut().for_each(|row| row.push(0.0));
        }
    }
}

fn to_scaled(scale: &[Affine], row: &mut [f64]) {
    row.iter_mut()
        .zip(scale)
        .for_each(|(value, scale)| *value = scale.apply(*value).clamp(-MOST_SCALED, MOST_SCALED));
}

fn standard(mean: f64, deviation: f64) -> Affine {
    Affine { origin: mean, gain: deviation.recip(), image: 0.0 }
}

/// The scale of the first `width` columns, each by the values that it has. Glitches are no part of a range.
fn measure(rows: &Samples, width: usize, max_range: Option<f64>) -> Vec<Affine> {
    let of_column = |at: usize| {
        let known: Vec<_> = rows.column(at).filter(|value| !value.is_nan()).collect();
        if known.is_empty() {
            return Affine::IDENTITY;
        }
        let column = Samples::from_fn(known.len(), 1, |row, _| known[row]);
        let [centre, spread] = Scaler::resistant(&column, 1.0).columns()[0];
        let sound = known.iter().filter(|&value| (value - centre).abs() <= FAR_DEVIATIONS * spread);
        let [low, high] =
            sound.fold([centre; 2], |[low, high], &value| [low.min(value), high.max(value)]);
        let least = max_range.map_or(0.0, |units| (high - low) / units);
        standard(centre, spread.max(least).max(1e-150))
    };
    (0..width).map(of_column).collect()
}
