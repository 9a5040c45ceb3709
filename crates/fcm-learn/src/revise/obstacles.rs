//! What no weights can change about a statement.

use super::editable::Editable;
use super::statements::{Ends, Statements};
use super::{Expected, Obstacle, Statement};

/// For each statement that is not met as the map stands, any reason why it never will be.
pub(super) fn find(
    statements: &Statements<'_>,
    editable: &Editable<'_>,
    ends: &Ends,
) -> Vec<Option<Obstacle>> {
    let is_met: Vec<_> = (0..statements.all.len()).map(|at| statements.is_met(at, ends)).collect();
    let mut found: Vec<_> = (0..is_met.len())
        .map(|at| of_its_own(statements, at, editable, ends).filter(|_| !is_met[at]))
        .collect();
    // Of two that contradict each other, one that holds stands, and otherwise the earlier.
    for at in (0..found.len()).filter(|&at| !is_met[at]) {
        let stands = |&other: &usize| is_met[other] || (other < at && found[other].is_none());
        let rival =
            (0..found.len()).filter(|&other| contradict(statements, at, other)).find(stands);
        found[at] = rival.map(Obstacle::Contradicts).or(found[at]);
    }
    found
}

fn of_its_own(
    statements: &Statements<'_>,
    at: usize,
    editable: &Editable<'_>,
    ends: &Ends,
) -> Option<Obstacle> {
    let (statement @ Statement { scenario, concept, expected }, wanted) =
        (&statements.all[at], statements.wanted[at]);
    let (low, high) = editable.settings.activation.range();
    let (is_level, is_clamped) = (
        matches!(expected, Expected::Ends(_)),
        scenario.clamps.iter().any(|clamp| clamp.0 == *concept),
    );
    let [least, most] = if is_level { [low, high] } else { [low - high, high - low] };
    if is_clamped || editable.is_held[*concept] {
        return Some(if is_clamped { Obstacle::Held } else { Obstacle::NoPath });
    } else if wanted.low() >= most || wanted.high() <= least {
        return Some(Obstacle::OutOfRange);
    } else if is_level || wanted.contains(0.0) {
        return None;
    }
    match (ways(statement, editable, &ends.states[0])[*concept], expected) {
        ([false, false], _) => Some(Obstacle::NoPath),
        (_, Expected::MovesMoreThan(_)) => None,
        (ways, _) => (!ways[usize::from(wanted.low() > 0.0)]).then_some(Obstacle::OtherSign),
    }
}

/// For each concept, whether some walk that the bounds allow could lower it under the scenario, and raise it.
fn ways(
    Statement { scenario, .. }: &Statement,
    editable: &Editable<'_>,
    baseline: &[f64],
) -> Vec<[bool; 2]> {
    let (mut ways, mut is_clamped) =
        (vec![[false; 2]; baseline.len()], vec![false; baseline.len()]);
    scenario.starts.iter().for_each(|&(concept, _)| ways[concept] = [true; 2]);
    for &(concept, level) in &scenario.clamps {
        let level = editable.map.concepts()[concept].scaling.to_activation(level);
        (ways[concept], is_clamped[concept]) =
            ([level <= baseline[concept], level >= baseline[concept]], true);
    }
    loop {
        let before = ways.clone();
        for (edge, bounds) in
            editable.edges.iter().zip(&editable.bounds).filter(|(edge, _)| !is_clamped[edge.to])
        {
            let ([falls, rises], keeps, turns) =
                (ways[edge.from], bounds.high() > 0.0, bounds.low() < 0.0);
            ways[edge.to][0] |= (falls && keeps) || (rises && turns);
            ways[edge.to][1] |= (rises && keeps) || (falls && turns);
        }
        if ways == before {
            return ways;
        }
    }
}

fn contradict(statements: &Statements<'_>, a: usize, b: usize) -> bool {
    use Expected::{Ends, MovesMoreThan};
    let (first, second) = (&statements.all[a], &statements.all[b]);
    statements.places[a] == statements.places[b]
        && match (first.expected, second.expected) {
            (MovesMoreThan(one), MovesMoreThan(other)) => {
                (one, other) == (second.concept, first.concept)
            }
            (MovesMoreThan(_), _) | (_, MovesMoreThan(_)) => false,
            (one, other) => {
                first.concept == second.concept
                    && matches!(one, Ends(_)) == matches!(other, Ends(_))
                    && statements.wanted[a].intersect(statements.wanted[b]).is_none()
            }
        }
}
