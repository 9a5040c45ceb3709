//! Places boxes so that none overlap, and linked ones lie near each other.

use crate::Link;

/// The least room between two boxes.
const GAP: f64 = 16.0;
/// The drawing's area over that of its boxes, and its width over its height.
const AIRINESS: f64 = 4.2;
const SHAPE: f64 = 1.35;

/// The boxes' centres. Given positions keep their arrangement, and move only as far as overlaps need.
pub(crate) fn arrange(
    sizes: &[[f64; 2]],
    given: Option<Vec<[f64; 2]>>,
    links: &[Link],
) -> Vec<[f64; 2]> {
    // A large drawing is shrunk to fit a page, so less air means larger text.
    let area = if sizes.len() > 40 { 0.7 } else { 1.0 }
        * AIRINESS
        * sizes.iter().map(|size| (size[0] + GAP) * (size[1] + GAP)).sum::<f64>();
    let mut points = match given.filter(|all| {
        all.iter().flatten().all(|coordinate| coordinate.abs() < 1e9)
            && extent(all).iter().any(|&span| span >= 1.0)
    }) {
        Some(all) => {
            let [width, height] = extent(&all);
            let factor =
                (area / (width * height)).sqrt().min(1.5 * area.sqrt() / width.max(height));
            all.iter().map(|point| point.map(|coordinate| coordinate * factor)).collect()
        }
        None => {
            spread(by_stress(sizes.len(), links), [(area * SHAPE).sqrt(), (area / SHAPE).sqrt()])
        }
    };
    // Widening the whole drawing a little now and then makes sure that this ends.
    for round in 1.. {
        if !push_apart(&mut points, sizes) {
            break;
        } else if round % 50 == 0 {
            points.as_flattened_mut().iter_mut().for_each(|coordinate| *coordinate *= 1.02);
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
        vec![vec![5.0_f64; count]; count],
        links.iter().map(|link| link.weight.abs()).fold(1e-12, f64::max),
    );
    for link in links {
        let length =
            wanted[link.from][link.to].min(3.0 - 2.0 * (link.weight.abs() / strongest).sqrt());
        (wanted[link.from][link.to], wanted[link.to][link.from]) = (length, length);
    }
    for (via, a, b) in (0..count)
        .flat_map(|via| (0..count * count).map(move |pair| (via, pair / count, pair % count)))
    {
        wanted[a][b] = wanted[a][b].min(wanted[a][via] + wanted[via][b]);
    }
    let spiral =
        |at: f64| [(2.4 * at).cos(), (2.4 * at).sin()].map(|unit| unit * (at + 0.5).sqrt());
    let mut points: Vec<_> = (0..count).map(|at| spiral(at as f64)).collect();
    for at in (0..300).flat_map(|_| 0..count).filter(|_| count > 1) {
        let (mut sum, mut total) = ([0.0; 2], 0.0);
        for (other, point) in points.iter().enumerate().filter(|&(other, _)| other != at) {
            let (offset, weight) =
                ([points[at][0] - point[0], points[at][1] - point[1]], wanted[at][other].powi(-2));
            let reach = wanted[at][other] / offset[0].hypot(offset[1]).max(1e-9);
            (sum, total) = (
                [0, 1].map(|axis| sum[axis] + weight * (point[axis] + reach * offset[axis])),
                total + weight,
            );
        }
        points[at] = sum.map(|point| point / total);
    }
    points
}

/// Fills a rectangle. Moving each point halfway to its rank thins a crowded centre out.
fn spread(points: Vec<[f64; 2]>, room: [f64; 2]) -> Vec<[f64; 2]> {
    let spans = extent(&points);
    let place = |point: &[f64; 2], axis: usize| {
        let rank = points.iter().filter(|other| other[axis] < point[axis]).count() as f64
            / points.len() as f64;
        room[axis] * rank.midpoint(point[axis] / spans[axis].max(1e-9))
    };
    points.iter().map(|point| [place(point, 0), place(point, 1)]).collect()
}

/// Returns whether any two overlapped.
fn push_apart(points: &mut [[f64; 2]], sizes: &[[f64; 2]]) -> bool {
    let mut has_moved = false;
    for (a, b) in (0..points.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let overlap = [0, 1].map(|axis| {
            sizes[a][axis].midpoint(sizes[b][axis]) + GAP
                - (points[a][axis] - points[b][axis]).abs()
        });
        if overlap[0] > 0.0 && overlap[1] > 0.0 {
            let axis = usize::from(overlap[1] < overlap[0]);
            let step = (overlap[axis] / 2.0 + 0.5).copysign(points[a][axis] - points[b][axis]);
            (points[a][axis], points[b][axis], has_moved) =
                (points[a][axis] + step, points[b][axis] - step, true);
        }
    }
    has_moved
}
