//! Checks what a stream's first rows suggested against those that follow.

use fcm_data::Row;
use fcm_data::pipeline::TaskKind;
use fcm_data::schema::Role;
use fcm_efs::Method;
use fcm_efs::stream::{ColumnKind, Stream, Truth};
use fcm_io::StreamReader;

use super::StreamRequest;
use crate::{About, ErrorKind, Result};

/// A stream that began on fewer rows has its columns judged again at each of these counts.
const LOOKS: [usize; 2] = [20, 100];
/// More classes than this that are numbers are amounts, as in a table.
const MOST_NUMBERED_CLASSES: usize = 30;
/// So many words and no number show a target of classes.
const TELLING_WORDS: usize = 10;

/// A live stream's first rows, until there are enough to tell numbers from categories.
pub(super) struct SecondLook {
    request: StreamRequest,
    method: Method,
    table: StreamReader,
}

/// Tells when a target proves to be of the other kind.
#[derive(Default)]
pub(super) struct TargetCheck {
    classes: usize,
    words: usize,
}

impl SecondLook {
    /// `None` if the table has shown enough.
    pub(super) fn of(
        request: &StreamRequest,
        stream: &Stream,
        method: Method,
        table: &StreamReader,
    ) -> Option<Self> {
        let task = if stream.layout().has_classes {
            TaskKind::Classification
        } else {
            TaskKind::Regression
        };
        (request.is_beginning(table) && table.first_rows().count() < LOOKS[0]).then(|| Self {
            request: StreamRequest { task: Some(task), has_more_rows: true, ..request.clone() },
            table: table.emptied(),
            method,
        })
    }

    pub(super) fn request(&self) -> &StreamRequest {
        &self.request
    }

    /// The rows so far.
    pub(super) fn table(&self) -> &StreamReader {
        &self.table
    }

    pub(super) fn is_over(&self) -> bool {
        self.table.first_rows().count() >= LOOKS[1]
    }

    /// Keeps a row. If a column proves to be of the other kind, gives its name and a stream that knows.
    pub(super) fn add(&mut self, row: &Row, stream: &Stream) -> Option<(String, Stream)> {
        self.table.push(Some(row).filter(|row| !row.is_blank())?.clone());
        LOOKS.contains(&self.table.first_rows().count()).then_some(())?;
        let inferred =
            self.request.infer(&self.table, &self.request.targets, self.request.task).ok()?;
        let choice =
            self.request.choose_inputs(&self.table, &inferred, &self.request.targets).ok()?;
        let mut revised = Stream::new(choice.layout, &self.method).ok()?;
        revised.source_mut().schema = choice.schema;
        let has_changed = |&(at, name): &(usize, &String)| {
            let new = revised.layout().columns.iter().position(|other| other == name);
            let new = new.filter(|&new| revised.source().schema.fields[new].role != Role::Empty);
            let is_category = |kind| kind == ColumnKind::Category;
            stream.kind(at) != ColumnKind::Unseen
                && new.is_some_and(|new| {
                    is_category(revised.kind(new)) != is_category(stream.kind(at))
                })
        };
        let (_, name) = stream.layout().columns.iter().enumerate().find(has_changed)?;
        Some((name.clone(), revised))
    }
}

impl TargetCheck {
    /// `has_word` tells whether the row's target is text where a number should be.
    pub(super) fn after(
        &mut self,
        stream: &Stream,
        truth: Truth<'_>,
        has_word: bool,
        line: usize,
    ) -> Result<()> {
        let (classes, column) = (stream.output_names(), || stream.layout().targets[0].clone());
        self.words += usize::from(has_word);
        if stream.learned() == 0 && self.words >= TELLING_WORDS {
            return Err(ErrorKind::TargetHasLabels { column: column(), line }).about("data");
        }
        if matches!(truth, Truth::Class(_))
            && std::mem::replace(&mut self.classes, classes.len()) < classes.len()
        {
            let numbered =
                classes.iter().filter(|class| fcm_data::looks_like_number(class)).count();
            if numbered > MOST_NUMBERED_CLASSES.max(classes.len() / 2) {
                return Err(ErrorKind::TargetHasAmounts { column: column(), line }).about("data");
            }
        }
        Ok(())
    }
}
