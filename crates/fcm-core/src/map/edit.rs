//! Edits by concept id. Each is checked before anything changes, so a refused one leaves the map as it was.
//! A map whose edges are curves refuses those that add or remove a concept or change an edge.

use super::{Concept, Map, Matrix, Weight, Weights};
use crate::error::check_finite;
use crate::{Error, Parameters, Result};

impl Map {
    /// The furthest lag at which an edge can be set, unless the map has more already.
    pub const MAX_LAG: usize = 100;

    /// The index of the concept with exactly this id. [`find`](Self::find) is for what people type.
    ///
    /// # Errors
    /// If there is none.
    pub fn index_of(&self, id: &str) -> Result<usize> {
        let index = self.concepts.iter().position(|concept| concept.id == id);
        index.ok_or_else(|| Error::UnknownId(id.to_owned()))
    }

    /// Adds a concept without edges after the others, and gives its index.
    ///
    /// # Errors
    /// If its id is taken, or one of its numbers is out of range.
    pub fn add_concept(&mut self, concept: Concept) -> Result<usize> {
        self.straight_lags()?;
        concept.check()?;
        if self.index_of(&concept.id).is_ok() {
            return Err(Error::DuplicateId(concept.id));
        }
        self.concepts.push(concept);
        self.renumber(Some);
        Ok(self.size() - 1)
    }

    /// Takes out a concept and its edges. The index of each later concept falls by one.
    ///
    /// # Errors
    /// If there is no such concept, or it is the only one.
    pub fn remove_concept(&mut self, id: &str) -> Result<Concept> {
        self.straight_lags()?;
        let removed = self.index_of(id)?;
        if self.size() == 1 {
            return Err(Error::Empty("concept"));
        }
        let concept = self.concepts.remove(removed);
        self.renumber(|index| (index != removed).then(|| index - usize::from(index > removed)));
        Ok(concept)
    }

    /// Gives a concept another name. It keeps its id.
    ///
    /// # Errors
    /// If there is no such concept.
    pub fn rename_concept(&mut self, id: &str, name: &str) -> Result<()> {
        self.change_concept(id, |concept| concept.name = name.to_owned())
    }

    /// Sets a concept's bias.
    ///
    /// # Errors
    /// If there is no such concept, or the bias is not finite.
    pub fn set_bias(&mut self, id: &str, bias: f64) -> Result<()> {
        self.change_concept(id, |concept| concept.bias = bias)
    }

    /// Replaces a concept's activation parameters. With none, it uses the shared ones.
    ///
    /// # Errors
    /// If there is no such concept, or a parameter is not finite.
    pub fn set_activation(&mut self, id: &str, parameters: Parameters) -> Result<()> {
        self.change_concept(id, |concept| concept.activation = parameters)
    }

    /// Sets the weight with which `from` acts on `to` after `lag` steps; an ordinary edge has lag 1.
    ///
    /// A lag's weights are all of one kind. So an interval or a triangle widens the others, and they
    /// are crisp again once none has any width. Lags are added as needed, and a last one that is
    /// emptied is dropped.
    ///
    /// ```
    /// use fcm_core::{Concept, Map, Weight};
    ///
    /// let mut map = Map::from_rows(["Fishing"], &[[0.0]])?; // Its id is "1".
    /// map.add_concept(Concept::new("fish", "Fish"))?;
    /// map.set_edge("1", "fish", 1, -0.8)?;
    /// map.set_edge("fish", "1", 1, Weight::Interval { lower: 0.2, upper: 0.6 })?;
    /// assert_eq!(map.lags()[0].get(0, 1), [-0.8, -0.8]);
    /// # Ok::<(), fcm_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such concept, the lag is 0 or past [`MAX_LAG`](Self::MAX_LAG), or the weight's
    /// parts are not finite and in order.
    pub fn set_edge(
        &mut self,
        from: &str,
        to: &str,
        lag: usize,
        weight: impl Into<Weight>,
    ) -> Result<()> {
        self.set_parts(self.index_of(from)?, self.index_of(to)?, lag, weight.into().parts())
    }

    /// Removes an edge at one lag, if it is there. That is the same as setting it to 0.
    ///
    /// # Errors
    /// As for [`set_edge`](Self::set_edge).
    pub fn remove_edge(&mut self, from: &str, to: &str, lag: usize) -> Result<()> {
        self.set_edge(from, to, lag, 0.0)
    }

    fn set_parts(&mut self, from: usize, to: usize, lag: usize, parts: Vec<f64>) -> Result<()> {
        let furthest = Self::MAX_LAG.max(self.straight_lags()?.len());
        if !(1..=furthest).contains(&lag) {
            return Err(Error::invalid("the lag", lag as f64, format!("from 1 to {furthest}")));
        }
        let name = |index: usize| self.concepts[index].name.clone();
        for &part in &parts {
            check_finite(|| format!("the weight from {:?} to {:?}", name(from), name(to)), part)?;
        }
        if !parts.is_sorted() {
            return Err(Error::UnorderedWeight { from: name(from), to: name(to), parts });
        }
        if lag > self.lags.len() && parts.iter().all(|&part| part == 0.0) {
            return Ok(());
        }
        let lags = lag.max(self.lags.len());
        self.lags.resize(lags, Matrix::empty(self.concepts.len()).into());
        self.lags[lag - 1].set(from, to, &parts);
        if lag == lags {
            let last = self.lags.iter().rposition(Weights::has_edges);
            self.lags.truncate(last.unwrap_or(0) + 1);
        }
        Ok(())
    }

    fn change_concept(&mut self, id: &str, change: impl FnOnce(&mut Concept)) -> Result<()> {
        let index = self.index_of(id)?;
        let mut concept = self.concepts[index].clone();
        change(&mut concept);
        concept.check()?;
        self.concepts[index] = concept;
        self.names.take();
        Ok(())
    }

    /// Fits the weights to the changed list of concepts.
    fn renumber(&mut self, new_index: impl Fn(usize) -> Option<usize>) {
        for part in self.lags.iter_mut().flat_map(Weights::parts_mut) {
            *part = part.renumbered(self.concepts.len(), &new_index);
        }
        self.names.take();
    }
}
