//! Lays edits over a scene's file. The pose stays the file's own, so an edit wins over an animation, and lifts off.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3, Vec3};

use super::{Layout, SceneError};
use crate::{
    asset::{Light, Material, Transform},
    edit::{Edits, Fields, LightType, Names, Target},
};

/// Squares of lengths must fit single precision.
const MOST_REACH: f64 = 1e15;

/// Edits by index.
#[derive(Debug, Default)]
pub(super) struct Overlay {
    nodes: BTreeMap<usize, Fields>,
    materials: BTreeMap<usize, Fields>,
    pub added: super::added::Added,
    /// What the edited lights and materials are without their edits.
    lights_beneath: Vec<(usize, Light)>,
    materials_beneath: Vec<(usize, Material)>,
    lost: Vec<Target>,
}

impl Overlay {
    pub fn is_laid(&self) -> bool {
        !self.nodes.is_empty() || !self.materials.is_empty()
    }
}

#[doc(hidden)]
impl Layout {
    /// The names that edits go by. The first call makes them.
    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(&self.asset))
    }

    /// The node of one of the file's nodes or of an added light.
    pub fn node_of(&self, target: &Target) -> Option<usize> {
        match target {
            Target::Node(name) => self.names().nodes.index(name),
            Target::Light(name) => self.overlay.added.node_of(name),
            Target::Material(_) => None,
        }
    }

    /// What a node is to edits. `None` for one that an added light has left.
    pub fn target_at(&self, node: usize) -> Option<Target> {
        let own = self.names().nodes.all().get(node).cloned().map(Target::Node);
        own.or_else(|| self.overlay.added.name_at(node).map(|name| Target::Light(name.into())))
    }

    /// A line for each edit whose node or material the file does not have.
    pub fn lost_edits(&self) -> impl Iterator<Item = String> {
        self.overlay.lost.iter().map(|target| format!("the scene has no {target}, so its edit does nothing"))
    }

    /// Every value of a node, light or material, edited or not. `None` if the scene lacks it.
    pub fn values(&self, target: &Target) -> Option<Fields> {
        if let Target::Material(name) = target {
            return Some(Fields::of_material(&self.asset.materials[self.names().materials.index(name)?]));
        }
        let node = self.node_of(target)?;
        let edited = self.overlay.nodes.get(&node).cloned().unwrap_or_default();
        let own = self.names().light_at(node).map(|index| {
            let beneath = self.overlay.lights_beneath.iter().find(|(each, _)| *each == index);
            Fields::of_light(beneath.map_or(&self.asset.lights[index], |(_, light)| light))
        });
        let mut light = edited.light_type().map(Fields::new_light).or(own).unwrap_or_default();
        if edited.get("temperature").is_some() {
            light.remove("color");
        }
        Some(edited.over(light.over(Fields::of_transform(&self.local_transform(node)))))
    }

    /// A node's place in its parent, with its edits.
    pub fn local_transform(&self, node: usize) -> Transform {
        let own = self.pose.transforms[node];
        self.overlay.nodes.get(&node).map_or(own, |fields| fields.transform(own))
    }

    /// From a node's space to the file's world space, with all edits. With `None` the two are the same.
    pub fn world_transform(&self, node: Option<usize>) -> DAffine3 {
        let line = std::iter::successors(node, |&node| self.asset.nodes[node].parent);
        line.fold(DAffine3::IDENTITY, |below, node| self.local_transform(node).to_affine() * below)
    }

    /// Whether the file, an animation, an edit or a solo hid a node in the latest frame.
    pub fn is_hidden(&self, node: usize) -> bool {
        self.hidden[node]
    }

    /// Puts these edits in the place of all earlier ones. After an error nothing has changed.
    pub(super) fn overlay(&mut self, edits: &Edits) -> Result<(), SceneError> {
        puffin::profile_function!();
        // `sky.mode=auto` goes by the file as it is.
        self.own_light();
        let (mut nodes, mut materials, mut lost) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (target, fields) in edits.iter() {
            let (list, found) = match target {
                Target::Node(name) => (&mut nodes, self.names().nodes.index(name)),
                Target::Material(name) => (&mut materials, self.names().materials.index(name)),
                Target::Light(_) => continue,
            };
            list.extend(found.map(|index| (index, fields.clone())));
            lost.extend(found.is_none().then(|| target.clone()));
        }
        self.check_reach(&nodes)?;

        let shown: Vec<_> = self.overlay.materials.keys().chain(materials.keys()).copied().collect();
        let shown: Vec<_> = shown.into_iter().map(|index| (index, passage(&self.asset.materials[index]))).collect();
        self.seat_added_lights(edits, &mut nodes, &mut materials)?;
        self.lift_edits();
        let old_nodes = std::mem::replace(&mut self.overlay.nodes, nodes);
        let old_materials = std::mem::replace(&mut self.overlay.materials, materials);
        self.overlay.lost = lost;
        self.lay_edits();

        let (mut moved, mut is_masked_anew) = (Vec::new(), false);
        for (node, before, after) in differences(&old_nodes, &self.overlay.nodes) {
            let own = self.pose.transforms[node];
            moved.extend((before.transform(own) != after.transform(own)).then_some(node));
            is_masked_anew |= ["hidden", "solo"].iter().any(|name| before.is_on(name) != after.is_on(name));
        }
        let changed = differences(&old_materials, &self.overlay.materials).map(|(index, ..)| index).collect();
        let is_passed_anew = shown.iter().any(|(index, before)| passage(&self.asset.materials[*index]) != *before);
        if is_masked_anew {
            self.findings.footing.take();
        }
        self.note_edits(moved, is_masked_anew, changed, is_passed_anew);
        Ok(())
    }

    fn check_reach(&self, nodes: &BTreeMap<usize, Fields>) -> Result<(), SceneError> {
        if differences(&self.overlay.nodes, nodes).all(|(_, before, after)| before.get("scale") == after.get("scale")) {
            return Ok(());
        }
        let mut pose = self.pose.clone();
        nodes.iter().for_each(|(&node, fields)| pose.transforms[node] = fields.transform(pose.transforms[node]));
        let world = self.asset.world_transforms(&pose);
        let is_near = |instance: &super::layout::Instance| {
            let corners = self.shapes[instance.shape].bounds.corners().map(Vec3::as_dvec3);
            let placed = corners.map(|corner| world[instance.node].transform_point3(corner) - self.origin());
            placed.iter().all(|corner| corner.abs().cmplt(DVec3::splat(MOST_REACH)).all())
        };
        if self.instances.iter().all(is_near) { Ok(()) } else { Err(SceneError::Unbounded) }
    }

    /// Returns the asset's lights and materials to what the file and its animations make them.
    pub(super) fn lift_edits(&mut self) {
        let Self { overlay, asset, .. } = self;
        overlay.lights_beneath.drain(..).for_each(|(index, light)| asset.lights[index] = light);
        overlay.materials_beneath.drain(..).for_each(|(index, material)| asset.materials[index] = material);
    }

    pub(super) fn lay_edits(&mut self) {
        let Self { overlay, asset, names, .. } = self;
        for (&node, fields) in &overlay.nodes {
            if let Some(index) = names.get().and_then(|names| names.light_at(node)).or(overlay.added.light_at(node)) {
                let edited = fields.light(&asset.lights[index]);
                overlay.lights_beneath.push((index, std::mem::replace(&mut asset.lights[index], edited)));
            }
        }
        for (&index, fields) in &overlay.materials {
            let edited = fields.material(&asset.materials[index]);
            overlay.materials_beneath.push((index, std::mem::replace(&mut asset.materials[index], edited)));
        }
    }

    /// Each node's world transform and whether it is hidden, in the pose with its edits.
    pub(super) fn edited_pose(&mut self) -> (Vec<DAffine3>, Vec<bool>) {
        let Self { overlay, asset, pose, .. } = self;
        let mut beneath = Vec::new();
        for (&node, fields) in &overlay.nodes {
            let edited = fields.transform(pose.transforms[node]);
            beneath.push((node, std::mem::replace(&mut pose.transforms[node], edited)));
        }
        let world = asset.world_transforms(pose);
        beneath.into_iter().for_each(|(node, own)| pose.transforms[node] = own);
        (world, self.edited_hidden(self.pose.hidden.clone()))
    }

    /// For each node, whether it is hidden once edits, ancestors and solos are added to a pose's own `hidden`.
    pub(super) fn edited_hidden(&self, mut hidden: Vec<bool>) -> Vec<bool> {
        for (&node, fields) in &self.overlay.nodes {
            hidden[node] = fields.is_on("hidden") || (hidden[node] && !self.is_added(node));
        }
        let mut hidden = self.asset.inherited(hidden);
        self.hide_all_but_solos(&mut hidden);
        hidden
    }

    /// A solo with meshes in it hides the other meshes. One with lights alone puts out the other lights.
    fn hide_all_but_solos(&self, hidden: &mut [bool]) {
        let mut solos = self.overlay.nodes.iter().filter(|(_, fields)| fields.is_on("solo")).peekable();
        if solos.peek().is_none() {
            return;
        }
        let count = hidden.len();
        let is_mesh = |node: usize| self.asset.nodes[node].mesh.is_some() && !self.is_added(node);
        let is_light = |node: usize| self.is_added(node) || (self.names().light_at(node).is_some() && !is_mesh(node));
        let mut has_meshes: Vec<bool> = (0..count).map(is_mesh).collect();
        for (node, parent) in self.asset.nodes.iter().enumerate().rev().filter_map(|(at, of)| Some((at, of.parent?))) {
            has_meshes[parent] |= has_meshes[node];
        }
        let (mut kept, mut of_meshes, mut of_lights) = (vec![false; count], false, false);
        for (&node, _) in solos {
            kept[node] = true;
            *(if has_meshes[node] { &mut of_meshes } else { &mut of_lights }) = true;
        }
        for (node, is_kept) in self.asset.inherited(kept).into_iter().enumerate() {
            hidden[node] |= !is_kept && ((of_meshes && is_mesh(node)) || (of_lights && is_light(node)));
        }
    }

    /// Whether an edit added a node.
    pub(super) fn is_added(&self, node: usize) -> bool {
        self.names.get().is_some_and(|names| node >= names.nodes.all().len())
    }

    /// Each light that is not deleted, with its node.
    pub fn light_nodes(&self) -> impl Iterator<Item = (usize, LightType)> {
        let own = self.asset.lights.iter().filter(|light| !self.is_added(light.node));
        let own = own.filter(|light| !self.overlay.nodes.get(&light.node).is_some_and(|each| each.is_on("deleted")));
        let added = self.overlay.nodes.iter().filter_map(|(&node, fields)| Some((node, fields.light_type()?)));
        own.map(|light| (light.node, LightType::of(light.kind))).chain(added)
    }
}

/// Each index whose fields differ, with those before and after.
fn differences<'a>(
    before: &'a BTreeMap<usize, Fields>,
    after: &'a BTreeMap<usize, Fields>,
) -> impl Iterator<Item = (usize, Fields, Fields)> + 'a {
    let indices: BTreeSet<usize> = before.keys().chain(after.keys()).copied().collect();
    let differing = indices.into_iter().filter(move |index| before.get(index) != after.get(index));
    differing.map(move |index| {
        let [before, after] = [before, after].map(|all| all.get(&index).cloned().unwrap_or_default());
        (index, before, after)
    })
}

/// What shadow maps keep of a material: all that decides how much light passes it.
fn passage(material: &Material) -> Option<[f32; 8]> {
    let Material { base_color, transmission, thickness, metallic, ior, .. } = *material;
    let [red, green, blue, alpha] = base_color.to_array();
    match material.is_glass() {
        true => Some([red, green, blue, alpha, transmission, thickness, metallic, ior]),
        false => material.has_holes().then_some([alpha; 8]),
    }
}
