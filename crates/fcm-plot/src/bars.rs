use crate::axis::Axis;
use crate::canvas::{
    Canvas, GRID, HEADING, LABEL, LINE, MARGIN, PAGE, PALETTE, Picture, SMALL, heading_width,
    top_below,
};
use crate::{Caption, Panel, XyChart, text};

const GAP: f64 = 16.0;
/// The width of a panel in a chart that is wider than a page.
const WIDE_PANEL: f64 = 300.0;
/// The room between the longest bar and the edge of its plot.
const INSET: f64 = 10.0;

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

/// A chart's labels, as they stand to the left of its rows.
pub(crate) struct RowLabels {
    lines: Vec<Vec<String>>,
    /// Where the panels begin.
    pub(crate) right: f64,
    pub(crate) row_height: f64,
}

impl Bar {
    /// The value, and the least and greatest that is drawn.
    pub(crate) fn extent(&self) -> Option<[f64; 3]> {
        let extent = match *self {
            Self::Value(value) => [value; 3],
            Self::Ranged { value, low, high } => [value, low.min(value), high.max(value)],
            Self::Remark(_) => return None,
        };
        extent.iter().all(|value| value.is_finite()).then_some(extent)
    }
}

impl RowLabels {
    pub(crate) fn new(labels: &[String], room: f64) -> Self {
        let lines: Vec<_> =
            labels.iter().map(|label| text::fitted_lines(label, LABEL.size, room, 2)).collect();
        let widths = lines.iter().flatten().map(|line| text::width(line, LABEL.size));
        let right = MARGIN + widths.fold(60.0, f64::max) + GAP;
        let row_height = 6.0 + LINE * lines.iter().map(Vec::len).max().unwrap_or(1) as f64;
        Self { lines, right, row_height }
    }

    /// The middle of a row, if the first begins at `top`.
    pub(crate) fn middle(&self, top: f64, row: usize) -> f64 {
        top + self.row_height * (row as f64 + 0.5)
    }

    pub(crate) fn height(&self) -> f64 {
        self.row_height * self.lines.len() as f64
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, top: f64) {
        for (row, lines) in self.lines.iter().enumerate() {
            let at = [self.right - GAP / 2.0, self.middle(top, row)];
            canvas.lines(at, LABEL.right_aligned(), lines);
        }
    }
}

impl BarChart {
    /// The chart as an SVG document. Up to four panels with short titles are as wide as a page.
    pub fn to_svg(&self) -> String {
        self.draw().svg
    }

    /// The same with another chart below it.
    pub fn above(&self, other: &XyChart) -> String {
        Picture::stacked(&self.caption.title, [self.draw(), other.draw()].into_iter()).svg
    }

    /// Spans 0 and all that is drawn.
    pub(crate) fn axis(&self) -> Axis {
        let bars = self.panels.iter().flat_map(|panel| &panel.items);
        Axis::spanning(bars.filter_map(Bar::extent).flatten().chain([0.0]))
    }

    fn abreast(&self) -> usize {
        if self.panels.len() == 4 { 2 } else { self.panels.len().clamp(1, 3) }
    }

    /// The labels and the panels' width that fill a page's width, unless that cuts a title short.
    pub(crate) fn on_page(&self) -> Option<(RowLabels, f64)> {
        let abreast = self.abreast();
        let labels = RowLabels::new(&self.labels, [320.0, 250.0, 170.0][abreast - 1]);
        let width = ((PAGE[0] - MARGIN - labels.right + GAP) / abreast as f64 - GAP).min(520.0);
        let titles_fit = self.panels.iter().all(|panel| heading_width(&panel.title) <= width);
        (self.panels.len() <= 4 && (titles_fit || width >= WIDE_PANEL)).then_some((labels, width))
    }

    fn draw(&self) -> Picture {
        let abreast = self.abreast();
        let (labels, panel_width) =
            self.on_page().unwrap_or_else(|| (RowLabels::new(&self.labels, 320.0), WIDE_PANEL));

        let (mut canvas, mut top, axis) =
            (Canvas::default(), top_below(&self.caption), self.axis());
        for band in self.panels.chunks(abreast) {
            labels.draw(&mut canvas, top + HEADING);
            for (column, panel) in band.iter().enumerate() {
                let corner = [labels.right + column as f64 * (panel_width + GAP), top];
                canvas.heading(corner, panel_width, panel);
                let corner = [corner[0], top + HEADING];
                draw_bars(&mut canvas, &panel.items, &labels, axis, corner, panel_width);
            }
            top += HEADING + labels.height() + 34.0;
        }
        let width = labels.right + abreast as f64 * (panel_width + GAP) - GAP + MARGIN;
        canvas.finish(&self.caption, width, top - 10.0)
    }
}

/// The values stand in a column of their own, where none can be taken for the end of a range.
fn draw_bars(
    canvas: &mut Canvas,
    bars: &[Bar],
    labels: &RowLabels,
    axis: Axis,
    [left, top]: [f64; 2],
    width: f64,
) {
    let bars = &bars[..bars.len().min(labels.lines.len())];
    let value_room = 6.0 + text::width(&axis.widest_label(), SMALL.size);
    let (right, bottom) = (left + width - value_room, top + labels.height());
    let x = |value| axis.place(value, left + INSET, right - INSET);
    for row in (0..labels.lines.len()).step_by(2) {
        let height = labels.row_height;
        canvas.rectangle([left, top + height * row as f64], [width, height], "#f5f5f5");
    }
    for (value, label) in axis.ticks((((right - left) / 52.0) as usize).max(2), 0.0) {
        canvas.line([[x(value), top], [x(value), bottom + 3.0]], GRID, 1.0);
        canvas.text([x(value), bottom + 12.0], SMALL.centred(), &label);
    }
    let zero = x(0.0);
    canvas.line([[zero, top], [zero, bottom + 3.0]], "#888888", 1.0);
    for (row, bar) in bars.iter().enumerate() {
        let y = labels.middle(top, row);
        if let Bar::Remark(words) = bar {
            let words = text::fit(words, SMALL.size, width - 4.0);
            canvas.text([left + width - 2.0, y], SMALL.right_aligned(), &words);
        }
        let Some([value, low, high]) = bar.extent() else { continue };
        let (size, colour) = ([(x(value) - zero).abs(), 14.0], PALETTE[usize::from(value < 0.0)]);
        canvas.rectangle([x(value).min(zero), y - size[1] / 2.0], size, colour);
        if x(high) - x(low) > 1.0 {
            let cap = |end| [[x(end), y], [x(end), y - 3.0], [x(end), y + 3.0], [x(end), y]];
            canvas.line([cap(low), cap(high)].concat(), "#222222", 1.0);
        }
        canvas.text([left + width - 2.0, y], SMALL.right_aligned(), &axis.label(value));
    }
}
