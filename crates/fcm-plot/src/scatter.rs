use std::f64::consts::TAU;

use crate::axis::Axis;
use crate::canvas::{Canvas, GRID, LINE, MARGIN, PAGE, PALETTE, SMALL, TOP};
use crate::{Caption, text};

const HEIGHT: f64 = 380.0;
const INSET: f64 = 24.0;
const RADIUS: f64 = 6.0;

/// Dots whose distances mean something and whose axes do not. Both axes have one scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Scatter {
    /// The words around it.
    pub caption: Caption,
    /// The kinds of dot, for the legend. Each has a colour and a shape.
    pub kinds: Vec<String>,
    /// Those that are not finite are left out.
    pub dots: Vec<Dot>,
}

/// One dot of a [`Scatter`].
#[derive(Clone, Debug, PartialEq)]
pub struct Dot {
    /// Where it lies.
    pub point: [f64; 2],
    /// Its index among the kinds.
    pub kind: usize,
    /// Written beside it where there is room. It may be empty.
    pub label: String,
}

impl Scatter {
    /// The chart as an SVG document.
    pub fn to_svg(&self) -> String {
        let dots = || self.dots.iter().filter(|dot| dot.point.iter().all(|at| at.is_finite()));
        let (mut canvas, size) = (Canvas::default(), [PAGE[0] - 2.0 * MARGIN, HEIGHT]);
        let axes = [0, 1].map(|axis| Axis::spanning(dots().map(|dot| dot.point[axis])));
        let scales = [0, 1].map(|axis| (size[axis] - 2.0 * INSET) / axes[axis].span());
        let (scale, middle) = (scales[0].min(scales[1]), [PAGE[0] / 2.0, TOP + HEIGHT / 2.0]);
        let place = |dot: &Dot| {
            [0, 1].map(|axis| {
                let reach = scale * axes[axis].span() / 2.0;
                axes[axis].place(dot.point[axis], middle[axis] - reach, middle[axis] + reach)
            })
        };
        let (right, bottom) = (MARGIN + size[0], TOP + HEIGHT);
        let frame = [[MARGIN, TOP], [right, TOP], [right, bottom], [MARGIN, bottom], [MARGIN, TOP]];
        canvas.line(frame, GRID, 1.0);

        // Each taken place is its centre and its half width.
        let mut taken: Vec<_> = dots().map(|dot| (place(dot), RADIUS)).collect();
        dots().for_each(|dot| marker(&mut canvas, dot.kind, place(dot)));
        for dot in dots().filter(|dot| !dot.label.is_empty()) {
            let ([x, y], label) = (place(dot), text::fit(&dot.label, SMALL.size, 140.0));
            let half = text::width(&label, SMALL.size) / 2.0;
            let beside = half + RADIUS + 2.0;
            let is_free = |&[x, y]: &[f64; 2]| {
                let is_apart = |&([a, b], reach): &([f64; 2], f64)| {
                    (a - x).abs() >= reach + half || (b - y).abs() >= LINE
                };
                MARGIN < x - half && x + half < right && taken.iter().all(is_apart)
            };
            let spots =
                [[x + beside, y], [x - beside, y], [x, y - LINE - 1.0], [x, y + LINE + 1.0]];
            if let Some(spot) = spots.into_iter().find(is_free) {
                canvas.text(spot, SMALL.centred(), &label);
                taken.push((spot, half));
            }
        }
        let last = canvas.legend(self.kinds.iter(), [PAGE[0], bottom + 18.0], marker);
        canvas.finish(&self.caption, PAGE[0], last + 6.0).svg
    }
}

/// Shapes differ too, so that the kinds stay apart in grey.
fn marker(canvas: &mut Canvas, kind: usize, [x, y]: [f64; 2]) {
    let (corners, turn) =
        [(16, 0.0), (3, 0.0), (4, 0.5), (3, 0.5), (4, 0.0)][(kind + kind / 5) % 5];
    let corner = |at: u32| {
        let (sine, cosine) = (TAU * (f64::from(at) + turn) / f64::from(corners)).sin_cos();
        [x + RADIUS * sine, y - RADIUS * cosine]
    };
    canvas.area((0..corners).map(corner), PALETTE[kind % PALETTE.len()]);
}
