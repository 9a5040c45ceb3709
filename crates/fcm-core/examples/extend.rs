//! Adds a rule and an activation through the public traits, and runs a scenario with them.

use fcm_core::rule::Form;
use fcm_core::{Activation, Map, Matrix, Named, Result, Rule, Scenario, Settings, Simulator};

/// `f(aW - a / 2)`: each concept damps itself.
#[derive(Debug)]
struct Damped;

impl Rule for Damped {
    fn named(&self) -> Named {
        Named::new("damped")
    }

    fn form(&self, mut lags: Vec<Matrix>) -> Result<Form> {
        lags[0] = lags[0].plus_diagonal(-0.5)?;
        Ok(Form::unbiased(lags, 1.0))
    }
}

/// `x / (1 + |x|)`.
#[derive(Debug)]
struct Softsign;

impl Activation for Softsign {
    fn named(&self) -> Named {
        Named::new("softsign")
    }

    fn range(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn apply(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|x| *x /= 1.0 + x.abs());
    }
}

fn main() -> Result<()> {
    let map = Map::from_rows(["Rain", "Harvest"], &[[0.0, 0.9], [0.0, 0.0]])?;
    let simulator = Simulator::new(&map, &Settings::new(Damped, Softsign))?;
    let run = simulator.run(&Scenario::new("Wet year").clamp(map.find("rain")?, 1.0))?;
    for (label, change) in map.labels().iter().zip(run.change_from(simulator.baseline())) {
        println!("{label}: {change:+.4}");
    }
    Ok(())
}
