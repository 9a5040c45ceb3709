//! SVG elements, and the frame that every chart shares.

use crate::{Caption, Panel, text};

/// The largest picture whose smallest text prints at 7 points, within the margins of A4 or Letter.
pub(crate) const PAGE: [f64; 2] = [790.0, 1010.0];
pub(crate) const MARGIN: f64 = 20.0;
/// Where a chart begins, below its title.
pub(crate) const TOP: f64 = 52.0;
/// The height of a panel's heading.
pub(crate) const HEADING: f64 = 42.0;
pub(crate) const GRID: &str = "#e4e4e4";
/// Okabe and Ito's palette, with a darker yellow that shows on white.
pub(crate) const PALETTE: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8a7d00"];

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) size: f64,
    colour: &'static str,
    weight: &'static str,
    anchor: &'static str,
}

pub(crate) const LABEL: Style =
    Style { size: 12.0, colour: "#222222", weight: "normal", anchor: "start" };
pub(crate) const SMALL: Style = Style { size: 11.0, colour: "#595959", ..LABEL };
const BOLD: Style = Style { size: 13.0, weight: "bold", ..LABEL };
/// How much wider bold text is.
const BOLD_WIDTH: f64 = 1.14;
/// From one line of a label to the next.
pub(crate) const LINE: f64 = 14.0;
const NOTE_LINE: f64 = 16.0;

#[derive(Default)]
pub(crate) struct Canvas {
    elements: Vec<String>,
}

impl Style {
    pub(crate) fn centred(self) -> Self {
        Self { anchor: "middle", ..self }
    }

    pub(crate) fn small(self) -> Self {
        Self { size: SMALL.size, ..self }
    }

    pub(crate) fn right_aligned(self) -> Self {
        Self { anchor: "end", ..self }
    }
}

impl Canvas {
    /// One line of text whose middle is at height `y`.
    pub(crate) fn text(&mut self, [x, y]: [f64; 2], style: Style, content: &str) {
        let Style { size, colour, weight, anchor } = style;
        self.elements.push(format!(
            r#"<text x="{x:.1}" y="{:.1}" font-size="{size}" font-weight="{weight}" fill="{colour}" text-anchor="{anchor}">{}</text>"#,
            y + 0.35 * size,
            text::escape(content)
        ));
    }

    /// Lines of text whose middle is at height `y`.
    pub(crate) fn lines(&mut self, [x, y]: [f64; 2], style: Style, lines: &[String]) {
        for (row, line) in lines.iter().enumerate() {
            self.text([x, y + LINE * (row as f64 + 0.5 - lines.len() as f64 / 2.0)], style, line);
        }
    }

    /// A key to the `labels`, from height `y` on. `sample` draws each one's mark around a point. Returns
    /// the height of the last line.
    pub(crate) fn legend<'a>(
        &mut self,
        labels: impl Iterator<Item = &'a String>,
        [width, mut y]: [f64; 2],
        sample: impl Fn(&mut Self, usize, [f64; 2]),
    ) -> f64 {
        let mut x = MARGIN;
        for (index, label) in labels.enumerate() {
            let label = text::fit(label, LABEL.size, width - 2.0 * MARGIN - 25.0);
            let needed = 24.0 + text::width(&label, LABEL.size);
            if x + needed > width - MARGIN {
                (x, y) = (MARGIN, y + 20.0);
            }
            sample(self, index, [x + 9.0, y]);
            self.text([x + 24.0, y], LABEL, &label);
            x += needed + 18.0;
        }
        y
    }

    /// Markup that the caller has made safe.
    pub(crate) fn raw(&mut self, markup: String) {
        self.elements.push(markup);
    }

    pub(crate) fn rectangle(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], colour: &str) {
        self.elements.push(format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{colour}"/>"#
        ));
    }

    pub(crate) fn line(
        &mut self,
        points: impl IntoIterator<Item = [f64; 2]>,
        colour: &str,
        width: f64,
    ) {
        let points = coordinates(points);
        self.elements.push(format!(
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"/>"#,
            points.join(" ")
        ));
    }

    /// A rectangle between its top left and bottom right corners, unless a number is not finite.
    pub(crate) fn cell(
        &mut self,
        [[x, y], [right, bottom]]: [[f64; 2]; 2],
        colour: &str,
        shade: f64,
    ) {
        let (width, height) = (right - x, bottom - y);
        if (width + height + shade).is_finite() {
            self.elements.push(format!(
                r#"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" fill="{colour}" fill-opacity="{shade:.2}" shape-rendering="crispEdges"/>"#
            ));
        }
    }

    pub(crate) fn area(&mut self, points: impl IntoIterator<Item = [f64; 2]>, colour: &str) {
        self.elements.push(format!(
            r#"<polygon points="{}" fill="{colour}" fill-opacity="0.25" stroke="{colour}" stroke-width="1.5" stroke-linejoin="round"/>"#,
            coordinates(points).join(" ")
        ));
    }

    /// One path of round marks, without those that would hide each other.
    pub(crate) fn dots(&mut self, points: impl IntoIterator<Item = [f64; 2]>, colour: &str) {
        let to_half_pixel = |point: [f64; 2]| point.map(|at| (2.0 * at).round() / 2.0);
        let mut points = coordinates(points.into_iter().map(to_half_pixel));
        points.sort_unstable();
        points.dedup();
        if !points.is_empty() {
            self.elements.push(format!(
                r#"<path d="M{}h0.01" stroke="{colour}" stroke-width="3.5" stroke-linecap="round"/>"#,
                points.join("h0.01M")
            ));
        }
    }

    pub(crate) fn heading<T>(&mut self, [x, y]: [f64; 2], room: f64, panel: &Panel<T>) {
        self.text([x, y + 10.0], BOLD, &text::fit(&panel.title, BOLD.size * BOLD_WIDTH, room));
        self.text([x, y + 27.0], SMALL, &text::fit(&panel.subtitle, SMALL.size, room));
    }

    /// The whole picture, with the title above what was drawn and the notes below `bottom`.
    pub(crate) fn finish(mut self, caption: &Caption, width: f64, bottom: f64) -> Picture {
        let (title, room) = (Style { size: 16.0, ..BOLD }, width - 2.0 * MARGIN);
        self.text([MARGIN, 28.0], title, &text::fit(&caption.title, title.size * BOLD_WIDTH, room));
        let mut y = bottom + 4.0;
        for line in caption.notes.iter().flat_map(|note| text::wrap(note, SMALL.size, room)) {
            y += NOTE_LINE;
            self.text([MARGIN, y], SMALL, &line);
        }
        Picture::new(&caption.title, [width, y + MARGIN], &self.elements)
    }
}

/// The room that a panel's title needs.
pub(crate) fn heading_width(title: &str) -> f64 {
    text::width(title, BOLD.size * BOLD_WIDTH)
}

/// Where a chart begins, which is higher up if it has no title.
pub(crate) fn top_below(caption: &Caption) -> f64 {
    if caption.title.is_empty() { 4.0 } else { TOP }
}

/// A whole SVG document.
pub(crate) struct Picture {
    pub(crate) svg: String,
    pub(crate) size: [f64; 2],
}

impl Picture {
    pub(crate) fn stacked(title: &str, pictures: impl Iterator<Item = Self>) -> Self {
        let (mut size, mut elements) = ([1.0_f64, 0.0], Vec::new());
        for Self { svg, size: [width, height] } in pictures {
            elements.push(format!("<g transform=\"translate(0 {:.0})\">{svg}</g>", size[1]));
            size = [size[0].max(width), size[1] + height.round()];
        }
        Self::new(title, size, &elements)
    }

    fn new(title: &str, [width, height]: [f64; 2], elements: &[String]) -> Self {
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\" \
             font-family=\"DejaVu Sans, Verdana, Helvetica, Arial, sans-serif\">\n\
             <title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n{}\n</svg>\n",
            text::escape(title),
            elements.join("\n")
        );
        Self { svg, size: [width, height] }
    }
}

pub(crate) fn coordinates(points: impl IntoIterator<Item = [f64; 2]>) -> Vec<String> {
    points.into_iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect()
}
