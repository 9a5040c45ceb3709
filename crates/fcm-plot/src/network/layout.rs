//! Places boxes so that none overlap, and linked ones lie near each other.

use super::Link;
use super::route::{Frame, Point, distance};

/// The drawing's area over that of its boxes, and its width over its height. A small one can afford more.
const AIRINESS: [f64; 2] = [3.0, 4.2];
const SHAPE: f64 = 1.35;
/// A drawing is kept to the page's width while that makes it at most this much higher than wide.
const TALLEST: f64 = 1.6;
/// Beyond this many links, trying other places for boxes takes too long.
const MOST_UNTANGLED: usize = 150;
/// The greatest distance that is wanted, where the strongest link has 1.
const UNLINKED: f64 = 5.0;
/// Past 300 boxes, stress majorisation takes fewer rounds, so as to compare about this many pairs in all.
const PAIRS: usize = 27_000_000;

/// The centres of so many boxes of one size, for a drawing that no page bounds. At least the `gap` lies
/// between any two. A link that names no box is left out.
pub fn place_boxes(count: usize, size: [f64; 2], gap: f64, links: &[Link]) -> Vec<[f64; 2]> {
    let area = AIRINESS[0] * count as f64 * (size[0] + gap) * (size[1] + gap);
    arrange(&vec![size; count], None, &super::drawable(links, count), (SHAPE * area).sqrt(), gap)
}

/// The boxes' centres, with at least the `gap` between any two boxes. Given positions keep their arrangement, stretched to fill the drawing.
pub(super) fn arrange(
    sizes: &[Point],
    given: Option<Vec<Point>>,
    links: &[Link],
    page_width: f64,
    gap: f64,
) -> Vec<Point> {
    let boxes = sizes.iter().map(|size| (size[0] + gap) * (size[1] + gap)).sum::<f64>();
    let area = (0.7 * page_width.powi(2)).clamp(AIRINESS[0] * boxes, AIRINESS[1] * boxes);
    let given = given.filter(|all| {
        all.iter().flatten().all(|coordinate| coordinate.abs() < 1e9)
            && extent(all).iter().any(|&span| span >= 1.0)
    });
    let shape = given.as_deref().map(extent).map_or(SHAPE, |[width, height]| width / height);
    let (natural, widest) =
        ((area * shape.clamp(0.2, 5.0)).sqrt(), sizes.iter().map(|size| size[0]));
    let is_on_page = area <= TALLEST * page_width.powi(2);
    let width = if is_on_page { natural.min(page_width) } else { natural };
    let width = width.max(widest.fold(0.0, f64::max));
    // The centres span less than the boxes do.
    let room =
        [(width - 90.0).max(1.0), (area / width - 60.0).min(natural / shape.min(0.8)).max(1.0)];
    let mut points = match given {
        Some(all) if natural > 1.2 * width => stretched(&evened(&all, 0.8), room),
        Some(all) => stretched(&all, room),
        None => {
            let mut points = stretched(&evened(&by_stress(sizes.len(), links), 0.5), room);
            untangle(&mut points, sizes, links);
            points
        }
    };
    // Making the drawing a little higher now and then makes sure that this ends.
    for round in 1.. {
        for (point, size) in points.iter_mut().zip(sizes) {
            let reach = (width - size[0]) / 2.0;
            point[0] = point[0].clamp(-reach, reach);
        }
        if !push_apart(&mut points, sizes, gap, round > 100) {
            break;
        } else if round % 50 == 0 {
            points.iter_mut().for_each(|point| point[1] *= 1.02);
        }
    }
    points
}

fn extent(points: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|axis| {
        points.iter().map(|point| point[axis]).fold(f64::MIN, f64::max)
            - points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min)
    })
}

/// Stress majorisation: distances in the plane follow those along the links, of which strong ones are short.
fn by_stress(count: usize, links: &[Link]) -> Vec<[f64; 2]> {
    let (mut wanted, strongest) = (
        vec![vec![UNLINKED; count]; count],
        links.iter().map(|link| link.weight.abs()).fold(1e-12, f64::max),
    );
    for link in links {
        let length =
            wanted[link.from][link.to].min(3.0 - 2.0 * (link.weight.abs() / strongest).sqrt());
        (wanted[link.from][link.to], wanted[link.to][link.from]) = (length, length);
    }
    for via in 0..count {
        let onward = wanted[via].clone();
        // No link is shorter than 1, so a longer first leg leads to nothing nearer than the unlinked are.
        for row in wanted.iter_mut().filter(|row| row[via] < UNLINKED - 1.0) {
            let first_leg = row[via];
            row.iter_mut().zip(&onward).for_each(|(far, rest)| *far = far.min(first_leg + rest));
        }
    }
    let spiral =
        |at: f64| [(2.4 * at).cos(), (2.4 * at).sin()].map(|unit| unit * (at + 0.5).sqrt());
    let mut points: Vec<_> = (0..count).map(|at| spiral(at as f64)).collect();
    let rounds = (PAIRS / count.pow(2).max(1)).clamp(20, 300);
    for at in (0..rounds).flat_map(|_| 0..count).filter(|_| count > 1) {
        let (mut sum, mut total) = ([0.0; 2], 0.0);
        for (other, point) in points.iter().enumerate().filter(|&(other, _)| other != at) {
            let (offset, weight) =
                ([points[at][0] - point[0], points[at][1] - point[1]], wanted[at][other].powi(-2));
            let reach =
                wanted[at][other] / (offset[0].powi(2) + offset[1].powi(2)).sqrt().max(1e-9);
            (sum, total) = (
                [0, 1].map(|axis| sum[axis] + weight * (point[axis] + reach * offset[axis])),
                total + weight,
            );
        }
        points[at] = sum.map(|point| point / total);
    }
    points
}

/// Moves each point a share of the way to its rank. That thins crowds out, and keeps left, right, up and down.
fn evened(points: &[Point], share: f64) -> Vec<Point> {
    let spans = extent(points);
    let place = |point: &Point, axis: usize| {
        let below = points.iter().filter(|other| other[axis] < point[axis]).count();
        share * below as f64 / points.len() as f64
            + (1.0 - share) * point[axis] / spans[axis].max(1e-9)
    };
    points.iter().map(|point| [place(point, 0), place(point, 1)]).collect()
}

/// The points in a rectangle of this size around the origin.
fn stretched(points: &[Point], room: Point) -> Vec<Point> {
    let spans = extent(points);
    let least = [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min));
    // A row that is nearly straight stays so.
    let place = |point: &Point, axis: usize| {
        let span = spans[axis].max(spans[1 - axis] / 5.0).max(1e-9);
        room[axis] * (point[axis] - least[axis] - spans[axis] / 2.0) / span
    };
    points.iter().map(|point| [place(point, 0), place(point, 1)]).collect()
}

/// Swaps boxes while that makes their arrows shorter, and cross fewer boxes and other arrows.
fn untangle(points: &mut [Point], sizes: &[Point], links: &[Link]) {
    if links.len().max(points.len()) > MOST_UNTANGLED {
        return;
    }
    let turn = |a: Point, b: Point, c: Point| {
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    };
    let tangle = |points: &[Point], moved: [usize; 2]| {
        let cost = |link: &Link| {
            let (a, b) = (points[link.from], points[link.to]);
            let is_moved = moved.contains(&link.from) || moved.contains(&link.to);
            let is_in_way = |&at: &usize| {
                at != link.from
                    && at != link.to
                    && Frame { centre: points[at], size: sizes[at] }.cuts(a, b)
            };
            if !is_moved {
                return 1.5 * moved.into_iter().filter(is_in_way).count() as f64;
            }
            let crosses = |other: &&Link| {
                let (c, d) = (points[other.from], points[other.to]);
                turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0
            };
            let passed = (0..points.len()).filter(is_in_way).count();
            links.iter().filter(crosses).count() as f64
                + 1.5 * passed as f64
                + distance(a, b) / 120.0
        };
        links.iter().map(cost).sum::<f64>()
    };
    for _ in 0..4 {
        let mut has_swapped = false;
        for (a, b) in (0..points.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if distance(points[a], points[b]) < 300.0 {
                let before = tangle(points, [a, b]);
                points.swap(a, b);
                match tangle(points, [a, b]) < before - 0.01 {
                    true => has_swapped = true,
                    false => points.swap(a, b),
                }
            }
        }
        if !has_swapped {
            break;
        }
    }
}

/// Returns whether any two overlapped. A row that `is_jammed` between the sides can only give way upwards.
fn push_apart(points: &mut [Point], sizes: &[Point], gap: f64, is_jammed: bool) -> bool {
    let mut has_moved = false;
    for (a, b) in (0..points.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let overlap = [0, 1].map(|axis| {
            sizes[a][axis].midpoint(sizes[b][axis]) + gap
                - (points[a][axis] - points[b][axis]).abs()
        });
        if overlap[0] > 0.0 && overlap[1] > 0.0 {
            let axis = usize::from(is_jammed || overlap[1] < overlap[0]);
            let step = (overlap[axis] / 2.0 + 0.5).copysign(points[a][axis] - points[b][axis]);
            (points[a][axis], points[b][axis], has_moved) =
                (points[a][axis] + step, points[b][axis] - step, true);
        }
    }
    has_moved
}
