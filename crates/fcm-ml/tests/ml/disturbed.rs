//! Ordinary series with something odd in them.

use fcm_data::Random;
use fcm_ml::Samples;
use fcm_ml::forecast::{FittedForecaster, Observed, Oddity, Outliers, Plan, Prediction};

use crate::gap;

const WEEK: [f64; 7] = [100.0, 100.0, 110.0, 120.0, 200.0, 300.0, 150.0];
const HORIZON: usize = 7;

fn column(values: &[f64]) -> Samples {
    Samples::from_fn(values.len(), 1, |row, _| values[row])
}

fn weekly() -> Plan {
    Plan { season: Some(7), ..Plan::new(HORIZON) }
}

fn shop(rows: usize, noise: f64, random: &mut Random) -> Vec<f64> {
    (0..rows).map(|row| WEEK[row % 7] + noise * random.normal()).collect()
}

fn ordinary(kind: usize, rows: usize, random: &mut Random) -> Vec<f64> {
    let mut walk = 200.0;
    let value = |row: usize| {
        let noise = random.normal();
        walk += 3.0 * noise;
        [
            WEEK[row % 7] + 3.0 * noise,
            WEEK[row % 7] + 15.0 * noise,
            100.0 + 5.0 * noise,
            50.0 + 2.0 * row as f64 + 3.0 * noise,
            walk,
        ][kind]
    };
    (0..rows).map(value).collect()
}

#[test]
fn no_zero_spike_hole_or_jump_near_the_end_makes_a_forecast_wild() {
    let mut random = Random::new(1);
    for event in ["zero", "spike", "hole", "jump"] {
        let mut held = Vec::new();
        for draw in 0..60 {
            let rows = 50 + random.below(60);
            let (mut all, at) =
                (ordinary(draw % 5, rows + HORIZON, &mut random), rows - 1 - random.below(5));
            match event {
                "zero" => all[at] = 0.0,
                "spike" => all[at] *= 3.0 + 7.0 * random.uniform(),
                "hole" => all[at] = f64::NAN,
                _ => all[at..].iter_mut().for_each(|value| *value += 150.0),
            }
            // Every other one learns its last rows by an update.
            let first = rows - 8 * (draw % 2);
            let mut fitted = FittedForecaster::fit(&column(&all[..first]), &weekly()).unwrap();
            all[first..rows].chunks(3).for_each(|new| fitted.update(&column(new)).unwrap());
            let Prediction { forecast, low, high } = fitted.predict(HORIZON, 0.9, None).unwrap();

            let least = all[..rows].iter().copied().fold(f64::MAX, f64::min);
            let most = all[..rows].iter().copied().fold(f64::MIN, f64::max);
            let near = least - (most - least)..=most + (most - least);
            assert!(forecast.values().iter().all(|value| near.contains(value)), "{event} {draw}");
            held.extend(
                (0..HORIZON)
                    .map(|step| (low.row(step)[0]..=high.row(step)[0]).contains(&all[rows + step])),
            );
        }
        let share = held.iter().filter(|is_held| **is_held).count() as f64 / held.len() as f64;
        assert!(share >= 0.8, "{event}: {share}");
    }
}

#[test]
fn an_outlier_and_a_new_level_are_found_where_they_are() {
    let clean = shop(84, 3.0, &mut Random::new(2));
    let found = |change: fn(&mut [f64]), outliers| {
        let mut values = clean.clone();
        change(&mut values);
        let fitted =
            FittedForecaster::fit(&column(&values), &Plan { outliers, ..weekly() }).unwrap();
        (fitted.oddities().to_vec(), fitted.forecast().unwrap().values().to_vec())
    };
    assert_eq!(found(|_| (), Outliers::Resist).0, []);
    assert_eq!(found(|values| values[80] = 0.0, Outliers::Keep).0, []);

    let (oddities, forecast) = found(|values| values[81..].fill(0.0), Outliers::Resist);
    assert_eq!(oddities, [Oddity::Outliers { column: 0, row: 2, count: 3 }]);
    assert!(gap(&forecast, &WEEK) < 8.0);

    let (oddities, forecast) =
        found(|values| values[79..].iter_mut().for_each(|value| *value *= 2.0), Outliers::Resist);
    assert_eq!(oddities, [Oddity::NewLevel { column: 0, row: 4 }]);
    assert!(gap(&forecast, &WEEK.map(|value| 2.0 * value)) < 30.0, "{forecast:?}");
}

#[test]
fn a_yearly_peak_is_no_outlier_even_in_two_years() {
    let mut random = Random::new(3);
    for rows in [24, 36, 60] {
        let values: Vec<_> = (0..rows)
            .map(|row| if row % 12 == 11 { 500.0 } else { 100.0 } + random.normal())
            .collect();
        let fitted =
            FittedForecaster::fit(&column(&values), &Plan { season: Some(12), ..Plan::new(12) })
                .unwrap();
        assert!((fitted.forecast().unwrap().row(11)[0] - 500.0).abs() < 50.0, "{rows}");
    }
}

#[test]
fn a_known_promotion_and_closed_days_are_put_into_the_forecast() {
    let mut random = Random::new(4);
    let known = Samples::from_fn(147, 2, |row, at| {
        f64::from([random.uniform() < 0.25, row % 29 != 27][at])
    });
    let expected = |row: usize| WEEK[row % 7] * (1.0 + 0.5 * known.row(row)[0]) * known.row(row)[1];
    let values = Samples::from_fn(140, 1, |row, _| expected(row) * (1.0 + 0.01 * random.normal()));
    let fitted =
        FittedForecaster::fit(Observed { values: &values, known: Some(&known) }, &weekly())
            .unwrap();
    let plans = known.pick(&Vec::from_iter(140..147));
    let Prediction { forecast, high, .. } = fitted.predict(HORIZON, 0.9, Some(&plans)).unwrap();
    assert!(
        gap(forecast.values(), &Vec::from_iter((140..147).map(expected))) < 8.0,
        "{forecast:?}"
    );
    assert_eq!(high.row(3), [0.0]);
    assert!(fitted.forecast().is_err());
}

#[test]
fn rare_demand_is_forecast_at_its_mean() {
    let mut random = Random::new(5);
    let forecast = |_| {
        let demand = Samples::from_fn(60, 1, |_, _| if random.uniform() < 0.2 { 5.0 } else { 0.0 });
        FittedForecaster::fit(&demand, &Plan { season: Some(12), ..Plan::new(6) })
            .unwrap()
            .forecast()
            .unwrap()
            .means()[0]
    };
    let forecasts: Vec<_> = (0..300).map(forecast).collect();
    let mean = forecasts.iter().sum::<f64>() / 300.0;
    // The mean of 60 such rows is off by 0.26, and the last value by 2.
    let error = fcm_data::numeric::root_mean_square(forecasts.iter().map(|value| value - 1.0));
    assert!((mean - 1.0).abs() < 0.1 && error < 0.5, "{mean} {error}");
}
