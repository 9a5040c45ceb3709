//! Fuzzy policies that are learned by trial and error (the review's section 5), built from its description alone.
//!
//! ```
//! use fcm_efs::reinforcement::{CartPole, Learning, QLearning};
//!
//! let policy = QLearning { episodes: 20, ..QLearning::default() }.train(&CartPole)?;
//! assert!(policy.rules().to_string().contains("IF position is low AND"));
//! assert!(policy.mean_return(&CartPole, 10, 1) > 5.0);
//! # Ok::<(), fcm_efs::Error>(())
//! ```
//!
//! A [`Policy`] chooses among listed actions. It has a rule for each combination of the senses' terms, with a preference
//! for each action. A [`Controller`] sets continuous controls, and is a rule base. [`LEARNERS`] lists every learner.

mod actor_critic;
mod ant_colony;
mod aric;
mod controller;
#[cfg(test)]
mod differences;
mod environments;
mod facrln;
mod garic;
mod given_rules;
mod ifrl;
mod learners;
mod listing;
mod network;
mod policy;
mod rfalcon;
mod task;
mod trials;

pub use ant_colony::AntColony;
pub use aric::Aric;
pub use controller::Controller;
pub use environments::{CartPole, MountainCar};
pub use facrln::Facrln;
use fcm_data::Random;
pub use garic::Garic;
pub use ifrl::Ifrl;
#[cfg(feature = "evolutionary")]
pub use learners::SwarmSearch;
pub use learners::{ActorCritic, Learning, QLearning};
pub use listing::{AnyPolicy, LEARNERS, Listing};
pub use policy::Policy;
pub use rfalcon::Rfalcon;

/// A task in episodes, whose state is a few numbers that the policy sees in full.
pub trait Environment: Sync {
    /// Each number's name, and the range over which its terms are spread. It may leave that range.
    fn senses(&self) -> Vec<(String, [f64; 2])>;

    /// The name of each action.
    fn actions(&self) -> Vec<String>;

    /// The most steps of an episode.
    fn max_steps(&self) -> usize;

    /// The state in which an episode begins.
    fn start(&self, random: &mut Random) -> Vec<f64>;

    /// Takes an action. Returns the reward, and whether the episode has ended.
    fn step(&self, state: &mut [f64], action: usize, random: &mut Random) -> (f64, bool);

    /// The name and range of each number that a [`Controller`] sets. By default there is one, the index of a listed
    /// action, which suits actions that are listed in order of size.
    fn controls(&self) -> Vec<(String, [f64; 2])> {
        let last = self.actions().len().checked_sub(1);
        last.map(|last| ("action".into(), [0.0, last.max(1) as f64])).into_iter().collect()
    }

    /// As [`step`](Self::step), with a value within its range for each control. By default it takes the nearest listed
    /// action. Write this and [`controls`](Self::controls) together.
    fn steer(&self, state: &mut [f64], controls: &[f64], random: &mut Random) -> (f64, bool) {
        let nearest = controls.first().map_or(0, |index| index.round() as usize);
        self.step(state, nearest.min(self.actions().len().saturating_sub(1)), random)
    }
}
