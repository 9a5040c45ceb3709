//! Names the flag that settles a task's error, or overrides what its note reports.

use fcm_tasks::{ErrorKind, Misuse, NoteKind};

use crate::table_advice::{self, Use};

/// What follows an error's message.
pub fn for_error(kind: &ErrorKind, table_use: Use) -> String {
    match kind {
        ErrorKind::Data(error) => table_use.advice(error),
        ErrorKind::File(error) => match error.problem() {
            fcm_io::Problem::Data(error) => table_use.advice(error),
            problem => crate::failure::file_advice(problem),
        },
        ErrorKind::Misuse(Misuse::UnknownModel { .. }) => "; `fcm models` lists them all".into(),

        // Maps and panels

        // Learning maps
        ErrorKind::Learning(fcm_learn::Error::OutsideRange { .. }) => {
            "; such data needs scaling, so leave out --scale none".into()
        }

        // Classifiers and regressors

        // Forecasts
        ErrorKind::Misuse(Misuse::NoCompetitorHas(_)) => "; name one with --model".into(),

        // Streams and rules

        // The rest need none.
        _ => String::new(),
    }
}

/// A note with its flag, which mostly follows its message.
pub fn note_in_words(kind: &NoteKind) -> String {
    match kind {
        NoteKind::UnusedParameter { .. } => format!("--{kind}"),
        _ => format!("{kind}{}", for_note(kind)),
    }
}

/// What follows a note's message.
pub fn for_note(kind: &NoteKind) -> &'static str {
    match kind {
        NoteKind::Table(note) => table_advice::for_note(note),

        // Maps and panels

        // Learning maps

        // Classifiers and regressors

        // Forecasts

        // Streams and rules

        // The rest need none.
        _ => "",
    }
}
