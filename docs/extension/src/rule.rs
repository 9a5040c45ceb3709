use fcm_core::rule::Form;
use fcm_core::{Matrix, Named, Result, Rule};

/// `f(aW - a / 4)`: each concept damps itself.
#[derive(Debug)]
pub struct Damped;

impl Rule for Damped {
    fn named(&self) -> Named {
        Named::new("damped")
    }

    fn form(&self, mut lags: Vec<Matrix>) -> Result<Form> {
        lags[0] = lags[0].plus_diagonal(-0.25)?;
        Ok(Form::unbiased(lags, 1.0))
    }
}
