use crate::canvas::{Canvas, LABEL, MARGIN, PALETTE, TOP};
use crate::layout::arrange;
use crate::{Caption, text};

const LINE: f64 = 14.0;
const WIDEST_LABEL: f64 = 112.0;
const MOST_LINES: usize = 4;
/// Room around the boxes for arrows that bend, and for self-loops.
const BORDER: f64 = 34.0;
const MOST_LISTED: usize = 30;

/// Labelled boxes that never overlap, and signed arrows. In a browser, pointing at a box shows its arrows.
/// Placing the boxes takes time with the cube of their number.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// The words around it.
    pub caption: Caption,
    /// The boxes.
    pub nodes: Vec<Node>,
    /// The arrows. One that names no box, or whose weight is not finite, is left out.
    pub links: Vec<Link>,
}

/// A box.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Its text.
    pub label: String,
    /// Its place from the top left, in any unit. Places are used if every box has one.
    pub position: Option<[f64; 2]>,
    /// Whether it is shaded.
    pub is_marked: bool,
}

/// An arrow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// The index of the box where it begins.
    pub from: usize,
    /// And of that where it ends.
    pub to: usize,
    /// Its sign sets the colour and the dashes, and its size the thickness.
    pub weight: f64,
}

type Point = [f64; 2];

impl Network {
    /// The drawing as an SVG document.
    pub fn to_svg(&self) -> String {
        let mut links: Vec<_> = self
            .links
            .iter()
            .copied()
            .filter(|link| link.from.max(link.to) < self.nodes.len() && link.weight.is_finite())
            .collect();
        links.sort_by(|a, b| a.weight.abs().total_cmp(&b.weight.abs()));
        let labels: Vec<_> = self.nodes.iter().map(|node| lines(&node.label)).collect();
        let size = |lines: &Vec<String>| {
            [
                lines.iter().map(|line| text::width(line, LABEL.size)).fold(24.0, f64::max) + 12.0,
                LINE * lines.len() as f64 + 10.0,
            ]
        };
        let sizes: Vec<_> = labels.iter().map(size).collect();
        let mut centres =
            arrange(&sizes, self.nodes.iter().map(|node| node.position).collect(), &links);
        let top = if self.caption.title.is_empty() { 0.0 } else { TOP };
        let right = shift_to(MARGIN, 0, &mut centres, &sizes);
        let bottom = shift_to(top, 1, &mut centres, &sizes);

        let mut canvas = Canvas::default();
        canvas.raw(hover_style(self.nodes.len()));
        let strongest = links.last().map_or(1.0, |link| link.weight.abs().max(1e-12));
        // The more arrows there are, the more the weak ones fade.
        let faintest = (40.0 / links.len() as f64).clamp(0.08, 0.6);
        for link in &links {
            let share = link.weight.abs() / strongest;
            let boxes = [link.from, link.to].map(|at| [centres[at], sizes[at]]);
            canvas.raw(arrow(link, boxes, 0.8 + 1.8 * share, faintest + (0.8 - faintest) * share));
        }
        for (at, lines) in labels.iter().enumerate() {
            self.draw_node(&mut canvas, at, lines, [centres[at], sizes[at]], &links);
        }
        canvas.finish(&self.caption, (right + MARGIN).max(560.0), bottom).svg
    }

    fn draw_node(
        &self,
        canvas: &mut Canvas,
        at: usize,
        lines: &[String],
        [[x, y], [width, height]]: [Point; 2],
        links: &[Link],
    ) {
        let touching = || links.iter().rev().filter(|link| link.from == at || link.to == at);
        let neighbours: String =
            touching().map(|link| format!(" c{}", link.from + link.to - at)).collect();
        let words = |link: &Link| {
            format!(
                "\n{:+.2}  {} → {}",
                link.weight,
                text::escape(&self.nodes[link.from].label),
                text::escape(&self.nodes[link.to].label)
            )
        };
        let (fill, thickness) =
            if self.nodes[at].is_marked { ("#ffe9a8", 2) } else { ("#ffffff", 1) };
        canvas.raw(format!(
            "<g class=\"node n{at} c{at}{neighbours}\" tabindex=\"0\"><title>{}{}</title>\
             <rect x=\"{:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"5\" fill=\"{fill}\" stroke=\"#444444\" stroke-width=\"{thickness}\"/>",
            text::escape(&self.nodes[at].label),
            touching().take(MOST_LISTED).map(words).collect::<String>(),
            x - width / 2.0,
            y - height / 2.0
        ));
        for (row, line) in lines.iter().enumerate() {
            canvas.text(
                [x, y + LINE * (row as f64 + 0.5 - lines.len() as f64 / 2.0)],
                LABEL.centred(),
                line,
            );
        }
        canvas.raw("</g>".into());
    }
}

/// Moves the boxes along an axis so that their border begins at `start`, and gives where it ends.
fn shift_to(start: f64, axis: usize, centres: &mut [Point], sizes: &[Point]) -> f64 {
    let near = centres.iter().zip(sizes).map(|(centre, size)| centre[axis] - size[axis] / 2.0);
    let first = near.fold(f64::MAX, f64::min);
    centres.iter_mut().for_each(|centre| centre[axis] += start + BORDER - first);
    let far = centres.iter().zip(sizes).map(|(centre, size)| centre[axis] + size[axis] / 2.0);
    far.fold(start, f64::max) + BORDER
}

/// Dims all but the arrows and the neighbours of the box that is pointed at.
fn hover_style(nodes: usize) -> String {
    let rule = |at: usize| {
        let lit = format!("svg:has(.n{at}:is(:hover,:focus))");
        format!(
            "{lit} .link:not(.c{at}){{opacity:.04}}{lit} .link.c{at}{{opacity:1}}{lit} .node:not(.c{at}){{opacity:.3}}"
        )
    };
    format!("<style>{}</style>", (0..nodes).map(rule).collect::<String>())
}

/// Breaks at spaces and after punctuation, and inside a word only if it is far too long.
fn lines(label: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    let label: Vec<_> = label.trim().chars().take(200).collect();
    for piece in label
        .split_inclusive(|mark| mark.is_whitespace() || "._-/:".contains(*mark))
        .flat_map(|word| word.chunks(20))
        .map(String::from_iter)
    {
        match lines.last_mut().filter(|line| {
            line.chars().count() < 3
                || text::width(&format!("{line}{}", piece.trim_end()), LABEL.size) <= WIDEST_LABEL
        }) {
            Some(line) => line.push_str(&piece),
            None => lines.push(piece),
        }
    }
    if lines.len() > MOST_LINES {
        lines[MOST_LINES - 1].push('…');
    }
    lines.iter().take(MOST_LINES).map(|line| line.trim().to_owned()).collect()
}

/// It bends to its right, so that two opposite arrows stay apart.
fn arrow(link: &Link, [from, to]: [[Point; 2]; 2], thickness: f64, opacity: f64) -> String {
    let along = |a: Point, b: Point, distance: f64| {
        [0, 1].map(|axis| {
            a[axis] + (b[axis] - a[axis]) * distance / (b[0] - a[0]).hypot(b[1] - a[1]).max(1e-9)
        })
    };
    let rim = |[centre, size]: [Point; 2], toward: Point| {
        let share = [0, 1]
            .map(|axis| (size[axis] / 2.0 + 1.5) / (toward[axis] - centre[axis]).abs())
            .into_iter()
            .fold(1e9, f64::min);
        [0, 1].map(|axis| centre[axis] + share * (toward[axis] - centre[axis]))
    };
    let (start, control, tip) = if link.from == link.to {
        let [x, top] = [from[0][0], from[0][1] - from[1][1] / 2.0];
        ([x - 10.0, top], [x, top - 36.0], [x + 10.0, top - 1.0])
    } else {
        let bent = |a: Point, b: Point| {
            let bend = (40.0 / (b[0] - a[0]).hypot(b[1] - a[1])).min(0.12);
            [a[0].midpoint(b[0]) - bend * (b[1] - a[1]), a[1].midpoint(b[1]) + bend * (b[0] - a[0])]
        };
        let (start, tip) = (rim(from, bent(from[0], to[0])), rim(to, bent(from[0], to[0])));
        (start, bent(start, tip), tip)
    };
    let base = along(tip, control, 6.0 + 1.6 * thickness);
    let wing = |side: f64| {
        format!(
            "{:.1},{:.1}",
            base[0] + side * (tip[1] - base[1]),
            base[1] - side * (tip[0] - base[0])
        )
    };
    let (colour, dashes) = if link.weight < 0.0 {
        (PALETTE[1], " stroke-dasharray=\"6 3\"")
    } else {
        (PALETTE[0], "")
    };
    let [start, control, base, tip] =
        [start, control, base, tip].map(|[x, y]| format!("{x:.1},{y:.1}"));
    format!(
        "<g class=\"link c{} c{}\" opacity=\"{opacity:.2}\"><path d=\"M{start}Q{control} {base}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{thickness:.1}\"{dashes}/>\
         <polygon points=\"{tip} {} {}\" fill=\"{colour}\"/></g>",
        link.from,
        link.to,
        wing(0.42),
        wing(-0.42)
    )
}
