//! Reads `SCENARIO: CONCEPT EXPECTATION`. A name may hold any mark or word, so every way to cut it is tried.

use fcm_core::{Map, Scenario, Settings, Simulator, name_key};
use fcm_data::{Bounds, Decimal, parse_number};
use fcm_io::MapFile;
use fcm_learn::NamedRange;
use fcm_learn::revise::{Expected, Statement};

use crate::{ErrorKind, Misuse, Result};

const MOST_BYTES: usize = 2000;
const FORM: &str = "written as \"NAME=V: CONCEPT rises\", or with falls, stays, changes by V, ends LOW..HIGH or moves more than OTHER";

pub(super) fn read(text: &str, file: &MapFile, settings: &Settings) -> Result<Statement> {
    fcm_data::TooLarge::check("bytes in a statement", text.len(), MOST_BYTES)
        .map_err(fcm_learn::Error::from)?;
    let statement = |(when, claim): (&str, &str)| -> Result<Statement> {
        let (scenario, (concept, expected)) =
            (scenario(when, file, settings)?, read_claim(claim, &file.map)?);
        if !scenario.is_empty() {
            Simulator::new(&file.map, settings)?.check(&scenario)?;
        } else if !matches!(expected, Expected::Ends(_)) {
            return Err(Misuse::MustBe("about a scenario, as in \"NAME=V: CONCEPT rises\", since nothing changes in the baseline").into());
        }
        Ok(Statement { scenario, concept, expected })
    };
    let cuts = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
    first_that_works(cuts.chain([("", text)]).map(statement))
}

/// Or else the first error.
fn first_that_works<T>(tries: impl Iterator<Item = Result<T>>) -> Result<T> {
    let kept = tries.reduce(|kept, next| if kept.is_err() && next.is_ok() { next } else { kept });
    kept.unwrap_or_else(|| Err(Misuse::MustBe(FORM).into()))
}

fn scenario(when: &str, file: &MapFile, settings: &Settings) -> Result<Scenario> {
    let key = name_key(when);
    if let Some(stored) = file
        .scenarios
        .iter()
        .find(|stored| !key.is_empty() && name_key(&stored.scenario.name) == key)
    {
        return match &stored.settings {
            Some(own) if own.resolve()? != *settings => {
                Err(ErrorKind::ScenarioHasOwnSettings(stored.scenario.name.clone()).into())
            }
            _ => Ok(stored.scenario.clone()),
        };
    } else if key.is_empty() || key == "baseline" {
        return Ok(Scenario::default());
    } else if !when.contains('=') {
        let known = file.scenarios.iter().map(|stored| stored.scenario.name.clone()).collect();
        return Err(ErrorKind::UnknownScenario { name: when.trim().into(), known }.into());
    }
    let (mut scenario, mut rest) = (Scenario::default(), when);
    while !rest.trim().is_empty() {
        let (name, after) = rest
            .split_once('=')
            .ok_or(Misuse::MustBe("written with clamps such as \"A=1 and B=0\""))?;
        let joints = [" and ", ";", ", "].into_iter().filter_map(|joint| after.split_once(joint));
        let level;
        (level, rest) = joints.min_by_key(|(level, _)| level.len()).unwrap_or((after, ""));
        let level = parse_number(level, Decimal::Unknown)
            .map_err(|why| ErrorKind::BadNumber(format!("{:?} {why}", level.trim())))?;
        scenario = scenario.clamp(file.map.find(name)?, level);
    }
    Ok(scenario)
}

fn read_claim(claim: &str, map: &Map) -> Result<(usize, Expected)> {
    let cuts = claim.match_indices(char::is_whitespace).map(|(at, _)| claim.split_at(at));
    first_that_works(cuts.filter_map(|(concept, words)| {
        let expected = expectation(words.trim(), map)?;
        Some(expected.and_then(|expected| Ok((map.find(concept)?, expected))))
    }))
}

/// `None` if these words begin no expectation.
fn expectation(words: &str, map: &Map) -> Option<Result<Expected>> {
    let after = |start: &str| {
        words
            .get(..start.len())
            .filter(|head| head.eq_ignore_ascii_case(start))
            .map(|_| &words[start.len()..])
    };
    match words.trim_end_matches('.').to_lowercase().as_str() {
        "rises" | "up" => return Some(Ok(Expected::Rises)),
        "falls" | "down" => return Some(Ok(Expected::Falls)),
        "stays" => return Some(Ok(Expected::ChangesBy(Bounds::ZERO))),
        _ => {}
    }
    let other = |name| Ok(Expected::MovesMoreThan(map.find(name)?));
    (after("moves more than ").map(other))
        .or_else(|| after("changes by ").map(|by| bounds(by).map(Expected::ChangesBy)))
        .or_else(|| {
            after("ends at ")
                .or(after("ends in "))
                .or(after("ends "))
                .map(|at| bounds(at).map(Expected::Ends))
        })
}

fn bounds(text: &str) -> Result<Bounds> {
    let text = text.trim();
    if text.contains('%') {
        return Err(Misuse::MustBe(
            "in the concept's own units, since a percentage may be of its baseline or of 1",
        )
        .into());
    }
    let range = format!(
        "x{}{text}",
        if text.starts_with(">=") || text.starts_with("<=") { "" } else { "=" }
    )
    .parse::<NamedRange>();
    match range {
        Ok(range) if range.name == "x" => Ok(range.bounds),
        Ok(_) => Err(Misuse::MustBe(FORM).into()),
        Err(why) => Err(ErrorKind::BadNumber(format!("{why}, or LOW..HIGH, >=V or <=V")).into()),
    }
}
