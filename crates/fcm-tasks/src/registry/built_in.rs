//! The built-in models: a line for each.

use super::Registry;
use crate::Result;

pub(super) fn add_all(registry: &mut Registry) -> Result<()> {
    add_estimators(registry)?;
    add_stream_learners(registry)?;
    add_forecasters(registry)?;
    add_map_learners(registry)
}

#[rustfmt::skip]
fn add_estimators(_registry: &mut Registry) -> Result<()> {
    Ok(())
}

#[rustfmt::skip]
fn add_stream_learners(_registry: &mut Registry) -> Result<()> {
    Ok(())
}

#[rustfmt::skip]
fn add_forecasters(_registry: &mut Registry) -> Result<()> {
    Ok(())
}

#[rustfmt::skip]
fn add_map_learners(_registry: &mut Registry) -> Result<()> {
    Ok(())
}
