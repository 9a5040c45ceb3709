//! Maps values to positions, and picks round ticks.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// An axis that spans the finite values. If they are all the same, it gets some room.
    pub(crate) fn spanning(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(l, h), v| (l.min(v), h.max(v)));
        match high - low {
            _ if low > high => Self { low: 0.0, high: 1.0 },
            span if span > 1e-9 * high.abs().max(low.abs()).max(1e-290) => Self { low, high },
            _ => {
                Self { low: low - 0.1 * low.abs().max(1.0), high: high + 0.1 * high.abs().max(1.0) }
            }
        }
    }

    /// With a little room at both ends, which also brings in a tick just past the values.
    pub(crate) fn padded(self) -> Self {
        let room = self.high / 25.0 - self.low / 25.0;
        Self { low: (self.low - room).max(f64::MIN), high: (self.high + room).min(f64::MAX) }
    }

    /// Where `value` falls, if the axis runs from position `start` to `end`.
    pub(crate) fn place(self, value: f64, start: f64, end: f64) -> f64 {
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        start + share.clamp(0.0, 1.0) * (end - start)
    }

    /// At most `most + 1` round values, no closer than `least_step`, each with its label.
    pub(crate) fn ticks(self, most: usize, least_step: f64) -> Vec<(f64, String)> {
        let rough = (self.high / most as f64 - self.low / most as f64).max(least_step);
        let unit = 10_f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|f| f * unit >= rough).unwrap_or(10.0);
        let first = (self.low / step - 1e-9).ceil();
        (0..=most)
            .map(|index| (first + index as f64) * step)
            .take_while(|&value| value <= self.high + 1e-9 * step)
            .map(|value| (value, label(value, step)))
            .collect()
    }

    pub(crate) fn span(self) -> f64 {
        (self.high - self.low).min(f64::MAX)
    }

    /// The longest that [`label`](Self::label) gives.
    pub(crate) fn widest_label(self) -> String {
        let [low, high] = [self.low, self.high].map(|end| self.label(end));
        if low.chars().count() > high.chars().count() { low } else { format!("−{high}") }
    }

    /// A label for a value, precise to about a hundredth of the axis.
    pub(crate) fn label(self, value: f64) -> String {
        label(value, self.high / 100.0 - self.low / 100.0)
    }
}

fn label(value: f64, precision: f64) -> String {
    let decimals = (-(precision.log10() + 1e-9).floor()).max(0.0);
    let text = match value.abs() {
        size if size < precision / 20.0 => "0".to_owned(),
        size if decimals > 6.0 || size >= 1e7 => format!("{value:.2e}"),
        _ => format!("{value:.0$}", decimals as usize),
    };
    let is_zero = text.chars().all(|c| matches!(c, '-' | '0' | '.'));
    if is_zero { "0".to_owned() } else { text.replace('-', "−") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64, least_step: f64) -> Vec<String> {
        Axis::spanning([low, high]).ticks(5, least_step).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_and_inside_the_axis() {
        assert_eq!(labels(-0.13, 0.31, 0.0), ["−0.1", "0", "0.1", "0.2", "0.3"]);
        assert_eq!(labels(0.0, 1000.0, 1.0), ["0", "200", "400", "600", "800", "1000"]);
        assert_eq!(labels(0.0, 2.0, 1.0), ["0", "1", "2"]);
    }
}
