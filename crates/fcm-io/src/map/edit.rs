//! The edits of a [`Map`](fcm_core::Map), with the scenarios and details that are keyed by its indices.

use std::mem::take;

use fcm_core::{Concept, Parameters, Weight};

use crate::{MapFile, Result};

/// Edits by concept id.
///
/// # Errors
/// Each fails as the map's method of the same name does, and then changes nothing.
impl MapFile {
    /// Adds a concept after the others, and gives its index.
    pub fn add_concept(&mut self, concept: Concept) -> Result<usize> {
        Ok(self.map.add_concept(concept)?)
    }

    /// Takes out a concept with its edges, its details and its part in each scenario. What is
    /// stored for the others stays with them.
    ///
    /// ```
    /// use fcm_core::{Map, Scenario};
    /// use fcm_io::{MapFile, StoredScenario};
    ///
    /// let mut file = MapFile::new(Map::from_rows(["Fish", "Fishing"], &[[0.0; 2]; 2])?);
    /// let scenario = Scenario::new("Ban").clamp(1, 0.0);
    /// file.scenarios.push(StoredScenario { scenario, ..StoredScenario::default() });
    /// file.remove_concept("1")?;
    /// assert_eq!(file.scenarios[0].scenario.clamps, [(file.map.find("Fishing")?, 0.0)]);
    /// # Ok::<(), fcm_io::Error>(())
    /// ```
    pub fn remove_concept(&mut self, id: &str) -> Result<Concept> {
        let removed = self.map.index_of(id)?;
        let concept = self.map.remove_concept(id)?;
        let moved = |index| (index != removed).then(|| index - usize::from(index > removed));
        for stored in &mut self.scenarios {
            for values in [&mut stored.scenario.starts, &mut stored.scenario.clamps] {
                *values =
                    values.iter().filter_map(|&(at, value)| Some((moved(at)?, value))).collect();
            }
            stored.hidden = stored.hidden.iter().copied().filter_map(moved).collect();
        }
        self.details.concepts = (take(&mut self.details.concepts).into_iter())
            .filter_map(|(index, details)| Some((moved(index)?, details)))
            .collect();
        self.details.edges = (take(&mut self.details.edges).into_iter())
            .filter_map(|((from, to), details)| Some(((moved(from)?, moved(to)?), details)))
            .collect();
        Ok(concept)
    }

    /// Gives a concept another name.
    pub fn rename_concept(&mut self, id: &str, name: &str) -> Result<()> {
        Ok(self.map.rename_concept(id, name)?)
    }

    /// Sets a concept's bias.
    pub fn set_bias(&mut self, id: &str, bias: f64) -> Result<()> {
        Ok(self.map.set_bias(id, bias)?)
    }

    /// Replaces a concept's activation parameters.
    pub fn set_activation(&mut self, id: &str, parameters: Parameters) -> Result<()> {
        Ok(self.map.set_activation(id, parameters)?)
    }

    /// As [`Map::set_edge`](fcm_core::Map::set_edge). An edge that is set to 0 keeps its details, and so stays drawn.
    pub fn set_edge(
        &mut self,
        from: &str,
        to: &str,
        lag: usize,
        weight: impl Into<Weight>,
    ) -> Result<()> {
        Ok(self.map.set_edge(from, to, lag, weight)?)
    }

    /// Removes an edge at one lag, and its details unless another lag has it too.
    pub fn remove_edge(&mut self, from: &str, to: &str, lag: usize) -> Result<()> {
        self.map.remove_edge(from, to, lag)?;
        let (from, to) = (self.map.index_of(from)?, self.map.index_of(to)?);
        if self.map.lags().iter().flat_map(|lag| lag.get(from, to)).all(|part| part == 0.0) {
            self.details.edges.remove(&(from, to));
        }
        Ok(())
    }
}
