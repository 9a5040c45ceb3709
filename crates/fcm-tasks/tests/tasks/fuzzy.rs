use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use fcm_data::model::{Dataset, Estimator};
use fcm_data::{Decimal, Row, Samples};
use fcm_efs::evolving::{Criterion, EvolvingModel, Situation, System, SystemSettings};
use fcm_efs::learners::Linear;
use fcm_efs::{OnlineMethod, Targets};
use fcm_io::native::Document;
use fcm_io::{Input, StreamReader};
use fcm_plot::Cell;
use fcm_tasks::registry::{Entry, Evidence};
use fcm_tasks::rules::RuleModel;
use fcm_tasks::stream::{Checkpoint, RowCounts, StreamRequest, StreamResult};
use fcm_tasks::{Context, ErrorKind, NoteKind, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

fn reader(text: &str) -> StreamReader {
    StreamReader::open(Input::from_bytes("rows.csv", text), None).unwrap()
}

/// A sine over the range 0 to 10 that, from row 300 on, stays near 1.
fn sine(rows: Range<usize>) -> StreamReader {
    let row = |row: usize| {
        let x = (row * 37 % 101) as f64 / if row < 300 { 10.1 } else { 1010.0 } + 1.0;
        Row::from_cells(row + 2, [x, x.sin()].map(|value| value.to_string()))
    };
    let header = Row::from_cells(1, ["x", "y"]);
    StreamReader::from_rows("sine", [header].into_iter().chain(rows.map(row))).unwrap()
}

fn request(model: &str, params: Value) -> StreamRequest {
    StreamRequest {
        targets: vec!["y".into()],
        model: Some(model.into()),
        params: serde_json::from_value(params).unwrap(),
        known_rows: Some(fcm_data::resume::KnownRows::New),
        ..StreamRequest::default()
    }
}

fn predictions(result: &StreamResult) -> &[Cell] {
    &result.rows.column("prediction").unwrap().cells
}

fn load(bytes: Vec<u8>, registry: &Registry) -> fcm_tasks::Result<Checkpoint> {
    Checkpoint::load(&Document::from_bytes("m.json", bytes).unwrap(), registry)
}

#[test]
fn a_session_answers_row_by_row_and_a_bad_row_keeps_its_line() {
    let request = StreamRequest { copy: vec!["x".into()], ..request("rls", json!({})) };
    let (table, mut context) = (reader("x,y\n0.5,2.5\n"), Context::default());
    let mut session = request.start(&table, &mut context).unwrap();
    assert_eq!(
        session.headings(),
        ["x", "prediction", "actual", "rmse", "rmse_last_value", "rmse_rls", "rules"]
    );
    assert!(session.checkpoint().is_err());
    let rows = [["0.5", "2.5"], ["1.5", "5.5"], ["", ""], ["3.5", "11.5"], ["2", ""]];
    let lines: Vec<_> = (2..)
        .zip(rows)
        .map(|(line, cells)| {
            session.step(&Row::from_cells(line, cells), Decimal::Point).unwrap();
            session.line().to_vec()
        })
        .collect();
    assert_eq!(lines[2][..3], ["".into(), Cell::Empty, Cell::Empty]);
    assert!(matches!(lines[4][1], Cell::Number(value) if (value - 7.0).abs() < 0.01));
    assert_eq!(session.counts(), RowCounts { given: 5, unusable: 1, known: 0 });
    // The last value misses by 3 and by 6.
    let summary = session.summary();
    assert_eq!((summary.learned, summary.scores[0].last_value), (3, 22.5_f64.sqrt()));
    session.tell(&mut context);
    assert!(context.notes().iter().any(|note| matches!(note.kind, NoteKind::RowNotUsed(_))));
}

#[test]
fn a_threshold_reaches_its_system_and_survives_a_save() {
    let (registry, context) = (Registry::built_in(), &mut Context::default());
    let narrow = request("denfis", json!({"max-radius": "0.1"}));
    let whole = narrow.run(&mut sine(0..60), None, context).unwrap();
    let usual = request("denfis", json!({})).run(&mut sine(0..60), None, context).unwrap();
    assert!(whole.summary.rules > 2 * usual.summary.rules);

    let first = narrow.run(&mut sine(0..5), None, context).unwrap();
    let saved = load(first.checkpoint.to_bytes(&registry).unwrap(), &registry).unwrap();
    assert_eq!((saved.name(), &saved.params().unwrap()["max_radius"]), ("denfis", &json!(0.1)));
    let rest = request("DENFIS", json!({})).run(&mut sine(5..60), Some(saved.clone()), context);
    assert_eq!(predictions(&rest.unwrap()), &predictions(&whole)[5..]);
    let other = request("emg", json!({})).run(&mut sine(5..60), Some(saved), context);
    assert_eq!(other.unwrap_err().to_string(), "the saved model is denfis, not emg");

    let error = request("emg", json!({"rate": 1})).run(&mut sine(0..9), None, context).unwrap_err();
    assert_eq!(error.to_string(), "for emg, rate is 1; it must be a number above 0 and below 1");
}

#[derive(Debug)]
struct Forgotten(f64);

impl Criterion for Forgotten {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.number - now.rules[rule].mean_win() > self.0 && now.firing(rule) < 0.01
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Forgetful {
    patience: f64,
}

impl SystemSettings for Forgetful {
    fn system(&self) -> System {
        System { pruning: Some(Arc::new(Forgotten(self.patience))), ..System::denfis() }
    }
}

/// Starts such a system, and cannot make it again on loading.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Careless {}

impl OnlineMethod for Careless {
    type Learner = EvolvingModel;

    fn start(&self, inputs: usize, outputs: usize) -> fcm_data::Result<EvolvingModel> {
        Forgetful { patience: 1.0 }.system().start(inputs, outputs)
    }
}

#[test]
fn a_system_with_a_part_of_ones_own_is_saved_under_its_name() {
    let mut registry = Registry::built_in();
    let forgetful = Entry::new("forgetful", Evidence::Ours, Forgetful { patience: 1e9 }, "");
    registry.add_stream_learner(forgetful).unwrap();
    registry.add_stream_learner(Entry::new("careless", Evidence::Ours, Careless {}, "")).unwrap();
    let context = &mut Context::new(&registry);
    let pruning = request("forgetful", json!({"patience": 400}));
    let first = pruning.run(&mut sine(0..300), None, context).unwrap();
    let bytes = first.checkpoint.to_bytes(&registry).unwrap();
    let saved = load(bytes.clone(), &registry).unwrap();
    let rest = pruning.run(&mut sine(300..900), Some(saved), context).unwrap();
    let whole = pruning.run(&mut sine(0..900), None, context).unwrap();
    assert_eq!(predictions(&rest), &predictions(&whole)[300..]);
    assert!(rest.summary.rules < first.summary.rules);

    let error = load(bytes, &Registry::built_in()).unwrap_err();
    assert!(matches!(&*error.kind, ErrorKind::NotRegistered { name, .. } if name == "forgetful"));
    let careless = request("careless", json!({})).run(&mut sine(0..9), None, context).unwrap();
    let error = careless.checkpoint.to_bytes(&registry).unwrap_err().to_string();
    assert!(error.contains("Forgotten(1.0) cannot be saved"), "{error}");
    let taken = Entry::new("RLS", Evidence::Ours, Linear::default(), "");
    assert!(Registry::built_in().add_stream_learner(taken).is_err());
}

/// The fixture holds streams from before learners had names in files, with what each then predicted. Among them are
/// one within a shift, and refitted ones before and after their first fit. It is never edited.
#[test]
fn tagged_learners_load_under_their_names_and_go_on_as_before() {
    let registry = Registry::built_in();
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../fixtures/tagged-streams.json")).unwrap();
    for case in &cases {
        let old = load(case["file"].to_string().into(), &registry).unwrap();
        assert_eq!((json!(old.name()), old.params()), (case["name"].clone(), None));
        let again = load(old.to_bytes(&registry).unwrap(), &registry).unwrap();
        for saved in [old, again] {
            let rows = &mut reader(case["rows"].as_str().unwrap());
            let result = StreamRequest::default().run(rows, Some(saved), &mut Context::default());
            let found = json!(predictions(&result.unwrap()));
            for row in 0..6 {
                let gap = found[row].as_f64().unwrap() - case["predictions"][row].as_f64().unwrap();
                assert!(gap.abs() < 1e-9, "{}: {found}", case["name"]);
            }
        }
    }
    assert_eq!(cases.len(), 5);
}

#[test]
fn a_classifier_refuses_numbers_and_a_stream_can_be_cancelled() {
    let registry = Registry::built_in();
    let features = Samples::from_fn(40, 1, |row, _| row as f64);
    let numbers = Dataset::new(features.clone(), Targets::Values(features)).unwrap();
    assert!(registry.estimator("sofis", &Default::default()).unwrap().fit(&numbers).is_err());
    let context = &mut Context::default().watched_by(|_| ControlFlow::Break(()));
    let stopped = request("rls", json!({})).run(&mut sine(0..9), None, context);
    assert!(stopped.unwrap_err().is_cancelled());
}

#[test]
fn rules_predict_and_say_which_of_them_fire() {
    let text = "input x\n low: falling 0 4\n high: triangle 0 4 8\noutput y\n\
                IF x is low THEN y = 10\nIF x is high THEN y = 2 * x";
    let (model, mut context) = (RuleModel::Rules(text.parse().unwrap()), Context::default());
    let (rows, spelling) = ("x\n3\n9\n", Default::default());
    let table = model.predict(&mut reader(rows), &["x".into()], &spelling, &mut context).unwrap();
    // At 3 the rules fire with 1/4 and 3/4.
    assert_eq!(
        json!(table),
        json!([{"x": "3", "prediction": 7.0}, {"x": "9", "prediction": null}])
    );
    assert_eq!(context.notes()[0].kind, NoteKind::NoRuleFired { line: 3 });
    let firings = model.fire(&mut reader(rows), &spelling, &mut context).unwrap();
    assert_eq!(
        json!(firings.table()),
        json!([{"row": 1, "rule": 2, "weight": 0.75}, {"row": 1, "rule": 1, "weight": 0.25}])
    );
    assert!(model.listing().export(Default::default(), &mut Context::default()).is_ok());
    assert!(model.figure("rules.txt").unwrap().contains("<svg"));
}
