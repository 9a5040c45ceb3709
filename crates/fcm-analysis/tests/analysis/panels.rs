use fcm_analysis::agreement::Agreement;
use fcm_analysis::{Absent, Average, Panel, Pooling, Synonyms, near_duplicates};
use fcm_core::Map;
use fcm_data::Random;

use crate::{assert_close, dense, map_of, panel, random_weights};

fn edge(names: [&str; 2], weight: f64) -> Map {
    Map::from_rows(names, &[[0.0, weight], [0.0, 0.0]]).unwrap()
}

#[test]
fn names_match_across_case_spaces_and_order_and_lookalikes_stay_apart() {
    let reversed = Map::from_rows([" FISH  stock", "nets"], &[[0.0, 0.0], [0.2, 0.0]]).unwrap();
    let maps = [edge(["Nets", "Fish stock"], 0.4), reversed, edge(["Nets", "Fish stocks"], 0.9)];
    let apart = panel(maps.clone()).aggregate(Pooling::default()).unwrap();
    assert_eq!(
        (apart.labels(), near_duplicates(apart.labels())),
        (&["Nets", "Fish stock", "Fish stocks"].map(String::from)[..], vec![[1, 2]])
    );
    assert_close(&dense(&apart)[0][..3], &[0.0, 0.2, 0.3], 1e-15);
    let synonyms = Synonyms::new(&[
        vec!["Fish", "fish stock"],
        vec!["Fish stock", "Fish stocks"],
        vec!["Fish stocks", "Fish"],
    ])
    .unwrap();
    let merged = Panel::new(maps.map(|map| ("", map)), &synonyms)
        .unwrap()
        .aggregate(Pooling::default())
        .unwrap();
    assert_eq!((merged.labels()[1].as_str(), merged.lags()[0].get(0, 1)), ("Fish", vec![0.5]));
    assert!(Synonyms::new(&[vec!["A", "x"], vec!["B", "X"]]).is_err());
    let names = [
        "Zone 1",
        "Zone 2",
        "Water quality",
        "Quality of water",
        "Fertiliser",
        "Fertilizer",
        "Cod",
        "Cow",
    ]
    .map(String::from);
    assert_eq!(near_duplicates(&names), [[2, 3], [4, 5]]);
}

#[test]
fn merging_sums_over_causes_averages_over_effects_and_keeps_inner_edges() {
    let rows = [[0.0, -1.0, 0.8], [0.0, 0.0, 0.2], [0.6, 0.0, 0.0]];
    let map = Map::from_rows(["Cod", "Eel", "Income"], &rows).unwrap();
    let mut synonyms = Synonyms::new(&[vec!["Fish", "Cod", "Eel"]]).unwrap();
    let merged = |synonyms: &Synonyms| {
        let grouped = Panel::new([("", map.clone())], synonyms).unwrap();
        assert_eq!(grouped.inner_edges(), 1);
        dense(&grouped.aggregate(Pooling::default()).unwrap()).concat()
    };
    assert_close(&merged(&synonyms), &[-0.5, 1.0, 0.3, 0.0], 1e-15);
    synonyms.oppose("cod").unwrap();
    assert_close(&merged(&synonyms), &[0.5, -0.6, -0.3, 0.0], 1e-15);
    assert!(synonyms.oppose("Income").is_err());
}

#[test]
fn an_opposite_s_range_turns_over_and_two_opposites_cancel() {
    let mut synonyms = Synonyms::new(&[vec!["Forest", "Logging"], vec!["Logging", "C1"]]).unwrap();
    synonyms.oppose("Logging").unwrap();
    let map = map_of(vec![vec![0.0, 0.2, 0.0, 0.0], vec![0.0, 0.6, 0.0, 0.0]]);
    let merged = Panel::new([("", map)], &synonyms).unwrap().aggregate(Pooling::default()).unwrap();
    assert_eq!(merged.lags()[0].get(0, 1), [-0.6, -0.2]);
    synonyms.oppose("C1").unwrap();
    assert_eq!(synonyms.sign("C1"), 1.0);
}

#[test]
fn weights_that_cancel_leave_no_edge() {
    let combined = panel([0.1, 0.2, -0.3].map(|weight| edge(["A", "B"], weight)))
        .aggregate(Pooling::default());
    assert!(combined.unwrap().lags()[0].pairs().is_empty());
}

#[test]
fn a_persons_weight_counts_as_copies_of_their_map() {
    let mut random = Random::new(1);
    for (average, absent) in [Average::Mean, Average::Median]
        .into_iter()
        .flat_map(|average| [(average, Absent::Zero), (average, Absent::Skip)])
    {
        let maps: Vec<_> =
            (0..4).map(|_| map_of(vec![random_weights(5, 0.7, &mut random)])).collect();
        let (mut weighted, copied) =
            (panel(maps.clone()), panel([0, 1, 1, 1, 2, 3].map(|at| maps[at].clone())));
        weighted.weigh(1, 3.0).unwrap();
        let [a, b] = [weighted, copied]
            .map(|panel| dense(&panel.aggregate(Pooling { average, absent }).unwrap()));
        assert_close(&a[0], &b[0], 1e-15);
    }
}

#[test]
fn negative_intervals_average_as_the_mirror_of_positive_ones() {
    let interval = |low, high| map_of(vec![vec![low], vec![high]]);
    let pooled = panel([interval(-0.6, 0.0), interval(-0.8, -0.4), interval(0.0, 0.0)])
        .aggregate(Pooling::default().with_other_absent())
        .unwrap();
    assert_close(&dense(&pooled).concat(), &[-0.7, -0.2], 1e-15);
}

#[test]
fn two_camps_are_found_and_one_crowd_is_not_split() {
    let mut random = Random::new(2);
    let camps = [0; 2].map(|_| random_weights(8, 0.4, &mut random));
    let mut person = |camp: usize| {
        map_of(vec![
            camps[camp].iter().map(|weight| weight * (1.0 + 0.5 * random.signed())).collect(),
        ])
    };
    let found = Agreement::of(&panel([0, 1, 0, 0, 1, 0, 1].map(&mut person)));
    assert_eq!(found.clusters, [vec![0, 2, 3, 5], vec![1, 4, 6]]);
    assert!(
        found.edges[0].positive.min(found.edges[0].negative) == 3
            && (found.similarity[2][2] - 1.0).abs() < 1e-12
    );
    assert_eq!(Agreement::of(&panel([0; 20].map(person))).clusters.len(), 1);
}
