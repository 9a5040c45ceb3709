//! Leads each arrow around the boxes in its way, so that none seems to begin at a box that it only passes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) type Point = [f64; 2];

/// No arrow comes closer than this to a box that it passes.
const CLEARANCE: f64 = 4.0;
/// Arrows that round one corner take these distances from it in turn.
const LANES: [f64; 3] = [7.5, 11.0, 14.5];
/// What a turn costs, and each arrow that has taken it before, as a length.
const TURN: f64 = 12.0;
const CROWDING: f64 = 5.0;
const WIDEST_ROUNDING: f64 = 120.0;
const CORNERS: [Point; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

/// A box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub(super) centre: Point,
    pub(super) size: Point,
}

pub(super) struct Router<'a> {
    frames: &'a [Frame],
    /// How many arrows have turned at each corner of each box.
    uses: Vec<usize>,
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    ((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).sqrt()
}

fn between(a: Point, b: Point, share: f64) -> Point {
    [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]))
}

/// The point so far from `a` on the way to `b`.
pub(super) fn toward(a: Point, b: Point, length: f64) -> Point {
    between(a, b, length / distance(a, b).max(1e-9))
}

/// The points of a quadratic curve.
fn curve(start: Point, control: Point, end: Point) -> Vec<Point> {
    let point =
        |share| between(between(start, control, share), between(control, end, share), share);
    (0..=8).map(|step| point(f64::from(step) / 8.0)).collect()
}

impl Frame {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        (0..2).all(|axis| {
            (self.centre[axis] - other.centre[axis]).abs()
                < self.size[axis].midpoint(other.size[axis])
        })
    }

    pub(super) fn cuts(&self, a: Point, b: Point) -> bool {
        self.crossing(a, b, 0.0).is_some()
    }

    /// The shares of the way from `a` to `b` between which it lies within `margin` of this box.
    fn crossing(&self, a: Point, b: Point, margin: f64) -> Option<[f64; 2]> {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for axis in 0..2 {
            let (reach, offset) = (self.size[axis] / 2.0 + margin, self.centre[axis] - a[axis]);
            let way = b[axis] - a[axis];
            if offset - reach >= way.max(0.0) || offset + reach <= way.min(0.0) {
                return None;
            }
            let [near, far] = [offset - reach, offset + reach].map(|side| side / way);
            (enters, leaves) = (enters.max(near.min(far)), leaves.min(near.max(far)));
        }
        (enters < leaves).then_some([enters, leaves])
    }

    /// Where an arrow aims: nearer to its other end than the centre is, which spreads the heads out.
    fn anchor(&self, other: Point) -> Point {
        [0, 1].map(|axis| {
            let (reach, offset) = (self.size[axis] / 2.0 - 8.0, other[axis] - self.centre[axis]);
            self.centre[axis] + reach.max(0.0) * offset / (offset.abs() + 90.0)
        })
    }

    /// Where the way from a point inside leaves the box.
    fn rim(&self, inside: Point, outside: Point) -> Point {
        between(
            inside,
            outside,
            self.crossing(inside, outside, 1.0).map_or(0.0, |[_, leaves]| leaves),
        )
    }
}

impl<'a> Router<'a> {
    pub(super) fn new(frames: &'a [Frame]) -> Self {
        Self { frames, uses: vec![0; CORNERS.len() * frames.len()] }
    }

    /// The points of an arrow from rim to rim. One that `is_mutual` keeps to its right.
    pub(super) fn route(&mut self, ends: [usize; 2], is_mutual: bool) -> Vec<Point> {
        let [from, to] = ends.map(|end| self.frames[end]);
        if ends[0] == ends[1] {
            let [x, top] = [from.centre[0], from.centre[1] - from.size[1] / 2.0 - 1.0];
            return curve([x - 10.0, top], [x, top - 36.0], [x + 10.0, top]);
        }
        let [x, y] = toward([0.0; 2], [0, 1].map(|axis| to.centre[axis] - from.centre[axis]), 5.0);
        let aside = |point: Point| if is_mutual { [point[0] - y, point[1] + x] } else { point };
        let (start, end) = (aside(from.anchor(to.centre)), aside(to.anchor(from.centre)));
        let mut turns = self.shortest_way([start, end], ends);
        let last = turns.len() - 1;
        (turns[0], turns[last]) = (from.rim(start, turns[1]), to.rim(end, turns[last - 1]));
        let rounded =
            turns.windows(3).flat_map(|turn| self.rounded([turn[0], turn[1], turn[2]], ends));
        [turns[0]].into_iter().chain(rounded).chain([turns[last]]).collect()
    }

    fn is_clear(&self, a: Point, b: Point, ignored: [usize; 2]) -> bool {
        let mut frames = self.frames.iter().enumerate();
        frames.all(|(at, frame)| frame.crossing(a, b, CLEARANCE).is_none() || ignored.contains(&at))
    }

    /// A* over the boxes' corners. It tests only the sight lines that would shorten a way.
    fn shortest_way(&mut self, [start, end]: [Point; 2], ends: [usize; 2]) -> Vec<Point> {
        if self.is_clear(start, end, ends) {
            return vec![start, end];
        }
        let corner = |(at, uses): (usize, &usize)| {
            let (frame, lane) = (self.frames[at / CORNERS.len()], LANES[uses % LANES.len()]);
            let side = CORNERS[at % CORNERS.len()];
            [0, 1].map(|axis| frame.centre[axis] + side[axis] * (frame.size[axis] / 2.0 + lane))
        };
        let points: Vec<_> = self.uses.iter().enumerate().map(corner).chain([start, end]).collect();
        let (first, last) = (points.len() - 2, points.len() - 1);
        let (mut costs, mut before) =
            (vec![f64::INFINITY; points.len()], vec![first; points.len()]);
        let mut is_done = vec![false; points.len()];
        // Numbers from 0 up sort as their bits do.
        let mut queue = BinaryHeap::from([Reverse((0, first))]);
        costs[first] = 0.0;
        while let Some(Reverse((_, at))) = queue.pop().filter(|&Reverse((_, at))| at != last) {
            if std::mem::replace(&mut is_done[at], true) {
                continue;
            }
            for (next, &point) in points.iter().enumerate() {
                let turn = self.uses.get(next).map_or(0.0, |&uses| TURN + CROWDING * uses as f64);
                let cost = costs[at] + distance(points[at], point) + turn;
                let ignored = [(at == first, ends[0]), (next == last, ends[1])];
                let ignored =
                    ignored.map(|(is_end, frame)| if is_end { frame } else { usize::MAX });
                if cost < costs[next] && self.is_clear(points[at], point, ignored) {
                    (costs[next], before[next]) = (cost, at);
                    queue.push(Reverse(((cost + distance(point, end)).to_bits(), next)));
                }
            }
        }
        let mut way: Vec<_> =
            std::iter::successors(Some(last), |&at| (at != first).then(|| before[at])).collect();
        way.reverse();
        way[1..way.len() - 1].iter().for_each(|&corner| self.uses[corner] += 1);
        way.into_iter().map(|at| points[at]).collect()
    }

    /// The widest curve in place of a turn that keeps clear of the boxes.
    fn rounded(&self, [a, turn, b]: [Point; 3], ends: [usize; 2]) -> Vec<Point> {
        let widest = (distance(a, turn).min(distance(turn, b)) / 2.0).min(WIDEST_ROUNDING);
        let curves = [1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1, 0.05].into_iter().map(|share| {
            curve(toward(turn, a, share * widest), turn, toward(turn, b, share * widest))
        });
        let mut clear = curves
            .filter(|points| points.windows(2).all(|leg| self.is_clear(leg[0], leg[1], ends)));
        clear.next().unwrap_or_else(|| vec![turn])
    }
}
