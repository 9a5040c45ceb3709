//! A bar chart's numbers as one shaded table, which holds many more panels on a page.

use crate::bars::RowLabels;
use crate::canvas::{Canvas, GRID, LABEL, LINE, MARGIN, PAGE, PALETTE, SMALL, TOP};
use crate::{Bar, BarChart, text};

const NARROWEST: f64 = 66.0;
const WIDEST: f64 = 150.0;
const HEADING_LINES: usize = 7;
/// The darkest shade on which black text is still clear.
const DARKEST: f64 = 0.6;

impl BarChart {
    /// The chart as an SVG document that is no wider than a page: bars for up to three panels whose
    /// titles fit, and otherwise [a grid](Self::to_grid_svg).
    pub fn to_compact_svg(&self) -> String {
        let has_room_for_bars = self.panels.len() <= 3 && self.on_page().is_some();
        if has_room_for_bars { self.to_svg() } else { self.to_grid_svg() }
    }

    /// The chart as an SVG document with a column for each panel, and a shaded number for each bar. A
    /// value whose range holds 0 stands in brackets, unshaded.
    pub fn to_grid_svg(&self) -> String {
        let labels =
            RowLabels::new(&self.labels, if self.panels.len() > 4 { 200.0 } else { 260.0 });
        let room = PAGE[0] - MARGIN - labels.right;
        let bands = self.panels.len().div_ceil((room / NARROWEST) as usize).max(1);
        let abreast = self.panels.len().div_ceil(bands).max(1);
        let width = (room / abreast as f64).min(WIDEST);
        let values = self.panels.iter().flat_map(|panel| &panel.items).filter_map(Bar::extent);
        let largest = values.map(|[value, ..]| value.abs()).fold(f64::MIN_POSITIVE, f64::max);

        let (mut canvas, mut top, axis) = (Canvas::default(), TOP, self.axis());
        for band in self.panels.chunks(abreast) {
            let heading = |title| text::fitted_lines(title, SMALL.size, width - 6.0, HEADING_LINES);
            let headings: Vec<_> = band.iter().map(|panel| heading(&panel.title)).collect();
            top += 6.0 + LINE * headings.iter().map(Vec::len).max().unwrap_or(0) as f64;
            labels.draw(&mut canvas, top);
            for (column, (panel, heading)) in band.iter().zip(&headings).enumerate() {
                let x = labels.right + width * (column as f64 + 0.5);
                let above = top - 4.0 - LINE * heading.len() as f64 / 2.0;
                canvas.lines([x, above], LABEL.small().centred(), heading);
                for (row, bar) in panel.items.iter().enumerate().take(self.labels.len()) {
                    let y = labels.middle(top, row);
                    let corner = |side: f64| {
                        [x + side * (width - 2.0), y + side * (labels.row_height - 2.0)]
                    };
                    let (words, colour, shade) = match (bar, bar.extent()) {
                        (Bar::Remark(words), _) => (words.clone(), GRID, 0.6),
                        (_, None) => continue,
                        (_, Some([value, ..])) if axis.label(value) == "0" => {
                            ("0".into(), GRID, 0.0)
                        }
                        (_, Some([value, low, high]))
                            if low < high && low <= 0.0 && high >= 0.0 =>
                        {
                            (format!("({})", axis.label(value)), GRID, 0.0)
                        }
                        (_, Some([value, ..])) => {
                            let shade = DARKEST * (value.abs() / largest).sqrt();
                            (axis.label(value), PALETTE[usize::from(value < 0.0)], shade)
                        }
                    };
                    canvas.cell([corner(-0.5), corner(0.5)], colour, shade);
                    let words = text::fit(&words, SMALL.size, width - 2.0);
                    canvas.text([x, y], LABEL.small().centred(), &words);
                }
            }
            top += labels.height() + 16.0;
        }
        let width = (labels.right + width * abreast as f64 + MARGIN).max(560.0);
        canvas.finish(&self.caption, width, top - 8.0).svg
    }
}
