//! What makes curves fit to run.

use super::{Curves, Response, Seen};
use crate::error::{check_index, check_len};
use crate::{Concept, Error, Map, Result};

/// Sums and products of numbers up to this cannot overflow.
const LARGEST: f64 = 1e50;

impl Curves {
    pub(crate) fn check(&self, concepts: &[Concept]) -> Result<()> {
        check_len("responses, one for each concept", concepts.len(), self.responses.len())?;
        check_count("the number of lags", self.lags, 1, Map::MAX_LAG)?;
        if let Some(period) = self.period {
            check_count("the period", period, 2, Self::MAX_PERIOD)?;
        }
        let mut each = self.responses.iter().zip(concepts);
        each.try_for_each(|(response, concept)| self.check_response(response, &concept.name))
    }

    fn check_response(&self, response: &Response, name: &str) -> Result<()> {
        let Response { seen: Seen { low, mean, high }, edges, network, outside } = response;
        let of = |what: &str| format!("{what} of {name:?}");
        let most_harmonics = self.period.map_or(0, |period| period / 2);
        check_count(&of("the number of harmonics"), outside.len(), 0, most_harmonics)?;
        let mut numbers = vec![*low, *mean, *high];
        numbers.extend(outside.iter().flatten());
        for edge in edges {
            check_index(edge.from, self.responses.len())?;
            check_count(&of("the lag of a cause"), edge.lag, 1, self.lags)?;
            numbers.extend([edge.mean_slope, edge.mean_magnitude]);
            for rule in &edge.rules {
                if rule.deviation < 1.0 / LARGEST {
                    return Err(Error::invalid(
                        of("a rule's deviation"),
                        rule.deviation,
                        "above 0",
                    ));
                }
                numbers.extend([rule.centre, rule.deviation, rule.slope, rule.intercept]);
            }
        }
        for unit in network {
            let what = "weights in a hidden unit, one for each edge";
            check_len(what, edges.len(), unit.weights.len())?;
            numbers.extend(unit.weights.iter().chain([&unit.bias, &unit.output]));
        }
        if let Some(number) = numbers.into_iter().find(|n| !(-LARGEST..=LARGEST).contains(n)) {
            return Err(Error::invalid(of("a number in the curves"), number, "within ±1e50"));
        }
        match (*low..=*high).contains(mean) {
            true => Ok(()),
            false => Err(Error::invalid(of("the mean"), *mean, format!("from {low} to {high}"))),
        }
    }
}

fn check_count(what: &str, count: usize, least: usize, most: usize) -> Result<()> {
    match (least..=most).contains(&count) {
        true => Ok(()),
        false => Err(Error::invalid(what, count as f64, format!("from {least} to {most}"))),
    }
}
