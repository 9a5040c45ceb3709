use fcm_analysis::Error;
use fcm_analysis::survey::{
    Aggregation, Answer, Defuzzifier, Elicitation, Elicited, TNorm, TermShape,
};

use crate::{assert_close, dense, golden, items, numbers};

fn weight(terms: &[&str]) -> fcm_analysis::Result<f64> {
    let answers: Vec<_> = terms.iter().map(|term| Answer { from: "A", to: "B", term }).collect();
    Ok(Elicitation::default().run(&answers)?.edges[0].weight)
}

#[test]
fn denials_count_and_doubts_do_not() {
    let doubted = [&["+H"][..], &["No causality"; 9]].concat();
    let found =
        [&["+H"][..], &["high", "unsure"], &doubted, &["- Very  High"], &["NA"], &["+M", "-m"]]
            .map(|terms| weight(terms).unwrap());
    assert_close(&found, &[0.75, 0.75, 0.075, -11.0 / 12.0, 0.0, 0.0], 1e-12);
    assert!(matches!(weight(&["+H", "+HH"]), Err(Error::UnknownTerm { answer: 1, .. })));
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmpys_weights_and_entropies_match() {
    let all = golden("fcmpy_survey");
    let answers: Vec<_> = items(&all["answers"])
        .iter()
        .map(|answer| ["source", "target", "term"].map(|key| answer[key].as_str().unwrap()))
        .map(|[from, to, term]| Answer { from, to, term })
        .collect();
    for case in items(&all["cases"]) {
        let pick =
            |key: &str, names: &[&str]| names.iter().position(|name| case[key] == *name).unwrap();
        let method = Elicitation {
            terms: [TermShape::Triangle, TermShape::Trapezoid, TermShape::Gaussian]
                [pick("membership", &["trimf", "trapmf", "gaussmf"])]
            .terms(),
            implication: [TNorm::Min, TNorm::Product][pick("implication", &["Mamdani", "Larsen"])],
            aggregation: [
                Aggregation::Max,
                Aggregation::Probabilistic,
                Aggregation::Einstein,
                Aggregation::Hamacher,
            ][pick("aggregation", &["fMax", "algSum", "eSum", "hSum"])],
            defuzzifier: Defuzzifier::ALL
                [pick("defuzz", &["centroid", "bisector", "mom", "som", "lom"])]
            .1,
            fcmpy_experts: Some(6),
        };
        let Elicited { map, edges } = method.run(&answers).unwrap();
        match case["weights"].is_array() {
            true => assert_close(&dense(&map)[0], &numbers(&case["weights"]), 1e-9),
            // FCMpy crashes on Hamacher's sum.
            false => assert!(
                method.aggregation == Aggregation::Hamacher
                    && (-0.9..-0.6).contains(&edges[0].weight)
            ),
        }
        assert_close(
            &edges.iter().map(|edge| edge.entropy).collect::<Vec<_>>(),
            &items(&all["entropy"])
                .iter()
                .flat_map(|edge| numbers(&edge["bits"]))
                .collect::<Vec<_>>(),
            1e-12,
        );
    }
}
