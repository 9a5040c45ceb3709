//! Picks what `fcm check --plot` shows.

use fcm_core::Result;
use fcm_plot::{Caption, Mark, Panel, Series, Vertical, XyChart};
use fcm_theory::{Interval, System, feasible_bounds};

use super::Findings;
use crate::plot::{largest, title};
use crate::text::{decimals, fixed};

const MOST_BANDS: usize = 12;
const MOST_BIFURCATIONS: usize = 4;
const MOST_STEPS: usize = 50;

pub(super) fn draw(findings: &Findings) -> Result<String> {
    Ok(if findings.sweep.is_empty() { bounds(findings)? } else { bifurcations(findings) }.to_svg())
}

fn bounds(findings: &Findings) -> Result<XyChart> {
    let map = &findings.map;
    let mut boxes =
        feasible_bounds(&System::new(map, &findings.settings, &findings.clamps)?, MOST_STEPS);
    let last = boxes[MOST_STEPS].clone();
    let is_final = |step: &Vec<Interval>| {
        step.iter().zip(&last).all(|(own, last)| own.width() - last.width() < 1e-4)
    };
    boxes.truncate((boxes.iter().position(is_final).unwrap_or(MOST_STEPS) + 3).max(6));

    let mut caption = caption("Feasible bounds", findings);
    caption.notes.push("At each step, every run lies within the band, whatever its start.".into());
    let decimals = decimals(map);
    let widths = (0..map.size()).map(|at| boxes.iter().map(|step| step[at].width()).sum());
    let panel = |at: usize| {
        let in_units =
            |own: Interval| [own.low, own.high].map(|end| map.concepts()[at].scaling.to_user(end));
        let band: Vec<_> = boxes.iter().map(|step| in_units(step[at])).collect();
        let [low, high] =
            band[band.len() - 1].map(|end| fixed(end, decimals[at].saturating_sub(1), ""));
        let end = if low == high {
            format!("ends at {low}")
        } else {
            format!("ends within {low} to {high}")
        };
        Panel::new(&map.labels()[at], end, vec![Series::band(&band)])
    };
    let panels = largest(&widths.collect::<Vec<_>>(), MOST_BANDS, &mut caption)
        .into_iter()
        .map(panel)
        .collect();
    Ok(XyChart {
        caption,
        x_label: "step".into(),
        vertical: Vertical::Shared,
        abreast: 3,
        labels: Vec::new(),
        panels,
    })
}

fn bifurcations(findings: &Findings) -> XyChart {
    // Proved points, found points, cycles' extremes and unsettled states, each with its λ.
    let mut states: [Vec<(f64, &[f64])>; 4] = Default::default();
    let mut spread = vec![0.0; findings.map.size()];
    for point in &findings.sweep {
        let is_proved =
            matches!(point.verdict, fcm_theory::Verdict::Unique | fcm_theory::Verdict::Convergent);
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
    let mut caption = caption("Attractors by lambda", findings);
    let panel = |at: usize| {
        let dots = |states: &Vec<(f64, &[f64])>| Series {
            mark: Mark::Dots,
            points: states.iter().map(|&(lambda, state)| [lambda, state[at]]).collect(),
        };
        Panel::new(&findings.map.labels()[at], "", states.iter().map(dots).collect())
    };
    let panels = largest(&spread, MOST_BIFURCATIONS, &mut caption).into_iter().map(panel).collect();
    let labels =
        ["the only fixed point (proved)", "a fixed point", "a cycle's extremes", "not settled"];
    XyChart {
        caption,
        x_label: "lambda".into(),
        vertical: Vertical::Shared,
        abreast: 2,
        labels: labels.map(String::from).into(),
        panels,
    }
}

fn caption(what: &str, findings: &Findings) -> Caption {
    let verdict = findings.report.verdict.name();
    let notes = vec![format!("The verdict is {verdict} with {}.", findings.settings_in_words())];
    Caption { title: title(what, &findings.source), notes }
}
