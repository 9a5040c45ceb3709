//! Classes from one output: class k lies between thresholds k - 1 and k.

/// The thresholds with the fewest errors on these `(output, class)` pairs, each midway between two
/// outputs. Of equally good ones, the lowest win.
pub(crate) fn search(mut pairs: Vec<(f64, usize)>, classes: usize) -> Vec<f64> {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let groups: Vec<_> = pairs.chunk_by(|a, b| a.0 == b.0).collect();
    // `right[k]` is the most rows that can be right so far, with classes up to k.
    let (mut right, mut takes_class) =
        (vec![0; classes], Vec::with_capacity(groups.len() * classes));
    for group in &groups {
        group.iter().for_each(|&(_, class)| right[class] += 1);
        for class in 0..classes {
            let below = class.checked_sub(1).map_or(0, |lower| right[lower]);
            takes_class.push(right[class] >= below);
            right[class] = right[class].max(below);
        }
    }
    let edge = |above: usize| match (above.checked_sub(1), groups.get(above)) {
        (Some(below), Some(above)) => groups[below][0].0.midpoint(above[0].0),
        (None, _) => pairs[0].0 - 1.0,
        (_, None) => pairs[pairs.len() - 1].0 + 1.0,
    };
    let (mut thresholds, mut group) = (vec![0.0; classes - 1], groups.len());
    for class in (1..classes).rev() {
        while group > 0 && takes_class[(group - 1) * classes + class] {
            group -= 1;
        }
        thresholds[class - 1] = edge(group);
    }
    thresholds
}

/// How far the output lies inside each class's interval. Outside it, that is below 0.
pub(crate) fn score(thresholds: &[f64], output: f64, class: usize) -> f64 {
    let above = class.checked_sub(1).map_or(f64::INFINITY, |lower| output - thresholds[lower]);
    above.min(thresholds.get(class).map_or(f64::INFINITY, |upper| upper - output))
}

#[test]
fn no_other_thresholds_make_fewer_errors() {
    for seed in 0..200 {
        let mut random = fcm_learn::optimise::Random::new(seed);
        let pairs: Vec<_> = (0..12).map(|_| (random.below(8) as f64, random.below(3))).collect();
        let right = |cuts: &[f64]| {
            pairs.iter().filter(|&&(output, class)| score(cuts, output, class) > 0.0).count()
        };
        let all = (0..9).flat_map(|a| (a..9).map(move |b| [a, b].map(|cut| f64::from(cut) - 0.5)));
        assert_eq!(Some(right(&search(pairs.clone(), 3))), all.map(|cuts| right(&cuts)).max());
    }
}
