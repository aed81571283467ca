//! Keeps the BVH in step with the world: orders trees, and takes them in when they are built.

use std::collections::BTreeSet;

use super::{
    builds::{Batch, Source, build},
    bvh::Bvh,
    plan::{Members, Placing, TreeKey},
    trees::Leaf,
};
use crate::{
    task::Task,
    world::{Changes, Contents, Link, WorldError},
};

/// The merged tree is built anew this many updates after it went out of date, so that one build serves many changes.
const PATIENCE: u32 = 120;
/// Trees of fewer triangles than this in all are built within the frame.
const PROMPT_TRIANGLES: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Forest {
    pub bvh: Option<Bvh>,
    pub placing: Placing,
    /// What the merged tree holds.
    members: Members,
    merging: Option<(Members, Task<Batch>)>,
    growing: Vec<(Vec<TreeKey>, Task<Batch>)>,
    /// Small trees that are built, and not yet in the BVH.
    grown: Vec<(Vec<TreeKey>, Batch)>,
    /// The updates since the merged tree may have gone out of date.
    stale_for: Option<u32>,
}

impl Forest {
    pub fn is_building(&self) -> bool {
        let growing = self.growing.iter().map(|(_, task)| task);
        growing.chain(self.merging.iter().map(|(_, task)| task)).any(|task| !task.is_done())
    }

    /// Returns whether the BVH has gained trees.
    pub fn update(
        &mut self,
        contents: &Contents,
        changes: &mut Changes,
        link: &Link,
        waits: bool,
    ) -> Result<bool, WorldError> {
        puffin::profile_function!();
        let is_changed = changes.structure || self.bvh.is_none();
        self.stale_for = self.stale_for.map(|updates| updates + 1).or(is_changed.then_some(0));
        let is_due = self.stale_for.is_some_and(|updates| waits || (updates >= PATIENCE && self.merging.is_none()));
        let result = self.grow(contents, changes, link, waits, is_changed || is_due);
        if result.is_err() {
            *self = Self { placing: std::mem::take(&mut self.placing), ..Self::default() };
        }
        result
    }

    fn grow(
        &mut self,
        contents: &Contents,
        changes: &mut Changes,
        link: &Link,
        waits: bool,
        orders: bool,
    ) -> Result<bool, WorldError> {
        if orders {
            self.order(contents, waits, link.binding_limit(), (!waits).then_some(link))?;
        }
        let mut has_grown = self.bvh.is_none();
        if let Some((members, task)) = self.merging.take_if(|(_, task)| waits || task.is_done()) {
            self.bvh.get_or_insert_with(|| Bvh::new(link)).set_merged(task.wait(), contents, link)?;
            (self.members, has_grown) = (members, true);
            // It may lack something that the one before held.
            self.order(contents, false, link.binding_limit(), Some(link))?;
        }
        let bvh = self.bvh.get_or_insert_with(|| Bvh::new(link));
        let done = self.growing.extract_if(.., |(_, task)| waits || task.is_done());
        for (keys, batch) in self.grown.drain(..).chain(done.map(|(keys, task)| (keys, task.wait()))) {
            bvh.add(keys, batch, contents, link)?;
            has_grown = true;
        }
        if has_grown || changes.structure {
            let placing = contents.placing(&self.members, &bvh.trees);
            let used: BTreeSet<_> = placing.separate.iter().map(|&(_, key)| key).collect();
            bvh.trees.retain(|key, _| used.contains(key));
            changes.instances.extend(placing.gone.symmetric_difference(&self.placing.gone));
            self.placing = placing;
        }
        if has_grown || changes.structure || changes.pose {
            bvh.follow(contents, &self.placing, self.placing.gone.len() < self.members.len(), link)?;
        }
        Ok(has_grown)
    }

    /// Starts on the trees that are missing. In a `hurry`, on the merged one too, and on none that it makes needless.
    /// Fails if their triangles alone take more than `limit` bytes. With a `link`, their rows are staged.
    pub fn order(
        &mut self,
        contents: &Contents,
        hurry: bool,
        limit: u64,
        link: Option<&Link>,
    ) -> Result<(), WorldError> {
        let merges = hurry || (self.merging.is_none() && self.stale_for >= Some(PATIENCE));
        let wish = merges.then(|| contents.mergeable());
        let members = wish.as_ref().filter(|_| hurry).unwrap_or(&self.members);
        let mut own = contents.own_trees(members);
        let triangles = members.keys().chain(own.values()).map(|&slot| contents.triangle_count(slot)).sum::<usize>();
        WorldError::check_size("triangles", (triangles * size_of::<Leaf>()) as u64, limit)?;
        let start = |lists: Vec<Vec<Source>>| {
            let link = link.cloned();
            Task::spawn(move || build(&lists, link.as_ref()))
        };

        if let Some(wish) = wish {
            self.stale_for = None;
            self.merging.take_if(|(members, _)| *members != wish);
            if self.merging.is_none() && wish != self.members {
                let sources = wish.keys().filter_map(|&slot| Source::new(contents, slot, true)).collect();
                self.merging = Some((wish, start(vec![sources])));
            }
        }

        let ordered = self.growing.iter().map(|(keys, _)| keys).chain(self.grown.iter().map(|(keys, _)| keys));
        for key in ordered.flatten().chain(self.bvh.iter().flat_map(|bvh| bvh.trees.keys())) {
            own.remove(key);
        }
        let mut room = PROMPT_TRIANGLES;
        let (small, large): (Vec<_>, Vec<_>) = own
            .into_iter()
            .partition(|&(_, slot)| room.checked_sub(contents.triangle_count(slot)).map(|left| room = left).is_some());
        let listed = |(key, slot)| (key, Vec::from_iter(Source::new(contents, slot, false)));
        for (key, list) in small.into_iter().map(listed) {
            self.grown.push((vec![key], build(&[list], None)));
        }
        let (keys, lists): (Vec<_>, Vec<_>) = large.into_iter().map(listed).unzip();
        self.growing.extend((!keys.is_empty()).then(|| (keys, start(lists))));
        Ok(())
    }
}
