//! Learning by exact gradients, from backpropagation through time.

mod adam;
mod consensus;
mod descent;
mod marquardt;
mod nonsynaptic;
mod synaptic;

pub use adam::Adam;
pub use consensus::{Consensus, LearnedConsensus};
pub use descent::{Descended, Descent, LossFunction, Optimiser};
pub use marquardt::LevenbergMarquardt;
pub use nonsynaptic::Nonsynaptic;
pub(crate) use synaptic::WeightLoss;
pub use synaptic::{Gradient, Penalties};

#[cfg(test)]
mod tests;
