//! Keeps the scale up to date, and glitches away from the learner.

use fcm_data::Samples;

use super::monitor::REAL_PEAKS;
use super::{INDICATOR, Monitor, Scaled, measure, standard};
use crate::{Affine, Online, Rescaling};

/// The rows that are kept, and learned again, while the scale is still unsure.
const WARM_UP: usize = 256;
/// During the warm-up, an outlier lies so many resistant deviations from the mean.
pub(super) const FAR_DEVIATIONS: f64 = 50.0;
/// After it, an outlier lies so many times its column's range outside that range.
const FAR_RANGES: f64 = 10.0;
/// After so many outliers in a row, the column has moved.
const PATIENCE: u8 = 4;
/// A shift that ends within so many rows is undone.
const TRIAL: f64 = 1000.0;

impl<L: Online + Clone> Scaled<L> {
    /// Returns `false` if the row is still to be learned.
    pub(super) fn warm(&mut self, row: &[f64]) -> bool {
        let is_far = self.far_column(row).is_some();
        let Some(mut warm_up) = self.warm_up.take() else { return false };
        warm_up.rows.push(row.to_vec());
        let (count, is_last) = (warm_up.rows.len(), warm_up.rows.len() >= WARM_UP);
        let is_due = count.is_power_of_two() || is_far || is_last;
        if is_due {
            let rows = Samples::from_fn(count, row.len(), |row, at| warm_up.rows[row][at]);
            self.scale = measure(&rows, self.scale.len(), self.learner.max_range());
            self.indicators.iter().for_each(|&input| self.scale[input] = INDICATOR);
            let targets = self.scale.iter_mut().enumerate().skip(self.learner.dimensions().inputs);
            targets.for_each(|(at, scale)| admit_peaks(scale, rows.column(at)));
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

    pub(super) fn far_column(&self, row: &[f64]) -> Option<usize> {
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
        let has_far_target = self
            .monitors
            .iter()
            .zip(row)
            .skip(inputs)
            .any(|(monitor, &value)| monitor.excess(value) > FAR_RANGES);
        let mut inputs_now = self.monitors.iter().zip(&row[..inputs]);
        let has_cause =
            has_far_target && inputs_now.any(|(monitor, &value)| monitor.is_first_change(value));
        for (column, (monitor, &value)) in self.monitors.iter_mut().zip(row).enumerate() {
            if value.is_nan() {
                continue;
            }
            let is_peak = |monitor: &mut Monitor| {
                column >= inputs
                    && monitor.outliers_in_a_row == 0
                    && monitor.recurs(value, has_cause)
            };
            let is_far = monitor.excess(value) > FAR_RANGES && !is_peak(monitor);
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
    pub(super) fn monitor(&mut self, row: &[f64]) -> bool {
        self.glitch.0 = self.screen(row);
        if self.glitch.0.is_some() {
            return false;
        }
        let (inputs, mut is_stale) = (self.dimensions().inputs, false);
        let max_range = self.learner.max_range();
        let mut indicators = self.indicators.iter().peekable();
        for (at, ((monitor, scale), &value)) in
            self.monitors.iter_mut().zip(&mut self.scale).zip(row).enumerate()
        {
            if indicators.next_if_eq(&&at).is_some() || value.is_nan() {
                continue;
            }
            // A target that starts late has so far been predicted as the origin, wherever that is.
            if at >= inputs && monitor.count == 0.0 {
                *scale = standard(value, value.abs().max(1.0));
            }
            let was_constant = monitor.deviation().is_none();
            monitor.add(value);
            let Some(deviation) = monitor.unit(max_range) else { continue };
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
            monitor.unit(self.learner.max_range()).map_or(*old, |unit| standard(monitor.mean, unit))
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
}

/// Widens a target's scale until only its few greatest different values can be far.
fn admit_peaks(scale: &mut Affine, values: impl Iterator<Item = f64>) {
    let mut far: Vec<_> = values
        .map(|value| scale.apply(value).abs())
        .filter(|&size| size > FAR_DEVIATIONS)
        .collect();
    far.sort_by(|a, b| b.total_cmp(a));
    far.dedup();
    if let Some(size) = far.get(REAL_PEAKS - 1).filter(|size| size.is_finite()) {
        scale.gain *= 0.1 * FAR_DEVIATIONS / size;
    }
}
