//! Decides which tree rays find each instance in.
//!
//! What never moves is merged into one tree in world space, which is much faster to trace than many overlapping
//! instances. Each other mesh has a tree of its own, and so has whatever came since the merged tree was built.

use std::collections::{BTreeMap, BTreeSet};

use super::Passage;
use crate::world::{Contents, instances::StoredInstance};

/// Copies of a static mesh are merged too while they add fewer triangles than this.
const MOST_COPIED_TRIANGLES: usize = 500_000;

/// All that a tree of one mesh depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TreeKey {
    shape: u64,
    pub deforms: bool,
    pub passage: Passage,
}

/// By an instance's slot: its stamp and its key, as a merged tree has them.
pub(super) type Members = BTreeMap<u32, (u64, TreeKey)>;

/// Where rays find the instances.
#[derive(Debug, Default)]
pub(super) struct Placing {
    /// Those under the top level, each with the tree that it has for now.
    pub separate: Vec<(u32, TreeKey)>,
    /// The members of the merged tree that rays must pass through.
    pub gone: BTreeSet<u32>,
}

impl Contents {
    pub(super) fn tree_key(&self, instance: &StoredInstance) -> TreeKey {
        let mesh = &self.meshes[instance.mesh];
        TreeKey { shape: mesh.shape, deforms: mesh.deforms, passage: self.materials[instance.material].passage }
    }

    /// What moves keeps its tree while it is hidden, so that it can come back at once.
    fn traced(&self) -> impl Iterator<Item = (u32, &StoredInstance, TreeKey)> {
        let is_traced =
            |each: &StoredInstance| (each.moves || !each.hidden) && !self.meshes[each.mesh].indices.is_empty();
        self.instances
            .iter()
            .filter(move |(_, each)| is_traced(each))
            .map(|(slot, each)| (slot, each, self.tree_key(each)))
    }

    pub(super) fn triangle_count(&self, slot: u32) -> usize {
        self.instances.at(slot).map_or(0, |instance| self.meshes[instance.mesh].triangle_count())
    }

    /// What the merged tree should hold.
    pub(super) fn mergeable(&self) -> Members {
        let mut by_shape: BTreeMap<u64, Vec<_>> = BTreeMap::new();
        for (slot, instance, key) in self.traced().filter(|(_, instance, key)| !instance.moves && !key.deforms) {
            by_shape.entry(key.shape).or_default().push((slot, (instance.stamp, key)));
        }
        let copied = |group: &Vec<(u32, _)>| (group.len() - 1) * self.triangle_count(group[0].0);
        let mut groups: Vec<_> = by_shape.into_values().collect();
        groups.sort_by_key(copied);
        let mut total = 0;
        let fits = |group: &Vec<_>| {
            total += copied(group);
            total <= MOST_COPIED_TRIANGLES
        };
        groups.into_iter().take_while(fits).flatten().collect()
    }

    /// The trees that are needed beside a merged one of these members, each with an instance to build it from.
    pub(super) fn own_trees(&self, members: &Members) -> BTreeMap<TreeKey, u32> {
        let outside = self.traced().filter(|&(slot, instance, key)| members.get(&slot) != Some(&(instance.stamp, key)));
        outside.map(|(slot, _, key)| (key, slot)).collect()
    }

    /// Until an instance's own tree is `built`, any that holds the same triangles stands in for it.
    pub(super) fn placing<T>(&self, members: &Members, built: &BTreeMap<TreeKey, T>) -> Placing {
        let (mut separate, mut present) = (Vec::new(), Vec::new());
        for (slot, instance, key) in self.traced() {
            let merged = members.get(&slot).filter(|(stamp, _)| *stamp == instance.stamp).map(|(_, merged)| *merged);
            let stand_in = || {
                let sides = built.range(..key).next_back().into_iter().chain(built.range(key..).next());
                sides.map(|(&other, _)| other).rfind(|other| other.shape == key.shape)
            };
            match (merged, (merged != Some(key)).then(stand_in).flatten()) {
                (_, Some(tree)) => separate.push((slot, tree)),
                (Some(merged), None) if merged.shape == key.shape => present.push(slot),
                _ => {}
            }
        }
        let gone = members.keys().copied().filter(|slot| present.binary_search(slot).is_err()).collect();
        Placing { separate, gone }
    }
}
