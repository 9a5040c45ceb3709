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
//! There is a rule for each combination of the senses' terms, with a preference for each action. The policy takes the
//! action with the greatest preference, weighted by firing.

mod environments;
mod learners;
mod policy;

pub use environments::{CartPole, MountainCar};
use fcm_data::Random;
#[cfg(feature = "evolutionary")]
pub use learners::SwarmSearch;
pub use learners::{ActorCritic, Learning, QLearning};
pub use policy::Policy;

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
}
