//! Decides, without a GPU, which passes run and which transient resources share memory.

use super::{
    Graph, GraphError,
    resource::{Desc, Source},
};

#[derive(Debug)]
pub(super) struct Plan {
    /// The passes that run, in order.
    pub passes: Vec<usize>,
    /// For each pooled allocation, the first resource that lives in it.
    pub slots: Vec<usize>,
    /// For each resource, its index in `slots` if it is transient and used.
    pub slot_of: Vec<Option<usize>>,
}

impl Graph<'_> {
    pub(super) fn plan(&self) -> Result<Plan, GraphError> {
        let passes = self.live_passes();
        let mut last_use = vec![0; self.resources.len()];
        for &pass in &passes {
            self.passes[pass].uses.iter().for_each(|used| last_use[used.resource.id] = pass);
        }

        let mut slot_of = vec![None; self.resources.len()];
        let mut slots = Vec::new();
        let mut busy_until: Vec<(Desc, usize)> = Vec::new();
        for &index in &passes {
            let pass = &self.passes[index];
            for used in &pass.uses {
                let id = used.resource.id;
                let resource = &self.resources[id];
                if !matches!(resource.source, Source::Transient) || slot_of[id].is_some() {
                    continue;
                }
                if used.reads {
                    return Err(GraphError::Unwritten { pass: pass.label.to_string(), binding: used.name.to_string() });
                }
                let free = busy_until.iter().position(|&(desc, until)| desc == resource.desc && until < index);
                let slot = free.unwrap_or_else(|| {
                    slots.push(id);
                    busy_until.push((resource.desc, 0));
                    slots.len() - 1
                });
                busy_until[slot].1 = last_use[id];
                slot_of[id] = Some(slot);
            }
        }
        Ok(Plan { passes, slots, slot_of })
    }

    /// A pass lives if it writes something that outlasts the frame, or that a later live pass reads.
    fn live_passes(&self) -> Vec<usize> {
        let mut needed: Vec<bool> =
            self.resources.iter().map(|each| !matches!(each.source, Source::Transient)).collect();
        let mut live = Vec::new();
        for (index, pass) in self.passes.iter().enumerate().rev() {
            if pass.uses.iter().any(|used| used.writes && needed[used.resource.id]) {
                pass.uses.iter().filter(|used| used.reads).for_each(|used| needed[used.resource.id] = true);
                live.push(index);
            }
        }
        live.reverse();
        live
    }
}
