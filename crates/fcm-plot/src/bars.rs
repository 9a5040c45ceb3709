use crate::axis::Axis;
use crate::canvas::{Canvas, GRID, HEADING, LABEL, MARGIN, PALETTE, Picture, SMALL, TOP};
use crate::{Caption, Panel, XyChart, text};

const ROW: f64 = 20.0;
const WIDEST_LABEL: f64 = 320.0;
const GAP: f64 = 16.0;
/// The room on each side of the bars for their values.
const VALUE_ROOM: f64 = 56.0;

/// Horizontal bars on both sides of 0, with a row for each label and up to three panels abreast.
#[derive(Clone, Debug, PartialEq)]
pub struct BarChart {
    /// The words around it.
    pub caption: Caption,
    /// The rows, from the top.
    pub labels: Vec<String>,
    /// The panels, each with a bar for each row.
    pub panels: Vec<Panel<Bar>>,
}

/// What one row of a panel shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Bar {
    /// A bar from 0. One that is not finite is left out.
    Value(f64),
    /// A bar with a line across a range.
    Ranged {
        /// Where the bar ends.
        value: f64,
        /// Where the line begins.
        low: f64,
        /// Where the line ends.
        high: f64,
    },
    /// Words in place of a bar.
    Remark(String),
}

impl Bar {
    /// The value, and the least and greatest that is drawn.
    fn extent(&self) -> Option<[f64; 3]> {
        let extent = match *self {
            Self::Value(value) => [value; 3],
            Self::Ranged { value, low, high } => [value, low.min(value), high.max(value)],
            Self::Remark(_) => return None,
        };
        extent.iter().all(|value| value.is_finite()).then_some(extent)
    }
}

impl BarChart {
    /// The chart as an SVG document.
    pub fn to_svg(&self) -> String {
        self.draw().svg
    }

    /// The same with another chart below it.
    pub fn above(&self, other: &XyChart) -> String {
        Picture::stacked(&self.caption.title, [self.draw(), other.draw()].into_iter()).svg
    }

    fn draw(&self) -> Picture {
        let bars = self.panels.iter().flat_map(|panel| &panel.items);
        let axis = Axis::spanning(bars.filter_map(Bar::extent).flatten().chain([0.0]));
        let widest =
            self.labels.iter().map(|label| text::width(label, LABEL.size)).fold(60.0, f64::max);
        let left = MARGIN + widest.min(WIDEST_LABEL) + GAP;
        let abreast = if self.panels.len() == 4 { 2 } else { self.panels.len().clamp(1, 3) };
        let panel_width = [520.0, 360.0, 300.0][abreast - 1];

        let (mut canvas, mut top) = (Canvas::default(), TOP);
        for band in self.panels.chunks(abreast) {
            for (row, label) in self.labels.iter().enumerate() {
                let at = [left - GAP / 2.0, top + HEADING + ROW * (row as f64 + 0.5)];
                canvas.text(at, LABEL.right_aligned(), &text::fit(label, LABEL.size, WIDEST_LABEL));
            }
            for (column, panel) in band.iter().enumerate() {
                let corner = [left + column as f64 * (panel_width + GAP), top];
                self.draw_panel(&mut canvas, panel, axis, corner, panel_width);
            }
            top += HEADING + ROW * self.labels.len() as f64 + 34.0;
        }
        let width = left + abreast as f64 * (panel_width + GAP) - GAP + MARGIN;
        canvas.finish(&self.caption, width, top - 10.0)
    }

    fn draw_panel(
        &self,
        canvas: &mut Canvas,
        panel: &Panel<Bar>,
        axis: Axis,
        corner: [f64; 2],
        width: f64,
    ) {
        canvas.heading(corner, width, panel);
        let (left, top) = (corner[0], corner[1] + HEADING);
        let bottom = top + ROW * self.labels.len() as f64;
        let x = |value| axis.place(value, left + VALUE_ROOM, left + width - VALUE_ROOM);
        for row in (0..self.labels.len()).step_by(2) {
            canvas.rectangle([left, top + ROW * row as f64], [width, ROW], "#f5f5f5");
        }
        for (value, label) in axis.ticks(((width - 2.0 * VALUE_ROOM) / 45.0) as usize, 0.0) {
            canvas.line([[x(value), top], [x(value), bottom + 3.0]], GRID, 1.0);
            canvas.text([x(value), bottom + 12.0], SMALL.centred(), &label);
        }
        let zero = x(0.0);
        canvas.line([[zero, top], [zero, bottom + 3.0]], "#888888", 1.0);
        for (row, bar) in panel.items.iter().enumerate().take(self.labels.len()) {
            let y = top + ROW * (row as f64 + 0.5);
            if let Bar::Remark(words) = bar {
                let rooms = [zero - left, left + width - zero];
                let words = text::fit(words, SMALL.size, rooms[0].max(rooms[1]) - 10.0);
                match rooms[0] > rooms[1] {
                    true => canvas.text([zero - 5.0, y], SMALL.right_aligned(), &words),
                    false => canvas.text([zero + 5.0, y], SMALL, &words),
                }
            }
            let Some([value, low, high]) = bar.extent() else { continue };
            let size = [(x(value) - zero).abs(), ROW - 6.0];
            canvas.rectangle(
                [x(value).min(zero), y - size[1] / 2.0],
                size,
                PALETTE[usize::from(value < 0.0)],
            );
            if x(high) - x(low) > 1.0 {
                let cap = |end| [[x(end), y], [x(end), y - 3.0], [x(end), y + 3.0], [x(end), y]];
                canvas.line([cap(low), cap(high)].concat(), "#222222", 1.0);
            }
            let label = axis.label(value);
            if label.starts_with('−') {
                canvas.text([x(low) - 4.0, y], SMALL.right_aligned(), &label);
            } else {
                canvas.text([x(high) + 4.0, y], SMALL, &label);
            }
        }
    }
}
