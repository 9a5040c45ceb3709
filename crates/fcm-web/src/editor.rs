//! The one function: a JSON message in, a JSON answer out.

use fcm_data::TooLarge;
use fcm_io::MapFile;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::document::{Document, to_text};
use crate::edit::Draft;
use crate::history::{Direction, History};
use crate::question::Runner;
use crate::state::{MapView, vocabulary};
use crate::{Edit, Error, NamedFile, Question, Result, Snapshot, TypedReading};

/// The longest message. Files are in base64, so they may have three quarters of this.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;

/// A document with its history. At first nothing is open.
#[derive(Debug, Default)]
pub struct Editor {
    document: Option<Document>,
    history: History,
    runner: Runner,
}

/// What the page sends, with the variant's name in snake case as its `type`. All but `ask` are answered
/// with the new state.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Message {
    /// Opens a map, or several people's as one. If they cannot be read, what is open stays.
    Open {
        files: Vec<NamedFile>,
        #[serde(default)]
        reading: Box<TypedReading>,
    },
    /// Opens a snapshot, perhaps showing one person's map.
    Restore { snapshot: Snapshot, person: Option<usize> },
    /// Shows one person's map, or the combined one.
    Show { person: Option<usize> },
    /// Makes all of some edits as one step, or none of them.
    Edit { edits: Vec<Edit> },
    /// Takes a step back, if there is one.
    Undo,
    /// Takes it again.
    Redo,
    /// Asks about the shown map, under a stored scenario or none. `held` is one more clamp by a concept's
    /// id, as of a slider that is moving. Nothing changes, so a copy of the document can answer.
    Ask { scenario: Option<usize>, held: Option<(String, f64)>, question: Question },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Ok(T),
    Error(Value),
}

#[derive(Serialize)]
struct State<'a> {
    map: Option<MapView<'a>>,
    text: &'a str,
    can_undo: bool,
    can_redo: bool,
    people: Vec<&'a str>,
    person: Option<usize>,
    /// Whether the map is still what its people's maps combine to.
    is_combined: bool,
    #[serde(flatten)]
    more: Value,
}

impl Editor {
    /// Answers a [`Message`] with `{"ok": ..}` or `{"error": {"message": ..}}`.
    pub fn answer(&mut self, message: &str) -> String {
        self.try_answer(message)
            .unwrap_or_else(|error| json!(Answer::<()>::Error(error.to_json())).to_string())
    }

    fn try_answer(&mut self, message: &str) -> Result<String> {
        TooLarge::check("bytes in a message", message.len(), MAX_MESSAGE_BYTES)?;
        let more = match serde_json::from_str(message)? {
            Message::Open { files, reading } => {
                let (snapshot, notes) = reading.parse()?.open(files)?;
                let people = snapshot.people.clone();
                self.restore(snapshot, None)?;
                json!({"vocabulary": vocabulary(), "people_texts": people, "notes": notes})
            }
            Message::Restore { snapshot, person } => {
                self.restore(snapshot, person)?;
                json!({"vocabulary": vocabulary()})
            }
            Message::Show { person } => {
                self.document.as_mut().ok_or(Error::NothingOpen)?.show(person)?;
                json!({})
            }
            Message::Edit { edits } => self.edit(edits)?,
            Message::Undo => self.go(Direction::Back)?,
            Message::Redo => self.go(Direction::Forward)?,
            Message::Ask { scenario, held, question } => {
                let document = self.document.as_ref().ok_or(Error::NothingOpen)?;
                let found = question.answer(document, &mut self.runner, scenario, held)?;
                return Ok(serde_json::to_string(&Answer::Ok(found))?);
            }
        };
        self.state(more)
    }

    fn restore(&mut self, snapshot: Snapshot, person: Option<usize>) -> Result<()> {
        let mut document = Document::restore(snapshot)?;
        document.show(person)?;
        (self.document, self.history) = (Some(document), History::default());
        Ok(())
    }

    fn edit(&mut self, edits: Vec<Edit>) -> Result<Value> {
        let document = self.document.as_mut().ok_or(Error::NothingOpen)?;
        if document.person.is_some() && !edits.iter().all(Edit::is_shared_by_people) {
            return Err(Error::PersonsMap);
        }
        let mut draft = Draft::of(document);
        edits.into_iter().try_for_each(|edit| draft.apply(edit))?;
        let text = draft.file.as_ref().map(to_text).transpose()?.unwrap_or_default();
        let keeps_results = have_same_results(&document.file, &draft.file);
        self.history.record(&document.text, &text);
        (document.file, document.text) = (draft.file, text);
        Ok(json!({"created": draft.created, "notes": draft.notes, "keeps_results": keeps_results}))
    }

    fn go(&mut self, direction: Direction) -> Result<Value> {
        let document = self.document.as_mut().ok_or(Error::NothingOpen)?;
        let before = document.file.clone();
        if let Some(text) = self.history.go(direction, &document.text) {
            document.load(text)?;
        }
        Ok(json!({"keeps_results": have_same_results(&before, &document.file)}))
    }

    fn state(&self, more: Value) -> Result<String> {
        let document = self.document.as_ref().ok_or(Error::NothingOpen)?;
        let shown = document.file.is_some().then(|| document.shown()).transpose()?;
        let people = document.people.as_ref();
        let state = State {
            map: shown.as_deref().map(MapView::of),
            text: &document.text,
            can_undo: self.history.can_go(Direction::Back),
            can_redo: self.history.can_go(Direction::Forward),
            people: people.iter().flat_map(|all| &all.files).map(|(name, _)| &**name).collect(),
            person: document.person,
            is_combined: (people.zip(document.file.as_ref()))
                .is_some_and(|(people, file)| people.combined.combine_to(&file.map)),
            more,
        };
        Ok(serde_json::to_string(&Answer::Ok(state))?)
    }
}

/// Whether only the drawing or its notes differ, so that no question need be asked again.
fn have_same_results(old: &Option<MapFile>, new: &Option<MapFile>) -> bool {
    let preferred = |file: &MapFile| {
        let all = file.details.concepts.iter().map(|(&at, concept)| (at, concept.preferred));
        all.filter(|&(_, preferred)| preferred != 0.0).collect::<Vec<_>>()
    };
    let [old, new] = [old, new].map(|file| {
        file.as_ref().map(|file| (&file.map, &file.settings, &file.scenarios, preferred(file)))
    });
    old == new
}
