//! Undo and redo.

use super::{Edits, Fields, Target};

/// The fields that some targets had on the other side of a change.
type Step = Vec<(Target, Fields)>;

/// Edits, and the way back to where they began.
#[derive(Debug, Default)]
pub struct History {
    edits: Edits,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// While a gesture lasts: whether it has its step yet.
    gesture: Option<bool>,
}

impl History {
    pub fn new(edits: Edits) -> Self {
        Self { edits, ..Self::default() }
    }

    pub fn edits(&self) -> &Edits {
        &self.edits
    }

    /// All changes from when this turns true until it turns false are one step, as those of a drag are.
    pub fn hold(&mut self, is_held: bool) {
        self.gesture = is_held.then(|| self.gesture.unwrap_or(false));
    }

    /// Gives targets new fields, unless `show` refuses the result.
    pub fn change<E>(&mut self, changes: Step, show: impl FnOnce(&Edits) -> Result<(), E>) -> Result<(), E> {
        let mut before = self.attempt(changes, show)?;
        before.retain(|(target, fields)| self.edits.get(target).map_or(!fields.is_empty(), |now| now != fields));
        if before.is_empty() {
            return Ok(());
        }
        self.undone.clear();
        match self.done.last_mut().filter(|_| self.gesture == Some(true)) {
            Some(step) => {
                before.retain(|(target, _)| step.iter().all(|(known, _)| known != target));
                step.append(&mut before);
            }
            None => self.done.push(before),
        }
        self.gesture = self.gesture.map(|_| true);
        Ok(())
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Undoes a step, or redoes one if `forward`. Returns a target that it changed, or `None` if there is no step.
    pub fn travel<E>(
        &mut self,
        forward: bool,
        show: impl FnOnce(&Edits) -> Result<(), E>,
    ) -> Result<Option<Target>, E> {
        let Some(step) = if forward { &self.undone } else { &self.done }.last().cloned() else { return Ok(None) };
        let inverse = self.attempt(step, show)?;
        let target = inverse.first().map(|(target, _)| target.clone());
        let (from, to) = if forward { (&mut self.undone, &mut self.done) } else { (&mut self.done, &mut self.undone) };
        from.pop();
        to.push(inverse);
        self.gesture = None;
        Ok(target)
    }

    /// Returns the step that takes it back.
    fn attempt<E>(&mut self, step: Step, show: impl FnOnce(&Edits) -> Result<(), E>) -> Result<Step, E> {
        let inverse = self.exchange(step);
        if let Err(error) = show(&self.edits) {
            self.exchange(inverse);
            return Err(error);
        }
        Ok(inverse)
    }

    fn exchange(&mut self, mut step: Step) -> Step {
        for (target, fields) in &mut step {
            *fields = self.edits.replace(target, std::mem::take(fields));
        }
        step.reverse();
        step
    }
}
