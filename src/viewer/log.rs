//! What the viewer has told the user.

use std::collections::VecDeque;

use web_time::Instant;

use super::Outcome;

const MOST_ENTRIES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// A line that the user typed.
    Echo,
    Note,
    Error,
}

#[derive(Debug)]
pub struct Entry {
    pub tone: Tone,
    pub text: String,
    pub at: Instant,
    /// The console has shown it.
    pub is_seen: bool,
}

#[derive(Debug, Default)]
pub struct Log {
    pub entries: VecDeque<Entry>,
    /// Counts those that have gone too.
    pub added: usize,
}

impl Log {
    pub fn add(&mut self, tone: Tone, text: impl Into<String>) {
        self.entries.push_back(Entry { tone, text: text.into(), at: Instant::now(), is_seen: false });
        self.added += 1;
        if self.entries.len() > MOST_ENTRIES {
            self.entries.pop_front();
        }
    }

    /// Takes them off the picture. They stay in the console.
    pub fn dismiss_errors(&mut self) {
        self.entries.iter_mut().filter(|entry| entry.tone == Tone::Error).for_each(|entry| entry.is_seen = true);
    }

    /// Reports an error, or else gives the value.
    pub fn unless_failed<T>(&mut self, result: Result<T, String>) -> Option<T> {
        result.map_err(|error| self.add(Tone::Error, error)).ok()
    }

    pub fn report(&mut self, outcome: Outcome) {
        match outcome {
            Ok(note) if note.is_empty() => {}
            Ok(note) => self.add(Tone::Note, note),
            Err(error) => self.add(Tone::Error, error),
        }
    }
}
