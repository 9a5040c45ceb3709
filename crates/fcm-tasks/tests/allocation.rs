//! A sample that leaves the rules alone allocates nothing. This is a binary of its own because it replaces
//! the allocator.

use fcm_data::Random;
use fcm_efs::Online;
use fcm_efs::stream::{Lagged, Layout, Stream, Truth};
use fcm_tasks::registry::{Kind, Registry};

#[test]
fn a_step_allocates_only_when_the_rules_change() {
    // These keep their rows, and are refitted to them.
    let offline = ["pso-almmo", "genetic", "wang-mendel", "short-rules"];
    let registry = Registry::built_in();
    let learners = registry.listings().filter(|listing| listing.kinds().contains(&Kind::Stream));
    for listing in learners.filter(|listing| !offline.contains(&listing.name())) {
        // Its later layers add rules that it does not list.
        let hidden_changes = if listing.name() == "meefis" { 100 } else { 0 };
        let method = registry.stream_learner(listing.name(), &Default::default()).unwrap().state;
        let mut layout = Layout::new(vec!["a".into(), "b".into()], vec!["y".into()]);
        layout.inputs.push(Lagged { column: 0, lag: 1 });
        let mut stream = Stream::new(Layout { has_classes: true, ..layout }, &method).unwrap();
        let (mut random, mut quiet, mut has_changed) = (Random::new(1), 0, true);
        let mut allocating = Vec::new();
        for row in 0..4000 {
            let (point, before) =
                ([random.signed(), random.signed()], stream.model().rules().rules);
            let class = Truth::Class(if point[0] > point[1].powi(2) { "in" } else { "out" });
            let count =
                allocation_counter::measure(|| stream.step(&point, class).unwrap()).count_total;
            // A new rule has one sample, and the next prediction makes room for its weight.
            let after = stream.model().rules().rules;
            let is_new = after.len() != before.len()
                || after.iter().zip(&before).any(|(a, b)| a.support < b.support);
            if !(std::mem::replace(&mut has_changed, is_new) || is_new) && row > 1000 {
                allocating.extend((count > 0).then_some(row));
                quiet += 1;
            }
        }
        assert!(allocating.len() <= hidden_changes, "{method:?}, rows {allocating:?}");
        assert!(quiet > 300, "{method:?}: {quiet}");
    }
}

#[test]
fn the_default_allocates_only_in_its_reviews() {
    let layout = Layout::new(vec!["a".into(), "b".into()], vec!["y".into()]);
    let (mut stream, mut random) =
        (Stream::new(layout, &Default::default()).unwrap(), Random::new(1));
    let allocates = |row: &usize| {
        let point = [random.signed(), random.signed()];
        let target = [point[0] * point[1] + 0.1 * random.normal()];
        let step = || stream.step(&point, Truth::Values(&target)).unwrap();
        allocation_counter::measure(step).count_total > 0 && *row > 1100
    };
    assert!((1..30).contains(&(0..5000).filter(allocates).count()));
}
