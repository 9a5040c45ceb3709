//! Scales a learner's data as it arrives.

use fcm_data::numeric::update_moments;
use fcm_data::{Samples, Scaler};
use serde::{Deserialize, Serialize};

use crate::inference::RuleBase;
use crate::vector::Scratch;
use crate::{Affine, Dimensions, Online, Prediction, Rescaling};

/// The rows that are kept, and learned again, while the scale is still unsure.
const WARM_UP: usize = 256;
/// During the warm-up, an outlier lies so many resistant deviations from the mean.
const FAR_DEVIATIONS: f64 = 50.0;
/// After it, an outlier lies so many times its column's range outside that range.
const FAR_RANGES: f64 = 10.0;
/// After so many outliers in a row, the column has moved.
const PATIENCE: u8 = 4;
/// A shift that ends within so many rows is undone.
const TRIAL: f64 = 1000.0;
/// A deviation counts as at least the range over this, so that rare values do not become huge.
const MOST_DEVIATIONS: f64 = 20.0;
const MOST_SCALED: f64 = 1e30;
/// As for a level that half of the rows have.
const INDICATOR: Affine = Affine { origin: 0.0, gain: 2.0, image: 0.0 };
/// The range of fewer values says little of what is far.
const TELLING_VALUES: f64 = 20.0;

/// A learner that sees standardised data, and takes, gives and prints it in the caller's units.
///
/// The first 256 rows are kept, and learned again whenever their number doubles; then they are dropped.
/// From there on the scale follows the running moments, and the learner is carried over to each new one
/// by [`Online::rescale`]. A lone value far outside its column's range is taken for a glitch, and its row
/// is not learned; five in a row are a real shift, which is undone if it ends within 1,000 rows. A far input
/// that keeps coming with new, unusual targets is real from the third time on.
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
    rows: Vec<Vec<f64>>,
}

/// The running moments and range of one column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Monitor {
    count: f64,
    mean: f64,
    squares: f64,
    range: [f64; 2],
    outliers_in_a_row: u8,
    last_outlier: f64,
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
        let (scale, mut scaled) = (measure(rows, self.scale.len()), rows.clone());
        scaled.rows_mut().for_each(|row| to_scaled(&scale, row));
        let mut learner = fit(&scaled)?;
        learner.forget_rows();
        Ok(Self { learner, scale, warm_up: None, ..self })
    }

    /// Returns `false` if the row is still to be learned.
    fn warm(&mut self, row: &[f64]) -> bool {
        let is_far = self.far_column(row).is_some();
        let Some(mut warm_up) = self.warm_up.take() else { return false };
        warm_up.rows.push(row.to_vec());
        let (count, is_last) = (warm_up.rows.len(), warm_up.rows.len() >= WARM_UP);
        let is_due = count.is_power_of_two() || is_far || is_last;
        if let Some(rows) = is_due.then(|| Samples::from_rows(&warm_up.rows).ok()).flatten() {
            self.scale = measure(&rows, self.scale.len());
            self.indicators.iter().for_each(|&input| self.scale[input] = INDICATOR);
            self.learner = warm_up.blank.clone();
            let mut monitors = vec![Monitor::default(); self.scale.len()];
            for row in &warm_up.rows {
                self.glitch.0 = self.far_column(row);
                if self.glitch.0.is_some() {
                    continue;
                }
                monitors.iter_mut().zip(row).for_each(|(monitor, &value)| monitor.add(value));
                self.teach(&mut row.clone());
            }
            self.monitors = if is_last { monitors } else { Vec::new() };
        }
        self.warm_up = (!is_last).then_some(warm_up);
        is_due
    }

    fn far_column(&self, row: &[f64]) -> Option<usize> {
        let is_far = |(scale, &value): (&Affine, &f64)| scale.apply(value).abs() > FAR_DEVIATIONS;
        self.scale.iter().zip(row).position(is_far)
    }

    /// The column of a row's glitch, if it has one.
    fn screen(&mut self, row: &[f64]) -> Option<usize> {
        let is_usual = |model: &Self| {
            model.monitors.iter().zip(row).all(|(monitor, &value)| monitor.excess(value) <= 1.0)
        };
        let count = |model: &Self| model.monitors.iter().map(|own| own.count).fold(0.0, f64::max);
        let now = if self.before_shift.is_some() { count(self) } else { 0.0 };
        match self.before_shift.take_if(|before| is_usual(before) || now > count(before) + TRIAL) {
            Some(before) if is_usual(&before) => *self = *before,
            _ => {}
        }
        let (inputs, mut first, mut is_shift) = (self.dimensions().inputs, None, false);
        let has_news =
            self.monitors.iter().zip(row).skip(inputs).any(|(monitor, &value)| {
                monitor.excess(value) > 0.0 && value != monitor.last_outlier
            });
        for (column, (monitor, &value)) in self.monitors.iter_mut().zip(row).enumerate() {
            let is_far = monitor.excess(value) > FAR_RANGES;
            monitor.outliers_in_a_row =
                if is_far { monitor.outliers_in_a_row.saturating_add(1) } else { 0 };
            if is_far {
                (first, monitor.last_outlier) = (first.or(Some(column)), value);
                is_shift |= monitor.outliers_in_a_row > PATIENCE;
            }
        }
        let is_event = first
            .is_some_and(|column| column < inputs && self.monitors[column].outliers_in_a_row == 1)
            && has_news;
        self.events = self.events.saturating_add(u8::from(is_event));
        if is_shift && self.before_shift.is_none() {
            self.before_shift = Some(Box::new(self.clone()));
        }
        first.filter(|_| !(is_shift || is_event && self.events > 2))
    }

    /// Returns `false` for a glitch.
    fn monitor(&mut self, row: &[f64]) -> bool {
        self.glitch.0 = self.screen(row);
        if self.glitch.0.is_some() {
            return false;
        }
        let mut is_stale = false;
        let mut indicators = self.indicators.iter().peekable();
        for (at, ((monitor, scale), &value)) in
            self.monitors.iter_mut().zip(&mut self.scale).zip(row).enumerate()
        {
            if indicators.next_if_eq(&&at).is_some() {
                continue;
            }
            let was_constant = monitor.deviation().is_none();
            monitor.add(value);
            let Some(deviation) = monitor.deviation() else { continue };
            // The learner has seen only the origin of such a column, so any gain suits what it knows.
            if was_constant {
                scale.gain = deviation.recip();
            }

            is_stale |= !(0.5..1.5).contains(&(deviation * scale.gain))
                || (monitor.mean - scale.origin).abs() * scale.gain > 1.0;
        }
        if is_stale {
            self.follow();
        }
        true
    }

    fn follow(&mut self) {
        let renewed = |(monitor, old): (&Monitor, &Affine)| {
            monitor.deviation().map_or(*old, |deviation| standard(monitor.mean, deviation))
        };
        let mut scale: Vec<_> = self.monitors.iter().zip(&self.scale).map(renewed).collect();
        self.indicators.iter().for_each(|&input| scale[input] = INDICATOR);
        let changes = self.padded(self.scale.iter().zip(&scale).map(|(old, new)| old.towards(new)));
        let (inputs, outputs) = changes.split_at(self.dimensions().inputs);
        match self.learner.rescale(Rescaling { inputs, outputs }) {
            true => self.scale = scale,
            false => self.monitors.clear(),
        }
    }

    /// With no change for each class.
    fn padded(&self, changes: impl Iterator<Item = Affine>) -> Vec<Affine> {
        changes.chain(std::iter::repeat(Affine::IDENTITY)).take(self.dimensions().total()).collect()
    }

    fn teach(&mut self, row: &mut [f64]) {
        to_scaled(&self.scale, row);
        let (inputs, targets) = row.split_at(self.dimensions().inputs);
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

impl Monitor {
    fn add(&mut self, value: f64) {
        let [low, high] = if self.count > 0.0 { self.range } else { [value; 2] };
        update_moments(value, &mut self.count, &mut self.mean, &mut self.squares);
        self.range = [low.min(value), high.max(value)];
    }

    /// Widens the range to whole deviations from the mean, so that its ends are no row's values.
    fn blur(&mut self) {
        if let Some(step) =
            self.deviation().map(|_| (self.squares / self.count).sqrt()).filter(|&step| step > 0.0)
        {
            let [low, high] = self.range.map(|end| (end - self.mean) / step);
            self.range =
                [(low - 0.1).floor(), (high + 0.1).ceil()].map(|steps| self.mean + steps * step);
        }
        self.last_outlier = 0.0;
    }

    /// `None` while the column varies only by rounding.
    fn deviation(&self) -> Option<f64> {
        let span = self.range[1] - self.range[0];
        (span > (1e-13 * self.mean.abs()).max(1e-150))
            .then(|| (self.squares / self.count).sqrt().max(span / MOST_DEVIATIONS))
    }

    /// How far a value lies outside the range, in ranges. It is 0 for a column that has not varied.
    fn excess(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        let distance = (value - high).max(low - value);
        if distance > 0.0 && self.count >= TELLING_VALUES && self.deviation().is_some() {
            distance / (high - low)
        } else {
            0.0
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

/// The scale of the first `width` columns.
fn measure(rows: &Samples, width: usize) -> Vec<Affine> {
    let scaler = Scaler::resistant(rows, 1.0);
    scaler
        .columns()
        .iter()
        .take(width)
        .map(|&[centre, spread]| standard(centre, spread.max(1e-150)))
        .collect()
}
