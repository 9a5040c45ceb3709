use crate::axis::Axis;
use crate::canvas::{Canvas, GRID, HEADING, LABEL, MARGIN, PALETTE, SMALL, TOP};
use crate::{Caption, Panel, text};

const PLOT_HEIGHT: f64 = 220.0;
/// The room left of a plot for the labels of its ticks.
const TICK_ROOM: f64 = 58.0;
const OTHERS: &str = "#c4c4c4";

/// Series over the steps 0, 1, 2 and so on, with up to two panels abreast.
#[derive(Clone, Debug, PartialEq)]
pub struct LineChart {
    /// The words around it.
    pub caption: Caption,
    /// The series. The first eight get a colour and a place in the legend; the rest are grey.
    pub labels: Vec<String>,
    /// The panels, each with every series' values. Values that are not finite are left out.
    pub panels: Vec<Panel<Vec<f64>>>,
}

impl LineChart {
    /// The chart as an SVG document.
    pub fn to_svg(&self) -> String {
        let series = || self.panels.iter().flat_map(|panel| &panel.items);
        let values = Axis::spanning(series().flatten().copied());
        let abreast = self.panels.len().clamp(1, 2);
        let panel_width = [720.0, 460.0][abreast - 1];

        let (mut canvas, mut top) = (Canvas::default(), TOP);
        for band in self.panels.chunks(abreast) {
            for (column, panel) in band.iter().enumerate() {
                let corner = [MARGIN + column as f64 * panel_width + TICK_ROOM, top];
                draw_panel(&mut canvas, panel, values, corner, panel_width - TICK_ROOM - 16.0);
            }
            top += HEADING + PLOT_HEIGHT + 52.0;
        }
        let width = 2.0 * MARGIN + abreast as f64 * panel_width;
        let bottom = self.draw_legend(&mut canvas, top + 6.0, width);
        canvas.finish(&self.caption, width, bottom + 6.0)
    }

    /// Returns the height of the legend's last line.
    fn draw_legend(&self, canvas: &mut Canvas, mut y: f64, width: f64) -> f64 {
        let others = format!("{} more", self.labels.len().saturating_sub(PALETTE.len()));
        let others = (self.labels.len() > PALETTE.len()).then_some((&others, OTHERS));
        let mut x = MARGIN;
        for (label, colour) in self.labels.iter().zip(PALETTE).chain(others) {
            let label = text::fit(label, LABEL.size, 320.0);
            let needed = 24.0 + text::width(&label, LABEL.size);
            if x + needed > width - MARGIN {
                (x, y) = (MARGIN, y + 20.0);
            }
            canvas.line([[x, y], [x + 18.0, y]], colour, 3.0);
            canvas.text([x + 24.0, y], LABEL, &label);
            x += needed + 18.0;
        }
        y
    }
}

fn draw_panel(
    canvas: &mut Canvas,
    panel: &Panel<Vec<f64>>,
    values: Axis,
    corner: [f64; 2],
    width: f64,
) {
    canvas.heading(corner, width, panel);
    let (left, top) = (corner[0], corner[1] + HEADING);
    let bottom = top + PLOT_HEIGHT;
    let longest = panel.items.iter().map(Vec::len).max().unwrap_or(0);
    let steps = Axis::spanning([0.0, longest.max(2) as f64 - 1.0]);
    let x = |step| steps.place(step, left, left + width);
    let y = |value| values.place(value, bottom - 8.0, top + 8.0);
    for (value, label) in values.ticks(6, 0.0) {
        canvas.line([[left, y(value)], [left + width, y(value)]], GRID, 1.0);
        canvas.text([left - 6.0, y(value)], SMALL.right_aligned(), &label);
    }
    for (step, label) in steps.ticks(8, 1.0) {
        canvas.line([[x(step), bottom], [x(step), bottom + 4.0]], "#888888", 1.0);
        canvas.text([x(step), bottom + 13.0], SMALL.centred(), &label);
    }
    canvas.line([[left, top], [left, bottom], [left + width, bottom]], "#888888", 1.0);
    canvas.text([left + width / 2.0, bottom + 30.0], SMALL.centred(), "step");
    // Backwards, so that the coloured series lie on top.
    for (index, series) in panel.items.iter().enumerate().rev() {
        let points = series.iter().enumerate().filter(|(_, value)| value.is_finite());
        let (colour, thickness) = PALETTE.get(index).map_or((OTHERS, 0.8), |colour| (colour, 1.8));
        canvas.line(points.map(|(step, &value)| [x(step as f64), y(value)]), colour, thickness);
    }
}
