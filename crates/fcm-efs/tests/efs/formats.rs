//! Other tools' rule bases, and what the engine has for them. The systems here are invented.

use fcm_data::Random;
use fcm_efs::inference::{FuzzySet, RuleBase, RuleFormat, RuleLoss};

use crate::assert_close;

const FLL: &str = "Engine: kiln  # a comment
InputVariable: heat
  range: 0 10
  lock-range: true
  term: near Ramp 10 0
  term: high Ramp 0 10
InputVariable: damp
  range: 0 1
  term: wet Discrete 0 0 1 1
OutputVariable: fan
  range: 0 100
  aggregation: none
  defuzzifier: WeightedAverage Automatic
  default: nan
  term: slow Constant 10
  term: fast Linear 5 20 30
RuleBlock: main
  conjunction: AlgebraicProduct
  disjunction: Maximum
  activation: General
  rule: if heat is near and damp is not wet then fan is slow
  rule: if heat is high or damp is wet then fan is fast with 0.5
";
const FIS: &str = "% a comment
[System]
Name='kiln'
Type='sugeno'
NumInputs=2
NumOutputs=1
NumRules=2
AndMethod='prod'
OrMethod='max'
ImpMethod='prod'
AggMethod='max'
DefuzzMethod='wtaver'
[Input1]
Name='heat'
Range=[0 10]
NumMFs=2
MF1='near':'trimf',[-10 0 10]
MF2='high':'linsmf',[0 10]
[Input2]
Name='damp'
Range=[0 1]
NumMFs=1
MF1='wet':'trapmf',[0 1 2 3]
[Output1]
Name='fan'
Range=[0 100]
NumMFs=2
MF1='slow':'constant',[10]
MF2='fast':'linear',[5 20 30]
[Rules]
1 -1, 1 (1) : 1
2 1, 2 (0.5) : 2
";
const FCL: &str = "(* a comment
over two lines *) FUNCTION_BLOCK kiln
VAR_INPUT heat, damp : REAL; END_VAR
VAR_OUTPUT fan : REAL; END_VAR
FUZZIFY heat TERM near := (0, 1) (10, 0); TERM high := TRAPE 0 10 20 30; END_FUZZIFY
fuzzify damp term wet := (0,0) (1,1); end_fuzzify
DEFUZZIFY fan
  TERM slow := 10; TERM fast := Linear 5 20 30; // another
  METHOD : COGS; DEFAULT := 0;
END_DEFUZZIFY
RULEBLOCK main
  AND : PROD; OR : MAX;
  RULE 1 : IF (heat IS near)
           AND NOT (damp IS wet) THEN fan IS slow;
  RULE 2 : IF heat IS high OR damp IS wet THEN fan IS fast WITH 0.5;
END_RULEBLOCK
END_FUNCTION_BLOCK
";

const HALVES: &str = "input x\n low: falling 0 1\n high: rising 0 1\n very high: rising 0.9 1\n";

fn parse(text: &str) -> RuleBase {
    let base: RuleBase = text.parse().unwrap();
    assert_eq!(base.to_string().parse().as_ref(), Ok(&base), "{base}");
    base
}

fn values(base: &RuleBase, inputs: &[f64]) -> Vec<f64> {
    base.infer(inputs).unwrap().into_iter().map(|value| value.unwrap_or(f64::NAN)).collect()
}

#[test]
fn one_system_in_three_formats_matches_a_hand_calculation() {
    // At heat 4 and damp 0.2, the rules have 0.6 × 0.8 and 0.5 × 0.4.
    let expected = (0.48 * 10.0 + 0.2 * 54.0) / 0.68;
    for text in [FLL, FIS, FCL] {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            assert_close(&values(&parse(&text), &[4.0, 0.2]), &[expected], 1e-12);
        }
    }
    assert_close(&values(&parse(FLL), &[25.0, 0.0]), &[80.0], 1e-12);
    assert_close(&values(&parse(FCL), &[35.0, 0.0]), &[0.0], 0.0);
}

#[test]
fn the_further_shapes_match_their_formulas() {
    let sigmoid = |z: f64| 1.0 / (1.0 + (-z).exp());
    let cases = [
        ("bell 1 4 1.5", 1.0 / (1.0 + 0.125)),
        ("cosine 2 6", 0.75),
        ("spike 1 20", (-1.0_f64).exp()),
        ("two-sided-gaussian 0 1 1 2", (-0.5_f64).exp()),
        ("sigmoid 2 -3", sigmoid(-3.0)),
        ("sigmoid-product 2 1 5 -1", sigmoid(1.0) * sigmoid(2.0)),
        ("sigmoid-difference 2 1 5 1", sigmoid(1.0) - sigmoid(-2.0)),
        ("s-curve 2 6", 0.125),
        ("z-curve 2 6", 0.875),
        ("pi-curve 0 4 5 6", 0.875),
        ("concave 5 6", 0.25),
        ("concave 2 1", 1.0 / 3.0),
        ("points 0 1 2 0.8 4 0.2", 0.5),
        ("points 0 1 2 0.8", 0.8),
        ("not triangle 2 6 7", 0.75),
    ];
    for (text, expected) in cases {
        assert_close(&[text.parse::<FuzzySet>().unwrap().membership(3.0)], &[expected], 1e-12);
    }
}

#[test]
fn hedges_and_brackets_match_a_hand_calculation() {
    let cases = [
        ("x is very low", 0.64),
        ("x is very high", 0.0),
        ("x is very \"high\"", 0.04),
        ("x is not very very low", 1.0 - 0.4096),
        ("x is somewhat not low", 0.2_f64.sqrt()),
        ("x is extremely high", 0.08),
        ("x is seldom high", 0.1_f64.sqrt()),
        ("x is any", 1.0),
        ("x is low OR x is high AND x is very high", 0.8),
        ("(x is low OR x is high) AND x is very high", 0.0),
        ("NOT (x is low AND (x) is high)", 0.8),
    ];
    for (premise, expected) in cases {
        let base = parse(&format!("{HALVES}output y\nIF {premise} THEN y = 1"));
        assert_close(&base.strengths(&[0.2]).unwrap(), &[expected], 1e-12);
    }
}

#[test]
fn an_output_in_a_premise_has_what_the_rules_above_concluded() {
    let base = parse(&format!(
        "{HALVES}output a; aggregation = probabilistic\n one: value 1\n two: value 2 + x
        output b; defuzzifier = weighted-sum\n twice: formula \"2 * max(a, -x^2) / 1e0\"
        IF x is low THEN a is one\nIF x is high THEN a is one\nIF x is high THEN a is very two
        IF a is one AND x is low THEN b is twice; and = product"
    ));
    let a = (0.84 + 0.04 * 2.2) / 0.88;
    assert_close(&values(&base, &[0.2]), &[a, 0.84 * 0.8 * 2.0 * a], 1e-12);
}

#[test]
fn tsukamotos_value_is_where_the_set_has_the_rules_strength() {
    for shape in [
        "rising 2 5",
        "falling 2 5",
        "s-curve 2 5",
        "z-curve 2 5",
        "sigmoid 3 -2",
        "concave 4 5",
        "concave 4 3",
    ] {
        let base = parse(&format!(
            "{HALVES}output y; defuzzifier = weighted-average\n t: {shape}\nIF x is high THEN y is t"
        ));
        for strength in [0.2, 0.7] {
            assert_close(
                &[base.outputs[0].terms[0].1.membership(values(&base, &[strength])[0])],
                &[strength],
                1e-12,
            );
        }
    }
}

#[test]
fn where_no_rule_fires_the_fallback_answers() {
    let gap = |fallback: &str| {
        parse(&format!(
            "input x\n a: triangle 0 1 2\n b: triangle 6 7 8\noutput y; otherwise = {fallback}\nIF x is a THEN y = 10\nIF x is b THEN y = 20"
        ))
    };
    // At 3 the squared distances to the peaks are 4 and 16.
    assert_close(
        &[4.0, 3.0, 1.5].map(|x| values(&gap("interpolate"), &[x])[0]),
        &[15.0, 12.0, 10.0],
        1e-12,
    );
    assert_close(&values(&gap("-1"), &[4.0]), &[-1.0], 0.0);
    let base = gap("previous or 5");
    let answer =
        |previous: &[Option<f64>]| base.checked().unwrap().answer(&[4.0], previous).unwrap();
    assert_eq!([answer(&[]).values, answer(&[Some(20.0)]).values], [[Some(5.0)], [Some(20.0)]]);
    assert!(answer(&[]).has_fallback);
}

#[test]
fn each_tool_keeps_its_own_meaning() {
    // The standard joins rules that share a singleton by their maximum.
    let shared =
        FCL.replace("END_RULEBLOCK", "RULE 3 : IF damp IS wet THEN fan IS slow;\nEND_RULEBLOCK");
    assert_close(&values(&parse(&shared), &[4.0, 0.2]), &[(4.8 + 10.8) / 0.68], 1e-12);
    // Singletons have maxima too. At heat 5 and damp 0, the rules have 0.5 and 0.25.
    let singletons = FCL.replace("Linear 5 20 30", "30");
    for (method, weight, expected) in
        [("RM", "0.5", 10.0), ("RM", "1", 30.0), ("LM", "1", 10.0), ("MM", "1", 20.0)]
    {
        let text =
            singletons.replace("COGS", method).replace("WITH 0.5", &format!("WITH {weight}"));
        assert_close(&values(&parse(&text), &[5.0, 0.0]), &[expected], 1e-12);
    }
    assert!(singletons.replace("COGS", "COA").parse::<RuleBase>().is_err());
    // A rule that concludes nothing is allowed in FIS.
    assert_close(&values(&parse(&FIS.replace("2 1, 2", "2 1, 0")), &[4.0, 0.2]), &[10.0], 1e-12);
    let negated = parse(&parse(FCL).export(RuleFormat::Fll).unwrap().text);
    assert_close(&values(&negated, &[4.0, 0.2]), &[(4.8 + 10.8) / 0.68], 1e-12);
    // MATLAB negates an output's set: what is left of the range beside a ramp is the mirrored ramp.
    let mamdani = FIS
        .replace("wtaver", "centroid")
        .replace("'constant',[10]", "'linsmf',[0 100]")
        .replace("'linear',[5 20 30]", "'trimf',[0 1 2]");
    assert_close(
        &values(&parse(&mamdani.replace("1 -1, 1", "1 -1, -1")), &[0.0, 0.0]),
        &[100.0 / 3.0],
        1e-9,
    );
}

#[test]
fn what_is_not_supported_is_refused_by_name_and_line() {
    let cases = [
        (FLL, "Ramp 10 0", "Arc 10 0", "line 5: the shape \"Arc\" is not supported"),
        (FLL, "Ramp 10 0", "Ramp 10 0 0.5", "line 5: Ramp takes 2 numbers; a height"),
        (
            FLL,
            "Ramp 10 0",
            "Ramp 10,5 0,5",
            "line 5: Ramp takes 2 numbers, not 4; decimals take a point",
        ),
        (FLL, "General", "Highest 2", "line 20: the activation \"Highest 2\" is not supported"),
        (FLL, "AlgebraicProduct", "none", "line 21: the rule needs a conjunction"),
        (
            FLL,
            "Constant 10",
            "Function erf(heat)",
            "line 15: the function \"erf\" is not supported",
        ),
        (
            FLL,
            "Constant 10",
            "Function fan + 1",
            "line 15: \"fan\" is no number, input or earlier output",
        ),
        (FLL, "Constant 10", "Triangle 0 1 2", "line 10: \"fan\" is a weighted mean or sum"),
        (FLL, "lock-range", "lock-all", "line 4: the key \"lock-all\""),
        (FLL, "is slow", "is slaw", "line 21: there is no term of \"fan\" named \"slaw\""),
        (FIS, "'linsmf'", "'mymf'", "line 18: the shape \"mymf\" is not supported"),
        (FIS, "'sugeno'", "'sugeno-type2'", "line 4: the type \"sugeno-type2\""),
        (FIS, "2 1, 2 (0.5) : 2\n", "", "line 7: this counts 2 rules, and the file has 1"),
        (FIS, "2 1, 2", "3 1, 2", "line 32: \"heat\" has no term number 3"),
        (FIS, "2 1, 2", "0 0, 2", "line 32: the rule names no input"),
        (FIS, "2 1, 2", "2.3 1, 2", "line 32: the hedge in 2.3 is not supported"),
        (FIS, "2 1, 2", "2, 2", "line 32: the rule has 1 numbers for 2 inputs"),
        (
            FCL,
            "RULEBLOCK main",
            "VAR x : REAL; END_VAR RULEBLOCK main",
            "line 11: \"VAR\" is not supported",
        ),
        (FCL, "fan : REAL;", "fan : REAL := 3;", "line 4: an initial value is not supported"),
        (FCL, "COGS", "COGF", "line 9: the method \"COGF\" is not supported"),
        (FCL, "slow := 10;", "slow := 10", "line 8: the statement does not end in a semicolon"),
        (FCL, "TRAPE", "DSIGM", "line 5: the shape \"DSIGM\""),
        (FCL, "IS fast", "IS quick", "line 15: there is no term of \"fan\" named \"quick\""),
        (
            FCL,
            "END_FUNCTION_BLOCK",
            "END_FUNCTION_BLOCK\nFUNCTION_BLOCK b",
            "line 18: a second function block",
        ),
        (FCL, "lines *)", "lines", "line 1: the comment is never closed"),
    ];
    for (text, old, new, part) in cases {
        let message = text.replacen(old, new, 1).parse::<RuleBase>().unwrap_err().to_string();
        assert!(message.starts_with(part), "{message}");
    }
}

#[test]
fn nesting_has_a_limit() {
    let deep =
        |open: &str, inner: &str, close: &str| open.repeat(4000) + inner + &close.repeat(4000);
    let texts = [
        FLL.replace("heat is near", &deep("(", "heat is near", ")")),
        FLL.replace(
            "is near",
            &deep("is ", "near", "").replace("is ", "very ").replacen("very", "is", 1),
        ),
        FLL.replace("Constant 10", &format!("Function {}", deep("(", "1", ")"))),
        FLL.replace("Constant 10", &format!("Function {}", deep("-", "1", ""))),
        FCL.replace("NOT", &deep("NOT ", "", "")),
    ];
    for text in texts {
        assert!(text.parse::<RuleBase>().unwrap_err().to_string().contains("at most 50"));
    }
}

#[test]
fn an_export_answers_as_its_rule_base_or_says_what_it_cannot_hold() {
    let start = "input \"Air (°C)\"\n very cool: falling 0 10\n warm: cauchy 12 4\ninput not_1 from 0 to 9; clamped\n is_: bell 4 2 3\n";
    let bases = [
        "output Fan\nset and = product\nset combination = sum\nALWAYS Fan = 1 - 2 * not_1
         IF (\"Air (°C)\", not_1) near (5, 4) within (3, 2) THEN Fan = 3 + \"Air (°C)\"\nIF not_1 is not is_ THEN Fan = 2 WITH 0.3",
        "output Fan\n slow: falling 1 5\n fast: s-curve 3 9\nset defuzzifier = bisector
         IF \"Air (°C)\" is very cool OR not_1 is is_ THEN Fan is slow\nIF \"Air (°C)\" is warm THEN Fan is fast",
    ];
    let mut random = Random::new(1);
    for base in bases.map(|rest| parse(&format!("{start}{rest}"))) {
        for format in [RuleFormat::Fis, RuleFormat::Fll] {
            let export = base.export(format).unwrap();
            let again = parse(&export.text);
            assert_eq!(
                (&again.inputs[0].name, RuleFormat::of_text(&export.text)),
                (&base.inputs[0].name, format)
            );
            assert_eq!(export.losses.contains(&RuleLoss::Clamps), format == RuleFormat::Fis);
            for inputs in (0..30).map(|_| [20.0 * random.signed(), 9.0 * random.uniform()]) {
                assert_close(&values(&again, &inputs), &values(&base, &inputs), 1e-9);
            }
        }
    }
    let hedged = parse(&format!("{HALVES}output y\nIF x is very low THEN y = 1"));
    assert_eq!(
        hedged.export(RuleFormat::Fis).unwrap_err().to_string(),
        "FIS cannot hold hedges, brackets or outputs in a premise"
    );
}

/// `FCM_FUZZ_CASES` multiplies the number of damaged copies.
#[test]
fn damaged_files_are_refused_or_run_and_read_back() {
    let pieces = [
        "", " ", "\n", "(", ")", "(*", "//", ";", ":", ":=", ",", "'", "\"", "[", "]", "=", "-",
        "0", "-1", "2.2", "1e308", "1e-320", "nan", "inf", "-inf", "é", "not", "any", "very",
        "fan", "or", "RULE", "Function", "Sigmoid", "Concave", "Centroid", "#",
    ];
    let cases = 200 * std::env::var("FCM_FUZZ_CASES").map_or(20, |count| count.parse().unwrap());
    let mamdani = FLL
        .replace("none", "Maximum")
        .replace("WeightedAverage Automatic", "Bisector 9")
        .replace("Constant 10", "Bell 9 5 2")
        .replace("Linear 5 20 30", "Sigmoid 50 1")
        .replace("  activation", "  implication: Minimum\n  activation");
    for (seed, original) in (0..).zip([
        FLL,
        FIS,
        FCL,
        &mamdani,
        &FLL.replace("Constant 10", "Function pow(heat, 2) - ( 1 / damp )"),
    ]) {
        let (mut random, mut read) = (Random::new(seed), 0);
        for _ in 0..cases {
            let mut words: Vec<_> = original
                .split_inclusive(|c: char| !c.is_alphanumeric())
                .map(String::from)
                .collect();
            for _ in 0..=random.below(2) {
                let (at, piece) = (random.below(words.len()), pieces[random.below(pieces.len())]);
                words[at] = match random.below(4) {
                    0 => words[random.below(words.len())].clone(),
                    1 => format!("{piece} {}", words[at]),
                    _ => piece.to_owned() + words[at].trim_start_matches(char::is_alphanumeric),
                };
            }
            let text = words.concat();
            let Ok(base) = text.parse::<RuleBase>() else { continue };
            let inputs = vec![0.5; base.inputs.len()];
            let answer = base.infer(&inputs).unwrap();
            if !base.rules.is_empty() {
                assert_eq!(
                    base.to_string().parse::<RuleBase>().map(|again| again.infer(&inputs).unwrap()),
                    Ok(answer),
                    "{text}\n{base}"
                );
            }
            for export in [RuleFormat::Fis, RuleFormat::Fll]
                .into_iter()
                .filter_map(|format| base.export(format).ok())
            {
                assert!(export.text.parse::<RuleBase>().is_ok(), "{text}\n{}", export.text);
            }
            read += 1;
        }
        assert!(read > cases / 100 && read < cases * 9 / 10, "{read}");
    }
}

#[test]
fn sets_without_rules_are_not_written_to_a_file_that_could_not_be_read() {
    for text in ["[Input1]\nName='Age'\n", "Engine: Dimmer\nInputVariable: Light\n"] {
        let refusal = text.parse::<RuleBase>().unwrap().export(RuleFormat::Native).unwrap_err();
        assert!(refusal.to_string().contains("no rule"), "{refusal}");
    }
}
