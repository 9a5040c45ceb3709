//! Picks what a check's chart shows.

use fcm_plot::numbers::fixed;
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};
use fcm_theory::{Interval, System, Verdict, feasible_bounds};

use super::Convergence;
use crate::Result;
use crate::present::{decimals, largest, title};

const MOST_BANDS: usize = 12;
const MOST_BIFURCATIONS: usize = 4;
const MOST_STEPS: usize = 50;

impl Convergence {
    /// The bounds step by step or, if they were asked for, the sweep or the basins, as SVG. `source` names the map.
    ///
    /// # Errors
    /// If the fields were changed so that the map no longer runs.
    pub fn chart(&self, source: &str) -> Result<String> {
        if let Some(basins) = self.listed_basins() {
            return Ok(super::basins::chart(basins, caption("Basins", self, source)).to_svg());
        }
        let chart =
            if self.sweep.is_empty() { bounds(self, source)? } else { bifurcations(self, source) };
        Ok(chart.to_svg())
    }
}

fn bounds(findings: &Convergence, source: &str) -> Result<XyChart> {
    let map = &findings.map;
    let mut boxes =
        feasible_bounds(&System::new(map, &findings.settings, &findings.clamps)?, MOST_STEPS);
    let last = boxes[MOST_STEPS].clone();
    let is_final = |step: &Vec<Interval>| {
        step.iter().zip(&last).all(|(bounds, last)| bounds.width() - last.width() < 1e-4)
    };
    boxes.truncate((boxes.iter().position(is_final).unwrap_or(MOST_STEPS) + 3).max(6));

    let mut caption = caption("Feasible bounds", findings, source);
    caption.notes.push("At each step, every run lies within the band, whatever its start.".into());
    let decimals = decimals(map);
    let widths = (0..map.size()).map(|at| boxes.iter().map(|step| step[at].width()).sum());
    let panel = |at: usize| {
        let in_units =
            |Interval { low, high }| [low, high].map(|end| map.concepts()[at].scaling.to_user(end));
        let band: Vec<_> = boxes.iter().map(|step| in_units(step[at])).collect();
        let [low, high] =
            band[band.len() - 1].map(|end| fixed(end, decimals[at].saturating_sub(1), ""));
        let end = if low == high {
            format!("ends at {low}")
        } else {
            format!("ends within {low} to {high}")
        };
        Panel::new(&map.labels()[at], end, vec![XySeries::band(&band)])
    };
    let shown = largest(&widths.collect::<Vec<_>>(), MOST_BANDS, &mut caption);
    let (x_label, labels, panels) =
        ("step".into(), Vec::new(), shown.into_iter().map(panel).collect());
    Ok(XyChart { caption, x_label, vertical: Vertical::Shared, abreast: 3, labels, panels })
}

fn bifurcations(findings: &Convergence, source: &str) -> XyChart {
    // Proved points, found points, cycles' extremes and unsettled states, each with its λ.
    let mut states: [Vec<(f64, &[f64])>; 4] = Default::default();
    let mut spread = vec![0.0; findings.map.size()];
    for point in &findings.sweep {
        let is_proved = matches!(point.verdict, Verdict::Unique | Verdict::Convergent);
        let mut here: Vec<(usize, &[f64])> =
            point.search.unsettled.iter().map(|state| (3, &state[..])).collect();
        for found in &point.search.attractors {
            match &found.run.range {
                Some(range) => here.extend([(2, &range.low[..]), (2, &range.high[..])]),
                None => here.push((usize::from(!is_proved), &found.run.state)),
            }
        }
        for &(kind, state) in &here {
            states[kind].push((point.lambda, state));
        }
        for (at, spread) in spread.iter_mut().enumerate() {
            let values = || here.iter().map(|(_, state)| state[at]);
            let (low, high) =
                (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
            let drift = states[0].first().map_or(0.0, |(_, first)| (first[at] - low).abs());
            // Branching counts most; where there is none, drift picks the concepts.
            *spread += (high - low + 0.01 * drift) / findings.map.concepts()[at].scaling.factor;
        }
    }
    let mut caption = caption("Attractors by lambda", findings, source);
    let panel = |at: usize| {
        let dots = |states: &Vec<(f64, &[f64])>| XySeries {
            mark: Mark::Dots,
            points: states.iter().map(|&(lambda, state)| [lambda, state[at]]).collect(),
        };
        Panel::new(&findings.map.labels()[at], "", states.iter().map(dots).collect())
    };
    let panels = largest(&spread, MOST_BIFURCATIONS, &mut caption).into_iter().map(panel).collect();
    let labels =
        ["the only fixed point (proved)", "a fixed point", "a cycle's extremes", "not settled"];
    let (x_label, labels) = ("lambda".into(), labels.map(String::from).into());
    XyChart { caption, x_label, vertical: Vertical::Shared, abreast: 2, labels, panels }
}

fn caption(what: &str, findings: &Convergence, source: &str) -> Caption {
    let verdict = findings.report.verdict.name();
    let notes = vec![format!("The verdict is {verdict} with {}.", findings.settings_in_words())];
    Caption { title: title(what, source), notes }
}
