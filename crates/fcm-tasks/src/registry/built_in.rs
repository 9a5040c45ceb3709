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
fn add_forecasters(registry: &mut Registry) -> Result<()> {
    use fcm_ml::forecast::*;
    use super::{Entry, Evidence::*};
    registry.add_forecaster(Entry::new("lstcn", Program, Lstcn::default(), "A long short-term cognitive network, which forecasts all steps at once"))?;
    registry.add_forecaster(Entry::new("hfcm", Description, Hfcm::<Undivided>::default(), "A high-order map of the columns").fixing(&["concepts"]))?;
    registry.add_forecaster(Entry::new("wavelet-hfcm", Description, Hfcm::<Haar>::default(), "A high-order map of each column's causal Haar wavelet"))?;
    registry.add_forecaster(Entry::new("emd-hfcm", Description, Hfcm::<Emd>::default(), "A high-order map of each column's empirical modes"))?;
    registry.add_forecaster(Entry::new("cmeans-hfcm", Description, Hfcm::<CMeans>::default(), "A high-order map of each column's fuzzy c-means memberships"))?;
    registry.add_forecaster(Entry::new("r-hfcm", Description, RandomisedHfcm::default(), "Random high-order maps with a learned read-out"))?;
    registry.add_forecaster(Entry::new("linear", Description, Autoregression::default(), "Autoregression of each column, on values or differences"))?;
    registry.add_forecaster(Entry::new("seasonal-naive", Description, SeasonalNaive::default(), "The last season again"))?;
    registry.add_forecaster(Entry::new("last-value", Description, LastValue {}, "The last row again"))
}

#[rustfmt::skip]
fn add_map_learners(_registry: &mut Registry) -> Result<()> {
    Ok(())
}
