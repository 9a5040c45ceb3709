//! What every task is given beside its request.

use std::ops::ControlFlow;

use fcm_data::observer::{Progress, Watch};

use crate::{Note, NoteKind, Registry};

/// The models that a task may use, who watches it, and who hears its notes.
///
/// The default has the built-in models and no observer, and keeps the notes.
pub struct Context<'a> {
    registry: &'a Registry,
    observer: Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>,
    listener: Option<Listener<'a>>,
    notes: Vec<Note>,
    wants_notes: bool,
}

type Listener<'a> = Box<dyn FnMut(&[Note]) + 'a>;

impl<'a> Context<'a> {
    /// A context with the models of this registry.
    pub fn new(registry: &'a Registry) -> Self {
        let observer = Box::new(|_| ControlFlow::Continue(()));
        Self { registry, observer, listener: None, notes: Vec::new(), wants_notes: true }
    }

    /// Reports progress to an observer. Once that breaks, the task fails as cancelled.
    #[must_use]
    pub fn watched_by(self, observer: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Hands notes to a listener as they arise, in place of keeping them.
    #[must_use]
    pub fn heard_by(self, listener: impl FnMut(&[Note]) + 'a) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Says whether anyone reads the notes. If not, a task may skip work that only leads to one.
    #[must_use]
    pub fn wanting_notes(self, wants_notes: bool) -> Self {
        Self { wants_notes, ..self }
    }

    /// The models.
    pub fn registry(&self) -> &'a Registry {
        self.registry
    }

    /// What the tasks so far have assumed or left out, unless a listener heard it.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(crate) fn wants_notes(&self) -> bool {
        self.wants_notes
    }

    pub(crate) fn watch(&mut self) -> Watch<'_> {
        &mut *self.observer
    }

    /// A note on the task as a whole.
    pub(crate) fn note(&mut self, kind: impl Into<NoteKind>) {
        self.tell(vec![Note { argument: None, kind: kind.into() }]);
    }

    /// Notes on one input, or on one field of the request.
    pub(crate) fn notes_about<K: Into<NoteKind>>(
        &mut self,
        argument: &'static str,
        kinds: impl IntoIterator<Item = K>,
    ) {
        let note = |kind: K| Note { argument: Some(argument), kind: kind.into() };
        self.tell(kinds.into_iter().map(note).collect());
    }

    /// Notes that are heard together, whatever each is about.
    pub(crate) fn tell(&mut self, notes: Vec<Note>) {
        match &mut self.listener {
            Some(listener) => listener(&notes),
            None => self.notes.extend(notes),
        }
    }
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self::new(Registry::shared())
    }
}
