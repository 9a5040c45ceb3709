//! Every entry of the registry, under settings that are not its defaults, is the same after saving.

use std::ops::Bound;

use fcm_data::model::Estimator;
use fcm_data::params::{Domain, Limits, Params};
use fcm_data::{Frame, Random, Row, Values};
use fcm_io::native::Document;
use fcm_io::{MapFile, StreamReader};
use fcm_learn::synthetic::{Sampling, random_map, sample};
use fcm_tasks::fit::FitRequest;
use fcm_tasks::forecast::{ForecastRequest, SavedForecaster};
use fcm_tasks::learn::{LearnInput, LearnRequest};
use fcm_tasks::registry::{Kind, Listing};
use fcm_tasks::stream::{self, Checkpoint, StreamRequest};
use fcm_tasks::{Context, Model, Registry, Result};
use serde_json::{Value, json};

/// How many sets of settings each entry must pass with, and how many may be drawn for that. Not every
/// combination of values can be fitted.
const PASSES: usize = 3;
const DRAWS: u64 = 20;

/// Calls `case` with each entry and random settings. It fails only by a panic: an error passes the draw over.
fn for_random_settings(kind: Kind, case: impl Fn(&Registry, &Listing, &Params) -> Result<()>) {
    let registry = Registry::built_in();
    let listings: Vec<_> =
        registry.listings().filter(|entry| entry.kinds().contains(&kind)).collect();
    assert!(listings.len() > 5);
    for listing in listings {
        let mut refusals = Vec::new();
        let passes = (0..DRAWS).filter(|&seed| {
            let params = other_settings(listing, &mut Random::new(seed));
            println!("{}: {}", listing.name(), json!(params));
            let is_changed = !params.is_empty() || listing.params().is_empty();
            is_changed
                && case(&registry, listing, &params).map_err(|error| refusals.push(error)).is_ok()
        });
        assert_eq!(passes.take(PASSES).count(), PASSES, "{}: {refusals:?}", listing.name());
    }
}

/// About half of the settings, each at another value than its default. Budgets are always cut, for speed.
fn other_settings(listing: &Listing, random: &mut Random) -> Params {
    let (defaults, mut params) = (listing.defaults(), Params::new());
    for param in listing.params() {
        let Some(default) = defaults.get(&param.name) else { continue };
        let is_budget = default.as_u64().is_some_and(|count| count >= 1000);
        let value = near(default, &param.domain, random).and_then(|value| param.admit(&value).ok());
        if let Some(value) = value.filter(|value| value != default)
            && (is_budget || random.uniform() < 0.5)
        {
            params.insert(param.name, value);
        }
    }
    params
}

fn near(default: &Value, domain: &Domain, random: &mut Random) -> Option<Value> {
    let least = |(low, _): &Limits| match *low {
        Bound::Included(low) | Bound::Excluded(low) => low,
        Bound::Unbounded => 0.0,
    };
    match domain {
        Domain::Flag => Some(json!(default != true)),
        Domain::Whole(limits) => Some(json!(match default.as_u64() {
            Some(budget @ 1000..) => budget / 20,
            Some(count) => count + 1 + random.below(2) as u64,
            None => least(limits) as u64 + 2 + random.below(4) as u64,
        })),
        Domain::Number(limits) => {
            let distance = default.as_f64().map_or(0.0, |number| number - least(limits));
            let distance = if distance == 0.0 { 0.5 } else { distance };
            Some(json!(least(limits) + distance * (0.9 + 0.09 * random.uniform())))
        }
        Domain::Word(word) => Some(json!(word)),
        Domain::Tagged(tag, content) => Some(json!({ tag: near(&default[tag], content, random)? })),
        Domain::List(item) => Some(json!([near(&default[0], item, random)?])),
        Domain::Either(all) => near(default, &all[random.below(all.len())], random),
        _ => None,
    }
}

#[track_caller]
fn assert_holds(saved: &Params, given: &Params) {
    assert!(given.iter().all(|(name, value)| saved[name] == *value), "{saved:?}");
}

/// Two inputs, and a target that is a class or a number.
fn readings(rows: usize, has_classes: bool) -> Vec<[String; 3]> {
    let mut random = Random::new(7);
    let reading = |_| {
        let (flow, heat) = (1.0 + random.uniform(), 20.0 + 5.0 * random.uniform());
        let level = 3.0 * flow + (heat / 2.0).sin();
        let class = if level > 4.0 { "high" } else { "low" };
        let target = if has_classes { class.to_owned() } else { format!("{level:.4}") };
        [format!("{flow:.4}"), format!("{heat:.4}"), target]
    };
    (0..rows).map(reading).collect()
}

const HEADINGS: [&str; 3] = ["Flow", "Heat", "Level"];

/// Passes if either kind of target does, since some models take only one.
fn for_classes_and_numbers(case: impl Fn(bool) -> Result<()>) -> Result<()> {
    case(true).or(case(false))
}

#[test]
fn an_estimator_reloads_with_its_settings_and_predicts_the_same() {
    for_random_settings(Kind::Fit, |registry, listing, params| {
        for_classes_and_numbers(|has_classes| {
            let rows = readings(40, has_classes);
            let column = |at: usize| Values::Cells(rows.iter().map(|row| &row[at]).collect());
            let frame = Frame::new((0..3).map(|at| (HEADINGS[at], column(at))))?;
            let (target, model) = (vec!["Level".into()], listing.name().into());
            let intake = registry.estimator(listing.name(), params)?.intake();
            let (params_given, blocked) = (params.clone(), intake.needs_time_order.then_some(true));
            let request =
                FitRequest { target, model, params: params_given, blocked, ..Default::default() };
            let model = request.run(&frame, &mut Context::default())?.model;

            let bytes = model.to_bytes(registry).unwrap();
            let reloaded = Model::from_bytes(bytes.clone(), registry).unwrap();
            assert_eq!(reloaded.name(), listing.name());
            assert_holds(reloaded.params().unwrap(), params);
            let predicted = |model: &Model| json!(model.predict(&frame).unwrap());
            assert_eq!(predicted(&reloaded), predicted(&model));
            assert_eq!(reloaded.to_bytes(registry).unwrap(), bytes);
            Ok(())
        })
    });
}

#[test]
fn a_stream_reloads_with_its_settings_and_learns_on_as_if_it_had_not_stopped() {
    let table = |rows: &[[String; 3]]| {
        let records = (2..).zip(rows).map(|(line, cells)| Row::from_cells(line, cells));
        let rows: Vec<_> = [Row::from_cells(1, HEADINGS)].into_iter().chain(records).collect();
        StreamReader::from_rows("readings", rows).unwrap()
    };
    for_random_settings(Kind::Stream, |registry, listing, params| {
        for_classes_and_numbers(|has_classes| {
            let (rows, context) = (readings(120, has_classes), &mut Context::default());
            let (targets, model) = (vec!["Level".into()], Some(listing.name().into()));
            let request =
                StreamRequest { targets, model, params: params.clone(), ..Default::default() };
            let stopped = request.run(&mut table(&rows[..60]), None, context)?.checkpoint;

            let file = Document::from_bytes(stream::KIND, stopped.to_bytes(registry).unwrap());
            let reloaded = Checkpoint::load(&file.unwrap(), registry).unwrap();
            assert_eq!(reloaded.name(), listing.name());
            assert_holds(reloaded.params().unwrap(), params);
            let [from_memory, from_file] = [stopped, reloaded].map(|saved| {
                let result =
                    StreamRequest::default().run(&mut table(&rows[60..]), Some(saved), context);
                let result = result.unwrap();
                (json!(result), result.checkpoint.to_bytes(registry).unwrap())
            });
            assert_eq!(from_file, from_memory);
            Ok(())
        })
    });
}

#[test]
fn a_forecaster_reloads_with_its_settings_and_forecasts_the_same() {
    let wave = (0..150).map(|row| 10.0 + (f64::from(row) / 2.0).sin() + f64::from(row % 7) / 9.0);
    let frame = Frame::new([("Level", Values::Numbers(wave.collect()))]).unwrap();
    for_random_settings(Kind::Forecast, |registry, listing, params| {
        let (horizon, model) = (Some(3), Some(listing.name().into()));
        let request =
            ForecastRequest { horizon, model, params: params.clone(), ..Default::default() };
        let saved = request.run_on_frame(&frame, &mut Context::default())?.forecaster;

        let reloaded =
            SavedForecaster::from_bytes(saved.to_bytes(registry).unwrap(), registry).unwrap();
        assert_eq!(reloaded.name(), listing.name());
        assert_holds(&registry.forecaster_params(reloaded.fitted()[0].chosen()).unwrap(), params);
        assert_eq!(reloaded.fitted()[0].forecast().unwrap(), saved.fitted()[0].forecast().unwrap());
        Ok(())
    });
}

/// A learned map does not need its learner, so it is the request that must survive.
#[test]
fn a_map_learners_request_reloads_and_learns_the_same_map() {
    let map = random_map(3, 0.7, 1).unwrap();
    let sampling = Sampling { runs: 8, steps: 4, noise: 0.01, seed: 1 };
    let series = sample(&map, &Default::default(), sampling).unwrap();
    let input = LearnInput { prior: Some(MapFile::new(map)), ..LearnInput::new(series) };
    for_random_settings(Kind::Learn, |_, listing, params| {
        let (method, mut params) = (listing.name().into(), params.clone());
        if listing.param("goal").is_some() {
            params.insert("goal".into(), "1=0.2..0.8".into());
        }
        let request = LearnRequest { method, params, ..Default::default() };
        let learned = request.run(input.clone(), &mut Context::default())?;

        let reloaded: LearnRequest = serde_json::from_value(json!(request)).unwrap();
        assert_eq!(
            json!(reloaded.run(input.clone(), &mut Context::default()).unwrap()),
            json!(learned)
        );
        Ok(())
    });
}
