//! Models of several labels.

use fcm_data::numeric::LabelScores;
use fcm_ml::labels::{MlLtcn, Pgcm, Topology};
use fcm_ml::{Dataset, Estimator, Predictor};

use crate::{uniform, values};

const TOPOLOGIES: [Topology; 3] =
    [Topology::Direct, Topology::LinkedLabels, Topology::LinkedPrototypes];

/// A disc and a half that overlap. No line tells the disc.
fn overlapping(rows: usize, seed: u64) -> Dataset {
    values(uniform(rows, 2, seed), |row| [row[0].hypot(row[1]) < 0.8, row[0] > 0.0].map(f64::from))
}

fn micro_f1(model: &impl Predictor, test: &Dataset) -> f64 {
    let mut scores = LabelScores::new(2);
    for (truths, said) in test.outputs().rows().zip(model.scores(test.features()).rows()) {
        assert!(said.iter().all(|score| (0.0..=1.0).contains(score)), "{said:?}");
        scores.add(truths.iter().zip(said).map(|(&truth, &score)| (truth == 1.0, score >= 0.5)));
    }
    scores.micro_f1()
}

#[test]
fn overlapping_labels_are_learned_by_each_model_and_topology() {
    for seed in 1..3 {
        let (training, test) = (overlapping(200, seed), overlapping(300, 10 + seed));
        let network =
            MlLtcn { hidden: 8, seed, iterations: 50, ..MlLtcn::default() }.fit(&training).unwrap();
        assert!(micro_f1(&network, &test) > 0.9);
        for topology in TOPOLOGIES {
            let map = Pgcm { topology, seed, iterations: 30, ..Pgcm::default() };
            let score = micro_f1(&map.fit(&training).unwrap(), &test);
            assert!(score > 0.82, "{topology:?}: {score}");
        }
    }
}

#[test]
fn each_topology_has_its_own_edges_and_no_others() {
    for (topology, wanted) in
        TOPOLOGIES.into_iter().zip([[false, false], [true, false], [true, true]])
    {
        let map = Pgcm { topology, clusters: 4, penalty: Some(1e-4), ..Pgcm::default() };
        let weights = map.fit(&overlapping(100, 1)).unwrap().weights().unwrap();
        let has_edges = |from: [usize; 2], to: [usize; 2]| {
            (from[0]..from[1])
                .any(|from| weights.row(from)[to[0]..to[1]].iter().any(|&it| it != 0.0))
        };
        let (prototypes, labels) = ([0, 4], [4, 6]);
        assert_eq!([has_edges(labels, labels), has_edges(prototypes, prototypes)], wanted);
        assert!(has_edges(prototypes, labels) && !has_edges(labels, prototypes));
        assert!((0..6).all(|at| weights.row(at)[at] == 0.0));
    }
}

#[test]
fn labels_that_exclude_each_other_get_negative_edges() {
    let data = values(uniform(100, 2, 1), |row| [row[0] > 0.0, row[0] <= 0.0].map(f64::from));
    let map = Pgcm { topology: Topology::LinkedLabels, clusters: 4, ..Pgcm::default() };
    let weights = map.fit(&data).unwrap().weights().unwrap();
    assert!(weights.row(4)[5] < -0.5 && weights.row(5)[4] < -0.5, "{weights:?}");
}

#[test]
fn the_label_scores_match_a_hand_calculation() {
    let mut scores = LabelScores::new(3);
    scores.add([(true, true), (false, true), (false, false)]);
    scores.add([(true, false), (true, true), (false, false)]);
    scores.add([(true, true), (false, false), (false, false)]);
    // Three hits, one false alarm and one miss. The third label never comes up.
    assert_eq!((scores.micro_f1(), scores.hamming_loss()), (6.0 / 8.0, 2.0 / 9.0));
    assert_eq!((scores.macro_f1(), scores.exact_match()), ((0.8 + 2.0 / 3.0) / 2.0, 1.0 / 3.0));
}
