//! Undo and redo, as changes to the stored form of a map. A step costs only the text that it changed.

/// The steps that can be undone, and those that have been.
#[derive(Debug, Default)]
pub(crate) struct History {
    past: Vec<Patch>,
    future: Vec<Patch>,
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Back,
    Forward,
}

/// Replaces all of a text but so many bytes at each end.
#[derive(Debug)]
struct Patch {
    head: usize,
    tail: usize,
    middle: String,
}

impl History {
    pub(crate) fn record(&mut self, before: &str, after: &str) {
        if before != after {
            self.past.push(Patch::between(after, before));
            self.future.clear();
        }
    }

    pub(crate) fn can_go(&self, direction: Direction) -> bool {
        match direction {
            Direction::Back => !self.past.is_empty(),
            Direction::Forward => !self.future.is_empty(),
        }
    }

    /// The text one step from `now`, if there is such a step.
    pub(crate) fn go(&mut self, direction: Direction, now: &str) -> Option<String> {
        let (from, to) = match direction {
            Direction::Back => (&mut self.past, &mut self.future),
            Direction::Forward => (&mut self.future, &mut self.past),
        };
        let Patch { head, tail, middle } = from.pop()?;
        let next = [&now[..head], &middle, &now[now.len() - tail..]].concat();
        to.push(Patch::between(&next, now));
        Some(next)
    }
}

impl Patch {
    fn between(old: &str, new: &str) -> Self {
        fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
            old.zip(new).take_while(|(old, new)| old == new).map(|(same, _)| same.len_utf8()).sum()
        }
        let head = shared(old.chars(), new.chars());
        let tail = shared(old[head..].chars().rev(), new[head..].chars().rev());
        Self { head, tail, middle: new[head..new.len() - tail].to_owned() }
    }
}
