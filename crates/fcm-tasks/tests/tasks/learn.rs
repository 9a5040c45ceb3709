use std::ops::ControlFlow;

use fcm_core::Map;
use fcm_data::params::Params;
use fcm_data::series::SeriesHints;
use fcm_data::{Frame, Series, Values};
use fcm_io::MapFile;
use fcm_learn::synthetic::{Sampling, sample};
use fcm_learn::{Fit, Learner, Problem, Remark, Scale, Setup, Watch};
use fcm_tasks::learn::{LearnInput, LearnRequest};
use fcm_tasks::registry::{Entry, Evidence, Kind};
use fcm_tasks::solve::{LeverKind, SolveRequest, SolveVerdict};
use fcm_tasks::{Context, ErrorKind, NoteKind, Registry};
use serde_json::{Value, json};

fn truth() -> Map {
    Map::from_rows(["Rain", "Harvest"], &[[0.0, 0.8], [-0.3, 0.0]]).unwrap()
}

fn input() -> LearnInput {
    let sampling = Sampling { runs: 20, steps: 2, noise: 0.0, seed: 1 };
    LearnInput::new(sample(&truth(), &Setup::default().settings, sampling).unwrap())
}

fn request(method: &str, params: Value) -> LearnRequest {
    let params = serde_json::from_value(params).unwrap();
    LearnRequest { method: method.into(), params, scale: Scale::None, ..Default::default() }
}

#[test]
fn a_request_as_data_recovers_a_known_map() {
    let text = r#"{"scale": "none", "params": {"penalty": 0}, "edge": ["Harvest->Rain<=0"]}"#;
    let request: LearnRequest = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::from_value::<LearnRequest>(json!(request)).unwrap(), request);
    let result = request.run(input(), &mut Context::default()).unwrap();
    let edges = result.edges();
    assert_eq!((edges.len(), edges[0].from, edges[0].to), (2, "Rain", "Harvest"));
    assert!((edges[0].weight - 0.8).abs() < 1e-7 && (edges[1].weight + 0.3).abs() < 1e-7);
    assert_eq!(json!(result)["held_out"]["rows"], 8);
}

#[test]
fn a_frame_gives_the_runs_that_its_column_names() {
    let pond = Values::Numbers(vec![1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    let level = Values::Numbers(vec![0.3, 0.5, 0.4, 0.9, 0.2, 0.6]);
    let frame = Frame::new([("Pond", pond), ("Level", level)]).unwrap();
    let hints = SeriesHints { runs: vec!["Pond".into()], ..Default::default() };
    let input = LearnInput::from_frame(&frame, &hints, &mut Context::default()).unwrap();
    assert_eq!(input.series.names(), ["Level"]);
    assert_eq!(input.series.runs()[1].values, [0.9, 0.2, 0.6]);
}

#[test]
fn every_entry_runs_under_its_name_from_its_listed_defaults() {
    let registry = Registry::built_in();
    let entries = registry.listings().filter(|listing| listing.kinds().contains(&Kind::Learn));
    for listing in entries {
        let mut params: Params = listing.defaults();
        let quick = [
            ("evaluations", json!(200)),
            ("iterations", json!(5)),
            ("goal", json!("Rain=0.4..0.5")),
        ];
        for (name, value) in quick {
            params.entry(name).and_modify(|default| *default = value);
        }
        let input = LearnInput { prior: Some(MapFile::new(truth())), ..input() };
        let result = request(listing.name(), json!(params)).run(input, &mut Context::default());
        assert_eq!(result.unwrap().method, listing.name());
    }
}

#[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Uniform {
    /// Every weight.
    #[schemars(range(min = -1, max = 1))]
    weight: f64,
}

impl Learner for Uniform {
    fn name(&self) -> &'static str {
        "uniform"
    }

    fn fit_watched(&self, problem: &Problem, _: Watch<'_>) -> fcm_learn::Result<Fit> {
        problem.fit(&vec![self.weight; problem.bounds().len()], &vec![0.0; problem.size()])
    }
}

#[test]
fn another_crates_learner_takes_its_name_and_settings_from_the_registry() {
    let mut registry = Registry::built_in();
    let entry = Entry::new("flat", Evidence::Ours, Uniform { weight: 0.5 }, "Equal weights");
    registry.add_map_learner(entry).unwrap();
    let run = |weight| {
        request("flat", json!({"weight": weight})).run(input(), &mut Context::new(&registry))
    };
    let result = run("-0.25").unwrap();
    assert_eq!(result.method, "flat");
    assert_eq!(result.edges().iter().map(|edge| edge.weight).collect::<Vec<_>>(), [-0.25; 4]);
    let message = run("2").unwrap_err().to_string();
    assert_eq!(message, "for flat, weight is 2; it must be a number from -1 to 1");
}

#[test]
fn requests_that_cannot_work_are_misuse() {
    let cases = [
        (request("nonsynaptic", json!({})), "an expert's map"),
        (request("nhl", json!({})), "needs a goal"),
        (request("de", json!({"objective": "density"})), "needs a penalty"),
        (request("de", json!({"objective": "scaled-mae", "penalty": 0.5})), "below 0.5"),
        (request("de", json!({"importance": "Rain=0"})), "above 0"),
        (request("lasso", json!({"l1_share": 0.5})), "has no setting"),
        (request("ridge", json!({"penalt": 1})), "the nearest is penalty"),
        (LearnRequest { holdout: 1.0, ..Default::default() }, "holdout: it must be from 0 to 0.9"),
    ];
    for (request, part) in cases {
        let error = request.run(input(), &mut Context::default()).unwrap_err();
        let is_misuse = matches!(*error.kind, ErrorKind::Misuse(_));
        assert!(is_misuse && error.to_string().contains(part), "{error}");
    }
}

#[test]
fn a_cancelled_task_fails_and_carries_the_best_map() {
    let context = &mut Context::default().watched_by(|_| ControlFlow::Break(()));
    let error = request("de", json!({"penalty": 1})).run(input(), context).unwrap_err();
    assert!(error.is_cancelled());
    let best = error.best_map().unwrap();
    assert_eq!((best.learned.fit.losses.len(), &json!(best)["interrupted"]), (1, &json!(true)));
    assert_eq!(context.notes()[0].kind, NoteKind::Fit(Remark::Idle { setting: "penalty" }));
}

#[test]
fn only_active_hebbian_learning_adds_edges_to_the_prior() {
    let sketch = MapFile::new(Map::from_rows(["A", "B"], &[[0.0, 1.0], [0.0, 0.0]]).unwrap());
    let start = Series::from_runs(["A", "B"], [vec![0.4, 0.7]]).unwrap();
    for (method, edges) in [("nhl", 1), ("ahl", 2)] {
        let input = LearnInput { prior: Some(sketch.clone()), ..LearnInput::new(start.clone()) };
        let request =
            LearnRequest { scale: Scale::Middle, ..request(method, json!({"goal": "b=0.7..0.8"})) };
        let result = request.run(input, &mut Context::default()).unwrap();
        assert_eq!((result.edges().len(), result.setup.scale), (edges, Scale::None));
        assert_eq!(result.map_file().settings.rule.name, "extended");
    }
}

#[test]
fn solving_inverts_the_sigmoid_or_says_why_it_cannot() {
    let file = MapFile::new(Map::from_rows(["A", "B"], &[[0.0, 1.0], [0.0, 0.0]]).unwrap());
    let solve = |goal: &str, lever: &str, by| {
        let request = json!({"goal": [goal], "lever": [lever], "reasoning": {"rule": "classic"}});
        let request = SolveRequest { by, ..serde_json::from_value(request).unwrap() };
        request.run(&file, &mut Context::default()).unwrap()
    };
    let reached = solve("B=0.7", "A=0..1", LeverKind::Clamp);
    assert_eq!(reached.verdict, SolveVerdict::Reached);
    assert!((reached.levers[0].level - (0.7_f64 / 0.3).ln()).abs() < 1e-6);
    assert_eq!(solve("B=0.9", "A=0..1", LeverKind::Clamp).verdict, SolveVerdict::Nearest);
    assert_eq!(solve("A=0.9", "B=0..1", LeverKind::Clamp).verdict, SolveVerdict::InertLevers);
    assert_eq!(solve("B=0.7", "A=0..1", LeverKind::Start).verdict, SolveVerdict::InertStarts);
}
