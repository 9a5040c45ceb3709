use fcm_data::Random;
use fcm_efs::inference::{Aggregation, Defuzzifier, FuzzySet, RuleBase, TNorm};

use crate::assert_close;

const FAN: &str = "
input Air temperature
  cool: falling 0 10
  warm: triangle(0, 10, 20)
input Humidity   # percent
  damp: Rising 0 100
output Fan from 0 to 10
  slow: trapezoid 0 0 2 4
  fast: triangle 4 8 10
";

fn fan(rules: &str) -> RuleBase {
    format!("{FAN}{rules}").parse().unwrap()
}

fn value(base: &RuleBase, inputs: &[f64]) -> f64 {
    base.infer(inputs).unwrap()[0].unwrap()
}

#[test]
fn sets_and_operators_match_their_formulas() {
    let sets = [
        FuzzySet::Gaussian([1.0, 2.0]),
        FuzzySet::Cauchy([1.0, 1.0]),
        FuzzySet::Triangle([3.0, 3.0, 4.0]),
        FuzzySet::Trapezoid([0.0, 1.0, 2.0, 6.0]),
    ];
    assert_close(&sets.map(|set| set.membership(3.0)), &[(-0.5_f64).exp(), 0.2, 1.0, 0.75], 1e-15);
    assert_close(
        &TNorm::ALL.map(|(_, operator)| operator.apply(0.5, 0.8)),
        &[0.5, 0.4, 0.3, 0.4 / 1.1, 0.4 / 0.9, 0.0, 0.5],
        1e-15,
    );
    assert_close(
        &Aggregation::ALL.map(|(_, operator)| operator.apply(0.5, 0.8)),
        &[0.8, 1.3, 1.0, 0.9, 1.3 / 1.4, 0.5 / 0.6, 1.0, 1.0],
        1e-15,
    );
}

#[test]
fn defuzzifiers_match_a_hand_calculation() {
    // Cut at a half, "fast" is the trapezoid 4, 6, 9, 10, with areas of 0.5, 1.5 and 0.25.
    let centroid = (0.5 * 16.0 / 3.0 + 1.5 * 7.5 + 0.25 * 28.0 / 3.0) / 2.25;
    let [areas @ .., _, _] = Defuzzifier::ALL;
    let found = areas.map(|(name, _)| {
        value(
            &fan(&format!("set defuzzifier = {}\nif humidity is damp then fan is FAST", name)),
            &[0.0, 50.0],
        )
    });
    assert_close(&found, &[centroid, 7.25, 7.5, 6.0, 9.0], 1e-9);
    let scaled = fan("set implication = product\nIF Humidity is damp THEN Fan is fast");
    assert_close(&[value(&scaled, &[0.0, 1e-200])], &[22.0 / 3.0], 1e-9);
}

#[test]
fn two_rules_with_one_term_aggregate_in_either_order() {
    let [strong, weak] = ["Humidity is damp", "Air temperature is warm"]
        .map(|premise| format!("IF {premise} THEN Fan is fast\n"));
    let found = [strong.clone() + &weak, weak + &strong, strong]
        .map(|rules| value(&fan(&rules), &[2.0, 80.0]));
    assert_eq!(found, [found[2]; 3]);
}

#[test]
fn no_rule_fired_is_a_result() {
    let base = fan("IF Air temperature is warm THEN Fan is fast");
    assert_eq!(base.infer(&[30.0, 0.0]).unwrap(), [None]);
    let base = fan("IF (Air temperature, Humidity) near (0, 0) within (1, 1) THEN Fan = 1");
    assert_eq!(
        (base.infer(&[1e3, 0.0]).unwrap(), base.classify(&[1e3, 0.0]).unwrap()),
        (vec![None], None)
    );
    assert!(base.infer(&[f64::NAN, 0.0]).is_err() && base.infer(&[0.0]).is_err());
}

#[test]
fn sugeno_and_anya_rules_match_a_hand_calculation() {
    let text = "output Noise\nset and = product
        IF Air temperature is warm AND Humidity is not damp THEN Fan = 1 + 2*Air temperature - Humidity * 1e-1 AND Noise = 3
        IF Air temperature is cool OR Humidity is damp THEN Fan = -4 WITH 0.5
        IF Humidity near 10 within 10 by cauchy THEN Noise = Humidity";
    let base = fan(text);
    assert_close(&base.strengths(&[5.0, 20.0]).unwrap(), &[0.4, 0.25, 0.5], 1e-15);
    let found: Vec<_> = base.infer(&[5.0, 20.0]).unwrap().into_iter().flatten().collect();
    assert_close(&found, &[(0.4 * 9.0 - 1.0) / 0.65, (1.2 + 10.0) / 0.9], 1e-12);
    assert_eq!(base.to_string().parse(), Ok(base));
}

#[test]
fn the_strongest_rule_names_the_class() {
    let text = "input x\n low: falling 0 1\nclasses \"Is \"\"it\"\" in\": no, \"and\", 3
        IF x is low THEN \"is \"\"it\"\" in\" is no\nIF x is not low THEN \"Is \"\"it\"\" in\" is 3";
    let base: RuleBase = text.parse().unwrap();
    assert_eq!([0.4, 0.6].map(|input| base.classify(&[input]).unwrap()), [Some(0), Some(2)]);
    assert_eq!(base.to_string().parse(), Ok(base));
}

#[test]
fn slips_are_named_with_their_line() {
    let cases = [
        (
            "IF Humidty is damp THEN Fan is fast",
            "line 10: there is no input \"Humidty\"; choose from Air temperature, Humidity",
        ),
        ("IF Humidity is wet THEN Fan is fast", "choose from damp"),
        ("ALWAYS Fan = 0,5", "decimals take a point"),
        ("  odd: triangle 0,5 1 2", "takes 3 numbers, not 4"),
        ("  odd: triangle 3 2 1", "corners must rise"),
        ("ALWAYS Fan = 1\nALWAYS Fan is fast", "mix"),
        ("IF (Humidity is damp OR Humidity is damp THEN Fan = 1", "expected \")\", found \"THEN\""),
        ("ALWAYS Fan = 2 Humidity", "expected the end of the line"),
        ("", "needs an input, an output and a rule"),
    ];
    for (rules, part) in cases {
        let message = format!("{FAN}{rules}").parse::<RuleBase>().unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn damaged_text_is_refused_or_runs_and_reads_back() {
    let whole: Vec<_> =
        fan("IF Humidity is not damp THEN Fan is slow WITH 0.5").to_string().chars().collect();
    let (mut random, mut read) = (Random::new(1), 0);
    for _ in 0..3000 {
        let mut text = whole.clone();
        text[random.below(whole.len())] =
            "\"#(),:=-* \n9eé−".chars().nth(random.below(15)).unwrap();
        if let Ok(base) = text.iter().collect::<String>().parse::<RuleBase>() {
            assert!(base.infer(&vec![1.0; base.inputs.len()]).is_ok());
            assert_eq!(base.to_string().parse(), Ok(base));
            read += 1;
        }
    }
    assert!((100..2900).contains(&read));
}
