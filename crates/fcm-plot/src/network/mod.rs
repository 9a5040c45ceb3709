mod layout;
mod route;

use std::collections::HashSet;

pub use layout::place_boxes;
use route::{Frame, Point, Router, distance, toward};

use crate::canvas::{
    Canvas, LABEL, LINE, MARGIN, PAGE, PALETTE, Picture, SMALL, coordinates, top_below,
};
use crate::{Caption, text};

const WIDEST_LABEL: f64 = 104.0;
const MOST_LINES: usize = 4;
/// Room around the boxes for the arrows that pass them, and for self-loops.
const BORDER: f64 = 20.0;
/// The least room between two boxes, which arrows need to pass, and the more that their weights need.
const GAPS: [f64; 2] = [26.0, 40.0];
const MOST_LISTED: usize = 30;
const MARKED: &str = "#ffe9a8";
/// Light enough for black text, and unlike the arrows.
const TINTS: [&str; 8] =
    ["#cde8d6", "#dcd6f0", "#fbe0c4", "#cfe6f5", "#f7d3e2", "#f3efb8", "#dddddd", "#c9ece9"];

/// Labelled boxes that never overlap, and signed arrows that pass no other box. In a browser, pointing at
/// a box shows its arrows. Placing the boxes takes time with the cube of their number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    /// The words around it.
    pub caption: Caption,
    /// The boxes.
    pub nodes: Vec<Node>,
    /// The arrows. One that names no box, or whose weight is not finite, is left out.
    pub links: Vec<Link>,
    /// The boxes' kinds, each of which has a colour. Those with a name are in the legend.
    pub kinds: Vec<String>,
    /// Whether each arrow's weight is written on it.
    pub shows_weights: bool,
    /// The weight of the thickest arrow, if that is more than any here. Drawings that share it compare.
    pub full_weight: f64,
}

/// A box.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Its text.
    pub label: String,
    /// Its place from the top left, in any unit. Places are used if every box has one.
    pub position: Option<[f64; 2]>,
    /// Whether it has a heavy border.
    pub is_marked: bool,
    /// Its index among the network's kinds.
    pub kind: Option<usize>,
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

impl Network {
    /// The drawing as an SVG document.
    pub fn to_svg(&self) -> String {
        self.draw().svg
    }

    /// Several drawings as one SVG document, each below the last, under one title.
    pub fn stacked(title: &str, drawings: &[Self]) -> String {
        let caption = Caption { title: title.into(), notes: Vec::new() };
        let heading = Canvas::default().finish(&caption, PAGE[0], MARGIN);
        Picture::stacked(title, [heading].into_iter().chain(drawings.iter().map(Self::draw))).svg
    }

    fn draw(&self) -> Picture {
        let (links, mut canvas) = (self.drawable_links(), Canvas::default());
        let frames = self.frames(&links);
        canvas.raw(hover_style(self.nodes.len()));
        let pairs: HashSet<_> = links.iter().map(|link| (link.from, link.to)).collect();
        let mut router = Router::new(&frames);
        let route =
            |link: &Link| router.route([link.from, link.to], pairs.contains(&(link.to, link.from)));
        let routes: Vec<_> = links.iter().map(route).collect();
        let strongest = links.first().map_or(1.0, |link| link.weight.abs());
        let full = strongest.max(self.full_weight).max(1e-12);
        // The more arrows there are, the more the weak ones fade.
        let faintest = (40.0 / links.len() as f64).clamp(0.15, 0.6);
        for (link, points) in links.iter().zip(&routes).rev() {
            let share = link.weight.abs() / full;
            canvas.raw(arrow(
                link,
                points,
                0.8 + 1.8 * share,
                faintest + (0.85 - faintest) * share,
            ));
        }
        if self.shows_weights {
            draw_weights(&mut canvas, &links, &routes, frames.clone());
        }
        for (at, frame) in frames.iter().enumerate() {
            self.draw_node(&mut canvas, at, frame, &links);
        }
        self.finish(canvas, &frames)
    }

    /// The centre of each box, as it would be drawn.
    pub fn centres(&self) -> Vec<[f64; 2]> {
        self.frames(&self.drawable_links()).iter().map(|frame| frame.centre).collect()
    }

    /// Whether its text is 7 points or more when it is printed on one page.
    pub fn fits_a_page(&self) -> bool {
        let size = self.finish(Canvas::default(), &self.frames(&self.drawable_links())).size;
        size[0] <= PAGE[0] && size[1] <= PAGE[1]
    }

    fn drawable_links(&self) -> Vec<Link> {
        drawable(&self.links, self.nodes.len())
    }

    fn frames(&self, links: &[Link]) -> Vec<Frame> {
        let size = |node: &Node| {
            let lines = node.lines();
            let widths = lines.iter().map(|line| text::width(line, LABEL.size));
            [widths.fold(24.0, f64::max) + 12.0, LINE * lines.len() as f64 + 10.0]
        };
        let sizes: Vec<_> = self.nodes.iter().map(size).collect();
        let given = self.nodes.iter().map(|node| node.position).collect();
        let centres = layout::arrange(
            &sizes,
            given,
            links,
            PAGE[0] - 2.0 * (MARGIN + BORDER) - 1.0,
            GAPS[usize::from(self.shows_weights)],
        );
        let mut frames: Vec<_> =
            centres.into_iter().zip(sizes).map(|(centre, size)| Frame { centre, size }).collect();
        let top = top_below(&self.caption);
        for (axis, start) in [MARGIN, top].into_iter().enumerate() {
            let near = frames.iter().map(|frame| frame.centre[axis] - frame.size[axis] / 2.0);
            let shift = start + BORDER - near.fold(f64::MAX, f64::min);
            frames.iter_mut().for_each(|frame| frame.centre[axis] += shift);
        }
        frames
    }

    /// Adds the legend and the caption.
    fn finish(&self, mut canvas: Canvas, frames: &[Frame]) -> Picture {
        let [right, mut bottom] = [0, 1].map(|axis| {
            let far = frames.iter().map(|frame| frame.centre[axis] + frame.size[axis] / 2.0);
            far.fold(MARGIN, f64::max) + BORDER
        });
        let width = (right + MARGIN).max(560.0);
        let is_listed = |&kind: &usize| {
            !self.kinds[kind].is_empty() && self.nodes.iter().any(|node| node.kind == Some(kind))
        };
        let listed: Vec<_> = (0..self.kinds.len()).filter(is_listed).collect();
        if !listed.is_empty() {
            let names = listed.iter().map(|&kind| &self.kinds[kind]);
            bottom = 6.0
                + canvas.legend(names, [width, bottom + 12.0], |canvas, at, [x, y]| {
                    canvas.rectangle(
                        [x - 9.0, y - 6.0],
                        [18.0, 12.0],
                        TINTS[listed[at] % TINTS.len()],
                    );
                });
        }
        canvas.finish(&self.caption, width, bottom)
    }

    fn draw_node(&self, canvas: &mut Canvas, at: usize, frame: &Frame, links: &[Link]) {
        let (node, Frame { centre: [x, y], size: [width, height] }) = (&self.nodes[at], *frame);
        let touching = || links.iter().filter(|link| link.from == at || link.to == at);
        let neighbours: String =
            touching().map(|link| format!(" c{}", link.from + link.to - at)).collect();
        let words = |link: &Link| {
            let [from, to] = [link.from, link.to].map(|end| text::escape(&self.nodes[end].label));
            format!("\n{:+.2}  {from} → {to}", link.weight)
        };
        let plain = if node.is_marked && self.kinds.is_empty() { MARKED } else { "#ffffff" };
        let fill = node.kind.map_or(plain, |kind| TINTS[kind % TINTS.len()]);
        let thickness = if node.is_marked { 2.5 } else { 1.0 };
        canvas.raw(format!(
            "<g class=\"node n{at} c{at}{neighbours}\" tabindex=\"0\"><title>{}{}</title>\
             <rect x=\"{:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"5\" fill=\"{fill}\" stroke=\"#444444\" stroke-width=\"{thickness}\"/>",
            text::escape(&node.label),
            touching().take(MOST_LISTED).map(words).collect::<String>(),
            x - width / 2.0,
            y - height / 2.0
        ));
        canvas.lines([x, y], LABEL.centred(), &node.lines());
        canvas.raw("</g>".into());
    }
}

impl Node {
    fn lines(&self) -> Vec<String> {
        text::label_lines(&self.label, LABEL.size, WIDEST_LABEL, MOST_LINES)
    }
}

/// The strongest first, so that those get the straightest ways.
fn drawable(links: &[Link], nodes: usize) -> Vec<Link> {
    let mut links = links.to_vec();
    links.retain(|link| link.from.max(link.to) < nodes && link.weight.is_finite());
    links.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    links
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

fn length(points: &[Point]) -> f64 {
    points.windows(2).map(|leg| distance(leg[0], leg[1])).sum()
}

/// The beginning of a line, up to this length.
fn cut(points: &[Point], mut length: f64) -> Vec<Point> {
    let mut kept = vec![points[0]];
    for leg in points.windows(2) {
        let span = distance(leg[0], leg[1]);
        kept.push(if span > length { toward(leg[0], leg[1], length.max(0.0)) } else { leg[1] });
        length -= span;
        if length < 0.0 {
            break;
        }
    }
    kept
}

fn arrow(link: &Link, points: &[Point], thickness: f64, opacity: f64) -> String {
    let shaft = cut(points, length(points) - 6.0 - 1.6 * thickness);
    let (base, tip) = (shaft[shaft.len() - 1], points[points.len() - 1]);
    let wing =
        |side: f64| [base[0] + side * (tip[1] - base[1]), base[1] - side * (tip[0] - base[0])];
    let (colour, dashes) = match link.weight < 0.0 {
        true => (PALETTE[1], " stroke-dasharray=\"6 3\""),
        false => (PALETTE[0], ""),
    };
    format!(
        "<g class=\"link c{} c{}\" opacity=\"{opacity:.2}\"><polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{thickness:.1}\" stroke-linejoin=\"round\"{dashes}/>\
         <polygon points=\"{}\" fill=\"{colour}\"/></g>",
        link.from,
        link.to,
        coordinates(shaft).join(" "),
        coordinates([tip, wing(0.42), wing(-0.42)]).join(" ")
    )
}

/// Each weight takes the place on or beside its arrow that covers the fewest boxes, heads, weights and other
/// arrows.
fn draw_weights(canvas: &mut Canvas, links: &[Link], routes: &[Vec<Point>], mut taken: Vec<Frame>) {
    let along = |points: &[Point], length: f64| cut(points, length).pop().unwrap_or_default();
    taken.extend(
        routes
            .iter()
            .map(|points| Frame { centre: along(points, length(points) - 6.0), size: [14.0; 2] }),
    );
    for (at, (link, points)) in links.iter().zip(routes).enumerate() {
        let label = format!("{:+.2}", link.weight).replace('-', "−");
        let size = [text::width(&label, SMALL.size), 13.0];
        let (across, up) = (size[0] / 2.0 + 3.0, size[1] / 2.0 + 3.0);
        let offsets = [[0.0, 0.0], [across, 0.0], [-across, 0.0], [0.0, -up], [0.0, up]];
        let spots = offsets.into_iter().flat_map(|[right, down]| {
            [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8].map(|share| {
                let [x, y] = along(points, share * length(points));
                Frame { centre: [x + right, y + down], size }
            })
        });
        let covered = |spot: &Frame| {
            let is_covered =
                |points: &&Vec<Point>| points.windows(2).any(|leg| spot.cuts(leg[0], leg[1]));
            let others = routes[..at].iter().chain(&routes[at + 1..]);
            (
                taken.iter().filter(|other| other.overlaps(spot)).count(),
                others.filter(is_covered).count(),
            )
        };
        let Some(spot) = spots.min_by_key(covered) else { continue };
        canvas.raw(format!("<g class=\"link c{} c{}\">", link.from, link.to));
        let corner = [0, 1].map(|axis| spot.centre[axis] - size[axis] / 2.0);
        canvas.rectangle(corner, size, "#ffffff");
        canvas.text(spot.centre, LABEL.small().centred(), &label);
        canvas.raw("</g>".into());
        taken.push(spot);
    }
}
