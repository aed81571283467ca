//! What an editor asks of the instances, and how its edits reach them.

use std::collections::BTreeSet;

use super::{Instance, Layout, new_stamp};
use crate::{
    asset::{Material, Node},
    scene::Bounds,
};

#[doc(hidden)]
impl Layout {
    /// The bounds of what a node and its descendants show, in render space. `None` if they show nothing.
    pub fn bounds_under(&self, node: usize) -> Option<Bounds> {
        let under = self.nodes_under([node]);
        let shown = self.instances.iter().filter(|instance| under[instance.node] && !instance.hidden);
        shown.map(|instance| instance.bounds).reduce(Bounds::union)
    }

    /// The materials that a node and its descendants draw with.
    pub fn materials_under(&self, node: usize) -> BTreeSet<usize> {
        let under = self.nodes_under([node]);
        self.instances.iter().filter(|instance| under[instance.node]).map(|instance| instance.material).collect()
    }

    /// For each node, whether it is one of these or a descendant of one.
    fn nodes_under(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut own = vec![false; self.asset.nodes.len()];
        nodes.into_iter().for_each(|node| own[node] = true);
        self.asset.inherited(own)
    }

    /// Takes in that edits have moved nodes, hidden or shown some, or changed materials and the light that passes them.
    pub(in crate::scene) fn note_edits(
        &mut self,
        moved: Vec<usize>,
        masked: bool,
        materials: Vec<usize>,
        passed: bool,
    ) {
        (self.posed, self.masked) = (true, self.masked || masked);
        let new: Vec<_> = moved.into_iter().filter(|&node| self.loosened.insert(node)).collect();
        if !new.is_empty() {
            let under = self.nodes_under(new);
            for instance in self.instances.iter_mut().filter(|each| under[each.node] && each.is_fixed()) {
                instance.loose = true;
            }
            self.sort_movers();
        }
        if !materials.is_empty() {
            self.material_revision = new_stamp();
        }
        self.changed_materials.extend(materials);
        if passed {
            [self.revision, self.static_revision] = [new_stamp(); 2];
        }
    }

    /// Adds a node without a parent. Returns its index.
    pub(in crate::scene) fn append_node(&mut self, node: Node) -> usize {
        self.pose.transforms.push(node.transform);
        self.pose.weights.push(Vec::new());
        self.pose.hidden.push(node.hidden);
        self.world.push(node.transform.to_affine());
        self.hidden.push(node.hidden);
        self.node_moves.push(true);
        self.asset.nodes.push(node);
        self.asset.nodes.len() - 1
    }

    /// Draws a shape at such a node, with a material of its own that has no textures. Returns the material's index.
    pub(in crate::scene) fn append_instance(&mut self, node: usize, shape: usize, material: Material) -> usize {
        let index = self.instances.len();
        self.instances.push(Instance::new(node, shape, self.asset.materials.len(), true));
        self.batches.push(index..index + 1);
        self.movers.push(index);
        self.fading.push(false);
        self.asset.materials.push(material);
        self.asset.materials.len() - 1
    }
}
