//! How well a scenario serves the states that people prefer.

use fcm_core::Map;
use serde::Serialize;

use crate::individual::LEAST_CHANGE;

/// A scenario's changes beside the preferred ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PreferenceScore {
    /// The mean change in the preferred direction, in activation units, weighted by the preferences.
    pub score: f64,
    /// The concepts that move as preferred.
    pub better: usize,
    /// Those that move the other way.
    pub worse: usize,
}

impl PreferenceScore {
    /// `preferred` has concepts with a number whose sign says which way each should go, and whose size how
    /// much that matters. `None` if there is no preference.
    ///
    /// ```
    /// use fcm_analysis::preference::PreferenceScore;
    ///
    /// let map = fcm_core::Map::from_rows(["Algae", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
    /// let found = PreferenceScore::of(&map, &[(0, -1.0), (1, 3.0)], &[0.5, 0.5]).unwrap();
    /// assert_eq!((found.score, found.better, found.worse), (0.25, 1, 1));
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    pub fn of(map: &Map, preferred: &[(usize, f64)], change: &[f64]) -> Option<Self> {
        let (mut found, mut total) = (Self { score: 0.0, better: 0, worse: 0 }, 0.0);
        for &(concept, preference) in preferred.iter().filter(|(_, preference)| *preference != 0.0)
        {
            let gain = preference.signum() * change.get(concept)?
                / map.concepts().get(concept)?.scaling.factor;
            found.score += preference.abs() * gain;
            found.better += usize::from(gain >= LEAST_CHANGE);
            found.worse += usize::from(gain <= -LEAST_CHANGE);
            total += preference.abs();
        }
        (total > 0.0).then(|| Self { score: found.score / total, ..found })
    }
}
