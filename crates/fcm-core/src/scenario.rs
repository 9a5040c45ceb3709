/// A what-if question: start values and clamps, by concept index and in the user's units.
///
/// The default scenario changes nothing, and so gives the baseline.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// What results call it.
    pub name: String,
    /// Concepts that start at another value than the rest, and are then free to move.
    pub starts: Vec<(usize, f64)>,
    /// Concepts that are held at a level.
    pub clamps: Vec<(usize, f64)>,
}

impl Scenario {
    /// A scenario that changes nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Holds a concept at `level`. That is a level and not a change: 0 holds it at 0.
    #[must_use]
    pub fn clamp(mut self, concept: usize, level: f64) -> Self {
        self.clamps.push((concept, level));
        self
    }

    /// Starts a concept at `value`.
    #[must_use]
    pub fn set(mut self, concept: usize, value: f64) -> Self {
        self.starts.push((concept, value));
        self
    }

    /// Adds the start values and clamps of `shared` for the concepts that have none here.
    pub fn fill_from(&mut self, shared: &Self) {
        for (values, shared) in
            [(&mut self.starts, &shared.starts), (&mut self.clamps, &shared.clamps)]
        {
            let given = values.len();
            for &(concept, value) in shared {
                if values[..given].iter().all(|&(other, _)| other != concept) {
                    values.push((concept, value));
                }
            }
        }
    }

    /// Whether it neither sets nor clamps anything.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty() && self.clamps.is_empty()
    }
}
