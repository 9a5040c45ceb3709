use crate::axis::Axis;
use crate::canvas::{Canvas, GRID, HEADING, MARGIN, PALETTE, Picture, SMALL, TOP};
use crate::{Caption, Panel, text};

/// The room left of a plot for the labels of its ticks.
const TICK_ROOM: f64 = 58.0;
const OTHERS: &str = "#c4c4c4";

/// Lines, dots and areas over two axes, in a grid of panels.
#[derive(Clone, Debug, PartialEq)]
pub struct XyChart {
    /// The words around it.
    pub caption: Caption,
    /// What the horizontal axis shows.
    pub x_label: String,
    /// How the vertical axes are scaled.
    pub vertical: Vertical,
    /// How many panels stand side by side, from 1 to 5.
    pub abreast: usize,
    /// The series. The first eight get a colour and a place in the legend; the rest are grey.
    pub labels: Vec<String>,
    /// The panels, each with every series.
    pub panels: Vec<Panel<XySeries>>,
}

/// How a chart's vertical axes are scaled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vertical {
    /// All panels have the same.
    #[default]
    Shared,
    /// Each panel has its own, as values in different units need.
    Own,
}

/// Points, and how they are drawn. Those that are not finite are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct XySeries {
    /// How they are drawn.
    pub mark: Mark,
    /// Each `[x, y]`.
    pub points: Vec<[f64; 2]>,
}

/// How a series is drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// A line through the points.
    Line,
    /// A dot at each.
    Dots,
    /// The shaded shape that they outline.
    Area,
    /// A rectangle around each, as in a heat map.
    Cells {
        /// The width and height of each, in the axes' units.
        size: [f64; 2],
        /// For each point, from 0 for white to 1 for the full colour.
        shades: Vec<f64>,
    },
    /// A label on the horizontal axis at each, such as a date, in place of the numbers. Some are left out
    /// where all would not fit.
    Ticks(Vec<String>),
}

impl XySeries {
    /// The coordinates along one axis that must be in view.
    fn extent(&self, axis: usize) -> impl Iterator<Item = f64> {
        let reach = if let Mark::Cells { size, .. } = &self.mark { size[axis] / 2.0 } else { 0.0 };
        self.points.iter().flat_map(move |point| [point[axis] - reach, point[axis] + reach])
    }

    /// If it labels an axis of this width: every so many of its labels, as many as have room.
    fn ticks(&self, width: f64, place: impl Fn(f64) -> f64) -> Option<Vec<(f64, String)>> {
        let Mark::Ticks(labels) = &self.mark else { return None };
        let room =
            14.0 + labels.iter().map(|label| text::width(label, SMALL.size)).fold(0.0, f64::max);
        let xs = || self.points.iter().map(|point| point[0]);
        let gap =
            xs().zip(xs().skip(1)).map(|(a, b)| (place(b) - place(a)).abs()).fold(width, f64::min);
        let end = place(f64::MAX) + 16.0 - room / 2.0;
        let spaced =
            xs().zip(labels.iter().cloned()).step_by(((room / gap).ceil() as usize).max(1));
        Some(spaced.filter(|(x, _)| place(*x) <= end).collect())
    }

    /// A line through values at the steps 0, 1, 2 and so on.
    pub fn steps(values: impl IntoIterator<Item = f64>) -> Self {
        let points = values.into_iter().enumerate().map(|(step, value)| [step as f64, value]);
        Self { mark: Mark::Line, points: points.collect() }
    }

    /// The area between `[low, high]` at the steps 0, 1, 2 and so on.
    pub fn band(ranges: &[[f64; 2]]) -> Self {
        let edge =
            |end: usize| Self::steps(ranges.iter().map(|range| range[end])).points.into_iter();
        Self { mark: Mark::Area, points: edge(0).chain(edge(1).rev()).collect() }
    }
}

impl XyChart {
    /// The chart as an SVG document.
    pub fn to_svg(&self) -> String {
        self.draw().svg
    }

    /// Several charts as one SVG document, each below the last.
    pub fn stacked(charts: &[Self]) -> String {
        let title = charts.first().map_or("", |first| &first.caption.title);
        Picture::stacked(title, charts.iter().map(Self::draw)).svg
    }

    pub(crate) fn draw(&self) -> Picture {
        let spanning = |panels: &[Panel<XySeries>]| {
            let series = panels.iter().flat_map(|panel| &panel.items);
            Axis::spanning(series.flat_map(|series| series.extent(1))).padded()
        };
        let shared = spanning(&self.panels);
        let abreast = self.abreast.min(self.panels.len()).clamp(1, 5);
        let (panel_width, height) =
            [(720.0, 220.0), (460.0, 220.0), (310.0, 130.0), (260.0, 130.0), (240.0, 170.0)]
                [abreast - 1];

        let (mut canvas, mut top) = (Canvas::default(), TOP);
        for band in self.panels.chunks(abreast) {
            for (column, panel) in band.iter().enumerate() {
                let corner = [MARGIN + column as f64 * panel_width + TICK_ROOM, top];
                let values = match self.vertical {
                    Vertical::Shared => shared,
                    Vertical::Own => spanning(std::slice::from_ref(panel)),
                };
                self.draw_panel(
                    &mut canvas,
                    panel,
                    values,
                    corner,
                    [panel_width - TICK_ROOM - 16.0, height],
                );
            }
            top += HEADING + height + 52.0;
        }
        let width = 2.0 * MARGIN + abreast as f64 * panel_width;
        let bottom = if self.labels.is_empty() {
            top - 20.0
        } else {
            self.draw_legend(&mut canvas, top + 6.0, width)
        };
        canvas.finish(&self.caption, width, bottom + 6.0)
    }

    fn draw_panel(
        &self,
        canvas: &mut Canvas,
        panel: &Panel<XySeries>,
        values: Axis,
        corner: [f64; 2],
        [width, height]: [f64; 2],
    ) {
        canvas.heading(corner, width, panel);
        let (left, top) = (corner[0], corner[1] + HEADING);
        let bottom = top + height;
        let across = || panel.items.iter().flat_map(|series| &series.points).map(|point| point[0]);
        let axis = Axis::spanning(panel.items.iter().flat_map(|series| series.extent(0)));
        let x = |value| axis.place(value, left + 4.0, left + width);
        let y = |value| values.place(value, bottom, top);
        for (value, label) in values.ticks((height / 26.0) as usize, 0.0) {
            canvas.line([[left, y(value)], [left + width, y(value)]], GRID, 1.0);
            canvas.text([left - 6.0, y(value)], SMALL.right_aligned(), &label);
        }
        let least_step = f64::from(across().all(|value| value.fract() == 0.0));
        let given = panel.items.iter().find_map(|series| series.ticks(width - 4.0, x));
        for (value, label) in
            given.unwrap_or_else(|| axis.ticks(((width / 32.0) as usize).min(10), least_step))
        {
            canvas.line([[x(value), bottom], [x(value), bottom + 4.0]], "#888888", 1.0);
            canvas.text([x(value), bottom + 13.0], SMALL.centred(), &label);
        }
        canvas.line([[left, top], [left, bottom], [left + width, bottom]], "#888888", 1.0);
        canvas.text([left + width / 2.0, bottom + 30.0], SMALL.centred(), &self.x_label);
        // Backwards, so that the first series lie on top.
        for (index, series) in panel.items.iter().enumerate().rev() {
            let finite = series.points.iter().filter(|point| point.iter().all(|v| v.is_finite()));
            let points = finite.map(|point| [x(point[0]), y(point[1])]);
            let (colour, thickness) =
                PALETTE.get(index).map_or((OTHERS, 0.8), |colour| (colour, 1.8));
            match &series.mark {
                Mark::Line => canvas.line(points, colour, thickness),
                Mark::Dots => canvas.dots(points, colour),
                Mark::Area => canvas.area(points, colour),
                Mark::Ticks(_) => {}
                Mark::Cells { size, shades } => {
                    for (point, &shade) in series.points.iter().zip(shades) {
                        let corner = |side: f64| {
                            [x(point[0] + side * size[0]), y(point[1] - side * size[1])]
                        };
                        canvas.cell([corner(-0.5), corner(0.5)], colour, shade);
                    }
                }
            }
        }
    }

    /// Returns the height of the legend's last line.
    fn draw_legend(&self, canvas: &mut Canvas, y: f64, width: f64) -> f64 {
        let others = format!("{} more", self.labels.len().saturating_sub(PALETTE.len()));
        let others = (self.labels.len() > PALETTE.len()).then_some(&others);
        let labels = self.labels.iter().take(PALETTE.len()).chain(others);
        canvas.legend(labels, [width, y], |canvas, index, [x, y]| {
            canvas.line([[x - 9.0, y], [x + 9.0, y]], PALETTE.get(index).unwrap_or(&OTHERS), 3.0);
        })
    }
}
