use fcm_core::curves::Seen;
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};

use super::{CurvedEdges, EdgeCurve};
use crate::Result;
use crate::figure::Figure;

const MOST_PANELS: usize = 12;
/// With `show_all`.
const MOST_PANELS_AT_ALL: usize = 200;
const MOST_STEPS: usize = 400;

impl CurvedEdges {
    /// The curves as SVG. `source` names the map.
    ///
    /// # Errors
    /// As for [`charts`](Self::charts).
    pub fn chart(&self, figure: &Figure, source: &str) -> Result<String> {
        Ok(XyChart::stacked(&self.charts(figure, source)?))
    }

    /// The edges into the figure's concepts, and any outside causes of those, for [`XyChart::stacked`].
    ///
    /// # Errors
    /// For an unknown concept.
    pub fn charts(&self, figure: &Figure, source: &str) -> Result<Vec<XyChart>> {
        let chosen = figure.chosen(&self.map)?;
        let is_shown = |to: usize| chosen.is_empty() || chosen.contains(&to);
        let most = if figure.show_all { MOST_PANELS_AT_ALL } else { MOST_PANELS };
        let edges: Vec<_> = self.edges.iter().filter(|edge| is_shown(edge.place.0)).collect();
        let panels: Vec<_> = edges.iter().take(most).map(|edge| self.edge_panel(edge)).collect();
        let has_partners = panels.iter().any(|panel| panel.items.len() > 1);
        let labels = ["others at their means", "one of them high", "that one low"];
        let labels = labels.into_iter().filter(|_| has_partners).map(String::from).collect();
        let note = match edges.len() {
            0 => "There is no edge.".into(),
            all if all > most => format!("{ABOUT_EDGES} The steepest {most} of {all} are drawn."),
            _ => ABOUT_EDGES.into(),
        };
        let of_edges =
            XyChart { labels, ..grid(figure.title("Edges", source), note, "cause", panels) };

        let driven = (0..self.map.size()).filter(|&to| is_shown(to));
        let panels: Vec<_> = driven.filter_map(|to| self.outside_panel(to)).take(most).collect();
        let of_outside = (!panels.is_empty()).then(|| {
            let note = "Each concept's value, with all its other causes at their means.";
            grid("Outside causes".into(), note.into(), "step in the period", panels)
        });
        Ok([of_edges].into_iter().chain(of_outside).collect())
    }

    /// Causes in one network can change each other's curves, so there the steepest other one is also varied.
    fn edge_panel(&self, curve: &EdgeCurve) -> Panel<XySeries> {
        let (to, at) = curve.place;
        let response = &self.curves.responses[to];
        let others = response.edges.iter().enumerate().filter(|&(other, _)| other != at);
        let partner = others
            .map(|(_, edge)| edge)
            .filter(|_| !response.network.is_empty())
            .max_by(|a, b| a.mean_magnitude.total_cmp(&b.mean_magnitude));
        let (mut lines, mut about) =
            (vec![line(curve.points.clone())], curve.shape.name().to_owned());
        if let Some(partner) = partner {
            let Seen { low, mean, high } = self.curves.responses[partner.from].seen;
            let beside =
                |end| self.curve(&response.edges[at], to, Some((partner, mean.midpoint(end))));
            lines.extend([high, low].map(beside).map(line));
            about +=
                &format!("; {} high and low", with_lag(&self.concepts[partner.from], partner.lag));
        }
        Panel::new(format!("{} → {}", with_lag(&curve.from, curve.lag), curve.to), about, lines)
    }

    fn outside_panel(&self, to: usize) -> Option<Panel<XySeries>> {
        let period = self.period.filter(|_| !self.curves.responses[to].outside.is_empty())?;
        let rows = (0..=period).step_by(period.div_ceil(MOST_STEPS));
        let points =
            rows.filter_map(|row| Some([row as f64, self.next_value(to, Some(row), &[])?]));
        Some(Panel::new(&self.concepts[to], "", vec![line(points.collect())]))
    }
}

const ABOUT_EDGES: &str = "Each effect's next value, over the range that its cause had in the data, \
    with the other causes at their means.";

fn grid(title: String, note: String, x_label: &str, panels: Vec<Panel<XySeries>>) -> XyChart {
    let (caption, x_label) = (Caption { title, notes: vec![note] }, x_label.into());
    XyChart { caption, x_label, vertical: Vertical::Own, abreast: 3, labels: Vec::new(), panels }
}

fn line(points: Vec<[f64; 2]>) -> XySeries {
    XySeries { mark: Mark::Line, points }
}

fn with_lag(concept: &str, lag: usize) -> String {
    if lag == 1 { concept.to_owned() } else { format!("{concept} (lag {lag})") }
}
