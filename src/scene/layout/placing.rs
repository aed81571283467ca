//! Brings instances, materials and lights to the pose, and notes what has changed.

use glam::{Affine3A, DAffine3};

use super::{Instance, Layout, new_stamp};
use crate::{asset::Asset, scene::Bounds};

impl Layout {
    /// Whether [`Layout::place`] would change anything.
    pub(in crate::scene) fn is_stale(&self) -> bool {
        self.posed || self.moving || self.static_pace.is_waiting()
    }

    /// Brings shapes and instances to the pose, in the world too.
    pub(in crate::scene) fn place(&mut self, cut: bool) {
        puffin::profile_function!();
        (self.world, self.hidden) = self.edited_pose();
        let mut moved = self.follow_pointers();
        for (index, shape) in self.shapes.iter_mut().enumerate() {
            if let Some(node) = shape.deformed_by {
                let vertices = self.asset.deform(node, shape.source(&self.asset), &self.pose, &self.world);
                self.filling.deform(index, shape.source(&self.asset), &vertices, !cut);
                moved |= shape.deform(&vertices);
            }
        }
        let all = std::mem::take(&mut self.masked) || cut;
        let chosen = if all { (0..self.instances.len()).collect() } else { self.movers.clone() };
        let (mut static_changed, mut fixed_changed) = (false, false);
        for &index in &chosen {
            let changed = self.place_instance(index, cut);
            self.send_instance(index);
            moved |= changed;
            static_changed |= changed && !self.instances[index].movable;
            fixed_changed |= changed && self.instances[index].is_fixed();
        }
        if self.static_pace.is_due(static_changed, cut || fixed_changed) {
            self.static_revision = new_stamp();
        }
        if all {
            self.sort_movers();
        }
        self.bound();

        (self.posed, self.moving) = (false, moved && !cut);
        if moved {
            self.revision = new_stamp();
        }
    }

    /// Brings materials, lights and cameras to the pose. Returns whether that may change a shadow.
    fn follow_pointers(&mut self) -> bool {
        if self.applied == self.pose.values {
            return false;
        }
        self.lift_edits();
        let Asset { pointers, materials, lights, cameras, .. } = &mut self.asset;
        let changed = pointers.apply(&self.applied, &self.pose.values, (materials, lights, cameras));
        self.applied.clone_from(&self.pose.values);
        self.lay_edits();
        if !changed.is_empty() {
            self.material_revision = new_stamp();
        }
        self.changed_materials.extend(&changed);
        changed.iter().any(|&material| self.fading[material])
    }

    /// Returns whether it moved, appeared or vanished.
    fn place_instance(&mut self, index: usize, cut: bool) -> bool {
        let transform = self.transform_of(&self.instances[index], &self.world);
        let instance = &mut self.instances[index];
        let shape = &self.shapes[instance.shape];
        let before = std::mem::replace(&mut instance.transform, transform);
        instance.previous = if cut || instance.hidden { transform } else { before };
        let was_hidden = std::mem::replace(&mut instance.hidden, self.hidden[instance.node]);
        instance.bounds = if instance.hidden { Bounds::EMPTY } else { shape.bounds.transformed(&transform) };
        transform != before || instance.hidden != was_hidden
    }

    /// From an instance's space to render space, with the nodes at `world`.
    pub(in crate::scene) fn transform_of(&self, instance: &Instance, world: &[DAffine3]) -> Affine3A {
        let world = self.asset.drawn_transform(instance.node, self.shapes[instance.shape].source(&self.asset), world);
        Affine3A::from_mat3_translation(world.matrix3.as_mat3(), (world.translation - self.origin).as_vec3())
    }

    /// Bounds the fixed instances, and lists the others.
    pub(super) fn sort_movers(&mut self) {
        self.movers = (0..self.instances.len()).filter(|&index| !self.instances[index].is_fixed()).collect();
        let fixed = self.instances.iter().filter(|instance| instance.is_fixed());
        self.fixed_bounds = fixed.fold(Bounds::EMPTY, |all, instance| all.union(instance.bounds));
    }

    fn bound(&mut self) {
        let movers = self.movers.iter().map(|&index| &self.instances[index]).filter(|each| !self.is_added(each.node));
        let around = |all: Bounds, instance: &Instance| all.union(instance.bounds);
        let still = movers.clone().filter(|instance| !instance.movable).fold(self.fixed_bounds, around);
        (self.static_bounds, self.bounds) = (still, movers.fold(still, around).or_unit());
    }

    /// Marks what hangs on these nodes. Takes time only if some node is new among those that move.
    pub(super) fn make_movable(&mut self, nodes: impl IntoIterator<Item = usize>) {
        let mut is_new = false;
        nodes.into_iter().for_each(|node| is_new |= !std::mem::replace(&mut self.node_moves[node], true));
        if !is_new {
            return;
        }
        self.node_moves = self.asset.inherited(std::mem::take(&mut self.node_moves));
        for instance in self.instances.iter_mut().filter(|each| self.node_moves[each.node] && !each.movable) {
            instance.movable = true;
            self.static_revision = new_stamp();
        }
        self.sort_movers();
        self.bound();
    }
}
